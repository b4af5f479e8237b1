# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""A bounded grid, as a border step around any kernel.

After each step of the kernel, the cells outside the grid become copies of those joined to them.
Only the segments of the border that cells can reach before the next scan are tracked, so the cost
does not depend on the grid's perimeter.
"""

from collections.abc import Sequence

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.engines.border import Border, Cell, Line, Segment
from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.errors import Error, LimitError
from lifecodec.rules.model import Rule
from lifecodec.rules.topology import MAX_GRID_SIZE
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.runs import Runs

# While the whole border is tracked, a scan is needed only to notice that it could be less.
_FULL_BORDER_SCAN_INTERVAL = cython.declare(cython.longlong, 1024)


class _Span:
    """A line of the border, and the states that were last written to it."""

    def __init__(self, line: Line, source: Line | None, x_offset: int) -> None:
        self.line, self.source = line, source
        self.x, self.y, self.dx, self.dy, self.length = line
        self.source_x, self.source_y, self.source_dx, self.source_dy, _ = source or line
        self.x += x_offset
        self.source_x += x_offset
        self.states = allocate_array("B", self.length)
        self.population, self.is_expanded = 0, False

    def update_cells(self, kernel: Engine, is_joined: cython.bint) -> cython.int:
        """Copy `source` if `is_joined`, or else clear. Return how many cells `kernel` changed."""
        flip_count: cython.int = 0
        population: cython.int = 0
        i: cython.int
        for i in range(self.length):
            x: cython.longlong = self.x + i * self.dx
            y: cython.longlong = self.y + i * self.dy
            actual: cython.int = kernel.get_state(x, y)
            expected: cython.int = 0
            if is_joined:
                source_x: cython.longlong = self.source_x + i * self.source_dx
                expected = kernel.get_state(source_x, self.source_y + i * self.source_dy)
            if actual != expected:
                kernel.set_state(x, y, expected)
            flip_count += actual != self.states[i]
            population += expected != 0
            self.states[i] = expected
        self.population = population
        return flip_count


class BoundedEngine(Engine):
    def __init__(self, kernel: Engine) -> None:
        super().__init__()
        self._kernel, self._cells = kernel, CellList()
        self._spans: list[_Span] = []
        self._segments: dict[Segment, list[_Span]] = {}
        self._previous_segments = self._segments

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        self._clear_border()
        if rule is not self.rule:
            grid = rule.grid
            assert grid is not None
            self.rule, self._kernel_rule = rule, rule.with_grid(None)
            self._border, self._segments = Border(grid, rule.neighborhood.radius), {}
            width, height = grid.width or 2**63 - 1, grid.height or 2**63 - 1
            self._min_x, self._max_x = -(width // 2), (width - 1) // 2
            self._min_y, self._max_y = -(height // 2), (height - 1) // 2
            self._time_period = rule.time_period
            # Added to x in the kernel.
            self._x_offset = grid.triangle_parity if rule.neighborhood.lattice == TRIANGULAR else 0
        self._spans = []
        self._steps_until_scan = self._unchanged_steps = self.population = self.flip_count = 0
        return self._kernel.reset(self._kernel_rule, generation)

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        self._check_cell(x, y)
        self._check_cell(x + length - 1, y)
        return self._kernel.add_run(x + self._x_offset, y, length, state)

    def commit_runs(self) -> cython.int:
        self._kernel.commit_runs()
        self.population = self._kernel.population
        return 0

    def step(self) -> cython.int:
        if not self._steps_until_scan:
            self._scan_cells()
        self._steps_until_scan -= 1
        if not self._is_joined:
            self._join_edges()
        flip_count: cython.longlong = -self._kernel.flip_count
        self._kernel.step()
        flip_count += self._kernel.flip_count
        flip_count -= self._join_edges()
        self.flip_count += flip_count
        self._unchanged_steps = 0 if flip_count else min(self._unchanged_steps + 1, 2**30)
        return self._unchanged_steps < self._time_period

    def advance(self, generations: cython.longlong) -> cython.longlong:
        while generations:
            if self._steps_until_scan and not self._spans:  # no cell can reach an edge
                step_count: cython.longlong = min(generations, self._steps_until_scan)
                remaining_steps: cython.longlong = self._kernel.advance(step_count)
                self.population, self._unchanged_steps = self._kernel.population, 0
                self._steps_until_scan -= step_count
                generations -= step_count
                if remaining_steps:
                    return generations + remaining_steps
            elif self.step():
                generations -= 1
            else:
                break
        return generations

    def get_measured_work(self) -> int:
        return self._kernel.get_measured_work()

    def update_bounding_box(self) -> cython.int:
        self._clear_border()
        kernel: Engine = self._kernel
        kernel.update_bounding_box()
        self.left, self.top = kernel.left - self._x_offset, kernel.top
        self.width, self.height = kernel.width, kernel.height
        return 0

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        return self._kernel.get_state(x + self._x_offset, y) if self._contains_cell(x, y) else 0

    def set_state(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        self._check_cell(x, y)
        self._clear_border()
        self._kernel.set_state(x + self._x_offset, y, state)
        self.population = self._kernel.population
        self._steps_until_scan = self._unchanged_steps = 0
        return 0

    def copy_to(self, cells: CellList) -> CellList:
        self.update_bounding_box()
        self._kernel.copy_to(cells).left = self.left
        return cells

    def to_runs(self) -> tuple[Runs, int, int]:
        self.update_bounding_box()
        return self._kernel.to_runs()[0], self.left - self.origin_x, self.top - self.origin_y

    def _contains_cell(self, x: cython.longlong, y: cython.longlong) -> cython.bint:
        return self._min_x <= x <= self._max_x and self._min_y <= y <= self._max_y

    def _check_cell(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        if self._contains_cell(x, y):
            return 0
        grid = self._border.grid
        ranges = [f"x from {self._min_x} to {self._max_x}"] if grid.width else []
        ranges += [f"y from {self._min_y} to {self._max_y}"] if grid.height else []
        raise Error(
            f"cell ({x}, {y}) is outside the bounded grid, which has {' and '.join(ranges)}; "
            "translate the pattern, or enlarge the grid"
        )

    def _join_edges(self) -> cython.longlong:
        """Update the border and `population`. Return how many border cells the kernel changed."""
        flip_count: cython.longlong = 0
        border_population: cython.longlong = 0
        span: _Span
        for span in self._spans:  # `_track_region` appends to it
            flip_count += span.update_cells(self._kernel, span.source is not None)
            border_population += span.population
            if span.population and not span.is_expanded:  # cells can enter the grid from here
                span.is_expanded = True
                self._track_region(span.line.get_cell(0), span.line.get_cell(span.length - 1))
        self.population, self._is_joined = self._kernel.population - border_population, True
        return flip_count

    def _clear_border(self) -> cython.int:
        span: _Span
        for span in self._spans:
            if span.population:
                span.update_cells(self._kernel, False)
        self._is_joined = False
        return 0

    def _scan_cells(self) -> cython.int:
        """Track only the segments that the cells can reach in `_steps_until_scan` generations."""
        self.update_bounding_box()
        self._previous_segments, self._segments, self._spans = self._segments, {}, []
        self._reachable_segments: set[Segment] = set()
        radius: cython.longlong = self._border.radius
        size: cython.longlong = self._border.segment_length
        self._steps_until_scan = size // radius - 1
        if (extent := max(self.width, self.height)) > MAX_GRID_SIZE:
            raise LimitError(
                f"pattern size {extent:,} exceeds the limit of {MAX_GRID_SIZE:,} in a bounded grid"
            )
        min_x: cython.longlong = self._min_x + size
        min_y: cython.longlong = self._min_y + size
        max_x: cython.longlong = self._max_x - size
        max_y: cython.longlong = self._max_y - size
        if (
            min_x <= self.left <= max_x - self.width + 1
            and min_y <= self.top <= max_y - self.height + 1
        ):
            return 0
        cells: CellList = self._kernel.copy_to(self._cells)
        blocks = set()
        previous_block: cython.longlong = -1
        i: cython.Py_ssize_t
        for i in range(cells.population):
            x: cython.longlong = cells.xs[i]
            y: cython.longlong = cells.ys[i]
            if not (min_x <= self.left + x <= max_x and min_y <= self.top + y <= max_y):
                block: cython.longlong = y >> 4 << 32 | x >> 4  # of 16 x 16 cells
                if block != previous_block:
                    blocks.add(block)
                previous_block = block
        for block in blocks:
            x, y = self.left + (block & 0x7FFFFFFF) * 16, self.top + (block >> 32) * 16
            self._track_region((x, y), (x + 15, y + 15))
        if len(self._segments) == self._border.segment_count:
            self._steps_until_scan = _FULL_BORDER_SCAN_INTERVAL
        return 0

    def _track_region(self, first: Cell, last: Cell) -> cython.int:
        """Track the segments that cells in a rectangle can reach, and those that copy them."""
        border = self._border
        if len(self._segments) == border.segment_count:
            return 0
        span: _Span
        for segment in border.find_segments(first, last, border.segment_length):
            if segment not in self._reachable_segments:
                self._reachable_segments.add(segment)
                for span in self._track_segment(segment):
                    if span.source is not None:  # edges are joined in both directions
                        ends = sorted([span.source.get_cell(i) for i in (0, span.length - 1)])
                        for joined_segment in border.find_segments(ends[0], ends[1], 1):
                            self._track_segment(joined_segment)
        return 0

    def _track_segment(self, segment: Segment) -> Sequence[_Span]:
        if (spans := self._segments.get(segment)) is None:
            spans = self._previous_segments.get(segment)
            spans = spans or [
                _Span(line, source, self._x_offset)
                for line, source in self._border.iter_lines(segment)
            ]
            span: _Span
            for span in spans:
                span.is_expanded = False
            self._segments[segment] = spans
            self._spans += spans
        return spans
