"""The result of parsing a rule string."""

from collections.abc import Hashable
from typing import Any, NamedTuple

LIFE = "B3/S23"
UNSTATED_RULE = ""
"""The rule that a parser gives to cells that state none. `Pattern.rule` reports it as Life."""


class Grid(NamedTuple):
    """A bounded grid. An unbounded dimension is 0."""

    topology: str
    """Golly's code: P (plane), T (torus), K (Klein bottle), C (cross-surface) or S (sphere)."""
    width: int
    height: int
    has_x_twist: bool = False
    """True if x is reversed between the top and bottom edges."""
    has_y_twist: bool = False
    x_shift: int = 0
    """From 0 to `width` - 1: the offset with which the top and bottom edges are joined."""
    y_shift: int = 0

    @property
    def is_twisted(self) -> bool:
        """True if any edges are joined with a twist or a shift."""
        return self.topology not in "PT" or bool(self.x_shift or self.y_shift)

    @property
    def left(self) -> int:
        return -(self.width // 2)

    @property
    def top(self) -> int:
        return -(self.height // 2)

    @property
    def triangle_parity(self) -> int:
        """1 if triangles are inverted: Golly takes their parity from the grid's top left."""
        return (self.left + self.top) % 2

    def find_joined_cell(self, x: int, y: int) -> tuple[int, int] | None:
        """Return the cell of the grid that acts as a neighbor at (`x`, `y`), or None on a plane.

        On a sphere or a cross-surface, (`x`, `y`) must be within one grid size of the grid.
        """
        width, height, left, top = self.width, self.height, self.left, self.top
        x_wraps, column = divmod(x - left, width) if width else (0, x)
        y_wraps, row = divmod(y - top, height) if height else (0, y)
        if not x_wraps and not y_wraps:
            return x, y
        if self.topology == "P":
            return None
        if self.topology == "S":
            column, row = (
                (width - 1 - column if x_wraps else column),
                (height - 1 - row if y_wraps else row),
            )
            column, row = (column, row) if x_wraps and y_wraps else (row, column)
        else:
            column = _wrap_coordinate(column, width, y_wraps, self.has_x_twist, self.x_shift)
            row = _wrap_coordinate(row, height, x_wraps, self.has_y_twist, self.y_shift)
        return left + column, top + row

    def transform_cell(self, matrix: tuple[int, int, int, int], x: int, y: int) -> tuple[int, int]:
        """Apply a symmetry of the grid about its center, which is 0 on an unbounded axis."""
        a, b, c, d = matrix
        # In half cells, the center is at -1 on an axis of even size.
        center_x = self.width % 2 - 1 if self.width else 0
        center_y = self.height % 2 - 1 if self.height else 0
        x, y = 2 * x - center_x, 2 * y - center_y
        return (a * x + b * y + center_x) // 2, (c * x + d * y + center_y) // 2


def _wrap_coordinate(index: int, size: int, wrap_count: int, has_twist: bool, shift: int) -> int:
    """Return `index` along an edge of `size` cells, after `wrap_count` crossings of that edge."""
    if has_twist:
        return (-1 - index - shift) % size if wrap_count % 2 else index
    return (index + wrap_count * shift) % size if shift else index


class Notation(NamedTuple):
    canonical_string: str
    family: str = "named"
    """Or "birth/survival" (with Generations), "range" (Larger than Life), "map" or "wolfram"."""
    key: Hashable = None
    """An equality key, shared by equivalent rules in different notations."""
    state_count: int = 0
    """0 if the rule string does not specify it."""
    birth: str = ""
    """The canonical conditions of a birth/survival rule, such as "02-a3"."""
    survival: str = ""
    neighborhood: str = ""
    """Empty for the Moore neighborhood, and otherwise its code, such as H for hexagonal."""
    base_rule: str | None = None
    """The two-state rule that a History, Super or Investigator rule runs on its live states."""
    grid: Grid | None = None
    variant: str = ""
    """One of "history", "super" or "investigator" if there is a `base_rule`."""
    parameters: Any = None
    """The `RangeParameters` of a Larger than Life rule."""

    @property
    def is_life_like(self) -> bool:
        return self.family == "birth/survival" and self.state_count == 2

    @property
    def generations_state_count(self) -> int:
        """The state count if the states above 1 are those of a dying cell, and otherwise 0."""
        return self.state_count if self.family != "named" and self.state_count > 2 else 0

    @property
    def is_known(self) -> bool:
        return self.family != "named" or self.base_rule is not None
