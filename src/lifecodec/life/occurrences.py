# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Find the occurrences of a query in a target pattern, and verify that they evolve undisturbed.

An occurrence has a dead border, so each island of the query is a complete island of the target.
Only the positions of the query's least frequent island are therefore tested.
"""

from array import array
from collections.abc import Iterator
from heapq import merge
from typing import Any

import cython

from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.selection import create_engine
from lifecodec.engines.universe import Universe
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Rule
from lifecodec.shapes.islands import Islands
from lifecodec.shapes.lattices import HEXAGONAL, TRIANGULAR
from lifecodec.shapes.runs import Runs
from lifecodec.shapes.transforms import IDENTITY


@cython.final
@cython.cclass
class QueryPhase:
    """Matched under each of `transforms`, where the target's generation and parity are equal.

    In an object, `next_phase` follows it, with its top left offset by (`dx`, `dy`).
    """

    runs = cython.declare(Runs, visibility="readonly")
    island_signatures = cython.declare(object, visibility="readonly")
    generation = cython.declare(object, visibility="readonly")
    transforms = cython.declare(object, visibility="public")
    next_phase: QueryPhase
    dx: cython.longlong
    dy: cython.longlong
    parity: cython.int  # of x + y at the top left; -1 unless the lattice is triangular
    _is_hexagonal: cython.bint
    _islands: Islands | None
    _neighborhood_sum: cython.longlong

    def __init__(self, runs: Runs, lattice: str, parity: int, generation: int) -> None:
        self.runs, self.generation, self.transforms = runs, generation, [IDENTITY]
        self.parity = parity % 2 if lattice == TRIANGULAR else -1
        self._is_hexagonal = lattice == HEXAGONAL
        self.island_signatures = frozenset(Islands(runs, self._is_hexagonal).group_by_signature())
        self._islands, self._neighborhood_sum = None, -1

    def set_next_phase(self, phase: QueryPhase, dx: int, dy: int) -> None:
        self.next_phase, self.dx, self.dy = phase, dx, dy

    @cython.cfunc
    def get_islands(self) -> Islands:
        """Computed lazily, since few phases of a long period are ever tested."""
        if self._islands is None:
            self._islands = Islands(self.runs, self._is_hexagonal)
        return self._islands

    @cython.cfunc
    @cython.exceptval(-1)
    def get_neighborhood_sum(self) -> cython.longlong:
        """Return the sum of `_count_neighborhood` over the cells, in isolation."""
        islands: Islands = self.get_islands()
        run: cython.int
        y: cython.longlong
        x: cython.longlong
        if self._neighborhood_sum < 0:
            self._neighborhood_sum = 0
            for run in range(islands.count):
                left: cython.longlong = islands.xs[run]
                right: cython.longlong = left + islands.lengths[run]
                for y in range(islands.ys[run] - 1, islands.ys[run] + 2):
                    # The cells of the run from `x - before` to `x + after` are adjacent to (x, y).
                    before: cython.int = not (self._is_hexagonal and y < islands.ys[run])
                    after: cython.int = not (self._is_hexagonal and y > islands.ys[run])
                    for x in range(left - 1, right + 1):
                        if islands.find_run_at(x, y, run) >= 0:
                            end: cython.longlong = min(x + after + 1, right)
                            self._neighborhood_sum += end - max(x - before, left)
        return self._neighborhood_sum


@cython.final
@cython.cclass
class OccurrenceGroup:
    """The occurrences of one phase under one transform, in row-major order.

    `table` has three integers for each: the y and x of its top left, and a checksum of its runs.
    The phase's cell (u, v) maps to (au + bv + `dx` + x, cu + dv + `dy` + y) in the target.
    """

    phase: QueryPhase
    a: cython.longlong
    b: cython.longlong
    c: cython.longlong
    d: cython.longlong
    dx: cython.longlong
    dy: cython.longlong
    table = cython.declare(object, visibility="readonly")

    def iter_cells(
        self, origin_x: int, origin_y: int
    ) -> Iterator[tuple[tuple[int, int], list[tuple[int, int]]]]:
        """Yield the top left and the cells of each occurrence, in a target at that origin."""
        fields = iter(self.phase.runs.to_table())
        offsets = [
            (self.a * u + self.b * v + self.dx, self.c * u + self.d * v + self.dy)
            for start, v, length, _ in zip(fields, fields, fields, fields, strict=True)
            for u in range(start, start + length)
        ]
        for top, left in zip(self.table[::3], self.table[1::3], strict=True):
            left, top = left + origin_x, top + origin_y
            yield (left, top), [(left + x, top + y) for x, y in offsets]


class Positions:
    """The top left of each distinct set of cells in `groups`, relative to `origin`."""

    def __init__(self, groups: list[OccurrenceGroup], origin: tuple[int, int]) -> None:
        self._tables, self._origin = [group.table for group in groups], origin

    def __bool__(self) -> bool:
        return bool(self._tables)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        left, top = self._origin
        streams = [zip(fields, fields, fields, strict=True) for fields in map(iter, self._tables)]
        previous_key = None
        for key in streams[0] if len(streams) == 1 else merge(*streams):
            if key != previous_key:
                previous_key = key
                yield left + key[1], top + key[0]


def find_occurrences(
    target: Islands, candidates: dict[int, array[int]], phases: list[QueryPhase], parity: cython.int
) -> list[OccurrenceGroup]:
    """Return the non-empty groups. `candidates` has `target`'s islands by signature.

    `parity` is that of x + y at the top left of `target`.
    """
    groups = []
    target_signatures = set(candidates)
    target.compute_hashes()
    phase: QueryPhase
    anchor: cython.int
    island: cython.int
    a: cython.longlong
    b: cython.longlong
    c: cython.longlong
    d: cython.longlong
    checksum: cython.longlong
    for phase in phases:
        if not phase.island_signatures <= target_signatures:
            continue
        allow_interrupts()
        query: Islands = phase.get_islands()
        signature = -min([(len(candidates[key]), -key) for key in phase.island_signatures])[1]
        anchor = query.group_by_signature()[signature][0]
        left: cython.longlong = query.lefts[anchor]
        top: cython.longlong = query.ys[anchor]
        max_x: cython.longlong = query.widths[anchor] - 1
        max_y: cython.longlong = query.heights[anchor] - 1
        for a, b, c, d in phase.transforms:
            anchor_hash: cython.longlong = _hash_transformed_island(query, anchor, a, b, c, d)
            dx: cython.longlong = -_minimize_over_box(
                a, b, phase.runs.width - 1, phase.runs.height - 1
            )
            dy: cython.longlong = -_minimize_over_box(
                c, d, phase.runs.width - 1, phase.runs.height - 1
            )
            table = None
            for island in candidates[signature]:
                if target.hashes[island] != anchor_hash:
                    continue
                x: cython.longlong = target.lefts[island] - a * left - b * top
                y: cython.longlong = target.ys[island] - c * left - d * top
                x -= _minimize_over_box(a, b, max_x, max_y)
                y -= _minimize_over_box(c, d, max_x, max_y)
                if phase.parity >= 0 and x + y + parity + phase.parity & 1:
                    continue
                checksum = _match_at_offset(target, island, query, a, b, c, d, x, y)
                if checksum >= 0:
                    if table is None:
                        table = array("q")
                    table.fromlist([y - dy, x - dx, checksum])
            if table is not None:
                group: OccurrenceGroup = OccurrenceGroup.__new__(OccurrenceGroup)
                group.phase, group.table, group.dx, group.dy = phase, table, dx, dy
                group.a, group.b, group.c, group.d = a, b, c, d
                groups.append(group)
    return groups


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _minimize_over_box(
    a: cython.longlong, b: cython.longlong, max_x: cython.longlong, max_y: cython.longlong
) -> cython.longlong:
    """Return the minimum of ax + by for 0 <= x <= `max_x` and 0 <= y <= `max_y`."""
    return min(a, 0) * max_x + min(b, 0) * max_y


@cython.cfunc
@cython.exceptval(check=False)
def _hash_transformed_island(
    query: Islands,
    island: cython.int,
    a: cython.longlong,
    b: cython.longlong,
    c: cython.longlong,
    d: cython.longlong,
) -> cython.longlong:
    max_x: cython.longlong = query.widths[island] - 1
    left: cython.longlong = _minimize_over_box(a, b, max_x, query.heights[island] - 1)
    top: cython.longlong = _minimize_over_box(c, d, max_x, query.heights[island] - 1)
    island_hash: cython.longlong = 0
    run: cython.int
    x: cython.longlong
    for run in range(island, query.count):
        if query.island_ids[run] == island:
            start: cython.longlong = query.xs[run] - query.lefts[island]
            y: cython.longlong = query.ys[run] - query.ys[island]
            for x in range(start, start + query.lengths[run]):
                island_hash += query.hash_cell(a * x + b * y - left, c * x + d * y - top)
    return island_hash


@cython.cfunc
@cython.exceptval(check=False)
def _match_at_offset(
    target: Islands,
    target_run: cython.int,
    query: Islands,
    a: cython.longlong,
    b: cython.longlong,
    c: cython.longlong,
    d: cython.longlong,
    dx: cython.longlong,
    dy: cython.longlong,
) -> cython.longlong:
    """Return a checksum of the matching runs of `target`, or -1 for a mismatch."""
    checksum: cython.longlong = 0
    run: cython.int
    x: cython.longlong
    for run in range(query.count):
        y: cython.longlong = query.ys[run]
        for x in range(query.xs[run], query.xs[run] + query.lengths[run]):
            target_run = target.find_run_at(a * x + b * y + dx, c * x + d * y + dy, target_run)
            if target_run < 0 or target.states[target_run] != query.states[run]:
                return -1
            island: cython.int = target.island_ids[target_run]
            if target.populations[island] != query.populations[query.island_ids[run]]:
                return -1
            checksum += target_run
    return checksum


@cython.final
@cython.cclass
class Verifier:
    """Checks that occurrences of an object pass through every phase, with a dead border."""

    _engine: Engine
    _rule: Any
    _grid: Any
    _is_hexagonal: cython.bint
    _has_fast_count: cython.bint
    # The position of the target's top left in the engine.
    _origin_x: cython.longlong
    _origin_y: cython.longlong

    def __init__(self, rule: Rule) -> None:
        self._engine, self._rule, self._grid = create_engine(rule), rule, rule.grid
        self._is_hexagonal = rule.neighborhood.lattice == HEXAGONAL
        self._has_fast_count = isinstance(self._engine, Universe) and not self._is_hexagonal

    def load_grid(self, runs: Runs, placement: Placement, origin: tuple[int, int]) -> None:
        """Load all cells of a bounded grid, whose unfolded form is at `origin`."""
        self._engine.load_runs(runs, self._rule, placement)
        self._origin_x, self._origin_y = origin

    def load_regions(
        self,
        groups: list[OccurrenceGroup],
        target: Islands,
        placement: Placement,
        size: cython.longlong,
        period: cython.longlong,
    ) -> None:
        """Load the runs that can affect an occurrence of `size` in `period`, or all if faster."""
        margin: cython.longlong = 2 * period * self._rule.neighborhood.radius + 2
        self._engine.reset(self._rule, placement[2] % self._rule.time_period)
        self._origin_x, self._origin_y = self._rule.reduce_position(placement[0], placement[1])
        max_state: cython.int = self._rule.state_count - 1
        run: cython.int = 0
        y: cython.longlong
        left: cython.longlong
        top: cython.longlong
        positions = Positions(groups, (0, 0))
        if size + 2 * margin > 3 * target.count // sum([len(group.table) for group in groups]):
            for run in range(target.count):
                self._add_run(target, run, max_state)
            positions = Positions([], (0, 0))
        for left, top in positions:
            right: cython.longlong = left + size + margin
            for y in range(top - margin, top + size + margin):
                run = target.find_run_before(left - margin, y, min(run, target.count - 1))
                run += target.ys[run] < y
                while run < target.count and target.ys[run] == y and target.xs[run] < right:
                    self._add_run(target, run, max_state)
                    run += 1
        self._engine.commit_runs()

    def verify_occurrences(
        self, groups: list[OccurrenceGroup], period: cython.longlong
    ) -> list[OccurrenceGroup]:
        """Remove the occurrences that are disturbed as the loaded cells evolve."""
        group: OccurrenceGroup
        phase: QueryPhase
        left: cython.longlong
        top: cython.longlong
        states = [(group, group.phase, 0, 0) for group in groups]
        for _ in range(period):
            allow_interrupts()
            self._engine.step()
            previous_states, states = states, []
            for group, phase, left, top in previous_states:
                phase, left, top = phase.next_phase, left + phase.dx, top + phase.dy
                if (size := self._compact_isolated(group, phase, left, top)) < len(group.table):
                    group.table = group.table[:size]
                if size:
                    states.append((group, phase, left, top))
            if not states:
                break
        return [state[0] for state in states]

    @cython.cfunc
    @cython.inline
    def _add_run(self, target: Islands, run: cython.int, max_state: cython.int) -> cython.int:
        x: cython.longlong = target.xs[run] + self._origin_x
        state: cython.int = min(target.states[run], max_state)
        return self._engine.add_run(x, target.ys[run] + self._origin_y, target.lengths[run], state)

    @cython.cfunc
    def _compact_isolated(
        self, group: OccurrenceGroup, phase: QueryPhase, left: cython.longlong, top: cython.longlong
    ) -> cython.Py_ssize_t:
        """Move the occurrences that match `phase` to the start of the table. Return their size."""
        table: cython.longlong[::1] = group.table
        dx: cython.longlong = self._origin_x + group.dx + group.a * left + group.b * top
        dy: cython.longlong = self._origin_y + group.dy + group.c * left + group.d * top
        size: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        for i in range(0, len(table), 3):
            if self._is_isolated(group, phase, table[i + 1] + dx, table[i] + dy):
                table[size], table[size + 1], table[size + 2] = table[i], table[i + 1], table[i + 2]
                size += 3
        return size

    @cython.cfunc
    def _is_isolated(
        self, group: OccurrenceGroup, phase: QueryPhase, dx: cython.longlong, dy: cython.longlong
    ) -> cython.bint:
        """Return whether the cells of `phase` are present, with no additional neighbors."""
        query: Islands = phase.get_islands()
        neighborhood_sum: cython.longlong = 0
        run: cython.int
        column: cython.longlong
        for run in range(query.count):
            row: cython.longlong = query.ys[run]
            for column in range(query.xs[run], query.xs[run] + query.lengths[run]):
                x: cython.longlong = group.a * column + group.b * row + dx
                y: cython.longlong = group.c * column + group.d * row + dy
                population: cython.int = self._count_neighborhood(x, y, query.states[run])
                if not population:
                    return False
                neighborhood_sum += population
        return neighborhood_sum == phase.get_neighborhood_sum()

    @cython.cfunc
    @cython.inline
    def _count_neighborhood(
        self, x: cython.longlong, y: cython.longlong, state: cython.int
    ) -> cython.int:
        """Count the cells at and adjacent to (x, y). Return 0 unless it has this `state`."""
        if self._has_fast_count:
            return cython.cast(Universe, self._engine).count_neighborhood(x, y)
        if self._get_state(x, y) != state:
            return 0
        population: cython.int = 0
        i: cython.int
        for i in range(9):
            if not self._is_hexagonal or (i != 2 and i != 6):
                population += self._get_state(x + i % 3 - 1, y + i // 3 - 1) != 0
        return population

    @cython.cfunc
    @cython.inline
    def _get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        if self._grid is not None:
            x, y = self._grid.find_joined_cell(x, y) or (x, y)
        return self._engine.get_state(x, y)
