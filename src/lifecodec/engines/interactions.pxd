cimport cython

from lifecodec.engines.tracker cimport InteractionTracker
from lifecodec.engines.universe cimport Universe


cdef class BinaryTracker(InteractionTracker):
    cdef Universe _universe
    cdef int[::1] _layer_counts, _owners, _is_interior_tile, _layer_offsets, _labels, _updates
    cdef unsigned long long[::1] _masks, _update_masks
    cdef long long[::1] _extents
    cdef Py_ssize_t _tile_count, _slot_count, _update_count, _max_layers
    cdef bint _has_merged, _has_started
    cdef int[100] _halo_labels
    cdef unsigned long long[900] _halo_bits
    cdef unsigned long long[100] _next_bits
    cdef int[9] _roots, _neighborhoods

    cdef reset(self, rule, long long generation, int label_count)
    cdef int add_run(self, long long x, long long y, long long length, int state, int label) except -1
    cdef run_generations(self, long long generations)
    cdef tuple get_envelope(self, int root)
    @cython.final
    cdef int _ensure_capacity(self) except -1
    @cython.final
    cdef Py_ssize_t _allocate_slots(self, Py_ssize_t layer_count) except -1
    @cython.final
    cdef inline int _add_to_layer(self, int tile, int label, unsigned long long mask) except -1
    @cython.final
    cdef inline void _extend_envelope(self, int root, long long x, long long y) noexcept
    @cython.final
    cdef void _merge_labels(self, int label_a, int label_b) noexcept
    @cython.final
    cdef bint _plan_updates(self, bint allow_ambiguous) except -1
    @cython.final
    cdef int _apply_updates(self) except -1
    @cython.final
    cdef inline void _clear_layers(self, Py_ssize_t tile) noexcept
    @cython.final
    cdef inline void _extend_owner_envelope(self, Py_ssize_t tile) noexcept
    @cython.final
    cdef inline int _find_halo_owner(self, Py_ssize_t tile) noexcept
    @cython.final
    cdef inline int _collect_halo_layers(self, Py_ssize_t tile) noexcept
    @cython.final
    cdef unsigned long long _step_layers(self, int tile, int layer_count) noexcept
    @cython.final
    cdef void _resolve_conflict(self, int layer_count, int cell, bint allow_ambiguous) noexcept
    @cython.final
    cdef bint _is_consistent(self, int root_count, int i, int j) noexcept
    @cython.final
    cdef int _get_neighborhood(self, int layer, int cell) noexcept
