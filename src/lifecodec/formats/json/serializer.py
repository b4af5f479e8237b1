"""Serialize patterns as JSON Lines, or as an array with one object per line."""

import json

from lifecodec.formats.rle.serializer import format_single_line_body
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern


def serialize_object(pattern: Pattern, limits: Limits) -> bytes:
    """Fields that have their default value are omitted, except for the rule."""
    fields = {
        "name": pattern.name,
        "author": pattern.author,
        "rule": pattern.rule,
        "rle": format_single_line_body(pattern, limits),
        "position": pattern.position != (0, 0) and pattern.position,
        "generation": pattern.generation,
        "comments": pattern.comments,
        "rule_definition": pattern.rule_definition,
    }
    return json.dumps({key: value for key, value in fields.items() if value}).encode()


class ArraySerializer:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._is_empty = True

    def add(self, pattern: Pattern, origin: tuple[str, str] | None = None) -> bytes:
        data = (b"[\n" if self._is_empty else b",\n") + serialize_object(pattern, self._limits)
        self._limits.check_output(len(data))
        self._is_empty = False
        return data

    def finish(self) -> bytes:
        return b"[]\n" if self._is_empty else b"\n]\n"
