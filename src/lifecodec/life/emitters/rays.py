"""Decide whether boxes that move for ever in straight lines can meet."""

import cython


@cython.final
@cython.cclass
class Ray:
    """The region that a box sweeps in the direction (`dx`, `dy`), which may be (0, 0)."""

    _x: cython.double
    _y: cython.double
    _half_width: cython.double
    _half_height: cython.double
    _dx: cython.double
    _dy: cython.double

    def __init__(self, box: tuple[float, float, float, float], dx: int, dy: int) -> None:
        left, top, right, bottom = box
        self._x, self._half_width = (left + right) / 2, (right - left) / 2
        self._y, self._half_height = (top + bottom) / 2, (bottom - top) / 2
        self._dx, self._dy = dx, dy


def are_disjoint(rays: list[Ray], other_rays: list[Ray]) -> bool:
    """Return whether no ray of one list meets one of the other, by the separating axis theorem."""
    a: Ray
    b: Ray
    for a in rays:
        for b in other_rays:
            if not (
                _is_separating_axis(a, b, 1, 0)
                or _is_separating_axis(a, b, 0, 1)
                or _is_separating_axis(a, b, a._dy, -a._dx)
                or _is_separating_axis(a, b, b._dy, -b._dx)
            ):
                return False
    return True


@cython.cfunc
@cython.exceptval(check=False)
def _is_separating_axis(a: Ray, b: Ray, x: cython.double, y: cython.double) -> cython.bint:
    distance: cython.double = (a._x - b._x) * x + (a._y - b._y) * y
    if distance < 0:
        distance, x, y = -distance, -x, -y
    extent: cython.double = (a._half_width + b._half_width) * abs(x)
    extent += (a._half_height + b._half_height) * abs(y)
    return distance > extent and a._dx * x + a._dy * y >= 0 >= b._dx * x + b._dy * y
