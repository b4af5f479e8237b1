cimport cython

from lifecodec.buffers.union_find cimport UnionFind
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.parts cimport Part, Shape, Stepper, merge_parts


@cython.final
cdef class ConflictResolver:
    cdef Stepper _stepper
    cdef UnionFind _label_sets
    cdef long long[::1] _xs, _ys, _nearby_slots
    cdef int[::1] _labels, _claims, _roots, _isolated_states
    cdef unsigned char[::1] _states, _next_states
    cdef Py_ssize_t _slot_mask, _root_count, _conflict_count, _nearby_count
    cdef int _pass_index
    cdef bint _is_bounded, _allows_ambiguous, _has_stale_labels

    cdef list[Part] merge_interacting(self, list[Part] parts, UnionFind label_sets, bint is_bounded)
    cdef _allocate_table(self, Py_ssize_t capacity)
    cdef inline Py_ssize_t _find_slot(self, long long x, long long y) noexcept
    cdef inline Py_ssize_t _insert_cell(self, long long x, long long y) noexcept
    cdef void _insert_part(self, Part part) noexcept
    cdef _load_joint_step(self, list[Part] parts)
    cdef list[Part] _regroup_parts(self, list[Part] parts)
    cdef bint _resolve_conflicts(self, list[Part] parts) except -1
    cdef int _resolve_conflict(self, long long x, long long y) except -1
    cdef int _collect_nearby_cells(self, long long x, long long y) except -1
    cdef bint _is_selected(self, Py_ssize_t slot, int root_mask) noexcept
    cdef int _evaluate_cell(self, long long x, long long y, int root_mask) except -1
    cdef bint _is_consistent(self, long long x, long long y, int root_count, int merge_mask) except -1
