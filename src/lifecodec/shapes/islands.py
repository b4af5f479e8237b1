# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Runs indexed by position, and their islands: the components of cells that touch."""

from array import array
from collections.abc import Sequence

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.buffers.union_find import UnionFind
from lifecodec.shapes.lattices import SQUARE, TRIANGULAR
from lifecodec.shapes.runs import Builder, Cursor, Runs


class Islands:
    """Run i starts at (`xs[i]`, `ys[i]`), in row-major order, and belongs to `island_ids[i]`.

    An island's ID is the index of its first run. It indexes `populations`, `lefts`, `widths` and
    `heights`. With `is_hexagonal`, north-east and south-west cells are not adjacent.
    """

    def __init__(
        self,
        runs: Runs,
        is_hexagonal: cython.bint = False,
        is_triangular: cython.bint = False,
        parity: cython.int = 0,
    ) -> None:
        """`parity` is that of x + y at the top left, which orients the triangles."""
        self.count, self.is_hexagonal = runs.count, is_hexagonal
        self.xs, self.ys, self.lengths = _allocate_arrays(3, runs.count)
        self.populations, self.lefts, self.widths, self.heights = _allocate_arrays(4, runs.count)
        self.states = allocate_array("i", runs.count + 1)
        cursor: Cursor = Cursor(runs)
        run: cython.int = 0
        i: cython.int
        while block_size := cursor.read_block():
            for i in range(block_size):
                self.xs[run], self.ys[run] = cursor.xs[i], cursor.ys[i]
                self.lengths[run], self.states[run] = cursor.lengths[i], cursor.states[i]
                run += 1
        components: UnionFind = UnionFind(self.count)
        self._connect_runs(components, is_triangular, parity)
        self.island_ids = components.parents
        self._measure_islands()

    def translate_runs(self, dx: cython.longlong, dy: cython.longlong) -> None:
        run: cython.int
        for run in range(self.count):
            self.xs[run], self.ys[run] = self.xs[run] + dx, self.ys[run] + dy
            self.lefts[run] += dx

    def _connect_runs(
        self,
        components: UnionFind,
        is_triangular: cython.int,
        parity: cython.int,
    ) -> cython.void:
        first_neighbor: cython.int = 0
        run: cython.int
        for run in range(self.count):
            x: cython.longlong = self.xs[run]
            y: cython.longlong = self.ys[run]
            end: cython.longlong = x + self.lengths[run]
            if (
                run
                and self.ys[run - 1] == y
                and self.xs[run - 1] + self.lengths[run - 1] >= x - is_triangular
            ):
                components.merge_sets(run - 1, run)
            # A triangle that points down touches five cells of the previous row, and a hexagon two.
            x -= is_triangular & x + y + parity + 1
            end += (is_triangular & end + y + parity) - self.is_hexagonal
            while self.ys[first_neighbor] < y - 1 or (
                self.ys[first_neighbor] < y
                and self.xs[first_neighbor] + self.lengths[first_neighbor] < x
            ):
                first_neighbor += 1
            neighbor: cython.int = first_neighbor
            while self.ys[neighbor] < y and self.xs[neighbor] <= end:
                components.merge_sets(neighbor, run)
                neighbor += 1

    def _measure_islands(self) -> cython.void:
        run: cython.int
        for run in range(self.count):
            island: cython.int = self.island_ids[self.island_ids[run]]
            self.island_ids[run] = island
            left: cython.longlong = self.xs[run]
            right: cython.longlong = left + self.lengths[run]
            if island != run:
                left = min(left, self.lefts[island])
                right = max(right, self.lefts[island] + self.widths[island])
            self.lefts[island], self.widths[island] = left, right - left
            self.heights[island] = self.ys[run] - self.ys[island] + 1
            self.populations[island] += self.lengths[run]

    def find_run_at(self, x: cython.longlong, y: cython.longlong, hint: cython.int) -> cython.int:
        """Return the index of the run that contains (x, y), or -1. Search from run `hint`."""
        run: cython.int = self.find_run_before(x, y, hint)
        return run if self.ys[run] == y and 0 <= x - self.xs[run] < self.lengths[run] else -1

    def find_run_before(
        self, x: cython.longlong, y: cython.longlong, hint: cython.int
    ) -> cython.int:
        """Return the index of the last run that starts at or before (x, y), or 0 if none does."""
        radius: cython.int = 1
        low: cython.int = hint
        size: cython.int = 1
        while (low > 0 and self.ys[low] >= y) or (
            low + size < self.count and self.ys[low + size] <= y
        ):
            radius = min(16 * radius, self.count)
            low = max(0, hint - radius)
            size = min(self.count, hint + radius) - low
        while size > 1:
            middle: cython.int = low + (size >> 1)
            is_before: cython.bint = (self.ys[middle] < y) | (
                (self.ys[middle] == y) & (self.xs[middle] <= x)
            )
            low = middle if is_before else low
            size -= size >> 1
        return low

    def compute_hashes(self) -> cython.int:
        """Store each island's hash, the sum of its cells' hashes, in `hashes`."""
        (self.hashes,) = _allocate_arrays(1, self.count)
        run: cython.int
        x: cython.longlong
        for run in range(self.count):
            island: cython.int = self.island_ids[run]
            left: cython.longlong = self.xs[run] - self.lefts[island]
            for x in range(left, left + self.lengths[run]):
                self.hashes[island] += self.hash_cell(x, self.ys[run] - self.ys[island])
        return 0

    def hash_cell(self, x: cython.longlong, y: cython.longlong) -> cython.longlong:
        """Hash a cell's position relative to its island's bounding box."""
        seed: cython.longlong = (x & 0xFFF) * 7919 + (y & 0xFFF) * 104729 + 12345
        return seed * seed >> 5 & 0xFFFFFF

    def group_by_signature(self, signatures: frozenset[int] | None = None) -> dict[int, array[int]]:
        """Group island IDs by a transform-invariant signature, optionally only `signatures`."""
        groups: dict[int, array[int]] = {}
        run: cython.int
        for run in range(self.count):
            if self.island_ids[run] == run:
                min_side: cython.longlong = min(self.widths[run], self.heights[run]) & 0xFFF
                max_side: cython.longlong = max(self.widths[run], self.heights[run]) & 0xFFF
                key: int = (self.populations[run] & 0xFFFFFF) << 24 | min_side << 12 | max_side
                if signatures is None or key in signatures:
                    if (group := groups.get(key)) is None:
                        group = groups[key] = array("i")
                    group.append(run)
        return groups

    def build_runs(self, run_indices: Sequence[int], builder: Builder) -> Runs:
        """Build the runs at the ascending `run_indices`. `builder` retains their position."""
        builder.reset()
        run: cython.int
        for run in run_indices:
            builder.add_run(self.xs[run], self.ys[run], self.lengths[run], self.states[run])
        return builder.finish()


def get_adjacent_offsets(lattice: str, parity: int) -> list[tuple[int, int]]:
    """Return the offsets of the cells that touch a cell whose x + y has `parity`."""
    offsets = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    if lattice == TRIANGULAR:
        return offsets + [(x, y) for x in (-2, 2) for y in (0, 1 if parity % 2 else -1)]
    return [(x, y) for x, y in offsets if lattice == SQUARE or x + y]


def _allocate_arrays(array_count: int, run_count: int) -> list[array[int]]:
    return [allocate_array("q", run_count + 1) for _ in range(array_count)]
