"""The still lifes, oscillators and spaceships outside an engine, extrapolated to any generation."""

from collections.abc import Hashable
from math import gcd, lcm
from typing import NamedTuple

from lifecodec.engines.cycle import PERIODIC, detect_cycle
from lifecodec.engines.measurements import iter_phases
from lifecodec.life.emitters.cell_maps import (
    CellMap,
    convert_to_runs,
    decode_position,
    encode_position,
    find_components,
    merge_cells,
    normalize_shape,
    subtract_cells,
    translate_cells,
)
from lifecodec.life.emitters.simulation import Simulation, export_cell_list
from lifecodec.rules.model import Rule

# In radii of the rule.
_GROUPING_DISTANCES = 2, 4, 8
_MAX_FRAGMENT_COUNT = 64
_MAX_JOINT_PERIOD = 5000
# In a rule of radius 1, the limit on the population of one group of adjacent objects.
_MAX_GROUP_SIZE = 1000


class Orbit(NamedTuple):
    """The phases of an object, relative to the first cell of the first phase."""

    phases: list[CellMap]
    dx: int
    dy: int
    offset: int
    """The encoded displacement."""
    velocity: tuple[int, int, int]
    """The x, y and generations in lowest terms."""
    envelope: tuple[float, float, float, float]
    """The left, top, right and bottom cells of all phases, in the frame of the object."""


class Trajectory(NamedTuple):
    """An object whose first phase is at the encoded position `origin` in `generation`."""

    orbit: Orbit
    origin: int
    generation: int

    def locate_phase(self, generation: int) -> tuple[CellMap, int]:
        """Return a phase and its translation."""
        orbit = self.orbit
        period_count, index = divmod(generation - self.generation, len(orbit.phases))
        return orbit.phases[index], self.origin + period_count * orbit.offset

    def get_cells(self, generation: int) -> CellMap:
        return translate_cells(*self.locate_phase(generation))

    def shift(self, offset: int, generations: int) -> Trajectory:
        """Return the copy that is translated by `offset` and delayed by `generations`."""
        return Trajectory(self.orbit, self.origin + offset, self.generation + generations)


def get_union(trajectories: list[Trajectory], generation: int) -> CellMap:
    return merge_cells([trajectory.get_cells(generation) for trajectory in trajectories])


def group_by_velocity(trajectories: list[Trajectory]) -> list[list[Trajectory]]:
    groups: dict[Hashable, list[Trajectory]] = {}
    for trajectory in trajectories:
        groups.setdefault(trajectory.orbit.velocity, []).append(trajectory)
    return list(groups.values())


class ObjectTracer:
    """Divides cells into objects, within a fixed cost for each shape."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._radius = rule, rule.neighborhood.radius
        self.max_group_size = _MAX_GROUP_SIZE * self._radius**2
        self._simulation = Simulation(rule)
        self._orbits: dict[Hashable, Orbit | None] = {}

    def trace_objects(self, cells: CellMap, generation: int) -> list[Trajectory] | None:
        """Return None unless each cell belongs to an object, when that is run in isolation."""
        trajectories: dict[int, list[Trajectory]] = {}  # by the first position of their group
        max_size = self.max_group_size
        groups = find_components(cells, _GROUPING_DISTANCES[0] * self._radius, None, max_size)
        for distance in (*_GROUPING_DISTANCES[1:], 0):
            if cells and not groups:
                return None
            failed_groups: list[CellMap] = []
            for group in groups:
                if trajectory := self.trace_object(group, generation):
                    trajectories[min(group)] = self._split_islands(trajectory, group)
                elif distance and len(failed_groups) < _MAX_FRAGMENT_COUNT:
                    failed_groups.append(group)
                else:  # the parts of a large spaceship can be any distance apart
                    whole = self.trace_object(cells, generation) if len(cells) <= max_size else None
                    return whole and [whole]
            if not failed_groups:
                break
            seeds = merge_cells(failed_groups)
            groups = find_components(cells, distance * self._radius, seeds, max_size)
            for position in merge_cells(groups):
                trajectories.pop(position, None)
        return [trajectory for group in trajectories.values() for trajectory in group]

    def trace_object(self, cells: CellMap, generation: int) -> Trajectory | None:
        shape, origin = normalize_shape(cells)
        position = self._rule.reduce_position(*decode_position(origin))
        key = shape, position, generation % self._rule.time_period
        if key not in self._orbits:
            self._orbits[key] = self._compute_orbit(cells, generation)
        orbit = self._orbits[key]
        return orbit and Trajectory(orbit, origin, generation)

    def are_independent(self, trajectories: list[Trajectory], generation: int) -> bool:
        """Return whether objects of one velocity complete their joint period together."""
        period = lcm(*(len(trajectory.orbit.phases) for trajectory in trajectories))
        if period > _MAX_JOINT_PERIOD:
            return False
        simulation = self._simulation
        simulation.load_cells(get_union(trajectories, generation), generation)
        for count in 1, period - 1:
            simulation.advance(count)
            if simulation.export_cells() != get_union(trajectories, simulation.generation):
                return False
        return True

    def _split_islands(self, trajectory: Trajectory, cells: CellMap) -> list[Trajectory]:
        """Split a pseudo-object, so that the result does not depend on what is nearby."""
        generation, parts = trajectory.generation, list[Trajectory]()
        if len(islands := find_components(cells, self._radius)) > 1:
            parts = [part for island in islands if (part := self.trace_object(island, generation))]
        if not parts:
            return [trajectory]
        if remainder := subtract_cells(cells, get_union(parts, generation)):
            if not (last_part := self.trace_object(remainder, generation)):
                return [trajectory]
            parts.append(last_part)
        is_split = len(group_by_velocity(parts)) == 1 and self.are_independent(parts, generation)
        return parts if is_split else [trajectory]

    def _compute_orbit(self, cells: CellMap, generation: int) -> Orbit | None:
        runs, left, top = convert_to_runs(cells)
        size, margin = max(runs.population, runs.width, runs.height), 48 * self._radius
        cycle = detect_cycle(
            runs, self._rule, (left, top, generation), 512, 3 * size + 2 * margin, margin
        )
        if cycle.outcome != PERIODIC:
            cycle.release_workspace()
            return None
        period, dx, dy = cycle.period, cycle.dx, cycle.dy
        phases: list[CellMap] = []
        boxes = []
        for index, phase in enumerate(iter_phases(cycle)):
            phase_cells = export_cell_list(phase)
            if not index:
                origin_x, origin_y = decode_position(origin := min(phase_cells))
            phases.append(translate_cells(phase_cells, -origin))
            x = phase.left - origin_x - dx * index / period
            y = phase.top - origin_y - dy * index / period
            boxes.append((x, y, x + phase.width - 1, y + phase.height - 1))
        cycle.release_workspace()
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        envelope = min(lefts), min(tops), max(rights), max(bottoms)
        divisor = gcd(dx, dy, period)
        velocity = dx // divisor, dy // divisor, period // divisor
        return Orbit(phases, dx, dy, encode_position(dx, dy), velocity, envelope)
