"""Advance a shape through every generation, within a work budget. There is no HashLife."""

__lazy_modules__ = ["lifecodec.engines.torus"]

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lifecodec.engines.cycle import PERIODIC, detect_cycle
from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.selection import create_advancing_engine, create_engine
from lifecodec.engines.torus import wrap_runs
from lifecodec.errors import LimitError
from lifecodec.limits import MAX_GENERATIONS, format_large_count
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Runs

if TYPE_CHECKING:
    from lifecodec.engines.tiled_torus import TiledTorus
    from lifecodec.shapes.tree import Tree

SIMULATOR_HINT = "use Golly or python-lifelib"
# The limit on the total population of all generations. Each costs at least `_MIN_STEP_COST`.
_WORK_BUDGET, _MIN_STEP_COST = 2_000_000_000, 100
_MAX_STEPPED_POPULATION = 20_000_000
# A simulation of more generations than this starts with cycle detection.
_MAX_DIRECT_GENERATIONS = 5000
# The limits and Ctrl-C are checked between batches of at most this much work and this many steps.
_MAX_BATCH_WORK, _MAX_BATCH_LENGTH = 10_000_000, 256


def advance_shape(
    shape: Runs | Tree, rule: Rule, placement: Placement, generations: int
) -> tuple[Runs, int, int]:
    """Return the runs after `generations` steps, and their x and y offsets from `shape`."""
    _check_population(shape.population)
    dx = dy = 0
    if generations > _MAX_DIRECT_GENERATIONS:
        step_cost = max(shape.population, _MIN_STEP_COST, 25 * rule.neighborhood.radius**2)
        max_steps = min(generations, _WORK_BUDGET // step_cost)
        cycle = detect_cycle(shape, rule, placement, min(max_steps // 4, MAX_GENERATIONS))
        if cycle.outcome == PERIODIC:
            period_count, generations = divmod(generations, cycle.period)
            dx, dy = period_count * cycle.dx, period_count * cycle.dy
    engine = create_advancing_engine(rule, shape, placement, generations)
    engine.load_runs(shape.expand(), rule, placement)
    _step_within_budget(engine, generations, _WORK_BUDGET, _WORK_BUDGET)
    runs, left, top = engine.to_runs()
    if rule.grid and (dx or dy):
        x, y, _ = placement
        runs, left, top = wrap_runs(runs, x + left + dx, y + top + dy, rule.grid)
        return runs, left - x, top - y
    return runs, left + dx, top + dy


def iter_steps(
    shape: Runs | Tree, rule: Rule, placement: Placement, count: int
) -> Iterator[tuple[Runs, int, int]]:
    """Yield the result of `advance_shape` for generations 0 to `count` - 1."""
    _check_population(shape.population)
    engine = create_engine(rule)
    engine.load_runs(shape.expand(), rule, placement)
    work_budget = work_limit = _WORK_BUDGET // 20  # exporting costs far more than stepping
    for _ in range(count):
        yield engine.to_runs()
        work_budget = _step_within_budget(engine, 1, work_budget, work_limit)


def _check_population(population: int) -> None:
    if population > _MAX_STEPPED_POPULATION:
        limit = f"the simulation limit of {_MAX_STEPPED_POPULATION:,} live cells"
        actual = format_large_count(population)
        raise LimitError(f"population {actual} exceeds {limit}; {SIMULATOR_HINT}")


def _step_within_budget(
    engine: Engine | TiledTorus, step_count: int, work_budget: int, limit: int
) -> int:
    """Return the remaining `work_budget`, which was initially `limit`."""
    # `WideTiles` stops early at any period that divides 4, so the remainder comes first.
    remaining_steps, batch_length = step_count, step_count % 4 or 4
    while remaining_steps:
        previous_work = engine.get_measured_work()
        if engine.advance(batch_length):
            break
        remaining_steps -= batch_length
        _check_population(engine.population)
        measured_cost = (engine.get_measured_work() - previous_work) // batch_length
        cost = max(engine.population, _MIN_STEP_COST, measured_cost)
        work_budget -= cost * batch_length
        elapsed_steps = step_count - remaining_steps
        batch_length = min(elapsed_steps, _MAX_BATCH_WORK // cost, _MAX_BATCH_LENGTH)
        batch_length = min(max(4, batch_length & ~3), remaining_steps)
        # Once transients have had time to decay, the cost of the remaining steps is predictable.
        if work_budget < (cost * remaining_steps if elapsed_steps > _MAX_DIRECT_GENERATIONS else 0):
            raise LimitError(
                f"simulation at population {engine.population:,} exceeds the work limit of "
                f"{limit:,} cell updates; {SIMULATOR_HINT}"
            )
    return work_budget
