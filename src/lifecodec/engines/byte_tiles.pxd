cimport cython

from lifecodec.buffers.bits cimport bit_count, count_trailing_zeros
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.universe cimport Universe
from lifecodec.shapes.runs cimport Builder, Runs

ctypedef unsigned long long Word

cdef Word find_nonzero_bytes(Word word) noexcept


cdef class ByteTiles(Engine):
    cdef Universe plane
    cdef Word[::1] rows, masks
    cdef Word[11] next_tile
    cdef unsigned char[100] halo
    cdef unsigned char[256] state_flags
    cdef Word[::1] _updates
    cdef int[::1] _updated_tiles
    cdef Py_ssize_t _tile_count, _capacity
    cdef int _state_count

    cdef int clear(self, rule, plane_rule) except -1
    cdef Word compute_next_tile(self, Py_ssize_t tile) except? 1
    cpdef int add_run(self, long long x, long long y, long long length, int state) except -1
    cpdef int commit_runs(self) except -1
    cpdef int step(self) except -1
    cpdef int update_bounding_box(self) except -1
    cdef int get_state(self, long long x, long long y) noexcept
    cdef int set_state(self, long long x, long long y, int state) except -1
    cpdef CellList copy_to(self, CellList cells)

    cdef Word compute_next_live_mask(self, Py_ssize_t tile) noexcept
    cdef Word dilate_mask(self, Py_ssize_t tile, int index) noexcept
    cdef void load_halo(self, Py_ssize_t tile) noexcept
    @cython.final
    cdef inline Word _get_mask(self, Py_ssize_t tile, int direction, int index) noexcept
    @cython.final
    cdef inline Word _dilate_rows(self, Py_ssize_t tile, int direction, int index) noexcept
    @cython.final
    cdef inline int _mark_changed(self, Py_ssize_t tile, Word change, Word occupied) except -1
    cdef int _initialize_new_tiles(self) except -1
