# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The storage and the step loop of every multistate kernel of range 1.

A `Universe` holds the mask of the cells that are not in state 0. It allocates the 8 x 8 tiles, and
activates those next to a change. For each tile, `rows` has eight words, whose byte x is the state
in column x, and `masks` has three: the live cells, the special cells, and the latest changes.
"""

from array import array
from itertools import groupby
from operator import itemgetter

import cython

from lifecodec.buffers.arrays import grow_array
from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.universe import Universe
from lifecodec.errors import Error
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Builder, Runs

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_count, count_trailing_zeros


def find_nonzero_bytes(word: cython.ulonglong) -> cython.ulonglong:
    """Return a mask with bit i set if byte i of `word` is not 0."""
    low_bits: cython.ulonglong = 0x7F7F7F7F7F7F7F7F
    multiplier: cython.ulonglong = 0x0002040810204081
    return (((word & low_bits) + low_bits | word) & ~low_bits) * multiplier >> 56 & 255


class ByteTiles(Engine):
    """A subclass implements `compute_next_tile`, and a `reset` that calls `clear`.

    Bits 0 and 1 of `state_flags[state]` put a loaded cell in the live and the special mask.
    """

    def __init__(self) -> None:
        super().__init__()
        if not cython.compiled:
            self.next_tile, self.halo, self.state_flags = [0] * 11, [0] * 100, [0] * 256
        self.plane = Universe()
        self.rows = self.masks = self._updates = array("Q", [0])
        self._updated_tiles = array("i", [0])
        self._tile_count = self._capacity = 0

    def clear(self, rule: Rule, plane_rule: Rule) -> cython.int:
        """`plane_rule` is the two-state rule of `compute_next_live_mask`."""
        self.plane.reset(plane_rule, 0)
        self.rule, self._state_count = rule, rule.state_count
        self.population = self.flip_count = self._tile_count = 0
        return self._initialize_new_tiles()

    def compute_next_tile(self, tile: cython.Py_ssize_t) -> cython.ulonglong:
        """Return the mask of the cells that change.

        Unless it is 0, put the next `rows`, live mask and special mask in `next_tile`.
        """
        raise NotImplementedError

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        if not 0 <= state < self._state_count:
            raise Error(
                f"state must be less than the rule's {self._state_count} states, got {state}"
            )
        plane: Universe = self.plane
        all_bits: cython.ulonglong = 0xFFFFFFFFFFFFFFFF
        states: cython.ulonglong = all_bits // 255 * state
        flags: cython.int = self.state_flags[state]
        end: cython.longlong = x + length
        while x < end:
            count: cython.int = min(end - x, 8 - (x & 7))
            tile: cython.Py_ssize_t = plane._find_tile(x >> 3, y >> 3)
            if not tile:
                tile = plane._add_tile(x >> 3, y >> 3)
                self._initialize_new_tiles()
            row: cython.Py_ssize_t = 8 * tile + (y & 7)
            byte_mask: cython.ulonglong = all_bits >> 64 - 8 * count << 8 * (x & 7)
            self.rows[row] = self.rows[row] & ~byte_mask | states & byte_mask
            cells: cython.ulonglong = all_bits >> 64 - count << 8 * (y & 7) + (x & 7)
            self.masks[3 * tile] = self.masks[3 * tile] & ~cells | cells * (flags & 1)
            self.masks[3 * tile + 1] = self.masks[3 * tile + 1] & ~cells | cells * (flags >> 1)
            self._mark_changed(tile, cells, plane._bits[tile] & ~cells | (cells if state else 0))
            x += count
        return 0

    def commit_runs(self) -> cython.int:
        return 0

    def step(self) -> cython.int:
        plane: Universe = self.plane
        update_count: cython.Py_ssize_t = 0
        tile: cython.Py_ssize_t
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        for i in range(plane._active_count):
            tile = plane._active_tiles[i]
            self.next_tile[10] = self.compute_next_tile(tile)
            if self.next_tile[10]:
                for j in range(11):
                    self._updates[11 * update_count + j] = self.next_tile[j]
                self._updated_tiles[update_count] = tile
                update_count += 1
        for i in range(plane._active_count):
            tile = plane._active_tiles[i]
            plane._flags[tile] &= ~1
            self.masks[3 * tile + 2] = 0
        plane._active_count = 0
        for i in range(update_count):
            tile = self._updated_tiles[i]
            occupied: cython.ulonglong = 0
            for j in range(8):
                word: cython.ulonglong = self._updates[11 * i + j]
                self.rows[8 * tile + j] = word
                occupied |= find_nonzero_bytes(word) << 8 * j
            self.masks[3 * tile] = self._updates[11 * i + 8]
            self.masks[3 * tile + 1] = self._updates[11 * i + 9]
            self.flip_count += bit_count(self._updates[11 * i + 10])
            self._mark_changed(tile, self._updates[11 * i + 10], occupied)
        return update_count

    def update_bounding_box(self) -> cython.int:
        plane: Universe = self.plane
        plane.update_bounding_box()
        self.left, self.top = plane.left, plane.top
        self.width, self.height = plane.width, plane.height
        return 0

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        tile: cython.Py_ssize_t = self.plane._find_tile(x >> 3, y >> 3)
        return self.rows[8 * tile + (y & 7)] >> 8 * (x & 7) & 255

    def set_state(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        return self.add_run(x, y, 1, state) if state != self.get_state(x, y) else 0

    def copy_to(self, cells: CellList) -> CellList:
        plane: Universe = self.plane
        self.prepare_cells(cells)
        cell_index: cython.Py_ssize_t = 0
        i: cython.int
        for i in range(plane._occupied_count):
            tile: cython.Py_ssize_t = plane._occupied_tiles[i]
            bits: cython.ulonglong = plane._bits[tile]
            x: cython.longlong = plane._xs[tile] * 8 - self.left
            y: cython.longlong = plane._ys[tile] * 8 - self.top
            while bits:
                bit: cython.int = count_trailing_zeros(bits)
                cells.xs[cell_index], cells.ys[cell_index] = x + (bit & 7), y + (bit >> 3)
                cells.states[cell_index] = self.rows[8 * tile + (bit >> 3)] >> 8 * (bit & 7) & 255
                cell_index += 1
                bits &= bits - 1
        return cells

    def to_runs(self) -> tuple[Runs, int, int]:
        plane: Universe = self.plane
        self.update_bounding_box()
        builder: Builder = Builder()
        positions = []
        tile: cython.Py_ssize_t
        i: cython.int
        for i in range(plane._occupied_count):
            tile = plane._occupied_tiles[i]
            positions.append((plane._ys[tile], plane._xs[tile], tile))
        for _, group in groupby(sorted(positions), itemgetter(0)):
            tiles = [position[2] for position in group]
            for i in range(8):
                for tile in tiles:
                    x: cython.longlong = 8 * plane._xs[tile] - self.left
                    y: cython.longlong = 8 * plane._ys[tile] + i - self.top
                    word: cython.ulonglong = self.rows[8 * tile + i]
                    while word:
                        if word & 255:
                            builder.add_run(x, y, 1, word & 255)
                        word >>= 8
                        x += 1
        return builder.finish(), self.left - self.origin_x, self.top - self.origin_y

    def compute_next_live_mask(self, tile: cython.Py_ssize_t) -> cython.ulonglong:
        """Apply the two-state rule to the live masks."""
        return self.plane.apply_rule(
            self._get_mask(tile, 0, 0),
            self._get_mask(tile, 1, 0),
            self._get_mask(tile, 2, 0),
            self._get_mask(tile, 3, 0),
            self._get_mask(tile, 4, 0),
            self._get_mask(tile, 5, 0),
            self._get_mask(tile, 6, 0),
            self._get_mask(tile, 7, 0),
            self._get_mask(tile, 8, 0),
        )

    def dilate_mask(self, tile: cython.Py_ssize_t, index: cython.int) -> cython.ulonglong:
        """Return the cells whose 3 x 3 square has a cell of the mask with that `index`."""
        center: cython.ulonglong = self._dilate_rows(tile, 4, index)
        upper_rows: cython.ulonglong = 0x00FFFFFFFFFFFFFF
        north: cython.ulonglong = (center & upper_rows) << 8 | self._dilate_rows(
            tile, 1, index
        ) >> 56
        return north | center | center >> 8 | (self._dilate_rows(tile, 7, index) & 255) << 56

    def load_halo(self, tile: cython.Py_ssize_t) -> None:
        """Put the 10 x 10 states of `tile` and its border in `halo`, in row-major order."""
        y: cython.Py_ssize_t
        x: cython.int
        for y in range(10):
            offset: cython.Py_ssize_t = 9 * tile + 3 * (y + 7 >> 3)
            west: cython.Py_ssize_t = self.plane._neighbors[offset]
            center: cython.Py_ssize_t = self.plane._neighbors[offset + 1]
            east: cython.Py_ssize_t = self.plane._neighbors[offset + 2]
            row: cython.Py_ssize_t = y + 7 & 7
            word: cython.ulonglong = self.rows[8 * center + row]
            self.halo[10 * y] = self.rows[8 * west + row] >> 56
            self.halo[10 * y + 9] = self.rows[8 * east + row] & 255
            for x in range(8):
                self.halo[10 * y + x + 1] = word >> 8 * x & 255

    def _get_mask(
        self, tile: cython.Py_ssize_t, direction: cython.int, index: cython.int
    ) -> cython.ulonglong:
        neighbor: cython.Py_ssize_t = self.plane._neighbors[9 * tile + direction]
        return self.masks[3 * neighbor + index]

    def _dilate_rows(
        self, tile: cython.Py_ssize_t, direction: cython.int, index: cython.int
    ) -> cython.ulonglong:
        """Dilate horizontally the mask of the neighbor of `tile` in `direction`."""
        first_column: cython.ulonglong = 0x0101010101010101
        mask: cython.ulonglong = self._get_mask(tile, direction, index)
        mask |= (mask & ~(first_column << 7)) << 1 | (mask & ~first_column) >> 1
        mask |= self._get_mask(tile, direction - 1, index) >> 7 & first_column
        return mask | (self._get_mask(tile, direction + 1, index) & first_column) << 7

    def _mark_changed(
        self, tile: cython.Py_ssize_t, change: cython.ulonglong, occupied: cython.ulonglong
    ) -> cython.int:
        """`occupied` is the new mask of the cells that are not in state 0."""
        plane: Universe = self.plane
        if occupied != plane._bits[tile]:
            self.population += bit_count(occupied) - bit_count(plane._bits[tile])
        self.masks[3 * tile + 2] |= change
        plane._flip_cells(tile, change)
        plane._bits[tile] = occupied
        if plane._tile_count > self._tile_count:
            self._initialize_new_tiles()
        return 0

    def _initialize_new_tiles(self) -> cython.int:
        tile_count: cython.Py_ssize_t = self.plane._tile_count
        if tile_count > self._capacity:
            size: cython.Py_ssize_t = max(tile_count, 32)
            self.rows = grow_array(self.rows, 8 * size)
            self.masks = grow_array(self.masks, 3 * size)
            self._updates = grow_array(self._updates, 11 * size)
            self._updated_tiles, self._capacity = grow_array(self._updated_tiles, size), 2 * size
        i: cython.Py_ssize_t
        for i in range(8 * self._tile_count, 8 * tile_count):
            self.rows[i] = 0
        for i in range(3 * self._tile_count, 3 * tile_count):
            self.masks[i] = 0
        self._tile_count = tile_count
        return 0
