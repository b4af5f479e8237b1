# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""An integer for each cell of the plane, stored in a hash table of 8 x 8 tiles."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

_NO_ROW = cython.declare(cython.longlong, 2**62)


class TileMap:
    """Tile i has its cells in row-major order from `values[64 * i]`.

    Its column, row and hash table slot start at `tiles[3 * i]`. In `window`, a caller can
    cache the offsets of the tiles around (`window_column`, `window_row`).
    """

    def __init__(self) -> None:
        self.values, self.tiles = allocate_array("i", 64 * 16), allocate_array("q", 3 * 16)
        self._slots, self._mask, self.tile_count = allocate_array("i", 64), 63, 0
        self.window, self.window_column, self.window_row = allocate_array("i", 9), 0, _NO_ROW

    def clear(self) -> cython.int:
        i: cython.Py_ssize_t
        for i in range(self.tile_count):
            self._slots[self.tiles[3 * i + 2]] = 0
        for i in range(64 * self.tile_count):
            self.values[i] = 0
        self.tile_count, self.window_row = 0, _NO_ROW
        return 0

    def move_window(
        self, column: cython.longlong, row: cython.longlong, size: cython.int
    ) -> cython.int:
        """Set the first `size` items of `window` to -1."""
        if size > len(self.window):
            self.window = allocate_array("i", size)
        self.window_column, self.window_row = column, row
        i: cython.int
        for i in range(size):
            self.window[i] = -1
        return 0

    def locate_tile(self, column: cython.longlong, row: cython.longlong) -> cython.Py_ssize_t:
        """Return the offset of a tile in `values`. Adding a tile may replace that array."""
        slot: cython.Py_ssize_t = self._find_slot(column, row)
        if not self._slots[slot]:
            if 4 * self.tile_count > self._mask:
                self._grow()
                slot = self._find_slot(column, row)
            i: cython.Py_ssize_t = 3 * self.tile_count
            self.tiles[i], self.tiles[i + 1], self.tiles[i + 2] = column, row, slot
            self.tile_count += 1
            self._slots[slot] = self.tile_count
        tile: cython.Py_ssize_t = self._slots[slot] - 1
        return 64 * tile

    def _find_slot(self, column: cython.longlong, row: cython.longlong) -> cython.Py_ssize_t:
        key: cython.longlong = (column & 0xFFFFFFF) * 0x61C88647 + (row & 0xFFFFFFF) * 0x2C1B3C6D
        slot: cython.Py_ssize_t = (key >> 12 ^ key >> 26) & self._mask
        while self._slots[slot]:
            i: cython.Py_ssize_t = 3 * (self._slots[slot] - 1)
            if self.tiles[i] == column and self.tiles[i + 1] == row:
                break
            slot = slot + 1 & self._mask
        return slot

    def _grow(self) -> cython.int:
        self.values = grow_array(self.values, 64 * self.tile_count)
        self.tiles = grow_array(self.tiles, 3 * self.tile_count)
        self._slots, self._mask = allocate_array("i", 8 * self.tile_count), 8 * self.tile_count - 1
        i: cython.Py_ssize_t
        for i in range(self.tile_count):
            slot: cython.Py_ssize_t = self._find_slot(self.tiles[3 * i], self.tiles[3 * i + 1])
            self._slots[slot], self.tiles[3 * i + 2] = i + 1, slot
        return 0
