"""Parse the patterns of an RLE file."""

import re
from typing import Any

import cython

from lifecodec.detection.rle import HEADER_START, MALFORMED_HEADER
from lifecodec.detection.rle_header import parse_rle_header
from lifecodec.errors import Error, ParseError
from lifecodec.formats import rle
from lifecodec.formats.protocol import ParserEvents, Stop
from lifecodec.formats.records import ParseContext, Record
from lifecodec.formats.rle.validation import ZERO_COUNT, validate_body
from lifecodec.pattern import Pattern
from lifecodec.rules import (
    LIFE,
    UNSTATED_RULE,
    is_canonical_rule,
    is_known_rule,
    normalize_rule,
    parse_rule,
    split_rule_comment,
)
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.hash_comments import extract_fields
from lifecodec.text.line_buffer import LineBuffer, make_buffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.detection.rle_header_fast_path import (
        find_standard_header_end,
        parse_standard_header,
    )
    from lifecodec.formats.records import make_pattern, make_record
    from lifecodec.formats.rle.scanner import find_zero_count, scan_cells

# Search programs list bodies with no headers. Prose after a `!` does not match this.
_HEADERLESS_BODY = r"[ \t]*+(?:[\dbo$]++!|(?=[\dbo]*+\$)[\dbo$]++[ \t]*+\n)"
# With no header and no `!`, a body ends at prose, and a grid of full rows also at a blank line.
_PROSE_LINE = r"[ \t]*+(?![bo]++\b)[A-Za-z]{2,}+(?:[ :,][^\n$]*+)?(?<![\dbo]!)\n"
_UNTERMINATED_BODY = (
    rf"(?:[bo]++\$\n)++[bo]++\n(?=[ \t]*+\n)|(?=[\dbo\s]*+\$)(?:[\dbo$ \t]*+\n)++(?={_PROSE_LINE})"
)
# The remains of markup whose opening delimiter was not pasted.
_CLOSING_DELIMITER_LINE = r"(?i)\s*(?:`+|\[/(?:code|pre)\])\s*"
_MAX_BLANK_LINES = cython.declare(cython.Py_ssize_t, 10_000)
_EXCESS_BLANK_LINES = rf"(\n\s{{{_MAX_BLANK_LINES}}})\s*(?=\n)"
_LIFE_VERSION_LINE = r"#[ \t]*[Ll]ife[ \t]*1\.0"
_EXPECTED_HEADER = "expected a header such as 'x = 3, y = 3, rule = B3/S23'"
_UNSUPPORTED_3D = "3D RLE is not supported"
_LIFE = cython.declare(str, LIFE)
_NO_HEADER = cython.declare(tuple, (-1, -1, ""))


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    leading_lines: list[str] = _read_lines(buffer, buffer.find_first_row())
    if not _is_at_pattern(buffer, leading_lines) and (boundary := (yield Stop.LEADING_TEXT)):
        leading_lines += _read_free_text(buffer, boundary.offset)
    is_in_segment: cython.bint = True
    while is_in_segment and buffer.has_data():
        line: cython.longlong = buffer.get_line_number(buffer.pos)
        entry_start: cython.longlong = buffer.window_start + buffer.pos
        builder: Builder = context.reset_builder()
        header: tuple[Any, Any, str] = _NO_HEADER
        runs: Runs | None = None
        failure = None
        try:
            header = _read_header(buffer, leading_lines)
            runs = _read_body(buffer, builder, header, leading_lines)
        except Error as error:
            failure = buffer.attach_position(error)
            if not context.recovers_from_errors:
                raise
        if failure is not None:
            yield failure
            # The error may be at the entry's own header, or just after its `!`.
            buffer.pos = max(buffer.pos - 1, entry_start + 1 - buffer.window_start)
            rle.skip_entry(buffer)
        trailing_lines = _read_trailing_comments(buffer, header is _NO_HEADER)
        if trailing_lines is None:
            boundary = yield Stop.TRAILING_TEXT
            assert boundary is not None
            if boundary.is_page and not any("@RULE" in text for text in leading_lines):
                leading_lines = [text for text in leading_lines if text.lstrip().startswith("#")]
            trailing_lines = _read_free_text(buffer, boundary.offset)
            is_in_segment = not boundary.ends_segment or buffer.pos < boundary.offset
        next_lines: list[str] = []
        if trailing_lines and is_in_segment and buffer.has_data():
            index: cython.Py_ssize_t = _find_next_pattern_lines(trailing_lines)
            trailing_lines, next_lines = trailing_lines[:index], trailing_lines[index:]
        if runs is not None:
            pattern = _build_pattern(runs, builder, header, leading_lines, trailing_lines)
            record: Record = make_record(pattern, line)
            record.header_rule = None if header is _NO_HEADER else header[2]
            yield record
        leading_lines = next_lines


@cython.cfunc
def _is_header(data: bytes, offset: cython.Py_ssize_t) -> cython.bint:
    if find_standard_header_end(data, offset):
        return True
    if data.find(b"=", offset, offset + 40) < 0:
        return False
    return bool(
        parse_rle_header(data, offset) or compile_regex(MALFORMED_HEADER).match(data, offset)
    )


@cython.cfunc
def _read_lines(buffer: LineBuffer, end: cython.Py_ssize_t) -> list[str]:
    """Read up to `end`, or only up to a corrupt line."""
    data: bytes = buffer.data
    start: cython.Py_ssize_t = buffer.pos
    if buffer.corrupt_ranges is not None and (offset := rle.find_corrupt_line(buffer, end)) >= 0:
        end = min(end, offset)
    buffer.pos = end
    if start >= end:
        return []
    end -= data[end - 1] == ord("\n")
    text: bytes = data[start:end]
    if end - start > _MAX_BLANK_LINES:  # each line would take a list item in several steps
        text = compile_regex(_EXCESS_BLANK_LINES).sub(rb"\1", text)
    return text.decode("utf-8").split("\n")


@cython.cfunc
def _read_free_text(buffer: LineBuffer, end: cython.Py_ssize_t) -> list[str]:
    if (offset := buffer.data.find(b"\0=\0", buffer.pos, end)) >= 0:  # from PowerShell's >>
        raise buffer.make_error("the text continues in UTF-16; save all of it as UTF-8", offset)
    has_definition: cython.bint = buffer.data.find(b"@RULE", buffer.pos, end) >= 0
    lines = _read_lines(buffer, end)
    if has_definition:
        return lines
    return [line for line in lines if not re.fullmatch(_CLOSING_DELIMITER_LINE, line)]


@cython.cfunc
def _is_at_pattern(buffer: LineBuffer, comments: list[str]) -> cython.bint:
    """Return False at free text. Raise an error if the first row is missing or invalid."""
    data: bytes = buffer.data
    if buffer.pos == len(data):
        if any(re.search(HEADER_START, comment) for comment in comments):
            message = "the pattern is inside a comment; its line breaks may be missing"
            raise ParseError(message).attach_location(None, 1, 1)
        raise buffer.make_error("the input has comments but no cells")
    if _is_header(data, buffer.pos) or compile_regex(_HEADERLESS_BODY).match(data, buffer.pos):
        return True
    if buffer.corrupt_ranges is not None and rle.find_corrupt_line(buffer, buffer.pos) >= 0:
        return True
    if data.startswith(b"3D version", buffer.pos):
        raise buffer.make_error(_UNSUPPORTED_3D)
    if compile_regex(r"[xX]\s*=").match(data, buffer.pos):
        raise buffer.make_error(_EXPECTED_HEADER)
    return False


@cython.cfunc
def _read_header(buffer: LineBuffer, comments: list[str]) -> tuple[Any, Any, str]:
    """Return the width, height and rule. With no header, return `_NO_HEADER`."""
    buffer.check_line()
    data: bytes = buffer.data
    end: cython.Py_ssize_t = find_standard_header_end(data, buffer.pos)
    if end:
        values = parse_standard_header(data, buffer.pos, end)
        buffer.pos = end
    elif header := parse_rle_header(data, buffer.pos):
        values = max(0, header.width), max(0, header.height), header.rule
        if "$" in header.rule or "!" in header.rule:
            message = "the rule contains cells; put a line break after the rule"
            raise buffer.make_error(message, header.rule_start)
        if re.search(r"(?i)\bz *=", header.extra_settings):
            raise buffer.make_error(_UNSUPPORTED_3D)
        if not header.rule and any(map(_is_rule_setting, header.extra_settings.split(", "))):
            raise buffer.make_error(
                f"expected 'rule =' in the header, got {header.extra_settings!r}"
            )
        comments += [header.extra_settings] if header.extra_settings else []
        buffer.pos = header.end
    elif _is_header(data, buffer.pos):
        raise buffer.make_error(_EXPECTED_HEADER)
    else:
        return _NO_HEADER
    if buffer.pos + 1 < len(data) and data[buffer.pos + 1] not in b"xX# \t\n":
        return values
    # People paste a second header below an existing one.
    end = buffer.find_first_row()
    if b"!" in buffer.data[buffer.pos : end] or not _is_header(buffer.data, end):
        return values
    start: cython.longlong = buffer.window_start + buffer.pos
    first_rule, lines = values[2], _read_lines(buffer, end)
    width, height, rule = _read_header(buffer, lines)
    if first_rule and rule and normalize_rule(first_rule) != normalize_rule(rule):
        error = buffer.make_error(f"two consecutive headers have the rules {first_rule} and {rule}")
    elif "\n#N " in "\n".join(["", *comments]) and "\n#N " in "\n".join(["", *lines]):
        error = buffer.make_error("the header has no cells below it", start - buffer.window_start)
    else:
        comments += lines
        return width, height, rule or first_rule
    buffer.pos = max(0, start - buffer.window_start)  # the second header may start a valid entry
    raise error


def _is_rule_setting(setting: str) -> bool:
    value = setting.partition("=")[2].strip()
    return "/" in value and is_known_rule(value)


@cython.cfunc
def _read_body(
    buffer: LineBuffer, builder: Builder, header: tuple[Any, Any, str], comments: list[str]
) -> Runs:
    if header is _NO_HEADER and buffer.data.find(b"!", buffer.pos, buffer.find_line_end()) < 0:
        buffer.read_ahead(4096)
        if body := compile_regex(_UNTERMINATED_BODY).match(buffer.data, buffer.pos):
            line = buffer.get_line_number(buffer.pos)
            buffer.pos = body.end()
            try:
                return _read_body(make_buffer(body[0] + b"!"), builder, (0, 0, ""), comments)
            except Error as error:
                raise error.shift_line(line) from None
    start: cython.longlong = buffer.window_start + buffer.pos
    comment_count: cython.Py_ssize_t = len(comments)
    is_terminated: cython.bint = _read_cells(buffer, builder, comments)
    runs: Runs = builder.finish()
    start = max(0, start - buffer.window_start)
    offset: cython.Py_ssize_t = find_zero_count(buffer.data, start, buffer.pos)
    if offset >= 0 and len(comments) == comment_count:
        raise buffer.make_error(ZERO_COUNT, offset)
    has_final_count: cython.bint = ord("0") <= buffer.data[buffer.pos - 2] <= ord("9")
    if (
        not is_terminated
        or has_final_count
        or runs.max_state > 1
        or 0 < header[0] < builder.left + runs.width
    ):
        validate_body(buffer, start, builder, runs, header, is_terminated)
    return runs


@cython.cfunc
def _read_cells(buffer: LineBuffer, builder: Builder, comments: list[str]) -> cython.bint:
    """Read the cells and any `#` lines among them. Return True if a `!` terminates them."""
    while True:
        scan_cells(buffer, builder)
        if not buffer.has_data():
            return False
        if buffer.data[buffer.pos] == ord("!"):
            buffer.pos += 1
            return True
        end: cython.Py_ssize_t = buffer.find_first_row()
        if buffer.data[buffer.pos] != ord("#") or end == buffer.pos:  # `#MCell` is a row
            return False
        buffer.check_line()
        terminator = compile_regex(r"\n[ \t]*!").search(buffer.data, buffer.pos, end)
        if terminator is None and (end == len(buffer.data) or _is_header(buffer.data, end)):
            return False
        comments += _read_lines(buffer, terminator.start() if terminator else end)


@cython.cfunc
def _read_trailing_comments(buffer: LineBuffer, is_headerless: cython.bint) -> list[str] | None:
    """Read up to the next RLE or the end of the input, or return None if there is other text."""
    if buffer.has_data() and buffer.data[buffer.pos] == ord("\n"):
        buffer.pos += 1
    end: cython.Py_ssize_t = buffer.find_first_row()
    data: bytes = buffer.data
    may_have_version: cython.bint = end > buffer.pos and data.find(b"ife", buffer.pos, end) >= 0
    if may_have_version and compile_regex(_LIFE_VERSION_LINE).search(data, buffer.pos, end):
        return None
    if (
        end == len(data)
        or _is_header(data, end)
        or (is_headerless and compile_regex(_HEADERLESS_BODY).match(data, end))
        or (buffer.corrupt_ranges is not None and rle.find_corrupt_line(buffer, end) >= 0)
    ):
        return _read_lines(buffer, end)
    return None


@cython.cfunc
def _find_next_pattern_lines(lines: list[str]) -> cython.Py_ssize_t:
    """Of the lines between a body and a header, return the first that belongs to the header."""
    # A rule definition contains `#` comments and blank lines of its own.
    prefixes = ("#",) if _find_definition(lines) < len(lines) else ("#", "")
    start: cython.Py_ssize_t = len(lines)
    while start and lines[start - 1].lstrip()[:1] in prefixes:
        start -= 1
    blank_index: cython.Py_ssize_t = start
    while blank_index < len(lines) and lines[blank_index].strip():
        blank_index += 1
    if blank_index == len(lines):
        return start
    # Comments between the body and a blank line belong to the body, unless they set a field.
    fields: dict[str, Any] = {}
    extract_fields(lines[start:blank_index], fields)
    return start if fields else blank_index


@cython.cfunc
def _find_definition(lines: list[str]) -> cython.Py_ssize_t:
    index: cython.Py_ssize_t
    for index in range(len(lines)):
        if "@" in lines[index] and lines[index].lstrip().startswith("@RULE"):
            return index
    return len(lines)


@cython.cfunc
def _pop_definition(lines: list[str], is_before_header: cython.bint) -> list[str]:
    """Remove an `@RULE` block from `lines`, and return it dedented."""
    start: cython.Py_ssize_t = _find_definition(lines)
    if start == len(lines):
        return []
    end: cython.Py_ssize_t = _find_next_pattern_lines(lines) if is_before_header else len(lines)
    indent = lines[start].partition("@")[0]
    text = "\n".join([line.removeprefix(indent).rstrip() for line in lines[start:end]])
    del lines[start:end]
    return text.rstrip().split("\n")


@cython.cfunc
def _build_pattern(
    runs: Runs,
    builder: Builder,
    header: tuple[Any, Any, str],
    leading_lines: list[str],
    trailing_lines: list[str],
) -> Pattern:
    rule: str = header[2]
    is_resolved: cython.bint = rule is _LIFE or (is_canonical_rule(rule) and ":" not in rule)
    if (is_resolved or not rule) and not leading_lines and not trailing_lines:
        return make_pattern(runs, (builder.left, builder.top), rule, None, None, (), 0)
    definition: list[str] = _pop_definition(leading_lines, True)
    if trailing_lines:
        definition += _pop_definition(trailing_lines, False)
        leading_lines += trailing_lines
    fields: dict[str, Any] = {"rule": rule} if rule else {}
    comments: list[str] = extract_fields(leading_lines, fields)
    rule = fields.get("rule", UNSTATED_RULE)
    position = builder.left, builder.top
    if "position" in fields or not is_resolved:
        x, y = fields.get("position") or _get_default_origin(rule, header[0], header[1])
        position = x + builder.left, y + builder.top
    if definition:
        comments += definition
    name, author, generation = fields.get("name"), fields.get("author"), fields.get("generation", 0)
    pattern = make_pattern(runs, position, rule, name, author, tuple(comments), generation)
    return pattern if is_resolved or rule is _LIFE else pattern._resolve_rule()


def _get_default_origin(rule: str, width: int, height: int) -> tuple[int, int]:
    """In a bounded grid, Golly centers the header's box if it fits, or else uses the top left."""
    grid = parse_rule(split_rule_comment(rule)[0]).grid if ":" in rule else None
    if grid is None:
        return 0, 0
    if not (0 < width <= (grid.width or width) and 0 < height <= (grid.height or height)):
        width, height = grid.width, grid.height
    return -(width // 2), -(height // 2)
