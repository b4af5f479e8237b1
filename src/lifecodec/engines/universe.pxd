cimport cython

from lifecodec.buffers.bits cimport bit_length, count_set_bits, count_trailing_zeros
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.shapes.coordinate_builder cimport UnsortedWords
from lifecodec.shapes.runs cimport Builder, Runs

ctypedef unsigned long long Word


cdef class Universe(Engine):
    cdef bytes _table
    cdef tuple _tables
    cdef int[18] _neighbor_counts, _totalistic_states, _lookup_states
    cdef int[2] _term_ends
    cdef int _phase, _ignored_cells
    cdef Word _diagonal_mask
    cdef bint _is_life, _is_alternating
    cdef int _tile_count, _capacity, _active_count, _occupied_count
    cdef unsigned long long[::1] _bits, _changes, _envelopes
    cdef long long[::1] _xs, _ys
    cdef int[::1] _neighbors, _buckets, _next_in_bucket
    cdef int[::1] _active_tiles, _changed_tiles, _occupied_tiles, _flags

    cpdef int reset(self, rule, long long generation) except -1
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cpdef int commit_runs(self) except -1
    cpdef int step(self) except -1
    cpdef int update_bounding_box(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef int set_state(self, long long x, long long y, int state) except -1
    cpdef CellList copy_to(self, CellList cells)

    @cython.final
    cdef inline int add_live_run(self, long long x, long long y, long long length) except -1
    cdef int count_neighborhood(self, long long x, long long y) noexcept
    cdef int fill_envelope(self) except -1
    @cython.final
    cdef inline Word _compute_next_tile(self, int tile) noexcept
    @cython.final
    cdef inline Word apply_rule(
        self, Word nw, Word north, Word ne, Word w, Word center, Word e, Word sw, Word south, Word se
    ) noexcept
    @cython.final
    cdef inline int _set_phase(self, int phase) except -1
    cdef int _switch_table(self) except -1
    cdef int _find_corner_masks(self) except -1
    cdef int _group_transitions(self, int phase) except -1
    cdef int _apply_changes(self, int change_count) except -1
    @cython.final
    cdef inline int _flip_cells(self, int tile, Word change) except -1
    @cython.final
    cdef inline int _activate_tile(self, int active_count, int tile, int direction, int flag) except -1
    @cython.final
    cdef inline int _hash_tile(self, long long x, long long y) noexcept
    @cython.final
    cdef inline int _find_tile(self, long long x, long long y) noexcept
    cdef int _add_tile(self, long long x, long long y) except -1
    cdef _grow_arrays(self)
