"""A pattern's cells as runs of one live state, in row-major order, packed into bytes.

Each run is one little-endian record, relative to the previous run's end (dx) and row (dy). The
first run has dx = dy = 0, so equal shapes have equal bytes at any position.

    short    length state dx:16                              in the same row
    medium   0      state length dy   dx:32
    long     0      state 0      0    dx:64 dy:64 length:64

In medium and long records, dx is biased by half its range. The layout is private to `Builder` and
`Cursor`, which share this module with the record functions so that those calls are inlined.
"""

from array import array
from collections.abc import Iterator

import cython

from lifecodec.buffers.sink import ByteSink
from lifecodec.errors import Error
from lifecodec.limits import DEFAULT_LIMITS, MAX_EXTENT, Limits, make_coordinate_limit_error

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.buffers.bits import count_trailing_zeros

NEXT_ROW = 256
# Maximum steps per `Builder.apply_steps` call. The arrays in runs.pxd also hold two sentinels.
STEP_CAPACITY = 1024
# Per byte of 16 short records: 0 for a length, and the byte's contribution to x.
_SHORT_RECORD_MASKS = cython.declare(cython.uchar[64], [0, 1, 1, 1] * 16)
_SHORT_RECORD_WEIGHTS = cython.declare(cython.short[64], [1, 0, 1, 256] * 16)


class Runs:
    """The cells in a minimal bounding box whose top left is (0, 0). Created by `Builder`."""

    records: bytes
    width: int
    height: int
    population: int
    count: int
    first_x: int
    max_state: int

    def expand(self) -> Runs:
        return self

    def iter_blocks(self) -> Iterator[array[int]]:
        """Yield flat arrays of up to 256 runs: x, y, length, state, x, y, ..."""
        cursor: Cursor = Cursor(self)
        i: cython.int
        while block_size := cursor.read_block():
            block = array("q", bytes(32 * block_size))
            view: cython.longlong[::1] = block
            for i in range(block_size):
                view[4 * i], view[4 * i + 1] = cursor.xs[i], cursor.ys[i]
                view[4 * i + 2], view[4 * i + 3] = cursor.lengths[i], cursor.states[i]
            yield block

    def split_rows(self, piece_size: cython.Py_ssize_t) -> Iterator[Cursor]:
        """Yield cursors over consecutive groups of rows, each of about `piece_size` bytes."""
        cursor: Cursor = Cursor(self)
        records: bytes = self.records
        while cursor._offset < cursor._end_offset:
            piece: Cursor = Cursor(self)
            piece._offset, piece.x, piece.y = cursor._offset, cursor.x, cursor.y
            with cython.nogil:
                _skip_rows(cursor, records, piece_size)
            piece._end_offset = cursor._offset
            yield piece

    def to_table(self) -> array[int]:
        """Return the concatenation of `iter_blocks()`."""
        table = array("q")
        for block in self.iter_blocks():
            table += block
        return table

    def map_states(self, state_map: bytes) -> tuple[Runs, int, int]:
        """Replace each state s with `state_map[s]`. Also return the bounding box's displacement."""
        cursor: Cursor = Cursor(self)
        builder: Builder = Builder(Limits(runs=self.count))
        i: cython.int
        while block_size := cursor.read_block():
            for i in range(block_size):
                state: cython.int = state_map[cursor.states[i]]
                builder.add_run(cursor.xs[i], cursor.ys[i], cursor.lengths[i], state)
        return builder.finish(), builder.left, builder.top

    def __reduce__(self) -> tuple[object, ...]:
        geometry = self.width, self.height, self.first_x
        return _runs, (self.records, *geometry, self.population, self.count, self.max_state)


@cython.ccall
def _runs(
    records: bytes,
    width: cython.longlong,
    height: cython.longlong,
    first_x: cython.longlong,
    population: cython.longlong,
    count: cython.longlong,
    max_state: cython.int,
) -> Runs:
    """Construct `Runs` from its fields. Stored pickles refer to this name and signature."""
    runs: Runs = Runs.__new__(Runs)
    runs.records, runs.width, runs.height, runs.first_x = records, width, height, first_x
    runs.population, runs.count, runs.max_state = population, count, max_state
    return runs


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _read_word(data: bytes, offset: cython.Py_ssize_t) -> cython.longlong:
    byte0: cython.uint = data[offset]
    byte1: cython.uint = data[offset + 1]
    byte2: cython.uint = data[offset + 2]
    byte3: cython.uint = data[offset + 3]
    return byte0 | byte1 << 8 | byte2 << 16 | byte3 << 24


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
def _put_word(sink: ByteSink, index: cython.Py_ssize_t, word: cython.longlong) -> cython.Py_ssize_t:
    sink.buffer[index], sink.buffer[index + 1] = word & 255, word >> 8 & 255
    sink.buffer[index + 2], sink.buffer[index + 3] = word >> 16 & 255, word >> 24 & 255
    return index + 4


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
def _put_medium_record(
    sink: ByteSink,
    offset: cython.Py_ssize_t,
    dx: cython.longlong,
    dy: cython.longlong,
    length: cython.longlong,
    state: cython.int,
) -> cython.Py_ssize_t:
    record: cython.ulonglong = dx + 0x7FFFFFFF
    record = record << 32 | dy << 24 | length << 16 | state << 8
    i: cython.Py_ssize_t
    for i in range(8):  # compiles to one store
        sink.buffer[offset + i] = record >> 8 * i & 255
    return offset + 8


@cython.cfunc
@cython.with_gil
def _raise_coordinate_limit_error() -> cython.int:
    raise make_coordinate_limit_error()


@cython.cfunc
@cython.with_gil
def _raise_run_limit_error(builder: Builder) -> cython.int:
    builder.limits.check_runs(builder._run_count)
    return 0


@cython.cfunc
@cython.nogil
def _put_long_record(
    sink: ByteSink,
    offset: cython.Py_ssize_t,
    dx: cython.longlong,
    dy: cython.longlong,
    length: cython.longlong,
    state: cython.int,
) -> cython.Py_ssize_t:
    if not -MAX_EXTENT <= dx <= MAX_EXTENT:
        _raise_coordinate_limit_error()
    offset = _put_word(sink, offset, state << 8)
    offset = _put_word(sink, _put_word(sink, offset, dx + MAX_EXTENT), dx + MAX_EXTENT >> 32)
    offset = _put_word(sink, _put_word(sink, offset, dy), dy >> 32)
    return _put_word(sink, _put_word(sink, offset, length), length >> 32)


class Cursor:
    """Decodes runs for a hot loop, a block at a time, into `xs`, `ys`, `lengths` and `states`.

    (`x`, `y`) is the end of the previous run, or before the first run its start.
    """

    def __init__(self, runs: Runs) -> None:
        if not cython.compiled:
            self.xs, self.ys, self.lengths, self.states = [0] * 256, [0] * 256, [0] * 256, [0] * 256
        self.reset(runs)

    def reset(self, runs: Runs) -> cython.void:
        self._records, self._offset, self._end_offset = runs.records, 0, len(runs.records)
        self.x, self.y = runs.first_x, 0

    def is_at_start(self) -> cython.bint:
        """Return True if the next run is the pattern's first."""
        return self._offset == 0

    def read_block(self) -> cython.int:
        """Decode the next block and return its run count, which is 0 at the end."""
        return _decode_records(self, self._records, self._end_offset, True)


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _decode_records(
    cursor: Cursor, records: bytes, end_offset: cython.Py_ssize_t, stores_runs: cython.bint
) -> cython.int:
    """Advance `cursor` to `end_offset`, or with `stores_runs` until its arrays are full."""
    offset: cython.Py_ssize_t = cursor._offset
    x: cython.longlong = cursor.x
    y: cython.longlong = cursor.y
    run_count: cython.Py_ssize_t = 0
    while run_count < 256 and offset < end_offset:
        length: cython.longlong = records[offset]
        state: cython.int = records[offset + 1]
        byte2: cython.longlong = records[offset + 2]
        byte3: cython.longlong = records[offset + 3]
        if length:
            x += byte2 + 256 * byte3
            offset += 4
        elif byte2:
            length = byte2
            y += byte3
            x += _read_word(records, offset + 4) - 0x7FFFFFFF
            offset += 8
        else:
            x -= MAX_EXTENT
            x += _read_word(records, offset + 4) | _read_word(records, offset + 8) << 32
            y += _read_word(records, offset + 12) | _read_word(records, offset + 16) << 32
            length = _read_word(records, offset + 20) | _read_word(records, offset + 24) << 32
            offset += 28
        if stores_runs:
            cursor.xs[run_count] = x
            cursor.ys[run_count] = y
            cursor.lengths[run_count] = length
            cursor.states[run_count] = state
            run_count += 1
        x += length
    cursor._offset, cursor.x, cursor.y = offset, x, y
    return run_count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _skip_rows(cursor: Cursor, records: bytes, min_size: cython.Py_ssize_t) -> cython.void:
    """Advance `cursor` by `min_size` bytes of records, and then to the end of the row."""
    end_offset: cython.Py_ssize_t = min(cursor._offset + min_size, cursor._end_offset)
    stride: cython.Py_ssize_t = 64
    while cursor._offset < end_offset:
        # Short rows would fail on every block, so each failure doubles the distance to the next.
        stride = 64 if _skip_short_records(cursor, records, end_offset) else min(2 * stride, 4096)
        _decode_records(cursor, records, min(cursor._offset + stride, end_offset), False)
    while cursor._offset < cursor._end_offset:
        offset: cython.Py_ssize_t = cursor._offset
        x: cython.longlong = cursor.x
        y: cython.longlong = cursor.y
        _decode_records(cursor, records, offset + 1, False)
        if cursor.y != y:
            cursor._offset, cursor.x, cursor.y = offset, x, y
            break


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _skip_short_records(
    cursor: Cursor, records: bytes, end_offset: cython.Py_ssize_t
) -> cython.bint:
    """Advance `cursor` by blocks of 16 short records. Return True if there was one."""
    offset: cython.Py_ssize_t = cursor._offset
    x: cython.longlong = cursor.x
    i: cython.Py_ssize_t
    while offset + 64 <= end_offset:
        has_other: cython.uchar = 0
        distance: cython.int = 0
        for i in range(64):  # vectorized
            byte: cython.uchar = records[offset + i]
            has_other |= (byte | _SHORT_RECORD_MASKS[i]) == 0
            distance += cython.cast(cython.short, byte) * _SHORT_RECORD_WEIGHTS[i]
        if has_other:
            break
        offset, x = offset + 64, x + distance
    has_advanced: cython.bint = offset > cursor._offset
    cursor._offset, cursor.x = offset, x
    return has_advanced


class Builder:
    """Builds `Runs`: merges adjacent runs, computes the bounding box, and enforces the limits.

    Call `add_run` or `add_bits`, or fill `step_counts` and `step_kinds` and call `apply_steps`.
    A step is `count` cells of state `kind`, or for `NEXT_ROW` a move `count` rows down to x = 0.
    After `finish`, (`left`, `top`) is the corner of the bounding box, `y` is the row of the last
    step, and `max_x` is the maximum x of any step, dead cells included.
    """

    def __init__(self, limits: Limits = DEFAULT_LIMITS) -> None:
        if not cython.compiled:
            self.step_counts, self.step_kinds = [0] * (STEP_CAPACITY + 2), [0] * (STEP_CAPACITY + 2)
        self._sink = ByteSink()
        self.set_limits(limits)
        self.reset()

    def set_limits(self, limits: Limits) -> cython.int:
        self.limits, self._max_run_count = limits, min(limits.runs, MAX_EXTENT)
        return 0

    def reset(self):  # type: ignore[no-untyped-def]
        """Start a new pattern, even if the previous one was abandoned after an error."""
        self._sink.clear()
        self.left = self.top = self.max_x = self.y = self._x = self._right = self._first_x = 0
        self._offset = self._step_count = self._max_state = 0
        self._population = self._run_count = self._queue_x = self._queue_y = 0
        self._has_runs = False
        # The last run, whose state is 0 if there is none. Its record is rewritten if it grows.
        self._state = self._record_offset = 0
        self._run_end = self._run_y = self._dx = self._dy = self._length = 0

    def apply_steps(self, step_count: cython.int) -> cython.int:
        """Apply the first `step_count` steps and return 0. No count may exceed `MAX_EXTENT`."""
        i: cython.Py_ssize_t = 0
        # Two empty sentinel steps remove the bounds test from the fast paths.
        self.step_counts[step_count] = self.step_counts[step_count + 1] = 0
        self.step_kinds[step_count] = self.step_kinds[step_count + 1] = 0
        while i < step_count:
            count: cython.longlong = self.step_counts[i]
            kind: cython.int = self.step_kinds[i]
            i += 1
            if kind > 255:
                self.max_x, self._x = max(self.max_x, self._x), 0
                self.y += count
                if self.y > MAX_EXTENT:
                    _raise_coordinate_limit_error()
            elif count > MAX_EXTENT - self._x:
                _raise_coordinate_limit_error()
            elif kind and count:
                self._append_run(count, kind)
                if self._max_state == 1:
                    i = self._append_two_state_runs(self._sink, i, kind)
                else:
                    i = self._append_multistate_runs(self._sink, i)
            else:
                self._x += count
        if self._run_count > self._max_run_count:
            _raise_run_limit_error(self)
        return 0

    def _append_run(self, length: cython.longlong, state: cython.int) -> cython.int:
        x: cython.longlong = self._x
        if length > MAX_EXTENT - self._population:
            _raise_coordinate_limit_error()
        self._population += length
        self._x += length
        if not self._state:
            self.left = self._first_x = self._right = self._run_end = x
            self.top = self._run_y = self.y
        if x == self._run_end and self.y == self._run_y and state == self._state:
            self._length += length
        else:
            self._dx, self._dy, self._length = x - self._run_end, self.y - self._run_y, length
            self._state, self._max_state = state, max(self._max_state, state)
            self.left, self._right = min(self.left, x), max(self._right, self._run_end)
            self._record_offset = self._offset
            self._run_count += 1
        if self._record_offset > self._sink.flush_threshold:
            self._record_offset = self._sink.stage(self._record_offset)
        offset: cython.Py_ssize_t = self._record_offset
        self._run_end, self._run_y, length = self._x, self.y, self._length
        if length > 255 or self._dy > 255 or not -0x7FFFFFFF < self._dx < 0x7FFFFFFF:
            self._offset = _put_long_record(self._sink, offset, self._dx, self._dy, length, state)
        elif self._dy or self._dx > 65535:
            self._offset = _put_medium_record(self._sink, offset, self._dx, self._dy, length, state)
        else:
            self._offset = _put_word(self._sink, offset, length | state << 8 | self._dx << 16)
        return 0

    def _append_two_state_runs(
        self, sink: ByteSink, i: cython.Py_ssize_t, state: cython.int
    ) -> cython.Py_ssize_t:
        """Fast path for alternating short gaps and short runs, which need few checks.

        Start at step `i`, and return the index of the first step that needs the general path.
        """
        offset: cython.Py_ssize_t = self._offset
        x: cython.longlong = self._x
        population: cython.longlong = self._population
        while True:
            start: cython.Py_ssize_t = i
            while self.step_kinds[i] == 0 and self.step_kinds[i + 1] == state:
                gap: cython.longlong = self.step_counts[i]
                length: cython.longlong = self.step_counts[i + 1]
                if not (0 < gap < 65536 and 0 < length < 256):
                    break
                offset = _put_word(sink, offset, length | state << 8 | gap << 16)
                x += gap + length
                population += length
                i += 2
            if i > start:
                self._record_offset, self._length = offset - 4, self.step_counts[i - 1]
                self._dx, self._dy = self.step_counts[i - 2], 0
                self._run_count += (i - start) >> 1
            is_row_start: cython.bint = self.step_kinds[i] > 255 and self.step_kinds[i + 1] == 0
            if not is_row_start or self.step_kinds[i + 2] != state:
                break
            dy: cython.longlong = self.step_counts[i]
            gap, length = self.step_counts[i + 1], self.step_counts[i + 2]
            if not (0 < dy < 256 and 0 < length < 256) or (x | gap | self.y) >> 30:
                break
            self.left, self._right = min(self.left, gap), max(self._right, x)
            self._record_offset, self._dx, self._dy, self._length = offset, gap - x, dy, length
            offset = _put_medium_record(sink, offset, gap - x, dy, length, state)
            self.y += dy
            self._run_count += 1
            x = gap + length
            population += length
            i += 3
        self._offset, self._population = offset, population
        self._x, self._run_end, self._run_y = x, x, self.y
        return i

    def _append_multistate_runs(self, sink: ByteSink, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The equivalent fast path within one multi-state row, where runs may be adjacent."""
        offset: cython.Py_ssize_t = self._offset
        x: cython.longlong = self._x
        population: cython.longlong = self._population
        state: cython.int = self._state
        while True:
            run_step: cython.Py_ssize_t = i
            gap: cython.longlong = 0
            if self.step_kinds[run_step] == 0:
                gap = self.step_counts[run_step]
                run_step += 1
                if not 0 < gap < 65536:
                    break
            elif self.step_kinds[run_step] == state:
                break
            length: cython.longlong = self.step_counts[run_step]
            if not (0 < length < 256 and 0 < self.step_kinds[run_step] <= self._max_state):
                break
            state, self._dx, i = self.step_kinds[run_step], gap, run_step + 1
            offset = _put_word(sink, offset, length | state << 8 | gap << 16)
            x += gap + length
            population += length
        if offset > self._offset:
            self._run_count += (offset - self._offset) >> 2
            self._record_offset, self._dy, self._length = offset - 4, 0, self.step_counts[i - 1]
        self._offset, self._population, self._state = offset, population, state
        self._x = self._run_end = x
        return i

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        """Add the next run in row-major order. `x` and `y` may be negative. State 0 adds none."""
        if not (-MAX_EXTENT <= x <= MAX_EXTENT and -MAX_EXTENT <= y <= MAX_EXTENT):
            raise make_coordinate_limit_error()
        if not 0 <= length <= MAX_EXTENT - max(x, 0):
            raise make_coordinate_limit_error()
        if not 0 <= state <= 255:
            raise Error(f"state must be from 0 to 255, got {state}")
        if self._has_runs and (y < self._queue_y or (y == self._queue_y and x < self._queue_x)):
            raise Error(f"the run at ({x}, {y}) overlaps an earlier run")
        step: cython.Py_ssize_t = self._seek_row(y)
        self.step_counts[step], self.step_kinds[step] = x - self._queue_x, 0
        self.step_counts[step + 1], self.step_kinds[step + 1] = length, state
        self._has_runs, self._queue_x, self._step_count = True, x + length, step + 2
        return 0

    def add_bits(
        self, x: cython.longlong, y: cython.longlong, bits: cython.ulonglong
    ) -> cython.int:
        """Add the cell (x + i, y) for each set bit i. Row-major order is assumed, not checked."""
        if not (-MAX_EXTENT <= x <= MAX_EXTENT - 64 and -MAX_EXTENT <= y <= MAX_EXTENT):
            raise make_coordinate_limit_error()
        step: cython.Py_ssize_t = self._seek_row(y)
        end: cython.longlong = self._queue_x - x
        start_bits: cython.ulonglong = bits & ~(bits << 1)
        end_bits: cython.ulonglong = bits & ~(bits >> 1)
        while start_bits:
            start: cython.longlong = count_trailing_zeros(start_bits)
            self.step_counts[step], self.step_kinds[step] = start - end, 0
            end = count_trailing_zeros(end_bits) + 1
            self.step_counts[step + 1], self.step_kinds[step + 1] = end - start, 1
            step += 2
            start_bits &= start_bits - 1
            end_bits &= end_bits - 1
        self._queue_x, self._step_count = x + end, step
        return 0

    def _seek_row(self, y: cython.longlong) -> cython.Py_ssize_t:
        """Queue a move to row `y`. Return the next step's index, with capacity for 64 steps."""
        step: cython.Py_ssize_t = self._step_count
        if step > STEP_CAPACITY - 65:
            step = self.apply_steps(step)
        if y != self._queue_y:
            self.step_counts[step], self.step_kinds[step] = y - self._queue_y, NEXT_ROW
            self._queue_x, self._queue_y = 0, y
            step += 1
        return step

    def reserve_staging(self, capacity: int) -> None:
        """Let `apply_steps` write `capacity` bytes of records before it needs the GIL."""
        self._sink.reserve_staging(capacity)

    def append_rows(self, piece: Builder) -> bool:
        """Apply the steps that `piece` has applied, by copying all but its first record.

        The runs of `piece` must not share a row with any other run, earlier or later.
        If a limit would be exceeded, change nothing and return False.
        """
        if (
            piece.y > MAX_EXTENT - self.y
            or piece._population > MAX_EXTENT - self._population
            or piece._run_count > self._max_run_count - self._run_count
        ):
            return False
        top: cython.longlong = self.y
        self.max_x = max(self.max_x, self._x, piece.max_x)
        if piece._state:
            records = piece._sink.getbuffer(piece._offset)
            first: Cursor = Cursor(_runs(bytes(records[:28]), 0, 0, 0, 0, 0, 0))
            _decode_records(first, first._records, 1, True)
            self._x, self.y = piece._first_x, top + piece.top
            self._append_run(first.lengths[0], first.states[0])
            self._offset = self._record_offset = self._sink.flush(self._offset)
            self._sink.write(records[first._offset :])
            self._population += piece._population - first.lengths[0]
            self._run_count += piece._run_count - 1
            self.left, self._right = min(self.left, piece.left), max(self._right, piece._right)
            self._state, self._max_state = piece._state, max(self._max_state, piece._max_state)
            self._run_end, self._run_y = piece._run_end, top + piece._run_y
        self._x, self.y = piece._x, top + piece.y
        return True

    def finish(self) -> Runs:
        self.apply_steps(self._step_count)
        self.max_x = max(self.max_x, self._x, self._right)
        if not self._state:
            return _runs(b"", 0, 0, 0, 0, 0, 0)
        width: cython.longlong = max(self._right, self._run_end) - self.left
        height: cython.longlong = self._run_y - self.top + 1
        if width > MAX_EXTENT or height > MAX_EXTENT:
            raise make_coordinate_limit_error()
        records: bytes = self._sink.getvalue(self._offset)
        first_x: cython.longlong = self._first_x - self.left
        return _runs(
            records, width, height, first_x, self._population, self._run_count, self._max_state
        )
