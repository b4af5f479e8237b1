from lifecodec.engines.conflicts cimport ConflictResolver
from lifecodec.engines.parts cimport Part, Stepper
from lifecodec.engines.tracker cimport InteractionTracker


cdef class GenericTracker(InteractionTracker):
    cdef Stepper _stepper
    cdef ConflictResolver _resolver
    cdef dict _added_cells, _parts_by_label
    cdef list _live_parts, _edge_parts
    cdef object _edge_index

    cdef reset(self, rule, long long generation, int label_count)
    cdef int add_run(self, long long x, long long y, long long length, int state, int label) except -1
    cdef run_generations(self, long long generations)
    cdef tuple get_envelope(self, int root)
    cdef bint _step_parts(self) except -1
    cdef _index_edge_parts(self)
    cdef _step_group(self, Part part, box_index, list[Part] next_parts)
    cdef list[Part] _merge_group(self, list[Part] group, bint is_bounded)
