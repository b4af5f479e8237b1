# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a new shape by region growing from its seed, so that empty space costs no bits."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_count, bit_length
    from lifecodec.formats.pack.cells import cell_buffer
    from lifecodec.formats.pack.cells.cell_buffer import KNOWN, LIVE, STRIDE, CellBuffer
    from lifecodec.formats.pack.cells.dictionary import MAX_SIDE, ShapeDictionary
    from lifecodec.formats.pack.cells.matches import CellMatchFinder
    from lifecodec.formats.pack.cells.network import Network
    from lifecodec.formats.pack.cells.symmetry import Symmetry
    from lifecodec.formats.pack.entropy.mixer import (
        CELL,
        FIRST_CELL_WEIGHT_SET,
        STATE,
        Mixer,
        combine_hash,
    )
    from lifecodec.formats.pack.heap import MinHeap


# Version 3 omits work that rarely changes a prediction: the indexing of cells that a match has
# predicted, the network within a long match, and the hashed contexts if the network is confident.
_MAX_INDEXED_STREAK, _LONG_STREAK, _CONFIDENT_LOGIT = 15, 64, 1280
_MATCHED_CELL, _CONFIDENT_CELL = 22, 23  # syntax elements
_FIRST_MATCHED_SET, _CONFIDENT_SET, _FIRST_SECONDARY_SET = 140, 143, 144


class ShapeCoder:
    """Each live cell enqueues the cells within distance 2, which are coded in raster order."""

    def __init__(self, mixer: Mixer, shapes: ShapeDictionary, prior: array[int]) -> None:
        self._mixer, self._shapes, self.version = mixer, shapes, 1
        self.network = Network(prior)
        self._buffer = CellBuffer()
        self.match_finder = CellMatchFinder(self._buffer, shapes)
        self._symmetry = Symmetry()
        self._queue = MinHeap()
        self._live_cells = allocate_array("i", 64)
        self._live_count = self._prefix_hash = 0  # of the cells of this shape so far
        self._primary_state = self._secondary_state = 0  # the matches' predictions for this cell
        # Moving averages: the fraction of cells that Life would change, and the network's error.
        self._instability = self._mean_instability = self._mean_error = 0
        # The extent of the live cells in each row, offset by 256.
        self._row_min_x = allocate_array("i", 257)
        self._row_max_x = allocate_array("i", 257)
        self._row_summaries, self._conflicts = allocate_array("i", 32), allocate_array("B", 2048)
        self._build_conflict_tables()

    def begin_pattern(self, is_multistate: cython.bint) -> None:
        self._is_multistate, self._mean_instability = is_multistate, 4096

    def code_shape(
        self, source: ShapeDictionary, oriented_id: cython.int, context: cython.int
    ) -> cython.int:
        """Encode `oriented_id` of `source`, or decode if it is 0. Return the new oriented ID."""
        width: cython.int = 0
        height: cython.int = 0
        seed_x: cython.int = 0
        self._symmetry.group = 1
        if oriented_id:
            width, height = source.get_width(oriented_id), source.get_height(oriented_id)
            seed_x = source.find_seed(oriented_id)
            self._symmetry.group = source.compute_group(oriented_id)
            self._symmetry.x, self._symmetry.y = width - 1 - 2 * seed_x, height - 1
        self._symmetry.code_group(self._mixer, context, 256)

        # Start by matching the previous shape: consecutive steps of a synthesis are similar.
        previous_id: cython.int = self._shapes.shape_count
        previous_id = previous_id if previous_id > self._shapes.builtin_count else 0
        self.match_finder.primary.set_source(previous_id, 0, 0, 0)
        self.match_finder.secondary.set_source(0, 0, 0, 0)
        self._live_count = self._prefix_hash = self._mean_error = 0
        self._instability = self._mean_instability
        # The next live cell to add to the match finder, which a binarizer does not use.
        i: cython.int = cell_buffer.MAX_INDEX if self._mixer.coder.is_binarizer else 0
        self._queue.push_entry(cell_buffer.SEED_INDEX, 0)
        while self._queue.size:
            index: cython.int = self._queue.keys[0]
            self._queue.pop_min()
            if self._buffer.is_known(index):
                continue
            x: cython.int = self._buffer.get_x(index)
            y: cython.int = self._buffer.get_y(index)
            while i < self._live_count and self._live_cells[i] < index - 3 * STRIDE - 3:
                if self.version < 3 or self.match_finder.primary.hit_streak <= _MAX_INDEXED_STREAK:
                    self.match_finder.index_cell(self._live_cells[i])
                i += 1
            state: cython.int = 0
            if 0 <= x + seed_x < width and y < height:
                row: cython.Py_ssize_t = source.view_offset + y * source.y_stride
                state = source.cells[row + (x + seed_x) * source.x_stride]
            self._code_cell(index, x, y, state)
        while i < self._live_count:
            self.match_finder.index_cell(self._live_cells[i])
            i += 1
        self._mean_instability = (self._mean_instability + self._instability) >> 1
        return self._commit_shape()

    def _code_cell(
        self, index: cython.int, x: cython.int, y: cython.int, state: cython.int
    ) -> None:
        buffer: CellBuffer = self._buffer
        transform: cython.int
        for transform in range(1, 8 if self._symmetry.group > 1 else 0):
            if self._symmetry.group >> transform & 1 and not self._get_image_index(transform, x, y):
                buffer.set_state(index, 0)
                return
        if self._mixer.coder.is_binarizer:
            if index != cell_buffer.SEED_INDEX:
                self._mixer.code_flag(state > 0)
            if state and self._is_multistate:
                self._code_state(index, state)
            self._set_cell(index, x, y, state)
            self._set_images(x, y, state)
            return
        self._primary_state = self.match_finder.primary.predict_state(x, y)
        self._secondary_state = self.match_finder.secondary.predict_state(x, y)
        if index != cell_buffer.SEED_INDEX and not self._code_live_flag(index, x, y, state > 0):
            state = 0
        else:
            state = self._code_state(index, state) if self._is_multistate else 1
        self._prefix_hash = combine_hash(self._prefix_hash, state)
        self.match_finder.primary.record_outcome(self._primary_state, state)
        self.match_finder.secondary.record_outcome(self._secondary_state, state)
        self._set_cell(index, x, y, state)
        north_west: cython.int = index - STRIDE - 1
        if self._get_window(north_west, LIVE):
            is_unstable: cython.int = buffer.row_bits[north_west] >> (cell_buffer.UNSTABLE + 4) & 1
            self._instability += (65535 * is_unstable - self._instability) >> 5
        self._set_images(x, y, state)
        if state and self._live_count > 2 and self.match_finder.primary.hit_streak < 32:
            # The midpoint of the row above is a likely mirror axis. No cell has 2 * x > 999.
            axis: cython.int = self._row_min_x[y - 1] + self._row_max_x[y - 1] - 512 if y else 999
            self.match_finder.find_matches(index, axis)

    def _set_images(self, x: cython.int, y: cython.int, state: cython.int) -> None:
        buffer: CellBuffer = self._buffer
        transform: cython.int
        for transform in range(1, 8 if self._symmetry.group > 1 else 0):
            if self._symmetry.group >> transform & 1:
                image: cython.int = self._get_image_index(transform, x, y)
                if not buffer.is_known(image):
                    self._set_cell(image, buffer.get_x(image), buffer.get_y(image), state)

    def _get_image_index(self, transform: cython.int, x: cython.int, y: cython.int) -> cython.int:
        image_x: cython.longlong = self._symmetry.map_x(transform, 2 * x, 2 * y)
        image_y: cython.longlong = self._symmetry.map_y(transform, 2 * x, 2 * y)
        return self._buffer.get_index(image_x >> 1, image_y >> 1)

    def _set_cell(self, index: cython.int, x: cython.int, y: cython.int, state: cython.int) -> None:
        """Store `state`. If it is live, enqueue the cells within distance 2."""
        neighbor: cython.int
        j: cython.int
        self._buffer.set_state(index, state)
        if not state:
            return
        if self._live_count == len(self._live_cells):
            self._live_cells = grow_array(self._live_cells, self._live_count)
        self._live_cells[self._live_count] = index
        self._live_count += 1
        self._row_min_x[y] = min(self._row_min_x[y] or 512, x + 256)
        self._row_max_x[y] = max(self._row_max_x[y], x + 256)
        for j in range(max(-2, -y), min(3, 256 - y)):
            row: cython.int = index + STRIDE * j
            start: cython.int = max(row + max(-2, -255 - x), cell_buffer.SEED_INDEX)
            for neighbor in range(start, row + min(3, 256 - x)):
                if not self._buffer.is_queued[neighbor]:
                    self._buffer.is_queued[neighbor] = 1
                    self._queue.push_entry(neighbor, 0)

    def _code_live_flag(
        self, index: cython.int, x: cython.int, y: cython.int, bit: cython.int
    ) -> cython.int:
        buffer: CellBuffer = self._buffer
        network: Network = self.network
        mixer: Mixer = self._mixer
        north: cython.int = index - STRIDE
        live_bits: cython.int = self._get_window(index, LIVE)
        known_bits: cython.int = self._get_window(index, KNOWN)
        conflicts: cython.int = self._count_conflicts(index)
        instability: cython.int = max(0, bit_length(self._instability) - 9)
        primary_vote: cython.int = min(self._primary_state + 1, 2)
        secondary_vote: cython.int = min(self._secondary_state + 1, 2)
        confidence: cython.int = self.match_finder.primary.get_confidence()
        match_context: cython.int = 9 * confidence + 3 * primary_vote + secondary_vote
        votes: cython.int = 3 * primary_vote + secondary_vote
        streak: cython.int = self.match_finder.primary.hit_streak
        if self.version > 2 and streak >= _LONG_STREAK and primary_vote:
            mixer.begin_element(_MATCHED_CELL)
            mixer.add_context(16 * (16 * bit_length(streak) + (live_bits & 15)) + votes)
            mixer.add_context(16 * (8 * conflicts + instability) + votes)
            mixer.add_context(combine_hash(self._hash_window(index, 3, 0), primary_vote))
            return mixer.code_bit(bit, 0, 0, _FIRST_MATCHED_SET + primary_vote, 0)
        # The rows y, y - 1 and y - 2.
        row_0: cython.int = buffer.row_bits[index]
        row_1: cython.int = buffer.row_bits[north]
        row_2: cython.int = buffer.row_bits[north - STRIDE]
        shift: cython.int = cell_buffer.UNSTABLE + 1
        unstable_bits: cython.int = row_0 >> shift & 3 | (row_1 >> shift & 3) << 2
        size_bucket: cython.int = min(bit_length(min(self._live_count, 255) * self._live_count), 15)

        self._feature_count = self._first_row = 0
        self._add_feature(live_bits, 512)
        self._add_feature(known_bits, 512)
        self._add_feature(self._get_window(north - 1, LIVE), 512)
        self._add_feature(self._get_window(north, LIVE), 512)
        self._add_feature(self._get_window(north + 1, LIVE), 512)
        self._add_feature(self._get_window(index - 1, LIVE), 512)
        self._add_feature(self._get_window(north + 2, LIVE), 512)
        self._add_feature(self._get_window(north - 2, LIVE), 512)
        self._add_feature(self._get_window(north - STRIDE, LIVE), 512)
        self._add_feature(self._get_window(north - STRIDE - 3, LIVE), 512)
        self._add_feature(self._get_window(north - STRIDE + 3, LIVE), 512)
        self._add_feature(self._get_window(index + STRIDE - 2, LIVE), 512)
        self._add_feature(self._get_window(index + STRIDE + 2, LIVE), 512)
        self._add_feature(self._get_window(index + 2 * STRIDE, LIVE), 512)
        self._add_feature(row_0 >> 2 & 3 | (row_1 >> 2 & 31) << 2 | (row_2 >> 3 & 7) << 7, 1024)
        self._add_feature(row_1 >> KNOWN & 511, 512)
        self._add_feature(row_0 >> KNOWN & 511, 512)
        self._add_feature(unstable_bits | (row_2 >> (shift + 1) & 31) << 4, 512)
        self._add_feature(8 * conflicts + instability, 128)
        self._add_feature(match_context, 270)
        self._add_feature(3 * self.match_finder.secondary.get_confidence() + secondary_vote, 90)
        self._add_feature(16 * min(y, 7) + size_bucket, 128)
        self._add_feature(self._get_extent_feature(x, y), 128)
        self._add_feature(self._get_lookahead_feature(x, y) + 16 * (confidence // 6), 80)
        self._add_feature(min(self._mean_error >> 10, 31), 32)
        self._add_feature(self._is_multistate, 2)
        self._add_feature(instability >> 1, 4)
        logit: cython.int = network.predict_logit()

        if self.version > 2 and abs(logit) >= _CONFIDENT_LOGIT:
            mixer.begin_element(_CONFIDENT_CELL)
            mixer.add_context(2 * match_context + (logit > 0))
            return self._train_network(logit, mixer.code_bit(bit, 0, 0, _CONFIDENT_SET, logit))
        mixer.begin_element(CELL)
        mixer.first_secondary_set = _FIRST_SECONDARY_SET if self.version > 2 else 0
        mixer.add_bias(match_context)
        state_hash: cython.int = self._hash_neighbors(index) if self._is_multistate else 0
        mixer.add_context(combine_hash(live_bits | known_bits << 9, state_hash))
        window_hash: cython.int = combine_hash(self._hash_window(index, 2, 0), known_bits)
        mixer.add_context(combine_hash(window_hash, state_hash))
        window_hash = self._hash_window(index, 3, window_hash)
        mixer.add_context(window_hash)
        mixer.add_context(self._hash_window(index, 4, window_hash))
        mixer.add_context(combine_hash(self._prefix_hash, self._symmetry.group))
        mixer.add_context(
            self._hash_wide_window(index) if self.version > 2 else 8 * conflicts + instability
        )
        mixer.add_context(match_context)
        mixer.add_context(combine_hash(live_bits, 9 * conflicts + votes))
        weight_set: cython.int = FIRST_CELL_WEIGHT_SET + 9 * (confidence // 6) + 3 * primary_vote
        weight_set += (conflicts > 0) * (1 + (instability > 3))
        return self._train_network(logit, mixer.code_bit(bit, 0, 0, weight_set, logit))

    def _train_network(self, logit: cython.int, bit: cython.int) -> cython.int:
        """Return `bit`, for which the network predicted `logit`."""
        error: cython.int = (bit << 16) - self._mixer.squash_logit(logit)
        self.network.update_weights(error)
        self._mean_error += (abs(error) - self._mean_error) >> 4
        return bit

    def _hash_window(self, index: cython.int, radius: cython.int, seed: cython.int) -> cython.int:
        """Hash the live cells within `radius` of `index`."""
        j: cython.int
        mask: cython.int = (2 << 2 * radius) - 1
        digest: cython.longlong = seed
        for j in range(-radius, radius + 1):
            bits: cython.int = self._buffer.row_bits[index + STRIDE * j] >> (4 - radius) & mask
            digest = (digest * 0x2F0B4C47 + bits) & 0x7FFFFFFF
        return digest

    def _hash_wide_window(self, index: cython.int) -> cython.int:
        """Hash the live cells within 8 columns of `index`, in its row and the 6 rows above."""
        j: cython.int
        digest: cython.longlong = 0
        for j in range(7):
            bits: cython.int = self._buffer.row_bits[max(index - STRIDE * j - 4, 0)] & 511
            bits |= (self._buffer.row_bits[max(index - STRIDE * j + 4, 0)] & 511) << 8
            digest = (digest * 0x2F0B4C47 + bits) & 0x7FFFFFFF
        return digest

    def _add_feature(self, value: cython.int, cardinality: cython.int) -> None:
        """Select row `value` of the network's next `cardinality` rows."""
        self.network.rows[self._feature_count] = self._first_row + value
        self._feature_count += 1
        self._first_row += cardinality

    def _get_window(self, index: cython.int, plane: cython.int) -> cython.int:
        """Duplicates `CellBuffer.get_window`, which cannot be inlined across modules."""
        return (
            self._buffer.row_bits[index - STRIDE] >> (plane + 3) & 7
            | (self._buffer.row_bits[index] >> (plane + 3) & 7) << 3
            | (self._buffer.row_bits[index + STRIDE] >> (plane + 3) & 7) << 6
        )

    def _build_conflict_tables(self) -> None:
        """A summary of 3 x 3 cells is the live count, plus 16 times the known count."""
        i: cython.int
        key: cython.int
        for key in range(32):
            for i in range(3):
                self._row_summaries[key] |= bit_count(key >> i & 7) << 8 * i
        for key in range(2048):
            is_live: cython.int = key >> 8 & 1
            is_known: cython.int = key >> 9 & 1
            live_count: cython.int = (key & 15) - is_live
            unknown_count: cython.int = 8 - (key >> 4 & 15) + is_known
            if_dead: cython.int = 0
            if_live: cython.int = 0
            if key >> 10:  # the cell being coded
                if_dead = live_count == 3 and unknown_count == 0
                if_live = live_count > 3 or live_count + unknown_count < 2
            elif is_live:
                if_dead = live_count <= 3 and live_count + unknown_count == 2
                if_live = live_count == 3
            elif is_known and unknown_count == 1:
                if_dead, if_live = live_count == 3, live_count == 2
            self._conflicts[key] = 16 * if_dead + if_live

    def _count_conflicts(self, index: cython.int) -> cython.int:
        """Count the nearby cells that must be unstable if `index` is dead, and if it is live."""
        i: cython.int
        j: cython.int
        summaries = cython.declare(cython.int[5])  # of three columns, one per byte
        for j in range(5):
            bits: cython.int = self._buffer.row_bits[index + STRIDE * (j - 2)] >> 2
            summaries[j] = self._row_summaries[bits & 31]
            summaries[j] += 16 * self._row_summaries[bits >> KNOWN & 31]
        counts: cython.int = 0
        for j in range(3):
            summary: cython.int = summaries[j] + summaries[j + 1] + summaries[j + 2]
            bits = self._buffer.row_bits[index + STRIDE * (j - 1)] >> 3
            for i in range(3):
                key: cython.int = summary >> 8 * i & 255 | (bits >> i & 1) << 8
                key |= (bits >> KNOWN >> i & 1) << 9 | (i == 1 and j == 1) << 10
                counts += self._conflicts[key]
        return 4 * min(counts >> 4, 3) + min(counts & 15, 3)

    def _get_extent_feature(self, x: cython.int, y: cython.int) -> cython.int:
        """Quantize `x` relative to the extent of the row above, with a flag for symmetry."""
        is_symmetric: cython.int = self._symmetry.group > 1
        if y == 0 or not self._row_min_x[y - 1]:
            return 64 * is_symmetric + 49 + (self._row_min_x[y] > 0)
        left_distance: cython.int = max(-2, min(x + 256 - self._row_min_x[y - 1], 4)) + 2
        right_distance: cython.int = max(-2, min(self._row_max_x[y - 1] - x - 256, 4)) + 2
        return 64 * is_symmetric + 7 * left_distance + right_distance

    def _get_lookahead_feature(self, x: cython.int, y: cython.int) -> cython.int:
        """Return the primary match's predictions for the four neighbours after (x, y)."""
        return (
            (self.match_finder.primary.predict_state(x + 1, y) > 0)
            + 2 * (self.match_finder.primary.predict_state(x - 1, y + 1) > 0)
            + 4 * (self.match_finder.primary.predict_state(x, y + 1) > 0)
            + 8 * (self.match_finder.primary.predict_state(x + 1, y + 1) > 0)
        )

    def _hash_neighbors(self, index: cython.int) -> cython.int:
        buffer: CellBuffer = self._buffer
        north: cython.int = index - STRIDE
        edge_states: cython.int = buffer.states[index - 1] | buffer.states[north] << 8
        return combine_hash(edge_states, buffer.states[north - 1] | buffer.states[north + 1] << 8)

    def _code_state(self, index: cython.int, state: cython.int) -> cython.int:
        buffer: CellBuffer = self._buffer
        mixer: Mixer = self._mixer
        north: cython.int = index - STRIDE
        inner_hash: cython.int = self._hash_neighbors(index)
        outer_hash: cython.int = self._hash_neighbors(index - 1)
        outer_hash = combine_hash(outer_hash, self._hash_neighbors(north))
        outer_hash = combine_hash(outer_hash, self._hash_neighbors(north + 1))
        outer_states: cython.int = buffer.states[index - 2] | buffer.states[north - STRIDE] << 8
        confidence: cython.int = self.match_finder.primary.get_confidence()
        prediction_hash: cython.int = combine_hash(self._primary_state, self._secondary_state)
        mixer.begin_element(STATE)
        mixer.add_context(0)
        mixer.add_context(buffer.states[index - 1] | buffer.states[north] << 8)
        mixer.add_context(inner_hash)
        mixer.add_context(combine_hash(inner_hash, outer_states))
        mixer.add_context(combine_hash(inner_hash, outer_hash))
        mixer.add_context(combine_hash(self._primary_state, confidence))
        mixer.add_context(combine_hash(prediction_hash, buffer.states[index - 1]))
        mixer.add_context(self._prefix_hash)
        return 1 + mixer.code_unsigned(state - 1, 254)

    def _commit_shape(self) -> cython.int:
        """Move the shape from the cell buffer to the dictionary."""
        buffer: CellBuffer = self._buffer
        i: cython.int
        left: cython.int = 0
        right: cython.int = 0
        bottom: cython.int = 0
        for i in range(self._live_count):
            x: cython.int = buffer.get_x(self._live_cells[i])
            left, right = min(left, x), max(right, x)
            bottom = max(bottom, buffer.get_y(self._live_cells[i]))
        width: cython.int = right - left + 1
        if width > MAX_SIDE or not buffer.states[cell_buffer.SEED_INDEX]:
            raise make_corruption_error()
        self._shapes.begin_draft(width, bottom + 1)
        for i in range(self._live_count):
            index: cython.int = self._live_cells[i]
            offset: cython.int = width * buffer.get_y(index) + buffer.get_x(index) - left
            self._shapes.cells[self._shapes.total_area + offset] = buffer.states[index]
        for i in range(bottom + 1):
            self._row_min_x[i] = self._row_max_x[i] = 0
        buffer.clear()
        return self._shapes.commit_draft()
