cimport cython

from lifecodec.engines.byte_tiles cimport ByteTiles, Word, find_nonzero_bytes


cdef class DecisionTreeEngine(ByteTiles):
    cdef object _tree
    cdef int[::1] _nodes
    cdef unsigned char[::1] _flat_entries
    cdef int _depth, _root
    cdef Word[10] _packed_rows
    cdef int[9] _cell_offsets

    cpdef int reset(self, rule, long long generation) except -1
    cdef Word compute_next_tile(self, Py_ssize_t tile) except? 1
    @cython.final
    cdef inline Word _pack_row(self, Py_ssize_t tile, Py_ssize_t y) noexcept
    @cython.final
    cdef inline Word _get_word(self, Py_ssize_t neighbor_index, Py_ssize_t row) noexcept
    @cython.final
    cdef inline Word _look_up_row(self, Py_ssize_t tile, Py_ssize_t y) except? 0xFF
    @cython.final
    cdef inline Word _traverse_row(self, Py_ssize_t start) except? 0xFF
    cdef int _add_path(self, Py_ssize_t start) except -1
