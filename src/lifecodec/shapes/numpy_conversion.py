"""Conversion between runs and dense NumPy arrays."""

import cython

from lifecodec.errors import Error, make_memory_error
from lifecodec.shapes.runs import Builder, Cursor, Runs

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.shapes.runs import NEXT_ROW, STEP_CAPACITY

try:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
except ModuleNotFoundError as error:
    message = "to_numpy and from_numpy need NumPy: python -m pip install numpy"
    raise ModuleNotFoundError(message) from error


def to_grid(runs: Runs) -> NDArray[np.uint8]:
    try:
        grid = np.zeros((runs.height, runs.width), np.uint8)
    except MemoryError:
        raise make_memory_error() from None
    cells: cython.uchar[:, ::1] = grid
    cursor: Cursor = Cursor(runs)
    i: cython.int
    x: cython.longlong
    while block_size := cursor.read_block():
        for i in range(block_size):
            for x in range(cursor.xs[i], cursor.xs[i] + cursor.lengths[i]):
                cells[cursor.ys[i], x] = cursor.states[i]
    return grid


def from_grid(values: ArrayLike) -> tuple[Runs, int, int]:
    """Return the runs of a 2-D array of states, and the x and y of their bounding box."""
    cells: cython.const[cython.uchar][:, ::1] = _to_state_array(values)
    builder: Builder = Builder()
    step_count: cython.int = 0
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    for y in range(cells.shape[0]):
        state: cython.int = 0
        length: cython.longlong = 0
        for x in range(cells.shape[1]):
            # Branchless, because run boundaries in a soup are unpredictable.
            cell: cython.int = int(cells[y, x])
            is_new_run: cython.int = cell != state
            builder.step_counts[step_count], builder.step_kinds[step_count] = length, state
            step_count += is_new_run
            length = length * (1 - is_new_run) + 1
            state = cell
            if step_count > STEP_CAPACITY - 3:
                step_count = builder.apply_steps(step_count)
        builder.step_counts[step_count], builder.step_kinds[step_count] = length, state
        builder.step_counts[step_count + 1], builder.step_kinds[step_count + 1] = 1, NEXT_ROW
        step_count = builder.apply_steps(step_count + 2)
    return builder.finish(), builder.left, builder.top


def _to_state_array(values: ArrayLike) -> NDArray[np.uint8]:
    try:
        grid = np.asarray(values)
    except ValueError:
        raise Error("grid rows must have equal lengths") from None
    if grid.ndim != 2:
        raise Error(f"grid must have 2 dimensions, got {grid.ndim}")
    if grid.dtype.kind in "buif":
        with np.errstate(invalid="ignore"):
            states = np.ascontiguousarray(grid, np.uint8)
        if np.array_equal(states, grid):
            return states
    raise Error("grid values must be integers from 0 to 255")
