cimport cython

from lifecodec.formats.pack.entropy.table cimport LazyTable

cdef int FEATURE_COUNT


@cython.final
cdef class Network:
    cdef readonly LazyTable weights
    cdef public int learning_rate
    cdef int[::1] rows, _row_offsets
    cdef int[32] _activations

    cdef inline int _locate_row(self, Py_ssize_t index) except -1
    cdef int predict_logit(self) except? -1
    cdef void update_weights(self, int error) noexcept
