from lifecodec.engines.byte_tiles cimport ByteTiles, Word


cdef class GenerationsEngine(ByteTiles):
    cdef Word _last_states

    cpdef int reset(self, rule, long long generation) except -1
    cdef Word compute_next_tile(self, Py_ssize_t tile) except? 1
