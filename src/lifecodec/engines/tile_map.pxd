cimport cython


@cython.final
cdef class TileMap:
    cdef int[::1] values, window, _slots
    cdef long long[::1] tiles
    cdef long long window_column, window_row
    cdef Py_ssize_t tile_count, _mask

    cdef int clear(self) except -1
    cdef int move_window(self, long long column, long long row, int size) except -1
    cdef Py_ssize_t locate_tile(self, long long column, long long row) except -1
    cdef inline Py_ssize_t _find_slot(self, long long column, long long row) noexcept
    cdef int _grow(self) except -1
