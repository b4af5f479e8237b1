"""Random access to the cells of `Runs`, whose records can only be decoded in sequence."""

from bisect import bisect_right

import cython

from lifecodec.shapes.runs import Cursor, Runs


class CellIndex:
    """Stores the state of a `Cursor` before each block, so that a lookup decodes one block."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._block_starts: list[tuple[int, int]] = []  # y and x of each block's first cell
        self._cursor_states: list[tuple[int, int, int]] = []
        cursor: Cursor = Cursor(runs)
        cursor_state = cursor._offset, cursor.x, cursor.y
        while cursor.read_block():
            self._block_starts.append((cursor.ys[0], cursor.xs[0]))
            self._cursor_states.append(cursor_state)
            cursor_state = cursor._offset, cursor.x, cursor.y

    def has_cell(self, x: cython.longlong, y: cython.longlong) -> bool:
        """Return whether the cell at (x, y) in the bounding box is live."""
        block_index = bisect_right(self._block_starts, (y, x)) - 1
        if block_index < 0:
            return False
        cursor: Cursor = Cursor(self._runs)
        cursor._offset, cursor.x, cursor.y = self._cursor_states[block_index]
        i: cython.int
        for i in range(cursor.read_block()):
            if cursor.ys[i] == y and 0 <= x - cursor.xs[i] < cursor.lengths[i]:
                return True
        return False
