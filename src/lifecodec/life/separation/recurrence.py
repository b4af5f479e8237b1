"""A fast test that rejects most clusters before the expensive proof that one is a gun."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.selection import create_engine
from lifecodec.interrupts import allow_interrupts
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule

# The limit on the initial population times the generations searched for a recurrence.
_WORK_BUDGET = 30_000_000
# After this many generations, the first output has become a spaceship and is clear of the gun.
_ESCAPE_GENERATIONS = 128
_MAX_ATTEMPTS = 4


def recurs_with_output(pattern: Pattern, rule: Rule, max_period: cython.longlong) -> bool:
    """Return whether `pattern` recurs at its position, with more cells after each period."""
    engine: Engine = create_engine(rule)
    engine.load_runs(pattern._runs, rule, pattern._placement)
    max_period = min(max_period, _WORK_BUDGET // max(1, engine.population))
    seed: CellList = engine.copy_to(CellList())
    # The population of the output, beyond a multiple of the gun's.
    output_limit: cython.longlong = 500 * rule.neighborhood.radius**2
    max_population: cython.longlong = 3 * seed.population + output_limit
    generation: cython.longlong = 0
    for _ in range(_MAX_ATTEMPTS):
        interval: cython.longlong = _find_recurrence(
            engine, seed, rule.time_period, max_period - generation, max_population
        )
        if not interval:
            break
        generation += interval
        if _grows_steadily(pattern, rule, generation, 2 * seed.population + output_limit):
            return True
    return False


@cython.cfunc
def _find_recurrence(
    engine: Engine,
    seed: CellList,
    time_period: cython.longlong,
    max_generations: cython.longlong,
    max_population: cython.longlong,
) -> cython.longlong:
    """Step until `engine` is a proper superset of `seed`. Return the step count, or 0."""
    # Most other patterns end as ash and gliders, whose population has period 60. So may that of a
    # gun while a signal is in transit, but every signal reaches a component within the timeout.
    populations: cython.longlong[::1] = allocate_array("q", 60)
    stagnation_timeout: cython.longlong = 256 + 16 * max(seed.width, seed.height)
    last_change: cython.longlong = 0
    generation: cython.longlong
    for generation in range(1, max_generations + 1):
        if not engine.step() or engine.population > max_population:
            break
        is_candidate: cython.bint = engine.population > seed.population
        is_candidate &= time_period == 1 or generation % time_period == 0
        if is_candidate and engine.has_cells(seed, seed.left, seed.top):
            return generation
        if populations[generation % 60] != engine.population:
            populations[generation % 60], last_change = engine.population, generation
        elif generation > last_change + stagnation_timeout:
            break
        if not generation & 63:
            allow_interrupts()
    return 0


@cython.cfunc
def _grows_steadily(
    pattern: Pattern, rule: Rule, period: cython.longlong, max_growth: cython.longlong
) -> cython.bint:
    """Each period must end with a superset of its initial cells."""
    engine: Engine = create_engine(rule)
    engine.load_runs(pattern._runs, rule, pattern._placement)
    previous_cells: CellList = CellList()
    period_count: cython.longlong = 2 + _ESCAPE_GENERATIONS // period
    for _ in range(period_count):
        engine.copy_to(previous_cells)
        for _ in range(period):
            engine.step()
        allow_interrupts()
        growth: cython.longlong = engine.population - previous_cells.population
        if not 0 < growth <= max_growth or not engine.has_cells(
            previous_cells, previous_cells.left, previous_cells.top
        ):
            return False
    return True
