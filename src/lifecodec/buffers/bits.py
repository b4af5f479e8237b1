# cython: boundscheck=False, wraparound=False
"""Branchless bit operations on 64-bit words."""

import cython

# Bits 58 to 63 of `_DE_BRUIJN << exponent` are unique to the exponent, and index `_EXPONENTS`.
_DE_BRUIJN = cython.declare(cython.ulonglong, 0x03F79D71B4CB0A89)
_EXPONENTS = cython.declare(cython.uchar[64], [0] * 64)
for _exponent in range(64):
    _EXPONENTS[int(_DE_BRUIJN) << _exponent >> 58 & 63] = _exponent


def bit_count(bits: cython.ulonglong) -> cython.int:
    pair_mask: cython.ulonglong = 0x5555555555555555
    nibble_mask: cython.ulonglong = 0x3333333333333333
    byte_mask: cython.ulonglong = 0x0F0F0F0F0F0F0F0F
    bits -= bits >> 1 & pair_mask
    bits = (bits & nibble_mask) + (bits >> 2 & nibble_mask)
    bits = bits + (bits >> 4) & byte_mask
    bits += bits >> 8
    bits += bits >> 16
    return bits + (bits >> 32) & 127


def count_set_bits(words: cython.ulonglong[::1], word_count: cython.Py_ssize_t) -> cython.longlong:
    """Count the set bits of `words[:word_count]`, in a loop that the C compiler can vectorize."""
    total: cython.longlong = 0
    i: cython.Py_ssize_t
    for i in range(word_count):
        total += bit_count(words[i])
    return total


def count_trailing_zeros(bits: cython.ulonglong) -> cython.int:
    """Return the index of the lowest set bit. `bits` must be nonzero."""
    return _EXPONENTS[(bits & ~(bits - 1)) * _DE_BRUIJN >> 58 & 63]


def bit_length(value: cython.longlong) -> cython.int:
    """Like `int.bit_length`, but return 0 if `value` is negative."""
    bits: cython.ulonglong = max(value, 0)
    bits |= bits >> 1
    bits |= bits >> 2
    bits |= bits >> 4
    bits |= bits >> 8
    bits |= bits >> 16
    return count_trailing_zeros((bits | bits >> 32) + 1)
