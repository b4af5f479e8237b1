"""The cells outside a bounded grid that a step can read or change, in segments along its edges."""

from collections.abc import Iterator
from typing import NamedTuple

from lifecodec.rules.notation import Grid

type Cell = tuple[int, int]
type Segment = tuple[int, int]
"""An edge, and an index along it."""
_TOP, _BOTTOM, _LEFT, _RIGHT = range(4)
CORNERS: Segment = 4, 0
"""The segment of all four corners."""


class Line(NamedTuple):
    """`length` cells in a row or a column."""

    x: int
    y: int
    dx: int
    dy: int
    length: int

    def get_cell(self, index: int) -> Cell:
        return self.x + index * self.dx, self.y + index * self.dy


class Border:
    """Cells within `radius` of a joined edge are copies. Births can extend as far again."""

    def __init__(self, grid: Grid, radius: int) -> None:
        self.grid, self.radius = grid, radius
        self.segment_length = 62 + 2 * radius
        self._depth = radius if grid.topology == "P" else 2 * radius
        self._right, self._bottom = grid.left + grid.width - 1, grid.top + grid.height - 1
        column_count, row_count = (-(-size // self.segment_length) for size in grid[1:3])
        self.segment_count = 2 * (column_count + row_count) + 1 if all(grid[1:3]) else -1
        """-1 if the grid has an unbounded axis."""

    def find_segments(self, first: Cell, last: Cell, distance: int) -> Iterator[Segment]:
        """Yield those within `distance` of the rectangle from the cell `first` to `last`."""
        grid = self.grid
        left, top = first[0] - distance, first[1] - distance
        right, bottom = last[0] + distance, last[1] + distance
        for edge, is_near, start, end, size in (
            (_TOP, grid.height and top < grid.top, left, right, grid.width),
            (_BOTTOM, grid.height and bottom > self._bottom, left, right, grid.width),
            (_LEFT, grid.width and left < grid.left, top, bottom, grid.height),
            (_RIGHT, grid.width and right > self._right, top, bottom, grid.height),
        ):
            if is_near:
                if size:
                    start, end = max(start + size // 2, 0), min(end + size // 2, size - 1)
                for index in range(start // self.segment_length, end // self.segment_length + 1):
                    yield edge, index
        if self.segment_count > 0:  # with a shift, a corner is joined to the middle of an edge
            yield CORNERS

    def iter_lines(self, segment: Segment) -> Iterator[tuple[Line, Line | None]]:
        """Yield each line of `segment`, with the cells that it copies, or None if it is cleared."""
        grid, (edge, index) = self.grid, segment
        size = grid.width if edge in (_TOP, _BOTTOM) else grid.height
        start = index * self.segment_length
        length = min(self.segment_length, size - start) if size else self.segment_length
        start -= size // 2
        for distance in range(1, self._depth + 1):
            xs = grid.left - distance, self._right + distance
            ys = grid.top - distance, self._bottom + distance
            if segment == CORNERS:
                for y in ys:
                    for offset in range(0, self._depth, self.radius):
                        for x in (grid.left - offset - self.radius, self._right + offset + 1):
                            line = Line(x, y, 1, 0, self.radius)
                            yield from self._join_line(line, max(distance, offset + 1))
            elif edge in (_TOP, _BOTTOM):
                yield from self._join_line(Line(start, ys[edge - _TOP], 1, 0, length), distance)
            else:
                yield from self._join_line(Line(xs[edge - _LEFT], start, 0, 1, length), distance)

    def _join_line(self, line: Line, distance: int) -> Iterator[tuple[Line, Line | None]]:
        """Split `line`, which is `distance` from the grid, where its joined cells wrap around."""
        if distance > self.radius or self.grid.topology == "P":
            yield line, None
            return
        indices = 0, min(1, line.length - 1), line.length - 1
        first, second, last = (self.grid.find_joined_cell(*line.get_cell(i)) for i in indices)
        assert first and second
        source = Line(*first, second[0] - first[0], second[1] - first[1], line.length)
        if source.get_cell(line.length - 1) == last and abs(source.dx) + abs(source.dy) <= 1:
            yield line, source
        else:
            half = line.length // 2
            remainder = Line(*line.get_cell(half), line.dx, line.dy, line.length - half)
            yield from self._join_line(line._replace(length=half), distance)
            yield from self._join_line(remainder, distance)
