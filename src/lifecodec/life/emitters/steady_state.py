"""Prove that a pattern emits the same objects in every period, for ever.

The pattern is divided into a core, streams of copies of what the core emits, and a residue of other
objects. One simulated period must translate the core, add one copy to each stream, and leave every
object on its trajectory. That repeats by induction if, in the frame of the core, the oldest copy of
each stream and all of the residue can never again meet the core or an object of another velocity.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import NamedTuple

from lifecodec.engines.displacement import allows_translation
from lifecodec.life.emitters.cell_maps import (
    CellMap,
    decode_position,
    encode_position,
    find_components,
    merge_cells,
    normalize_shape,
    subtract_cells,
    translate_cells,
)
from lifecodec.life.emitters.rays import Ray, are_disjoint
from lifecodec.life.emitters.simulation import TILE_SIZE, Simulation
from lifecodec.life.emitters.trajectories import (
    ObjectTracer,
    Trajectory,
    get_union,
    group_by_velocity,
)
from lifecodec.rules.model import Rule

# The generations between two samples of the envelope of a core.
_SAMPLE_INTERVAL = 8
_MAX_DISPLACEMENT_CANDIDATES = 3
# The newest copies in a stream may still take part in a reaction, and then belong to the core.
_RETAINED_COPY_COUNTS = 0, 1, 2, 4, 8, 16, 32


class Motion(NamedTuple):
    period: int
    dx: int
    dy: int

    @property
    def offset(self) -> int:
        return encode_position(self.dx, self.dy)

    def get_copy(self, trajectory: Trajectory, age: int) -> Trajectory:
        """Return the object that is emitted `age` periods before `trajectory`."""
        return trajectory.shift(-age * self.offset, -age * self.period)


class SteadyState(NamedTuple):
    """A pattern in `generation`, which is a whole number of periods after its first."""

    rule: Rule
    motion: Motion
    generation: int
    core: CellMap
    emission: list[Trajectory]
    """What `core` emits in the next period."""
    streams: list[Trajectory]
    """The earlier copies of `emission`, up to the first that is missing."""
    residue: list[Trajectory]

    @property
    def initial_generation(self) -> int:
        return self.generation % self.rule.time_period

    @property
    def initial_offset(self) -> int:
        """The translation of the core from `generation` back to `initial_generation`."""
        return -(self.generation // self.motion.period) * self.motion.offset

    def get_initial_core(self) -> CellMap:
        return translate_cells(self.core, self.initial_offset)


class Prover:
    def __init__(self, rule: Rule) -> None:
        self._rule, self._radius = rule, rule.neighborhood.radius
        self.tracer, self._simulation = ObjectTracer(rule), Simulation(rule)
        self.is_pending = False
        """Whether the last attempt failed only because an object may still meet another."""

    def find_steady_state(
        self, cells: CellMap, generation: int, successor: CellMap, interval: int
    ) -> SteadyState | None:
        """`successor` is `interval` generations after `cells`. The period is a divisor of that."""
        self.is_pending = False
        for dx, dy in self._estimate_displacements(cells, successor, interval):
            motion = Motion(interval, dx, dy)
            if chains := self._trace_chains(cells, generation, successor, motion):
                for divisor in self._iter_divisors(cells, generation, successor, motion, chains):
                    if steady_state := self._prove_motion(cells, generation, *divisor):
                        return steady_state
        return None

    def _estimate_displacements(
        self, cells: CellMap, successor: CellMap, interval: int
    ) -> list[tuple[int, int]]:
        """A shape that has become no more frequent is part of the core, or of the residue."""
        if cells.items() <= successor.items():
            return [(0, 0)]
        origins: dict[Hashable, tuple[list[int], list[int]]] = {}
        for index, snapshot in enumerate((cells, successor)):
            for island in find_components(snapshot, 1):
                shape, origin = normalize_shape(island)
                origins.setdefault(shape, ([], []))[index].append(origin)
        votes = Counter(
            decode_position(min(new) - min(old))
            for old, new in origins.values()
            if len(old) == len(new)
        )
        return [
            (dx, dy)
            for (dx, dy), _ in votes.most_common(_MAX_DISPLACEMENT_CANDIDATES)
            if max(abs(dx), abs(dy)) <= interval * self._radius
            and allows_translation(self._rule, dx, dy)
        ]

    def _trace_chains(
        self, cells: CellMap, generation: int, successor: CellMap, motion: Motion
    ) -> list[list[Trajectory]]:
        """Return each object that is new in the frame of the core, with its newer copies."""
        generation += motion.period
        seeds = subtract_cells(successor, translate_cells(cells, motion.offset))
        previous_size = 0
        # An object may overlap an older one by chance, or touch the next one in a dense stream.
        for distance in 1, 2 * self._radius, 0:
            components = find_components(successor, distance, seeds, self.tracer.max_group_size)
            new_cells = merge_cells(components)
            if len(new_cells) != previous_size and (
                objects := self.tracer.trace_objects(new_cells, generation)
            ):
                if any(_has_velocity(trajectory, motion) for trajectory in objects):
                    break
                simulation = self._simulation
                simulation.load_cells(subtract_cells(successor, new_cells), generation)
                return [[item, *find_copies(simulation, item, motion, -1)] for item in objects]
            previous_size = len(new_cells)
        return []

    def _iter_divisors(
        self,
        cells: CellMap,
        generation: int,
        successor: CellMap,
        motion: Motion,
        chains: list[list[Trajectory]],
    ) -> Iterator[tuple[CellMap, Motion, list[list[Trajectory]]]]:
        """Yield the successor, motion and chains of each possible period, in ascending order."""
        period, dx, dy = motion
        core = _extract_core(successor, generation + period, chains, 0, motion)
        simulation = Simulation(self._rule)
        simulation.load_cells(cells, generation)
        for divisor in range(self._rule.time_period, period // 2 + 1, self._rule.time_period):
            if period % divisor or dx * divisor % period or dy * divisor % period:
                continue
            candidate = Motion(divisor, dx * divisor // period, dy * divisor // period)
            simulation.advance(generation + divisor - simulation.generation)
            if simulation.has_cells(core, candidate.offset):
                later_cells = simulation.export_cells()
                if later_chains := self._trace_chains(cells, generation, later_cells, candidate):
                    yield later_cells, candidate, later_chains
        yield successor, motion, chains

    def _prove_motion(
        self,
        cells: CellMap,
        generation: int,
        successor: CellMap,
        motion: Motion,
        chains: list[list[Trajectory]],
    ) -> SteadyState | None:
        end = generation + motion.period
        for retained_count in _RETAINED_COPY_COUNTS:
            if retained_count and retained_count >= max(map(len, chains)) - 1:
                break
            core = _extract_core(successor, end, chains, retained_count, motion)
            if not core or not core.items() <= cells.items():
                continue
            envelope = self._run_core(core, generation, motion)
            if not self._simulation.has_cells(core, motion.offset):
                continue
            next_core = translate_cells(core, motion.offset)
            emitted_cells = subtract_cells(self._simulation.export_cells(), next_core)
            emission = self.tracer.trace_objects(emitted_cells, end)
            if not emission or any(_has_velocity(trajectory, motion) for trajectory in emission):
                continue
            output = subtract_cells(cells, core)
            self._simulation.load_cells(output, generation)
            streams = [
                find_copies(self._simulation, trajectory, motion, 1) for trajectory in emission
            ]
            if not all(streams):
                continue
            copies = [copy for stream in streams for copy in stream]
            residual_cells = subtract_cells(output, get_union(copies, generation))
            if (residue := self.tracer.trace_objects(residual_cells, generation)) is None:
                continue
            if successor == next_core | emitted_cells | get_union(copies + residue, end):
                state = SteadyState(self._rule, motion, generation, core, emission, copies, residue)
                if self._is_permanent(state, streams, envelope):
                    return state
                self.is_pending = True
                break
        return None

    def _run_core(self, core: CellMap, generation: int, motion: Motion) -> list[Ray]:
        """Simulate one period. Return boxes that cover it, in the frame of the core."""
        period, dx, dy = motion
        tiles: set[int] = set()
        self._simulation.load_cells(core, generation)
        for elapsed in range(0, period, _SAMPLE_INTERVAL):
            self._simulation.add_tiles(tiles, dx * elapsed // period, dy * elapsed // period)
            self._simulation.advance(min(_SAMPLE_INTERVAL, period - elapsed))
        drift = max(abs(dx), abs(dy)) / period
        margin = _SAMPLE_INTERVAL * (self._radius + drift) + self._radius + 1
        corners = ((x * TILE_SIZE, y * TILE_SIZE) for x, y in map(decode_position, tiles))
        size = TILE_SIZE + margin
        return [Ray((x - margin, y - margin, x + size, y + size), 0, 0) for x, y in corners]

    def _is_permanent(
        self, state: SteadyState, streams: list[list[Trajectory]], envelope: list[Ray]
    ) -> bool:
        def create_rays(trajectories: list[Trajectory], frame: tuple[int, int, int]) -> list[Ray]:
            return [
                _create_ray(item, state.generation, frame, self._radius) for item in trajectories
            ]

        frame = state.motion.dx, state.motion.dy, state.motion.period
        outer_objects = [stream[-1] for stream in streams] + state.residue
        if not are_disjoint(create_rays(outer_objects, frame), envelope):
            return False
        for group in group_by_velocity([stream[0] for stream in streams]):
            velocity = group[0].orbit.velocity
            others = [item for item in outer_objects if item.orbit.velocity != velocity]
            if not are_disjoint(create_rays(group, frame), create_rays(others, frame)):
                return False
        if can_meet(state.residue, state.generation, self._radius):
            return False
        groups = group_by_velocity(state.streams + state.residue)
        return all(self.tracer.are_independent(group, state.generation) for group in groups)


def can_meet(trajectories: list[Trajectory], generation: int, radius: int) -> bool:
    """Return False if no objects of different velocities ever share a neighbor after this."""
    for groups in combinations(group_by_velocity(trajectories), 2):
        frame = groups[0][0].orbit.velocity
        rays = ([_create_ray(item, generation, frame, radius) for item in g] for g in groups)
        if not are_disjoint(*rays):
            return True
    return False


def find_copies(
    simulation: Simulation, trajectory: Trajectory, motion: Motion, step: int
) -> list[Trajectory]:
    """Return the consecutive older copies in `simulation`, or the newer ones if `step` is -1."""
    copies: list[Trajectory] = []
    while True:
        trajectory = motion.get_copy(trajectory, step)
        phase = trajectory.locate_phase(simulation.generation)
        if not simulation.has_islands(*phase) and not (
            simulation.has_cells(*phase) and _is_dense(trajectory, motion, simulation.generation)
        ):
            return copies
        copies.append(trajectory)


def _is_dense(trajectory: Trajectory, motion: Motion, generation: int) -> bool:
    """Return whether consecutive copies touch, so that none has a dead border."""
    pair = [trajectory, motion.get_copy(trajectory, 1)]
    island_count = sum(len(find_components(item.get_cells(generation), 1)) for item in pair)
    return len(find_components(get_union(pair, generation), 1)) < island_count


def _has_velocity(trajectory: Trajectory, motion: Motion) -> bool:
    dx, dy, period = trajectory.orbit.velocity
    return (dx * motion.period, dy * motion.period) == (motion.dx * period, motion.dy * period)


def _extract_core(
    successor: CellMap,
    generation: int,
    chains: list[list[Trajectory]],
    retained_count: int,
    motion: Motion,
) -> CellMap:
    """Return the core one period before `successor`, with the newest copies of the long chains."""
    output: list[Trajectory] = []
    for chain in chains:
        output += chain[: len(chain) - retained_count] if len(chain) > retained_count + 1 else chain
    return translate_cells(subtract_cells(successor, get_union(output, generation)), -motion.offset)


def _create_ray(
    trajectory: Trajectory, generation: int, frame: tuple[int, int, int], margin: int
) -> Ray:
    """Return the future of an object, seen from a `frame` that moves by x and y in a period."""
    (dx, dy, period), (frame_dx, frame_dy, frame_period) = trajectory.orbit.velocity, frame
    x, y = decode_position(trajectory.origin)
    elapsed = (generation - trajectory.generation) / period
    left, top, right, bottom = trajectory.orbit.envelope
    center_x, center_y, padding = x + dx * elapsed, y + dy * elapsed, margin + 0.01
    box = (
        center_x + left - padding,
        center_y + top - padding,
        center_x + right + padding,
        center_y + bottom + padding,
    )
    return Ray(box, dx * frame_period - frame_dx * period, dy * frame_period - frame_dy * period)
