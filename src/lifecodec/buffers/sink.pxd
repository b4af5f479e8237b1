cdef class ByteSink:
    cdef unsigned char[20480] buffer
    cdef readonly Py_ssize_t flush_threshold
    cdef object _stream, _limits
    cdef unsigned char[::1] _staging
    cdef Py_ssize_t _staged_size, _staging_capacity

    cpdef Py_ssize_t flush(self, Py_ssize_t size) except -1
    cdef Py_ssize_t stage(self, Py_ssize_t size) except -1 nogil
    cpdef write(self, data)
    cdef void clear(self) noexcept
    cpdef bytes getvalue(self, Py_ssize_t size=*)
    cdef Py_ssize_t put_decimal(self, Py_ssize_t offset, long long value) noexcept nogil
    cdef Py_ssize_t put_repeated(self, Py_ssize_t offset, long long count, unsigned char byte) except -1
