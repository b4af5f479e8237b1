cimport cython

from lifecodec.buffers.union_find cimport UnionFind
from lifecodec.shapes.runs cimport Builder, Cursor, Runs


@cython.final
cdef class Islands:
    cdef bint is_hexagonal
    cdef readonly int count
    cdef long long[::1] xs, ys, lengths, populations, lefts, widths, heights, hashes
    cdef int[::1] island_ids, states

    cdef void _connect_runs(self, UnionFind components, int is_triangular, int parity) noexcept
    cdef void _measure_islands(self) noexcept
    cdef int find_run_at(self, long long x, long long y, int hint) noexcept
    cdef int find_run_before(self, long long x, long long y, int hint) noexcept
    cpdef int compute_hashes(self) except -1
    cdef inline long long hash_cell(self, long long x, long long y) noexcept
    cpdef Runs build_runs(self, object run_indices, Builder builder)
