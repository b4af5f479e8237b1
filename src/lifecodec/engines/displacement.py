"""The translations that preserve evolution on a bounded grid or the triangular lattice."""

from typing import Any

from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.shapes.lattices import TRIANGULAR


def is_toroidal(rule: Any) -> bool:
    """Return whether the grid of `rule` is a torus or a tube, whose edges have no effect."""
    if (grid := rule.grid) is None or grid.topology != "T":
        return False
    return rule.neighborhood.lattice != TRIANGULAR or not (grid.width | grid.height) & 1


def allows_translation(rule: Any, dx: int, dy: int) -> bool:
    if rule.neighborhood.lattice == TRIANGULAR and (dx + dy) % 2:
        return False
    if rule.grid is None or is_toroidal(rule):
        return True
    return not (dx and rule.grid.width) and not (dy and rule.grid.height)


def find_toroidal_displacement(
    engine: Engine, cells: CellList, generations: int
) -> tuple[int, int] | None:
    """Return the shortest translation, at most at light speed, from `cells` to those of `engine`.

    An agar that shifts by half of its tile has no direction, so that is not a displacement.
    """
    rule: Any = engine.rule
    grid, max_distance = rule.grid, generations * rule.neighborhood.radius
    previous_states, states = cells.to_states(), engine.copy_to(CellList()).to_states()
    if states == previous_states:
        return 0, 0

    def is_match(dx: int, dy: int) -> bool:
        return all(
            states.get(grid.find_joined_cell(x + dx, y + dy)) == state
            for (x, y), state in previous_states.items()
        )

    anchor_x, anchor_y = next(iter(previous_states))
    offsets = (grid.find_joined_cell(x - anchor_x, y - anchor_y) for x, y in states)
    candidates = [
        (abs(dx) + abs(dy), dx, dy)
        for dx, dy in offsets
        if max(abs(dx), abs(dy)) <= max_distance and allows_translation(rule, dx, dy)
    ]
    for _, dx, dy in sorted(candidates):
        if is_match(dx, dy):
            return None if is_match(-dx, -dy) else (dx, dy)
    return None
