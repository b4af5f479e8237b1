"""The behaviour of a rule, independent of its notation."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from lifecodec.rules.notation import Grid
from lifecodec.rules.topology import restrict_symmetries
from lifecodec.shapes.lattices import SQUARE, TRIANGULAR
from lifecodec.shapes.transforms import Transform


class Neighborhood(NamedTuple):
    """The cells that affect a cell. On the triangular lattice, it is flipped where x + y is odd."""

    radius: int
    """The maximum distance along either axis."""
    weights: Sequence[int]
    """In row-major order, for the square of that radius. It is 0 for a cell with no effect."""
    lattice: str = SQUARE


MOORE = Neighborhood(1, (1,) * 9)


class Transition(Protocol):
    """The function from a neighborhood to the next state. Its type selects the engine.

    Empty space stays empty: a B0 rule is lowered to the form that Golly displays.
    """

    def find_symmetries(self) -> tuple[Transform, ...]:
        """Return the transforms of the lattice that leave it unchanged, with `IDENTITY` first."""

    def compute_fingerprint(self) -> Hashable:
        """Return a key that is equal for equal behaviour, whatever the type or notation."""


class Rule:
    """Treat it as immutable. Each property that analysis may not need is computed on demand."""

    def __init__(
        self,
        transition: Transition,
        state_count: int = 2,
        neighborhood: Neighborhood = MOORE,
        time_period: int = 1,
        grid: Grid | None = None,
    ) -> None:
        self.transition, self.state_count, self.neighborhood = transition, state_count, neighborhood
        self.time_period = time_period
        """The transition depends on the generation modulo this: 2 for B0 without S8."""
        self.grid = grid
        self.is_position_dependent = grid is not None or neighborhood.lattice == TRIANGULAR

    def with_grid(self, grid: Grid | None) -> Rule:
        return Rule(self.transition, self.state_count, self.neighborhood, self.time_period, grid)

    def reduce_position(self, x: int, y: int) -> tuple[int, int]:
        """Return a position at which cells evolve as they do at (`x`, `y`): (1, 1) if possible."""
        if self.grid is not None:
            return x, y
        return 1 + (x + y) % 2 * self.is_position_dependent, 1

    def get_grid_box(self) -> tuple[int, int, int, int]:
        """Return the left, top, right and bottom. An unbounded side is beyond every coordinate."""
        sizes = (self.grid.width, self.grid.height) if self.grid else (0, 0)
        width, height = (size or 2**64 - 2 for size in sizes)
        return -(width // 2), -(height // 2), (width + 1) // 2, (height + 1) // 2

    def get_parity_offset(self) -> int:
        """Return the x translation after which interior cells evolve the same without the grid."""
        is_triangular = self.neighborhood.lattice == TRIANGULAR
        return self.grid.triangle_parity if self.grid and is_triangular else 0

    @cached_property
    def symmetries(self) -> tuple[Transform, ...]:
        """Those of the transition that the bounded grid also has."""
        symmetries = self.transition.find_symmetries()
        return restrict_symmetries(symmetries, self.grid, self.neighborhood.lattice)

    @cached_property
    def fingerprint(self) -> tuple[Hashable, Grid | None]:
        """A picklable key that is equal for rules with equal behaviour."""
        return self.transition.compute_fingerprint(), self.grid
