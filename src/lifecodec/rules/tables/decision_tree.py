"""The transition of a multistate `@TABLE` or `@TREE` rule."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from hashlib import sha256
from threading import Lock
from typing import Any

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.rules.tables.diagram import (
    Automaton,
    Diagram,
    build_diagram,
    is_invariant,
    sort_cells,
)
from lifecodec.rules.tables.table_parser import Table
from lifecodec.shapes.lattices import get_lattice_transforms, transform_cell
from lifecodec.shapes.transforms import IDENTITY, Transform

_MAX_CACHE_BYTES = 2**27


class DecisionTree:
    """The paths of `automaton` that a simulation has needed so far.

    `nodes[offset + state]` is the offset of a child, or for the last cell 1 + the next state. The
    root's offset is `state_count`. 0 is a missing entry, and the node at offset 0 has only those.
    """

    def __init__(
        self, automaton: Automaton, state_count: int, lattice: str, table: Table | None
    ) -> None:
        """`table` is the source of `automaton`, unless that is a `Diagram`."""
        self.automaton, self.state_count = automaton, state_count
        self._lattice, self._table, self._lock = lattice, table, Lock()
        self._clear_cache()

    def add_path(self, states: Sequence[int]) -> int:
        """Return the next state for the `states` of `automaton.cells`. This may replace `nodes`."""
        with self._lock:
            if self._cache_size > _MAX_CACHE_BYTES:
                self._clear_cache()
            offset = self.state_count
            for depth, state in enumerate(states):
                if not (entry := self.nodes[offset + state]):
                    node = self._automaton_nodes[offset // self.state_count]
                    child = self.automaton.read_state(depth, node, state)
                    entry = child + 1 if depth + 1 == len(states) else self._add_node(depth, child)
                    self.nodes[offset + state] = entry
                offset = entry
            return offset - 1

    @cached_property
    def diagram(self) -> Diagram | None:
        """None if it is too large to build."""
        return build_diagram(self.automaton, self.state_count)

    def find_symmetries(self) -> tuple[Transform, ...]:
        """If the `diagram` is too large, these are only the declared symmetries."""
        return self._symmetries

    def compute_fingerprint(self) -> Hashable:
        """If the `diagram` is too large, only rules with equal rows or nodes are equal."""
        return self._fingerprint

    @cached_property
    def _symmetries(self) -> tuple[Transform, ...]:
        return tuple(filter(self._is_symmetry, get_lattice_transforms(self._lattice)))

    @cached_property
    def _fingerprint(self) -> Hashable:
        diagram = self.diagram and (sort_cells(self.diagram) or self.diagram)
        return sha256(repr(tuple(diagram or self._table or ())).encode()).digest()

    def _is_symmetry(self, transform: Transform) -> bool:
        if transform == IDENTITY:
            return True
        images = {}
        for cell in range(9):
            x, y = transform_cell(self._lattice, transform, cell % 3 - 1, cell // 3 - 1)
            images[cell] = 3 * y + x + 4 if max(abs(x), abs(y)) <= 1 else -1
        if table := self._table:
            indices = {cell: index for index, cell in enumerate(table.neighbors)}
            permutation = tuple(indices.get(images[cell], -1) for cell in table.neighbors)
            if -1 not in permutation and permutation in (table.permutations or [permutation]):
                return True
        return self.diagram is not None and is_invariant(self.diagram, images)

    def _clear_cache(self) -> None:
        self.nodes = allocate_array("i", 16 * self.state_count)
        self._automaton_nodes: list[Any] = [None, self.automaton.root]
        self._offsets: dict[Hashable, int] = {}
        self._cache_size = 0

    def _add_node(self, depth: int, node: Hashable) -> int:
        if not (offset := self._offsets.get((depth, node), 0)):
            offset = len(self._automaton_nodes) * self.state_count
            if offset == len(self.nodes):
                self.nodes = grow_array(self.nodes, offset)
            self._automaton_nodes.append(node)
            self._offsets[depth, node] = offset
            self._cache_size += 8 * self.state_count + 128 * self.automaton.estimate_cost(node)
        return offset
