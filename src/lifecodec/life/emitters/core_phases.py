"""The phases of an engine without any output. They do not depend on the generation of the input."""

from collections.abc import Iterator
from typing import NamedTuple

from lifecodec.life.emitters.cell_maps import (
    CellMap,
    find_components,
    merge_cells,
    subtract_cells,
    translate_cells,
)
from lifecodec.life.emitters.detection import Emitter
from lifecodec.life.emitters.simulation import GrowthMonitor, Simulation
from lifecodec.life.emitters.steady_state import SteadyState, find_copies
from lifecodec.life.emitters.trajectories import Trajectory, get_union
from lifecodec.pattern import Pattern


class CorePhase(NamedTuple):
    """It is valid until the next phase is requested."""

    simulation: Simulation
    output: list[Trajectory]
    """The emitted objects that `simulation` contains."""
    newest_copies: list[Trajectory]
    """The object that was last emitted into each stream."""

    def count_cells(self) -> int:
        generation = self.simulation.generation
        output_size = sum(len(item.locate_phase(generation)[0]) for item in self.output)
        return self.simulation.engine.population - output_size

    def export_cells(self) -> CellMap:
        output_cells = get_union(self.output, self.simulation.generation)
        return subtract_cells(self.simulation.export_cells(), output_cells)


def iter_core_phases(state: SteadyState) -> Iterator[CorePhase]:
    """Yield one period, from `state.generation`."""
    simulation, motion = Simulation(state.rule), state.motion
    simulation.load_cells(state.core, state.generation)
    previous_copies = [motion.get_copy(trajectory, 1) for trajectory in state.emission]
    for _ in range(motion.period):
        output, newest_copies = [], []
        for previous_copy in previous_copies:
            copies = find_copies(simulation, previous_copy, motion, -1)
            output += copies
            newest_copies.append(copies[-1] if copies else previous_copy)
        yield CorePhase(simulation, output, newest_copies)
        simulation.advance(1)


def iter_engine_phases(emitter: Emitter) -> Iterator[Pattern]:
    """Yield the islands of the core that the input has in each generation of its first period."""
    state, pattern = emitter.steady_state, emitter.pattern
    own_phases = GrowthMonitor(state.rule)
    own_phases.load_runs(pattern._runs, pattern._placement)
    for index, phase in enumerate(iter_core_phases(state)):
        cells = translate_cells(phase.export_cells(), state.initial_offset)
        if not own_phases.has_islands(cells, 0):
            islands = find_components(cells, 1)
            cells = merge_cells([item for item in islands if own_phases.has_islands(item, 0)])
        yield emitter.create_pattern(cells, index)
        own_phases.advance(1)
