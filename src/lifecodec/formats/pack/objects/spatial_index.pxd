cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.mixer cimport combine_hash


@cython.final
cdef class ObjectIndex:
    cdef int[::1] records, _hash_table
    cdef readonly int object_count
    cdef unsigned char[::1] _removal_flags
    cdef int _nearest_id, _hash_mask
    cdef long long _min_distance

    cdef int find_object(self, long long x, long long y, int oriented_id) noexcept
    cdef void remove_object(self, int object_id) noexcept
    cdef int find_nearest(self, long long x, long long y) noexcept
    cdef long long _get_sort_key(self, int object_id, int axis) noexcept
    cdef void _build_subtree(self, int start, int stop, int axis) noexcept
    cdef bint _search_subtree(
        self, int start, int stop, int axis, long long u, long long v, long long min_du, long long min_dv
    ) noexcept
