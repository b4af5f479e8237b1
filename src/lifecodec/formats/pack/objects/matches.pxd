cimport cython

cimport lifecodec.shapes.transforms as transforms
cimport lifecodec.formats.pack.objects.object_graph as object_graph
from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.cells.dictionary cimport GROUP, ShapeDictionary
from lifecodec.formats.pack.entropy.mixer cimport PREDICTION, Mixer, combine_hash
from lifecodec.formats.pack.entropy.table cimport LazyTable
from lifecodec.formats.pack.objects.object_graph cimport HISTORY, PARENT, SHAPE, X, Y
from lifecodec.formats.pack.objects.object_queue cimport ObjectQueue
from lifecodec.shapes.transforms cimport transform_x, transform_y

cdef int EXHAUSTED_SCORE


@cython.final
cdef class ObjectMatchModel:
    cdef Mixer _mixer
    cdef ShapeDictionary _shapes
    cdef object_graph.ObjectGraph _graph
    cdef ObjectQueue _queue
    cdef readonly LazyTable hash_table
    cdef LazyTable _rejected_keys, _penalties
    cdef int[::1] _stack, _keys, _key_transforms, _candidates, _predictions
    cdef int _stack_size, last_id, miss_hash, _miss_source, _miss_dx, _miss_dy, _current_id
    cdef int _hit_count, _miss_count, _candidate_count, _source, _dx, _dy, _match_type, _history
    cdef int _confirmed_count, _rejected_count

    cdef begin_pattern(self)
    cdef add_object(self, long long x, long long y, int oriented_id, int parent)
    cdef add_literal(self, long long x, long long y, int oriented_id)
    cdef visit_objects(self)
    cdef int _get_field(self, int object_id, int field) noexcept
    cdef _set_source(self, int source, int dx, int dy)
    cdef _visit_object(self, int object_id)
    cdef int _compute_keys(self) noexcept
    cdef void _compute_key(self, int slot, int neighbor, int depth) noexcept
    cdef long long _hash_neighbor(self, int transform, long long x, long long y, int oriented_id) noexcept
    cdef _find_candidates(self, int slot)
    cdef _add_candidate(self, int source, int dx, int dy, int match_type)
    cdef _apply_candidates(self)
    cdef _apply_match(self, int source, int dx, int dy, int match_type)
    cdef int _collect_predictions(self) except? -1
    cdef _apply_prediction(self, int index, int remaining_count)
    cdef int _code_hit_flag(self, int index, int neighbor_hash, int remaining_count) except? -1
