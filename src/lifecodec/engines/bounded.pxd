cimport cython

from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine


@cython.final
cdef class _Span:
    cdef object line, source
    cdef long long x, y, dx, dy, source_x, source_y, source_dx, source_dy
    cdef int length, population
    cdef bint is_expanded
    cdef unsigned char[::1] states

    cdef int update_cells(self, Engine kernel, bint is_joined) except -1


cdef class BoundedEngine(Engine):
    cdef Engine _kernel
    cdef object _kernel_rule, _border
    cdef CellList _cells
    cdef dict _segments, _previous_segments
    cdef set _reachable_segments
    cdef list _spans
    cdef long long _min_x, _min_y, _max_x, _max_y, _x_offset, _steps_until_scan
    cdef int _time_period, _unchanged_steps
    cdef bint _is_joined

    cpdef int reset(self, rule, long long generation) except -1
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cpdef int commit_runs(self) except -1
    cpdef int step(self) except -1
    cpdef int update_bounding_box(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef int set_state(self, long long x, long long y, int state) except -1
    cpdef CellList copy_to(self, CellList cells)
    cpdef long long advance(self, long long generations) except -1

    @cython.final
    cdef inline bint _contains_cell(self, long long x, long long y) noexcept
    cdef int _check_cell(self, long long x, long long y) except -1
    cdef long long _join_edges(self) except -1
    cdef int _clear_border(self) except -1
    cdef int _scan_cells(self) except -1
    cdef int _track_region(self, first, last) except -1
    cdef _track_segment(self, segment)
