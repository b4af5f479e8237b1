# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The loops of emitter detection that run an engine."""

from array import array
from typing import Any

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.selection import create_engine
from lifecodec.interrupts import allow_interrupts
from lifecodec.life.emitters.cell_maps import CellMap
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import HEXAGONAL, TRIANGULAR
from lifecodec.shapes.runs import Runs

TILE_SIZE = 16
# The minimum number of generations for which growth must have been linear.
_MIN_LINEAR_GENERATIONS = cython.declare(cython.longlong, 24)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_y(position: cython.longlong) -> cython.longlong:
    return position + 0x40000000 >> 31


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_x(position: cython.longlong) -> cython.longlong:
    return (position + 0x40000000 & 0x7FFFFFFF) - 0x40000000


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _encode(x: cython.longlong, y: cython.longlong) -> cython.longlong:
    """The inline form of `encode_position`."""
    return y * 0x40000000 * 2 + x


def export_cell_list(cells: CellList) -> CellMap:
    i: cython.Py_ssize_t
    cell_map = {}
    for i in range(cells.population):
        cell_map[_encode(cells.left + cells.xs[i], cells.top + cells.ys[i])] = cells.states[i]
    return cell_map


@cython.cclass
class Simulation:
    """An engine on an unbounded plane, whose cells are read and written as a `CellMap`."""

    generation = cython.declare(cython.longlong, visibility="readonly")
    engine = cython.declare(Engine, visibility="readonly")
    rule = cython.declare(object, visibility="readonly")
    _buffer: CellList
    _adjacency_mask: cython.int

    def __init__(self, rule: Rule) -> None:
        self.rule, self.engine, self._buffer = rule, create_engine(rule), CellList()
        masks = {HEXAGONAL: 0b110_101_011, TRIANGULAR: 0}
        self._adjacency_mask = masks.get(rule.neighborhood.lattice, 0b111_101_111)

    def load_cells(self, cells: CellMap, generation: cython.longlong) -> None:
        self.generation = generation
        self.engine.reset(self.rule, generation % self.rule.time_period)
        position: cython.longlong
        for position, state in cells.items():
            self.engine.add_run(_get_x(position), _get_y(position), 1, state)
        self.engine.commit_runs()

    def export_cells(self) -> CellMap:
        return export_cell_list(self.engine.copy_to(self._buffer))

    def advance(self, generations: cython.longlong) -> None:
        _: cython.longlong
        for _ in range(generations):
            self.engine.step()
            self.generation += 1
            if not self.generation & 63:
                allow_interrupts()

    def has_cells(self, cells: CellMap, offset: cython.longlong) -> bool:
        """Return whether `cells`, translated by `offset`, are present."""
        position: cython.longlong
        state: cython.int
        for position, state in cells.items():
            position += offset
            if self.engine.get_state(_get_x(position), _get_y(position)) != state:
                return False
        return True

    def has_islands(self, cells: CellMap, offset: cython.longlong) -> bool:
        """Like `has_cells`, but no other cell may be adjacent to them."""
        if not self.has_cells(cells, offset):
            return False
        position: cython.longlong
        i: cython.int
        for position in cells:
            for i in range(9):
                neighbor: cython.longlong = position + _encode(i % 3 - 1, i // 3 - 1)
                if (
                    self._adjacency_mask >> i & 1
                    and self.engine.get_state(_get_x(neighbor + offset), _get_y(neighbor + offset))
                    and neighbor not in cells
                ):
                    return False
        return True

    def add_tiles(self, tiles: set[int], x: cython.longlong, y: cython.longlong) -> None:
        """Add the position of each occupied tile, in units of `TILE_SIZE` from (`x`, `y`)."""
        cells: CellList = self.engine.copy_to(self._buffer)
        x, y = cells.left - x, cells.top - y
        previous_tile: cython.longlong = 0
        i: cython.Py_ssize_t
        for i in range(cells.population):
            tile: cython.longlong = _encode(x + cells.xs[i] >> 4, y + cells.ys[i] >> 4)
            if tile != previous_tile or not i:
                tiles.add(tile)
                previous_tile = tile


@cython.cclass
class GrowthMonitor(Simulation):
    """Records the population of a pattern, and the generations that contain its initial cells.

    Generation 0 is the first one that is loaded, reduced modulo the rule's `time_period`.
    """

    work = cython.declare(cython.longlong, visibility="readonly")
    first_superset_generation = cython.declare(cython.longlong, visibility="readonly")
    superset_generation = cython.declare(cython.longlong, visibility="readonly")
    last_change_generation = cython.declare(cython.longlong, visibility="readonly")
    _initial_cells: CellList
    _populations: Any

    def load_runs(self, runs: Runs, placement: tuple[int, int, int]) -> tuple[int, int]:
        """Return the position at which the top left is loaded."""
        self.engine.load_runs(runs, self.rule, placement)
        self.generation = self.last_change_generation = placement[2] % self.rule.time_period
        self.work = self.first_superset_generation = self.superset_generation = 0
        self._initial_cells = self.engine.copy_to(CellList())
        self._populations = array("q", [runs.population] * (self.generation + 1))
        return self._initial_cells.left, self._initial_cells.top

    def export_initial_cells(self) -> CellMap:
        return export_cell_list(self._initial_cells)

    def record_generations(self, count: cython.longlong, max_work: cython.longlong) -> bool:
        """Advance, and return True, unless `work` exceeds `max_work` first."""
        self._populations.frombytes(bytes(8 * count))
        populations: cython.longlong[::1] = self._populations
        initial: CellList = self._initial_cells
        engine: Engine = self.engine
        step_cost: cython.longlong = 50 * self.rule.neighborhood.radius**2
        _: cython.longlong
        for _ in range(count):
            if self.work > max_work:
                return False
            engine.step()
            self.generation += 1
            self.work += engine.population + step_cost
            populations[self.generation] = engine.population
            if self.generation < 60 or populations[self.generation - 60] != engine.population:
                self.last_change_generation = self.generation
            if engine.population > initial.population and engine.has_cells(
                initial, initial.left, initial.top
            ):
                self.superset_generation = self.generation
                self.first_superset_generation = self.first_superset_generation or self.generation
            if not self.generation & 63:
                allow_interrupts()
        return True

    def has_grown_steadily(self) -> bool:
        """Return whether the population has grown by similar amounts in both halves of time."""
        initial, middle, final = [self._populations[self.generation * i // 2] for i in range(3)]
        ratio = (final - middle) / max(middle - initial, 1)
        return bool(0.25 < ratio < 2.6 and final > initial + middle // 4)

    def find_growth_period(self) -> int:
        """Return the least stride at which the last three strides grew linearly, or 0."""
        populations: cython.longlong[::1] = self._populations
        end: cython.longlong = self.generation
        stride: cython.longlong
        for stride in range(1, end // 3 + 1):
            start: cython.longlong = end - max(stride, _MIN_LINEAR_GENERATIONS, end // 16)
            i: cython.longlong = end
            while i > start and i >= 2 * stride:
                growth: cython.longlong = populations[i] - populations[i - stride]
                if growth <= 0 or growth != populations[i - stride] - populations[i - 2 * stride]:
                    break
                i -= 1
            if i == start:
                return stride
        return 0
