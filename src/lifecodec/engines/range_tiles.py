# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The tiles of `RangeUniverse`, with one byte per cell."""

import cython

from lifecodec.buffers.arrays import allocate_array


class Rectangle:
    """`right` and `bottom` are exclusive, and are 0 if it is empty."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> cython.void:
        self.left = self.top = 0x7FFFFFFF
        self.right = self.bottom = 0

    def extend(
        self,
        left: cython.Py_ssize_t,
        top: cython.Py_ssize_t,
        right: cython.Py_ssize_t,
        bottom: cython.Py_ssize_t,
    ) -> cython.bint:
        """Grow to contain another rectangle. Return True if this one was empty."""
        was_empty: cython.bint = self.right == 0
        self.left, self.top = min(self.left, left), min(self.top, top)
        self.right, self.bottom = max(self.right, right), max(self.bottom, bottom)
        return was_empty


class RangeTile:
    """A square of `side` cells. `states` has two planes, which alternate as the current generation.

    The planes are equal outside `changed`. `bounds` contains all cells whose state is not 0, and
    `active` those that the step in progress must compute.
    """

    def __init__(self, side: cython.Py_ssize_t) -> None:
        # The 16 spare cells are the padding of the last row.
        self.side, self.states = side, allocate_array("B", 2 * side * side + 16)
        self.bounds, self.changed, self.active = Rectangle(), Rectangle(), Rectangle()
        self.release()

    def clear(self) -> cython.void:
        _fill_zeros(self.states, 2 * self.side * self.side)

    def release(self) -> cython.void:
        """Reset all but `states`, and move the tile to a position that no lookup matches."""
        self.x = self.y = 0x7FFFFFFFFFFFFFFF
        self.population = 0
        self.bounds.clear()
        self.changed.clear()
        self.active.clear()

    def trim_bounds(self, plane: cython.Py_ssize_t) -> cython.void:
        """Make `bounds` exact for the plane at offset `plane`. `population` must not be 0."""
        box: Rectangle = self.bounds
        side: cython.Py_ssize_t = self.side
        width: cython.Py_ssize_t = box.right - box.left
        while _is_empty(self.states, plane + box.top * side + box.left, width, 1):
            box.top += 1
        while _is_empty(self.states, plane + (box.bottom - 1) * side + box.left, width, 1):
            box.bottom -= 1
        height: cython.Py_ssize_t = box.bottom - box.top
        while _is_empty(self.states, plane + box.top * side + box.left, height, side):
            box.left += 1
        while _is_empty(self.states, plane + box.top * side + box.right - 1, height, side):
            box.right -= 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _fill_zeros(states: cython.uchar[::1], size: cython.Py_ssize_t) -> cython.void:
    i: cython.Py_ssize_t
    for i in range(size):
        states[i] = 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_empty(
    states: cython.uchar[::1],
    start: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    step: cython.Py_ssize_t,
) -> cython.bint:
    combined_states: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(count):
        combined_states |= states[start + i * step]
    return combined_states == 0
