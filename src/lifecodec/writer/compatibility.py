"""The reasons why other programs misread output that is valid in its format."""

__lazy_modules__ = ["base64", "lifecodec.rules.periods"]

from base64 import b64decode
from collections.abc import Callable

from lifecodec.pattern import Pattern
from lifecodec.rules import LIFE, Notation, parse_rule
from lifecodec.rules.periods import MAX_NEIGHBOR_COUNTS

# Golly reads the coordinates of every format except macrocell as 32-bit integers.
_COORDINATE_LIMIT = 2**31


def _check_coordinates(pattern: Pattern) -> str | None:
    # This runs for each pattern of RLE output, so it avoids the properties.
    (x, y), shape, limit = pattern._position, pattern._shape, _COORDINATE_LIMIT
    width, height = shape.width, shape.height
    is_in_range = -limit <= x <= limit - width and -limit <= y <= limit - height
    if (is_in_range and width <= limit and height <= limit) or not width:
        return None
    return "Golly overflows at coordinates and distances beyond 2^31"


def _check_definition(pattern: Pattern) -> str | None:
    if pattern._rule_definition is None:
        return None
    return "Golly reads an @RULE definition only from an uncompressed RLE file"


def _check_apgcode(pattern: Pattern) -> str | None:
    if pattern._rule_definition is None:
        return None
    return "an apgcode has only the name of its rule, and not the @RULE definition"


def _check_cells(pattern: Pattern) -> str | None:
    if LIFE not in (pattern.rule, parse_rule(pattern.rule).base_rule):
        return "Golly and LifeViewer ignore the rule of a plaintext file, and run it as Life"
    if pattern.width > 20_000:
        return "Golly misreads plaintext rows of over 20,000 cells"
    return None


def _check_life105(pattern: Pattern) -> str | None:
    return _check_definition(pattern) or _check_coordinates(pattern)


def _check_life106(pattern: Pattern) -> str | None:
    if pattern.rule == LIFE:
        return _check_coordinates(pattern)
    return _check_life105(pattern) or "LifeViewer reads the #R line of life106 as a cell"


def _check_macrocell(pattern: Pattern) -> str | None:
    rule = parse_rule(pattern.rule)
    if rule.family == "range":
        return "Golly cannot open mc in a Larger than Life rule"
    if _has_alternating_background(rule):
        return "Golly cannot open mc in a B0 rule"
    return _check_definition(pattern)


def _has_alternating_background(rule: Notation) -> bool:
    """Return True if a cell with no live neighbors is born, and one with all of them dies."""
    if rule.family == "map":
        length = {"": 86, "H": 22, "V": 6}[rule.neighborhood]
        table = b64decode(rule.canonical_string.removeprefix("MAP")[:length] + "==")
        return table[0] >= 128 and not table[-1] & 1
    max_neighbor_count = MAX_NEIGHBOR_COUNTS.get(rule.neighborhood, "")
    return "0" in rule.birth and max_neighbor_count not in rule.survival


COMPATIBILITY_CHECKS: dict[str, Callable[[Pattern], str | None]] = {
    "rle": _check_coordinates,
    "cells": _check_cells,
    "life105": _check_life105,
    "life106": _check_life106,
    "mc": _check_macrocell,
    "apgcode": _check_apgcode,
    "census": _check_apgcode,
}


def get_compatibility_warning(pattern: Pattern, format: str, is_compressed: bool) -> str | None:
    """Return the reason, if any, followed by a format to which no such reason applies."""
    if format not in COMPATIBILITY_CHECKS:
        return None
    reason = COMPATIBILITY_CHECKS[format](pattern)
    if not (reason := reason or (_check_definition(pattern) if is_compressed else None)):
        return None
    for alternative in ("rle", "mc"):
        if not COMPATIBILITY_CHECKS[alternative](pattern):
            return f"{reason}; use {alternative}"
    return reason
