# cython: boundscheck=False, wraparound=False
"""A torus as a periodic tiling of the plane."""

from array import array
from collections.abc import Iterable
from itertools import product

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.rules.notation import Grid
from lifecodec.shapes.operations import PositionedRuns
from lifecodec.shapes.runs import Builder, Runs


def wrap_runs(runs: Runs, x: int, y: int, grid: Grid) -> PositionedRuns:
    """Move each cell into a torus or a tube. `runs` is at (`x`, `y`), and no larger than `grid`."""
    corners = product((x, x + runs.width - 1), (y, y + runs.height - 1))
    offsets = {(-dx, -dy) for dx, dy in _find_tile_offsets(corners, grid)}
    left, top = grid.left if grid.width else x, grid.top if grid.height else y
    size = grid.width or runs.width, grid.height or runs.height
    return _copy_runs((runs, x, y), offsets, (left, top, *size))


def tile_runs(runs: Runs, x: int, y: int, grid: Grid, margin: int) -> PositionedRuns:
    """Repeat the cells of a torus up to `margin` cells outside it, which is at most its size."""
    left, top = grid.left, grid.top
    right, bottom = left + grid.width - 1, top + grid.height - 1
    xs, ys = (
        (left - margin, left, right, right + margin),
        (top - margin, top, bottom, bottom + margin),
    )
    window = xs[0], ys[0], grid.width + 2 * margin, grid.height + 2 * margin
    return _copy_runs((runs, x, y), _find_tile_offsets(product(xs, ys), grid), window)


def _find_tile_offsets(cells: Iterable[tuple[int, int]], grid: Grid) -> set[tuple[int, int]]:
    """Return the translations from `grid` to those of its copies that contain `cells`."""
    offsets = set()
    for x, y in cells:
        joined_x, joined_y = grid.find_joined_cell(x, y) or (x, y)
        offsets.add((x - joined_x, y - joined_y))
    return offsets


def _copy_runs(
    source: PositionedRuns, offsets: Iterable[tuple[int, int]], window: tuple[int, int, int, int]
) -> PositionedRuns:
    """Return the disjoint translations of `source`, cropped to a left, top, width and height."""
    source_runs, source_x, source_y = source
    runs: cython.longlong[::1] = source_runs.to_table()
    left, top = window[:2]
    width: cython.longlong = window[2]
    height: cython.longlong = window[3]
    sorted_offsets = sorted(offsets)  # so that each row is built from left to right
    dxs: cython.longlong[::1] = array("q", [source_x + dx - left for dx, _ in sorted_offsets])
    dys: cython.longlong[::1] = array("q", [source_y + dy - top for _, dy in sorted_offsets])
    indices: cython.longlong[::1] = allocate_array("q", len(dxs))
    builder: Builder = Builder()
    y: cython.longlong = 0
    copy: cython.Py_ssize_t
    while y < height:
        next_y: cython.longlong = height
        for copy in range(len(dxs)):
            i: cython.Py_ssize_t = indices[copy]
            while i < len(runs) and runs[i + 1] + dys[copy] <= y:
                start: cython.longlong = max(runs[i] + dxs[copy], 0)
                end: cython.longlong = min(runs[i] + runs[i + 2] + dxs[copy], width)
                if start < end and runs[i + 1] + dys[copy] == y:
                    builder.add_run(start, y, end - start, runs[i + 3])
                i += 4
            if i < len(runs):
                next_y = min(next_y, runs[i + 1] + dys[copy])
            indices[copy] = i
        y = next_y
    return builder.finish(), left + builder.left, top + builder.top
