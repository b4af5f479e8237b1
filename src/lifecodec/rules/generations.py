"""Generations rules of range 1."""

from collections.abc import Hashable
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.rules.model import Rule
from lifecodec.rules.notation import Notation
from lifecodec.rules.transitions import build_transition_table, lower_range_one, lower_table
from lifecodec.shapes.transforms import Transform


class Generations(NamedTuple):
    """State 1 follows `base_rule`. A cell that dies passes through each higher state, then 0."""

    base_rule: Rule
    state_count: int

    def find_symmetries(self) -> tuple[Transform, ...]:
        return self.base_rule.transition.find_symmetries()

    def compute_fingerprint(self) -> Hashable:
        return "generations", self.state_count, self.base_rule.transition.compute_fingerprint()


def lower_generations(notation: Notation) -> Rule:
    """Lower a birth/survival or MAP rule of three or more states. Its `grid` is ignored."""
    has_b0 = (
        build_transition_table(notation)[0] if notation.family == "map" else "0" in notation.birth
    )
    return _create_rule(lower_range_one(notation), notation.state_count, bool(has_b0))


def lower_generations_table(table: bytes, state_count: int) -> Rule:
    """Return the rule whose state 1 follows the 512 entries of `table`, as for `lower_table`."""
    base_rule = lower_table(table)
    return base_rule if state_count == 2 else _create_rule(base_rule, state_count, bool(table[0]))


def _create_rule(base_rule: Rule, state_count: int, has_b0: bool) -> Rule:
    if has_b0:
        raise Error(f"B0 requires 2 states, got {state_count}")
    return Rule(Generations(base_rule, state_count), state_count, base_rule.neighborhood)
