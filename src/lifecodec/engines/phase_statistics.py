# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Statistics over all phases of a pattern: its extent, its rotor, and its images in time."""

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.replay import Replay
from lifecodec.engines.tile_map import TileMap
from lifecodec.interrupts import allow_interrupts
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.transforms import Transform

Isometry = tuple[Transform, int, int]
"""A matrix, and the x and y of the translation that follows it."""


def measure_extent(
    replay: Replay, phase_count: cython.longlong, is_moving: cython.bint
) -> tuple[int, tuple[int, int]]:
    """Return the maximum population, and the size of the box that contains all phases.

    If `is_moving`, the size is instead the maximum width and the maximum height of a phase.
    """
    engine: Engine = replay.start_engine()
    engine.update_bounding_box()
    left: cython.longlong = engine.left
    top: cython.longlong = engine.top
    width: cython.longlong = engine.width
    height: cython.longlong = engine.height
    max_population: cython.longlong = engine.population
    phase: cython.longlong
    for phase in range(1, phase_count):
        if not phase & 15:
            allow_interrupts()
        engine.step()
        engine.update_bounding_box()
        max_population = max(max_population, engine.population)
        if is_moving:
            left, top = engine.left, engine.top
        width = max(left + width, engine.left + engine.width) - min(left, engine.left)
        height = max(top + height, engine.top + engine.height) - min(top, engine.top)
        left, top = min(left, engine.left), min(top, engine.top)
    return max_population, (width, height)


def count_cells_by_period(replay: Replay, period: cython.longlong) -> tuple[int, int, int]:
    """Return the sizes of an oscillator's stator and rotor, and the rotor cells of full period."""
    shifts = [1]
    remainder: cython.longlong = period
    factor: cython.longlong = 2
    while remainder > 1:
        if remainder % factor == 0 and factor < period:
            shifts.append(period // factor)
        while remainder % factor == 0:
            remainder //= factor
        factor += 1
    # A cell's value is 1, plus the number of leading `shifts` that are not a period of the cell.
    tile_map: TileMap = replay.tile_map
    tile_map.clear()
    for index, shift in enumerate(shifts):
        _mark_differences(replay, period, shift, index + 1)
    full_period_value: cython.int = len(shifts) + 1
    stator_size: cython.longlong = 0
    rotor_size: cython.longlong = 0
    full_period_count: cython.longlong = 0
    i: cython.Py_ssize_t
    for i in range(64 * tile_map.tile_count):
        stator_size += tile_map.values[i] == 1
        rotor_size += tile_map.values[i] > 1
        full_period_count += tile_map.values[i] == full_period_value
    return stator_size, rotor_size, full_period_count


@cython.cfunc
def _mark_differences(
    replay: Replay, period: cython.longlong, shift: cython.longlong, value: cython.int
) -> cython.int:
    """Increment each cell that has `value`, and ever has another state `shift` steps later."""
    engine: Engine = replay.start_engine()
    later_engine: Engine = engine if shift == 1 else replay.start_engine(shift, 1)
    tile_map: TileMap = replay.tile_map
    i: cython.Py_ssize_t
    _: cython.longlong
    for _ in range(period):
        allow_interrupts()
        cells: CellList = engine.copy_to(replay.phase)
        engine.step()
        for i in range(cells.population):
            x: cython.longlong = cells.left + cells.xs[i]
            y: cython.longlong = cells.top + cells.ys[i]
            index: cython.Py_ssize_t = tile_map.locate_tile(x >> 3, y >> 3) + 8 * (y & 7) + (x & 7)
            if max(tile_map.values[index], 1) == value:
                tile_map.values[index] = value + (later_engine.get_state(x, y) != cells.states[i])
        if shift > 1:
            later_engine.step()
    return 0


def find_isometries(replay: Replay, generation: cython.longlong) -> list[Isometry]:
    """Return the symmetries of the rule that map the initial phase to that of `generation`.

    The grid must be unbounded. The translations are valid only on the square lattice.
    """
    cells: CellList = replay.start_engine().copy_to(replay.initial_phase)
    engine: Engine = replay.start_engine(generation)
    isometries: list[Isometry] = []
    if engine.population != cells.population:
        return isometries
    lattice = replay.rule.neighborhood.lattice
    for matrix in replay.rule.symmetries:
        image: CellList = replay.phase.load_image(cells, matrix, lattice)
        if engine.is_translation_of(image):
            dx: cython.longlong = engine.left - image.left
            dy: cython.longlong = engine.top - image.top
            if lattice != TRIANGULAR or not dx + dy & 1:
                a, b, c, d = matrix
                dx -= a * cells.left + b * cells.top
                dy -= c * cells.left + d * cells.top
                isometries.append((matrix, dx, dy))
    return isometries


def find_last_difference(
    engine: Engine, components: list[Engine], generations: cython.longlong
) -> int:
    """Step all engines, and return the last step at which `engine` is not the sum of `components`.

    The result is -1 if there is none. The engines must use the same coordinates.
    """
    buffer: CellList = CellList()
    last_difference: cython.longlong = -1
    component: Engine
    step: cython.longlong
    for step in range(generations):
        allow_interrupts()
        population: cython.longlong = 0
        for component in components:
            cells: CellList = component.copy_to(buffer)
            population += cells.population
            if not engine.has_cells(cells, cells.left, cells.top):
                last_difference = step
            component.step()
        if population != engine.population:
            last_difference = step
        engine.step()
    return last_difference
