cimport cython


@cython.final
cdef class MinHeap:
    cdef long long[::1] keys
    cdef int[::1] values
    cdef readonly Py_ssize_t size

    cdef push_entry(self, long long key, int value)
    cdef pop_min(self)
    cdef void replace_min(self, long long key, int value) noexcept
