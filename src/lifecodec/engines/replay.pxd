cimport cython

from lifecodec.buffers.pool cimport ObjectPool
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.cycle cimport Workspace
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.tile_map cimport TileMap
from lifecodec.shapes.runs cimport Runs


@cython.final
cdef class Replay:
    cdef readonly object rule
    cdef Runs _runs
    cdef tuple _placement, _workspaces
    cdef CellList initial_phase, phase
    cdef TileMap tile_map

    cpdef Engine start_engine(self, long long generation=*, int index=*)
