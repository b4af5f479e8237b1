cdef Py_ssize_t count_line_ends(bytes data, Py_ssize_t start, Py_ssize_t end) noexcept
cdef bint is_normalized(bytes data) noexcept
cdef bint has_control_characters(bytes data) noexcept
cdef bint has_only_rle_cells(bytes data) noexcept
cpdef Py_ssize_t skip_comments(bytes data, Py_ssize_t offset) except -1
cdef bint is_grid_row(bytes data, Py_ssize_t offset, bytes alphabet, bint has_counts) noexcept
