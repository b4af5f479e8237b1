"""Bounded grids: the suffix of a rule string, its validation, and the grid's symmetries."""

import re
from itertools import product
from typing import NamedTuple

from lifecodec.errors import Error, LimitError
from lifecodec.rules.notation import Grid, Notation
from lifecodec.shapes.lattices import SQUARE, TRIANGULAR, transform_cell
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS, Transform

MAX_GRID_SIZE = 2_000_000_000
"""The maximum width or height of a grid that is simulated, as in Golly."""

_SIDE_REGEX = r"(\d{0,18})(\*?)([-+]\d{1,18}|[-+])?"
_TOPOLOGY_NAMES = {
    "P": "plane",
    "T": "torus",
    "K": "Klein bottle",
    "C": "cross-surface",
    "S": "sphere",
}


class _Side(NamedTuple):
    """One dimension of a suffix, as written."""

    size: int
    is_twisted: bool
    shift: int

    def __str__(self) -> str:
        return f"{self.size}{'*' * self.is_twisted}" + (f"{self.shift:+}" if self.shift else "")


def parse_grid(text: str, rule: Notation) -> tuple[str, Grid | None]:
    """Parse the `text` after the colon of `rule`. Return the canonical suffix and the grid.

    This accepts grids that cannot be run, so that they convert without loss; see `compile_grid`.
    """
    if (fields := _parse_suffix(text)) is None:
        return f":{text}", None
    topology, x, y = fields
    has_dimensions = len(text.strip()) > 1
    if rule.family == "range" and topology in "PT" and has_dimensions:
        min_size = _get_min_size(rule)
        x, y = (side._replace(size=max(side.size, min_size)) for side in (x, y))
    if not x.size and not y.size and (topology in "PT" or not has_dimensions):
        return "", None
    dimensions = x if topology == "S" and x == y else f"{x},{y}"
    return f":{topology}{dimensions}", _normalize_grid(topology, x, y) if x.size or y.size else None


def compile_grid(rule: Notation) -> Grid | None:
    """Return the grid of `rule`. Raise `Error` if it is invalid."""
    if not (text := rule.canonical_string.partition(":")[2]):
        return None
    fields = _parse_suffix(text)
    cause = _find_error(*fields, rule) if fields else "expected P, T, K, C or S, as in :T30,20"
    if cause:
        raise Error(f"invalid grid :{text} in rule {rule.canonical_string}: {cause}")
    if rule.grid and (size := max(rule.grid.width, rule.grid.height)) > MAX_GRID_SIZE:
        raise LimitError(f"grid size {size:,} in :{text} exceeds the limit of {MAX_GRID_SIZE:,}")
    return rule.grid


def restrict_symmetries(
    symmetries: tuple[Transform, ...], grid: Grid | None, lattice: str = SQUARE
) -> tuple[Transform, ...]:
    """Return the `symmetries` that also map `grid` onto itself, about its center."""
    if grid is None:
        return symmetries
    return tuple(matrix for matrix in symmetries if _is_grid_symmetry(matrix, grid, lattice))


def _parse_suffix(text: str) -> tuple[str, _Side, _Side] | None:
    regex = rf"([TPKCS]){_SIDE_REGEX}(?:,{_SIDE_REGEX})?"
    if (match := re.fullmatch(regex, text.replace(" ", "").upper(), re.ASCII)) is None:
        return None
    topology, width, x_twist, x_shift, height, y_twist, y_shift = match.groups("")
    x = _Side(int(width or 0), bool(x_twist), int(x_shift.rstrip("+-") or 0))
    is_y_twisted = bool(y_twist) or (topology == "K" and not x_twist)
    y = _Side(int(height or width or 0), is_y_twisted, int(y_shift.rstrip("+-") or 0))
    return topology, x, y


def _get_min_size(rule: Notation) -> int:
    """Golly enlarges each side in a Larger than Life rule, even 0, to twice the radius."""
    match = re.match(r"R(\d{1,9})", rule.canonical_string)
    return int(match[1]) * (4 if rule.neighborhood == "L" else 2) if match else 0


def _find_error(topology: str, x: _Side, y: _Side, rule: Notation) -> str | None:
    name, has_shift = _TOPOLOGY_NAMES[topology], x.shift or y.shift
    if rule.family == "range" and (topology not in "PT" or has_shift):
        return "a Larger than Life rule requires a plane (P), or a torus (T) with no shift"
    if topology != "K" and (x.is_twisted or y.is_twisted):
        return f"a twist (*) requires a Klein bottle (K), got a {name}"
    if x.is_twisted and y.is_twisted:
        return "a Klein bottle has one twist (*); two make a cross-surface (C)"
    if has_shift and topology not in "TK":
        return f"a shift requires a torus (T) or a Klein bottle (K), got a {name}"
    if not (x.size and y.size):
        if topology not in "PT":
            return f"the width and height of a {name} must be at least 1"
        return "a shift requires a width and a height of at least 1" if has_shift else None
    if topology == "S" and x.size != y.size:
        return f"a sphere must be square, got width {x.size} and height {y.size}"
    if topology == "K" and (y.shift if x.is_twisted else x.shift):
        return "the shift of a Klein bottle must be on its twisted (*) side"
    if x.shift % x.size and y.shift:
        return "only one of the width and the height may have a shift"
    return None


def _normalize_grid(topology: str, x: _Side, y: _Side) -> Grid:
    """Return the same `Grid` for all suffixes that join the same cells."""
    if topology == "S" and x.size * y.size != 1:
        return Grid("S", x.size, y.size)
    x, y = _normalize_side(topology, x), _normalize_side(topology, y)
    if topology == "C" and min(x.size, y.size) > 1:  # its corners differ from a Klein bottle's
        return Grid("C", x.size, y.size, True, True)
    if topology != "P":
        topology = "K" if x.is_twisted or y.is_twisted else "T"
    return Grid(topology, x.size, y.size, x.is_twisted, y.is_twisted, x.shift, y.shift)


def _normalize_side(topology: str, side: _Side) -> _Side:
    shift = side.shift % side.size if side.size else 0
    if not side.is_twisted and topology != "C":
        return _Side(side.size, False, shift)
    shift = 1 if shift and side.size % 2 == 0 else 0  # Golly's only shift on a twisted side
    if side.size in (1, 2):  # reversing two cells equals shifting them
        return _Side(side.size, False, side.size - 1 - shift)
    return _Side(side.size, True, shift)


def _is_grid_symmetry(matrix: Transform, grid: Grid, lattice: str) -> bool:
    if lattice == TRIANGULAR:
        x0, y0 = transform_cell(lattice, matrix, 0, 0)
        x1, y1 = transform_cell(lattice, matrix, 2, 0)
        a, d = (x1 - x0) // 2, transform_cell(lattice, matrix, 0, 2)[1] // 2 - y0 // 2
        # Rows must stay rows, and exactly the vertical flips must invert each triangle.
        parity_change = (a < 0) * (grid.width - 1) + (d < 0) * (grid.height - 1)
        if y1 != y0 or parity_change % 2 != (d < 0):
            return False
        matrix = a, 0, 0, d
    if matrix not in SQUARE_TRANSFORMS or (matrix[1] and grid.width != grid.height):
        return False
    # Each edge is joined by a reflection or a rotation, so its first cells determine the rest.
    xs = (*range(grid.left - 1, grid.left + 2), grid.left + grid.width)
    ys = (*range(grid.top - 1, grid.top + 2), grid.top + grid.height)
    return all(
        grid.find_joined_cell(*grid.transform_cell(matrix, *cell))
        == grid.transform_cell(matrix, *joined_cell)
        for cell in product(xs, ys)
        if (joined_cell := grid.find_joined_cell(*cell))
    )
