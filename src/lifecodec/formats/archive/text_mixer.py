# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Two-layer logistic mixing of bit histories, for text.

Logits are in units of 1/256, and probabilities in units of 1/65536. The first layer's inputs and
weights have 16 bits, so that its loops are vectorized.
"""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.formats.pack.entropy.table import allocate_large_table
from lifecodec.interrupts import allow_interrupts

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
    from lifecodec.formats.pack.entropy.mixer import Mixer, combine_hash


class TextMixer:
    """Set the 11 `contexts`, call `select_group`, and then `code_bit` for each bit of the group.

    A context selects a slot: a 15-bit probability, an 8-bit key check, and a history, which is a
    1 followed by up to 7 bits. A history selects a map entry: a 22-bit probability and a count.
    """

    def __init__(self, coder: ArithmeticCoder) -> None:
        if not cython.compiled:
            self.contexts, self._keys, self._slots = [0] * 11, [0] * 11, [0] * 11
            self._inputs, self._logits, self._rows = [0] * 24, [0] * 3, [0] * 3
        mixer: Mixer = Mixer(allocate_array("h", 1))
        self._squash_table, self._stretch_table = mixer.squash_table, mixer.stretch_table
        self._coder, self._bit_count = coder, 0
        self._table = allocate_large_table(1 << 22)
        self._maps = array("i", [1 << 29]) * (2 * 11 * 256)
        self._weights = array("h", [1500]) * (24 * 800)  # in units of 1/16384
        self._final_weights = array("i", [65536 // 3]) * 6
        self._map_rates, self._slot_rates = allocate_array("i", 256), allocate_array("i", 256)
        i: cython.int
        for i in range(256):
            self._map_rates[i] = 65536 // (2 * i + 3)
            self._slot_rates[i] = 65536 // (2 * bit_length(i) + 1) if i < 128 else 2048

    def select_group(self, group: cython.int) -> None:
        """The slots of one context and `group` share a cache line."""
        i: cython.Py_ssize_t
        for i in range(11):
            self._keys[i] = combine_hash(self.contexts[i] + (16 * group + i) * 0x3D4D51, 0)

    def code_bit(
        self,
        bit: cython.int,
        node: cython.int,
        kind: cython.int,
        first_set: cython.int,
        second_set: cython.int,
        match_input: cython.int,
    ) -> cython.int:
        """The ranges are: `node` < 16, `kind` < 2, `first_set` < 256 and `second_set` < 512."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        self._bit_count += 1
        if not self._bit_count & 0xFFFF:
            allow_interrupts()
        known_count: cython.int = self._load_inputs(node, kind)
        self._inputs[22], self._inputs[23] = match_input, 256
        self._rows[0], self._rows[1] = 24 * first_set, 24 * (256 + second_set)
        self._rows[2] = 24 * (768 + 12 * kind + known_count)
        total: cython.longlong = 0
        for j in range(3):
            row: cython.Py_ssize_t = self._rows[j]
            dot_product: cython.int = 0
            for i in range(24):
                dot_product += self._inputs[i] * self._weights[row + i]
            logit: cython.longlong = max(-2815, min(dot_product >> 14, 2815))
            self._logits[j] = logit
            total += logit * self._final_weights[3 * kind + j]
        probability: cython.int = self._squash_table[2815 + max(-2815, min(total >> 16, 2815))]
        bit = self._coder.code_bit(bit, probability)
        if abs((bit << 16) - probability) >= 700:
            self._update_weights(bit, kind, (bit << 16) - probability)
        self._update_slots(bit, node, kind)
        return bit

    def _load_inputs(self, node: cython.int, kind: cython.int) -> cython.int:
        """Return the number of contexts that have occurred before."""
        i: cython.Py_ssize_t
        for i in range(11):  # a short loop, so that its cache misses overlap
            self._slots[i] = self._table[(self._keys[i] ^ node) & 0x3FFFFF]
        known_count: cython.int = 0
        for i in range(11):
            slot: cython.int = self._slots[i]
            check: cython.int = self._keys[i] >> 23
            valid_mask: cython.int = -((slot >> 8 & 255 == check) & (slot != 0))
            slot = self._slots[i] = slot & valid_mask | (1 << 30 | check << 8 | 1) & ~valid_mask
            known_count -= valid_mask
            entry: cython.int = self._maps[256 * (11 * kind + i) + (slot & 255)]
            self._inputs[2 * i] = self._stretch_table[entry >> 18] & valid_mask
            self._inputs[2 * i + 1] = self._stretch_table[slot >> 19] & valid_mask
        return known_count

    def _update_weights(self, bit: cython.int, kind: cython.int, error: cython.longlong) -> None:
        """The limit of 30,000 keeps a dot product within 31 bits."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        rate: cython.int = 90 + 36000 // (1024 + (self._bit_count >> 6))
        for j in range(3):
            logit: cython.int = self._logits[j]
            final_weight: cython.int = self._final_weights[3 * kind + j]
            final_weight += (6 * error * logit + (1 << 19)) >> 20
            self._final_weights[3 * kind + j] = max(-(1 << 20), min(final_weight, 1 << 20))
            gradient: cython.short = ((bit << 16) - self._squash_table[2815 + logit]) * rate >> 8
            row: cython.Py_ssize_t = self._rows[j]
            for i in range(24):
                delta: cython.short = self._inputs[i] * gradient >> 16
                weight: cython.short = self._weights[row + i] + ((delta + 1) >> 1)
                self._weights[row + i] = max(-30000, min(weight, 30000))

    def _update_slots(self, bit: cython.int, node: cython.int, kind: cython.int) -> None:
        i: cython.Py_ssize_t
        for i in range(11):
            slot: cython.int = self._slots[i]
            history: cython.int = slot & 255
            index: cython.Py_ssize_t = 256 * (11 * kind + i) + history
            entry: cython.int = self._maps[index]
            error: cython.longlong = (bit << 22) - bit - (entry >> 8)
            entry += 256 * (error * self._map_rates[entry & 255] >> 15)
            self._maps[index] = entry + (entry & 255 < 255)
            delta: cython.int = (32767 * bit - (slot >> 16)) * self._slot_rates[history] >> 15
            history = (2 * history + bit) & 255 | history & 128
            self._table[(self._keys[i] ^ node) & 0x3FFFFF] = (slot & -256) + 65536 * delta + history
