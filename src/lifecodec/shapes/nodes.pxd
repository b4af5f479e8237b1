cimport cython


@cython.final
cdef class NodeTable:
    cdef int[::1] fields
    cdef readonly int count
    cdef int[::1] _first_parents, _slots, _level2_cache, _leaf_nodes
    cdef unsigned long long[::1] _leaf_bits
    cdef object _array
    cdef Py_ssize_t _slot_mask, _used_slot_count
    cdef bint _has_caches

    cpdef int add_node(self, int level, int nw, int ne, int sw, int se) except -1
    cpdef int add_bitmap(self, unsigned long long bits) except -1
    cdef int intern_node(self, int level, int nw, int ne, int sw, int se) except -1
    cdef int _intern_level2(self, unsigned long long bits) except -1
    cdef inline int _intern_level1(self, int bits) except -1
    cdef inline Py_ssize_t _hash_fields(self, int level, int nw, int ne, int sw, int se) noexcept
    cdef inline bint _has_fields(self, Py_ssize_t node, int level, int nw, int ne, int sw, int se) noexcept
    cdef int _check_child(self, int level, Py_ssize_t child) except -1
    cdef int _rehash(self, Py_ssize_t slot_count) except -1
