"""Distinguish an emitter that has not yet settled from a pattern that only evolves into one."""

from lifecodec.life.emitters.cell_maps import (
    CellMap,
    decode_position,
    find_components,
    merge_cells,
    subtract_cells,
)
from lifecodec.life.emitters.steady_state import SteadyState
from lifecodec.life.emitters.trajectories import ObjectTracer, get_union

# In radii of the rule: the depth of a moving front, and the range of transients near the engine
# and near its residue.
_FRONT_DEPTH, _SMOKE_DISTANCE, _TRAIL_MARGIN = 8, 6, 24


def is_own_phase(cells: CellMap, state: SteadyState) -> bool:
    """Return whether the initial `cells` are the engine of `state` with its sparks and output.

    A transient cell is one that neither recurs with the core nor persists in an object.
    """
    core, generation = state.get_initial_core(), state.initial_generation
    objects = get_union(state.streams + state.residue, generation)
    transient_cells = subtract_cells(subtract_cells(cells, core), objects)
    if not transient_cells:
        return not core.keys().isdisjoint(cells)
    radius, (_, dx, dy) = state.rule.neighborhood.radius, state.motion

    def get_depth(position: int) -> float:
        x, y = decode_position(position)
        return (x * dx + y * dy) / max(abs(dx), abs(dy), 1)

    front_depth = max(map(get_depth, core)) - _FRONT_DEPTH * radius
    front = {position: core[position] for position in core if get_depth(position) >= front_depth}
    if 4 * len(subtract_cells(front, cells)) > len(front):
        return False
    if (dx or dy) and state.residue:
        # An irregular start leaves a residue, and its reactions may last for thousands of steps.
        left, top, right, bottom = _measure_trail(state, core)
        max_depth = front_depth - _FRONT_DEPTH * radius
        for position in list(transient_cells):
            x, y = decode_position(position)
            if left <= x <= right and top <= y <= bottom and get_depth(position) < max_depth:
                del transient_cells[position]
    smoke = merge_cells(find_components(cells | core, _SMOKE_DISTANCE * radius, core))
    if subtract_cells(transient_cells, smoke):
        return False
    tracer = ObjectTracer(state.rule)
    groups = find_components(cells, 2 * radius, transient_cells)
    return not any(tracer.trace_object(group, generation) for group in groups)


def _measure_trail(state: SteadyState, core: CellMap) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom of the core and the residue, with a margin."""
    residue = get_union(state.residue, state.initial_generation)
    stationary_objects = [item for item in state.residue if not item.orbit.offset]
    if stationary_objects:  # the extrapolated spaceships are far from their source
        residue = get_union(stationary_objects, state.initial_generation)
    xs, ys = zip(*map(decode_position, core | residue), strict=True)
    margin = _TRAIL_MARGIN * state.rule.neighborhood.radius
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin
