# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The cells of one label in a joint simulation, and their evolution in isolation."""

from array import array
from collections.abc import Hashable
from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.engines.cells import CellList
from lifecodec.engines.selection import create_engine
from lifecodec.rules.model import Rule
from lifecodec.shapes.spatial_index import Box

# Successors are cached for shapes up to the first population, and up to the second in total.
_MAX_CACHED_POPULATION = cython.declare(cython.longlong, 256)
_MAX_CACHE_SIZE = cython.declare(cython.longlong, 1_000_000)
_BOUNDED_STEP_COST = cython.declare(cython.longlong, 200)


class Shape:
    """Immutable cells. `cells` has the x, y and state of each, relative to their bounding box."""

    def _set_cells(self, cells: array[int], width: cython.longlong, height: cython.longlong) -> Any:
        self.cells, self.population, self.width, self.height = cells, len(cells) // 3, width, height
        self.key = cells.tobytes() if self.population <= _MAX_CACHED_POPULATION else None
        return self


class Part:
    """`shape` is at (`x`, `y`), and is followed by `next_shape` at (`next_x`, `next_y`).

    `envelope` bounds all of its earlier cells. It is dirty while it or a neighbor is changing.
    """

    def __init__(self, label: cython.int, cells: array[int]) -> None:
        """`cells` has the absolute x, y and state of each cell. It is modified and retained."""
        view: cython.longlong[::1] = cells
        left: cython.longlong = view[0]
        top: cython.longlong = view[1]
        right: cython.longlong = left
        bottom: cython.longlong = top
        i: cython.Py_ssize_t
        for i in range(0, len(view), 3):
            left, right = min(left, view[i]), max(right, view[i])
            top, bottom = min(top, view[i + 1]), max(bottom, view[i + 1])
        for i in range(0, len(view), 3):
            view[i], view[i + 1] = view[i] - left, view[i + 1] - top
        shape: Shape = Shape.__new__(Shape)
        self.shape = self.next_shape = shape._set_cells(cells, right - left + 1, bottom - top + 1)
        self.x = self.next_x = left
        self.y = self.next_y = top
        self.label, self.is_dirty, self.is_grouped = label, True, False
        self.box = self.envelope = left, top, right + 1, bottom + 1

    def apply_successor(self) -> cython.int:
        self.shape, self.x, self.y = self.next_shape, self.next_x, self.next_y
        if self.shape.population:
            self.box = self.x, self.y, self.x + self.shape.width, self.y + self.shape.height
            self.extend_envelope(self.box)
        return 0

    def extend_envelope(self, box: Box) -> cython.int:
        left: cython.longlong
        top: cython.longlong
        right: cython.longlong
        bottom: cython.longlong
        old_left: cython.longlong
        old_top: cython.longlong
        old_right: cython.longlong
        old_bottom: cython.longlong
        left, top, right, bottom = box
        old_left, old_top, old_right, old_bottom = self.envelope
        if left < old_left or top < old_top or right > old_right or bottom > old_bottom:
            left, top = min(left, old_left), min(top, old_top)
            self.envelope = left, top, max(right, old_right), max(bottom, old_bottom)
        return 0


def merge_parts(label: cython.int, parts: list[Part]) -> Part:
    part: Part
    size: cython.Py_ssize_t = 0
    for part in parts:
        size += 3 * part.shape.population
    cells = allocate_array("q", size)
    view: cython.longlong[::1] = cells
    i: cython.Py_ssize_t
    for part in parts:
        size -= 3 * part.shape.population
        for i in range(0, 3 * part.shape.population, 3):
            view[size + i] = part.x + part.shape.cells[i]
            view[size + i + 1] = part.y + part.shape.cells[i + 1]
            view[size + i + 2] = part.shape.cells[i + 2]
    result: Part = Part(label, cells)
    for part in parts:
        result.extend_envelope(part.envelope)
    return result


class Stepper:
    """Advances cells by one step from `generation`. `cost` accumulates the work.

    Cells that are out of range of the grid's edges are stepped in the unbounded rule.
    """

    def __init__(self, rule: Rule) -> None:
        self.rule, self.radius = rule, rule.neighborhood.radius
        self.generation = self.cost = self._cache_size = self._dx = self._dy = 0
        self._unbounded_rule, self._time_period = rule.with_grid(None), rule.time_period
        self._parity_mask = self._unbounded_rule.is_position_dependent
        self._parity_offset = rule.get_parity_offset()
        self._engine = self._unbounded_engine = create_engine(self._unbounded_rule)
        self._bounded_engine = create_engine(rule) if rule.grid else self._engine
        self.left, self.top, self.right, self.bottom = rule.get_grid_box()
        self.result = CellList()
        self._caches: list[dict[Hashable, tuple[Shape, int, int] | None]] = [
            {} for _ in range(2 * rule.time_period)
        ]

    def is_near_edge(self, part: Part, margin: cython.longlong) -> cython.bint:
        right: cython.longlong = part.x + part.shape.width + margin
        bottom: cython.longlong = part.y + part.shape.height + margin
        is_near_start: cython.bint = part.x - margin < self.left or part.y - margin < self.top
        return is_near_start or right > self.right or bottom > self.bottom

    def begin_step(
        self, x: cython.longlong, y: cython.longlong, is_bounded: cython.bint
    ) -> cython.int:
        """Prepare for `add_cell` and `add_part`, with cells near (`x`, `y`)."""
        rule = self.rule if is_bounded else self._unbounded_rule
        self._engine = self._bounded_engine if is_bounded else self._unbounded_engine
        self._engine.reset(rule, self.generation % self._time_period)
        self._dx = self._dy = 0
        self.cost += _BOUNDED_STEP_COST if is_bounded else 0
        if not is_bounded:  # as in `Engine.load_runs`, so that a small object needs few tiles
            self._dx = self.radius + 1 - x + (x + y + self._parity_offset & self._parity_mask)
            self._dy = self.radius + 1 - y
        return 0

    def add_cell(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        return self._engine.add_run(x + self._dx, y + self._dy, 1, state)

    def add_part(self, part: Part) -> cython.int:
        shape: Shape = part.shape
        i: cython.Py_ssize_t
        for i in range(0, 3 * shape.population, 3):
            self.add_cell(part.x + shape.cells[i], part.y + shape.cells[i + 1], shape.cells[i + 2])
        return 0

    def finish_step(self) -> cython.bint:
        """Return False only if the cells will never change."""
        self._engine.commit_runs()
        self.cost += 8 + self._engine.population // 2
        return self._engine.step() != 0

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        return self._engine.get_state(x + self._dx, y + self._dy)

    def export_result(self) -> CellList:
        """Return the cells after `finish_step`. The `CellList` is reused."""
        self._engine.copy_to(self.result)
        self.result.left, self.result.top = self.result.left - self._dx, self.result.top - self._dy
        return self.result

    def compute_successor(self, part: Part) -> cython.int:
        """Set the `next_` fields of `part`. Its `shape` is its own successor if it is stable."""
        is_bounded: cython.bint = self.is_near_edge(part, self.radius)
        key: Hashable = part.shape.key
        if is_bounded and key is not None:
            key = key, part.x, part.y
        phase: cython.longlong = self.generation % self._time_period
        cache: dict[Any, Any] = self._caches[2 * phase + (part.x + part.y & self._parity_mask)]
        if key is not None and key in cache:
            successor = cache[key]
        else:
            successor = self._simulate_part(part, is_bounded)
            if key is not None and self._cache_size < _MAX_CACHE_SIZE:
                cache[key] = successor
                self._cache_size += 16 + part.shape.population
        dx: cython.longlong
        dy: cython.longlong
        part.next_shape, dx, dy = successor or (part.shape, 0, 0)
        part.next_x, part.next_y = part.x + dx, part.y + dy
        return 0

    def _simulate_part(self, part: Part, is_bounded: cython.bint) -> tuple[Shape, int, int] | None:
        """Return the successor and its offset, or None if `part` is stable."""
        self.begin_step(part.x, part.y, is_bounded)
        self.add_part(part)
        if not self.finish_step() and self._time_period == 1:
            return None
        result: CellList = self.export_result()
        cells = allocate_array("q", 3 * result.population)
        shape: Shape = Shape.__new__(Shape)
        view: cython.longlong[::1] = cells
        i: cython.Py_ssize_t
        for i in range(result.population):
            view[3 * i], view[3 * i + 1] = result.xs[i], result.ys[i]
            view[3 * i + 2] = result.states[i]
        shape._set_cells(cells, result.width, result.height)
        if not result.population:
            return shape, 0, 0
        return shape, result.left - part.x, result.top - part.y
