"""The eight symmetries of the square, as 3-bit indices and the matrices derived from them.

In a transform index, bit 2 swaps x and y; then bit 0 negates x and bit 1 negates y.
"""

import cython

Transform = tuple[int, int, int, int]
"""The matrix a, b, c, d that maps (x, y) to (ax + by, cx + dy)."""


def transform_x(transform: cython.int, x: cython.longlong, y: cython.longlong) -> cython.longlong:
    return (y if transform & 4 else x) * (1 - 2 * (transform & 1))


def transform_y(transform: cython.int, x: cython.longlong, y: cython.longlong) -> cython.longlong:
    return (x if transform & 4 else y) * (1 - (transform & 2))


def compose_transforms(outer: cython.int, inner: cython.int) -> cython.int:
    """Return the index of the transform that applies `inner` and then `outer`."""
    if outer & 4:
        inner = inner & 4 | (inner & 1) << 1 | (inner & 2) >> 1
    return inner ^ outer


def invert_transform(transform: cython.int) -> cython.int:
    return transform ^ 3 if transform == 5 or transform == 6 else transform


def multiply_matrices(outer: Transform, inner: Transform) -> Transform:
    """Return the matrix that applies `inner` and then `outer`."""
    (a, b, c, d), (e, f, g, h) = outer, inner
    return a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h


MATRICES: tuple[Transform, ...] = tuple(
    [
        (transform_x(i, 1, 0), transform_x(i, 0, 1), transform_y(i, 1, 0), transform_y(i, 0, 1))
        for i in range(8)
    ]
)
"""The matrix of each transform index."""
IDENTITY = MATRICES[0]
ROTATIONS = IDENTITY, MATRICES[5], MATRICES[3], MATRICES[6]
"""Clockwise, by 0, 90, 180 and 270 degrees."""
REFLECTIONS = {
    "x": MATRICES[1],
    "y": MATRICES[2],
    "diagonal": MATRICES[4],
    "antidiagonal": MATRICES[7],
}
SQUARE_TRANSFORMS = tuple(sorted(MATRICES, reverse=True))
"""All eight, with `IDENTITY` first."""
