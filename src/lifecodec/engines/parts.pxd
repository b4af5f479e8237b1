cimport cython

from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine


@cython.final
@cython.no_gc
cdef class Shape:
    cdef long long[::1] cells
    cdef long long population, width, height
    cdef bytes key

    cdef _set_cells(self, cells, long long width, long long height)


@cython.final
@cython.no_gc
cdef class Part:
    cdef Shape shape, next_shape
    cdef long long x, y, next_x, next_y
    cdef int label
    cdef bint is_dirty, is_grouped
    cdef tuple box, envelope

    cdef int apply_successor(self) except -1
    cdef int extend_envelope(self, object box) except -1


cpdef Part merge_parts(int label, list[Part] parts)


@cython.final
cdef class Stepper:
    cdef object rule, _unbounded_rule
    cdef long long radius, generation, cost, left, top, right, bottom
    cdef long long _cache_size, _dx, _dy, _time_period, _parity_mask, _parity_offset
    cdef Engine _engine, _unbounded_engine, _bounded_engine
    cdef CellList result
    cdef list _caches

    cdef bint is_near_edge(self, Part part, long long margin) noexcept
    cdef int begin_step(self, long long x, long long y, bint is_bounded) except -1
    cdef int add_cell(self, long long x, long long y, int state) except -1
    cdef int add_part(self, Part part) except -1
    cdef bint finish_step(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef CellList export_result(self)
    cdef int compute_successor(self, Part part) except -1
    cdef tuple _simulate_part(self, Part part, bint is_bounded)
