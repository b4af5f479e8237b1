cimport cython

from lifecodec.buffers.bits cimport count_trailing_zeros
from lifecodec.buffers.sink cimport ByteSink

cdef long long MAX_EXTENT
cdef int STEP_CAPACITY, NEXT_ROW


@cython.final
cdef class Runs:
    cdef readonly bytes records
    cdef readonly long long width, height, population, count, first_x
    cdef readonly int max_state


@cython.final
cdef class Cursor:
    cdef long long[256] xs, ys, lengths
    cdef int[256] states
    cdef bytes _records
    cdef Py_ssize_t _offset, _end_offset
    cdef long long x, y

    cdef void reset(self, Runs runs) noexcept
    cdef bint is_at_start(self) noexcept nogil
    cdef int read_block(self) noexcept nogil


@cython.final
cdef class Builder:
    cdef long long[1026] step_counts
    cdef int[1026] step_kinds
    cdef readonly long long left, top, max_x, y
    cdef readonly object limits
    cdef ByteSink _sink
    cdef Py_ssize_t _offset, _record_offset
    cdef int _step_count, _state, _max_state
    cdef long long _x, _run_end, _run_y, _dx, _dy, _length, _first_x, _right
    cdef long long _population, _run_count, _max_run_count, _queue_x, _queue_y
    cdef bint _has_runs

    cdef int set_limits(self, limits) except -1
    cpdef reset(self)
    cdef int apply_steps(self, int step_count) except -1 nogil
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cdef int add_bits(self, long long x, long long y, unsigned long long bits) except -1
    cdef inline Py_ssize_t _seek_row(self, long long y) except -1
    cpdef Runs finish(self)
    cdef inline int _append_run(self, long long length, int state) except -1 nogil
    cdef Py_ssize_t _append_two_state_runs(self, ByteSink sink, Py_ssize_t i, int state) noexcept nogil
    cdef Py_ssize_t _append_multistate_runs(self, ByteSink sink, Py_ssize_t i) noexcept nogil
