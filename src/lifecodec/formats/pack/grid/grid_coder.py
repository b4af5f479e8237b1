# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a grid in raster order: cell by cell, or a span of cells at a time in uniform regions."""

import cython

from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.formats.pack.grid.header import GridHeader
from lifecodec.interrupts import allow_interrupts

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.mixer import Mixer
    from lifecodec.formats.pack.grid.matches import GridMatch, GridMatchFinder
    from lifecodec.formats.pack.grid.predictor import StatePredictor
    from lifecodec.formats.pack.grid.tile_grid import HASH_MULTIPLIER, UINT64_MASK, TileGrid
    from lifecodec.shapes.runs import Builder, Cursor, Runs

MAX_SPAN = 16384
# After this many steps in one run, as in the row below a tape, spans ignore the rows above.
LONG_RUN_STEP_COUNT = 128


class GridCoder:
    """Codes one pattern, with no prior and no state from other patterns.

    The current run has `_run_length` cells of `_run_state` so far, and may be dead.
    """

    def __init__(self, mixer: Mixer, header: GridHeader) -> None:
        if not cython.compiled:
            self._prefix_hashes, self._multiplier_powers = [0] * 32, [0] * 17
            self._hit_probabilities, self._update_counts = [0] * 64, [0] * 64
            self._run_ends_above = [0, 0]
        self._is_extended = header.is_extended
        hash_bits: cython.int = min(header.run_count.bit_length() + 6, 19)
        hash_bits += header.is_extended
        self._coder, self._grid = mixer.coder, TileGrid(header.width, header.height)
        self._has_matches, self._fast_path_threshold = header.effort > 0, 8 << header.effort
        self._finder = GridMatchFinder(self._grid, hash_bits - 1 if header.effort else 1)
        context_count: cython.int = 14 if header.effort else 3
        context_count += 6 * (header.is_extended and header.effort > 4)
        self._predictor = StatePredictor(mixer, header.max_state, context_count, hash_bits)
        self._predictor.rate_boost = 96000 if header.is_extended else 240000
        self._run_budget, self._cell_budget = header.run_count, header.max_population
        self._run_state = self._run_length = self._run_step_count = self._hash_index = 0
        self._step_count = self._block_index = self._block_size = 0
        i: cython.int
        power: cython.ulonglong = 1
        for i in range(17):
            self._multiplier_powers[i], power = power, (power * HASH_MULTIPLIER) & UINT64_MASK
        for i in range(64):
            self._hit_probabilities[i], self._update_counts[i] = 1063004405, 30

    def code_runs(self, runs: Runs | None, builder: Builder | None) -> None:
        """Encode `runs`, or decode into `builder`. The other argument is None."""
        grid: TileGrid = self._grid
        self._cursor = Cursor(Builder().finish() if runs is None else runs)
        self._builder = builder
        y: cython.int
        for y in range(grid.height):
            grid.x, grid.y = 0, y
            self._run_ends_above[0] = self._run_ends_above[1] = 0
            self._finder.index_deferred_cells()
            while grid.x < grid.width:
                self._step_count = (self._step_count + 1) & 0xFFFF
                if not self._step_count:
                    allow_interrupts()
                streak: cython.int = self._predictor.low_error_streak
                if not (streak >= self._fast_path_threshold and self._code_fast_path()):
                    self._code_full_step()
            self._end_run(True)
            self._run_state = 0
        if self._run_budget and not self._is_extended:
            raise make_corruption_error()

    def _code_fast_path(self) -> cython.bint:
        """If a match has a long hit streak, code one unmixed hit flag. Return True on a hit."""
        match: GridMatch = self._get_best_match()
        if match.hit_streak < 64:
            return False
        match.predict_state()
        if match.row_agreement != 3:
            return False
        state: cython.int = match.predicted_state
        length: cython.int = 1
        if state == self._run_state:
            length = max(1, match.measure_run(state, self._measure_uniform_span()))
        context: cython.int = 4 * min(bit_length(match.hit_streak), 15) + 2 * (length > 1)
        context += state == self._run_state
        self._peek_input()
        probability: cython.int = self._hit_probabilities[context]
        is_hit: cython.int = self._input_state == state and self._input_length >= length
        is_hit = self._coder.code_bit(is_hit, max(1, probability >> 14))
        update_count: cython.int = min(self._update_counts[context] + 1, 30000)
        self._update_counts[context] = update_count
        if not is_hit:
            self._hit_probabilities[context] -= probability // update_count
            self._predictor.low_error_streak = 0
            return False
        self._hit_probabilities[context] += ((1 << 30) - 1 - probability) // update_count
        match.record_outcome(state, state != self._run_state)
        self._append_cells(length, state)
        return True

    def _code_full_step(self) -> cython.int:
        """Code a span, or one cell, or a partial span followed by the cell that ends it."""
        grid: TileGrid = self._grid
        self._compute_contexts()
        span: cython.int = self._select_span()
        if span > 1:
            length: cython.int = self._code_span(span)
            if length == span:
                self._record_outcome(self._run_state, False)
            self._append_cells(length, self._run_state)
            if length == span:
                return 0
            self._compute_contexts()
        west: cython.int = self._run_state
        north: cython.int = (grid.columns[8] >> 8) & 255
        north_west: cython.int = (grid.columns[7] >> 8) & 255
        north_east: cython.int = (grid.columns[9] >> 8) & 255
        selector: cython.int = (west == north) + 2 * (north == north_west)
        selector += 4 * (north == north_east) + 8 * (west == 0) + 16 * (north == 0)
        selector = 3 if span > 1 else selector + 32 * (west == north_west)
        self._predictor.load_slots(0)
        state: cython.int = self._predictor.code_state(self._input_state, west, span > 1, selector)
        is_edge: cython.bint = state != west or state != north
        self._record_outcome(state, is_edge)
        self._append_cells(1, state)
        if self._has_matches and grid.x < grid.width:
            if state != west:
                self._finder.update_run_match(self._hash_runs(16, state))
            if is_edge:
                is_repeat: cython.bint = self._finder.window_match.hit_streak >= 16
                self._finder.update_window_match(not (self._is_extended and is_repeat))
        return 0

    def _get_best_match(self) -> GridMatch:
        if self._finder.window_match.hit_streak > self._finder.run_match.hit_streak:
            return self._finder.window_match
        return self._finder.run_match

    def _record_outcome(self, state: cython.int, is_edge: cython.bint) -> None:
        if self._has_matches:
            self._finder.run_match.record_outcome(state, is_edge)
            self._finder.window_match.record_outcome(state, is_edge)
        if self._is_extended:
            self._finder.update_column_match(state, is_edge)

    def _measure_uniform_span(self) -> cython.int:
        """Return how many cells follow before a change in the two rows above enters the context."""
        grid: TileGrid = self._grid
        i: cython.int
        for i in range(2):
            if self._run_ends_above[i] <= grid.x:
                y: cython.int = grid.y - 1 - i
                state: cython.int = grid.get_state(grid.x, y)
                limit: cython.int = grid.width + 3 - grid.x
                self._run_ends_above[i] = grid.x + grid.measure_run(grid.x, y, 1, 0, state, limit)
        end: cython.int = min(self._run_ends_above[1] - 1, grid.width)
        end = min(self._run_ends_above[0] - 2 - self._has_matches, end)
        return min(end - grid.x, MAX_SPAN)

    def _select_span(self) -> cython.int:
        """Return how many cells the next step tests for a continuation of the current run."""
        grid: TileGrid = self._grid
        self._run_step_count += 1
        if self._run_step_count > LONG_RUN_STEP_COUNT:
            return min(min(self._run_length, MAX_SPAN), grid.width - grid.x)
        is_short: cython.bint = grid.x > 0 and self._run_length < (5 if self._has_matches else 2)
        if is_short or ((grid.columns[7] ^ grid.columns[8]) & 0xFF00):
            return 1
        span: cython.int = self._measure_uniform_span()
        if self._has_matches:
            match: GridMatch = self._get_best_match()
            if match.hit_streak < 4 or match.predicted_state != self._run_state:
                span = min(span, self._run_length if grid.x else 64)
            span = self._limit_span(self._finder.run_match, span)
            span = self._limit_span(self._finder.window_match, span)
            span = self._limit_span(self._finder.column_match, span)
        return span

    def _limit_span(self, match: GridMatch, span: cython.int) -> cython.int:
        """End `span` where a reliable `match` predicts the end of the run."""
        if match.hit_streak >= 4 and match.predicted_state == self._run_state:
            return match.measure_run(self._run_state, span)
        return span

    def _code_span(self, span: cython.int) -> cython.int:
        """Code how many of `span` cells continue the run: a flag for all, then a binary search."""
        predictor: StatePredictor = self._predictor
        length: cython.int = self._input_length if self._input_state == self._run_state else 0
        run_estimate: cython.int = self._predict_length(self._finder.run_match, span)
        window_estimate: cython.int = self._predict_length(self._finder.window_match, span)
        column_estimate: cython.int = self._predict_length(self._finder.column_match, span)
        low: cython.int = 0
        high: cython.int = span
        while low < high:
            is_first: cython.bint = high - low == span
            pivot: cython.int = span if is_first else (low + high + 1) >> 1
            predictor.match_values[0] = run_estimate >= pivot if run_estimate >= 0 else -1
            predictor.match_values[1] = window_estimate >= pivot if window_estimate >= 0 else -1
            predictor.match_values[2] = column_estimate >= pivot if column_estimate >= 0 else -1
            predictor.load_slots(1 if is_first else 1 + (low << 15) + pivot)
            if predictor.code_flag(length >= pivot, bit_length(high - low) + 16 * is_first):
                low = pivot
            else:
                high = pivot - 1
        return low

    def _predict_length(self, match: GridMatch, span: cython.int) -> cython.int:
        return match.measure_run(self._run_state, span) if match.predicted_state >= 0 else -1

    def _compute_contexts(self) -> cython.int:
        """Set the predictor's contexts and match inputs for the current cell."""
        grid: TileGrid = self._grid
        predictor: StatePredictor = self._predictor
        self._peek_input()
        grid.load_columns(8 if self._has_matches else 3)
        predictor.contexts[0] = self._hash_window(1, 1, 1)
        predictor.contexts[1] = self._hash_window(2, 2, 2)
        predictor.contexts[2] = self._hash_window(3, 3, 3)
        if not self._has_matches:
            return 0
        north: cython.ulonglong = grid.columns[8] & 0xFF00
        run: cython.ulonglong = self._run_state + 256 * self._run_length
        parity: cython.int = 256 * ((grid.x & 1) + 2 * (grid.y & 1))
        outer_states: cython.ulonglong = (grid.columns[8] & 0xFF0000) + (grid.columns[6] & 255)
        predictor.contexts[3] = self._hash_window(8, 8, 6)
        predictor.contexts[4] = self._hash_window(3, 3, 1)
        predictor.contexts[5] = self._hash_window(4, 0, 6)
        predictor.contexts[6] = self._hash_window(1, 4, 5)
        predictor.contexts[7] = (north + self._run_state) << 8
        predictor.contexts[8] = 256 * (outer_states + parity)
        predictor.contexts[9] = (north << 32) + 256 * grid.x
        predictor.contexts[10] = 256 * min(run, self._run_state + 256 * 64)
        predictor.contexts[11] = self._hash_runs(2, run)
        predictor.contexts[12] = self._hash_runs(6, run)
        predictor.contexts[13] = self._hash_runs(10, run)
        self._set_match_input(0, self._finder.run_match)
        self._set_match_input(1, self._finder.window_match)
        if self._is_extended:
            self._finder.load_column_match()
            self._set_match_input(2, self._finder.column_match)
        if predictor._counter_count:
            self._compute_extended_contexts(run)
        return 0

    def _compute_extended_contexts(self, run: cython.ulonglong) -> None:
        predictor: StatePredictor = self._predictor
        predictor.contexts[14] = self._hash_window(1, 0, 1)
        predictor.contexts[15] = self._hash_window(2, 0, 2)
        predictor.contexts[16] = self._hash_window(0, 2, 2)
        predictor.contexts[17] = self._hash_window(8, 0, 0)
        # An instruction on a von Neumann tape has five cells.
        predictor.contexts[18] = self._hash_window(5, 0, 0) ^ (256 * (self._grid.x % 5))
        predictor.contexts[19] = self._hash_runs(4, run)
        # One hexadecimal digit per neighbour, the nearest lowest.
        columns: cython.ulonglong = 0x6A67A9869787
        rows: cython.ulonglong = 0x221212201110
        i: cython.int
        for i in range(12):
            column: cython.ulonglong = self._grid.columns[(columns >> (4 * i)) & 15]
            predictor.neighbors[i] = (column >> (8 * ((rows >> (4 * i)) & 15))) & 255

    def _set_match_input(self, index: cython.int, match: GridMatch) -> None:
        match.predict_state()
        self._predictor.match_values[index] = match.predicted_state
        self._predictor.match_confidences[index] = min(bit_length(match.hit_streak), 9)
        self._predictor.match_buckets[index] = 4 * min(match.miss_count, 3) + match.row_agreement

    def _hash_window(
        self, left: cython.int, right: cython.int, top: cython.int
    ) -> cython.ulonglong:
        """Hash the cells from x - `left` to x + `right`, in the rows from y - `top` to y."""
        mask: cython.ulonglong = 256
        mask = (mask << (8 * top)) - 1
        key: cython.ulonglong = 0
        i: cython.int
        for i in range(8 - left, 9 + right):
            key = ((key + (self._grid.columns[i] & mask)) * HASH_MULTIPLIER) & UINT64_MASK
        return key

    def _hash_runs(self, run_count: cython.int, suffix: cython.ulonglong) -> cython.ulonglong:
        """Hash the last `run_count` runs, as a difference of prefix hashes, and then `suffix`."""
        key: cython.ulonglong = self._prefix_hashes[(self._hash_index - run_count) & 31]
        key = self._prefix_hashes[self._hash_index] - key * self._multiplier_powers[run_count]
        return ((key + suffix) * HASH_MULTIPLIER) & UINT64_MASK

    def _append_cells(self, length: cython.int, state: cython.int) -> cython.int:
        if state != self._run_state:
            self._end_run(False)
            self._run_state = state
        self._cell_budget -= length if state else 0
        if self._cell_budget < 0:
            raise make_corruption_error()
        self._run_length += length
        return self._grid.append_cells(length, state)

    def _end_run(self, ends_row: cython.bint) -> cython.int:
        if self._run_state:
            self._run_budget -= 1
            if self._run_budget < 0:
                raise make_corruption_error()
            if self._builder is not None:
                start: cython.int = self._grid.x - self._run_length
                self._builder.add_run(start, self._grid.y, self._run_length, self._run_state)
        run: cython.ulonglong = 1 if ends_row else self._run_state + 256 * self._run_length
        key: cython.ulonglong = self._prefix_hashes[self._hash_index] + run
        self._hash_index = (self._hash_index + 1) & 31
        self._prefix_hashes[self._hash_index] = (key * HASH_MULTIPLIER) & UINT64_MASK
        self._run_length = self._run_step_count = 0
        return 0

    def _peek_input(self) -> None:
        """In an encoder, load the state of the current cell and the remaining length of its run."""
        cursor: Cursor = self._cursor
        x: cython.longlong = self._grid.x
        y: cython.longlong = self._grid.y
        self._input_state, self._input_length = 0, self._grid.width - x
        while self._builder is None:
            if self._block_index == self._block_size:
                self._block_index, self._block_size = 0, cursor.read_block()
            i: cython.int = self._block_index
            if not self._block_size or cursor.ys[i] > y:
                return
            if cursor.ys[i] == y and cursor.xs[i] > x:
                self._input_length = cursor.xs[i] - x
                return
            if cursor.ys[i] == y and cursor.xs[i] + cursor.lengths[i] > x:
                self._input_state = cursor.states[i]
                self._input_length = cursor.xs[i] + cursor.lengths[i] - x
                return
            self._block_index += 1
