"""Find the engine of a gun, a puffer or a rake."""

from math import lcm
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.life.emitters.cell_maps import (
    CellMap,
    convert_to_runs,
    translate_cells,
)
from lifecodec.life.emitters.simulation import GrowthMonitor
from lifecodec.life.emitters.steady_state import Prover, SteadyState
from lifecodec.life.emitters.trajectories import get_union
from lifecodec.life.emitters.transients import is_own_phase
from lifecodec.limits import MAX_SIZE, MAX_SUPPORTED_SIZE, SimulationLimits
from lifecodec.pattern import Pattern, prepare_simulation
from lifecodec.rules.model import Rule

EMITTER_KINDS = "gun", "puffer", "rake"
WORK_BUDGET = 30_000_000
"""The limit on the total population of the generations searched for linear growth."""

_MAX_PERIOD = 20_000
# A proof takes several periods, so the limits are multiplied by this once there is evidence.
_PROOF_FACTOR = 8
# The smoke of a puffer may take thousands of generations to become periodic.
_SETTLING_FACTOR, _MAX_SETTLING_GENERATIONS = 4, 8000
_MAX_ATTEMPTS = 10
# The population may repeat sooner than the cells do. Successive attempts use these multiples.
_PERIOD_MULTIPLES = 1, 2, 2, 4, 6


class Emitter(NamedTuple):
    """The result of `find_emitter`."""

    kind: str
    """"gun" if it is stationary, "rake" if it moves and emits only spaceships, or "puffer"."""
    period: int
    displacement: tuple[int, int]
    """The translation of the engine per period."""
    pattern: Pattern
    """The live cells of the input."""
    steady_state: SteadyState
    origin: tuple[int, int]
    """The coordinates in `pattern` of position (0, 0) in `steady_state`."""

    @property
    def mechanism(self) -> Pattern:
        """The settled engine without its output, in the phase and at the position of the input.

        It includes the sparks and smoke that the input may lack, and any object that keeps a
        constant distance from the engine.
        """
        return self.create_pattern(self.steady_state.get_initial_core())

    @property
    def emission(self) -> Pattern:
        """The objects that `mechanism` has emitted after one period, where they are then."""
        state = self.steady_state
        cells = get_union(state.emission, state.generation + self.period)
        return self.create_pattern(translate_cells(cells, state.initial_offset), self.period)

    def create_pattern(self, cells: CellMap, generation_offset: int = 0) -> Pattern:
        runs, left, top = convert_to_runs(cells)
        pattern, position = self.pattern, (self.origin[0] + left, self.origin[1] + top)
        generation, definition = pattern.generation + generation_offset, pattern.rule_definition
        return Pattern(runs, position, pattern.rule, None, None, (), generation, definition)


def find_emitter(
    pattern: Pattern, limits: SimulationLimits | None = None, work_budget: int = WORK_BUDGET
) -> Emitter | None:
    """Return None unless `pattern` is proved to be a gun, a puffer or a rake.

    `max_generations` limits the period, and `max_size` the initial size. Rule out a periodic
    pattern first, since it takes longer to reject here.
    """
    try:
        live_cells, rule = prepare_simulation(pattern)
    except Error:
        return None
    limits = limits or {}
    size = max(live_cells.population, live_cells.width, live_cells.height)
    if size > min(limits.get("max_size", MAX_SIZE), MAX_SUPPORTED_SIZE):
        return None
    return detect_emitter(live_cells, rule, limits.get("max_generations"), work_budget)


def detect_emitter(
    pattern: Pattern,
    rule: Rule,
    max_period: int | None,
    work_budget: int = WORK_BUDGET,
    guns_only: bool = False,
) -> Emitter | None:
    """`pattern` and `rule` are a result of `prepare_simulation`.

    With `guns_only`, every initial cell must recur at its position, which is quicker to refute.
    """
    if rule.grid or not pattern.population or max_period == 0:
        return None  # on a bounded grid, the output returns or stops
    monitor = GrowthMonitor(rule)
    left, top = monitor.load_runs(pattern._runs, pattern._placement)
    state = _search_steady_state(monitor, pattern, max_period, work_budget, guns_only)
    if state is None or (max_period and state.motion.period > max_period):
        return None
    period, dx, dy = state.motion
    # Every initial cell of a gun may recur in a phase other than the extrapolated one.
    has_recurred = not (dx or dy) and monitor.superset_generation > state.generation
    if not has_recurred and (guns_only or not is_own_phase(monitor.export_initial_cells(), state)):
        return None
    kind = "gun"
    if dx or dy:
        kind = "rake" if all(item.orbit.offset for item in state.emission) else "puffer"
    origin = pattern.position[0] - left, pattern.position[1] - top
    return Emitter(kind, period, (dx, dy), pattern, state, origin)


def _search_steady_state(
    monitor: GrowthMonitor,
    pattern: Pattern,
    max_period: int | None,
    work_budget: int,
    guns_only: bool,
) -> SteadyState | None:
    """Attempt a proof whenever the population has grown linearly, or the initial cells recur."""
    rule, start = monitor.rule, monitor.generation
    # A long period requires a large population.
    max_generations = max_period or min(_MAX_PERIOD, 400 * pattern.population)
    # Most other patterns end as ash and gliders, whose population has period 60. So may that of a
    # gun while a signal is in transit, but every signal reaches a component within the timeout.
    stagnation_timeout = 256 + 16 * max(pattern.width, pattern.height)
    # A gun stays below this population until it recurs.
    max_population = 3 * pattern.population + 500 * rule.neighborhood.radius**2
    prover, next_attempt, max_work = Prover(rule), 0, work_budget
    attempt_count = failure_count = 0
    while attempt_count < _MAX_ATTEMPTS and failure_count < len(_PERIOD_MULTIPLES):
        monitor.record_generations(32 + monitor.generation // 8, max_work)
        if monitor.generation > monitor.last_change_generation + stagnation_timeout:
            break
        interval = 0
        if monitor.generation >= next_attempt and (monitor.superset_generation or not guns_only):
            interval = monitor.find_growth_period() * _PERIOD_MULTIPLES[failure_count]
        population = monitor.engine.population
        is_large = population > max_population
        if is_large and guns_only and not monitor.superset_generation:
            break
        has_enough_samples = monitor.work > work_budget // 8 or population > 10 * max_population
        if is_large and has_enough_samples and not interval and not monitor.has_grown_steadily():
            break
        # A few initial cells recur by chance in an explosion.
        if interval or attempt_count or (monitor.superset_generation and not is_large):
            has_few_failures = failure_count < 2 and attempt_count < 5
            max_work = work_budget * (_PROOF_FACTOR if has_few_failures else 1)
            generation_limit = _PROOF_FACTOR * max(max_generations, stagnation_timeout)
        elif is_large:
            max_work = max(max_work, work_budget * _SETTLING_FACTOR)
            generation_limit = max_period or _MAX_SETTLING_GENERATIONS
        else:
            generation_limit = max_generations
        if monitor.generation >= generation_limit or monitor.work > max_work:
            break
        # The population repeats much later than the cells if the output has an unrelated period.
        recurrence = monitor.first_superset_generation - start
        is_recurrence = not (interval or is_large) and 0 < 2 * recurrence <= monitor.generation
        if is_recurrence and monitor.generation >= next_attempt and attempt_count < 3:
            interval = recurrence
        if not interval:
            continue
        interval = lcm(interval, rule.time_period)
        if not monitor.record_generations((start - monitor.generation) % interval, max_work):
            break
        cells, generation = monitor.export_cells(), monitor.generation
        if not monitor.record_generations(interval, max_work):
            break
        if state := prover.find_steady_state(cells, generation, monitor.export_cells(), interval):
            return state
        attempt_count += 1
        failure_count += not (prover.is_pending or is_recurrence)
        next_attempt = 3 * generation // 2
    return None
