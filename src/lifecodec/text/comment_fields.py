"""Comment lines that store the fields a format lacks, such as `Author: Bill Gosper`."""

__lazy_modules__ = ["urllib.parse"]

import re
from collections.abc import Container, Iterable
from typing import Any, TypedDict, Unpack
from urllib.parse import unquote

from lifecodec.pattern import Pattern, Shape
from lifecodec.rules import LIFE, UNSTATED_RULE, parse_rule

# int() rejects more digits than this.
INTEGER_REGEX = r"[-+]?[0-9]{1,4000}"
_FIELD_LINE = re.compile(r"(\\*)(Name|Author|Rule|Position|Generation):\s*(\S.*)")


class Fields(TypedDict, total=False):
    name: str
    author: str
    rule: str
    position: tuple[int, int]
    generation: int
    state_numbering: str
    """From python-lifelib's `#CLL` line. It is not a field of `Pattern`."""


def escape_rule(rule: str, reserved_characters: str = " ") -> str:
    """Percent-encode `%` and `reserved_characters`."""
    for character in "%" + reserved_characters:
        rule = rule.replace(character, f"%{ord(character):02X}")
    return rule


def unescape_rule(text: str) -> str:
    return parse_rule(unquote(text) if "%" in text else text).canonical_string


def _parse_field(field: str, text: str) -> str | int | tuple[int, int] | None:
    """Return the value of `field`, or None if `text` is not a valid value."""
    if field == "rule":
        return unescape_rule(text) if len(text.split()) == 1 else None
    if field == "position":
        match = re.fullmatch(rf"({INTEGER_REGEX})\s*,\s*({INTEGER_REGEX})", text)
        return match and (int(match[1]), int(match[2]))
    if field == "generation":
        return int(text) if re.fullmatch(INTEGER_REGEX, text) else None
    return text


def encode_comment_fields(pattern: Pattern, native_fields: Container[str] = ()) -> list[str]:
    """Return the comment lines to write. The format stores `native_fields` itself."""
    values = {
        "name": pattern.name,
        "author": pattern.author,
        "rule": pattern.rule != LIFE and escape_rule(pattern.rule),
        "position": pattern.position != (0, 0) and "{},{}".format(*pattern.position),
        "generation": pattern.generation,
    }
    lines = [
        f"{field.title()}: {value}"
        for field, value in values.items()
        if value and field not in native_fields
    ]
    for comment in pattern._stored_comments:
        match = _FIELD_LINE.fullmatch(comment)
        field = match[2].lower() if match else ""
        value = _parse_field(field, match[3]) if match and field not in native_fields else None
        lines.append(comment if value is None else "\\" + comment)
    return lines


def build_pattern(
    shape: Shape,
    default_position: tuple[int, int],
    lines: Iterable[str],
    **native_fields: Unpack[Fields],
) -> Pattern:
    """Build a pattern from `native_fields` and from the result of `encode_comment_fields`."""
    fields: dict[str, Any] = dict(native_fields)
    comments = []
    for line in lines:
        line = line.rstrip()
        match = _FIELD_LINE.fullmatch(line)
        field = match[2].lower() if match else ""
        value = _parse_field(field, match[3]) if match and field not in native_fields else None
        if value is not None and line.startswith("\\"):
            comments.append(line[1:])
        elif value is not None and field not in fields:
            fields[field] = value
        else:
            comments.append(line)
    position = fields.pop("position", default_position)
    fields.pop("state_numbering", None)
    fields.setdefault("rule", UNSTATED_RULE)
    return Pattern(shape, position, comments=tuple(comments), **fields)._resolve_rule()


def trim_comment(text: str) -> str:
    """Remove trailing white space, and the one space that follows a `#C` or `!` prefix."""
    return (text[1:] if text[:1].isspace() else text).rstrip()
