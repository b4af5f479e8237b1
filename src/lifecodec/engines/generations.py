# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel for Generations rules of range 1."""

from typing import Any

import cython

from lifecodec.engines.byte_tiles import ByteTiles
from lifecodec.rules.model import Rule

# Byte i of `_BIT_BYTES[mask]` is bit i of `mask`.
_BIT_BYTES = cython.declare(cython.ulonglong[256], [0] * 256)
for _mask in range(1, 256):
    _BIT_BYTES[_mask] = _BIT_BYTES[_mask >> 1] << 8 | _mask & 1


class GenerationsEngine(ByteTiles):
    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        transition: Any = rule.transition
        self.state_flags[1] = 1
        self._last_states = _BIT_BYTES[255] * (rule.state_count - 1)
        return self.clear(rule, transition.base_rule)

    def compute_next_tile(self, tile: cython.Py_ssize_t) -> cython.ulonglong:
        """Each cell that changes is incremented, modulo the number of states."""
        live: cython.ulonglong = self.masks[3 * tile]
        dying: cython.ulonglong = self.plane._bits[tile] & ~live
        next_live: cython.ulonglong = self.compute_next_live_mask(tile) & ~dying
        change: cython.ulonglong = next_live ^ live | dying
        if not change:
            return 0
        low_bits: cython.ulonglong = 0x7F7F7F7F7F7F7F7F
        y: cython.int
        for y in range(8):
            word: cython.ulonglong = self.rows[8 * tile + y]
            difference: cython.ulonglong = word ^ self._last_states
            is_kept: cython.ulonglong = (difference & low_bits) + low_bits | difference
            is_kept = (is_kept & ~low_bits) >> 7
            increments: cython.ulonglong = _BIT_BYTES[change >> 8 * y & 255] & is_kept
            self.next_tile[y] = (word & is_kept * 255) + increments
        self.next_tile[8], self.next_tile[9] = next_live, 0
        return change
