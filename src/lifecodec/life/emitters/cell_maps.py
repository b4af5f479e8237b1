"""Cells as a dictionary from an encoded position to a state. Translation is an addition."""

from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.shapes.coordinate_builder import build_from_table
from lifecodec.shapes.runs import Runs

CellMap = dict[int, int]


def encode_position(x: cython.longlong, y: cython.longlong) -> cython.longlong:
    """The order of the results is row-major. Both coordinates must fit in 30 bits."""
    row_size: cython.longlong = 0x80000000
    return y * row_size + x


def decode_position(position: cython.longlong) -> tuple[int, int]:
    y: cython.longlong = position + 0x40000000 >> 31
    row_size: cython.longlong = 0x80000000
    return position - y * row_size, y


def translate_cells(cells: CellMap, offset: cython.longlong) -> CellMap:
    position: cython.longlong
    translated = {}
    for position, state in cells.items():
        translated[position + offset] = state
    return translated


def subtract_cells(cells: CellMap, other: CellMap) -> CellMap:
    """Return the cells that `other` lacks, or has in another state."""
    return {position: state for position, state in cells.items() if other.get(position) != state}


def merge_cells(cell_maps: list[CellMap]) -> CellMap:
    merged: CellMap = {}
    for cells in cell_maps:
        merged.update(cells)
    return merged


def convert_to_runs(cells: CellMap) -> tuple[Runs, int, int]:
    """Return the runs, and their left and top."""
    table = allocate_array("q", 4 * len(cells))
    view: cython.longlong[::1] = table
    i: cython.Py_ssize_t = 0
    for position, state in cells.items():
        view[i], view[i + 1] = decode_position(position)
        view[i + 2], view[i + 3] = 1, state
        i += 4
    return build_from_table(table)


def normalize_shape(cells: CellMap) -> tuple[frozenset[tuple[int, int]], int]:
    """Return a key that is equal for translations, and the position of the first cell."""
    origin = min(cells)
    return frozenset(translate_cells(cells, -origin).items()), origin


def find_components(
    cells: CellMap, distance: int, seeds: CellMap | None = None, max_size: cython.Py_ssize_t = 2**30
) -> list[CellMap]:
    """Connect cells within `distance` on both axes. Omit components with no cell of `seeds`.

    The result is empty if a component has more than `max_size` cells.
    """
    span = range(-distance, distance + 1)
    offset_list = [encode_position(x, y) for y in span for x in span if x or y]
    offsets: cython.longlong[::1] = allocate_array("q", len(offset_list))
    offset_count: cython.Py_ssize_t = len(offset_list)
    i: cython.Py_ssize_t
    for i in range(offset_count):
        offsets[i] = offset_list[i]
    unvisited: CellMap = cells.copy()
    components = []
    for seed in cells if seeds is None else seeds:
        if seed not in unvisited:
            continue
        component: CellMap = {seed: unvisited.pop(seed)}
        stack = [seed]
        while stack:
            if len(component) > max_size:
                return []
            position: cython.longlong = stack.pop()
            for i in range(offset_count):
                neighbor: Any = position + offsets[i]
                if neighbor in unvisited:
                    component[neighbor] = unvisited.pop(neighbor)
                    stack.append(neighbor)
        components.append(component)
    return components
