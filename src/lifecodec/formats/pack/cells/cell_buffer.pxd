cimport cython

from lifecodec.buffers.bits cimport bit_count

cdef int STRIDE, SEED_INDEX, MAX_INDEX, LIVE, KNOWN, UNSTABLE

cdef int _get_initial_bits(int index) noexcept


@cython.final
cdef class CellBuffer:
    cdef unsigned char[::1] states, is_queued
    cdef int[::1] row_bits, _known_cells
    cdef int _known_count

    cdef int get_index(self, long long x, long long y) noexcept
    cdef int get_x(self, int index) noexcept
    cdef int get_y(self, int index) noexcept
    cdef bint is_known(self, int index) noexcept
    cdef set_state(self, int index, int state)
    cdef int get_window(self, int index, int plane) noexcept
    cdef void clear(self) noexcept
    cdef void _set_bits(self, int index, int plane_mask) noexcept
