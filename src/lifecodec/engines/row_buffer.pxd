cimport cython

ctypedef unsigned long long Word

cdef int ROW_CAPACITY


@cython.final
cdef class Circuit:
    cdef int method, root_node
    cdef int[::1] coefficients, nodes


@cython.final
cdef class RowBuffer:
    cdef Word _padding  # aligns the arrays to 16 bytes
    cdef Word[320] rows, _sums, _carries
    # 320 rows each of false, not center, center and true.
    cdef Word[1280] _center_functions
    # 32 rows for each node. A diagram has 9 variables, and at most 143 other nodes.
    cdef Word[4864] _node_values
    cdef int[10] _coefficient_offsets

    cdef void step(self, Circuit circuit, Py_ssize_t row_count) noexcept
    cdef void _step_moore(self, Py_ssize_t row_count, bint is_life) noexcept
    cdef inline Word _compute_moore_row(self, Py_ssize_t i, bint is_life) noexcept
    cdef inline Word _compute_hexagonal_row(self, Py_ssize_t i, bint has_corners) noexcept
    cdef inline Word _evaluate_polynomial(self, Py_ssize_t i, Word ones, Word twos, Word fours) noexcept
    cdef inline Word _evaluate_terms(self, Py_ssize_t i, int term, Word ones) noexcept
    cdef void _step_diagram(self, Circuit circuit, Py_ssize_t row_count) noexcept
