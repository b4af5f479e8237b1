# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The match model for cells: earlier cells, under any transform, that resemble the current ones."""

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.cells import dictionary
    from lifecodec.formats.pack.cells.cell_buffer import KNOWN, SEED_INDEX, STRIDE, CellBuffer
    from lifecodec.formats.pack.cells.dictionary import ShapeDictionary
    from lifecodec.formats.pack.entropy.mixer import combine_hash
    from lifecodec.formats.pack.entropy.table import LazyTable
    from lifecodec.shapes.transforms import transform_x, transform_y

_BIT_COUNTS = cython.declare(cython.uchar[512], [bits.bit_count() for bits in range(512)])


class CellMatch:
    """Predicts cell p from cell transform(p) + (dx, dy) of `shape_id`, both relative to a seed."""

    def __init__(self, buffer: CellBuffer, shapes: ShapeDictionary) -> None:
        self._buffer, self._shapes = buffer, shapes
        self.set_source(0, 0, 0, 0)

    def set_source(
        self, shape_id: cython.int, transform: cython.int, dx: cython.int, dy: cython.int
    ) -> None:
        self.shape_id, self.transform, self.dx, self.dy = shape_id, transform, dx, dy
        self.score = self.hit_streak = 0
        if 0 < shape_id <= self._shapes.shape_count:
            self._offset = self._shapes.get_field(8 * shape_id, dictionary.OFFSET)
            self._width = self._shapes.get_field(8 * shape_id, dictionary.WIDTH)
            self._height = self._shapes.get_field(8 * shape_id, dictionary.HEIGHT)
            self._seed_x = self._shapes.get_field(8 * shape_id, dictionary.SEED_X)

    def has_same_source(self, match: CellMatch) -> cython.bint:
        has_same_shape: cython.bint = self.shape_id == match.shape_id
        has_same_offset: cython.bint = self.dx == match.dx and self.dy == match.dy
        return has_same_shape and self.transform == match.transform and has_same_offset

    def predict_state(self, x: cython.int, y: cython.int) -> cython.int:
        """Return the predicted state of (x, y), or -1 if there is no prediction."""
        source_x: cython.int = self._map_x(x, y)
        source_y: cython.int = self._map_y(x, y)
        if not self.shape_id:
            return -1
        if self.shape_id > self._shapes.shape_count:  # the shape being coded
            index: cython.int = self._buffer.get_index(source_x, source_y)
            if self._buffer.is_queued[index] and not self._buffer.is_known(index):
                return -1
            return self._buffer.states[index]
        source_x += self._seed_x
        if 0 <= source_x < self._width and 0 <= source_y < self._height:
            return self._shapes.cells[self._offset + source_y * self._width + source_x]
        return 0

    def update_score(self, x: cython.int, y: cython.int) -> None:
        """Set `score` from the known cells within distance 4 of (x, y)."""
        if not self.shape_id:
            self.score = -99
            return
        buffer: CellBuffer = self._buffer
        is_draft: cython.bint = self.shape_id > self._shapes.shape_count  # the shape being coded
        # The source is a rectangle. (source_x, source_y) is the image of (x, y), from its top left.
        width: cython.int = 511 if is_draft else self._width
        height: cython.int = 256 if is_draft else self._height
        stride: cython.Py_ssize_t = STRIDE if is_draft else width
        source_x: cython.int = self._map_x(x, y) + (255 if is_draft else self._seed_x)
        source_y: cython.int = self._map_y(x, y)
        center: cython.Py_ssize_t = SEED_INDEX - 255 if is_draft else self._offset
        center += stride * source_y + source_x
        # The steps in the source, and the ranges within it, of i (along x) and j (along y).
        i_step: cython.Py_ssize_t = -1 if self.transform & 1 else 1
        j_step: cython.Py_ssize_t = -stride if self.transform & 2 else stride
        i_start: cython.int = source_x + 1 - width if self.transform & 1 else -source_x
        j_start: cython.int = source_y + 1 - height if self.transform & 2 else -source_y
        if self.transform & 4:
            i_step, j_step, i_start, j_start = j_step, i_step, j_start, i_start
            width, height = height, width
        i_stop: cython.int = max(-4, min(i_start + width, 5))
        i_start = min(max(i_start, -4), i_stop)
        index: cython.Py_ssize_t = buffer.get_index(x, y)
        score: cython.int = 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        for j in range(-4, 5):
            row: cython.Py_ssize_t = index + STRIDE * j
            live_bits: cython.int = buffer.row_bits[row] & 511
            known_bits: cython.int = buffer.row_bits[row] >> KNOWN & 511
            miss_bits: cython.int = live_bits  # outside the source, every cell is dead
            if known_bits and j_start <= j < j_start + height:
                source: cython.Py_ssize_t = center + j * j_step + (i_stop - 1) * i_step
                bits: cython.int = 0
                pending_bits: cython.int = 0
                if is_draft:
                    for i in range(i_stop - 1, i_start - 1, -1):
                        bits = 2 * bits + (buffer.states[source] != buffer.states[row + i])
                        is_known: cython.int = buffer.row_bits[source] >> (KNOWN + 4)
                        pending_bits = 2 * pending_bits + (buffer.is_queued[source] & ~is_known)
                        source -= i_step
                else:
                    for i in range(i_stop - 1, i_start - 1, -1):
                        bits = 2 * bits + (self._shapes.cells[source] != buffer.states[row + i])
                        source -= i_step
                miss_bits &= ~((1 << (i_stop + 4)) - (1 << (i_start + 4)))
                miss_bits |= bits << (i_start + 4)
                known_bits &= ~(pending_bits << (i_start + 4))
            score += _BIT_COUNTS[known_bits & live_bits & ~miss_bits]
            score -= 2 * _BIT_COUNTS[known_bits & miss_bits]
        self.score = score

    def _map_x(self, x: cython.int, y: cython.int) -> cython.int:
        return (y if self.transform & 4 else x) * (1 - 2 * (self.transform & 1)) + self.dx

    def _map_y(self, x: cython.int, y: cython.int) -> cython.int:
        return (x if self.transform & 4 else y) * (1 - (self.transform & 2)) + self.dy

    def record_outcome(self, predicted_state: cython.int, actual_state: cython.int) -> None:
        if predicted_state == actual_state:
            self.hit_streak += actual_state > 0
        elif predicted_state >= 0:
            self.score = min(self.score, self.score >> 1) - 2
            self.hit_streak = 0

    def get_confidence(self) -> cython.int:
        """Quantize `score` and `hit_streak` to a value from 0 to 29."""
        score_bucket: cython.int = 0 if self.score < 1 else min((self.score + 5) // 3 - 1, 4)
        return 6 * score_bucket + min(bit_length(self.hit_streak), 5)


class CellMatchFinder:
    """The two best matches, and a hash table of the causal neighbourhood of each live cell."""

    def __init__(self, buffer: CellBuffer, shapes: ShapeDictionary) -> None:
        self._buffer, self._shapes = buffer, shapes
        self.primary = CellMatch(buffer, shapes)
        self.secondary = CellMatch(buffer, shapes)
        self._candidate = CellMatch(buffer, shapes)
        self.hash_table = LazyTable(1 << 22)
        self._window = allocate_array("i", 49)

    def index_cell(self, index: cython.int) -> None:
        transform: cython.int
        self._load_window(index)
        for transform in range(8):
            self._compute_keys(transform)
            self._insert_entry(self._small_key, 8 * index + transform)
            self._insert_entry(self._large_key, 8 * index + transform)

    def find_matches(self, index: cython.int, mirror_axis: cython.int) -> None:
        """Search at a live cell. One candidate is the reflection in x = `mirror_axis` / 2."""
        x: cython.int = self._buffer.get_x(index)
        y: cython.int = self._buffer.get_y(index)
        self.primary.update_score(x, y)
        self.secondary.update_score(x, y)
        self._sort_matches()
        self._load_window(index)
        self._compute_keys(0)
        self._probe_key(self._large_key, x, y)
        self._probe_key(self._small_key, x, y)
        if 2 * x > mirror_axis:
            self._candidate.set_source(self._shapes.shape_count + 1, 1, mirror_axis, 0)
            self._evaluate_candidate(x, y)

    def _load_window(self, index: cython.int) -> None:
        i: cython.int
        j: cython.int
        for j in range(7):
            for i in range(7):
                self._window[7 * j + i] = self._buffer.states[index + STRIDE * (j - 3) + i - 3]

    def _compute_keys(self, transform: cython.int) -> None:
        """Hash the window's centre and the cells before it: 12 within radius 2, and 24 within 3."""
        i: cython.int
        j: cython.int
        x_stride: cython.int = transform_x(transform, 1, 0) + 7 * transform_y(transform, 1, 0)
        y_stride: cython.int = transform_x(transform, 0, 1) + 7 * transform_y(transform, 0, 1)
        small_hash: cython.longlong = 0
        large_hash: cython.longlong = 0
        for j in range(-3, 1):
            for i in range(-3, 4 if j else 1):
                state: cython.int = self._window[24 + x_stride * i + y_stride * j]
                large_hash = 3 * large_hash + state
                if j > -3 and -3 < i < 3:
                    small_hash = 3 * small_hash + state
        self._small_key = combine_hash(0, small_hash)
        self._large_key = combine_hash(1 + (large_hash >> 31), large_hash)

    def _insert_entry(self, key: cython.int, oriented_cell: cython.int) -> None:
        offset: cython.int = self.hash_table.get_offset(key & 0x3FFFFE)
        self.hash_table.values[offset] = self._shapes.shape_count + 1
        self.hash_table.values[offset + 1] = key >> 22 << 21 | oriented_cell

    def _probe_key(self, key: cython.int, x: cython.int, y: cython.int) -> None:
        offset: cython.int = self.hash_table.get_offset(key & 0x3FFFFE)
        entry: cython.int = self.hash_table.values[offset + 1]
        if entry and entry >> 21 == key >> 22:
            transform: cython.int = entry & 7
            dx: cython.int = self._buffer.get_x(entry >> 3 & 0x3FFFF) - transform_x(transform, x, y)
            dy: cython.int = self._buffer.get_y(entry >> 3 & 0x3FFFF) - transform_y(transform, x, y)
            self._candidate.set_source(self.hash_table.values[offset], transform, dx, dy)
            self._evaluate_candidate(x, y)

    def _evaluate_candidate(self, x: cython.int, y: cython.int) -> None:
        candidate: CellMatch = self._candidate
        if candidate.has_same_source(self.primary) or candidate.has_same_source(self.secondary):
            return
        candidate.update_score(x, y)
        if candidate.score > self.secondary.score:
            self.secondary, self._candidate = candidate, self.secondary
            self._sort_matches()

    def _sort_matches(self) -> None:
        primary_score: cython.int = self.primary.score + min(self.primary.hit_streak, 16) // 2
        if self.secondary.score + min(self.secondary.hit_streak, 16) // 2 > primary_score:
            self.primary, self.secondary = self.secondary, self.primary
