cimport cython

from lifecodec.buffers.bits cimport count_trailing_zeros
from lifecodec.engines.byte_tiles cimport ByteTiles, Word


cdef class VariantEngine(ByteTiles):
    cdef bytes _table, _successors
    cdef int _neighbor_mask
    cdef bint _is_investigator

    cpdef int reset(self, rule, long long generation) except -1
    cdef Word compute_next_tile(self, Py_ssize_t tile) except? 1
    @cython.final
    cdef inline int _compute_super_state(self, int offset, int state, int neighbor_states) noexcept
    @cython.final
    cdef inline int _compute_investigator_state(self, int offset, int state, int neighbor_states) noexcept
    @cython.final
    cdef inline int _apply_table(self, int offset, int live_states) noexcept
