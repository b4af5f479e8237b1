"""Interpret the other columns in the row of an apgcode."""

import re
from typing import NamedTuple

from lifecodec.errors import ParseError
from lifecodec.life.census_counts import format_count_comment, is_count
from lifecodec.rules import parse_rule
from lifecodec.text.csv_rows import unescape_formula

_COUNT_HEADING = r"occurr?ences?|counts?|freq(?:uency)?|instances|total"
_NAME_HEADING = r"(?:\w+[ _])?name"
_OTHER_NUMBER_HEADING = (
    r"#|no\.?|id|index|line|rank|period|heat|d[xy]|width|height|year|cost|cells|.*pop(?:ulation)?"
)
# What spreadsheets and scripts write for a value that they could not compute.
_MISSING_VALUE = (
    r"(?i:n/a|nan?|null|none|unknown|-?inf|err:\d+)|#[A-Z/0]+[!?]?|#+|[-?\u2013\u2014]+"
)


class Columns(NamedTuple):
    rule: str | None
    name: str | None
    comments: tuple[str, ...]


def split_fields(text: str, separator: str) -> list[str]:
    """Split a row, and remove the quotes around each field."""
    field_regex = rf'[^\S{separator}]*+(?:"((?:[^"]|"")*+)" *+|([^{separator}]*)){separator}'
    matches = re.findall(field_regex, text + separator)
    return [(quoted.replace('""', '"') or unquoted).strip() for quoted, unquoted in matches]


def parse_headings(line: str) -> list[str]:
    """Return the headings that follow that of the apgcode."""
    separator = re.search(r"[,;\t]", line)
    return split_fields(line, separator[0])[1:] if separator else []


def find_count_column(headings: list[str]) -> int | None:
    indexes = (i for i, text in enumerate(headings) if re.fullmatch(_COUNT_HEADING, text.lower()))
    return next(indexes, None)


def interpret_columns(
    fields: list[str], headings: list[str], count_index: int | None, rule: str | None
) -> Columns:
    """A row has one count and one name at most. Its other fields become comments."""
    name, count, comments = None, None, []
    for index, field in enumerate(fields):
        heading = headings[index] if index < len(headings) else ""
        if not field:
            continue
        if index == count_index or (
            count_index is None
            and count is None
            and is_count(field)
            and not re.fullmatch(f"{_OTHER_NUMBER_HEADING}|{_NAME_HEADING}", heading.lower())
        ):
            count = field
            comments.append(format_count_comment(validate_count(count)))
        elif not rule and (heading.lower() == "rule" or is_rule_string(field)):
            rule = field
        elif not name and _is_name(field, heading, headings):
            name = unescape_formula(field)
        else:
            comments.append(f"{heading}: {field}" if heading else field)
    if count is None and count_index is None and comments:
        first_field = next(filter(None, fields), "")
        if first_field != name and re.fullmatch(rf"{_MISSING_VALUE}|-\d+|-?\d+\.\d+", first_field):
            validate_count(first_field)
    return Columns(rule, name, tuple(comments))


def preserve_columns(text: str, rule: str | None) -> Columns:
    """For columns of unknown meaning: keep them as a comment, and take only a rule from them."""
    rule = rule or next(filter(is_rule_string, re.split(r"""[\s,;"']+""", text)), None)
    return Columns(rule, None, (text,) if text else ())


def validate_count(text: str) -> str:
    if not is_count(text):
        raise ParseError(f"the count must be a non-negative integer, got {text!r}")
    return text


def is_rule_string(text: str) -> bool:
    return bool(re.match(r"(?i)(?:g\d+)?b[\d/].*s|r\d+[,b]", text)) and parse_rule(text).is_known


def _is_name(field: str, heading: str, headings: list[str]) -> bool:
    if heading and any(re.fullmatch(_NAME_HEADING, text.lower()) for text in headings):
        return bool(re.fullmatch(_NAME_HEADING, heading.lower()))
    return any(map(str.isalpha, field)) and not re.fullmatch(_MISSING_VALUE, field)
