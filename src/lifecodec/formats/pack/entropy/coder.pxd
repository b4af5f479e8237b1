cimport cython


@cython.final
cdef class ArithmeticCoder:
    cdef readonly bint is_decoder, is_binarizer
    cdef readonly Py_ssize_t byte_count
    cdef unsigned char[::1] _output
    cdef int[::1] _recording
    cdef Py_ssize_t _recorded_count, _available_count
    cdef bint _is_recording, _is_transcoder
    cdef bytes _input
    cdef long long _low, _range, _code_offset

    cpdef int code_bit(self, int bit, int probability) except? -1
    cdef inline int _record_bit(self, int bit, int probability) except? -1
    cdef _shift_byte(self)
