"""How the behaviour of a rule depends on a pattern's position and generation."""

import re
from functools import lru_cache
from math import lcm
from typing import NamedTuple

from lifecodec.rules.notation import Notation
from lifecodec.rules.parser import decode_map_table, normalize_rule, parse_rule

MAX_NEIGHBOR_COUNTS = {"": "8", "H": "6", "V": "4"}
"""By `Rule.neighborhood` of a birth/survival rule."""

# LifeViewer's notations, in lowercase. They parse as named rules.
_TRIANGULAR_REGEX = (
    r"(?:g\d{1,3}/?)?[bs]?[\dxyz]*+[/_]?[bs]?[\dxyz]*+(?:/?[cg]?\d++)?"
    r"l[eviobr]?(?:/[cg]?\d++)?"
)
_MARGOLUS_REGEX = (
    r"m(?:s,d)?\d+(?:[,;]\d+){15}"
    r"|bbm|billiardballmachine|bouncegas(?:ii)?|critters|hppgas|rotations(?:i{2,3}|iv)?|sand"
    r"|singlerotation|stringthing(?:ii)?|swapondiag|tron"
)
_TABLE_NEIGHBORHOOD_REGEX = r"(?im)^[ \t]*neighborhood[ \t]*:[ \t]*(margolus|square4|triangular)"


class Periods(NamedTuple):
    """A pattern evolves the same after a multiple of `space` cells or `time` generations."""

    space: int = 1
    time: int = 1
    is_triangular: bool = False
    """If True, it also evolves the same after a diagonal translation by one cell."""

    def get_phase(self, position: tuple[int, int], generation: int) -> tuple[int, int, int]:
        """Return a key that is equal where equal cells evolve the same."""
        x, y = (sum(position), 0) if self.is_triangular else position
        return x % self.space, y % self.space, generation % self.time


_TRIANGULAR_PERIODS, _MARGOLUS_PERIODS = Periods(2, 1, True), Periods(2, 2)


@lru_cache(maxsize=256)
def get_rule_periods(rule_string: str, definition: str | None = None) -> Periods:
    """`definition` is the rule's `@RULE` block. An unknown rule has periods of 1."""
    if definition is not None:
        if match := re.search(_TABLE_NEIGHBORHOOD_REGEX, definition):
            return _TRIANGULAR_PERIODS if match[1].lower() == "triangular" else _MARGOLUS_PERIODS
        return Periods()
    rule_texts = rule_string.partition(":")[0].split("|")  # these alternate by generation
    spaces, times, triangular_flags = zip(*map(_get_single_rule_periods, rule_texts), strict=True)
    return Periods(max(spaces), lcm(len(rule_texts), *times), all(triangular_flags))


def _get_single_rule_periods(text: str) -> Periods:
    rule = parse_rule(normalize_rule(text))
    rule = parse_rule(rule.base_rule) if rule.base_rule else rule
    name = rule.canonical_string.replace(" ", "").lower()
    if rule.family != "named":
        periods = _TRIANGULAR_PERIODS if rule.neighborhood.endswith("L") else Periods()
        return periods._replace(time=rule.state_count if _has_periodic_background(rule) else 1)
    if re.fullmatch(_MARGOLUS_REGEX, name):
        return _MARGOLUS_PERIODS
    if re.search(r"[\d/]", name) and re.fullmatch(_TRIANGULAR_REGEX, name):
        return _TRIANGULAR_PERIODS._replace(time=2 if re.search(r"b0|^[\dxyz]*/0", name) else 1)
    return Periods()


def _has_periodic_background(rule: Notation) -> bool:
    """Return whether empty space is born, and then does not survive: B0 without S8."""
    if rule.family == "birth/survival":
        return "0" in rule.birth and MAX_NEIGHBOR_COUNTS[rule.neighborhood] not in rule.survival
    if rule.family == "map":
        table = decode_map_table(rule)
        return bool(table[0] & 128) and not table[-1] & 1
    # The maximum count depends on the neighborhood, so every range rule with B0 is included.
    return rule.family == "range" and bool(re.search(r",B0\b", rule.canonical_string))
