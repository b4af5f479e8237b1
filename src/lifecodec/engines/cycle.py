"""Cycle detection: simulate a shape until its initial phase recurs."""

from typing import TYPE_CHECKING, cast

import cython

from lifecodec.buffers.pool import ObjectPool
from lifecodec.engines.cells import CellList
from lifecodec.engines.displacement import (
    allows_translation,
    find_toroidal_displacement,
    is_toroidal,
)
from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.layered_encoder import LayeredEncoder
from lifecodec.engines.selection import get_engine_type
from lifecodec.engines.wechsler import WechslerEncoder
from lifecodec.interrupts import allow_interrupts
from lifecodec.limits import (
    MAX_GENERATIONS,
    MAX_GROWTH,
    MAX_SIZE,
    MAX_SUPPORTED_SIZE,
    format_large_count,
)
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Runs

if TYPE_CHECKING:
    from lifecodec.shapes.tree import Tree

UNRESOLVED, TRANSIENT, PERIODIC = range(3)
"""A limit was reached; the initial phase provably never recurs; it recurs."""

# The limit on the total size of all phases, if `max_generations` is None.
_WORK_BUDGET = cython.declare(cython.longlong, 100_000_000)
# A Python integer, like the limits that it is compared with.
_MAX_SUPPORTED_SIZE = cython.declare(object, MAX_SUPPORTED_SIZE)


class Workspace:
    """The buffers for detecting and measuring one cycle at a time."""

    def __init__(self) -> None:
        self.engine, self.encoder = Engine(), WechslerEncoder()
        self._rule: Rule | None = None
        self._engines: dict[type[Engine], Engine] = {}
        self.layered_encoder, self.image = LayeredEncoder(), CellList()
        self.initial_phase, self.saved_phase = CellList(), CellList()

    def select_engine(self, rule: Rule) -> Engine:
        if rule is not self._rule:
            if (engine_type := get_engine_type(rule)) not in self._engines:
                self._engines[engine_type] = engine_type()
            self.engine = self._engines[engine_type]
            self.time_period, self.is_position_dependent = (
                rule.time_period,
                rule.is_position_dependent,
            )
            self._rule = rule
        return self.engine


# Constructing a workspace takes longer than identifying a small object.
_WORKSPACE_POOL = cython.declare(ObjectPool, ObjectPool(Workspace))


@cython.freelist(4)
@cython.no_gc
@cython.cclass
class Cycle:
    """The result of `detect_cycle`. It can be measured until its workspace is reused.

    If it is `TRANSIENT`, `period`, `dx` and `dy` describe the cycle entered by `generation`, and
    period 0 means extinction. `has_superset_phase` means that a later phase was a proper superset
    of the initial one, as with a gun. A period is a multiple of the rule's `time_period`, and
    `start_generation` is the initial generation modulo that.
    """

    def _reset(self, workspace: Workspace) -> None:
        self.workspace, self.outcome, self.has_superset_phase = workspace, UNRESOLVED, False
        self.period = self.dx = self.dy = self.generation = self.flip_count = 0
        self.min_population = self.max_population = self.start_generation = 0
        self.reason: str | None = None

    def get_rule(self) -> Rule:
        return cast("Rule", self.workspace.engine.rule)

    def release_workspace(self) -> None:
        """Return the workspace to the pool, unless its buffers may be large."""
        if self.workspace.initial_phase.population < 1000 and self.period < 1000:
            _WORKSPACE_POOL.release(self.workspace)


def detect_cycle(
    shape: Runs | Tree,
    rule: Rule,
    placement: Placement | None,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
    stagnation_timeout: cython.longlong = 2**62,
    workspace: Workspace | None = None,
) -> Cycle:
    """Simulate `shape` within the limits. The result has a `reason` unless it is `PERIODIC`.

    After `stagnation_timeout` generations, growth may exceed its earlier peak by at most 8.
    The default `workspace` is acquired from a pool.
    """
    cycle: Cycle = Cycle.__new__(Cycle)
    cycle._reset(_WORKSPACE_POOL.acquire() if workspace is None else workspace)
    size_limit: cython.longlong = min(max_size, _MAX_SUPPORTED_SIZE)
    runs: Runs | None = _expand_within_limit(shape, size_limit)
    if runs is None:
        sizes = (shape.population, "population"), (shape.width, "width"), (shape.height, "height")
        size, dimension = max(sizes)
        actual = f"{dimension} {format_large_count(size)}"
        cycle.reason = f"{actual} exceeds max_size={size_limit:,} (--max-size)"
        return cycle
    cycle.workspace.select_engine(rule).load_runs(runs, rule, placement)
    cycle.start_generation = 0 if placement is None else placement[2] % cycle.workspace.time_period
    cycle.workspace.engine.copy_to(cycle.workspace.initial_phase)
    growth_limit: cython.longlong = min(max_growth, _MAX_SUPPORTED_SIZE)
    generation_limit: cython.longlong = MAX_GENERATIONS
    work_budget: cython.longlong = _WORK_BUDGET
    if max_generations is not None:
        generation_limit, work_budget = min(max_generations, 2**31), 2**62
    cycle.reason = _simulate_until_cycle(
        cycle, generation_limit, work_budget, size_limit, growth_limit, stagnation_timeout
    )
    return cycle


@cython.cfunc
def _expand_within_limit(shape: Runs | Tree, max_size: cython.longlong) -> Runs | None:
    if isinstance(shape, Runs):
        runs: Runs = shape
        return runs if max(runs.population, runs.width, runs.height) <= max_size else None
    return shape.expand() if max(shape.population, shape.width, shape.height) <= max_size else None


@cython.cfunc
def _simulate_until_cycle(
    cycle: Cycle,
    max_generations: cython.longlong,
    work_budget: cython.longlong,
    max_size: cython.longlong,
    max_growth: cython.longlong,
    stagnation_timeout: cython.longlong,
) -> str | None:
    """Fill in `cycle`, and return its `reason`."""
    engine: Engine = cycle.workspace.engine
    initial: CellList = cycle.workspace.initial_phase
    checkpoint: CellList = cycle.workspace.saved_phase
    checkpoint_generation: cython.longlong = 0
    time_period: cython.longlong = cycle.workspace.time_period
    peak_growth: cython.longlong = 0
    generation: cython.longlong = 0
    cycle.min_population = cycle.max_population = initial.population
    while generation < max_generations and work_budget > 0:
        generation += 1
        has_changed: cython.bint = engine.step()
        cycle.flip_count = engine.flip_count
        is_still_life: cython.bint = generation == time_period == 1 and not has_changed
        if is_still_life or not initial.population or _has_recurred(cycle, initial, generation):
            cycle.outcome, cycle.period = PERIODIC, generation
            return None
        cycle.min_population = min(cycle.min_population, engine.population)
        cycle.max_population = max(cycle.max_population, engine.population)
        cycle.generation = generation
        if not engine.population:
            cycle.outcome = TRANSIENT
            return f"pattern does not repeat: population is 0 at generation {generation:,}"
        # Brent's algorithm: if a later phase recurs first, the initial phase never will.
        period: cython.longlong = generation - checkpoint_generation
        is_constant: cython.bint = not has_changed and generation >= time_period
        if is_constant or (checkpoint_generation and _has_recurred(cycle, checkpoint, period)):
            cycle.outcome, cycle.period = TRANSIENT, time_period if is_constant else period
            return "pattern does not repeat: it enters a cycle that excludes its initial phase"
        if not cycle.has_superset_phase and engine.population > initial.population:
            cycle.has_superset_phase = engine.has_cells(initial, initial.left, initial.top)
        if generation & 15:
            continue
        allow_interrupts()
        engine.update_bounding_box()
        size: cython.longlong = max(engine.population, engine.width, engine.height)
        work_budget -= 16 * size
        if size > max_size:
            return f"pattern does not repeat: size {size:,} exceeds {max_size=:,} (--max-size)"
        growth: cython.longlong = max(engine.width - initial.width, engine.height - initial.height)
        if cycle.workspace.is_position_dependent:
            growth = _measure_unbounded_growth(engine, initial)
        if generation <= stagnation_timeout:
            peak_growth = max(peak_growth, growth)
        if growth > min(max_growth, peak_growth + 8):
            violation = f"bounding box growth {growth:,} exceeds {max_growth=:,} (--max-growth)"
            return f"pattern does not repeat: {violation}"
        if generation >= 2 * checkpoint_generation:
            engine.copy_to(checkpoint)
            checkpoint_generation = generation
    return f"pattern does not repeat within {generation:,} generations (--max-generations)"


@cython.cfunc
@cython.inline
def _has_recurred(cycle: Cycle, cells: CellList, generations: cython.longlong) -> cython.bint:
    """If the engine has a translation of `cells`, saved `generations` ago, set `dx` and `dy`."""
    engine: Engine = cycle.workspace.engine
    if engine.population != cells.population or generations % cycle.workspace.time_period:
        return False
    dx: cython.longlong
    dy: cython.longlong
    if cycle.workspace.is_position_dependent and is_toroidal(engine.rule):
        if (displacement := find_toroidal_displacement(engine, cells, generations)) is None:
            return False
        dx, dy = displacement
    elif engine.is_translation_of(cells):
        dx, dy = engine.left - cells.left, engine.top - cells.top
    else:
        return False
    if cycle.workspace.is_position_dependent and not allows_translation(engine.rule, dx, dy):
        return False
    cycle.dx, cycle.dy = dx, dy
    return True


@cython.cfunc
def _measure_unbounded_growth(engine: Engine, initial: CellList) -> cython.longlong:
    """A bounded dimension limits the growth itself, and a box that crosses its edge spans it."""
    grid = engine.rule and engine.rule.grid
    return max(
        0 if grid and grid.width else engine.width - initial.width,
        0 if grid and grid.height else engine.height - initial.height,
    )
