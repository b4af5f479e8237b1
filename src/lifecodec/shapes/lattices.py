"""The square, hexagonal and triangular lattices, as Golly maps them to x and y.

A hexagon's neighbors are those of a square without the north-east and south-west ones. A triangle
points down where x + y is even, and otherwise up.
"""

from itertools import accumulate, product

from lifecodec.shapes.transforms import (
    IDENTITY,
    REFLECTIONS,
    SQUARE_TRANSFORMS,
    Transform,
    multiply_matrices,
)

SQUARE, HEXAGONAL, TRIANGULAR = "square", "hexagonal", "triangular"

_HEXAGONAL_OFFSETS = {(1, 0), (0, 1), (1, 1), (-1, 0), (0, -1), (-1, -1)}
HEXAGONAL_TRANSFORMS: tuple[Transform, ...] = tuple(
    (a, b, c, d)
    for a, d, b, c in product((1, 0, -1), (1, 0, -1), (0, 1, -1), (0, 1, -1))
    if {(a, c), (b, d), (a + b, c + d)} <= _HEXAGONAL_OFFSETS
)
"""All twelve, with `IDENTITY` first. They also act on triangles, through `transform_cell`."""
HEXAGONAL_ROTATIONS: tuple[Transform, ...] = tuple(
    accumulate([(1, -1, 1, 0)] * 5, multiply_matrices, initial=IDENTITY)
)
"""Clockwise, in steps of 60 degrees."""
HEXAGONAL_REFLECTIONS = REFLECTIONS | {"x": (-1, 1, 0, 1), "y": (1, -1, 0, -1)}
"""Those of the picture, in which each row is shifted left by half a cell."""


def get_lattice_transforms(lattice: str) -> tuple[Transform, ...]:
    return SQUARE_TRANSFORMS if lattice == SQUARE else HEXAGONAL_TRANSFORMS


def transform_cell(lattice: str, transform: Transform, x: int, y: int) -> tuple[int, int]:
    """Return the image of a cell. Triangles are transformed about the vertex above (1, 0)."""
    a, b, c, d = transform
    if lattice != TRIANGULAR:
        return a * x + b * y, c * x + d * y
    # The centers of the triangles lie on a hexagonal lattice (u, v), in thirds of a side.
    v = 3 * y + 1 + (x + y & 1)
    u = (3 * (x - 1) + v) // 2
    u, v = a * u + b * v, c * u + d * v
    return (2 * u - v) // 3 + 1, v // 3


def transform_vector(lattice: str, transform: Transform, dx: int, dy: int) -> tuple[int, int]:
    """Return the image of a translation of the lattice."""
    x, y = transform_cell(lattice, transform, dx, dy)
    origin_x, origin_y = transform_cell(lattice, transform, 0, 0)
    return x - origin_x, y - origin_y
