"""Split JSON text into entries, so that each is decoded alone and an error affects only one."""

import json
import re
from typing import Any

import cython

from lifecodec.detection import POSSIBLE
from lifecodec.detection.detect import detect_text_format
from lifecodec.detection.lists import JSON_RLE_KEY
from lifecodec.detection.signature import Sample
from lifecodec.errors import Error, ParseError, TruncatedError, UnknownFormatError
from lifecodec.formats.json.entries import FieldError, convert_entry, has_rle_key
from lifecodec.formats.protocol import ParserEvents, Stop
from lifecodec.formats.records import ParseContext
from lifecodec.text.hash_comments import strip_comment_prefix
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record

_MAX_DEPTH = cython.declare(cython.int, 100)
# After this many consecutive lines that are not JSON, the driver is no longer asked for a boundary.
_MAX_BOUNDARY_CHECKS = 5
_ENTRY_START = r'\{\s*+["}]|\[\s*+[{\]]'
_TEXT_BEFORE_ENTRY = r'(?:(?![#!]|\{")[^\n\[`<$]*+\n\s*+){1,9}+\{"'
_EXPECTED_ENTRY = 'expected an object with an "rle" key'


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key gets trailing spaces, where the json module would keep only its last value."""
    result = dict(pairs)
    if len(result) < len(pairs):
        result = {}
        for key, value in pairs:
            while key in result and len(key) < 100:
                key += " "
            result[key] = value
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_build_object)


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    """JSON with no "rle" key in any entry raises `UnknownFormatError`."""
    reader: _EntryReader = _EntryReader(buffer, context)
    # Until an entry has that key, the errors are only counted.
    first_error: Any = None
    error_count: cython.longlong = 0
    boundary_check_count: cython.int = 0
    while reader.skip_separators():
        if reader.is_at_free_text():
            boundary_check_count += 1
            may_end = reader.has_entries and boundary_check_count <= _MAX_BOUNDARY_CHECKS
            if may_end and not _is_bad_line(buffer) and (yield Stop.UNRECOGNIZED_TEXT):
                return
            if reader.read_comment():
                continue
        else:
            boundary_check_count = 0
        try:
            record = reader.read_entry()
        except Error as error:
            if not reader.has_rle_key:
                first_error, error_count = first_error or error, error_count + 1
                continue
            record = error
        if first_error is not None:
            if error_count > 1:
                first_error.cause += f" (the first of {error_count:,} consecutive bad entries)"
            yield first_error
            first_error = None
        yield record
    if not reader.has_rle_key:
        message = (
            'the JSON has no pattern: expected objects with an "rle" key, alone or in an array'
        )
        raise UnknownFormatError(message).attach_location(None, 1, 1)
    if reader.is_in_array and not reader.has_syntax_error:
        message = "the array has no closing ']'; the text may be truncated"
        yield buffer.attach_position(TruncatedError(message))


def _is_bad_line(buffer: LineBuffer) -> bool:
    """Text between two entries is an error, unless it may contain a pattern."""
    buffer.read_ahead(2**12)
    if not compile_regex(_TEXT_BEFORE_ENTRY).match(buffer.data, buffer.pos):
        return False
    return detect_text_format(Sample(buffer.data, buffer.pos))[1] < POSSIBLE


@cython.final
@cython.cclass
class _EntryReader:
    buffer: LineBuffer
    context: ParseContext
    comments: list[str]
    has_entries: cython.bint
    has_rle_key: cython.bint
    is_in_array: cython.bint
    has_syntax_error: cython.bint  # in the last entry
    # The offset in the input, line and column of the last error, since one line may have many.
    error_position: tuple[Any, Any, Any]

    def __init__(self, buffer: LineBuffer, context: ParseContext) -> None:
        self.buffer, self.context, self.comments = buffer, context, []
        self.has_entries = self.has_rle_key = self.is_in_array = self.has_syntax_error = False
        self.error_position = 0, 0, 0

    @cython.cfunc
    def skip_separators(self) -> cython.bint:
        """Skip white space, and the punctuation of top-level arrays. Return False at the end."""
        buffer: LineBuffer = self.buffer
        while buffer.has_data():
            character: cython.uchar = buffer.data[buffer.pos]
            if character == ord("]") and self.is_in_array:
                self.is_in_array, self.has_entries = False, True
            elif character == ord("[") and not self.is_in_array:
                buffer.read_ahead(100)
                if self.has_entries and self.is_at_free_text():
                    return True
                self.is_in_array = True
            elif character == 0xC2 and buffer.data[buffer.pos + 1] == 0xA0:
                buffer.pos += 1  # a no-break space, which is not normalized after a `!`
            elif character not in b" \t\n\f,":
                return True
            buffer.pos += 1
        return False

    @cython.cfunc
    def is_at_free_text(self) -> cython.bint:
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos
        if self.is_in_array or (data[offset] == ord("{") and data[offset + 1] == ord('"')):
            return False
        return not compile_regex(_ENTRY_START).match(data, offset)

    @cython.cfunc
    def read_comment(self) -> cython.bint:
        """Read a `#` or `!` line, which belongs to the next pattern."""
        if self.buffer.data[self.buffer.pos] not in b"#!":
            return False
        self.comments.append(strip_comment_prefix(self.buffer.readline().decode()))
        return True

    @cython.cfunc
    def read_entry(self) -> Any:
        """Return the record of the entry at `pos`. Even after an error, `pos` is past the entry."""
        buffer: LineBuffer = self.buffer
        end: cython.Py_ssize_t = _find_value_end(buffer.data, buffer.pos)
        while end == len(buffer.data) and buffer.extend_window():
            end = _find_value_end(buffer.data, buffer.pos)
        start: cython.Py_ssize_t = buffer.pos
        line: cython.longlong = buffer.get_line_number(start)
        buffer.pos, self.has_entries = end, True
        entry = self.decode_entry(start, end)
        if not has_rle_key(entry):
            raise self.locate_error(ParseError(_EXPECTED_ENTRY), start)
        self.has_rle_key = True
        try:
            pattern = convert_entry(entry, self.context)
        except FieldError as error:
            key_regex = re.escape(json.dumps(error.key.strip())) + r"\s*:"
            key = re.compile(key_regex.encode()).search(buffer.data, start, end)
            raise self.locate_error(
                ParseError(error.cause), key.start() if key else start
            ) from None
        except Error as error:
            raise self.locate_error(error, start) from None
        if self.comments:
            pattern = pattern.replace(comments=(*self.comments, *pattern.comments))
            self.comments = []
        return make_record(pattern, line)

    @cython.cfunc
    def decode_entry(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Any:
        buffer: LineBuffer = self.buffer
        text: str = buffer.data[start:end].decode("utf-8")
        self.has_syntax_error = False
        try:
            return _DECODER.raw_decode(text)[0]
        except json.JSONDecodeError as error:
            message, offset = error.msg, start + len(text[: error.pos].encode())
        except ValueError:
            message, offset = "an integer has too many digits", start
        self.has_syntax_error = True
        buffer.pos = _find_next_entry(buffer.data, start, end, self.is_in_array)
        if compile_regex(JSON_RLE_KEY).search(buffer.data, start, buffer.pos):
            self.has_rle_key = True
        if buffer.pos <= end and buffer.data[buffer.pos - 1] == ord("\n"):
            offset = min(offset, buffer.pos - 1)
        if offset >= len(buffer.data) - 1 or buffer.data[offset] == ord("\n"):
            cause = "the JSON entry ends before it is complete; the text may be truncated"
            raise self.locate_error(TruncatedError(cause), min(offset, len(buffer.data) - 1))
        cause = f"invalid JSON: {message[0].lower()}{message[1:].removesuffix(' at')}"
        raise self.locate_error(ParseError(cause), offset)

    @cython.cfunc
    def locate_error(self, error: Error, offset: cython.Py_ssize_t) -> Error:
        buffer: LineBuffer = self.buffer
        previous_offset, previous_line, column = self.error_position
        line = buffer.get_line_number(offset)
        if line == previous_line and previous_offset <= buffer.window_start + offset:
            column += len(buffer.data[previous_offset - buffer.window_start : offset].decode())
        else:
            column = buffer.get_position(offset)[1]
        self.error_position = buffer.window_start + offset, line, column
        return error.attach_location(None, line, column)


@cython.cfunc
@cython.boundscheck(False)
@cython.wraparound(False)
def _find_value_end(data: bytes, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the value at `start`, or an offset at which it is already invalid."""
    offset: cython.Py_ssize_t = start
    depth: cython.int = 0
    previous: cython.uchar = ord(",")
    while offset < len(data):
        character: cython.uchar = data[offset]
        if not depth and offset > start and character in b",]\n":
            return offset
        offset += 1
        if character == ord('"'):
            # The line's LF terminates the loop, so `offset` stays in bounds.
            while data[offset] not in b'"\n':
                if data[offset] == ord("\\") and data[offset + 1] != ord("\n"):
                    offset += 1
                offset += 1
            offset += 1
            if data[offset - 1] == ord("\n"):
                return offset
        elif character in b"[{":
            depth += 1
            if depth > _MAX_DEPTH or previous not in b",:[":
                return offset - 1
        elif character in b"]}":
            depth -= 1
            if depth <= 0:
                return offset
        if character > ord(" "):
            previous = character
    return offset


@cython.cfunc
def _find_next_entry(
    data: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t, is_in_array: cython.bint
) -> cython.Py_ssize_t:
    """Return the offset at which to resume after a malformed entry, whose `end` may be wrong."""
    if data[start] != ord("{"):
        return end if is_in_array else data.find(b"\n", start) + 1
    # An entry follows another, or starts a line that is indented no further than this one.
    line_start: cython.Py_ssize_t = data.rfind(b"\n", max(0, start - 80), start) + 1
    indent: cython.Py_ssize_t = min(start - line_start, 80)
    next_entry = rf"\n(?=[ \t]{{0,{indent}}}[{{\]])"
    if is_in_array:
        next_entry += r'|\}(?=[ \t]*+(?:,[ \t]*+\{"|\][ \t]*+\n))'
    if data[end - 1] != ord("}") or not compile_regex(r"\s*+,?\s*+[{\]]").match(data, end):
        end = len(data)
    match = compile_regex(next_entry).search(data, start, end)
    return match.end() if match else end
