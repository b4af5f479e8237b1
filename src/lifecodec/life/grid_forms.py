"""Normal forms of cells on a bounded grid, whose position matters except as its symmetry allows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import Any

from lifecodec.engines.displacement import is_toroidal
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.transforms import Transform

type States = dict[tuple[int, int], int]
type GridForm = tuple[tuple[int, int, int], ...]
"""The y, x and state of each cell, sorted."""

# The offsets that distinguish the candidates for the origin, nearest first.
_OFFSETS = sorted(product(range(-6, 7), repeat=2), key=lambda offset: max(map(abs, offset)))
# The limit on the cells translated for candidates that `_OFFSETS` do not distinguish.
_TRANSLATION_BUDGET = 500_000


def get_states(pattern: Pattern) -> States:
    return {(x, y): state for x, y, state in pattern.cells()}


def compute_grid_form(phases: Iterable[States], rule: Rule) -> GridForm:
    """Return the least image of `phases` under the symmetries and translations of `rule`."""
    return min(
        tuple(sorted((y, x, state) for (x, y), state in image.items()))
        for states in phases
        for transform in rule.symmetries
        for image in _iter_translations(_transform_states(states, transform, rule.grid), rule)
    )


def unwrap_states(states: States, rule: Rule) -> States:
    """On a torus, move the widest gap between rows, and between columns, to the grid's edges."""
    grid: Any = rule.grid
    # On a shifted torus, cells that cross one edge also move along the other axis.
    for axis in (1, 0, 1) if states and is_toroidal(rule) else ():
        size, coordinates = (grid.width, grid.height)[axis], sorted({cell[axis] for cell in states})
        gaps = [(end - start, end) for start, end in pairwise(coordinates)]
        gap, end = max(gaps, default=(0, 0))
        if size and gap > coordinates[0] + size - coordinates[-1]:
            offset = -(size // 2) - end
            offset += offset % 2 * (rule.neighborhood.lattice == TRIANGULAR)
            states = _translate_states(states, offset * (1 - axis), offset * axis, grid)
    return states


def _transform_states(states: States, transform: Transform, grid: Any) -> States:
    return {grid.transform_cell(transform, *cell): state for cell, state in states.items()}


def _translate_states(states: States, dx: int, dy: int, grid: Any) -> States:
    return {grid.find_joined_cell(x + dx, y + dy): state for (x, y), state in states.items()}


def _iter_translations(states: States, rule: Rule) -> Iterator[States]:
    """Yield translations of `states`. Any translation of `states` gives the same ones."""
    grid: Any = rule.grid
    if states and is_toroidal(rule):
        states = _translate_states(states, 0, 0, grid)
        is_triangular = rule.neighborhood.lattice == TRIANGULAR
        for x, y in _select_origins(states, grid)[: max(1, _TRANSLATION_BUDGET // len(states))]:
            yield _translate_states(states, (x + y) % 2 * is_triangular - x, -y, grid)
    else:
        dx = 0 if grid.width else -min((x for x, _ in states), default=0)
        dy = 0 if grid.height else -min((y for _, y in states), default=0)
        yield _translate_states(states, dx, dy, grid)


def _select_origins(states: States, grid: Any) -> list[tuple[int, int]]:
    """Return the cells whose surroundings are rarest."""
    origins = sorted(states)
    for dx, dy in _OFFSETS:
        if len(origins) == 1:
            break
        groups = defaultdict(list)
        for x, y in origins:
            groups[states.get(grid.find_joined_cell(x + dx, y + dy), 0)].append((x, y))
        origins = min((len(group), state, group) for state, group in groups.items())[2]
    return origins
