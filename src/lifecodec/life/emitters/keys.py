"""The key under which all generations and orientations of an emitter are equal."""

from collections import Counter
from hashlib import blake2b
from math import gcd, lcm
from typing import NamedTuple

from lifecodec.life.emitters.cell_maps import CellMap, decode_position
from lifecodec.life.emitters.core_phases import iter_core_phases
from lifecodec.life.emitters.detection import Emitter
from lifecodec.life.emitters.steady_state import SteadyState
from lifecodec.life.emitters.trajectories import get_union, group_by_velocity
from lifecodec.shapes.lattices import TRIANGULAR, transform_cell, transform_vector
from lifecodec.shapes.transforms import Transform

type _Cells = list[tuple[int, int, int]]
type _Vector = tuple[int, int]


class _Form(NamedTuple):
    """One phase in one orientation, relative to its first cell."""

    displacement: _Vector
    cells: _Cells
    residue: list[tuple[_Vector, _Cells]]


def compute_emitter_key(emitter: Emitter) -> str:
    """Return a key that identifies `emitter` within its rule, whatever it has emitted so far.

    It covers the engine, and every object that the engine does not emit periodically: an unrelated
    object, or the debris of an irregular start.
    """
    state = emitter.steady_state
    populations = {
        phase.simulation.generation: phase.count_cells()
        for phase in iter_core_phases(state)
        if phase.simulation.generation % state.rule.time_period == 0
    }
    # The phases of the rarest population are the fewest candidates for a canonical form.
    frequencies = Counter(populations.values())
    population = min(frequencies, key=lambda value: (frequencies[value], value))
    remaining_generations = {key for key, value in populations.items() if value == population}
    forms = []
    for phase in iter_core_phases(state):
        if (generation := phase.simulation.generation) in remaining_generations:
            cells = phase.export_cells() | get_union(phase.newest_copies, generation)
            forms += [
                _create_form(state, cells, generation, transform)
                for transform in state.rule.symmetries
            ]
            remaining_generations.remove(generation)
            if not remaining_generations:
                break
    digest = blake2b(repr(tuple(min(forms))).encode(), digest_size=16).hexdigest()
    return f"{emitter.kind}-p{emitter.period}-{digest}"


def _create_form(
    state: SteadyState, cells: CellMap, generation: int, transform: Transform
) -> _Form:
    lattice, (period, dx, dy) = state.rule.neighborhood.lattice, state.motion

    def transform_cells(cells: CellMap, origin_x: int, origin_y: int) -> _Cells:
        images = (transform_cell(lattice, transform, *decode_position(key)) for key in cells)
        pairs = zip(images, cells.values(), strict=True)
        return sorted((x - origin_x, y - origin_y, value) for (x, y), value in pairs)

    image = transform_cells(cells, 0, 0)
    left, top, _ = image[0]
    left -= (left + top) % 2 if lattice == TRIANGULAR else 0
    image_dx, image_dy = transform_vector(lattice, transform, dx, dy)
    # After `cycle_length` periods, the residue has the same phase, and has drifted from the core.
    object_periods = (len(item.orbit.phases) for item in state.residue)
    cycle_length = lcm(*(value // gcd(value, period) for value in object_periods))
    residues = []
    for index in range(cycle_length if state.residue else 0):
        groups = []
        for group in group_by_velocity(state.residue):
            orbit = group[0].orbit
            count = cycle_length * period // len(orbit.phases)
            drift = count * orbit.dx - cycle_length * dx, count * orbit.dy - cycle_length * dy
            group_cells = get_union(group, generation + index * period)
            origin = left + index * image_dx, top + index * image_dy
            image_drift = transform_vector(lattice, transform, *drift)
            groups.append((image_drift, transform_cells(group_cells, *origin)))
        residues.append(_remove_drift(sorted(groups)))
    image = [(x - left, y - top, value) for x, y, value in image]
    return _Form((image_dx, image_dy), image, min(residues, default=[]))


def _remove_drift(groups: list[tuple[_Vector, _Cells]]) -> list[tuple[_Vector, _Cells]]:
    """Extrapolate the groups to the cycle in which their first cell passes the core."""
    (drift_x, drift_y), ((first_x, first_y, _), *_) = groups[0]
    count = (first_x * drift_x + first_y * drift_y) // (drift_x**2 + drift_y**2)
    return [
        ((dx, dy), [(x - count * dx, y - count * dy, value) for x, y, value in cells])
        for (dx, dy), cells in groups
    ]
