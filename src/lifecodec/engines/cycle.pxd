cimport cython

from lifecodec.buffers.pool cimport ObjectPool
from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.layered_encoder cimport LayeredEncoder
from lifecodec.engines.wechsler cimport WechslerEncoder
from lifecodec.shapes.runs cimport Runs


@cython.final
cdef class Workspace:
    cdef Engine engine
    cdef WechslerEncoder encoder
    cdef CellList initial_phase, saved_phase, image
    cdef LayeredEncoder layered_encoder
    cdef dict _engines
    cdef object _rule
    cdef long long time_period
    cdef bint is_position_dependent

    cdef Engine select_engine(self, rule)


@cython.final
cdef class Cycle:
    cdef Workspace workspace
    cdef readonly object outcome, reason
    cdef readonly long long period, dx, dy, generation, min_population, max_population, flip_count
    cdef readonly long long start_generation
    cdef readonly bint has_superset_phase

    cdef inline object _reset(self, Workspace workspace)
    cpdef release_workspace(self)
