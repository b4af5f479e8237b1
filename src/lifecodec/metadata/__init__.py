"""Normalization of a pattern's fields to values that every format can store."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

from lifecodec import rules
from lifecodec.errors import Error


class MetadataFields(TypedDict, total=False):
    rule_definition: str | None
    position: Sequence[int]
    generation: int
    name: str | None
    author: str | None
    comments: str | Iterable[str]


class PatternFields(MetadataFields, total=False):
    rule: str | None


def _split_lines(text: str) -> list[str]:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Error(f"{text!r} is not valid Unicode") from None
    return re.split(r"\r\n|\r|\n", text)


def _normalize_line(text: str | None) -> str | None:
    return " ".join(_split_lines(text or "")).strip() or None


def _normalize_comments(comments: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(comments, str):
        comments = [comments] if comments else []
    return tuple(line.rstrip() for comment in comments for line in _split_lines(comment))


def _normalize_position(position: Sequence[int]) -> tuple[int, int]:
    x, y = position
    return operator.index(x), operator.index(y)


FIELD_NORMALIZERS: dict[str, Callable[..., object]] = {
    "rule": lambda rule: _normalize_line(rule) or rules.LIFE,
    "rule_definition": lambda text: "\n".join(_normalize_comments(text or "")).strip() or None,
    "position": _normalize_position,
    "generation": operator.index,
    "name": _normalize_line,
    "author": _normalize_line,
    "comments": _normalize_comments,
}
