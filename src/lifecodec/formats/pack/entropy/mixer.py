# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Logistic context mixing: predict a bit from its contexts, code it, and update the model.

Logits (log odds) are in units of 1/256, probabilities and weights in units of 1/65536.
"""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.interrupts import allow_interrupts

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
    from lifecodec.formats.pack.entropy.table import LazyTable

# Syntax elements. Each has separate contexts and four weight sets; CELL has all remaining sets.
MODE, FIELD, TEXT, SYMMETRY, CENTER, PREDICTION, MORE_OBJECTS = range(7)
SHAPE_SOURCE, USED_SHAPE, DICTIONARY_SHAPE, TRANSFORM = range(7, 11)
SIDE, GAP, OFFSET_CLASS, LATERAL_OFFSET, STATE, RUN = range(11, 17)
NODE, NODE_REFERENCE, LEAF, NODE_PREDICTION, CELL = range(17, 22)
FIRST_CELL_WEIGHT_SET = 84

# The weight table holds 160 sets of 128 weights, followed by the bias weights.
FIRST_BIAS_INDEX = 20480
COUNTER_COUNT = 4194304
MAX_WEIGHT = 524272
MAX_LOGIT = 2815
_NO_GROUP = 1 << 30


def combine_hash(seed: cython.longlong, value: cython.longlong) -> cython.int:
    """Return a 31-bit hash of `seed` and `value`."""
    digest: cython.longlong = (seed & 0x7FFFFFFF) * 0x2F0B4C47 + (value & 0x7FFFFFFF) + 1
    digest &= 0x7FFFFFFF
    digest = (digest ^ digest >> 15) * 0x2C9277B5 & 0x7FFFFFFF
    return digest ^ digest >> 14


class Mixer:
    """Call `begin_element`, then `add_bias` and `add_context`, then a `code_*` method.

    A bias context has the same meaning in every pattern, and selects a weight that the prior
    initializes. Any other context selects an adaptive counter, which is initially empty.
    If `first_secondary_set` is set, each logit has a second weight, from that set plus the number
    of counters that are not empty. There can then be at most 9 contexts and 4 biases.
    """

    def __init__(self, prior: array[int]) -> None:
        self.coder = ArithmeticCoder()
        self.weights = LazyTable(len(prior), prior)
        self.counters = LazyTable(COUNTER_COUNT)
        self._node_group = _NO_GROUP
        self.begin_element(0)
        self.learning_rate = self.bias_rate = self._interrupt_countdown = 0
        self._bias_contexts = allocate_array("i", 12)
        self._contexts = allocate_array("i", 12)
        self._counter_keys = allocate_array("i", 12)
        self._group_offsets = allocate_array("i", 12)
        self._counter_offsets = allocate_array("i", 12)
        self._weight_offsets = allocate_array("i", 24)
        self._inputs = allocate_array("i", 24)
        self.squash_table = allocate_array("i", 2 * MAX_LOGIT + 1)
        self.stretch_table = allocate_array("i", 4096)
        self._counter_rates = allocate_array("i", 64)
        self._count_buckets = allocate_array("i", 64)
        self._build_tables()

    def _build_tables(self) -> None:
        i: cython.int
        scale: cython.longlong = 1 << 30
        exponential: cython.longlong = scale  # e^(-i/256)
        for i in range(MAX_LOGIT + 1):
            self.squash_table[MAX_LOGIT + i] = (scale << 16) // (scale + exponential)
            self.squash_table[MAX_LOGIT - i] = 65536 - self.squash_table[MAX_LOGIT + i]
            exponential = exponential * 1069555701 >> 30
        index: cython.int = 0
        for i in range(4096):
            while self.squash_table[index] < 16 * i + 8:
                index += 1
            self.stretch_table[i] = index - MAX_LOGIT
        for i in range(64):
            self._counter_rates[i] = 65536 // (2 * i + 3)
            self._count_buckets[i] = i if i < 4 else bit_length(i) + 1

    def squash_logit(self, logit: cython.int) -> cython.int:
        """Return the probability that corresponds to `logit`."""
        return self.squash_table[MAX_LOGIT + max(-MAX_LOGIT, min(logit, MAX_LOGIT))]

    def begin_element(self, element: cython.int) -> None:
        self._element = element
        self._bias_count = self._context_count = self.first_secondary_set = 0

    def add_bias(self, context: cython.longlong) -> None:
        index: cython.int = self._bias_count
        self._bias_contexts[index] = combine_hash(32 * self._element + index, context)
        self._bias_count += 1

    def add_context(self, context: cython.longlong) -> None:
        index: cython.int = self._context_count
        self._contexts[index] = combine_hash(32 * self._element + index, context)
        self._context_count += 1
        self._node_group = _NO_GROUP

    def code_flag(self, bit: cython.int) -> cython.int:
        return self.code_bit(bit, 0, 0, 4 * self._element, 0)

    def code_symbol(self, value: cython.int, bit_count: cython.int) -> cython.int:
        """Code `value` as exactly `bit_count` bits."""
        node: cython.int = 1
        shift: cython.int
        for shift in range(bit_count - 1, -1, -1):
            weight_set: cython.int = 4 * self._element + min(bit_count - 1 - shift, 3)
            node = 2 * node + self.code_bit(value >> shift & 1, node, node, weight_set, 0)
        return node - (1 << bit_count)

    def code_unsigned(self, value: cython.longlong, max_value: cython.longlong) -> cython.longlong:
        """Code 0 <= `value` <= `max_value` with a truncated Elias gamma binarization."""
        if max_value < 0:
            raise make_corruption_error()
        first_set: cython.int = 4 * self._element
        length: cython.int = 0
        while (max_value + 1) >> length > 1 and self.code_bit(
            (value + 1) >> length > 1, length, length, first_set + (length > 1), 0
        ):
            length += 1
        prefix: cython.longlong = 1
        node: cython.int = 16 * (4 + length) + 1
        shift: cython.int
        for shift in range(length - 1, -1, -1):
            bit: cython.int = 0
            if (2 * prefix + 1) << shift <= max_value + 1:
                bias_node: cython.int = node if prefix < 16 else 63
                weight_set: cython.int = first_set + 3 - (prefix < 4)
                bit = self.code_bit((value + 1) >> shift & 1, node, bias_node, weight_set, 0)
            prefix = 2 * prefix + bit
            # The low nibble of `node` is a 1 and up to 3 bits. The higher bits hash earlier ones.
            if node & 8:
                node = combine_hash(node, bit) & -16 | 1
            else:
                node = node & -16 | (node & 7) << 1 | bit
        return prefix - 1

    def code_signed(self, value: cython.longlong, max_value: cython.longlong) -> cython.longlong:
        """Code -`max_value` <= `value` <= `max_value` as a magnitude and a sign."""
        magnitude: cython.longlong = self.code_unsigned(abs(value), max_value)
        node: cython.int = -1 - min(magnitude, 9999)
        if magnitude and self.code_bit(value < 0, node, -1, 4 * self._element + 3, 0):
            return -magnitude
        return magnitude

    def _locate_counters(self, node_group: cython.int) -> cython.int:
        """Nodes that differ only in their low nibble form a group, and share a cache line."""
        i: cython.Py_ssize_t
        for i in range(self._context_count):
            key: cython.int = combine_hash(self._contexts[i], node_group)
            index: cython.int = key & (COUNTER_COUNT - 1)
            self._counter_keys[i] = key
            self._group_offsets[i] = (
                index if self.counters.is_flat else self.counters.get_offset(index)
            )
        self._node_group = node_group
        return 0

    def _get_weight_offset(self, index: cython.int) -> cython.int:
        """Avoids a call to `get_offset`, which cannot be inlined across modules."""
        start: cython.int = self.weights.block_offsets[index >> 5]
        return start + (index & 31) if start else self.weights.get_offset(index)

    def code_bit(
        self,
        bit: cython.int,
        node: cython.int,
        bias_node: cython.int,
        weight_set: cython.int,
        extra_input: cython.int,
    ) -> cython.int:
        """Code `bit` at `node` of a binarization tree. `extra_input` is one more logit to mix."""
        self._interrupt_countdown = (self._interrupt_countdown - 1) & 0xFFFF
        if not self._interrupt_countdown:
            allow_interrupts()
        if self.coder.is_binarizer:
            return self.coder.code_bit(bit, 32768)
        if node >> 4 != self._node_group:
            self._locate_counters(node >> 4)
        i: cython.Py_ssize_t
        offset: cython.int
        counter: cython.int
        context_count: cython.Py_ssize_t = self._context_count
        known_count: cython.int = 0
        for i in range(context_count):  # a short loop, so that its cache misses overlap
            offset = self._counter_offsets[i] = self._group_offsets[i] ^ node & 15
            self._inputs[i] = self.counters.values[offset]
        for i in range(context_count):
            offset = self._counter_offsets[i]
            # A counter is a 16-bit probability, a 9-bit key check and a 6-bit update count.
            counter = self.counters.values[offset]
            check: cython.int = self._counter_keys[i] >> 22
            valid_mask: cython.int = -((counter >> 6 & 511 == check) & (counter != 0))
            counter = counter & valid_mask | (1 << 30 | check << 6) & ~valid_mask
            self.counters.values[offset] = self._inputs[i] = counter
        dot_product: cython.longlong = 0
        weight: cython.longlong
        for i in range(context_count):
            counter = self._inputs[i]
            is_known: cython.int = counter & 63 != 0
            known_count += is_known
            logit: cython.int = self.stretch_table[counter >> 19] & -is_known
            index: cython.int = 128 * weight_set + 8 * i + self._count_buckets[counter & 63]
            offset = self._weight_offsets[i] = self._get_weight_offset(index)
            self._inputs[i], weight = logit, self.weights.values[offset] + 16384
            dot_product += weight * logit
        offset = self._get_weight_offset(128 * weight_set + 127)
        self._inputs[context_count], self._weight_offsets[context_count] = extra_input, offset
        weight = self.weights.values[offset] + 16384
        dot_product += weight * extra_input
        logit_count: cython.Py_ssize_t = context_count + 1
        if self.first_secondary_set:
            base: cython.int = 128 * (self.first_secondary_set + known_count)
            for i in range(logit_count):
                # An offset and its index have the same position in their block of 32.
                index = (
                    base
                    + (8 * i & 96 if i < context_count else 96)
                    + (self._weight_offsets[i] & 31)
                )
                offset = self._weight_offsets[logit_count + i] = self._get_weight_offset(index)
                self._inputs[logit_count + i], weight = self._inputs[i], self.weights.values[offset]
                dot_product += weight * self._inputs[i]
            logit_count *= 2
        input_count: cython.Py_ssize_t = logit_count + self._bias_count
        for i in range(logit_count, input_count):
            index = combine_hash(self._bias_contexts[i - logit_count], bias_node) & 65535
            offset = self._weight_offsets[i] = self._get_weight_offset(FIRST_BIAS_INDEX + index)
            dot_product += 256 * self.weights.values[offset]

        probability: cython.int = self.squash_logit(dot_product >> 16)
        bit = self.coder.code_bit(bit, probability)

        error: cython.longlong = (bit << 16) - probability
        gradient: cython.longlong = error * self.learning_rate
        max_weight: cython.longlong = MAX_WEIGHT
        for i in range(logit_count):
            offset = self._weight_offsets[i]
            weight = self.weights.values[offset] + ((gradient * self._inputs[i] + (1 << 19)) >> 20)
            self.weights.values[offset] = max(-max_weight, min(weight, max_weight))
        bias_delta: cython.longlong = (error * 256 * self.bias_rate + (1 << 19)) >> 20
        for i in range(logit_count, input_count):
            offset = self._weight_offsets[i]
            weight = self.weights.values[offset] + bias_delta
            self.weights.values[offset] = max(-max_weight, min(weight, max_weight))
        for i in range(context_count):
            offset = self._counter_offsets[i]
            counter = self.counters.values[offset]
            count: cython.int = counter & 63
            delta: cython.int = (65535 * bit - (counter >> 15)) * self._counter_rates[count] >> 15
            self.counters.values[offset] = counter + 32768 * delta + (count < 63)
        return bit
