cimport cython

from lifecodec.text.scans cimport count_line_ends, has_control_characters, is_normalized, skip_comments


@cython.final
cdef class LineBuffer:
    cdef readonly bytes head
    cdef public bytes data
    cdef public Py_ssize_t pos
    cdef readonly long long window_start
    cdef readonly list corrupt_ranges
    cdef object _chunks, _aligned_chunks
    cdef list _lookahead
    cdef bint _is_exhausted, _may_be_corrupt
    cdef Py_ssize_t _counted_offset
    cdef long long _counted_line

    cpdef bint has_data(self) except -1
    cpdef bint extend_window(self) except -1
    cpdef void read_ahead(self, Py_ssize_t size) except *
    cpdef Py_ssize_t find_first_row(self) except -1
    cpdef Py_ssize_t find_line_end(self) except -1
    cdef bint is_at_long_line(self) except -1
    cpdef void check_line(self) except *
    cpdef bytes readline(self)
    cpdef Py_ssize_t skip_empty_lines(self) except -1
    cpdef long long get_line_number(self, Py_ssize_t offset) noexcept
    cdef bytes _read_lines(self)
    cdef void _record_corruption(self, Py_ssize_t start) except *

cpdef LineBuffer make_buffer(data)
