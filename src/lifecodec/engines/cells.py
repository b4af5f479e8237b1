# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""One phase of an object as a list of cell coordinates."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.shapes.coordinate_builder import build_from_table
from lifecodec.shapes.lattices import TRIANGULAR, transform_cell
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.shapes.transforms import Transform


class CellList:
    """`population` unordered cells, with `xs` and `ys` relative to their bounding box.

    The arrays never shrink, so that one instance serves many small objects without allocating.
    """

    def __init__(self) -> None:
        self.left = self.top = self.width = self.height = self.population = 0
        self.xs, self.ys = allocate_array("i", 64), allocate_array("i", 64)
        self.states = allocate_array("B", 64)

    def ensure_capacity(self, population: cython.Py_ssize_t) -> cython.int:
        if population >= len(self.xs):
            self.xs = allocate_array("i", 2 * population)
            self.ys = allocate_array("i", 2 * population)
            self.states = allocate_array("B", 2 * population)
        return 0

    def to_runs(self) -> Runs:
        table = allocate_array("q", 4 * self.population)
        view: cython.longlong[::1] = table
        i: cython.Py_ssize_t
        for i in range(self.population):
            view[4 * i], view[4 * i + 1] = self.xs[i], self.ys[i]
            view[4 * i + 2], view[4 * i + 3] = 1, self.states[i]
        return build_from_table(table)[0]

    def load_image(self, source: CellList, transform: Transform, lattice: str) -> CellList:
        """Become the image of `source`. Only the parity of `left` + `top` is meaningful."""
        a: cython.longlong
        b: cython.longlong
        c: cython.longlong
        d: cython.longlong
        a, b, c, d = transform
        self.ensure_capacity(source.population)
        is_triangular: cython.bint = lattice == TRIANGULAR
        parity: cython.int = source.left + source.top & 1
        left: cython.int = 2**30
        top: cython.int = left
        right: cython.int = -left
        bottom: cython.int = -left
        i: cython.Py_ssize_t
        for i in range(source.population):
            x: cython.int = a * source.xs[i] + b * source.ys[i]
            y: cython.int = c * source.xs[i] + d * source.ys[i]
            if is_triangular:
                x, y = transform_cell(lattice, transform, source.xs[i] + parity, source.ys[i])
            self.xs[i], self.ys[i], self.states[i] = x, y, source.states[i]
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        for i in range(source.population):
            self.xs[i] -= left
            self.ys[i] -= top
        self.left, self.top, self.population = left, top, source.population
        self.width, self.height = max(0, right - left + 1), max(0, bottom - top + 1)
        return self

    def pack_cells(self) -> list[int]:
        """Return y * 2^36 + x * 2^8 + state for each cell, sorted."""
        packed_cells = []
        i: cython.Py_ssize_t
        for i in range(self.population):
            x: cython.longlong = self.xs[i]
            y: cython.longlong = self.ys[i]
            packed_cells.append(y << 36 | x << 8 | self.states[i])
        packed_cells.sort()
        return packed_cells

    def to_states(self) -> dict[tuple[int, int], int]:
        """Return the state at each absolute x and y."""
        i: cython.Py_ssize_t
        states = {}
        for i in range(self.population):
            states[self.left + self.xs[i], self.top + self.ys[i]] = self.states[i]
        return states


def build_runs(packed_cells: list[int]) -> Runs:
    """Convert the result of `CellList.pack_cells` to runs."""
    builder: Builder = Builder()
    packed_cell: cython.longlong
    for packed_cell in packed_cells:
        builder.add_run(packed_cell >> 8 & 0xFFFFFFF, packed_cell >> 36, 1, packed_cell & 255)
    return builder.finish()
