"""Search across the joined edges of a bounded grid."""

from collections.abc import Iterator
from itertools import product

from lifecodec.life.occurrences import OccurrenceGroup
from lifecodec.pattern import Pattern
from lifecodec.rules.notation import Grid

type _Cell = tuple[int, int]


def unfold_grid(pattern: Pattern, grid: Grid, margin: int) -> Pattern:
    """Add the copies of cells that appear within `margin` cells outside the joined edges."""
    sizes = grid.width, grid.height
    margin = min(margin, *filter(None, sizes))
    shifts = list(product(*({0, size, -size} for size in sizes)))
    copies = []
    for x, y, state in pattern.cells() if grid.topology != "P" else ():
        # Joining is symmetric, so a copy is the mirror image of the cell joined to a mirror image.
        for mirror_image in _iter_mirror_images(grid, (x, y), margin):
            joined_cell = grid.find_joined_cell(*mirror_image) or (x, y)
            candidates = [(x, y), *_iter_mirror_images(grid, joined_cell, margin)]
            for (u, v), (dx, dy) in product(candidates, shifts):
                cell = u + dx, v + dy
                is_in_margin = 0 < _measure_distance(grid, cell) <= margin
                if is_in_margin and grid.find_joined_cell(*cell) == (x, y):
                    copies.append((*cell, state))
    return pattern | Pattern.from_cells(copies, "").replace(
        rule=pattern.rule, rule_definition=pattern.rule_definition
    )


def select_distinct_positions(
    groups: list[OccurrenceGroup], origin: _Cell, grid: Grid
) -> list[_Cell]:
    """Return one top left for each set of the grid's cells, preferring one that is in the grid."""
    candidates = []
    for group in groups:
        for position, cells in group.iter_cells(*origin):
            joined_cells = frozenset(grid.find_joined_cell(*cell) for cell in cells)
            is_in_grid = any(not _measure_distance(grid, cell) for cell in cells)
            if is_in_grid and len(joined_cells) == len(cells):
                candidates.append((_measure_distance(grid, position), position, joined_cells))
    candidates.sort(key=lambda candidate: candidate[:2], reverse=True)
    positions = {joined_cells: position for _, position, joined_cells in candidates}
    return sorted(positions.values(), key=lambda position: position[::-1])


def _measure_distance(grid: Grid, cell: _Cell) -> int:
    """Return how far `cell` is outside `grid`."""
    axes = zip(cell, (grid.left, grid.top), (grid.width, grid.height), strict=True)
    return max(max(0, start - i, i - start - size + 1) if size else 0 for i, start, size in axes)


def _iter_mirror_images(grid: Grid, cell: _Cell, margin: int) -> Iterator[_Cell]:
    """Reflect `cell` in each edge within `margin`, and in each pair of such edges at a corner."""
    choices = []
    for i, start, size in zip(cell, (grid.left, grid.top), (grid.width, grid.height), strict=True):
        edges = (start, start + size) if size else ()
        choices.append([i, *(2 * edge - 1 - i for edge in edges if -margin <= i - edge < margin)])
    return ((x, y) for x, y in product(*choices) if (x, y) != cell)
