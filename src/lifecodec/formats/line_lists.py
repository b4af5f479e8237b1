"""The loop that all formats with one pattern per line share."""

from collections.abc import Callable
from typing import Any

import cython

from lifecodec.errors import Error, UnknownFormatError
from lifecodec.formats.protocol import ParserEvents, Stop
from lifecodec.formats.records import ParseContext
from lifecodec.pattern import Pattern
from lifecodec.text.hash_comments import strip_comment_prefix
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record

# After this many consecutive bad lines, the driver is no longer asked for a boundary.
_MAX_BOUNDARY_CHECKS = 5
_CORRUPT_PACK_TEXT = r".p[123](?=[a-z\d_-]*[A-Z])[\w-]{4,}(?: [(!]|\s*\n)"

LineParser = Callable[[LineBuffer, ParseContext, bool], Pattern | str | None]
"""Reads from the start of a pattern past the end of its line. A str result is a comment.

None means that the line is valid but may start another segment. If it does not, the function is
called again with True as its third argument.
"""


def parse_lines(buffer: LineBuffer, context: ParseContext, parse_line: LineParser) -> ParserEvents:
    """A comment belongs to the next pattern, or to the last. A bad line affects only itself."""
    comments: list[str] = []
    # Each pattern is held until the next is read, since the last one takes the comments below it.
    previous_pattern: Any = None
    previous_line: cython.longlong = 0
    first_error: Any = None
    error_count: cython.longlong = 0
    while buffer.has_data():
        character: cython.uchar = buffer.data[buffer.pos]
        if character in b" \t\n\f":
            buffer.pos += 1
            continue
        if character in b"!#" and buffer.find_first_row() > buffer.pos:
            boundary = yield Stop.UNRECOGNIZED_TEXT
            end: cython.Py_ssize_t = boundary.offset if boundary else buffer.find_first_row()
            while buffer.pos < end and buffer.data[buffer.pos] in b"!# \t\n\f":
                if buffer.data[buffer.pos] not in b"!#":
                    buffer.pos += 1
                    continue
                if compile_regex(_CORRUPT_PACK_TEXT).match(buffer.data, buffer.pos):
                    yield buffer.make_error("this comment is pack-text with a corrupt first 'l'")
                comments.append(strip_comment_prefix(buffer.readline().decode()))
            if boundary:
                break
            continue
        line: cython.longlong = buffer.get_line_number(buffer.pos)
        start: cython.longlong = buffer.window_start + buffer.pos
        try:
            result: Any = parse_line(buffer, context, False)
            if result is None:
                if (yield Stop.UNRECOGNIZED_TEXT):
                    raise buffer.make_error("a pattern in another format starts here")
                result = parse_line(buffer, context, True)
        except Error as error:
            buffer.attach_position(error)
            buffer.pos = max(0, start - buffer.window_start)
            if error_count < _MAX_BOUNDARY_CHECKS and (yield Stop.UNRECOGNIZED_TEXT):
                break
            first_error, error_count = first_error or error, error_count + 1
            if not context.recovers_from_errors:
                break
            buffer.readline()
            continue
        if isinstance(result, str):
            comments += [result] if result else []
            continue
        if previous_pattern is not None:
            yield make_record(previous_pattern, previous_line)
        if first_error is not None:
            yield _append_error_count(first_error, error_count)
            first_error, error_count = None, 0
        if comments:
            result, comments = result.replace(comments=(*comments, *result.comments)), []
        previous_pattern, previous_line = result, line
    if previous_pattern is not None:
        if comments:
            comments[:0] = previous_pattern.comments
            previous_pattern = previous_pattern.replace(comments=comments)
        yield make_record(previous_pattern, previous_line)
    if first_error is not None:
        yield _append_error_count(first_error, error_count)
    elif previous_pattern is None and not buffer.has_data():
        message = "the input has comments but no pattern"
        raise UnknownFormatError(message).attach_location(None, 1, 1)


def _append_error_count(error: Error, line_count: int) -> Error:
    if line_count > 1:
        error.cause += f" (the first of {line_count:,} consecutive bad lines)"
    return error
