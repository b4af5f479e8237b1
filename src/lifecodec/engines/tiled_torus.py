"""Many generations of a dense torus, in a kernel that has no access to single cells."""

from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.torus import tile_runs
from lifecodec.rules.model import Rule
from lifecodec.rules.notation import Grid
from lifecodec.shapes.operations import crop_runs
from lifecodec.shapes.runs import Runs

_MIN_SIZE, _MAX_MARGIN = 128, 128
# `TiledTorus` does not notice when the cells stop changing, which a longer run may rely on.
_MAX_GENERATIONS = 100_000


def can_tile(grid: Grid, box: tuple[int, int, int, int], generations: int) -> bool:
    """Return whether `grid` is a torus that is large enough, and contains `box`."""
    x, y, width, height = box
    return (
        grid.topology == "T"
        and generations <= _MAX_GENERATIONS
        and min(grid.width, grid.height) >= _MIN_SIZE
        and 0 <= x - grid.left <= grid.width - width
        and 0 <= y - grid.top <= grid.height - height
    )


class TiledTorus:
    """A margin of n copied cells keeps the grid exact for n generations of a rule of range 1.

    It has only the methods that `advance_shape` calls. `population` includes the margin.
    """

    def __init__(self, kernel: Engine, grid: Grid, generations: int) -> None:
        self._kernel, self._grid = kernel, grid
        self._margin = min(generations, grid.width // 4, grid.height // 4, _MAX_MARGIN)

    @property
    def population(self) -> int:
        return self._kernel.population

    def get_measured_work(self) -> int:
        return 0

    def load_runs(self, runs: Runs, rule: Rule, placement: Placement) -> None:
        self._rule = rule.with_grid(None)
        self._origin_x, self._origin_y, self._generation = placement
        self._load_tiling(runs, self._origin_x, self._origin_y)

    def advance(self, generations: int) -> int:
        while generations:
            if not self._valid_steps:
                self._load_tiling(*self._crop_to_grid())
            step_count = min(generations, self._valid_steps)
            self._kernel.advance(step_count)
            self._generation += step_count
            self._valid_steps -= step_count
            generations -= step_count
        return 0

    def to_runs(self) -> tuple[Runs, int, int]:
        runs, x, y = self._crop_to_grid()
        return runs, x - self._origin_x, y - self._origin_y

    def _load_tiling(self, runs: Runs, x: int, y: int) -> None:
        runs, self._x, self._y = tile_runs(runs, x, y, self._grid, self._margin)
        self._kernel.load_runs(runs, self._rule, (self._x, self._y, self._generation))
        self._valid_steps = self._margin

    def _crop_to_grid(self) -> tuple[Runs, int, int]:
        runs, dx, dy = self._kernel.to_runs()
        x, y, grid = self._x + dx, self._y + dy, self._grid
        left, top = grid.left - x, grid.top - y
        runs, dx, dy = crop_runs(runs, left, top, left + grid.width, top + grid.height)
        return runs, x + dx, y + dy
