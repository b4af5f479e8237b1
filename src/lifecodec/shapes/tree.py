"""Cells as a hash-consed quadtree, in which a small node table can represent a huge pattern.

`Tree.nodes` is a flat array of 32-bit integers, five per node:

    level, nw, ne, sw, se = tree.nodes[5 * n : 5 * n + 5]

A node of level L is a square of side 2^L. Its children are cell states at level 1, and otherwise
the indices of nodes of level L - 1. Node 0 is the empty square of any level. All other nodes are
non-empty and distinct, follow their children, and are reachable from the last node, the root.
To build a tree:

    table = NodeTable()
    block = table.add_node(1, 1, 1, 1, 1)
    tree = Tree(table, table.add_node(2, block, 0, 0, block), limits)
"""

from array import array
from functools import cached_property

from lifecodec.errors import LimitError
from lifecodec.limits import DEFAULT_LIMITS, MAX_EXTENT, Limits, make_coordinate_limit_error
from lifecodec.shapes import node_passes, node_rows
from lifecodec.shapes.nodes import MAX_LEVEL, NodeTable
from lifecodec.shapes.runs import Builder, Runs


class Tree:
    """A shape of unbounded size. `limits` apply when it is expanded to runs.

    `root` is the root's index and `level` its level, both 0 if there are no cells. The bounding
    box starts at (`left`, `top`) in the root's square. Trees are equal if their bounding boxes
    contain the same cells, whatever their offsets.
    """

    def __init__(
        self, table: NodeTable | array[int], root: int, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        """`table` may be another tree's `nodes`. Nodes unreachable from `root` are dropped."""
        nodes = table if isinstance(table, array) else table.copy_nodes(root)
        if len(nodes) > 5 * root + 5:
            nodes = nodes[: 5 * root + 5]
        self.nodes = nodes = node_passes.prune_nodes(nodes, root)
        self.limits = limits
        self.root = len(nodes) // 5 - 1
        self.level = nodes[-5]
        self.left = node_passes.measure_margin(nodes, 1, 3, 1)
        self.top = node_passes.measure_margin(nodes, 1, 2, 2)
        side_length = 1 << self.level if root else 0
        self.width = side_length - self.left - node_passes.measure_margin(nodes, 2, 4, -1)
        self.height = side_length - self.top - node_passes.measure_margin(nodes, 3, 4, -2)
        self._runs: Runs | None = None

    @property
    def population(self) -> int:
        return self._population_and_max_state[0]

    @property
    def max_state(self) -> int:
        return self._population_and_max_state[1]

    @cached_property
    def _population_and_max_state(self) -> tuple[int, int]:
        """Computed on demand: it visits every node, and serialization does not need it."""
        populations, large_populations, max_state = node_passes.count_populations(self.nodes)
        return large_populations.get(self.root) or populations[self.root], max_state

    @staticmethod
    def from_shape(shape: Runs | Tree, left: int = 0, top: int = 0, min_level: int = 0) -> Tree:
        """Return a tree of the cells of `shape`, whose bounding box starts at (`left`, `top`)."""
        if not shape.population:
            return Tree(NodeTable(), 0)
        level = max(min_level, 1, (max(left + shape.width, top + shape.height) - 1).bit_length())
        if level > MAX_LEVEL:
            raise LimitError(f"quadtree level {level:,} exceeds the limit of {MAX_LEVEL:,}")
        if isinstance(shape, Runs):
            table = NodeTable(shape.count // 10)
            # Runs have 64-bit coordinates, so `_translate` applies the high bits of the offset.
            run_level = min(max(level, 3), 62)
            x, y = left % (1 << run_level), top % (1 << run_level)
            root = node_rows.build_nodes(shape, table, x, y, run_level + (level > 62))
            shape = Tree(table.finish(), root)
        if (shape.left, shape.top, shape.level) == (left, top, level):
            return shape
        table = NodeTable(shape.root)
        return Tree(table, shape._translate(table, left, top, level), shape.limits)

    def get_node_populations(self) -> list[int]:
        """Return the number of live cells in each node."""
        small_populations, large_populations, _ = node_passes.count_populations(self.nodes)
        populations = small_populations.tolist()
        for node, population in large_populations.items():
            populations[node] = population
        return populations

    def get_bitmaps(self) -> array[int]:
        """Return each node's bitmap, in which cell (x, y) is bit 8 * y + x, or 0 above level 3."""
        return node_passes.compute_bitmaps(self.nodes)

    def has_cell(self, x: int, y: int) -> bool:
        """Return whether the cell at (x, y) in the bounding box is live."""
        return bool(_get_node(self.nodes, 0, self.left + x, self.top + y))

    def expand(self) -> Runs:
        """Return the cells as runs. `limits.runs` is checked before any run is built."""
        if self._runs is None:
            if self.population > self.limits.runs:
                self.limits.check_runs(_count_runs(self.nodes, self.limits))
            if max(self.width, self.height, self.population) > MAX_EXTENT:
                raise make_coordinate_limit_error()
            if not self.root:
                return Builder().finish()
            level = (max(self.width, self.height) - 1).bit_length()
            window = _get_window(self.nodes, level, self.left >> level, self.top >> level)
            x, y = self.left % (1 << level), self.top % (1 << level)
            bitmaps = self.get_bitmaps() if self.max_state == 1 and level < 62 else None
            self._runs = node_rows.build_runs(self.nodes, bitmaps, window, level, x, y, self.limits)
        return self._runs

    def map_states(self, state_map: bytes) -> tuple[Tree, int, int]:
        """Replace each live state s with `state_map[s]`. Also return the box's displacement."""
        table = NodeTable()
        tree = Tree(table, node_passes.map_states(self.nodes, state_map, table), self.limits)
        return tree, tree.left - self.left, tree.top - self.top

    def _translate(self, table: NodeTable, left: int, top: int, level: int) -> int:
        """Add to `table` a node of `level` with the cells at (`left`, `top`). Return its index."""
        nodes = self.nodes[:]
        for parent_level in range(self.level + 1, level + 1):
            nodes.extend([parent_level, len(nodes) // 5 - 1, 0, 0, 0])
        x, y = self.left - left, self.top - top
        window = _get_window(nodes, level, x >> level, y >> level)
        return node_passes.extract_square(nodes, window, level, x, y, table, self.limits)

    def _get_invariants(self) -> tuple[int, ...]:
        return self.width, self.height, self.population, self.max_state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        if self._get_invariants() != other._get_invariants():
            return False
        table, target = NodeTable(), (self.left, self.top, self.level)
        return not self.root or self._translate(table, *target) == other._translate(table, *target)

    def __hash__(self) -> int:
        return hash(self._get_invariants())

    def __reduce__(self) -> tuple[object, ...]:
        return Tree, (self.nodes, self.root, self.limits)


def _get_window(nodes: array[int], level: int, column: int, row: int) -> list[int]:
    """Return the 2 x 2 nodes of `level` whose top left is at (`column`, `row`) in the root."""
    return [_get_node(nodes, level, x, y) for y in (row, row + 1) for x in (column, column + 1)]


def _get_node(nodes: array[int], level: int, column: int, row: int) -> int:
    """Return the node of `level` at (`column`, `row`) in the root. At level 0, it is a state."""
    depth = nodes[-5] - level
    node = 0 if column >> depth or row >> depth else len(nodes) // 5 - 1
    for bit in reversed(range(depth)):
        node = nodes[5 * node + 1 + (column >> bit & 1) + 2 * (row >> bit & 1)]
    return node


def _count_runs(nodes: array[int], limits: Limits) -> float:
    """Count the run starts. Each is on the boundary of a pair of horizontally adjacent nodes."""
    root = len(nodes) // 5 - 1
    nodes_by_level: list[list[int]] = [[] for _ in range(nodes[5 * root] + 1)]
    for node in range(1, root + 1):
        nodes_by_level[nodes[5 * node]].append(node)
    # Occurrence counts of each node, and of each pair at the current level. Floats stay 64 bits.
    node_counts = [0.0] * root + [1.0]
    pair_counts: dict[tuple[int, int], float] = {(0, root): 1.0}
    for level in range(nodes[5 * root], 0, -1):
        child_pair_counts: dict[tuple[int, int], float] = {}
        for (west, east), count in pair_counts.items():
            for i in (1, 3):
                if nodes[5 * east + i]:
                    pair = nodes[5 * west + i + 1], nodes[5 * east + i]
                    child_pair_counts[pair] = child_pair_counts.get(pair, 0.0) + count
        for node in nodes_by_level[level]:
            for i in (1, 3):
                if nodes[5 * node + i + 1]:
                    pair = nodes[5 * node + i], nodes[5 * node + i + 1]
                    child_pair_counts[pair] = child_pair_counts.get(pair, 0.0) + node_counts[node]
            for i in range(1, 5 if level > 1 else 0):
                node_counts[nodes[5 * node + i]] += node_counts[node]
        pair_counts = child_pair_counts
        if len(pair_counts) > 2**20 + root:
            limits.check_runs(128.0 * len(pair_counts))  # a pair uses the memory of 128 runs
    return sum(count for (west, east), count in pair_counts.items() if west != east)
