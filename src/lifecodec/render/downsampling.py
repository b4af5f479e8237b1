"""The compiled loops that fill the `states` and `populations` of a `Raster`."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.shapes.runs import Cursor, Runs


@cython.cdivision(True)
def downsample_runs(
    runs: Runs,
    left: cython.longlong,
    top: cython.longlong,
    zoom: cython.longlong,
    width: cython.longlong,
    states: cython.uchar[::1],
    populations: cython.double[::1],
) -> None:
    """Accumulate `runs`, translated by (`left`, `top`) cells, into rows of `width` samples."""
    right: cython.longlong = width * zoom
    bottom: cython.longlong = len(states) // width * zoom
    cursor: Cursor = Cursor(runs)
    y: cython.longlong = -1
    sample: cython.longlong = 0
    sample_end: cython.longlong = 0
    i: cython.int
    while block_size := cursor.read_block():
        for i in range(block_size):
            x: cython.longlong = max(left + cursor.xs[i], 0)
            end: cython.longlong = min(left + cursor.xs[i] + cursor.lengths[i], right)
            if top + cursor.ys[i] >= bottom:
                return
            if top + cursor.ys[i] < 0 or x >= end:
                continue
            state: cython.int = cursor.states[i]
            if cursor.ys[i] != y or x >= sample_end:  # most runs start in the current sample
                y = cursor.ys[i]
                sample = (top + y) // zoom * width + x // zoom
                sample_end = (x // zoom + 1) * zoom
            while True:
                if states[sample] == 0 or state < states[sample]:
                    states[sample] = state
                if zoom > 1:
                    populations[sample] += min(end, sample_end) - x
                if end <= sample_end:
                    break
                x = sample_end
                sample_end += zoom
                sample += 1


def subdivide_grid(
    nodes: cython.int[::1],
    parents: cython.int[::1],
    parent_stride: cython.Py_ssize_t,
    left: cython.int,
    top: cython.int,
    width: cython.Py_ssize_t,
    height: cython.Py_ssize_t,
) -> array[int]:
    """Return the `width` x `height` children of the node grid `parents`, from (`left`, `top`)."""
    result = allocate_array("i", width * height)
    children: cython.int[::1] = result
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    for y in range(top, top + height):
        for x in range(left, left + width):
            node: cython.Py_ssize_t = parents[(y >> 1) * parent_stride + (x >> 1)]
            children[(y - top) * width + x - left] = nodes[5 * node + 1 + (x & 1) + 2 * (y & 1)]
    return result


def downsample_nodes(
    nodes: cython.int[::1],
    node_grid: cython.int[::1],
    states: cython.uchar[::1],
    populations: cython.double[::1],
) -> None:
    """Store the minimum live state and the population of each node of `node_grid`."""
    min_states: cython.uchar[::1] = bytearray(len(nodes) // 5)
    node_populations: cython.double[::1] = allocate_array("d", len(min_states))
    node: cython.Py_ssize_t
    i: cython.Py_ssize_t
    for node in range(1, len(min_states)):
        is_leaf: cython.bint = nodes[5 * node] == 1
        state: cython.int = 255
        population: cython.double = 0
        for i in range(5 * node + 1, 5 * node + 5):
            child: cython.int = nodes[i]
            if child:
                state = min(state, child if is_leaf else min_states[child])
                population += 1 if is_leaf else node_populations[child]
        min_states[node], node_populations[node] = state, min(population, 1e300)  # avoid overflow
    for i in range(len(node_grid)):
        states[i], populations[i] = min_states[node_grid[i]], node_populations[node_grid[i]]


def quantize_density(populations: cython.double[::1], low: cython.int, high: cython.int) -> bytes:
    """Scale the nonzero `populations` linearly to levels from `low` to `high`. 0 maps to 0."""
    result = bytearray(len(populations))
    levels: cython.uchar[::1] = result
    maximum: cython.double = 0
    i: cython.Py_ssize_t
    for i in range(len(populations)):
        maximum = max(maximum, populations[i])
    for i in range(len(populations)):
        if populations[i]:
            levels[i] = low + cython.cast(cython.int, populations[i] / maximum * (high - low))
    return bytes(result)
