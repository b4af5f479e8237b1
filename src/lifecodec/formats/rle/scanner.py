"""The inner loop that scans RLE cell data."""

from functools import partial

import cython

from lifecodec import limits
from lifecodec.errors import Error, TruncatedError
from lifecodec.limits import MAX_EXTENT, make_coordinate_limit_error
from lifecodec.shapes.runs import Builder
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.shapes.runs import NEXT_ROW, STEP_CAPACITY

# The pending run count is a serial chain of multiplications, so characters are scanned in pairs.
# `_PAIR_INDEX` maps the two bytes of a pair to the index of its entry in `_ACTIONS`:
#   0      the maximum pending count that it accepts; -1 if a character needs the slow path
#   1, 2   the multiplier and addend that map the pending count to the count of its first step
#   3, 4   the same for the count that is pending after it
#   5      the number of steps that it completes
# The kinds of those steps are at the same index in `_STEP_KINDS`.
_PAIR_INDEX = cython.declare(cython.ushort[65536])
_ACTIONS = cython.declare(cython.longlong[11096])
_STEP_KINDS = cython.declare(cython.int[11096])
if not cython.compiled:
    _PAIR_INDEX, _ACTIONS, _STEP_KINDS = [0] * 65536, [0] * 11096, [0] * 11096


@cython.cfunc
def _initialize_tables() -> cython.void:
    # X is excluded, because it may start the next header.
    alphabet: bytes = b" \t\n\f\v0123456789bo$.ABCDEFGHIJKLMNOPQRSTUVW"
    low_byte: cython.uchar
    high_byte: cython.uchar
    entry: cython.int = 0
    _ACTIONS[0] = -1
    for low_byte in alphabet:
        for high_byte in alphabet:
            entry += 6
            _PAIR_INDEX[low_byte | high_byte << 8], _ACTIONS[entry + 3] = entry, 1
            _append_character(entry, low_byte)
            _append_character(entry, high_byte)
            _ACTIONS[entry] = min(
                (MAX_EXTENT - _ACTIONS[entry + 2]) // max(_ACTIONS[entry + 1], 1),
                (MAX_EXTENT - _ACTIONS[entry + 4]) // max(_ACTIONS[entry + 3], 1),
            )


@cython.cfunc
def _append_character(entry: cython.int, character: cython.uchar) -> cython.void:
    """Compose the table entry at index `entry` with the action of `character`."""
    if ord("0") <= character <= ord("9"):
        _ACTIONS[entry + 3] *= 10
        _ACTIONS[entry + 4] = 10 * _ACTIONS[entry + 4] + character - ord("0")
    elif character > ord(" "):
        if not _ACTIONS[entry + 5]:
            _ACTIONS[entry + 1], _ACTIONS[entry + 2] = _ACTIONS[entry + 3], _ACTIONS[entry + 4]
        kind: cython.int = NEXT_ROW if character == ord("$") else character == ord("o")
        if ord("A") <= character <= ord("W"):
            kind = character - ord("A") + 1
        _STEP_KINDS[entry + _ACTIONS[entry + 5]] = kind
        _ACTIONS[entry + 3], _ACTIONS[entry + 4] = 0, 0
        _ACTIONS[entry + 5] += 1


_initialize_tables()


def scan_cells(buffer: LineBuffer, builder: Builder) -> cython.int:
    """Scan cells up to `!`, `#`, a header or the end of input, and leave `buffer.pos` there."""
    count: cython.longlong = 0
    max_pairs: cython.Py_ssize_t = 64
    # The bytes to scan before the next attempt to split the body. The first block is excluded.
    sequential_size: cython.longlong = -1
    try:
        while buffer.has_data():
            start: cython.Py_ssize_t = buffer.pos
            end: cython.Py_ssize_t = min(start + 2 * max_pairs, len(buffer.data))
            if sequential_size == 0:
                if start and buffer.data[start - 1] == ord("$"):
                    _scan_pieces(buffer, builder)
                    sequential_size = 64 * limits.PIECE_SIZE
                    continue
                end = buffer.data.find(b"$", start, end) + 1 or end
            count = _scan_fast_path(buffer, buffer.data, end, builder, count)
            max_pairs = buffer.pos - start + 48  # stays small if the slow path is frequent
            if buffer.pos < len(buffer.data) and not _get_character_entry(buffer.data, buffer.pos):
                state: cython.int = _scan_slow_path(buffer)
                if state < 0:
                    return 0
                builder.step_counts[0], builder.step_kinds[0] = max(count, 1), state
                builder.apply_steps(1)
                count = 0
            if sequential_size < 0:
                sequential_size = limits.PIECE_SIZE // 8
            sequential_size = max(sequential_size - max(buffer.pos - start, 0), 0)
        if count:
            raise TruncatedError(f"cell data ends with count {count}; the input may be truncated")
    except Error as error:
        raise buffer.attach_position(error) from None
    return 0


def _scan_pieces(buffer: LineBuffer, builder: Builder) -> None:
    """Scan the following rows in threads, as far as they need only the fast path."""
    from lifecodec.formats.rle.pieces import iter_pieces  # noqa: PLC0415
    from lifecodec.shapes.pieces import append_pieces  # noqa: PLC0415

    append_pieces(builder, iter_pieces(buffer), _scan_piece, partial(_skip_piece, buffer))


def _skip_piece(buffer: LineBuffer, piece: list[tuple[bytes, int, int]]) -> None:
    buffer.skip(sum([end - start for _, start, end in piece]))


def _scan_piece(piece: list[tuple[bytes, int, int]], builder: Builder) -> bool:
    buffer: LineBuffer = LineBuffer(iter(()))
    text: bytes
    end: cython.Py_ssize_t
    count: cython.longlong = 0
    for text, buffer.pos, end in piece:
        with cython.nogil:
            while buffer.pos < end and _get_character_entry(text, buffer.pos):
                count = _scan_fast_path(buffer, text, end, builder, count)
        if buffer.pos < end:
            return False
    return True


@cython.boundscheck(False)
@cython.wraparound(False)
def find_zero_count(
    data: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Return the offset of a `0` that follows a two-state tag and so starts a count, or -1."""
    has_zero: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(start + 1, end):  # vectorized, unlike a loop that returns early
        has_zero |= _is_zero_count(data[i - 1], data[i])
    for i in range(start + 1, end if has_zero else 0):
        if _is_zero_count(data[i - 1], data[i]):
            return i
    return -1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_zero_count(previous: cython.uchar, character: cython.uchar) -> cython.uchar:
    is_after_tag: cython.uchar = (previous == ord("b")) | (previous == ord("o"))
    return (character == ord("0")) & (is_after_tag | (previous == ord("$")))


@cython.cfunc
@cython.nogil
@cython.boundscheck(False)
@cython.wraparound(False)
def _scan_fast_path(
    buffer: LineBuffer,
    data: bytes,
    end: cython.Py_ssize_t,
    builder: Builder,
    count: cython.longlong,
) -> cython.longlong:
    """Scan a block of `data[buffer.pos:end]` with no data-dependent branch.

    Return the run count that is pending after it.
    """
    offset: cython.Py_ssize_t = buffer.pos
    pair_count: cython.Py_ssize_t = min(end - offset, STEP_CAPACITY) >> 1
    i: cython.Py_ssize_t
    # C compilers merge two byte loads into one only in a loop that does nothing else.
    pairs = cython.declare(cython.ushort[515])  # STEP_CAPACITY / 2, and three sentinels
    if not cython.compiled:
        pairs = [0] * 515
    for i in range(pair_count):
        low_byte: cython.uchar = data[offset + 2 * i]
        high_byte: cython.uchar = data[offset + 2 * i + 1]
        pairs[i] = low_byte | high_byte << 8
    pairs[pair_count] = pairs[pair_count + 1] = pairs[pair_count + 2] = 0
    step: cython.Py_ssize_t = 0
    # The three dependent loads from a pair to its step count are in consecutive iterations.
    entry: cython.size_t = _PAIR_INDEX[pairs[0]]
    next_entry: cython.size_t = _PAIR_INDEX[pairs[1]]
    next_pair: cython.size_t = pairs[2]
    step_count: cython.Py_ssize_t = _ACTIONS[entry + 5]
    i = 0
    while count <= _ACTIONS[entry]:
        builder.step_counts[step] = count * _ACTIONS[entry + 1] + _ACTIONS[entry + 2] or 1
        builder.step_counts[step + 1] = 1
        builder.step_kinds[step], builder.step_kinds[step + 1] = (
            _STEP_KINDS[entry],
            _STEP_KINDS[entry + 1],
        )
        count = count * _ACTIONS[entry + 3] + _ACTIONS[entry + 4]
        step += step_count
        entry, step_count = next_entry, _ACTIONS[next_entry + 5]
        next_entry, next_pair = _PAIR_INDEX[next_pair], pairs[i + 3]
        i += 1
    offset += 2 * i
    has_next_character: cython.bint = 2 * i < STEP_CAPACITY and offset < end
    if has_next_character and (entry := _get_character_entry(data, offset)):
        if count > _ACTIONS[entry]:
            buffer.pos = offset
            with cython.gil:
                raise make_coordinate_limit_error()
        builder.step_counts[step], builder.step_kinds[step] = count or 1, _STEP_KINDS[entry]
        step += _ACTIONS[entry + 5]
        count = count * _ACTIONS[entry + 3] + _ACTIONS[entry + 4]
        offset += 1
    buffer.pos = offset
    builder.apply_steps(step)
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _get_character_entry(data: bytes, offset: cython.Py_ssize_t) -> cython.int:
    """Return the entry of the character at `offset` paired with a space; 0 for the slow path."""
    character: cython.uchar = data[offset]
    return _PAIR_INDEX[character | ord(" ") << 8]


@cython.cfunc
def _scan_slow_path(buffer: LineBuffer) -> cython.int:
    """Scan a state that requires lookahead. Return it, or -1 at the end of the cell data."""
    character: cython.uchar = buffer.data[buffer.pos]
    if character in b"!#":
        return -1
    if not (ord("p") <= character <= ord("z") or character == ord("X")):
        raise buffer.make_character_error(buffer.pos, "in cell data")
    lookahead: cython.Py_ssize_t = 1
    while buffer.data[buffer.pos + lookahead] in b" \t\n" and (
        buffer.pos + lookahead + 1 < len(buffer.data) or buffer.extend_window()
    ):
        lookahead += 1
    next_character: cython.uchar = buffer.data[buffer.pos + lookahead]
    if character in b"xX" and next_character == ord("="):
        return -1
    buffer.pos += 1
    if character == ord("X"):
        return 24
    if character == ord("z") or not ord("A") <= next_character <= ord("X"):
        return 1  # old files use nonstandard letters for some live cells
    state: cython.int = 24 * (character - ord("o")) + next_character - ord("A") + 1
    if state > 255:
        raise buffer.make_error(f"state must be at most 255, got {state}", buffer.pos - 1)
    buffer.pos += lookahead
    return state
