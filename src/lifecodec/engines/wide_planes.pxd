cimport cython

from lifecodec.buffers.bits cimport count_trailing_zeros
from lifecodec.engines.row_buffer cimport RowBuffer
from lifecodec.engines.wide_tiles cimport WideTiles
from lifecodec.shapes.runs cimport Builder, Runs


cdef class WidePlanes(WideTiles):
    cdef list _planes
    cdef int _initial_countdown
    cdef bytes _states
    cdef unsigned long long[320] _live_rows, _dying_rows
    cdef unsigned long long[9] _plane_words

    cpdef int load_runs(self, Runs runs, rule, tuple placement) except -1
    cdef int _run_pass(self, int pass_length) except -1
    cdef int _add_segment(self, int tile, int start, int end) except -1
    cdef int _step_buffer(self, Py_ssize_t row_count) except -1
    cdef int _export_row(self, Builder builder, Py_ssize_t tile, int row, long long x, long long y) except -1
    @cython.final
    cdef int _step_generations(self, Py_ssize_t offset, Py_ssize_t row_count) except -1
    @cython.final
    cdef int _step_history(self, Py_ssize_t offset, Py_ssize_t row_count) except -1
