# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The matched run mode of version 3: runs in raster order, predicted by two match models.

It suits patterns that repeat as a sequence and not in two dimensions, whatever their size.
A token is a run as (dy, dx, length, state), as in `lz77`.
"""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.formats.pack.header import code_parameter
from lifecodec.limits import MAX_EXTENT

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.mixer import NODE_PREDICTION, RUN, Mixer, combine_hash
    from lifecodec.shapes.runs import Builder, Cursor, Runs

MAX_WINDOW_BITS = 20
LONG_MATCH_LENGTH = 16
# The fields of a token. Its dx is a ROW_DX in a new row, and otherwise a GAP.
DY, ROW_DX, GAP, LENGTH, STATE = range(5)
# The outcomes of the flag that tests a whole token.
UNTESTED, MISS, HIT = range(3)


class TokenHistory:
    """A ring buffer of tokens, and two matches in it. A match is absent if its distance is 0.

    Match 0 is the longest one found. Match 1 is an earlier match 0, which outlasts mismatches.
    """

    def __init__(self, run_count: cython.longlong) -> None:
        if not cython.compiled:
            self.distances, self.lengths, self.miss_histories = [0, 0], [0, 0], [0, 0]
        size: cython.longlong = 64 << min(bit_length(run_count >> 6), MAX_WINDOW_BITS - 6)
        self.count, self._mask = 0, size - 1
        self._values, self._hashes = allocate_array("q", 4 * size), allocate_array("i", size)
        self._hash_table = allocate_array("i", 4 * size)

    def get_value(self, distance: cython.longlong, index: cython.int) -> cython.longlong:
        return self._values[4 * ((self.count - distance) & self._mask) + index]

    def set_value(self, index: cython.int, value: cython.longlong) -> None:
        self._values[4 * (self.count & self._mask) + index] = value

    def get_hash(self, distance: cython.longlong) -> cython.int:
        return self._hashes[(self.count - distance) & self._mask]

    def append_token(self, token_hash: cython.int) -> None:
        """Complete the token whose values were set, and update the matches."""
        i: cython.int
        for i in range(2):
            distance: cython.longlong = self.distances[i]
            is_hit: cython.int = distance > 0 and self.get_hash(distance) == token_hash
            self.lengths[i] = min(self.lengths[i] + 1, 65535) if is_hit else 0
            self.miss_histories[i] = (2 * self.miss_histories[i] + 1 - is_hit) & 255
        self._hashes[self.count & self._mask] = token_hash
        self.count += 1
        if self.lengths[0] < 2 * LONG_MATCH_LENGTH:
            self._find_matches()

    def _find_matches(self) -> None:
        """Look up the last 1, 2, 4, 8 and 16 tokens, and index the current position under each."""
        key: cython.int = 0
        order: cython.int
        if self.lengths[1] > self.lengths[0] + 1:
            self.distances[0], self.lengths[0] = self.distances[1], self.lengths[1]
            self.miss_histories[0] = self.miss_histories[1]
        for order in range(1, LONG_MATCH_LENGTH + 1):
            key = combine_hash(key, self.get_hash(order))
            if order & (order - 1):
                continue
            slot: cython.int = key & (4 * self._mask + 3)
            distance: cython.longlong = (self.count + 1 - self._hash_table[slot]) & self._mask
            if self._hash_table[slot] and distance:
                length: cython.int = self._measure_match(distance)
                if length > self.lengths[0]:
                    self.distances[0], self.lengths[0], self.miss_histories[0] = distance, length, 0
            self._hash_table[slot] = 1 + (self.count & self._mask)
        is_stale: cython.bint = (self.miss_histories[1] & 15) == 15
        if self.lengths[0] > self.lengths[1] and (is_stale or self.lengths[0] >= LONG_MATCH_LENGTH):
            self.distances[1], self.lengths[1] = self.distances[0], self.lengths[0]
            self.miss_histories[1] = 0

    def _measure_match(self, distance: cython.longlong) -> cython.int:
        length: cython.int
        for length in range(2 * LONG_MATCH_LENGTH):
            if self.get_hash(length + 1) != self.get_hash(length + 1 + distance):
                return length
        return 2 * LONG_MATCH_LENGTH


class MatchedRunCoder:
    """Codes each field as the prediction of a match, a small change, or a literal."""

    def __init__(self, mixer: Mixer) -> None:
        if not cython.compiled:
            self._token, self._last_values, self._last_deltas = [0] * 4, [0] * 5, [0] * 5
        self._mixer = mixer

    def code_runs(self, runs: Runs | None, builder: Builder, max_size: int) -> None:
        """Encode `runs`, or decode into `builder`. Stop early once past `max_size` bytes."""
        mixer: Mixer = self._mixer
        cursor: Cursor = Cursor(Builder().finish() if runs is None else runs)
        count: cython.longlong = 0 if runs is None else runs.count
        count = code_parameter(mixer, 12, count, MAX_EXTENT)
        max_state: cython.int = 1 if runs is None else max(1, runs.max_state)
        max_state = 1 + code_parameter(mixer, 13, max_state - 1, 254)
        if runs is None:
            builder.limits.check_runs(count)
        self._history = TokenHistory(count)
        size_limit: cython.longlong = max_size
        x: cython.longlong = 0
        y: cython.longlong = 0
        row_start: cython.longlong = 0
        i: cython.longlong
        for i in range(count):
            if runs is not None:
                index: cython.int = i & 255
                if not index:
                    if mixer.coder.byte_count > size_limit:
                        return
                    cursor.read_block()
                self._token[0] = cursor.ys[index] - y
                self._token[1] = cursor.xs[index] - (row_start if self._token[0] else x)
                self._token[2], self._token[3] = cursor.lengths[index], cursor.states[index]
            self._token_hash = self._miss_count = 0
            self._outcome = self._code_repeat_flag()
            dy: cython.longlong = self._code_field(DY, 0, MAX_EXTENT - y)
            if dy:
                x = row_start + self._code_field(ROW_DX, -row_start, MAX_EXTENT - row_start)
            else:
                x += self._code_field(GAP, 0, MAX_EXTENT - x)
            y, row_start = y + dy, x if dy or not i else row_start
            length: cython.longlong = self._code_field(LENGTH, 1, MAX_EXTENT - x)
            state: cython.longlong = self._code_field(STATE, 1, max_state)
            if runs is None:
                builder.add_run(x, y, length, state)
            x += length
            self._history.append_token(self._token_hash)

    def _code_repeat_flag(self) -> cython.int:
        """If match 0 is long, code whether it predicts the token. Return an outcome."""
        history: TokenHistory = self._history
        if history.lengths[0] < LONG_MATCH_LENGTH:
            return UNTESTED
        is_hit: cython.bint = True
        i: cython.int
        for i in range(4):
            is_hit &= self._token[i] == history.get_value(history.distances[0], i)
        key: cython.int = combine_hash(history.get_hash(history.distances[0]), history.get_hash(1))
        self._mixer.begin_element(NODE_PREDICTION)
        self._mixer.add_bias(-1)
        self._mixer.add_context(-bit_length(history.lengths[0]))
        self._mixer.add_context(key)
        self._mixer.add_context(combine_hash(history.distances[0], history.lengths[0]))
        return MISS + self._mixer.code_bit(is_hit, 0, 0, 4 * NODE_PREDICTION + 3, 0)

    def _code_field(
        self, field: cython.int, low: cython.longlong, high: cython.longlong
    ) -> cython.longlong:
        """Code `field` of the current token, whose value is from `low` to `high`."""
        history: TokenHistory = self._history
        index: cython.int = field - (field > ROW_DX)
        value: cython.longlong = self._token[index]
        first: cython.longlong = history.get_value(history.distances[0], index)
        i: cython.int
        if self._outcome == HIT or low == high:
            value = first if self._outcome == HIT else low
        else:
            rejected: cython.int = 0
            second: cython.longlong = history.get_value(history.distances[1], index)
            for i in range(2):
                candidate: cython.longlong = second if i else first
                if not history.distances[i] or (rejected and first == second):
                    continue
                key: cython.int = 2 * (field + 5 * i + 10 * self._outcome) + (first == second)
                key = 4 * key + min(self._miss_count, 3)
                candidate_hash: cython.int = combine_hash(candidate >> 31, candidate) | 1
                self._begin_element(NODE_PREDICTION, combine_hash(field + rejected, candidate_hash))
                self._mixer.add_bias(-2 - min(self._miss_count, 1) - 2 * min(history.lengths[i], 8))
                self._mixer.add_context(combine_hash(key, min(history.lengths[i], 16)))
                self._mixer.add_context(combine_hash(key, history.miss_histories[i]))
                self._mixer.add_context(combine_hash(key, bit_length(abs(candidate))))
                weight_set: cython.int = 4 * NODE_PREDICTION + 1 + (history.lengths[i] > 2)
                if self._mixer.code_bit(value == candidate, 0, 0, weight_set, 0):
                    value = candidate
                    break
                rejected = candidate_hash >> 1 | 1
                self._miss_count += not i
            else:
                value = self._code_literal(field, value, low, high, rejected)
        if not low <= value <= high:
            raise make_corruption_error()
        history.set_value(index, value)
        self._last_deltas[field] = value - self._last_values[field]
        self._last_values[field] = value
        self._token_hash = combine_hash(combine_hash(self._token_hash, value >> 31), value)
        return value

    def _code_literal(
        self,
        field: cython.int,
        value: cython.longlong,
        low: cython.longlong,
        high: cython.longlong,
        rejected: cython.int,
    ) -> cython.longlong:
        """`rejected` is a hash of the last prediction that failed, or 0."""
        last_value: cython.longlong = self._last_values[field]
        max_delta: cython.longlong = abs(last_value) >> 4
        if max_delta > 1:
            delta: cython.longlong = value - last_value
            self._mixer.begin_element(RUN)
            self._mixer.add_bias(-1 - field)
            self._mixer.add_context(32 + field)
            self._mixer.add_context(combine_hash(32 + field, self._last_deltas[field]))
            if self._mixer.code_bit(abs(delta) <= max_delta, -10001, -2, 4 * NODE_PREDICTION, 0):
                return last_value + self._mixer.code_signed(delta, max_delta)
        self._begin_element(RUN, 16 + field)
        self._mixer.add_context(combine_hash(16 + field, rejected))
        if field == ROW_DX:
            return self._mixer.code_signed(value, MAX_EXTENT)
        return low + self._mixer.code_unsigned(value - low, high - low)

    def _begin_element(self, element: cython.int, key: cython.int) -> None:
        """Add `key` as a context: alone, with the token so far, and with 1 and 3 earlier tokens."""
        self._mixer.begin_element(element)
        self._mixer.add_context(key)
        key = combine_hash(key, self._token_hash)
        self._mixer.add_context(key)
        key = combine_hash(key, self._history.get_hash(1))
        self._mixer.add_context(key)
        key = combine_hash(combine_hash(key, self._history.get_hash(2)), self._history.get_hash(3))
        self._mixer.add_context(key)
