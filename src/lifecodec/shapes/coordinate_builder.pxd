cimport cython

from lifecodec.shapes.runs cimport Builder, Runs

cdef long long MAX_EXTENT


@cython.final
cdef class UnsortedWords:
    cdef long long[::1] keys
    cdef unsigned long long[::1] bits
    cdef Py_ssize_t count
    cdef Py_ssize_t _descent_count
    cdef object _key_array, _bit_array

    cdef int add_word(self, long long major_key, long long minor_key, unsigned long long bits) except -1
    cdef void sort(self)
    cdef Runs build(self, Builder builder)
    cdef void _grow_arrays(self, Py_ssize_t word_count)
    cdef void _bucket_sort(self)
