"""Serialize a row of a glider database."""

__lazy_modules__ = ["lifecodec.life.identification"]

import re

from lifecodec.detection.lists import GLIDERDB_MARKUP, GLIDERDB_NUMBER, GLIDERDB_PERIOD
from lifecodec.formats.gliderdb import FIELDS_PREFIX, RANGE_PREFIX
from lifecodec.formats.rle.serializer import format_single_line_body
from lifecodec.formats.trailer import join_escaped_lines
from lifecodec.life.identification import require_cycle
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import normalize_rule
from lifecodec.text.comment_fields import encode_comment_fields, escape_rule, unescape_rule
from lifecodec.text.normalization import normalize_text

_NUMBER = f"({GLIDERDB_NUMBER})"
_FIELDS_REGEX = (
    rf"{FIELDS_PREFIX}period ({GLIDERDB_PERIOD}), "
    rf"moves \({_NUMBER}, {_NUMBER}\), size {_NUMBER} x {_NUMBER}"
)
_RANGE_REGEX = rf"{RANGE_PREFIX}(\S{{1,999}}) to ?(\S{{0,999}})"
# A row that starts with one of these would be a comment, markup or another format.
_RESERVED_START = r"[-#!>@<\[{`*+~]|lp\d|x\d+y|\w+ *=|\(?\d+[.)] |3D"
_RESERVED_TEXT = rf"^(?:{_RESERVED_START})|:|{GLIDERDB_MARKUP}"
_MAX_TEXT_SIZE = 200


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    """Write the fields stored in the comments, or else simulate the object to compute them."""
    comments = list(pattern.comments)
    fields = _pop_fields(comments, _FIELDS_REGEX)
    rule_range = _pop_fields(comments, _RANGE_REGEX)
    if rule_range and not _is_same_rule(rule_range[0], pattern):
        comments, fields, rule_range = list(pattern.comments), None, None
    rules = [rule.replace(":", "%3A") for rule in rule_range or [escape_rule(pattern.rule)] * 2]
    body = format_single_line_body(pattern, limits)
    name, author = _get_native_text(pattern.name), _get_native_text(pattern.author)
    row = ":".join([name, author, *rules, *(fields or _compute_fields(pattern)), body])
    native_fields = ["rule", *["name"] * bool(name), *["author"] * bool(author)]
    if lines := encode_comment_fields(pattern.replace(comments=comments), native_fields):
        # Colons are escaped, since other programs expect 10 fields.
        row += " #" + escape_rule(join_escaped_lines(lines), ":")
    return row.encode()


def _pop_fields(comments: list[str], regex: str) -> tuple[str, ...] | None:
    """Remove the last comment that matches `regex`, and return its groups."""
    for index in reversed(range(len(comments))):
        if match := re.fullmatch(regex, comments[index], re.ASCII):
            del comments[index]
            return match.groups()
    return None


def _is_same_rule(field: str, pattern: Pattern) -> bool:
    rule = unescape_rule(field)
    return pattern.rule in (rule, normalize_rule(rule, pattern.max_state))


def _compute_fields(pattern: Pattern) -> list[str]:
    error_prefix = (
        f"cannot write gliderdb without a period, and no '{FIELDS_PREFIX}' comment has it"
    )
    cycle = require_cycle(pattern, error_prefix, {})
    return list(map(str, (cycle.period, cycle.dx, cycle.dy, pattern.width, pattern.height)))


def _get_native_text(text: str | None) -> str:
    """Return `text` if it is read back unchanged from a field, and otherwise an empty field."""
    data = (text or "").encode() + b"\n"
    if not text or len(data) > _MAX_TEXT_SIZE or re.search(_RESERVED_TEXT, text):
        return ""
    return text if text.isprintable() and normalize_text(data) == data else ""
