from lifecodec.text.line_buffer cimport LineBuffer
from lifecodec.shapes.runs cimport STEP_CAPACITY, NEXT_ROW, Builder
cdef long long MAX_EXTENT

cpdef int scan_cells(LineBuffer buffer, Builder builder) except -1
cdef Py_ssize_t find_zero_count(bytes data, Py_ssize_t start, Py_ssize_t end) noexcept
