cimport cython

from lifecodec.formats.pack.entropy.mixer cimport CENTER, SYMMETRY, Mixer
from lifecodec.shapes.transforms cimport transform_x, transform_y


@cython.final
cdef class Symmetry:
    cdef int group
    cdef long long x, y

    cdef long long map_x(self, int transform, long long x, long long y) noexcept
    cdef long long map_y(self, int transform, long long x, long long y) noexcept
    cdef code_group(self, Mixer mixer, int context, long long max_value)
    cdef long long _code_coordinate(
        self, Mixer mixer, long long value, int context, long long abs_y, long long max_value
    ) except *
