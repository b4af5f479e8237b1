"""Reduced decision diagrams: equal functions have equal diagrams, given the order of the cells."""

from collections.abc import Hashable, Sequence
from itertools import count
from random import Random
from typing import Any, NamedTuple, Protocol

CENTER = 4
CELL_ORDER = (CENTER, 0, 2, 6, 8, 1, 3, 5, 7)
"""The order of a canonical diagram. Cell (x, y) of the 3 x 3 square is 3y + x."""

# Each is about a second of work. They count operations, so that results are reproducible.
_MAX_BUILD_COST, _MAX_REORDER_COST = 3_000_000, 50_000_000

type Level = Sequence[tuple[int, ...]]
"""For each node and state, the index of a node in the next level, or in the last the result."""


class Automaton(Protocol):
    """Computes the next state of a cell from the states of `cells`, in that order."""

    @property
    def cells(self) -> tuple[int, ...]: ...

    @property
    def root(self) -> Hashable: ...

    def read_state(self, depth: int, node: Any, state: int) -> Any:
        """Return the node after `cells[depth]` has `state`. After the last, return the result."""

    def estimate_cost(self, node: Any) -> int:
        """Return a number from 1, proportional to the size of `node` and the time to read it."""


class Diagram(NamedTuple):
    """An `Automaton` with no duplicate nodes, and no cell without effect except the center."""

    cells: tuple[int, ...]
    levels: tuple[Level, ...]
    root: int = 0

    def read_state(self, depth: int, node: int, state: int) -> int:
        return self.levels[depth][node][state]

    def estimate_cost(self, node: int) -> int:
        return 1


def evaluate_automaton(automaton: Automaton, states: Sequence[int]) -> int:
    """Return the next state of the center of the 3 x 3 `states`."""
    node: Any = automaton.root
    for depth, cell in enumerate(automaton.cells):
        node = automaton.read_state(depth, node, states[cell])
    return int(node)


def build_diagram(automaton: Automaton, state_count: int) -> Diagram | None:
    """Return None if that exceeds `_MAX_BUILD_COST`."""
    if isinstance(automaton, Diagram):
        return automaton
    levels, nodes, cost = [], [automaton.root], 0
    for depth in range(len(automaton.cells)):
        indices: dict[Hashable, int] = {}
        level = []
        cost += state_count * sum(map(automaton.estimate_cost, nodes))
        if cost > _MAX_BUILD_COST:
            return None
        for node in nodes:
            children = [automaton.read_state(depth, node, state) for state in range(state_count)]
            level.append(tuple([indices.setdefault(child, len(indices)) for child in children]))
        levels.append(level)
        nodes = list(indices)
    levels[-1] = _renumber_children(levels[-1], nodes)
    return reduce_levels(automaton.cells, levels)


def reduce_levels(cells: Sequence[int], levels: Sequence[Level]) -> Diagram:
    """The root is the first node of `levels[0]`. Nodes are numbered in order of first use."""
    reduced_levels: list[tuple[int, Level]] = []
    numbers: Sequence[Any] = range(256)
    for cell, level in reversed(list(zip(cells, _remove_unused_nodes(levels), strict=True))):
        level = _renumber_children(level, numbers)
        if cell != CENTER and all(node.count(node[0]) == len(node) for node in level):
            numbers = [node[0] for node in level]
        else:
            indices = dict(zip(dict.fromkeys(level), count()))
            numbers = list(map(indices.__getitem__, level))
            reduced_levels.insert(0, (cell, list(indices)))
    cells, levels = zip(*reduced_levels, strict=True)
    return Diagram(tuple(cells), tuple(_remove_unused_nodes(levels)))


def sort_cells(diagram: Diagram) -> Diagram | None:
    """Return the diagram in `CELL_ORDER`, or None if that exceeds `_MAX_REORDER_COST`."""
    cells, levels, cost = list(diagram.cells), list(diagram.levels), 0
    for end in range(1, len(cells)):
        for i in reversed(range(end)):  # an insertion sort, which exchanges adjacent levels
            if CELL_ORDER.index(cells[i]) < CELL_ORDER.index(cells[i + 1]):
                break
            cost += len(levels[i]) * (len(levels[i][0]) + 8) ** 2
            if cost > _MAX_REORDER_COST:
                return None
            indices: dict[tuple[int, ...], int] = {}
            transposes = (
                zip(*map(levels[i + 1].__getitem__, node), strict=True) for node in levels[i]
            )
            levels[i] = [
                tuple([indices.setdefault(child, len(indices)) for child in children])
                for children in transposes
            ]
            levels[i + 1], cells[i], cells[i + 1] = list(indices), cells[i + 1], cells[i]
    return reduce_levels(cells, levels)


def is_invariant(diagram: Diagram, images: dict[int, int]) -> bool:
    """Return True if moving each cell to its image provably leaves the result unchanged."""
    cells = tuple(images[cell] for cell in diagram.cells)
    if set(cells) != set(diagram.cells):
        return False
    image = diagram._replace(cells=cells)
    # A random path that weights each distinct child equally nearly always finds a difference.
    random, states = Random(0), [0] * 9
    for _ in range(50):
        node = 0
        for cell, level in zip(diagram.cells, diagram.levels, strict=True):
            children = level[node]
            node = random.choice(list(dict.fromkeys(children)))
            states[cell] = random.choice([i for i, child in enumerate(children) if child == node])
        if evaluate_automaton(image, states) != node:
            return False
    expected = sort_cells(diagram)
    return expected is not None and sort_cells(image) == expected


def _renumber_children(level: Level, numbers: Any) -> list[tuple[int, ...]]:
    return [tuple(map(numbers.__getitem__, node)) for node in level]


def _remove_unused_nodes(levels: Sequence[Level]) -> list[Level]:
    result: list[Level] = []
    nodes = [levels[0][0]]
    for level in levels[1:]:
        indices = dict(zip(dict.fromkeys(child for node in nodes for child in node), count()))
        result.append(tuple(_renumber_children(nodes, indices)))
        nodes = [level[child] for child in indices]
    return [*result, tuple(nodes)]
