"""Convert a decoded JSON object to a pattern."""

import json
from typing import Any

import cython

from lifecodec.errors import Error, ParseError
from lifecodec.formats.protocol import Boundary, Stop
from lifecodec.formats.records import ParseContext, Record
from lifecodec.formats.rle.parser import parse as parse_rle
from lifecodec.metadata import FIELD_NORMALIZERS
from lifecodec.pattern import Pattern
from lifecodec.rules import is_canonical_rule, normalize_rule, parse_rule
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_pattern
    from lifecodec.text.line_buffer import make_buffer

_EXPECTED_TYPES = cython.declare(dict)
_EXPECTED_TYPES = {
    **dict.fromkeys(("rle", "name", "author", "rule", "rule_definition"), "a string"),
    "comments": "a string or an array of strings",
    "position": "an array of two integers",
    "generation": "an integer",
}


class FieldError(ParseError):
    """An error in the value of `key`."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def has_rle_key(entry: object) -> bool:
    return isinstance(entry, dict) and ("rle" in entry or "rle" in map(str.lower, entry))


def convert_entry(entry: dict[str, Any], context: ParseContext) -> Pattern:
    """A key overrides the same field of the RLE. That value, and unknown keys, become comments."""
    fields: dict[str, Any] = {}
    extra_comments: list[str] = []
    key: str
    for key, value in entry.items():
        field: str = key if key in _EXPECTED_TYPES else _normalize_key(key)
        if field not in _EXPECTED_TYPES:
            extra_comments += _normalize_value(key, "comments", _format_comment(key, value))
        elif field in fields:
            raise FieldError(key, f'the object has two keys for "{field}"')
        elif value is not None or field == "rle":
            fields[field] = _parse_value(key, field, value)
    rule: str = fields.get("rule", "")
    pattern: Any = _parse_rle_text(fields["rle"], rule, context)
    if rule and pattern._rule and rule != pattern._rule:
        _check_rule(rule, pattern)
    if pattern._name or pattern._author or pattern._generation or pattern._position != (0, 0):
        for field in ("name", "author", "position", "generation"):
            value = getattr(pattern, field)
            if value not in (None, 0, (0, 0), fields.get(field) or value):
                extra_comments.append(_format_comment(f"{field} in the RLE", value))
    comments = (*fields.get("comments", ()), *pattern._comments, *extra_comments)
    result: Any = make_pattern(
        pattern._shape,
        fields.get("position", pattern._position),
        pattern._rule or rule,
        fields.get("name") or pattern._name,
        fields.get("author") or pattern._author,
        comments,
        fields.get("generation") or pattern._generation,
    )
    if definition := fields.get("rule_definition") or pattern._rule_definition:
        return _attach_definition(result, rule or pattern._rule, definition, pattern)
    return result if result._rule is pattern._rule else result._resolve_rule()


@cython.cfunc
def _normalize_key(key: str) -> str:
    field = key.strip().lower()
    return "rule" if field == "rulestring" else field


@cython.cfunc
def _format_comment(key: str, value: object) -> str:
    if type(value) is not str and type(value) is not int:
        value = json.dumps(value, ensure_ascii=False)
    return f"{key}: {value}"


@cython.cfunc
def _parse_value(key: str, field: str, value: Any) -> Any:
    if field == "position":
        is_valid = type(value) is list and list(map(type, value)) == [int, int]
    elif field == "generation":
        is_valid = type(value) is int
    elif field == "comments" and type(value) is list:
        is_valid = all([type(line) is str for line in value])  # noqa: C419 (Cython)
    elif type(value) is str and field == "rle":
        return value
    elif type(value) is str and field in ("name", "author", "rule") and value.isprintable():
        return value.strip()
    else:
        is_valid = type(value) is str
    if not is_valid:
        actual = json.dumps(value)
        actual = actual if len(actual) < 40 else actual[:37] + "..."
        raise FieldError(key, f'"{key}" must be {_EXPECTED_TYPES[field]}, got {actual}')
    return _normalize_value(key, field, value)


@cython.cfunc
def _normalize_value(key: str, field: str, value: Any) -> Any:
    if field == "comments":
        lines = [value] if type(value) is str else value
        if value and "".join(lines).isprintable():
            return [line.rstrip() for line in lines]
    try:
        return FIELD_NORMALIZERS[field](value)
    except Error as error:
        raise FieldError(key, error.cause) from None


@cython.cfunc
def _parse_rle_text(text: str, rule: str, context: ParseContext) -> Pattern:
    data: bytes = text.encode("utf-8", "replace")
    if not data or data.isspace():
        raise FieldError("rle", '"rle" is empty; a pattern with no cells is "!"')
    has_added_header: cython.bint = b"=" not in data and b"#" not in data
    if has_added_header:  # so that the parser validates the states against the rule
        setting = f", rule = {rule}" if rule and ":" not in rule and is_canonical_rule(rule) else ""
        data = b"".join((f"x = 0, y = 0{setting}\n".encode(), data, b"\n"))
    try:
        return _parse_single_rle(make_buffer(data), context)
    except Error as error:
        line = max(1, (error.line or 1) - has_added_header)
        message = f'in "rle", at its line {line}, column {error.column or 1}: {error.cause}'
        if isinstance(error, ParseError):
            raise FieldError("rle", message) from None
        raise type(error)(error.cause) from None


@cython.cfunc
def _parse_single_rle(buffer: LineBuffer, context: ParseContext) -> Pattern:
    """Free text before the header or after the cells is a comment."""
    pattern = boundary = None
    parser = parse_rle(buffer, context)
    event: Any = next(parser, None)
    while event is not None:
        if isinstance(event, Record):
            if pattern is not None:
                raise ParseError("expected one pattern, got several").attach_location(
                    None, event.line, 1
                )
            pattern, event = event.pattern, next(parser, None)
        elif isinstance(event, Stop):
            buffer.read_to_end()
            header = compile_regex(r"(?m)^[ \t]*+x *= *\d").search(buffer.data, buffer.pos)
            if header or event is Stop.TRAILING_TEXT:
                boundary = Boundary(header.start() if header else len(buffer.data), False)
            event, boundary = parser.send(boundary), None
        else:
            raise event
    if pattern is None:
        raise ParseError("expected cells")
    return pattern


@cython.cfunc
def _check_rule(rule: str, pattern: Pattern) -> cython.void:
    keys = [
        parse_rule(normalize_rule(text, pattern.max_state)).key for text in (rule, pattern.rule)
    ]
    if keys[0] != keys[1]:
        raise FieldError("rule", f'"rule" is {rule}, but the header of "rle" has {pattern.rule}')


@cython.cfunc
def _attach_definition(pattern: Pattern, rule: str, definition: str, source: Pattern) -> Pattern:
    """`source` is the pattern of the RLE, which may have its own definition."""
    if source.rule_definition not in (None, definition):
        raise FieldError("rule_definition", '"rule_definition" differs from the one in "rle"')
    name = definition.partition("\n")[0].removeprefix("@RULE").strip()
    try:
        return pattern.replace(rule=rule or name, rule_definition=definition)
    except Error as error:
        raise FieldError("rule_definition", error.cause) from None
