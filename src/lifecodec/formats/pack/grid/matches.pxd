cimport cython

from lifecodec.formats.pack.grid.tile_grid cimport HASH_MULTIPLIER, UINT64_MASK, TileGrid
from lifecodec.shapes.transforms cimport transform_x, transform_y


@cython.final
cdef class GridMatch:
    cdef TileGrid _grid
    cdef bint is_active
    cdef int predicted_state, row_agreement, hit_streak, miss_count
    cdef int _transform, _xx, _xy, _yx, _yy, _dx, _dy, _miss_history

    cdef void set_source(self, int transform, int x, int y) noexcept
    cdef void set_mapping(self, int transform, int dx, int dy) noexcept
    cdef bint has_same_source(self, GridMatch match) noexcept
    cdef inline int _map_x(self, int i, int j) noexcept
    cdef inline int _map_y(self, int i, int j) noexcept
    cdef void predict_state(self) noexcept
    cdef int measure_run(self, int state, int max_length) noexcept
    cdef void record_outcome(self, int state, bint is_edge) noexcept
    cdef int compute_score(self, int min_score) noexcept


@cython.final
cdef class GridMatchFinder:
    cdef TileGrid _grid
    cdef GridMatch run_match, window_match, column_match, _candidate
    cdef int _hash_shift, _best_score, _strip_offset
    cdef unsigned long long[::1] _hash_table
    cdef int[::1] _strip_matches, _deferred_cells, _x_strides, _y_strides
    cdef Py_ssize_t _deferred_end

    cdef void update_run_match(self, unsigned long long key) noexcept
    cdef int update_window_match(self, bint defers_cell) except -1
    cdef void load_column_match(self) noexcept
    cdef void update_column_match(self, int state, bint is_edge) noexcept
    cdef void index_deferred_cells(self) noexcept
    cdef void _evaluate_candidate(self, unsigned long long key) noexcept
    cdef inline unsigned long long _hash_window(self, int transform, int radius) noexcept
    cdef bint _find_candidate(self, unsigned long long key) noexcept
    cdef inline void _insert_entry(self, unsigned long long key, int x, int y, int transform) noexcept
