"""The live cells of History, Super and Investigator patterns. Maps are by `Notation.variant`."""

__lazy_modules__ = ["lifecodec.rules.variants"]

from functools import lru_cache

from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.model import Rule
from lifecodec.rules.notation import Grid
from lifecodec.rules.variants import Variant

_ODD_STATE_MAP = b"\0\1" * 128
_BOUNDARY_MAP = _ODD_STATE_MAP[:6] + b"\6" + _ODD_STATE_MAP[7:]

LIVE_STATE_MAPS = {
    "history": _ODD_STATE_MAP,
    "super": _ODD_STATE_MAP,
    "investigator": bytes(state in (1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19) for state in range(256)),
}
"""1 for each state that counts as a live neighbor of a dead cell, and otherwise 0."""

ESSENTIAL_STATE_MAPS = {
    "history": _BOUNDARY_MAP,
    "super": _BOUNDARY_MAP,
    "investigator": bytes(range(256)),
}
"""Keep each state that changes the evolution of the live cells, and reduce the others to 0 or 1."""


def compile_essential_rule(rule_string: str) -> Rule:
    """Return the rule that runs the result of `ESSENTIAL_STATE_MAPS`, and leaves no trails.

    If that result has only states 0 and 1, `Notation.base_rule` is equivalent and faster.
    """
    rule = compile_rule(rule_string)
    if not isinstance(rule.transition, Variant) or rule.transition.name == "investigator":
        return rule
    return _remove_trails(rule.transition, rule.grid)


@lru_cache(maxsize=256)
def _remove_trails(variant: Variant, grid: Grid | None) -> Rule:
    return Rule(variant._replace(name="essential"), 7, variant.neighborhood, 1, grid)
