"""The neighborhoods of Larger than Life rules, and their symmetries."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import batched, chain, compress
from math import isqrt

from lifecodec.errors import Error, LimitError
from lifecodec.rules.model import Neighborhood
from lifecodec.shapes.lattices import (
    HEXAGONAL,
    SQUARE,
    TRIANGULAR,
    get_lattice_transforms,
    transform_cell,
)
from lifecodec.shapes.transforms import Transform

_MAX_RANGE = 500
_MAX_RANGES = {"L": 250, "G": 50, "W": 50, "@": 50}

# Given the range and y, each returns the x coordinates of that row.
_ROW_FUNCTIONS: dict[str, Callable[[int, int], Sequence[int]]] = {
    "M": lambda r, y: _make_row(r),
    "N": lambda r, y: _make_row(r - abs(y)),
    "C": lambda r, y: _make_row(isqrt(r * r + r - y * y)),
    "2": lambda r, y: _make_row(isqrt(r * r - y * y)),
    "B": lambda r, y: range(-r + (r + y + 1) % 2, r + 1, 2),
    "D": lambda r, y: range(-r + (r + y) % 2, r + 1, 2),
    "+": lambda r, y: (0,) if y else _make_row(r),
    "X": lambda r, y: (-y, y),
    "*": lambda r, y: (-y, 0, y) if y else _make_row(r),
    "#": lambda r, y: _make_row(r) if abs(y) == 1 else (-1, 1),
    "H": lambda r, y: range(max(-r, y - r), min(r, y + r) + 1),
    "A": lambda r, y: (0, y) if y else _make_row(r),
    "3": lambda r, y: (max(0, y),) if y else range(-r, 0),
    "L": lambda r, y: _make_row(2 * r - y if y >= 0 else 2 * r + 1 + y),
}
_LATTICES = {"H": HEXAGONAL, "A": HEXAGONAL, "3": HEXAGONAL, "L": TRIANGULAR}


@lru_cache(maxsize=32)
def build_neighborhood(rule_range: int, code: str) -> tuple[Neighborhood, tuple[int, ...]]:
    """Return the neighborhood for the text after N, and its state weights if there are any.

    The center has a weight of 1, except in a weighted or Gaussian neighborhood.
    """
    letter = code[:1] or "M"
    max_range = _MAX_RANGES.get(letter, _MAX_RANGE)
    if rule_range > max_range:
        raise LimitError(f"range R{rule_range} exceeds the limit of {max_range} for N{letter}")
    if rule_range < 1:
        raise Error("range R0 must be at least 1")
    if letter in "W@":
        return _parse_explicit_neighborhood(rule_range, code)
    if code == "G":
        profile = [rule_range + 1 - abs(x) for x in _make_row(rule_range)]
        return Neighborhood(rule_range, tuple(a * b for a in profile for b in profile)), ()
    if len(code) > 1 or letter not in _ROW_FUNCTIONS:
        expected = " ".join([*_ROW_FUNCTIONS, "G", "W", "@"])
        raise Error(f"unknown neighborhood N{code[:20]}; expected N and one of {expected}")
    radius = 2 * rule_range if code == "L" else rule_range
    side = 2 * radius + 1
    weights = bytearray(side * side)
    center = len(weights) // 2
    for y in _make_row(rule_range):
        for x in _ROW_FUNCTIONS[letter](rule_range, y):
            weights[center + y * side + x] = 1
    weights[center] = 1
    return Neighborhood(radius, bytes(weights), _LATTICES.get(letter, SQUARE)), ()


def flip_neighborhood(neighborhood: Neighborhood) -> Neighborhood:
    """Return it with its rows in reverse order."""
    rows = list(batched(neighborhood.weights, 2 * neighborhood.radius + 1, strict=True))
    return neighborhood._replace(weights=tuple(chain.from_iterable(reversed(rows))))


@lru_cache(maxsize=32)
def find_neighborhood_symmetries(neighborhood: Neighborhood) -> tuple[Transform, ...]:
    """Return the transforms of its lattice that map each cell's weights to those of its image."""
    transforms = get_lattice_transforms(neighborhood.lattice)
    segments = list(_iter_segments(neighborhood))
    center_xs = (0, 1) if neighborhood.lattice == TRIANGULAR else (0,)
    return tuple(
        transform
        for transform in transforms
        if all(
            _is_segment_invariant(neighborhood, transform, center_x, *segment)
            for center_x in center_xs
            for segment in segments
        )
    )


def _make_row(half_width: int) -> range:
    return range(-half_width, half_width + 1)


def _parse_explicit_neighborhood(radius: int, code: str) -> tuple[Neighborhood, tuple[int, ...]]:
    match = re.match(r"(?:W([0-9A-F]*)(?:,([0-9A-F]+))?|@([0-9A-F]*))([HL]?)", code)
    assert match is not None
    if match.end() < len(code):
        unexpected = f"{code[match.end()]!r} at character {match.end()} after N{code[0]}"
        raise Error(f"expected a hexadecimal digit, H or L, got {unexpected}")
    digits, cell_count = match[1] or match[3] or "", (2 * radius + 1) ** 2
    lengths = (cell_count // 4,) if code[0] == "@" else (cell_count, 2 * cell_count)
    if len(digits) not in lengths:
        expected = f"{' or '.join(map(str, lengths))} hexadecimal digits after N{code[0]}"
        raise Error(f"expected {expected} for range {radius}, got {len(digits)}")
    if code[0] == "@":
        weights = list(map(int, f"{int(digits, 16):0{cell_count - 1}b}"))
        weights.insert(cell_count // 2, 1)
    else:  # sign and magnitude
        is_wide = len(digits) > cell_count
        numbers = bytes.fromhex(digits) if is_wide else [int(digit, 16) for digit in digits]
        sign_bit = 128 if is_wide else 8
        weights = [sign_bit - number if number & sign_bit else number for number in numbers]
    state_weights = tuple(int(digit, 16) for digit in match[2] or "")
    return Neighborhood(radius, tuple(weights), _LATTICES.get(match[4], SQUARE)), state_weights


def _iter_segments(neighborhood: Neighborhood) -> Iterator[tuple[int, int, Sequence[int]]]:
    """Yield x, y and the weights of every second cell of each row, without the outer zeros.

    Every transform maps such cells to evenly spaced ones, even on the triangular lattice.
    """
    radius, side = neighborhood.radius, 2 * neighborhood.radius + 1
    for row in range(side):
        weights = neighborhood.weights[row * side : (row + 1) * side]
        for parity in (0, 1):
            if columns := list(compress(range(parity, side, 2), weights[parity::2])):
                yield columns[0] - radius, row - radius, weights[columns[0] : columns[-1] + 1 : 2]


def _is_segment_invariant(
    neighborhood: Neighborhood,
    transform: Transform,
    center_x: int,
    x: int,
    y: int,
    weights: Sequence[int],
) -> bool:
    """Compare `weights` around the cell (`center_x`, 0) with those around that cell's image."""
    radius, all_weights, lattice = neighborhood
    image_x, image_y = transform_cell(lattice, transform, center_x, 0)
    is_image_flipped = lattice == TRIANGULAR and (image_x + image_y) % 2
    indices = []
    for end_x in (x, x + 2 * len(weights) - 2):
        u, v = transform_cell(lattice, transform, center_x + end_x, -y if center_x else y)
        dx, dy = u - image_x, image_y - v if is_image_flipped else v - image_y
        if max(abs(dx), abs(dy)) > radius:
            return False
        indices.append((dy + radius) * (2 * radius + 1) + dx + radius)
    first, last = indices
    step = abs(last - first) // max(len(weights) - 1, 1) or 1
    images = all_weights[min(indices) : max(indices) + 1 : step]
    return weights == (images if first <= last else images[::-1])
