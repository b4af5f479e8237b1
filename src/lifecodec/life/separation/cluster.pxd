cimport cython

from lifecodec.shapes.runs cimport Runs


@cython.final
@cython.no_gc
cdef class Cluster:
    cdef readonly int first_run, kind
    cdef readonly Runs shape
    cdef readonly long long left, top, period, dx, dy
    cdef public long long merge_generation, simulated_generations, required_generations
    cdef public long long cost, catalyst_population
    cdef public bint is_aborted, has_reached_limit
    cdef public object children, next_runs, classification
    cdef public tuple box

    cpdef int set_classification(self, classification) except -1
    cpdef bint is_spaceship(self) except -1
    cpdef bint is_object_or_gun(self) except -1
    cpdef tuple get_swept_box(self, long long generations)
    cpdef bint has_same_velocity(self, Cluster other) except -1
