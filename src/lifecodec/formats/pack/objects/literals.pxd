cimport cython

cimport lifecodec.formats.pack.objects.object_graph as object_graph
cimport lifecodec.formats.pack.entropy.mixer as elements
from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.cells.dictionary cimport RECORD_SIZE, USAGE_INDEX, ShapeDictionary
from lifecodec.formats.pack.cells.shape_coder cimport ShapeCoder
from lifecodec.formats.pack.entropy.mixer cimport Mixer, combine_hash
from lifecodec.formats.pack.objects.object_graph cimport PARENT, SHAPE, ObjectGraph, X, Y
from lifecodec.formats.pack.objects.object_queue cimport ObjectQueue

cdef int FROM_PATTERN, FROM_PRIOR, FROM_CELLS, FROM_COLLECTION


@cython.final
cdef class LiteralCoder:
    cdef Mixer _mixer
    cdef ShapeDictionary _shapes
    cdef ObjectGraph _graph
    cdef ShapeCoder _shape_coder
    cdef int[::1] _used_shapes
    cdef int _used_count, _pattern_id, _scanned_count, _source_history, _gap_history, _last_direction
    cdef int _anchor, _anchor_shape, _edge_hash, _path_hash, _miss_hash
    cdef long long x, y

    cdef begin_pattern(self, bint is_multistate)
    cdef _record_usage(self, int oriented_id)
    cdef bint _is_used(self, int oriented_id) noexcept
    cdef begin_literal(self, int anchor, int miss_hash)
    cdef int _hash_edge(self, int parent, int child) except? -1
    cdef int code_shape(self, ObjectQueue queue, int context) except? -1
    cdef int _code_transform(self, int shape_id, int oriented_id) except? -1
    cdef _begin_element(self, int element, int context)
    cdef code_position(self, ObjectQueue queue, int oriented_id)
