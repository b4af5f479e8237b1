cimport cython

from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.replay cimport Replay
from lifecodec.engines.tile_map cimport TileMap


@cython.final
cdef class NeighborCounter:
    cdef int[::1] _terms, _state_weights
    cdef int _radius, _term_count, _center_tile, _min_count, _span
    cdef bint _is_triangular

    cdef int _add_cell(
        self, TileMap tile_map, long long x, long long y, int state, int parity
    ) except -1
    cdef Py_ssize_t _add_joined_cells(self, Replay replay, int parity) except -1
