"""The transforms under which a rule is invariant."""

from collections.abc import Callable
from functools import cache
from operator import itemgetter

from lifecodec.shapes.transforms import SQUARE_TRANSFORMS, Transform


def transform_neighborhood(bits: int, transform: Transform) -> int:
    """Transform a 3 x 3 neighborhood, whose cell (x, y) is bit 3 * y + x of `bits`."""
    a, b, c, d = transform
    cells = [(bit % 3 - 1, bit // 3 - 1) for bit in range(9) if bits >> bit & 1]
    return sum(1 << 3 * (c * x + d * y) + a * x + b * y + 4 for x, y in cells)


def find_table_symmetries(table: bytes, transforms: tuple[Transform, ...]) -> tuple[Transform, ...]:
    """Return the `transforms` that leave a two-state table unchanged.

    For hexagonal transforms, `table` must not depend on the north-east and south-west cells.
    """
    return tuple(matrix for matrix in transforms if bytes(_get_permutation(matrix)(table)) == table)


@cache
def _get_permutation(transform: Transform) -> Callable[[bytes], tuple[int, ...]]:
    cell_mask = 0b111_111_111 if transform in SQUARE_TRANSFORMS else 0b110_111_011
    indices = [0]
    for cell in range(9):
        image = transform_neighborhood(1 << cell & cell_mask, transform)
        indices += [index | image for index in indices]
    return itemgetter(*indices)
