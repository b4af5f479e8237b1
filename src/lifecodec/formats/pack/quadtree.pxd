cimport cython

cimport lifecodec.formats.pack.entropy.mixer as elements
from lifecodec.formats.pack.entropy.mixer cimport Mixer, combine_hash
from lifecodec.formats.pack.entropy.table cimport LazyTable

cdef int EMPTY_CHILD, NEW_CHILD, REFERENCED_CHILD


@cython.final
cdef class TreeCoder:
    cdef Mixer _mixer
    cdef LazyTable _successors
    cdef int[::1] _children, _child_counts, _node_counts, _last_references, _keys, _candidates

    cdef void _compute_keys(self, int level) noexcept
    cdef _append_child(self, int level, int node_id)
    cdef int _code_child(self, int level, int node_id) except? -1
    cdef _begin_element(self, int element, int context)
