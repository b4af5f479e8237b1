cimport cython


@cython.final
cdef class LazyTable:
    cdef readonly int size, block_count
    cdef int[::1] values, block_offsets, _allocated_blocks
    cdef bint is_flat
    cdef short[::1] _prior

    cdef int get_offset(self, int index) except? -1
    cpdef int get_value(self, int index) except? -1
    cdef set_value(self, int index, int value)
    cpdef reset(self)
    cdef int _allocate_block(self, Py_ssize_t block) except? -1
