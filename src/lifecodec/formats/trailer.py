"""The trailer that single-line formats share: ` (name) !comment`."""

import re
from typing import Any

import cython

from lifecodec.pattern import Pattern, Shape
from lifecodec.rules import LIFE, UNSTATED_RULE, is_canonical_rule
from lifecodec.text.comment_fields import build_pattern, encode_comment_fields, trim_comment
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_pattern

Position = tuple[int, int]

_UNEXPECTED_TEXT = "unexpected text after the pattern; expected '(name)' or '!comment'"


def parse_trailer(
    buffer: LineBuffer, shape: Shape, position: Position, rule: str | None
) -> Pattern:
    """Read the rest of the line and build its pattern. `rule` is None if the body gave none."""
    data: bytes = buffer.data
    start: cython.Py_ssize_t = buffer.pos
    while data[start] in b" \t":
        start += 1
    comment_start: cython.Py_ssize_t = start
    while data[comment_start] not in b"!\n":
        comment_start += 1
    name = None
    if comment_start > start:
        if data[start] != ord("("):
            raise buffer.make_error(_UNEXPECTED_TEXT, start)
        name_end: cython.Py_ssize_t = comment_start - 1
        while name_end > start and data[name_end] != ord(")"):
            name_end -= 1
        if name_end == start:
            raise buffer.make_error("the name has no closing ')'; a name cannot contain '!'", start)
        offset: cython.Py_ssize_t
        for offset in range(name_end + 1, comment_start):
            if data[offset] not in b" \t":
                raise buffer.make_error(_UNEXPECTED_TEXT, offset)
        name = data[start + 1 : name_end].decode("utf-8").strip() or None
    buffer.pos = comment_start + 1
    has_comment: cython.bint = data[comment_start] == ord("!")
    text: str = trim_comment(buffer.readline().decode("utf-8")) if has_comment else ""
    if "\\" not in text and ":" not in text:
        comments = (text,) if has_comment else ()
        pattern = make_pattern(shape, position, rule or UNSTATED_RULE, name, None, comments, 0)
        if rule is None or rule == LIFE or is_canonical_rule(rule):
            return pattern
        return pattern._resolve_rule()
    fields: Any = {field: value for field, value in (("name", name), ("rule", rule)) if value}
    return build_pattern(shape, position, split_escaped_lines(text), **fields)


def format_trailer(pattern: Pattern, native_fields: tuple[str, ...] = ()) -> bytes:
    """Return the trailer with its leading space. The body stores `native_fields`."""
    text = ""
    if pattern.name and "!" not in pattern.name:
        text, native_fields = f" ({pattern.name})", (*native_fields, "name")
    if lines := encode_comment_fields(pattern, native_fields):
        text += " !" + re.sub(r"^\s", r" \g<0>", join_escaped_lines(lines))
    return text.encode()


@cython.ccall
def split_escaped_lines(text: str) -> list[str]:
    # Neither LF nor CR occurs inside a line, so they serve as placeholders for the two escapes.
    return text.replace("\\\\", "\r").replace("\\n", "\n").replace("\r", "\\").split("\n")


@cython.ccall
def join_escaped_lines(lines: list[str]) -> str:
    return "\\n".join([line.replace("\\", "\\\\") for line in lines])
