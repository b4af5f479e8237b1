# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The engine for `RangeTotalistic` rules, on an unbounded plane of tiles.

A step computes only the rectangle of each tile that is within range of the previous step's changes.
"""

from itertools import groupby
from operator import itemgetter
from typing import Any

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.engines.range_tiles import RangeTile, Rectangle
from lifecodec.engines.running_sums import RunningSums
from lifecodec.errors import LimitError
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Builder, Runs

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.buffers.bits import bit_length

_MAX_TILE_BYTES = cython.declare(cython.longlong, 2**31)
# Rows are padded to a multiple of this many cells, so that vectorized loops have no remainder.
_ALIGNMENT = cython.declare(cython.Py_ssize_t, 16)


class RangeUniverse(Engine):
    """Cell (x, y) is stored at (x + `_bias`, y + `_bias`), so a small object needs one tile."""

    def __init__(self) -> None:
        super().__init__()
        self._sums, self._side = RunningSums(), 0
        self._tiles: dict[tuple[int, int], RangeTile] = {}
        self._free_tiles: list[RangeTile] = []
        self._changed_tiles: list[RangeTile] = []
        self._active_tiles: list[RangeTile] = []
        self._work = 0

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        self.rule, self._radius = rule, rule.neighborhood.radius
        self._max_state, self._time_period = rule.state_count - 1, rule.time_period
        self._phase = generation % self._time_period
        self._shift = max(6, bit_length(2 * self._radius - 1))
        if self._side != 1 << self._shift:
            self._side, self._bias = 1 << self._shift, 3 << self._shift - 3
            self._empty_tile = RangeTile(self._side)
            self._cached_tiles = [self._empty_tile] * 1024
            # A slice of this selects the cells of a row, without its padding.
            self._masks = bytearray(b"\xff") * self._side + bytes(_ALIGNMENT)
            self._column_flags = bytearray(self._side)
            self._free_tiles.clear()
        else:
            tile: RangeTile
            for tile in self._tiles.values():
                tile.clear()
                tile.release()
                self._free_tiles.append(tile)
        self._tiles.clear()
        self._changed_tiles.clear()
        self._active_tiles.clear()
        transition: Any = rule.transition
        self._sums.set_transition(transition, _align(self._side + 2 * self._radius))
        self.population = self.flip_count = self._plane = 0
        return 0

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        x, y = x + self._bias, y + self._bias
        end: cython.longlong = x + length
        row: cython.Py_ssize_t = y & self._side - 1
        while x < end:
            tile: RangeTile = self._find_or_add_tile(x >> self._shift, y >> self._shift)
            left: cython.Py_ssize_t = x & self._side - 1
            right: cython.Py_ssize_t = left + min(self._side - left, end - x)
            start: cython.Py_ssize_t = self._plane + row * self._side
            growth: cython.Py_ssize_t = 0
            i: cython.Py_ssize_t
            for i in range(start + left, start + right):
                growth += (state != 0) - (tile.states[i] != 0)
                tile.states[i] = state
            tile.population += growth
            self.population += growth
            tile.bounds.extend(left, row, right, row + 1)
            if tile.changed.extend(left, row, right, row + 1):
                self._changed_tiles.append(tile)
            x += right - left
        return 0

    def commit_runs(self) -> cython.int:
        return 0

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        x, y = x + self._bias, y + self._bias
        tile: RangeTile = self._find_tile(x >> self._shift, y >> self._shift)
        return tile.states[self._plane + (y & self._side - 1) * self._side + (x & self._side - 1)]

    def set_state(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        return self.add_run(x, y, 1, state) if state != self.get_state(x, y) else 0

    def step(self) -> cython.int:
        tile: RangeTile
        for tile in self._changed_tiles:
            self._activate_around(tile)
        self._changed_tiles.clear()
        for tile in self._active_tiles:
            self._step_tile(tile)
        self._active_tiles.clear()
        self._plane ^= self._side * self._side
        self._phase ^= self._time_period - 1
        return len(self._changed_tiles)

    def get_measured_work(self) -> int:
        return self._work >> 7

    def update_bounding_box(self) -> cython.int:
        left: cython.longlong = 0x7FFFFFFFFFFFFFFF
        top: cython.longlong = left
        right: cython.longlong = -left
        bottom: cython.longlong = -left
        tile: RangeTile
        for tile in self._tiles.values():
            if tile.population:
                tile.trim_bounds(self._plane)
                x: cython.longlong = tile.x * self._side - self._bias
                y: cython.longlong = tile.y * self._side - self._bias
                left, right = min(left, x + tile.bounds.left), max(right, x + tile.bounds.right)
                top, bottom = min(top, y + tile.bounds.top), max(bottom, y + tile.bounds.bottom)
        if not self.population:
            left = top = right = bottom = 1
        self.left, self.top, self.width, self.height = left, top, right - left, bottom - top
        return 0

    def copy_to(self, cells: CellList) -> CellList:
        self.prepare_cells(cells)
        index: cython.Py_ssize_t = 0
        tile: RangeTile
        for tile in self._tiles.values():
            left: cython.longlong = tile.x * self._side - self._bias - self.left
            top: cython.longlong = tile.y * self._side - self._bias - self.top
            x: cython.Py_ssize_t
            y: cython.Py_ssize_t
            for y in range(tile.bounds.top, tile.bounds.bottom if tile.population else 0):
                start: cython.Py_ssize_t = self._plane + y * self._side
                for x in range(tile.bounds.left, tile.bounds.right):
                    state: cython.uchar = tile.states[start + x]
                    # The arrays have a spare item, so this needs no branch.
                    cells.xs[index], cells.ys[index], cells.states[index] = left + x, top + y, state
                    index += state != 0
        return cells

    def to_runs(self) -> tuple[Runs, int, int]:
        self.update_bounding_box()
        builder: Builder = Builder()
        tile: RangeTile
        row: cython.Py_ssize_t
        for _, positions in groupby(sorted(self._tiles, key=itemgetter(1, 0)), itemgetter(1)):
            tiles = [self._tiles[position] for position in positions]
            for row in range(self._side):
                for tile in tiles:
                    if tile.population and tile.bounds.top <= row < tile.bounds.bottom:
                        self._export_row(tile, row, builder)
        return builder.finish(), self.left - self.origin_x, self.top - self.origin_y

    def _export_row(self, tile: RangeTile, row: cython.Py_ssize_t, builder: Builder) -> cython.int:
        left: cython.longlong = tile.x * self._side - self._bias - self.left
        y: cython.longlong = tile.y * self._side - self._bias - self.top + row
        start: cython.Py_ssize_t = self._plane + row * self._side
        x: cython.Py_ssize_t
        if self._max_state > 1:
            for x in range(tile.bounds.left, tile.bounds.right):
                if tile.states[start + x]:
                    builder.add_run(left + x, y, 1, tile.states[start + x])
            return 0
        for x in range(tile.bounds.left, tile.bounds.right, 64):
            bits: cython.ulonglong = 0
            i: cython.Py_ssize_t
            for i in range(min(64, tile.bounds.right - x)):
                bit: cython.ulonglong = tile.states[start + x + i] != 0
                bits |= bit << i
            if bits:
                builder.add_bits(left + x, y, bits)
        return 0

    def _activate_around(self, tile: RangeTile) -> cython.int:
        """Make the cells within range of `tile.changed` active, and clear that rectangle."""
        side: cython.Py_ssize_t = self._side
        left: cython.Py_ssize_t = tile.changed.left - self._radius
        top: cython.Py_ssize_t = tile.changed.top - self._radius
        right: cython.Py_ssize_t = tile.changed.right + self._radius
        bottom: cython.Py_ssize_t = tile.changed.bottom + self._radius
        tile.changed.clear()
        dx: cython.Py_ssize_t
        dy: cython.Py_ssize_t
        for dy in range(top >> self._shift, (bottom - 1 >> self._shift) + 1):
            for dx in range(left >> self._shift, (right - 1 >> self._shift) + 1):
                neighbor: RangeTile = self._find_or_add_tile(tile.x + dx, tile.y + dy)
                if neighbor.active.extend(
                    max(left - dx * side, 0),
                    max(top - dy * side, 0),
                    min(right - dx * side, side),
                    min(bottom - dy * side, side),
                ):
                    self._active_tiles.append(neighbor)
        return 0

    def _step_tile(self, tile: RangeTile) -> cython.int:
        """Write the next states of `tile.active` to the other plane."""
        box: Rectangle = tile.active
        self._gather_states(tile)
        sums: RunningSums = self._sums
        work: cython.longlong = sums.stride * (box.bottom - box.top) * (sums.term_count + 16)
        sums.compute_flags(box.bottom - box.top, self._phase, box.left + box.top & 1)
        self.population -= tile.population
        flip_count: cython.Py_ssize_t = _write_next_states(
            self, tile, tile.states, sums.states, sums.flags, self._masks, self._column_flags
        )
        self.population += tile.population
        self.flip_count += flip_count
        if flip_count:
            changed: Rectangle = tile.changed
            tile.bounds.extend(changed.left, changed.top, changed.right, changed.bottom)
        if self._time_period > 1 and tile.population:  # the other phase may change any live cell
            tile.trim_bounds(self._plane ^ self._side * self._side)
            bounds: Rectangle = tile.bounds
            tile.changed.extend(bounds.left, bounds.top, bounds.right, bounds.bottom)
        if tile.changed.right:
            self._changed_tiles.append(tile)
        elif not tile.population:
            del self._tiles[tile.x, tile.y]
            self._free_tiles.append(tile)
            tile.release()
        self._work += work
        box.clear()
        if self._work >> 26 != self._work - work >> 26:
            allow_interrupts()
        return 0

    def _gather_states(self, tile: RangeTile) -> cython.int:
        """Copy `tile.active`, with a margin of the radius, to `_sums.states`."""
        side: cython.Py_ssize_t = self._side
        left: cython.Py_ssize_t = tile.active.left - self._radius
        top: cython.Py_ssize_t = tile.active.top - self._radius
        right: cython.Py_ssize_t = tile.active.right + self._radius
        bottom: cython.Py_ssize_t = tile.active.bottom + self._radius
        stride: cython.Py_ssize_t = _align(right - left)
        self._sums.stride = stride
        dx: cython.Py_ssize_t
        dy: cython.Py_ssize_t
        for dy in range(top >> self._shift, (bottom - 1 >> self._shift) + 1):
            y: cython.Py_ssize_t = max(top, dy * side)
            for dx in range(left >> self._shift, (right - 1 >> self._shift) + 1):
                source: RangeTile = self._find_tile(tile.x + dx, tile.y + dy)
                x: cython.Py_ssize_t = max(left, dx * side)
                _copy_rectangle(
                    source.states,
                    self._plane + (y - dy * side) * side + x - dx * side,
                    side,
                    self._sums.states,
                    (y - top) * stride + x - left,
                    stride,
                    min(right, (dx + 1) * side) - x,
                    min(bottom, (dy + 1) * side) - y,
                    self._masks,
                )
        return 0

    def _find_tile(self, x: cython.longlong, y: cython.longlong) -> RangeTile:
        """Return `_empty_tile` if there is none."""
        index: cython.Py_ssize_t = (y & 31) * 32 + (x & 31)
        tile: RangeTile = self._cached_tiles[index]
        if tile.x != x or tile.y != y:
            tile = self._cached_tiles[index] = self._tiles.get((x, y), self._empty_tile)
        return tile

    def _find_or_add_tile(self, x: cython.longlong, y: cython.longlong) -> RangeTile:
        tile: RangeTile = self._find_tile(x, y)
        if tile is self._empty_tile:
            max_tile_count: cython.longlong = _MAX_TILE_BYTES >> 2 * self._shift + 1
            if len(self._tiles) >= max_tile_count:
                raise LimitError(
                    f"simulation at range {self._radius} exceeds the limit of {max_tile_count:,} "
                    f"occupied tiles of {self._side} x {self._side} cells"
                )
            tile = self._free_tiles.pop() if self._free_tiles else RangeTile(self._side)
            tile.x, tile.y = x, y
            self._tiles[x, y] = tile
        return tile


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _align(length: cython.Py_ssize_t) -> cython.Py_ssize_t:
    return length + _ALIGNMENT - 1 & -_ALIGNMENT


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _copy_rectangle(
    source: cython.uchar[::1],
    source_index: cython.Py_ssize_t,
    source_stride: cython.Py_ssize_t,
    target: cython.uchar[::1],
    target_index: cython.Py_ssize_t,
    target_stride: cython.Py_ssize_t,
    width: cython.Py_ssize_t,
    height: cython.Py_ssize_t,
    masks: cython.uchar[::1],
) -> cython.void:
    mask_index: cython.Py_ssize_t = len(masks) - _ALIGNMENT - width
    x: cython.Py_ssize_t
    _: cython.Py_ssize_t
    for _ in range(height):
        for x in range(_align(width)):
            difference: cython.uchar = target[target_index + x] ^ source[source_index + x]
            target[target_index + x] ^= difference & masks[mask_index + x]
        source_index += source_stride
        target_index += target_stride


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _write_next_states(
    engine: RangeUniverse,
    tile: RangeTile,
    target: cython.uchar[::1],
    states: cython.uchar[::1],
    flags: cython.uchar[::1],
    masks: cython.uchar[::1],
    column_flags: cython.uchar[::1],
) -> cython.Py_ssize_t:
    """Update `tile.population` and `tile.changed`, and return the number of cells that change."""
    side: cython.Py_ssize_t = engine._side
    stride: cython.Py_ssize_t = engine._sums.stride
    center: cython.Py_ssize_t = engine._radius * (stride + 1)
    max_state: cython.uchar = engine._max_state
    width: cython.Py_ssize_t = tile.active.right - tile.active.left
    start: cython.Py_ssize_t = (engine._plane ^ side * side) + tile.active.top * side
    start += tile.active.left
    flip_count: cython.Py_ssize_t = 0
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    first_row: cython.Py_ssize_t = side
    last_row: cython.Py_ssize_t = 0
    for y in range(tile.active.bottom - tile.active.top):
        row_flip_count: cython.short = 0
        growth: cython.short = 0
        for x in range(_align(width)):
            mask: cython.uchar = masks[side - width + x]
            state: cython.uchar = states[center + y * stride + x] & mask
            is_live: cython.uchar = flags[y * stride + x] & (state <= 1) & mask
            decayed: cython.uchar = state + 1 if (state != 0) & (state < max_state) else 0
            next_state: cython.uchar = 1 if is_live else decayed
            target[start + y * side + x] = target[start + y * side + x] & ~mask | next_state
            column_flags[x] |= next_state ^ state
            row_flip_count += next_state != state
            growth += (next_state != 0) - (state != 0)
        flip_count += row_flip_count
        tile.population += growth
        if row_flip_count:
            first_row, last_row = min(first_row, y), y
    if flip_count:
        left: cython.Py_ssize_t = 0
        right: cython.Py_ssize_t = width
        while not column_flags[left]:
            left += 1
        while not column_flags[right - 1]:
            right -= 1
        for x in range(left, right):
            column_flags[x] = 0
        x, y = tile.active.left, tile.active.top
        tile.changed.extend(x + left, y + first_row, x + right, y + last_row + 1)
    return flip_count
