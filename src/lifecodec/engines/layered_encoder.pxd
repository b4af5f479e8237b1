cimport cython

from lifecodec.engines.cells cimport CellList
from lifecodec.engines.wechsler cimport WechslerEncoder, bound_code_length


@cython.final
cdef class LayeredEncoder:
    cdef list _layers, _encoders
    cdef tuple _plan
    cdef CellList _image
    cdef str _lattice, best_code
    cdef bint _is_triangular
    cdef int[256] _state_codes
    cdef long long[8] _code_lengths

    cdef int reset(self, rule, int generations_state_count) except -1
    cdef int add_phase(self, CellList cells) except -1
    cdef int _split_layers(self, CellList cells, int layer_count, int padding) except -1
    cdef int _add_orientations(self, int layer_count, int transform_mask) except -1
