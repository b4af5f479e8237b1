# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Sparse storage for the cells coded so far. All other cells read as dead."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

# Hashes are polynomials in the multiplier, modulo 2^64. Their high bits are the best distributed.
HASH_MULTIPLIER = 0x9E3779B97F4A7C15
UINT64_MASK = 0xFFFFFFFFFFFFFFFF


class TileGrid:
    """Tiles of 32 x 8 cells. A tile has one word per column, with the top row in the high byte.

    Empty tiles pad the left, right and top edges. (x, y) is the current cell, the next to code.
    """

    def __init__(self, width: cython.int, height: cython.int) -> None:
        if not cython.compiled:
            self.columns, self.window = [0] * 17, [0] * 49
        self.width, self.height, self.x, self.y = width, height, 0, 0
        self._tiles_per_row = ((width + 31) >> 5) + 2
        self._tile_offsets = allocate_array("i", self._tiles_per_row * (((height + 7) >> 3) + 1))
        self._words = allocate_array("Q", 1024)
        self._word_count = 32

    def _get_tile(self, x: cython.int, y: cython.int) -> cython.int:
        return ((y >> 3) + 1) * self._tiles_per_row + (x >> 5) + 1

    def get_state(self, x: cython.int, y: cython.int) -> cython.int:
        if not (0 <= x < self.width and 0 <= y < self.height):
            return 0
        return self._get_interior_state(x, y)

    def _get_interior_state(self, x: cython.int, y: cython.int) -> cython.int:
        """(x, y) must be in the grid or its padding."""
        offset: cython.int = self._tile_offsets[self._get_tile(x, y)] + (x & 31)
        return (self._words[offset] >> (56 - 8 * (y & 7))) & 255

    def append_cells(self, length: cython.int, state: cython.ulonglong) -> cython.int:
        """Set the next `length` cells of the row to `state`, and advance past them."""
        x: cython.int
        for x in range(self.x, self.x + length if state else 0):
            tile: cython.int = self._get_tile(x, self.y)
            if not self._tile_offsets[tile]:
                if self._word_count == len(self._words):
                    self._words = grow_array(self._words, self._word_count)
                self._tile_offsets[tile] = self._word_count
                self._word_count += 32
            self._words[self._tile_offsets[tile] + (x & 31)] |= state << (56 - 8 * (self.y & 7))
        self.x += length
        return 0

    def _get_column(self, x: cython.int, y: cython.int) -> cython.ulonglong:
        """Return the state of (x, y) in the low byte, and those of the 7 cells above it."""
        shift: cython.int = 8 * (y & 7)
        tile: cython.int = self._get_tile(x, y)
        lower_word: cython.ulonglong = self._words[self._tile_offsets[tile] + (x & 31)]
        tile -= self._tiles_per_row
        upper_word: cython.ulonglong = self._words[self._tile_offsets[tile] + (x & 31)]
        return ((upper_word << shift << 8) & UINT64_MASK) | (lower_word >> (56 - shift))

    def compare_row(
        self, x: cython.int, y: cython.int, dx: cython.int, dy: cython.int
    ) -> cython.int:
        """Compare 3 cells from (x, y) in direction (dx, dy) with 3 from above the current cell.

        Bit 0 of the result is set if the first pair is equal, and bit 1 if both other pairs are.
        """
        bits: cython.int = 0
        i: cython.int
        state: cython.int
        is_interior: cython.bint = 0 <= x < self.width and y >= 0 and max(y, y + 2 * dy) < self.y
        for i in range(3):
            if is_interior:
                state = self._get_interior_state(x + i * dx, y + i * dy)
            else:
                state = self.get_coded_state(x + i * dx, y + i * dy)
            bits |= (state == self._get_interior_state(self.x + i, self.y - 1)) << i
        return (bits & 1) + 2 * (bits >= 6)

    def get_coded_state(self, x: cython.int, y: cython.int) -> cython.int:
        """Like `get_state`, but return -1 for the current cell and those after it."""
        return -1 if y > self.y or (y == self.y and x >= self.x) else self.get_state(x, y)

    def load_columns(self, radius: cython.int) -> None:
        """Set `columns[8 + i]` to the column at x + i, for abs(i) <= `radius`."""
        i: cython.int
        for i in range(-radius, radius + 1):
            self.columns[8 + i] = self._get_column(self.x + i, self.y)

    def load_window(self, x: cython.int, y: cython.int, max_dy: cython.int) -> None:
        """Copy the 7 x 7 cells around (x, y) to `window`, down to row y + `max_dy`."""
        i: cython.int
        j: cython.int
        for i in range(7):
            column: cython.ulonglong = self._get_column(x + i - 3, y + max_dy)
            for j in range(4 + max_dy):
                self.window[7 * (3 + max_dy - j) + i] = (column >> (8 * j)) & 255

    def _find_run_end(
        self, x: cython.int, y: cython.int, state: cython.ulonglong, end: cython.int
    ) -> cython.int:
        """Return the first x below `end` whose cell is not `state`, or `end`. Skips empty tiles."""
        shift: cython.int = 56 - 8 * (y & 7)
        first_tile: cython.int = self._get_tile(0, y)
        while x < end:
            offset: cython.int = self._tile_offsets[first_tile + (x >> 5)]
            tile_end: cython.int = min((x | 31) + 1, end)
            while x < tile_end and (offset or state):
                if (self._words[offset + (x & 31)] >> shift) & 255 != state:
                    return x
                x += 1
            x = tile_end
        return x

    def measure_run(
        self,
        x: cython.int,
        y: cython.int,
        dx: cython.int,
        dy: cython.int,
        state: cython.int,
        max_length: cython.int,
    ) -> cython.int:
        """Count up to `max_length` cells of `state` from (x, y), along the unit vector (dx, dy)."""
        length: cython.int = 0
        if dx == 1 and x >= 0 and 0 <= y < self.height:
            length = self._find_run_end(x, y, state, min(x + max_length, self.width)) - x
        while length < max_length:
            cell_x: cython.int = x + length * dx
            cell_y: cython.int = y + length * dy
            is_in_bounds: cython.bint = 0 <= cell_x < self.width and 0 <= cell_y < self.height
            if state or (is_in_bounds and self._tile_offsets[self._get_tile(cell_x, cell_y)]):
                if self.get_state(cell_x, cell_y) != state:
                    return length
                length += 1
            elif dx:
                length += 32 - (cell_x & 31) if dx > 0 else (cell_x & 31) + 1
            else:
                length += 8 - (cell_y & 7) if dy > 0 else (cell_y & 7) + 1
        return max_length
