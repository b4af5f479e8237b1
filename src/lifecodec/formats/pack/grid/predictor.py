# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a cell's state as a sequence of binary decisions, one per candidate state.

Each context has a slot: a 15-bit key check and three move-to-front entries, the latest lowest, of
an 8-bit state and an 8-bit count. The slots' logits are mixed with the matches' predictions.
Version 3 adds counters, whose context is the set of neighbours that have the candidate state.
"""

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.mixer import Mixer
    from lifecodec.formats.pack.grid.tile_grid import HASH_MULTIPLIER, UINT64_MASK

# Inputs 0 to 2 are the matches and 3 is a bias. The contexts follow, and then the counters.
FIRST_CONTEXT_INPUT, INPUT_COUNT = 4, 27
# The weight of an input is the sum of four weights, each selected from a separate range of rows.
FIRST_VOTE_ROW, FIRST_CONFIDENCE_ROW, FIRST_SELECTOR_ROW, ROW_COUNT = 16, 43, 79, 207
MIN_UPDATE_ERROR = 600  # in units of 1/65536
MAX_CANDIDATES = 12
ENTRIES_MASK = 0xFFFFFFFFFFFF


class StatePredictor:
    """Set `contexts` and the `match_*` arrays, call `load_slots`, then call a `code_*` method.

    `match_values` holds the value that each match predicts, or -1. With more than 14 contexts,
    `neighbors` must hold the states of the 12 nearest coded cells.
    """

    def __init__(
        self, mixer: Mixer, max_state: cython.int, context_count: cython.int, hash_bits: cython.int
    ) -> None:
        if not cython.compiled:
            self.contexts, self._slots, self._slot_indices = [0] * 20, [0] * 20, [0] * 20
            self.match_values, self.match_confidences, self.match_buckets = (
                [0] * 3,
                [0] * 3,
                [0] * 3,
            )
            self.neighbors, self._counter_indices = [0] * 12, [0] * 3
            self._inputs, self._weight_indices, self._voted_states = [0] * 27, [0] * 27, [0] * 23
            self._votes, self._exclusion_times, self._usage_times = [0] * 256, [0] * 256, [0] * 256
            self._log_table = [0] * 766
        self._mixer, self._coder = mixer, mixer.coder
        self._max_state, self._context_count = max_state, context_count
        self._hash_shift = 64 - hash_bits
        self._hash_table = allocate_array("Q", 1 << hash_bits)
        self._counter_count = 3 if context_count > 14 else 0
        # A counter is an 8-bit count of zeros, and above it one of ones.
        self._counters = allocate_array("H", 65536 if self._counter_count else 1)
        self._weights = allocate_array("q", 3 * ROW_COUNT * INPUT_COUNT)
        self._timestamp = self._usage_times[0] = 1
        self._update_count = 0
        self.rate_boost = 0  # a term of the learning rate that decays with `_update_count`
        self.low_error_streak = 0  # decisions since the last weight update
        self.match_values[0] = self.match_values[1] = self.match_values[2] = -1
        self._build_log_table()

    def _build_log_table(self) -> None:
        """Entry n is 256 ln(2n + 1). Entry 0 is lower, because an unobserved state is unlikely."""
        n: cython.int
        logarithm: cython.int = 0
        exponential: cython.longlong = 1 << 30
        for n in range(766):
            while exponential * (2 * n + 1) > (1 << 30):
                logarithm, exponential = logarithm + 1, (exponential * 1069555701) >> 30
            self._log_table[n] = logarithm if n else -300

    def load_slots(self, salt: cython.ulonglong) -> None:
        """Fetch the slot of each context. `salt` separates the types of decision."""
        i: cython.int
        salt *= 32 if self._context_count > 16 else 16
        for i in range(self._context_count):
            key: cython.ulonglong = self.contexts[i] + salt + i
            key = (key * HASH_MULTIPLIER) & UINT64_MASK
            key_check: cython.ulonglong = (key >> 27) & 0x7FFF
            self._slot_indices[i] = key >> self._hash_shift
            slot: cython.ulonglong = self._hash_table[self._slot_indices[i]]
            # Branchless, so that the processor fetches all slots in parallel.
            self._slots[i] = (key_check << 48) | (slot * ((slot >> 48) == key_check))

    def code_flag(self, bit: cython.int, selector: cython.int) -> cython.int:
        self._timestamp += 1
        bit = self._code_bit(1, bit, 2, selector)
        self._update_slots(bit)
        return bit

    def code_state(
        self, state: cython.int, west: cython.int, excludes_west: cython.bint, selector: cython.int
    ) -> cython.int:
        """Code `state`, which is known to differ from `west` if `excludes_west`."""
        self._timestamp += 1
        state_count: cython.int = self._max_state + 1 - excludes_west
        if excludes_west:
            self._exclusion_times[west] = self._timestamp
        rank: cython.int = 0
        while True:
            has_candidate: cython.bint = state_count > 1 and rank < MAX_CANDIDATES
            candidate: cython.int = self._select_candidate() if has_candidate else -1
            if candidate < 0:
                state = self._code_uniform(state, state_count)
                break
            selector = rank if rank else 2 * selector + (candidate == west)
            if self._code_bit(candidate, state == candidate, rank > 0, selector):
                state = candidate
                break
            self._exclusion_times[candidate] = self._timestamp
            state_count, rank = state_count - 1, rank + 1
        self._usage_times[state] = self._timestamp
        self._update_slots(state)
        return state

    def _select_candidate(self) -> cython.int:
        """Return the state with the most votes, or else the most recently used, or else -1."""
        i: cython.int
        context_count: cython.int = self._context_count
        voter_count: cython.int = 0
        best_state: cython.int = -1
        best_score: cython.longlong = 0
        for i in range(context_count + 3):
            state: cython.int = self.match_values[i - context_count] if i >= context_count else -1
            weight: cython.int = 2
            if i < context_count:
                slot: cython.ulonglong = self._slots[i] & ENTRIES_MASK
                weight -= (slot >> 16) != 0
                while slot and self._exclusion_times[(slot >> 8) & 255] == self._timestamp:
                    slot >>= 16
                if slot:
                    state = (slot >> 8) & 255
            if state >= 0 and self._exclusion_times[state] != self._timestamp:
                self._voted_states[voter_count] = state
                voter_count += 1
                self._votes[state] += weight
                if self._votes[state] > best_score:
                    best_state, best_score = state, self._votes[state]
        for i in range(voter_count):
            self._votes[self._voted_states[i]] = 0
        for i in range(0 if voter_count else self._max_state + 1):
            if self._usage_times[i] > best_score and self._exclusion_times[i] != self._timestamp:
                best_state, best_score = i, self._usage_times[i]
        return best_state

    def _code_uniform(self, state: cython.int, state_count: cython.int) -> cython.int:
        """Code `state` uniformly among the `state_count` states that are not excluded."""
        i: cython.int
        for i in range(self._max_state + 1):
            if self._exclusion_times[i] != self._timestamp:
                if state_count == 1 or self._coder.code_bit(state == i, 65536 // state_count):
                    return i
                state_count -= 1
        return 0

    def _code_bit(
        self, value: cython.int, bit: cython.int, bank: cython.int, selector: cython.int
    ) -> cython.int:
        """Code whether the symbol is `value`. `bank` is 0 for rank 0, 1 for later, 2 for a flag."""
        i: cython.int
        bank_offset: cython.int = bank * ROW_COUNT * INPUT_COUNT
        match_votes: cython.int = 0
        for i in range(3):
            match_value: cython.int = self.match_values[i]
            sign: cython.int = 0
            if match_value >= 0 and self._exclusion_times[match_value] != self._timestamp:
                sign = 1 if match_value == value else -1
            self._inputs[i] = sign * 128 * (1 + self.match_confidences[i])
            self._weight_indices[i] = bank_offset + self.match_buckets[i] * INPUT_COUNT + i
            match_votes = 3 * match_votes + sign + 1
        self._inputs[3], self._weight_indices[3] = 77, bank_offset + 3
        active_count: cython.int = 0
        deterministic_count: cython.int = 0
        for i in range(self._context_count):
            slot: cython.ulonglong = self._slots[i] & ENTRIES_MASK
            latest_state: cython.int = (slot >> 8) & 255
            hit_count: cython.int = 0
            miss_count: cython.int = 0
            while slot:
                state: cython.int = (slot >> 8) & 255
                count: cython.int = slot & 255
                is_possible: cython.int = self._exclusion_times[state] != self._timestamp
                hit_count += count * (state == value)
                miss_count += count * ((state != value) & is_possible)
                slot >>= 16
            logit: cython.int = self._log_table[hit_count] - self._log_table[miss_count]
            is_active: cython.int = hit_count + miss_count > 0
            index: cython.int = FIRST_CONTEXT_INPUT + i
            self._inputs[index] = (logit + 128 * (latest_state == value) - 64) * is_active
            bucket: cython.int = 3 * min(hit_count, 2) + min(miss_count, 2)
            self._weight_indices[index] = bank_offset + bucket * INPUT_COUNT + index
            active_count += is_active
            deterministic_count += is_active & (miss_count == 0)
        confidence: cython.int = 4 * (8 * active_count // self._context_count)
        confidence += 4 * deterministic_count // (active_count + 1)
        vote_row: cython.int = bank_offset + (FIRST_VOTE_ROW + match_votes) * INPUT_COUNT
        confidence_row: cython.int = bank_offset + (FIRST_CONFIDENCE_ROW + confidence) * INPUT_COUNT
        selector_row: cython.int = bank_offset + (FIRST_SELECTOR_ROW + selector) * INPUT_COUNT
        if self._counter_count:
            kind: cython.int = 4 * selector + 2 if bank == 2 else 8 * bank + 4 * (value == 0)
            self._load_counters(value, kind, bank_offset)

        input_count: cython.int = FIRST_CONTEXT_INPUT + self._context_count + self._counter_count
        base_weight: cython.longlong = 110000 // self._context_count
        dot_product: cython.longlong = 0
        for i in range(input_count):
            weight: cython.longlong = self._weights[vote_row + i] + base_weight
            weight += self._weights[confidence_row + i] + self._weights[selector_row + i]
            dot_product += (weight + self._weights[self._weight_indices[i]]) * self._inputs[i]
        probability: cython.int = self._mixer.squash_logit(max(-9999, min(dot_product >> 16, 9999)))
        bit = self._coder.code_bit(bit, probability)

        error: cython.longlong = (bit << 16) - probability
        self.low_error_streak += 1
        if abs(error) >= MIN_UPDATE_ERROR:
            self.low_error_streak = 0
            self._update_count += 1
            error *= 16 + self.rate_boost // (2000 + self._update_count)
            for i in range(input_count):
                delta: cython.longlong = (error * self._inputs[i] + (1 << 21)) >> 22
                self._weights[vote_row + i] += delta
                self._weights[confidence_row + i] += delta
                self._weights[selector_row + i] += delta
                self._weights[self._weight_indices[i]] += delta
        self._update_counters(bit)
        return bit

    def _load_counters(self, value: cython.int, kind: cython.int, bank_offset: cython.int) -> None:
        """Set the counters' inputs. Their contexts are the same for every live `value`."""
        i: cython.int
        equal_mask: cython.ulonglong = 0
        dead_mask: cython.ulonglong = 0
        for i in range(12):
            equal_mask = 2 * equal_mask + (self.neighbors[i] == value)
            dead_mask = 2 * dead_mask + (self.neighbors[i] == 0)
        for i in range(3):
            key: cython.ulonglong = (equal_mask << 12) + (dead_mask if i else 0)
            key = ((key & 0xFC0FC0 if i == 1 else key) << 10) + 4 * kind + i
            self._counter_indices[i] = ((key * HASH_MULTIPLIER) & UINT64_MASK) >> 48
            hit_count: cython.int = self._counters[self._counter_indices[i]] >> 8
            miss_count: cython.int = self._counters[self._counter_indices[i]] & 255
            index: cython.int = FIRST_CONTEXT_INPUT + self._context_count + i
            self._inputs[index] = self._log_table[hit_count] - self._log_table[miss_count]
            bucket: cython.int = 3 * min(hit_count, 2) + min(miss_count, 2)
            self._weight_indices[index] = bank_offset + bucket * INPUT_COUNT + index

    def _update_counters(self, bit: cython.int) -> None:
        i: cython.int
        for i in range(self._counter_count):
            counter: cython.int = self._counters[self._counter_indices[i]]
            if (counter >> (8 * bit)) & 255 == 255:
                counter -= (counter >> 1) & 0x7F7F
            self._counters[self._counter_indices[i]] = counter + (1 << (8 * bit))

    def _update_slots(self, value: cython.ulonglong) -> None:
        """Increment the count of `value` in each slot, and move its entry to the front."""
        i: cython.int
        for i in range(self._context_count):
            slot: cython.ulonglong = self._slots[i]
            entry_0: cython.ulonglong = slot & 0xFFFF
            entry_1: cython.ulonglong = (slot >> 16) & 0xFFFF
            entry_2: cython.ulonglong = (slot >> 32) & 0xFFFF
            if (entry_0 >> 8) != value:
                if (entry_1 >> 8) == value and entry_1:
                    entry_0, entry_1 = entry_1, entry_0
                else:
                    entry_2 = entry_2 if (entry_2 >> 8) == value else value << 8
                    entry_0, entry_1, entry_2 = entry_2, entry_0, entry_1
            if (entry_0 & 255) == 255:
                entry_0 = _halve_count(entry_0)
                entry_1, entry_2 = _halve_count(entry_1), _halve_count(entry_2)
            slot = (slot >> 48 << 48) | (entry_2 << 32) | (entry_1 << 16) | (entry_0 + 1)
            self._hash_table[self._slot_indices[i]] = slot


def _halve_count(entry: cython.ulonglong) -> cython.ulonglong:
    return entry - ((entry & 255) >> 1)
