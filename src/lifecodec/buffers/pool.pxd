cimport cython


@cython.final
cdef class ObjectPool:
    cdef object _factory
    cdef list _available

    cpdef acquire(self)
    cpdef int release(self, item) except -1
