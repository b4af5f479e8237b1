cimport cython

from lifecodec.buffers.bits cimport count_set_bits, count_trailing_zeros
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.row_buffer cimport ROW_CAPACITY, Circuit, RowBuffer
from lifecodec.shapes.runs cimport Builder, Cursor, Runs


cdef class WideTiles(Engine):
    cdef RowBuffer _buffer
    cdef tuple _circuits
    cdef dict _tiles
    cdef unsigned long long[::1] _rows, _results
    cdef long long[::1] _xs, _ys, _active_groups
    cdef int[::1] _neighbors, _active_tiles, _segments
    cdef int _phase, _active_count, _last_pass_length, _segment_count, _buffered_count
    cdef Py_ssize_t _result_count

    cpdef int reset(self, rule, long long generation) except -1
    cpdef int load_runs(self, Runs runs, rule, tuple placement) except -1
    cpdef long long advance(self, long long generations) except -1
    @cython.final
    cdef int _update_population(self) except -1
    @cython.final
    cdef int _load_states(self, Runs runs, bytes state_map) except -1
    cdef int _export_row(self, Builder builder, Py_ssize_t tile, int row, long long x, long long y) except -1
    cdef int _run_pass(self, int pass_length) except -1
    @cython.final
    cdef int _store_segments(self, Py_ssize_t offset) except -1
    cdef int _step_buffer(self, Py_ssize_t row_count) except -1
    cdef int _add_segment(self, int tile, int start, int end) except -1
    @cython.final
    cdef inline void _buffer_rows(self, Py_ssize_t tile, int direction, Py_ssize_t start, Py_ssize_t end) noexcept
    @cython.final
    cdef int _flush_buffer(self) except -1
    @cython.final
    cdef int _store_segment(self, Py_ssize_t tile, int start, int end, Py_ssize_t offset) except -1
    @cython.final
    cdef int _activate_live_rows(self) except -1
    @cython.final
    cdef inline int _activate_column(self, Py_ssize_t tile, int column, long long groups) except -1
    @cython.final
    cdef inline void _activate_groups(self, int tile, long long groups) noexcept
    @cython.final
    cdef inline int _get_neighbor(self, Py_ssize_t tile, int direction) except -1
    @cython.final
    cdef int _find_or_add_tile(self, long long x, long long y) except -1
    cdef int _grow_arrays(self, Py_ssize_t size) except -1
