# cython: boundscheck=False, wraparound=False, cdivision=True
"""Write an RLE body as Golly does: lines of at most 70 characters, with no token split.

A line break depends on all earlier text, so threads write tokens, and a second pass wraps them.
"""

from collections.abc import Iterator
from functools import partial

import cython

import lifecodec.limits
from lifecodec.buffers.sink import ByteSink
from lifecodec.limits import Limits
from lifecodec.shapes.runs import Cursor, Runs

_LINE_WIDTH = cython.declare(cython.Py_ssize_t, 70)

# Indexed by a count: its token, little-endian, with the token's size in the highest byte.
_DEAD_TOKENS = cython.declare(cython.ulonglong[10000])
_LIVE_TOKENS = cython.declare(cython.ulonglong[256])
# Indexed by a count: its ASCII digits, little-endian, with zero padding to four.
_PADDED_DIGITS = cython.declare(cython.uint[10000])
if not cython.compiled:
    _DEAD_TOKENS, _LIVE_TOKENS, _PADDED_DIGITS = [0] * 10000, [0] * 256, [0] * 10000
# Indexed by a character: 1 for a digit or the prefix of a high state, after which no line may end.
_IS_BEFORE_TAG = cython.declare(cython.uchar[128], [0] * 128)
for _character in "0123456789pqrstuvwxy":
    _IS_BEFORE_TAG[ord(_character)] = 1


@cython.cfunc
def _initialize_tables() -> cython.void:
    _PADDED_DIGITS[0] = 0x30303030
    count: cython.int
    for count in range(1, 10000):
        _PADDED_DIGITS[count] = _PADDED_DIGITS[count // 10] >> 8 | (ord("0") + count % 10) << 24
        _DEAD_TOKENS[count] = _make_token(count, ord("b"))
    for count in range(1, 256):
        _LIVE_TOKENS[count] = _make_token(count, ord("o"))


@cython.cfunc
@cython.exceptval(check=False)
def _make_token(count: cython.int, tag: cython.ulonglong) -> cython.ulonglong:
    # A count of 1 is omitted.
    digit_count: cython.ulonglong = (count > 1) + (count > 9) + (count > 99) + (count > 999)
    digits: cython.ulonglong = _PADDED_DIGITS[count]
    return digits >> 8 * (4 - digit_count) | tag << 8 * digit_count | digit_count + 1 << 56


_initialize_tables()


def format_body(
    header: bytes,
    runs: Runs,
    is_multi_state: cython.bint,
    left: cython.longlong,
    top: cython.longlong,
    limits: Limits,
) -> bytes:
    """Return `header`, then `runs` after `left` blank columns and `top` blank rows."""
    wrapper: _LineWrapper = _LineWrapper(header, limits)
    if len(runs.records) > lifecodec.limits.PIECE_SIZE:
        for _ in _put_pieces(wrapper, header, runs, is_multi_state, left, top):
            pass
        return wrapper.finish()
    sink: ByteSink = ByteSink()
    tokens: bytes = sink.getvalue(_put_runs(sink, Cursor(runs), is_multi_state, left, top))
    wrapper.put_tokens(tokens, len(tokens))
    return header + wrapper.finish()


def iter_body_chunks(
    header: bytes, runs: Runs, is_multi_state: bool, left: int, top: int, limits: Limits
) -> Iterator[bytes]:
    """Yield the result of `format_body` in chunks. `limits` applies to each chunk."""
    wrapper: _LineWrapper = _LineWrapper(header, limits)
    for _ in _put_pieces(wrapper, header, runs, is_multi_state, left, top):
        yield wrapper.getvalue()
    yield wrapper.finish()


def _put_pieces(
    wrapper: _LineWrapper, header: bytes, runs: Runs, is_multi_state: bool, left: int, top: int
) -> Iterator[None]:
    """Write `header` and `runs` to `wrapper`, and yield after each piece."""
    from lifecodec.shapes.pieces import serialize_pieces  # noqa: PLC0415

    wrapper.write(header)  # prepending it to a large body would copy the body
    wrapper.reserve_staging(2 * lifecodec.limits.PIECE_SIZE)
    format_piece = partial(_format_piece, is_multi_state, left, top)
    with serialize_pieces(runs, ByteSink, format_piece) as pieces:
        for tokens in pieces:
            wrapper.put_piece(tokens)
            yield


def _format_piece(
    is_multi_state: cython.bint,
    left: cython.longlong,
    top: cython.longlong,
    sink: ByteSink,
    cursor: Cursor,
) -> bytes:
    """Return the runs of `cursor` as one line."""
    offset: cython.Py_ssize_t
    with cython.nogil:
        offset = _put_runs(sink, cursor, is_multi_state, left, top)
    return sink.getvalue(offset)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _put_runs(
    sink: ByteSink,
    cursor: Cursor,
    is_multi_state: cython.bint,
    left: cython.longlong,
    top: cython.longlong,
) -> cython.Py_ssize_t:
    """Return the offset in `sink.buffer` after the last token."""
    dead_tag: cython.int = ord(".") if is_multi_state else ord("b")
    live_tag_base: cython.int = ord("A") - 1 if is_multi_state else ord("o") - 1
    flush_threshold: cython.Py_ssize_t = sink.flush_threshold
    offset: cython.Py_ssize_t = 0
    run_end: cython.longlong = -left
    y: cython.longlong = -top if cursor.is_at_start() else cursor.y
    run_count: cython.Py_ssize_t
    i: cython.Py_ssize_t
    while run_count := cursor.read_block():
        i = 0
        while i < run_count:
            if cursor.ys[i] != y:
                offset = _put_token(sink, offset, cursor.ys[i] - y, ord("$"))
                run_end, y = -left, cursor.ys[i]
            x: cython.longlong = cursor.xs[i]
            if x != run_end:
                offset = _put_token(sink, offset, x - run_end, dead_tag)
            length: cython.longlong = cursor.lengths[i]
            state: cython.uint = cursor.states[i]
            if state <= 24:
                offset = _put_token(sink, offset, length, live_tag_base + state)
            else:
                offset = _put_token(sink, offset, length, ord("o") + (state - 1) // 24)
                offset = _put_token(sink, offset, 1, ord("A") + (state - 1) % 24)
            run_end = x + length
            i += 1
            # The fast path, for the rest of a two-state row. It writes 9 bytes per run at most.
            while not is_multi_state and i < run_count and cursor.ys[i] == y:
                x, length = cursor.xs[i], cursor.lengths[i]
                if x - run_end >= 10000 or length >= 256:
                    break
                offset = _put_table_token(sink, offset, _DEAD_TOKENS[x - run_end])
                offset = _put_table_token(sink, offset, _LIVE_TOKENS[length])
                run_end = x + length
                i += 1
            if offset > flush_threshold:
                offset = sink.stage(offset)
    return offset


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
def _put_token(
    sink: ByteSink, offset: cython.Py_ssize_t, count: cython.ulonglong, tag: cython.uchar
) -> cython.Py_ssize_t:
    if count < 10000:
        offset = _put_table_token(sink, offset, _DEAD_TOKENS[count]) - 1
    elif count < 100_000_000:
        quotient: cython.uint = cython.cast(cython.uint, count) // 10000
        if quotient > 1:
            offset = _put_table_token(sink, offset, _DEAD_TOKENS[quotient]) + 3
        else:
            sink.buffer[offset] = ord("1")
            offset += 5
        digits: cython.uint = _PADDED_DIGITS[count - quotient * 10000]
        i: cython.Py_ssize_t
        for i in range(4):
            sink.buffer[offset - 4 + i] = digits >> 8 * i & 255
    else:
        offset = sink.put_decimal(offset, count)
    sink.buffer[offset] = tag
    return offset + 1


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
def _put_table_token(
    sink: ByteSink, offset: cython.Py_ssize_t, token: cython.ulonglong
) -> cython.Py_ssize_t:
    i: cython.Py_ssize_t
    for i in range(8):
        sink.buffer[offset + i] = token >> 8 * i & 255
    return offset + cython.cast(cython.Py_ssize_t, token >> 56)


@cython.final
@cython.cclass
class _LineWrapper(ByteSink):
    """Breaks a sequence of complete tokens into lines."""

    offset: cython.Py_ssize_t
    column: cython.Py_ssize_t

    def __init__(self, header: bytes, limits: Limits) -> None:
        """The first line continues the last line of `header`, which is not written."""
        limits.check_output(len(header))
        ByteSink.__init__(self, limits)
        self.offset, self.column = 0, len(header) - header.rfind(b"\n") - 1

    @cython.cfunc
    def finish(self) -> bytes:
        """Terminate the body, and return the remaining output."""
        self.put_tokens(b"!", 1)
        self.buffer[self.offset] = ord("\n")
        return self.getvalue(self.offset + 1)

    def put_piece(self, tokens: bytes) -> None:
        size: cython.Py_ssize_t = len(tokens)
        with cython.nogil:
            self.put_tokens(tokens, size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_tokens(self, tokens: bytes, size: cython.Py_ssize_t) -> cython.int:
        offset: cython.Py_ssize_t = self.offset
        start: cython.Py_ssize_t = 0
        end: cython.Py_ssize_t = _LINE_WIDTH - self.column
        while end < size:
            if end - start > 3:  # a loop's branch would be mispredicted on every other line
                last: cython.int = _IS_BEFORE_TAG[tokens[end - 1]]
                last_two: cython.int = last & _IS_BEFORE_TAG[tokens[end - 2]]
                end -= last + last_two + (last_two & _IS_BEFORE_TAG[tokens[end - 3]])
            while end > start and _IS_BEFORE_TAG[tokens[end - 1]]:
                end -= 1
            if start + 80 <= size:  # a fixed size compiles to five vector moves
                self.copy_text(offset, tokens, start, 80)
            else:
                self.copy_text(offset, tokens, start, end - start)
            offset += end - start + 1
            self.buffer[offset - 1] = ord("\n")
            if offset > self.flush_threshold:
                offset = self.stage(offset)
            start, end = end, end + _LINE_WIDTH
        self.copy_text(offset, tokens, start, size - start)
        self.offset, self.column = offset + size - start, _LINE_WIDTH - (end - size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.inline
    @cython.exceptval(check=False)
    def copy_text(
        self,
        offset: cython.Py_ssize_t,
        text: bytes,
        start: cython.Py_ssize_t,
        size: cython.Py_ssize_t,
    ) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(size):
            self.buffer[offset + i] = text[start + i]
