cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.range_tiles cimport RangeTile, Rectangle
from lifecodec.engines.running_sums cimport RunningSums
from lifecodec.shapes.runs cimport Builder, Runs


cdef class RangeUniverse(Engine):
    cdef RunningSums _sums
    cdef dict _tiles
    cdef list _free_tiles, _changed_tiles, _active_tiles, _cached_tiles
    cdef RangeTile _empty_tile
    cdef Py_ssize_t _radius, _side, _bias, _plane
    cdef int _shift, _phase, _time_period, _max_state
    cdef long long _work
    cdef unsigned char[::1] _masks, _column_flags

    cpdef int reset(self, rule, long long generation) except -1
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cpdef int commit_runs(self) except -1
    cpdef int step(self) except -1
    cpdef int update_bounding_box(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef int set_state(self, long long x, long long y, int state) except -1
    cpdef CellList copy_to(self, CellList cells)

    @cython.final
    cdef int _export_row(self, RangeTile tile, Py_ssize_t row, Builder builder) except -1
    @cython.final
    cdef int _activate_around(self, RangeTile tile) except -1
    @cython.final
    cdef int _step_tile(self, RangeTile tile) except -1
    @cython.final
    cdef int _gather_states(self, RangeTile tile) except -1
    @cython.final
    cdef RangeTile _find_tile(self, long long x, long long y)
    @cython.final
    cdef RangeTile _find_or_add_tile(self, long long x, long long y)
