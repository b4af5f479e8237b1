"""Heinrich Koenig's Small Object Format: one object per line, one character per run."""

import re
from collections.abc import Iterator
from functools import partial

import cython

import lifecodec.limits
from lifecodec.buffers.sink import ByteSink
from lifecodec.detection.sof import MARKUP, OTHER_FORMAT_PREFIX
from lifecodec.errors import TruncatedError
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.formats.trailer import format_trailer
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Builder, Cursor, Runs
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import any_of, compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.trailer import parse_trailer
    from lifecodec.shapes.runs import NEXT_ROW, STEP_CAPACITY

_AMBIGUOUS_START = any_of(r"[Oo]+\.", OTHER_FORMAT_PREFIX, MARKUP)
_SIZE_HINT = "SOF grows with the bounding box, so use nyb or pack for a sparse pattern"


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    return parse_lines(buffer, context, _parse_line)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
@cython.boundscheck(False)
@cython.wraparound(False)
def _scan_runs(
    data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t, builder: Builder
) -> cython.Py_ssize_t:
    """Scan rows from `offset`. Return `end`, or the offset of the first invalid character."""
    step_count: cython.Py_ssize_t = 0
    state: cython.int = 1
    # The line's LF stops the loop, so looking ahead stays in bounds.
    while offset < end:
        # The fast path, for pairs of short runs. It leaves capacity for one more step.
        while step_count < STEP_CAPACITY - 2 and offset < end - 2:
            first_length: cython.uchar = data[offset] - ord("0") & 255
            second_length: cython.uchar = data[offset + 1] - ord("0") & 255
            if first_length >= 78 or second_length >= 78:
                break
            builder.step_counts[step_count], builder.step_kinds[step_count] = first_length, state
            builder.step_counts[step_count + 1] = second_length
            builder.step_kinds[step_count + 1] = state ^ 1
            step_count += 2
            offset += 2
        character: cython.uchar = data[offset]
        if ord("0") <= character < ord("~"):
            builder.step_counts[step_count] = character - ord("0")
            builder.step_kinds[step_count] = state
            state ^= 1
        elif character == ord("~"):
            run_start: cython.Py_ssize_t = offset
            while data[offset + 1] == ord("0") and data[offset + 2] == ord("~"):
                offset += 2
            length: cython.longlong = 78 + 39 * cython.cast(cython.longlong, offset - run_start)
            if data[offset + 1] == ord("0") and ord("0") <= data[offset + 2] < ord("~"):
                offset += 2
                length += data[offset] - ord("0")
            builder.step_counts[step_count], builder.step_kinds[step_count] = length, state
            state ^= 1
        elif character == ord("-"):
            builder.step_counts[step_count], builder.step_kinds[step_count] = 1, NEXT_ROW
            state = 1
        elif character == ord("+"):
            offset += 1
            if not ord("1") <= data[offset] <= ord("~"):
                return offset - 1
            builder.step_counts[step_count] = data[offset] - ord("0")
            builder.step_kinds[step_count] = NEXT_ROW
            state = 1
        else:
            break
        offset += 1
        step_count += 1
        if step_count == STEP_CAPACITY:
            step_count = builder.apply_steps(step_count)
    builder.apply_steps(step_count)
    return offset


def _scan_pieces(buffer: LineBuffer, builder: Builder) -> int:
    """Scan the leading rows of a long line in threads, and return the offset after them."""
    from lifecodec.shapes.pieces import append_pieces  # noqa: PLC0415

    pieces = _iter_pieces(buffer.data, buffer.pos, buffer.find_line_end())
    ends = [buffer.pos]
    append_pieces(builder, pieces, _scan_piece, lambda piece: ends.append(piece[2]))
    return ends[-1]


def _iter_pieces(data: bytes, start: int, line_end: int) -> Iterator[tuple[bytes, int, int]]:
    while end := data.find(b"-", start + lifecodec.limits.PIECE_SIZE, line_end) + 1:
        yield data, start, end
        start = end


def _scan_piece(piece: tuple[bytes, int, int], builder: Builder) -> bool:
    data: bytes = piece[0]
    offset: cython.Py_ssize_t = piece[1]
    end: cython.Py_ssize_t = piece[2]
    with cython.nogil:
        offset = _scan_runs(data, offset, end, builder)
    return offset == end


@cython.boundscheck(False)
@cython.wraparound(False)
def _parse_line(
    buffer: LineBuffer, context: ParseContext, is_in_segment: cython.bint
) -> Pattern | None:
    data: bytes = buffer.data
    builder: Builder = context.reset_builder()
    offset: cython.Py_ssize_t = buffer.pos
    if buffer.is_at_long_line():
        offset = _scan_pieces(buffer, builder)
    offset = _scan_runs(data, offset, len(data), builder)
    if data[offset] == ord("+"):
        raise buffer.make_error("expected a row count after '+'", offset)
    body_end: cython.Py_ssize_t = offset
    while data[offset] in b" \t":
        offset += 1
    if data[offset] in b"\n(!":
        message = "the object has no final '.'; the line may be truncated or wrapped"
        raise buffer.attach_position(TruncatedError(message), body_end)
    if data[offset] != ord("."):
        raise buffer.make_character_error(body_end, "in an SOF object")
    runs: Runs = builder.finish()
    may_be_text: cython.bint = builder.y == 0 or data[buffer.pos] > ord("9")
    needs_check: cython.bint = may_be_text and not context.is_format_explicit
    if needs_check and not _check_plausibility(buffer, body_end, context.extension, is_in_segment):
        return None
    buffer.pos = offset + 1
    return parse_trailer(buffer, runs, (builder.left, builder.top), None)


@cython.cfunc
def _check_plausibility(
    buffer: LineBuffer, end: cython.Py_ssize_t, extension: str, is_in_segment: cython.bint
) -> cython.bint:
    """Reject a word with a period. Return False for what may be markup or another format."""
    data: bytes = buffer.data
    start: cython.Py_ssize_t = buffer.pos
    has_trailer: cython.bint = data[end + 1] != ord("\n") and data[end + 2] in b"(!"
    # Serializers use the minimal bounding box, so a single row ends in a live run.
    is_minimal: cython.bint = (end - start) % 2 == 1
    if end - start > 2000 or (data[start] <= ord("9") and (is_minimal or has_trailer)):
        return True
    is_certain: cython.bint = is_in_segment or extension == ".sof"
    if not is_certain and compile_regex(_AMBIGUOUS_START).match(data, start):
        return False
    body: bytes = data[start:end]
    is_word = re.fullmatch(rb"(?=.*[aeiouy])[A-Za-z][a-z-]*[a-z]|(?!O+\Z)(?:[A-Z]{2})+", body)
    ends_sentence = not has_trailer and (is_word or re.fullmatch(rb"[a-z]\w+|(?:\d\d)+", body))
    if ends_sentence and b"!" in buffer.get_previous_line():
        message = "this line appears to continue the comment above; join the two lines"
    elif is_word and not (is_minimal and (has_trailer or extension == ".sof")):
        message = "this line appears to be a word, not a pattern; remove the line"
    else:
        return True
    raise buffer.make_error(f"{message}, or if it is SOF, specify the format, as with --from sof")


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    return _serialize_object(pattern, limits, True)


def serialize_short(pattern: Pattern, limits: Limits) -> bytes:
    return _serialize_object(pattern, limits, False)


@cython.cfunc
def _serialize_object(pattern: Pattern, limits: Limits, pad_rows: cython.bint) -> bytes:
    runs: Runs = pattern._runs
    # Computing the size takes a separate pass, which only a large bounding box needs.
    if (runs.width / 39 + 3) * runs.height + 2 * runs.count > limits.output:
        limits.check_output(_compute_min_size(runs, pad_rows), _SIZE_HINT)
    sink: ByteSink = ByteSink(limits)
    padded_width: cython.longlong = runs.width if pad_rows else 0
    if len(runs.records) > lifecodec.limits.PIECE_SIZE:
        from lifecodec.shapes.pieces import serialize_pieces  # noqa: PLC0415

        with serialize_pieces(runs, ByteSink, partial(_format_piece, padded_width)) as pieces:
            for piece in pieces:
                sink.write(piece)
    else:
        sink.flush(_put_rows(sink, Cursor(runs), padded_width))
    sink.write(b"." + format_trailer(pattern))
    return sink.getvalue()


def _format_piece(padded_width: cython.longlong, sink: ByteSink, cursor: Cursor) -> bytes:
    offset: cython.Py_ssize_t
    with cython.nogil:
        offset = _put_rows(sink, cursor, padded_width)
    return sink.getvalue(offset)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _put_rows(sink: ByteSink, cursor: Cursor, padded_width: cython.longlong) -> cython.Py_ssize_t:
    """Return the offset in `sink.buffer` after the last row."""
    offset: cython.Py_ssize_t = 0
    run_end: cython.longlong = 0 if cursor.is_at_start() else padded_width
    y: cython.longlong = cursor.y
    run_count: cython.Py_ssize_t
    i: cython.Py_ssize_t
    while run_count := cursor.read_block():
        for i in range(run_count):
            x: cython.longlong = cursor.xs[i]
            if cursor.ys[i] != y:
                if run_end < padded_width:
                    offset = _put_run(sink, offset, padded_width - run_end)
                offset = _put_row_skip(sink, offset, cursor.ys[i] - y)
                run_end, y = 0, cursor.ys[i]
            if x:
                if run_end == 0:
                    offset = _put_run(sink, offset, 0)
                offset = _put_run(sink, offset, x - run_end)
            offset = _put_run(sink, offset, cursor.lengths[i])
            run_end = x + cursor.lengths[i]
        if offset > sink.flush_threshold:
            offset = sink.stage(offset)
    if run_end < padded_width:
        offset = _put_run(sink, offset, padded_width - run_end)
    return offset


@cython.cfunc
def _compute_min_size(runs: Runs, pad_rows: cython.bint) -> cython.double:
    """Count the bytes of the live runs and of the `~0` and `+~` pairs, which dominate."""
    cursor: Cursor = Cursor(runs)
    size: cython.double = runs.count + (runs.height - runs.count) // 78 * 2
    run_end: cython.longlong = runs.width
    y: cython.longlong = -1
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            if cursor.ys[i] != y:
                size += pad_rows * max(runs.width - run_end - 1, 0) // 78 * 2
                run_end, y = 0, cursor.ys[i]
            size += (max(cursor.xs[i] - run_end - 1, 0) // 78 + (cursor.lengths[i] - 1) // 78) * 2
            run_end = cursor.xs[i] + cursor.lengths[i]
    return size + pad_rows * max(runs.width - run_end - 1, 0) // 78 * 2


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
@cython.cdivision(True)
@cython.inline
def _put_run(
    sink: ByteSink, offset: cython.Py_ssize_t, length: cython.longlong
) -> cython.Py_ssize_t:
    if length > 78:
        pair_count: cython.longlong = (length - 1) // 78
        offset = _put_pairs(sink, offset, pair_count, ord("~"), ord("0"))
        length -= 78 * pair_count
    sink.buffer[offset] = ord("0") + length
    return offset + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
@cython.cdivision(True)
def _put_row_skip(
    sink: ByteSink, offset: cython.Py_ssize_t, row_count: cython.longlong
) -> cython.Py_ssize_t:
    if row_count >= 78:
        offset = _put_pairs(sink, offset, row_count // 78, ord("+"), ord("~"))
        row_count %= 78
    sink.buffer[offset] = ord("-") if row_count < 3 else ord("+")
    sink.buffer[offset + 1] = ord("-") if row_count < 3 else ord("0") + row_count
    return offset + min(row_count, 2)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
@cython.inline
def _put_pairs(
    sink: ByteSink,
    offset: cython.Py_ssize_t,
    pair_count: cython.longlong,
    first_byte: cython.uchar,
    second_byte: cython.uchar,
) -> cython.Py_ssize_t:
    i: cython.Py_ssize_t
    while pair_count > 0:
        if offset > sink.flush_threshold:
            offset = sink.stage(offset)
        # A fixed 16 pairs are one vector store, whereas a variable count is mispredicted.
        for i in range(16):
            sink.buffer[offset + 2 * i] = first_byte
            sink.buffer[offset + 2 * i + 1] = second_byte
        offset += 2 * min(pair_count, 16)
        pair_count -= 16
    return offset
