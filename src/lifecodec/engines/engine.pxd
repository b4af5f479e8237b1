from lifecodec.engines.cells cimport CellList
from lifecodec.shapes.runs cimport Cursor, Runs


cdef class Engine:
    cdef readonly object rule
    cdef readonly long long population, flip_count, left, top, width, height
    cdef long long origin_x, origin_y
    cdef Cursor _cursor
    cdef Py_ssize_t _mismatch_index

    cpdef int reset(self, rule, long long generation) except -1
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cpdef int commit_runs(self) except -1
    cpdef int step(self) except -1
    cpdef int update_bounding_box(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef int set_state(self, long long x, long long y, int state) except -1
    cpdef CellList copy_to(self, CellList cells)

    cpdef int load_runs(self, Runs runs, rule, tuple placement) except -1
    cpdef long long advance(self, long long generations) except -1
    cdef bint is_translation_of(self, CellList cells) except -1
    cdef bint has_cells(self, CellList cells, long long left, long long top) noexcept
    cdef int prepare_cells(self, CellList cells) except -1
