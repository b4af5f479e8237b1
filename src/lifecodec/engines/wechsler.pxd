cimport cython

from lifecodec.buffers.bits cimport bit_count
from lifecodec.engines.cells cimport CellList

cpdef long long bound_code_length(CellList cells) noexcept


@cython.final
cdef class WechslerEncoder:
    cdef int[::1] _xs, _ys, _ends, _strips
    cdef unsigned char[::1] _code, _best_code
    cdef bytearray _best_buffer
    cdef Py_ssize_t _cell_count, _bucket_count, _best_length
    cdef long long[8] _code_lengths

    cdef void reset(self) noexcept
    cdef int add_phase(self, CellList cells) except -1
    cdef int measure_phase(self, CellList cells) except -1
    cdef long long get_trimmed_length(self, CellList cells, int transform) noexcept
    cdef str get_trimmed_code(self, CellList cells, int transform)
    cdef str get_best_code(self)
    cdef void _sort_cells(self, CellList cells, int transform) noexcept
    cdef void _measure_codes(self, CellList cells, int transform) noexcept
    cdef int _write_code(self, CellList cells, int transform) except -1
