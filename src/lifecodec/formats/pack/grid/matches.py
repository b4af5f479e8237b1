# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The match model for grids: an earlier position, under any transform, with a similar context.

An edge is a cell that differs from its west or north neighbour.
"""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.shapes.transforms import MATRICES

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.grid.tile_grid import HASH_MULTIPLIER, UINT64_MASK, TileGrid
    from lifecodec.shapes.transforms import transform_x, transform_y


class GridMatch:
    """Predicts cell p from cell transform(p) + (dx, dy). `hit_streak` counts only edges."""

    def __init__(self, grid: TileGrid) -> None:
        self._grid = grid
        self.set_source(0, 0, 0)
        self.is_active, self.predicted_state, self.row_agreement = False, -1, 0

    def set_source(self, transform: cython.int, x: cython.int, y: cython.int) -> None:
        """Map the current cell of the grid to (x, y)."""
        dx: cython.int = x - transform_x(transform, self._grid.x, self._grid.y)
        self.set_mapping(transform, dx, y - transform_y(transform, self._grid.x, self._grid.y))

    def set_mapping(self, transform: cython.int, dx: cython.int, dy: cython.int) -> None:
        self._xx, self._xy = transform_x(transform, 1, 0), transform_x(transform, 0, 1)
        self._yx, self._yy = transform_y(transform, 1, 0), transform_y(transform, 0, 1)
        self._transform, self._dx, self._dy = transform, dx, dy
        self.is_active, self.hit_streak, self._miss_history, self.miss_count = True, 0, 0, 0

    def has_same_source(self, match: GridMatch) -> cython.bint:
        has_same_offset: cython.bint = self._dx == match._dx and self._dy == match._dy
        return match.is_active and self._transform == match._transform and has_same_offset

    def _map_x(self, i: cython.int, j: cython.int) -> cython.int:
        """Return the source x of the cell at offset (i, j) from the current cell."""
        return self._xx * (self._grid.x + i) + self._xy * (self._grid.y + j) + self._dx

    def _map_y(self, i: cython.int, j: cython.int) -> cython.int:
        return self._yx * (self._grid.x + i) + self._yy * (self._grid.y + j) + self._dy

    def predict_state(self) -> None:
        """Set `predicted_state`, or -1 for none, and `row_agreement` from `compare_row`."""
        self.predicted_state, self.row_agreement = -1, 0
        if self.is_active:
            self.predicted_state = self._grid.get_coded_state(self._map_x(0, 0), self._map_y(0, 0))
        if self.predicted_state >= 0:
            x: cython.int = self._map_x(0, -1)
            self.row_agreement = self._grid.compare_row(x, self._map_y(0, -1), self._xx, self._yx)

    def measure_run(self, state: cython.int, max_length: cython.int) -> cython.int:
        x: cython.int = self._map_x(0, 0)
        return self._grid.measure_run(x, self._map_y(0, 0), self._xx, self._yx, state, max_length)

    def record_outcome(self, state: cython.int, is_edge: cython.bint) -> None:
        """The match is deactivated once its last 16 outcomes are all misses."""
        if self.predicted_state < 0:
            self.hit_streak = 0 if state else self.hit_streak
        elif self.predicted_state != state or is_edge:
            is_miss: cython.int = self.predicted_state != state
            self.hit_streak = 0 if is_miss else self.hit_streak + 1
            self.miss_count += is_miss - (self._miss_history >> 15)
            self._miss_history = ((self._miss_history << 1) | is_miss) & 0xFFFF
            self.is_active = self.miss_count < 16

    def compute_score(self, min_score: cython.int) -> cython.int:
        """Score the 17 preceding neighbours: 1 per predicted edge, and -2 per mismatch.

        Return `min_score` as soon as the score cannot exceed it.
        """
        i: cython.int
        j: cython.int
        score: cython.int = 0
        remaining_count: cython.int = 17
        for j in range(-2, 1):
            for i in range(-3, 4 if j else 0):
                column: cython.ulonglong = self._grid.columns[8 + i] >> (-8 * j)
                state: cython.int = column & 255
                west: cython.int = (self._grid.columns[7 + i] >> (-8 * j)) & 255
                north: cython.int = (column >> 8) & 255
                is_edge: cython.int = (state != west) | (state != north)
                x: cython.int = self._map_x(i, j)
                y: cython.int = self._map_y(i, j)
                score += is_edge if self._grid.get_coded_state(x, y) == state else -2
                remaining_count -= 1
                if score + remaining_count <= min_score:
                    return min_score
        return score


class GridMatchFinder:
    """Finds `run_match` by the preceding runs, and `window_match` by the neighbouring cells.

    Each strip of 16 columns has its own `column_match`, which persists from row to row.
    A hash table entry is a 10-bit key check, a 3-bit transform, and 25 bits each of y and x.
    """

    def __init__(self, grid: TileGrid, hash_bits: cython.int) -> None:
        self._grid = grid
        self.run_match, self.window_match = GridMatch(grid), GridMatch(grid)
        self._candidate, self.column_match = GridMatch(grid), GridMatch(grid)
        # The saved `column_match` of each strip, as 7 integers.
        self._strip_matches = allocate_array("i", 7 * ((grid.width >> 4) + 1))
        self._strip_offset = 0
        self._hash_shift = 64 - hash_bits
        self._hash_table = allocate_array("Q", 1 << hash_bits)
        # Cells are indexed under the other transforms only once their entire window is coded.
        self._deferred_cells = allocate_array("i", 64)
        self._deferred_end = 0
        # The strides in the grid's window, for each transform.
        self._x_strides = array("i", [matrix[0] + 7 * matrix[2] for matrix in MATRICES])
        self._y_strides = array("i", [matrix[1] + 7 * matrix[3] for matrix in MATRICES])

    def update_run_match(self, key: cython.ulonglong) -> None:
        """Call when a run starts. `key` is a hash of the preceding runs."""
        has_candidate: cython.bint = self.run_match.hit_streak < 12 and self._find_candidate(key)
        if has_candidate and not self._candidate.has_same_source(self.run_match):
            self.run_match, self._candidate = self._candidate, self.run_match
            self.run_match.hit_streak = 12
        self._insert_entry(key, self._grid.x, self._grid.y, 0)

    def update_window_match(self, defers_cell: cython.bint) -> cython.int:
        """Call after each edge. `defers_cell` also indexes the cell under the other transforms."""
        grid: TileGrid = self._grid
        grid.load_window(grid.x, grid.y, 0)
        large_key: cython.ulonglong = self._hash_window(0, 3)
        small_key: cython.ulonglong = self._hash_window(0, 2)
        if self.window_match.hit_streak < 32:
            self._best_score = -999  # not computed yet
            self._evaluate_candidate(large_key)
            self._evaluate_candidate(small_key)
        self._insert_entry(large_key, grid.x, grid.y, 0)
        self._insert_entry(small_key, grid.x, grid.y, 0)
        if not defers_cell:
            return 0
        offset: cython.Py_ssize_t = self._deferred_end
        if offset == len(self._deferred_cells):
            self._deferred_cells = grow_array(self._deferred_cells, offset)
        self._deferred_cells[offset], self._deferred_cells[offset + 1] = grid.x, grid.y
        self._deferred_end += 2
        return 0

    def load_column_match(self) -> None:
        """Save `column_match`, and load that of the strip that contains the next cell."""
        if 7 * ((self._grid.x + 1) >> 4) == self._strip_offset:
            return
        match: GridMatch = self.column_match
        i: cython.int = self._strip_offset
        self._strip_matches[i], self._strip_matches[i + 1] = match._transform, match._dx
        self._strip_matches[i + 2], self._strip_matches[i + 3] = match._dy, match.hit_streak
        self._strip_matches[i + 4] = match._miss_history
        self._strip_matches[i + 5], self._strip_matches[i + 6] = match.miss_count, match.is_active
        i = self._strip_offset = 7 * ((self._grid.x + 1) >> 4)
        transform: cython.int = self._strip_matches[i]
        match.set_mapping(transform, self._strip_matches[i + 1], self._strip_matches[i + 2])
        match.hit_streak = self._strip_matches[i + 3]
        match._miss_history = self._strip_matches[i + 4]
        match.miss_count, match.is_active = self._strip_matches[i + 5], self._strip_matches[i + 6]

    def update_column_match(self, state: cython.int, is_edge: cython.bint) -> None:
        """Record the outcome. If a short streak ends, adopt a match that predicted `state`."""
        match: GridMatch = self.column_match
        has_long_streak: cython.bint = match.hit_streak >= 32
        match.record_outcome(state, is_edge)
        if has_long_streak or match.predicted_state == state:
            return
        source: GridMatch = self.window_match
        is_longer: cython.bint = self.run_match.hit_streak > source.hit_streak
        if self.run_match.predicted_state == state and (
            is_longer or source.predicted_state != state
        ):
            source = self.run_match
        if source.predicted_state == state and (is_edge or match.predicted_state >= 0):
            match.set_mapping(source._transform, source._dx, source._dy)
            match.hit_streak = min(source.hit_streak >> 1, 16)

    def index_deferred_cells(self) -> None:
        transform: cython.int
        i: cython.Py_ssize_t
        offset: cython.Py_ssize_t = 0
        while offset < self._deferred_end and self._deferred_cells[offset + 1] < self._grid.y - 3:
            x: cython.int = self._deferred_cells[offset]
            y: cython.int = self._deferred_cells[offset + 1]
            self._grid.load_window(x, y, 3)
            for transform in range(1, 8):
                self._insert_entry(self._hash_window(transform, 3), x, y, transform)
            offset += 2
        self._deferred_end -= offset
        for i in range(self._deferred_end if offset else 0):
            self._deferred_cells[i] = self._deferred_cells[offset + i]

    def _evaluate_candidate(self, key: cython.ulonglong) -> None:
        if not self._find_candidate(key) or self._candidate.has_same_source(self.window_match):
            return
        if self._best_score == -999:
            self._grid.load_columns(4)
            self._best_score = -99
            if self.window_match.is_active:
                streak_bonus: cython.int = self.window_match.hit_streak >> 2
                self._best_score = self.window_match.compute_score(-99) + streak_bonus
        score: cython.int = self._candidate.compute_score(self._best_score)
        if score > self._best_score:
            self.window_match, self._candidate = self._candidate, self.window_match
            self._best_score, self.window_match.hit_streak = score, max(score, 0) >> 1

    def _hash_window(self, transform: cython.int, radius: cython.int) -> cython.ulonglong:
        """Hash the cells within `radius` that precede the window's centre under `transform`."""
        x_stride: cython.int = self._x_strides[transform]
        y_stride: cython.int = self._y_strides[transform]
        key: cython.ulonglong = radius
        i: cython.int
        j: cython.int
        for j in range(-radius, 1):
            row: cython.ulonglong = 0
            for i in range(-radius, radius + 1 if j else 0):
                row = (row << 8) + self._grid.window[24 + x_stride * i + y_stride * j]
            key = ((key + row) * HASH_MULTIPLIER) & UINT64_MASK
        return key

    def _find_candidate(self, key: cython.ulonglong) -> cython.bint:
        """If the hash table has `key`, point `_candidate` at its position and return True."""
        entry: cython.ulonglong = self._hash_table[key >> self._hash_shift]
        if not entry or (entry >> 53) != ((key >> 32) & 1023):
            return False
        self._candidate.set_source((entry >> 50) & 7, entry & 0x1FFFFFF, (entry >> 25) & 0x1FFFFFF)
        return True

    def _insert_entry(
        self, key: cython.ulonglong, x: cython.int, y: cython.int, transform: cython.int
    ) -> None:
        high_bits: cython.ulonglong = (((key >> 32) & 1023) << 3) + transform
        self._hash_table[key >> self._hash_shift] = (((high_bits << 25) + y) << 25) + x
