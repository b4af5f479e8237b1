cimport cython

from lifecodec.shapes.runs cimport STEP_CAPACITY, NEXT_ROW, Builder


@cython.final
cdef class SymbolDecoder:
    cdef unsigned char[::1] symbols
    cdef readonly Py_ssize_t error_index
    cdef Builder _builder
    cdef int _step, _state
    cdef long long _value
    cdef double _chunk_count
    cdef bint _is_size_checked, _is_piece

    cdef void reserve(self, Py_ssize_t size) except *
    cdef int parse(self, Py_ssize_t start, Py_ssize_t size, Builder builder) except -1
    cdef int _parse_rows(self, Py_ssize_t i, Py_ssize_t size, Builder builder) except -1 nogil
    cdef bint _is_zero_padding(self, Py_ssize_t i, Py_ssize_t size) noexcept nogil
    cdef Py_ssize_t _parse_chunk_pairs(self, Py_ssize_t i, Builder builder) noexcept nogil
    cdef Py_ssize_t _parse_digits(self, Py_ssize_t i, Builder builder) noexcept nogil
    cdef Py_ssize_t _parse_sparse_rows(self, Py_ssize_t i, Builder builder) noexcept nogil
    cdef Py_ssize_t _parse_repeat(self, Py_ssize_t i, Py_ssize_t size) except -1 nogil
    cdef Py_ssize_t _measure_item(self, Py_ssize_t i, int depth) except -1 nogil
    cdef Py_ssize_t _expand_item(self, Py_ssize_t i) except -1 nogil
    cdef inline Py_ssize_t _parse_number(self, Py_ssize_t i) except -1 nogil
    cdef inline int _parse_count(self, Py_ssize_t i) except -1 nogil
    cdef int _raise_error(self, Py_ssize_t i, str expected) except -1 with gil
