"""Find overlapping boxes on a grid whose edges may be joined."""

from itertools import product

from lifecodec.rules.model import Rule
from lifecodec.rules.notation import Grid
from lifecodec.shapes.spatial_index import Box, BoxIndex

type Index = BoxIndex | JoinedBoxIndex


class JoinedBoxIndex:
    """A `BoxIndex` in which a box that crosses an edge continues at the edge joined to it."""

    def __init__(self, boxes: list[Box], grid: Grid, grid_box: Box) -> None:
        self._grid, self._grid_box = grid, grid_box
        pieces = [(i, piece) for i, box in enumerate(boxes) for piece in self._fold_box(box)]
        self._box_indices = [i for i, _ in pieces]
        self._piece_index = BoxIndex([piece for _, piece in pieces])

    def find_overlapping(self, box: Box, margin: int = 0) -> set[int]:
        """On a twisted grid, the result may include other boxes near the edges."""
        left, top, right, bottom = box
        pieces = self._fold_box((left - margin, top - margin, right + margin, bottom + margin))
        return {
            self._box_indices[i]
            for piece in pieces
            for i in self._piece_index.find_overlapping(piece)
        }

    def _fold_box(self, box: Box) -> list[Box]:
        """Return boxes that cover every cell of the grid that is in `box` or joined to it."""
        (left, top, right, bottom), (min_x, min_y, max_x, max_y) = box, self._grid_box
        if (depth := max(min_x - left, min_y - top, right - max_x, bottom - max_y)) <= 0:
            return [box]
        if self._grid.is_twisted:
            strips: list[Box] = []
            if top < min_y or bottom > max_y or self._grid.topology == "S":
                strips += (min_x, min_y, max_x, min_y + depth), (min_x, max_y - depth, max_x, max_y)
            if left < min_x or right > max_x or self._grid.topology == "S":
                strips += (min_x, min_y, min_x + depth, max_y), (max_x - depth, min_y, max_x, max_y)
            return [box, *strips]
        columns = _fold_interval(left, right, min_x, max_x)
        rows = _fold_interval(top, bottom, min_y, max_y)
        return [(x0, y0, x1, y1) for (x0, x1), (y0, y1) in product(columns, rows)]


def create_box_index(boxes: list[Box], rule: Rule) -> Index:
    if rule.grid is None or rule.grid.topology == "P":
        return BoxIndex(boxes)
    return JoinedBoxIndex(boxes, rule.grid, rule.get_grid_box())


def _fold_interval(start: int, end: int, low: int, high: int) -> list[tuple[int, int]]:
    """Reduce `range(start, end)` to `range(low, high)`, modulo the length of the latter."""
    size = high - low
    if end - start >= size:
        return [(low, high)]
    offset = (start - low) // size * size
    start, end = start - offset, end - offset
    return [(start, end)] if end <= high else [(start, high), (low, end - size)]
