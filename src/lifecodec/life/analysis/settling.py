"""Find the generation from which a pattern consists of objects that never interact."""

from array import array
from math import lcm
from typing import NamedTuple

from lifecodec.engines.cycle import UNRESOLVED, Cycle, detect_cycle
from lifecodec.engines.engine import Engine
from lifecodec.engines.phase_statistics import find_last_difference
from lifecodec.engines.stepping import advance_shape
from lifecodec.errors import LimitError
from lifecodec.life.emitters.cell_maps import CellMap, convert_to_runs
from lifecodec.life.emitters.simulation import Simulation
from lifecodec.life.emitters.steady_state import can_meet
from lifecodec.life.emitters.trajectories import (
    ObjectTracer,
    Trajectory,
    get_union,
    group_by_velocity,
)
from lifecodec.limits import MAX_GENERATIONS, MAX_SUPPORTED_SIZE, SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule

# The limit on the total population of all generations, if `max_generations` is None.
_WORK_BUDGET = 300_000_000
# The cost of an attempted proof, in generations.
_PROOF_COST = 1000


class Settlement(NamedTuple):
    lifespan: int
    final_population: int
    max_population: int
    ash: Pattern
    """A phase in which no two objects of different velocities share a neighbor."""
    phase_count: int
    """The phases after this many have no neighborhood that these lack."""


def find_settlement(pattern: Pattern, rule: Rule, limits: SimulationLimits) -> Settlement:
    """`pattern` and `rule` are a result of `prepare_simulation`. Raise `LimitError` if unproved."""
    cycle = detect_cycle(pattern._shape, rule, pattern._placement, **limits)
    if cycle.outcome != UNRESOLVED:
        return _find_cycle_entry(pattern, rule, cycle)
    if rule.grid or not cycle.generation:
        raise LimitError(str(cycle.reason))
    return _settle_with_spaceships(pattern, rule, limits)


def _find_cycle_entry(pattern: Pattern, rule: Rule, cycle: Cycle) -> Settlement:
    """The pattern is periodic as a whole by `cycle.generation`. Bisect for the first such phase."""

    def advance_phase(phase: Pattern, generations: int) -> Pattern:
        result = advance_shape(phase._shape, rule, phase._placement, generations)
        return phase._make_successor(generations, *result)

    low, high, period = 0, cycle.generation, cycle.period or rule.time_period
    while low < high:
        middle = (low + high) // 2
        phase, size = advance_phase(pattern, middle - low), MAX_SUPPORTED_SIZE
        if detect_cycle(phase._shape, rule, phase._placement, period, size, size).reason:
            low, pattern = middle + 1, advance_phase(phase, 1)
        else:
            high = middle
    return Settlement(low, pattern.population, cycle.max_population, pattern, low + period)


def _settle_with_spaceships(pattern: Pattern, rule: Rule, limits: SimulationLimits) -> Settlement:
    """Attempt a proof whenever the population repeats."""
    simulation, tracer = Simulation(rule), ObjectTracer(rule)
    engine, radius = simulation.engine, rule.neighborhood.radius
    engine.load_runs(pattern._runs, rule, pattern._placement)
    initial_cells, start = simulation.export_cells(), pattern.generation % rule.time_period
    populations = array("q", [engine.population])
    max_generations, max_size = limits["max_generations"], limits["max_size"]
    work_budget = _WORK_BUDGET if max_generations is None else 2**62
    max_generations = MAX_GENERATIONS if max_generations is None else max_generations
    max_size = min(max_size, MAX_SUPPORTED_SIZE)
    step_count, next_attempt = 0, 32
    while step_count < max_generations and work_budget > 0:
        previous_work = engine.get_measured_work()
        _record_populations(engine, populations, min(16, max_generations - step_count))
        step_count = len(populations) - 1
        work_budget -= max(16 * engine.population, engine.get_measured_work() - previous_work)
        engine.update_bounding_box()
        if (size := max(engine.population, engine.width, engine.height)) > max_size:
            violation = f"size {size:,} exceeds {max_size=:,} (--max-size)"
            raise LimitError(f"pattern does not settle: {violation}")
        if step_count < min(next_attempt, max_generations):
            continue
        next_attempt += 16 + step_count // 8
        recent_populations = populations[-16 - step_count // 16 :].tobytes()
        if recent_populations not in populations[step_count // 2 : -1].tobytes():
            continue
        work_budget -= _PROOF_COST * engine.population * radius**2
        cells, generation = simulation.export_cells(), start + step_count
        objects = tracer.trace_objects(cells, generation)
        if objects is None or can_meet(objects, generation, radius):
            continue
        if get_joint_period(objects) > MAX_GENERATIONS:
            break
        if all(tracer.are_independent(group, generation) for group in group_by_velocity(objects)):
            _record_populations(engine, populations, get_joint_period(objects))
            simulation.load_cells(initial_cells, start)
            lifespan = _find_lifespan(simulation, objects, populations)
            ash = _create_phase(pattern, cells, step_count)
            return Settlement(
                lifespan, populations[lifespan], max(populations), ash, len(populations)
            )
    limit = f"{step_count:,} generations (--max-generations)"
    raise LimitError(f"pattern does not provably settle within {limit}")


def _record_populations(engine: Engine, populations: array[int], step_count: int) -> None:
    for _ in range(step_count):
        engine.step()
        populations.append(engine.population)


def _find_lifespan(
    simulation: Simulation, objects: list[Trajectory], populations: array[int]
) -> int:
    """Return the first step from which the pattern equals `objects`, extrapolated backwards."""
    period, step_count = get_joint_period(objects), len(populations) - 1
    min_lifespan = max(0, step_count + 1 - period)
    while min_lifespan and populations[min_lifespan - 1] == populations[min_lifespan - 1 + period]:
        min_lifespan -= 1
    simulation.advance(min_lifespan)
    components = []
    for group in group_by_velocity(objects):
        component = Simulation(simulation.rule)
        component.load_cells(get_union(group, simulation.generation), simulation.generation)
        components.append(component.engine)
    remaining_steps = step_count - min_lifespan
    return min_lifespan + 1 + find_last_difference(simulation.engine, components, remaining_steps)


def get_joint_period(objects: list[Trajectory]) -> int:
    return lcm(*(len(item.orbit.phases) for item in objects))


def _create_phase(pattern: Pattern, cells: CellMap, generation_offset: int) -> Pattern:
    """The result is at the engine's coordinates, which have the parity of those of `pattern`."""
    runs, left, top = convert_to_runs(cells)
    x, y = pattern.position
    return pattern._make_successor(generation_offset, runs, left - x, top - y)
