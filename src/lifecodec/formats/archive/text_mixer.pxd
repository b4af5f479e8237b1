cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.formats.pack.entropy.mixer cimport Mixer, combine_hash


@cython.final
cdef class TextMixer:
    cdef ArithmeticCoder _coder
    cdef int[11] contexts, _keys, _slots
    cdef short[24] _inputs
    cdef int[3] _logits, _rows
    cdef int[::1] _squash_table, _stretch_table, _table, _maps, _final_weights
    cdef int[::1] _map_rates, _slot_rates
    cdef short[::1] _weights
    cdef int _bit_count

    cdef void select_group(self, int group) noexcept
    cdef int code_bit(self, int bit, int node, int kind, int first_set, int second_set, int match_input) except -1
    cdef inline int _load_inputs(self, int node, int kind) noexcept
    cdef inline void _update_weights(self, int bit, int kind, long long error) noexcept
    cdef inline void _update_slots(self, int bit, int node, int kind) noexcept
