"""Set operations, cropping and transforms on runs of any size and state count."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.limits import MAX_EXTENT, Limits, make_coordinate_limit_error
from lifecodec.shapes.coordinate_builder import build_from_table
from lifecodec.shapes.lattices import TRIANGULAR, transform_cell
from lifecodec.shapes.runs import Builder, Cursor, Runs
from lifecodec.shapes.transforms import Transform

PositionedRuns = tuple[Runs, int, int]
"""Runs, and the x and y of the top left corner of their bounding box."""


def combine_runs(lhs: PositionedRuns, rhs: PositionedRuns, operator: str) -> PositionedRuns:
    """Apply `|`, `&`, `-` or `^`. Where both are live, `|` keeps `rhs` and `&` keeps `lhs`."""
    corners = [operand[1:] for operand in (lhs, rhs) if operand[0].population] or [(0, 0)]
    left, top = map(min, zip(*corners, strict=True))
    a: cython.longlong[::1] = _build_run_table(lhs[0], lhs[1] - left, lhs[2] - top)
    b: cython.longlong[::1] = _build_run_table(rhs[0], rhs[1] - left, rhs[2] - top)
    opcode: cython.int = "|&-^".index(operator)
    builder: Builder = Builder()
    i: cython.Py_ssize_t = 0
    j: cython.Py_ssize_t = 0
    while i + 4 < len(a) or j + 4 < len(b):
        y: cython.longlong = min(a[i + 1], b[j + 1])
        # The start of each table's next run in row `y`, or `MAX_EXTENT` if there is none.
        a_start: cython.longlong = a[i] if a[i + 1] == y else MAX_EXTENT
        b_start: cython.longlong = b[j] if b[j + 1] == y else MAX_EXTENT
        x: cython.longlong = min(a_start, b_start)
        is_in_a: cython.bint = a_start == x
        is_in_b: cython.bint = b_start == x
        length: cython.longlong = min(
            a[i + 2] if is_in_a else a_start - x, b[j + 2] if is_in_b else b_start - x
        )
        if opcode == 0 or (opcode == 3 and is_in_a != is_in_b):
            builder.add_run(x, y, length, b[j + 3] if is_in_b else a[i + 3])
        elif opcode != 3 and is_in_a and is_in_b == (opcode == 1):
            builder.add_run(x, y, length, a[i + 3])
        if is_in_a:
            a[i], a[i + 2] = x + length, a[i + 2] - length
            i += 0 if a[i + 2] else 4
        if is_in_b:
            b[j], b[j + 2] = x + length, b[j + 2] - length
            j += 0 if b[j + 2] else 4
    return builder.finish(), left + builder.left, top + builder.top


def crop_runs(runs: Runs, left: int, top: int, right: int, bottom: int) -> PositionedRuns:
    """Return the cells with `left <= x < right` and `top <= y < bottom`."""
    x0: cython.longlong = max(0, min(left, runs.width))
    x1: cython.longlong = max(0, min(right, runs.width))
    y0: cython.longlong = max(0, min(top, runs.height))
    y1: cython.longlong = max(0, min(bottom, runs.height))
    builder: Builder = Builder()
    block: cython.longlong[::1]
    i: cython.Py_ssize_t
    for block in runs.iter_blocks():
        for i in range(0, len(block), 4):
            start: cython.longlong = max(x0, block[i])
            end: cython.longlong = min(x1, block[i] + block[i + 2])
            if y0 <= block[i + 1] < y1 and start < end:
                builder.add_run(start, block[i + 1], end - start, block[i + 3])
    return builder.finish(), builder.left, builder.top


def transform_runs(runs: Runs, transform: Transform, limits: Limits) -> Runs:
    a: cython.longlong
    b: cython.longlong
    c: cython.longlong
    d: cython.longlong
    a, b, c, d = transform
    # Unless rows map to rows (c == 0), each run is split into single cells.
    run_count: cython.longlong = runs.population if c else runs.count
    limits.check_runs(run_count)
    table = allocate_array("q", 4 * run_count)
    view: cython.longlong[::1] = table
    cursor: Cursor = Cursor(runs)
    j: cython.Py_ssize_t = 0
    i: cython.int
    while block_size := cursor.read_block():
        for i in range(block_size):
            length: cython.longlong = 1 if c else cursor.lengths[i]
            x: cython.longlong = cursor.xs[i]
            y: cython.longlong = cursor.ys[i]
            while x < cursor.xs[i] + cursor.lengths[i]:
                view[j] = min(a * x, a * (x + length - 1)) + b * y
                view[j + 1], view[j + 2], view[j + 3] = c * x + d * y, length, cursor.states[i]
                j += 4
                x += length
    return build_from_table(table, limits)[0]


def transform_triangles(
    runs: Runs, parity: int, transform: Transform, limits: Limits
) -> tuple[Runs, int]:
    """Transform triangles whose top left has x + y of this `parity`. Also return the new parity."""
    limits.check_runs(runs.population)
    table, fields = allocate_array("q", 0), iter(runs.to_table())
    for left, y, length, state in zip(fields, fields, fields, fields, strict=True):
        for x in range(left + parity, left + parity + length):
            table.extend((*transform_cell(TRIANGULAR, transform, x, y), 1, state))
    image, left, top = build_from_table(table, limits)
    return image, (left + top) % 2


@cython.cfunc
def _build_run_table(runs: Runs, left: int, top: int) -> cython.longlong[::1]:
    """Return the run table translated by (`left`, `top`), plus a sentinel in row `MAX_EXTENT`."""
    if not runs.population:
        left = top = 0
    if max(left + runs.width, top + runs.height) >= MAX_EXTENT:
        raise make_coordinate_limit_error()
    table = runs.to_table()
    table.extend([0, MAX_EXTENT, 0, 0])
    view: cython.longlong[::1] = table
    dx: cython.longlong = left
    dy: cython.longlong = top
    i: cython.Py_ssize_t
    for i in range(0, len(view) - 4, 4):
        view[i], view[i + 1] = view[i] + dx, view[i + 1] + dy
    return view
