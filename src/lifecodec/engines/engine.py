# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The interface of every simulation kernel."""

from typing import TYPE_CHECKING

import cython

from lifecodec.engines.cells import CellList
from lifecodec.shapes.runs import Cursor, Runs

if TYPE_CHECKING:
    from lifecodec.rules.model import Rule

Placement = tuple[int, int, int]
"""The x and y of a shape's top left, and its generation."""


class Engine:
    """Simulates cells in one rule. It keeps its buffers, so that it can serve many small objects.

    `population` counts the cells whose state is not 0, and `flip_count` the state changes since
    `commit_runs`. `left`, `top`, `width` and `height` are valid after `update_bounding_box`.
    """

    def __init__(self) -> None:
        self.rule: Rule | None = None
        self._cursor: Cursor | None = None
        self.origin_x = self.origin_y = self._mismatch_index = 0
        self.population = self.flip_count = self.left = self.top = self.width = self.height = 0

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        """Remove all cells, and set `rule`. Call `add_run` next, and then `commit_runs`."""
        raise NotImplementedError

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        """Runs may be added in any order, and one may be added twice."""
        raise NotImplementedError

    def commit_runs(self) -> cython.int:
        raise NotImplementedError

    def step(self) -> cython.int:
        """Advance one generation. Return 0 only if no cell changed, or will ever change."""
        raise NotImplementedError

    def update_bounding_box(self) -> cython.int:
        """Without cells, `width` and `height` are 0."""
        raise NotImplementedError

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        raise NotImplementedError

    def set_state(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        """Change a cell between two steps. This updates `population`, but not `flip_count`."""
        raise NotImplementedError

    def copy_to(self, cells: CellList) -> CellList:
        """Call `prepare_cells`, fill in the cells in any order, and return `cells`."""
        raise NotImplementedError

    def load_runs(self, runs: Runs, rule: Rule, placement: Placement | None) -> cython.int:
        """Reset to `runs`. Pass no `placement` only if `rule` does not depend on it.

        If possible the top left is loaded at (1, 1), so that a small object needs few tiles.
        """
        x: cython.longlong = 1
        y: cython.longlong = 1
        generation: cython.longlong = 0
        if placement is not None:
            generation = placement[2] % rule.time_period
            if rule.is_position_dependent:
                x, y = rule.reduce_position(placement[0], placement[1])
        self.reset(rule, generation)
        self.origin_x, self.origin_y = x, y
        if self._cursor is None:  # constructing one costs as much as loading a small object
            self._cursor = Cursor(runs)
        cursor: Cursor = self._cursor
        cursor.reset(runs)
        i: cython.int
        while run_count := cursor.read_block():
            for i in range(run_count):
                self.add_run(
                    cursor.xs[i] + x, cursor.ys[i] + y, cursor.lengths[i], cursor.states[i]
                )
        return self.commit_runs()

    def advance(self, generations: cython.longlong) -> cython.longlong:
        """Step until nothing changes, at most `generations` times. Return the steps that remain.

        A kernel may override this with a faster loop that does not update `flip_count`.
        """
        while generations and self.step():
            generations -= 1
        return generations

    def get_measured_work(self) -> int:
        """Return the work so far, if it is not proportional to the population, and otherwise 0.

        The unit is the cost of one live cell in one generation of Life.
        """
        return 0

    def to_runs(self) -> tuple[Runs, int, int]:
        """Return the cells, and their x and y offsets from the runs passed to `load_runs`."""
        runs = self.copy_to(CellList()).to_runs()
        return runs, self.left - self.origin_x, self.top - self.origin_y

    def is_translation_of(self, cells: CellList) -> cython.bint:
        if self.population != cells.population:
            return False
        self.update_bounding_box()
        if self.width != cells.width or self.height != cells.height:
            return False
        return self.has_cells(cells, self.left, self.top)

    def has_cells(
        self, cells: CellList, left: cython.longlong, top: cython.longlong
    ) -> cython.bint:
        """Return whether all of `cells` are present, with their top left at (`left`, `top`)."""
        # The cell that differed in the previous call is the most likely to differ in this one.
        i: cython.Py_ssize_t = self._mismatch_index
        _: cython.Py_ssize_t
        for _ in range(cells.population):
            i = i if i < cells.population else 0
            if self.get_state(left + cells.xs[i], top + cells.ys[i]) != cells.states[i]:
                self._mismatch_index = i
                return False
            i += 1
        return True

    def prepare_cells(self, cells: CellList) -> cython.int:
        """Set the population and the bounding box of `cells`, and allocate its arrays."""
        self.update_bounding_box()
        cells.ensure_capacity(self.population)
        cells.left, cells.top, cells.population = self.left, self.top, self.population
        cells.width, cells.height = self.width, self.height
        return 0
