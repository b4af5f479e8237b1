# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Find the shortest symbol string for a pattern, by backward dynamic programming."""

from collections.abc import Callable

import cython

import lifecodec.limits
from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.buffers.pool import ObjectPool
from lifecodec.buffers.sink import ByteSink
from lifecodec.limits import Limits
from lifecodec.shapes.runs import Cursor, Runs

_MAX_NUMBER = cython.declare(cython.longlong, 999_999_999)  # a number has at most nine digits
_INITIAL_CAPACITY = cython.declare(cython.Py_ssize_t, 8192)
# Indexed by a period: the fewest consecutive matches with which a repeat of digits saves symbols.
_MIN_MATCH_LENGTHS = cython.declare(cython.int[10], [0, 3, 6, 6, 8, 5, 6, 7, 8, 9])
# Constructing an encoder takes longer than encoding a small pattern.
_ENCODER_POOL = cython.declare(object, ObjectPool(lambda: _SymbolEncoder()))

# Indexed by a chunk length: its symbols, little-endian, and their count.
_CHUNK_SYMBOLS = cython.declare(cython.ulonglong[10000], [0] * 10000)
_CHUNK_COSTS = cython.declare(cython.uchar[10000], [0] * 10000)
# Indexed by a number: its digits, little-endian, with zero padding to four.
_PADDED_DIGITS = cython.declare(cython.uint[10000], [0x30303030] * 10000)


@cython.cfunc
def _initialize_tables() -> cython.void:
    length: cython.int
    for length in range(10000):
        digit: cython.uint = ord("0") + length % 10
        _PADDED_DIGITS[length] = _PADDED_DIGITS[length // 10] >> 8 | digit << 24
        symbols: cython.ulonglong = digit
        quotient: cython.int = length // 10
        symbol_count: cython.int = 1
        while quotient:
            symbols = symbols << 8 | ord("0") + quotient % 10
            quotient //= 10
            symbol_count += 1
        if symbol_count > 1:
            symbols = symbols << 16 | (ord("0") + symbol_count) << 8 | ord("a")
            symbol_count += 2
        _CHUNK_SYMBOLS[length], _CHUNK_COSTS[length] = symbols, symbol_count


_initialize_tables()


def encode_symbols(
    runs: Runs, limits: Limits, bytes_per_symbol: float, consume: Callable[[bytes], object]
) -> None:
    """Pass the shortest body to `consume`, in one or more pieces of hexadecimal text.

    `bytes_per_symbol` scales its size for `limits`.
    """
    if max(runs.width, runs.height) > _MAX_NUMBER:
        min_size = _count_overflow_symbols(runs) * bytes_per_symbol
        limits.check_output(min_size, "use rle or mc for distances of more than nine digits")
    if len(runs.records) > lifecodec.limits.PIECE_SIZE:
        from lifecodec.shapes.pieces import serialize_pieces  # noqa: PLC0415

        with serialize_pieces(runs, _SymbolEncoder, _encode_piece) as pieces:
            for symbols in pieces:
                consume(symbols)
    else:
        encoder: _SymbolEncoder = _ENCODER_POOL.acquire()
        consume(encoder.getvalue(encoder.put_rows(Cursor(runs))))
        if len(encoder.chunks) == _INITIAL_CAPACITY:
            _ENCODER_POOL.release(encoder)


def pack_symbols(symbols: bytes) -> bytearray:
    """Like `bytes.fromhex`, but vectorized. An odd number of `symbols` is padded with a zero."""
    size: cython.Py_ssize_t = (len(symbols) + 1) >> 1
    if len(symbols) & 1:
        symbols += b"0"
    result = bytearray(size)
    view: cython.uchar[::1] = result
    i: cython.Py_ssize_t
    for i in range(size):
        high: cython.uchar = symbols[2 * i]
        low: cython.uchar = symbols[2 * i + 1]
        view[i] = (high & 15) + 9 * (high >> 6) << 4 | (low & 15) + 9 * (low >> 6)
    return result


def _encode_piece(encoder: _SymbolEncoder, cursor: Cursor) -> bytes:
    offset: cython.Py_ssize_t
    with cython.nogil:
        offset = encoder.put_rows(cursor)
    return encoder.getvalue(offset)


@cython.cfunc
def _count_overflow_symbols(runs: Runs) -> cython.double:
    """Count the symbols needed to split the distances that exceed `_MAX_NUMBER`."""
    cursor: Cursor = Cursor(runs)
    total: cython.double = 0
    run_end: cython.longlong = 0
    y: cython.longlong = 0
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            if cursor.ys[i] != y:
                total += (cursor.ys[i] - y) // (_MAX_NUMBER + 2) * 11
                run_end, y = 0, cursor.ys[i]
            total += (cursor.xs[i] - run_end) // (_MAX_NUMBER + 1) * 12
            total += cursor.lengths[i] // (_MAX_NUMBER + 1) * 12
            run_end = cursor.xs[i] + cursor.lengths[i]
    return total


@cython.final
@cython.cclass
class _SymbolEncoder(ByteSink):
    """Encodes batches of a few thousand chunks. A batch consists of complete rows.

    In `chunks`, a negative entry starts a row: -1 - (2 * blank rows above + first chunk is live).
    `choices[i]` is the first item of the shortest encoding of `chunks[i:]`: 0 for a literal chunk,
    or 16 * period + repeat count. A candidate is a chunk at which a repeat may save symbols.
    """

    chunks: cython.longlong[::1]
    choices: cython.uchar[::1]
    # Per chunk: its value if it is one digit, or else a hash of at least 128.
    codes: cython.uchar[::1]
    # Per chunk: bit p - 2 is set if the chunk is a digit that recurs p chunks later.
    match_masks: cython.uchar[::1]
    # Per chunk: bit p - 2 is set if a repeat of period p that starts there is long enough.
    period_masks: cython.uchar[::1]
    # Per chunk at which a repeat may end: the number of candidates before it.
    ranks: cython.longlong[::1]
    # Per candidate: the index of its chunk, and the maximum symbols saved from there on.
    candidates: cython.longlong[::1]
    savings: cython.longlong[::1]

    def __init__(self) -> None:
        ByteSink.__init__(self)
        self.chunks = allocate_array("q", _INITIAL_CAPACITY)
        self.allocate_work_arrays()

    def allocate_work_arrays(self) -> None:
        size = len(self.chunks) + 18  # `find_candidates` reads ahead by twice the maximum period
        self.choices, self.codes = bytearray(size), bytearray(size)
        self.match_masks, self.period_masks = bytearray(size), bytearray(size)
        self.ranks, self.candidates = allocate_array("q", size), allocate_array("q", size)
        self.savings = allocate_array("q", size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_rows(self, cursor: Cursor) -> cython.Py_ssize_t:
        """Return the offset in `buffer` after the last row."""
        chunks: cython.longlong[::1] = self.chunks
        chunk_count: cython.Py_ssize_t = 0
        offset: cython.Py_ssize_t = 0
        run_end: cython.longlong = 0
        y: cython.longlong = -1 if cursor.is_at_start() else cursor.y
        run_count: cython.Py_ssize_t
        i: cython.Py_ssize_t
        while run_count := cursor.read_block():
            for i in range(run_count):
                x: cython.longlong = cursor.xs[i]
                if cursor.ys[i] != y:
                    if chunk_count > 2048:
                        self.select_repeats(chunk_count)
                        offset, chunk_count = self.put_chunks(offset, chunk_count), 0
                    chunks[chunk_count] = -1 - (2 * (cursor.ys[i] - y - 1) + (x == 0))
                    chunk_count += 1
                    run_end, y = 0, cursor.ys[i]
                length: cython.longlong = cursor.lengths[i]
                if x and x + length - run_end <= _MAX_NUMBER and chunk_count + 5 <= len(chunks):
                    chunks[chunk_count], chunks[chunk_count + 1] = x - run_end, length
                    chunk_count += 2
                else:
                    if x:
                        chunk_count = self.add_chunk(chunk_count, x - run_end)
                    chunk_count = self.add_chunk(chunk_count, length)
                    chunks = self.chunks
                run_end = x + length
        self.select_repeats(chunk_count)
        return self.put_chunks(offset, chunk_count)

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(-1)
    def add_chunk(self, index: cython.Py_ssize_t, length: cython.longlong) -> cython.Py_ssize_t:
        if length > _MAX_NUMBER or index + 4 > len(self.chunks):
            return self.add_chunk_slow_path(index, length)
        self.chunks[index] = length
        return index + 1

    @cython.cfunc
    @cython.with_gil
    @cython.exceptval(-1)
    def add_chunk_slow_path(
        self, index: cython.Py_ssize_t, length: cython.longlong
    ) -> cython.Py_ssize_t:
        """Grow the arrays, and split a `length` above `_MAX_NUMBER` with zero-length chunks."""
        min_size: cython.longlong = index + 2 * (length // _MAX_NUMBER) + 4
        if min_size > len(self.chunks):
            self.chunks = grow_array(self.chunks, min_size)
            self.allocate_work_arrays()
        while length > _MAX_NUMBER:
            self.chunks[index], self.chunks[index + 1] = _MAX_NUMBER, 0
            length -= _MAX_NUMBER
            index += 2
        self.chunks[index] = length
        return index + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find_candidates(self, chunk_count: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Fill the arrays but `savings`, and return the number of candidates.

        `choices` is 1 at each candidate. The loops over bytes are vectorized.
        """
        chunks: cython.longlong[::1] = self.chunks
        choices: cython.uchar[::1] = self.choices
        codes: cython.uchar[::1] = self.codes
        match_masks: cython.uchar[::1] = self.match_masks
        period_masks: cython.uchar[::1] = self.period_masks
        ranks: cython.longlong[::1] = self.ranks
        candidates: cython.longlong[::1] = self.candidates
        mask: cython.uchar
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        for i in range(chunk_count):
            codes[i] = chunks[i] & 255 | 128 * ((chunks[i] < 0) | (chunks[i] > 9))
        for i in range(18):
            codes[chunk_count + i] = 255
        for i in range(chunk_count + 9):
            code: cython.uchar = codes[i]
            mask = 0
            for j in range(8):
                match: cython.uchar = 255 * (code == codes[i + 2 + j])
                mask |= match & 1 << j
            match = 255 * (code < 128)
            match_masks[i] = mask & match
        for i in range(chunk_count + 1):
            mask = match_masks[i]
            for j in range(1, 5):
                mask &= match_masks[i + j]
            # Each constant has the bits of the periods whose `_MIN_MATCH_LENGTHS` is reached.
            mask &= (match_masks[i + 5] | 0x08) & (match_masks[i + 6] | 0x1B)
            mask &= (match_masks[i + 7] | 0x3B) & (match_masks[i + 8] | 0x7F)
            period_masks[i] = mask
        for i in range(chunk_count):
            code = codes[i]
            is_long_enough: cython.uchar = (code == codes[i + 2]) & (code == codes[i + 3])
            is_long_enough |= code >> 7
            choices[i] = (period_masks[i] != 0) | (code == codes[i + 1]) & is_long_enough
        candidate_count: cython.Py_ssize_t = 0
        ranks_end: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        for start in range(0, chunk_count, 64):
            end: cython.Py_ssize_t = min(start + 64, chunk_count)
            has_candidate: cython.uchar = 0
            for i in range(start, end):
                has_candidate |= choices[i]
            if has_candidate:
                ranks_end = end + 81  # the longest repeat
            for i in range(start, min(end, ranks_end)):
                ranks[i], candidates[candidate_count] = candidate_count, i
                candidate_count += choices[i]
        ranks[chunk_count] = candidate_count
        return candidate_count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def select_repeats(self, chunk_count: cython.Py_ssize_t) -> cython.void:
        """Fill `savings` and `choices`, from the last candidate to the first."""
        candidate_count: cython.Py_ssize_t = self.find_candidates(chunk_count)
        # Indexed by a period: the end of the latest sequence of matches.
        match_ends = cython.declare(cython.Py_ssize_t[10])
        if not cython.compiled:
            match_ends = [0] * 10
        self.chunks[chunk_count], self.savings[candidate_count] = -1, 0
        rank: cython.Py_ssize_t
        for rank in range(candidate_count - 1, -1, -1):
            i: cython.Py_ssize_t = self.candidates[rank]
            self.savings[rank], self.choices[i] = self.savings[rank + 1], 0
            chunk: cython.longlong = self.chunks[i]
            if chunk >= 0 and chunk == self.chunks[i + 1]:
                match_length: cython.Py_ssize_t = 1
                while match_length < 8 and self.chunks[i + match_length + 1] == chunk:
                    match_length += 1
                cost: cython.int = _CHUNK_COSTS[chunk] if chunk < 10000 else _get_long_cost(chunk)
                self.try_repeats(rank, 1, match_length, cost, 2)
            period_mask: cython.uint = self.period_masks[i]
            period: cython.int = 2
            while period_mask:
                if period_mask & 1:
                    if not self.period_masks[i + 1] >> period - 2 & 1:
                        match_ends[period] = i + _MIN_MATCH_LENGTHS[period]
                    self.try_repeats(rank, period, match_ends[period] - i, period, 4)
                period_mask >>= 1
                period += 1

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def try_repeats(
        self,
        rank: cython.Py_ssize_t,
        period: cython.int,
        match_length: cython.Py_ssize_t,
        period_cost: cython.int,
        prefix_cost: cython.int,
    ) -> cython.void:
        """Select the best repeat of `period` at candidate `rank`, if it saves more symbols."""
        i: cython.Py_ssize_t = self.candidates[rank]
        best_saving: cython.longlong = 0
        best_count: cython.int = 0
        repeat_count: cython.int = 2
        while repeat_count <= 9 and (repeat_count - 1) * period <= match_length:
            saving: cython.longlong = (repeat_count - 1) * period_cost - prefix_cost
            saving += self.savings[self.ranks[i + repeat_count * period]]
            best_count = repeat_count if saving >= best_saving else best_count
            best_saving = max(best_saving, saving)
            repeat_count += 1
        if best_saving > self.savings[rank]:
            self.savings[rank], self.choices[i] = best_saving, 16 * period + best_count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_chunks(self, offset: cython.Py_ssize_t, count: cython.Py_ssize_t) -> cython.Py_ssize_t:
        chunks: cython.longlong[::1] = self.chunks
        choices: cython.uchar[::1] = self.choices
        i: cython.Py_ssize_t = 0
        j: cython.Py_ssize_t
        while i < count:
            if offset > self.flush_threshold:
                offset = self.stage(offset)
            # The fast path, for as many short literal chunks as `buffer` has capacity for.
            end: cython.Py_ssize_t = min(i + 1000, count - 1)
            while i < end and choices[i] == 0 and 0 <= chunks[i] < 10000:
                offset = self.put_chunk(offset, chunks[i])
                i += 1
            if chunks[i] < 0:
                offset = self.put_row(offset, -1 - chunks[i])
                i += 1
            elif choices[i] == 0:
                offset = self.put_chunk(offset, chunks[i])
                i += 1
            else:
                period: cython.int = choices[i] >> 4
                repeat_count: cython.int = choices[i] & 15
                self.buffer[offset], self.buffer[offset + 1] = ord("d"), ord("0") + repeat_count
                self.buffer[offset + 2], self.buffer[offset + 3] = ord("e"), ord("0") + period
                offset += 4 if period > 1 else 2
                for j in range(i, i + period):
                    offset = self.put_chunk(offset, chunks[j])
                i += period * repeat_count
        return offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_row(self, offset: cython.Py_ssize_t, row_code: cython.longlong) -> cython.Py_ssize_t:
        blank_rows: cython.longlong = row_code >> 1
        while blank_rows > 2:
            if offset > self.flush_threshold:
                offset = self.stage(offset)
            offset = self.put_number(offset, ord("f"), min(blank_rows, _MAX_NUMBER))
            blank_rows -= min(blank_rows, _MAX_NUMBER)
        self.buffer[offset] = self.buffer[offset + 1] = ord("b")
        self.buffer[offset + blank_rows] = ord("b") + (row_code & 1)
        return offset + blank_rows + 1

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def put_chunk(self, offset: cython.Py_ssize_t, length: cython.longlong) -> cython.Py_ssize_t:
        if length >= 10000:
            return self.put_number(offset, ord("a"), length)
        symbols: cython.ulonglong = _CHUNK_SYMBOLS[length]
        i: cython.Py_ssize_t
        for i in range(8):
            self.buffer[offset + i] = symbols >> 8 * i & 255
        return offset + _CHUNK_COSTS[length]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def put_number(
        self, offset: cython.Py_ssize_t, prefix: cython.uchar, value: cython.longlong
    ) -> cython.Py_ssize_t:
        end: cython.Py_ssize_t = offset + 2
        if value < 10000:
            end = self.put_digits(end, value, 1)
        elif value < 100_000_000:
            quotient: cython.uint = cython.cast(cython.uint, value) // 10000
            end = self.put_digits(self.put_digits(end, quotient, 1), value - 10000 * quotient, 4)
        else:
            end = self.put_decimal(end, value)
        self.buffer[offset], self.buffer[offset + 1] = prefix, ord("0") + end - offset - 2
        return end

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def put_digits(
        self, offset: cython.Py_ssize_t, value: cython.uint, min_size: cython.int
    ) -> cython.Py_ssize_t:
        """Write a `value` below 10,000. This is several times as fast as `put_decimal`."""
        size: cython.int = max(1 + (value > 9) + (value > 99) + (value > 999), min_size)
        digits: cython.uint = _PADDED_DIGITS[value] >> 8 * (4 - size)
        i: cython.Py_ssize_t
        for i in range(4):
            self.buffer[offset + i] = digits >> 8 * i & 255
        return offset + size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _get_long_cost(length: cython.longlong) -> cython.int:
    """Return the symbol count of a chunk whose `length` is at least 10,000."""
    return 7 + (length > 99999) + (length > 999999) + (length > 9999999) + (length > 99999999)
