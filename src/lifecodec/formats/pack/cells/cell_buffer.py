# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The known cells of the shape being coded. (0, 0) is its seed: its first live cell."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_count

# The buffer covers -260 <= x < 260 and -4 <= y < 260: the maximum extent of a shape, plus a margin.
STRIDE, SEED_INDEX, MAX_INDEX = 520, 2340, 137279
# The shifts of three bit planes in `row_bits`. Each has 9 bits, for the cells x - 4 to x + 4.
LIVE, KNOWN, UNSTABLE = 0, 9, 18


class CellBuffer:
    """Every cell before the seed is known to be dead."""

    def __init__(self) -> None:
        self.states = allocate_array("B", MAX_INDEX + 1)
        self.is_queued = allocate_array("B", MAX_INDEX + 1)
        self.row_bits = allocate_array("i", MAX_INDEX + 1)
        self._known_cells = allocate_array("i", 256)
        self._known_count = 0
        index: cython.int
        for index in range(SEED_INDEX + 4):
            self.row_bits[index] = _get_initial_bits(index)

    def get_index(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Return the index of (x, y), or 0 if no shape can contain that cell."""
        if -256 < x < 256 and 0 <= y < 256 and (y > 0 or x >= 0):
            return SEED_INDEX + STRIDE * y + x
        return 0

    def get_x(self, index: cython.int) -> cython.int:
        return index % STRIDE - 260

    def get_y(self, index: cython.int) -> cython.int:
        return index // STRIDE - 4

    def is_known(self, index: cython.int) -> cython.bint:
        return self.row_bits[index] >> (KNOWN + 4) & 1

    def set_state(self, index: cython.int, state: cython.int) -> None:
        """Also flag the north-west neighbour as `UNSTABLE` if it would change under Life."""
        if self._known_count == len(self._known_cells):
            self._known_cells = grow_array(self._known_cells, self._known_count)
        self._known_cells[self._known_count] = index
        self._known_count += 1
        self.states[index] = state
        self._set_bits(index, 1 << KNOWN | (state > 0))
        north_west: cython.int = index - STRIDE - 1
        if self.get_window(north_west, KNOWN) == 511:
            window: cython.int = self.get_window(north_west, LIVE)
            neighbor_count: cython.int = bit_count(window & 0o757)
            is_live: cython.bint = window & 16 != 0
            if (neighbor_count == 3 or (neighbor_count == 2 and is_live)) != is_live:
                self._set_bits(north_west, 1 << UNSTABLE)

    def get_window(self, index: cython.int, plane: cython.int) -> cython.int:
        """Return the 3 x 3 bits of `plane` around `index`, in raster order from bit 0."""
        return (
            self.row_bits[index - STRIDE] >> (plane + 3) & 7
            | (self.row_bits[index] >> (plane + 3) & 7) << 3
            | (self.row_bits[index + STRIDE] >> (plane + 3) & 7) << 6
        )

    def clear(self) -> None:
        i: cython.Py_ssize_t
        while self._known_count:
            self._known_count -= 1
            index: cython.int = self._known_cells[self._known_count]
            self.states[index] = self.is_queued[index] = 0
            north_west: cython.Py_ssize_t = index - STRIDE - 1
            for i in range(-4, 5):
                self.row_bits[index + i] = 0
            for i in range(-4, 5):
                self.row_bits[north_west + i] = 0
            if north_west < SEED_INDEX + 8:
                for i in range(-4, 5):
                    self.row_bits[index + i] = _get_initial_bits(index + i)
                    self.row_bits[north_west + i] = _get_initial_bits(north_west + i)

    def _set_bits(self, index: cython.int, plane_mask: cython.int) -> None:
        i: cython.Py_ssize_t
        for i in range(9):
            self.row_bits[index + (i - 4)] |= plane_mask << (8 - i)


def _get_initial_bits(index: cython.int) -> cython.int:
    return (1 << max(0, min(SEED_INDEX + 4 - index, 9))) - 1 << KNOWN
