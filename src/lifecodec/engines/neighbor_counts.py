# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The weighted neighbor counts that occur while a pattern evolves."""

from array import array
from collections.abc import Sequence
from itertools import product

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.replay import Replay
from lifecodec.engines.tile_map import TileMap
from lifecodec.errors import LimitError
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Neighborhood
from lifecodec.shapes.lattices import TRIANGULAR

# The limit on the total population of all phases times the size of the neighborhood.
_WORK_BUDGET = 3_000_000_000
# The relative cost of a cell beyond the edge of a bounded grid.
_JOINED_CELL_COST = 200
# The limit on the tiles of one phase, which take 300 bytes each.
_MAX_TILE_COUNT = cython.declare(cython.int, 1_000_000)


class NeighborCounter:
    """A cell's count is the sum over `neighborhood` of weight * state weight. State 0 weighs 0."""

    def __init__(self, neighborhood: Neighborhood, state_weights: Sequence[int]) -> None:
        radius, weights, lattice = neighborhood
        side, terms = 2 * radius + 1, array("i")
        for index, weight in enumerate(weights):
            if weight:
                terms.extend((index % side - radius, index // side - radius, weight))
        self._terms, self._radius, self._is_triangular = terms, radius, lattice == TRIANGULAR
        self._state_weights = array("i", [*state_weights, *[0] * (256 - len(state_weights))])
        self._term_count = len(terms) // 3
        self._center_tile = (2 * (radius + 7 >> 3) + 1) ** 2 // 2  # an index into `TileMap.window`
        extremes = min(state_weights), max(state_weights)
        self._min_count = sum([min(w * extremes[0], w * extremes[1]) for w in terms[2::3]])
        self._span = sum(map(abs, terms[2::3])) * (extremes[1] - extremes[0]) + 1

    def collect_counts(
        self, replay: Replay, phase_count: cython.longlong, is_injective: cython.bint
    ) -> list[list[int]]:
        """Return the sorted counts of the cells in state 0, and of those in state 1.

        There are two such lists for each step of the rule's `time_period`, from the initial one.
        If `is_injective`, each count has one neighborhood, so it stops once all have occurred.
        """
        rule = replay.rule
        span: cython.Py_ssize_t = self._span
        time_period: cython.int = rule.time_period
        # Each step has a third section, for the higher states.
        is_used: cython.uchar[::1] = bytearray(3 * span * time_period)
        is_bounded: cython.bint = rule.grid is not None
        parity: cython.int = rule.get_parity_offset() if is_bounded else 0
        box: cython.longlong[4] = [0, 0, 0, 0]
        if is_bounded:
            box[0], box[1], box[2], box[3] = rule.get_grid_box()
        work_budget: cython.longlong = _WORK_BUDGET
        engine: Engine = replay.start_engine()
        tile_map: TileMap = replay.tile_map
        i: cython.Py_ssize_t
        phase: cython.longlong
        for phase in range(phase_count):
            if phase & 15 == 15:
                allow_interrupts()
            cells: CellList = engine.copy_to(replay.phase)
            work_budget -= cells.population * self._term_count
            tile_map.clear()
            if is_bounded and rule.grid.topology != "P":
                work_budget -= self._add_joined_cells(replay, parity)
            for i in range(cells.population):
                if work_budget < 0 or tile_map.tile_count > _MAX_TILE_COUNT:
                    limit = f"{_WORK_BUDGET:,} updates or {64 * _MAX_TILE_COUNT:,} cells"
                    raise LimitError(f"counting the neighbors exceeds the limit of {limit}")
                if i & 255 == 255:
                    allow_interrupts()
                x: cython.longlong = cells.left + cells.xs[i]
                y: cython.longlong = cells.top + cells.ys[i]
                self._add_cell(tile_map, x, y, cells.states[i], parity)
                index: cython.Py_ssize_t = tile_map.window[self._center_tile]
                if index < 0:
                    index = tile_map.locate_tile(x >> 3, y >> 3)
                tile_map.values[index + 8 * (y & 7) + (x & 7)] += span * min(cells.states[i], 2)
            offset: cython.Py_ssize_t = 3 * span * (phase % time_period) - self._min_count
            is_used[offset] = 1  # empty space
            for i in range(64 * tile_map.tile_count):
                if is_bounded:
                    x = 8 * tile_map.tiles[3 * (i >> 6)] + (i & 7)
                    y = 8 * tile_map.tiles[3 * (i >> 6) + 1] + (i >> 3 & 7)
                    if not (box[0] <= x < box[2] and box[1] <= y < box[3]):
                        continue
                is_used[offset + tile_map.values[i]] = 1
            if is_injective and time_period == 1 and phase & 63 == 63:
                used_count: cython.Py_ssize_t = 0
                for i in range(2 * span):
                    used_count += is_used[i]
                if used_count == span:
                    break
            engine.step()
        count_lists = []
        for phase in range(2 * time_period):
            offset = span * (phase + phase // 2)
            counts = []
            for i in range(span):
                if is_used[offset + i]:
                    counts.append(i + self._min_count)
            count_lists.append(counts)
        return count_lists

    def _add_cell(
        self,
        tile_map: TileMap,
        x: cython.longlong,
        y: cython.longlong,
        state: cython.int,
        parity: cython.int,
    ) -> cython.int:
        """Add the cell to the count of each cell whose neighborhood includes it."""
        state_weight: cython.int = self._state_weights[state]
        margin: cython.int = self._radius + 7 >> 3
        side: cython.int = 2 * margin + 1
        i: cython.Py_ssize_t
        if x >> 3 != tile_map.window_column or y >> 3 != tile_map.window_row:
            tile_map.move_window(x >> 3, y >> 3, side * side)
        # These coordinates are relative to the top left of the cached tiles.
        center_x: cython.int = 8 * margin + (x & 7)
        center_y: cython.int = 8 * margin + (y & 7)
        is_triangular: cython.bint = self._is_triangular
        for i in range(self._term_count if state_weight else 0):
            u: cython.int = center_x - self._terms[3 * i]
            v: cython.int = center_y - self._terms[3 * i + 1]
            if is_triangular and u + v + parity & 1:
                v = 2 * center_y - v
            offset: cython.Py_ssize_t = tile_map.window[(v >> 3) * side + (u >> 3)]
            if offset < 0:
                column: cython.longlong = tile_map.window_column - margin + (u >> 3)
                offset = tile_map.locate_tile(column, tile_map.window_row - margin + (v >> 3))
                tile_map.window[(v >> 3) * side + (u >> 3)] = offset
            tile_map.values[offset + 8 * (v & 7) + (u & 7)] += self._terms[3 * i + 2] * state_weight
        return 0

    def _add_joined_cells(self, replay: Replay, parity: cython.int) -> cython.Py_ssize_t:
        """Add the cells that appear beyond the edges of a bounded grid. Return the work."""
        states, join = replay.phase.to_states(), replay.rule.grid.find_joined_cell
        box, radius = replay.rule.get_grid_box(), self._radius
        # The cells across an edge from a live cell are those that have it as a joined neighbor.
        outer_cells = _find_outer_neighbors(list(states), box, radius)
        outer_cells = _find_outer_neighbors([join(x, y) for x, y in outer_cells], box, radius)
        for x, y in outer_cells:
            self._add_cell(replay.tile_map, x, y, states.get(join(x, y), 0), parity)
        return _JOINED_CELL_COST * (len(states) + len(outer_cells) * (2 * radius + 1) ** 2)


def _find_outer_neighbors(
    cells: list[tuple[int, int]], box: tuple[int, int, int, int], radius: int
) -> set[tuple[int, int]]:
    """Return the cells outside `box` that are within `radius` of one of `cells`."""
    left, top, right, bottom = box
    neighbors: set[tuple[int, int]] = set()
    for x, y in cells:
        if not (left + radius <= x < right - radius and top + radius <= y < bottom - radius):
            allow_interrupts()
            xs, ys = range(x - radius, x + radius + 1), range(y - radius, y + radius + 1)
            neighbors.update(product(xs, ys))
    return {(x, y) for x, y in neighbors if not (left <= x < right and top <= y < bottom)}
