"""Catagolue's `yl` labels, which describe linear growth by the sequence of populations."""

from hashlib import md5
from math import lcm

from lifecodec.life.emitters.detection import Emitter
from lifecodec.life.emitters.simulation import Simulation
from lifecodec.life.emitters.trajectories import get_union


def compute_growth_label(emitter: Emitter) -> str:
    """Return the label of the engine and its output, without any residue.

    Its fields are the period of the growth in population, the period of the increase per period,
    the sum of the increases, and a digest of the sums of their squares and cubes.
    """
    state = emitter.steady_state
    span = lcm(emitter.period, *(len(item.orbit.phases) for item in state.emission))
    simulation = Simulation(state.rule)
    simulation.load_cells(state.core | get_union(state.streams, state.generation), state.generation)
    populations = []
    for _ in range(3 * span):
        populations.append(simulation.engine.population)
        simulation.advance(1)

    def get_increases(stride: int) -> list[int]:
        return [new - old for old, new in zip(populations, populations[stride:], strict=False)]

    def has_period(values: list[int], period: int) -> bool:
        return values[period:] == values[:-period]

    divisors = [value for value in range(1, span + 1) if span % value == 0]
    period = next(value for value in divisors if has_period(get_increases(value), value))
    stride = next(value for value in divisors if has_period(get_increases(period), value))
    increases = get_increases(stride)[:period]
    total, squares, cubes = (sum(value**power for value in increases) for power in (1, 2, 3))
    digest = md5(f"{squares}#{cubes}".encode(), usedforsecurity=False).hexdigest()
    return f"yl{period}_{stride}_{total}_{digest}"
