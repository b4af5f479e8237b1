cimport cython

cdef unsigned long long HASH_MULTIPLIER, UINT64_MASK


@cython.final
cdef class TileGrid:
    cdef int width, height, x, y, _tiles_per_row, _word_count
    cdef unsigned long long[17] columns
    cdef int[49] window
    cdef int[::1] _tile_offsets
    cdef unsigned long long[::1] _words

    cdef inline int _get_tile(self, int x, int y) noexcept
    cdef int get_state(self, int x, int y) noexcept
    cdef int append_cells(self, int length, unsigned long long state) except -1
    cdef inline unsigned long long _get_column(self, int x, int y) noexcept
    cdef void load_columns(self, int radius) noexcept
    cdef void load_window(self, int x, int y, int max_dy) noexcept
    cdef int compare_row(self, int x, int y, int dx, int dy) noexcept
    cdef inline int _get_interior_state(self, int x, int y) noexcept
    cdef int get_coded_state(self, int x, int y) noexcept
    cdef inline int _find_run_end(self, int x, int y, unsigned long long state, int end) noexcept
    cdef int measure_run(self, int x, int y, int dx, int dy, int state, int max_length) noexcept
