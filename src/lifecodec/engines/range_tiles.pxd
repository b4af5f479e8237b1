cimport cython


@cython.final
cdef class Rectangle:
    cdef Py_ssize_t left, top, right, bottom

    cdef void clear(self) noexcept
    cdef bint extend(
        self, Py_ssize_t left, Py_ssize_t top, Py_ssize_t right, Py_ssize_t bottom
    ) noexcept


@cython.final
cdef class RangeTile:
    cdef long long x, y
    cdef Py_ssize_t side, population
    cdef unsigned char[::1] states
    cdef Rectangle bounds, changed, active

    cdef void clear(self) noexcept
    cdef void release(self) noexcept
    cdef void trim_bounds(self, Py_ssize_t plane) noexcept
