"""Select the kernel for a rule."""

__lazy_modules__ = [
    "lifecodec.engines.bounded",
    "lifecodec.engines.decision_tree",
    "lifecodec.engines.generations",
    "lifecodec.engines.range_universe",
    "lifecodec.engines.tiled_torus",
    "lifecodec.engines.variants",
    "lifecodec.engines.wide_planes",
    "lifecodec.engines.wide_tiles",
    "lifecodec.rules.generations",
    "lifecodec.rules.range_totalistic",
    "lifecodec.rules.variants",
]

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from lifecodec.engines.bounded import BoundedEngine
from lifecodec.engines.decision_tree import DecisionTreeEngine
from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.generations import GenerationsEngine
from lifecodec.engines.range_universe import RangeUniverse
from lifecodec.engines.tiled_torus import TiledTorus, can_tile
from lifecodec.engines.universe import Universe
from lifecodec.engines.variants import VariantEngine
from lifecodec.engines.wide_planes import WidePlanes, supports_states
from lifecodec.engines.wide_tiles import TILE_HEIGHT, TILE_WIDTH, WideTiles
from lifecodec.rules.generations import Generations
from lifecodec.rules.model import Rule
from lifecodec.rules.range_totalistic import RangeTotalistic
from lifecodec.rules.transitions import BinaryTable
from lifecodec.rules.variants import Variant

if TYPE_CHECKING:
    from lifecodec.shapes.runs import Runs
    from lifecodec.shapes.tree import Tree

# `WideTiles` needs this population times generations to repay its set-up, and this density.
_MIN_WIDE_WORK, _MIN_POPULATION_PER_WIDE_TILE = 5000, 8


def get_engine_type(rule: Rule) -> type[Engine]:
    """An instance of the result can be reset to any rule for which this returns the same type."""
    if rule.grid is not None:
        kernel_type: Callable[[], Engine] = get_engine_type(rule.with_grid(None))
        return _get_bounded_type(kernel_type)
    if isinstance(rule.transition, BinaryTable):  # first, since the other types are lazy imports
        return Universe
    if isinstance(rule.transition, Generations):
        return GenerationsEngine
    if isinstance(rule.transition, Variant):
        return VariantEngine
    return RangeUniverse if isinstance(rule.transition, RangeTotalistic) else DecisionTreeEngine


def create_engine(rule: Rule) -> Engine:
    return get_engine_type(rule)()


def create_advancing_engine(
    rule: Rule, shape: Runs | Tree, placement: Placement, generations: int
) -> Engine | TiledTorus:
    """Return the fastest engine for `load_runs`, `advance` and `to_runs` alone."""
    if rule.grid is None:
        return _create_wide_engine(rule, shape, generations) or create_engine(rule)
    if can_tile(rule.grid, (*placement[:2], shape.width, shape.height), generations) and (
        kernel := _create_wide_engine(rule.with_grid(None), shape, generations)
    ):
        return TiledTorus(kernel, rule.grid, generations)
    return create_engine(rule)


def _create_wide_engine(rule: Rule, shape: Runs | Tree, generations: int) -> Engine | None:
    engine_type = get_engine_type(rule)
    if shape.population * generations >= _MIN_WIDE_WORK:
        tile_count = (shape.width // TILE_WIDTH + 1) * (shape.height // TILE_HEIGHT + 1)
        if shape.population >= tile_count * _MIN_POPULATION_PER_WIDE_TILE:
            if engine_type is Universe:
                return WideTiles()
            if engine_type in (GenerationsEngine, VariantEngine) and supports_states(
                rule, shape.max_state
            ):
                return WidePlanes()
    return None


@cache
def _get_bounded_type(kernel_type: Callable[[], Engine]) -> type[Engine]:
    class BoundedKernel(BoundedEngine):
        def __init__(self) -> None:
            super().__init__(kernel_type())

    return BoundedKernel
