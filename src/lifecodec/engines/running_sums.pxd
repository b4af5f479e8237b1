cimport cython


@cython.final
cdef class RunningSums:
    cdef unsigned char[::1] states, flags
    cdef Py_ssize_t stride, term_count
    cdef object _neighborhood
    cdef Py_ssize_t _radius, _padding, _capacity
    cdef long long _positive_sum, _negative_sum, _count_span
    cdef int _count_size, _direction_count
    cdef bint _is_triangular, _has_state_weights
    cdef int[8] _directions
    cdef int[256] _state_weights
    cdef int[3] _term_starts, _interval_starts
    cdef int[::1] _terms
    cdef long long[::1] _intervals
    cdef unsigned char[::1] _bytes
    cdef unsigned short[::1] _shorts
    cdef unsigned int[::1] _ints

    cdef int set_transition(self, transition, Py_ssize_t max_side) except -1
    cdef int _set_neighborhood(self, neighborhood, Py_ssize_t max_side) except -1
    cdef void compute_flags(self, Py_ssize_t height, int phase, int parity) noexcept
