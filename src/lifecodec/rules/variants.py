"""History, Super and Investigator rules, which add states to a two-state rule of range 1."""

from collections.abc import Hashable
from typing import NamedTuple, cast

from lifecodec.errors import Error
from lifecodec.rules.model import Neighborhood, Rule
from lifecodec.rules.notation import Notation
from lifecodec.rules.parser import parse_rule
from lifecodec.rules.symmetry import find_table_symmetries
from lifecodec.rules.transitions import NEIGHBORHOODS, BinaryTable, lower_range_one
from lifecodec.shapes.lattices import get_lattice_transforms
from lifecodec.shapes.transforms import Transform

SUCCESSORS = {
    "history": bytes([1, 2, 1, 4, 3, 4, 6]),
    "super": bytes([1, 2, 1, 4, 3, 4, 6, 8, 7, 10, 1, 12, 1, *[0, 1] * 6, 0]),
    "investigator": bytes([1, 0, 2, 3, 4, 5, 7, 6, 8, 9, 11, 10, 13, 12, *range(14, 19), 20, 19]),
    "essential": bytes([1, 0, 1, 0, 1, 0, 6]),
}
"""The state after a birth or a death. For Investigator's states from 2, it is the next state.

"essential" is History without trails or marks.
"""


class Variant(NamedTuple):
    name: str
    """A key of `SUCCESSORS`."""
    base_rule: Rule
    table: bytes
    """The transition table of `base_rule`."""
    neighborhood: Neighborhood
    """The cells that a special state affects. `table` may ignore some of them."""

    def find_symmetries(self) -> tuple[Transform, ...]:
        return find_table_symmetries(self.table, get_lattice_transforms(self.neighborhood.lattice))

    def compute_fingerprint(self) -> Hashable:
        return self.name, self.table, self.neighborhood.weights


def has_runnable_base(notation: Notation) -> bool:
    """Return whether `notation` is a variant of a two-state birth/survival or MAP rule."""
    if notation.base_rule is None:
        return False
    base = parse_rule(notation.base_rule)
    return base.state_count == 2 and base.family in ("birth/survival", "map")


def lower_variant(notation: Notation) -> Rule:
    """Lower a rule for which `has_runnable_base` is true. Its `grid` is ignored."""
    base = parse_rule(notation.base_rule or "")
    base_rule, name = lower_range_one(base), notation.variant
    if base_rule.time_period > 1:
        raise Error(f"{name.title()} supports B0 only if a cell with all neighbors alive survives")
    neighborhood = NEIGHBORHOODS[base.neighborhood]
    transition = Variant(
        name, base_rule, cast("BinaryTable", base_rule.transition).tables[0], neighborhood
    )
    return Rule(transition, len(SUCCESSORS[name]), neighborhood)
