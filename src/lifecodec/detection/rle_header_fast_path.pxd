from lifecodec.text.scans cimport has_only_rle_cells

cdef Py_ssize_t find_standard_header_end(bytes data, Py_ssize_t offset) noexcept
cdef tuple parse_standard_header(bytes data, Py_ssize_t offset, Py_ssize_t end)
