cimport cython


@cython.final
cdef class UnionFind:
    cdef int[::1] parents

    cdef int find_root(self, int item) noexcept
    cdef void merge_sets(self, int item_a, int item_b) noexcept
