cimport cython

from lifecodec.shapes.runs cimport Builder, Runs


@cython.final
cdef class CellList:
    cdef readonly long long left, top, width, height, population
    cdef int[::1] xs, ys
    cdef unsigned char[::1] states

    cdef int ensure_capacity(self, Py_ssize_t population) except -1
    cpdef CellList load_image(self, CellList source, tuple transform, str lattice)
