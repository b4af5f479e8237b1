# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""A kernel for many generations of dense two-state patterns, on tiles of 56 x 128 cells.

A pass copies the active rows to a `RowBuffer`, with a halo of 4 cells, and advances them by
4 generations. Rows are active in groups of 4, after a change in an adjacent group, so
regions of period 1, 2 or 4 cost nothing. Tile 0 is the sentinel for every unallocated tile.
"""

from array import array
from itertools import groupby
from typing import Any

import cython

from lifecodec.buffers.arrays import grow_array
from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.row_buffer import Circuit, RowBuffer
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Builder, Cursor, Runs

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import count_set_bits, count_trailing_zeros
    from lifecodec.engines.row_buffer import ROW_CAPACITY

TILE_WIDTH, TILE_HEIGHT = 56, 128


class WideTiles(Engine):
    """It implements only `load_runs`, `advance`, `population` and `to_runs`.

    Coordinates must stay below 2 ** 36.
    """

    def __init__(self) -> None:
        super().__init__()
        self._buffer = RowBuffer()

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        transition: Any = rule.transition
        self.rule, self._phase = rule, generation & 1
        self._circuits = tuple(map(Circuit, transition.tables))
        self._tiles: dict[int, int] = {}
        self._rows, self._results = array("Q", [0]) * 128, array("Q", [0]) * 128
        self._xs, self._ys, self._neighbors = array("q", [0]), array("q", [0]), array("i", [0]) * 9
        self._active_tiles, self._active_groups = array("i", [0]), array("q", [0])
        self._segments = array("i", [0])
        self._active_count = self._last_pass_length = 0
        self._segment_count = self._result_count = self._buffered_count = 0
        return self._grow_arrays(8)

    def load_runs(self, runs: Runs, rule: Rule, placement: Placement | None) -> cython.int:
        self.reset(rule, placement[2] % 2 if placement else 0)
        return self._load_states(runs, b"\1" * 256)

    def _load_states(self, runs: Runs, state_map: bytes) -> cython.int:
        """Set the cells whose state is not mapped to 0."""
        self.origin_x = -runs.width % 56 // 2  # centers the pattern in its tiles
        cursor: Cursor = Cursor(runs)
        bit: cython.ulonglong = 1
        tile: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t = 0
        left: cython.longlong = 0
        y: cython.longlong = -1
        i: cython.int
        while run_count := cursor.read_block():
            for i in range(run_count):
                if not state_map[cursor.states[i]]:
                    continue
                x: cython.longlong = cursor.xs[i] + self.origin_x
                start: cython.longlong = x - left
                end: cython.longlong = start + cursor.lengths[i]
                if cursor.ys[i] != y or start >= 112:
                    y, start = cursor.ys[i], x % 56
                    left, end = x - start, start + cursor.lengths[i]
                    tile = self._find_or_add_tile(left // 56, y >> 7)
                    row = 128 * tile + (y & 127)
                while end > 56:
                    self._rows[row] |= (bit << 56) - (bit << min(start, 56))
                    left, start, end = left + 56, max(start - 56, 0), end - 56
                    tile = self._get_neighbor(tile, 5)
                    row = 128 * tile + (y & 127)
                self._rows[row] |= (bit << end) - (bit << start)
        return self._update_population()

    def _update_population(self) -> cython.int:
        self.population = count_set_bits(self._rows, 128 * len(self._tiles) + 128)
        return 0

    def advance(self, generations: cython.longlong) -> cython.longlong:
        """Stop early only if the steps that remain are a multiple of a period that divides 4."""
        if generations & 3:
            self._run_pass(generations & 3)
            generations &= ~3
        while generations and self._run_pass(4):
            generations -= 4
        self._update_population()
        return generations

    def to_runs(self) -> tuple[Runs, int, int]:
        builder: Builder = Builder()
        left: cython.longlong = 56 * min(memoryview(self._xs))
        top: cython.longlong = 128 * min(memoryview(self._ys))
        row: cython.int
        i: cython.Py_ssize_t
        sorted_tiles = map(self._tiles.__getitem__, sorted(self._tiles))
        for _, tile_row in groupby(sorted_tiles, memoryview(self._ys).__getitem__):
            tiles: cython.int[::1] = array("i", tile_row)
            for row in range(128):
                for i in range(len(tiles)):
                    tile: cython.Py_ssize_t = tiles[i]
                    y: cython.longlong = 128 * self._ys[tile] + row - top
                    self._export_row(builder, tile, row, 56 * self._xs[tile] - left, y)
        runs: Runs = builder.finish()
        if not runs.population:
            return runs, 0, 0
        return runs, left + builder.left - self.origin_x, top + builder.top

    def _export_row(
        self,
        builder: Builder,
        tile: cython.Py_ssize_t,
        row: cython.int,
        x: cython.longlong,
        y: cython.longlong,
    ) -> cython.int:
        bits: cython.ulonglong = self._rows[128 * tile + row]
        return builder.add_bits(x, y, bits) if bits else 0

    def _run_pass(self, pass_length: cython.int) -> cython.int:
        """Advance `pass_length` generations. Return the number of tiles that remain active."""
        tile: cython.int
        i: cython.Py_ssize_t
        if pass_length != 4 or self._last_pass_length != 4:
            self._activate_live_rows()
        self._last_pass_length = pass_length
        for i in range(self._active_count):
            tile = self._active_tiles[i]
            groups: cython.ulonglong = self._active_groups[tile]
            self._active_groups[tile] = 0
            groups |= groups << 1 & (groups >> 1 | groups >> 2)  # a gap would cost two halos
            groups |= groups << 1 & groups >> 1
            while groups:
                start: cython.int = count_trailing_zeros(groups)
                groups += groups & ~(groups - 1)
                end: cython.int = count_trailing_zeros(groups)
                groups &= groups - 1
                self._add_segment(tile, 4 * start, 4 * end)
        self._flush_buffer()
        self._phase ^= pass_length & 1
        return self._store_segments(4 - pass_length)

    def _store_segments(self, offset: cython.Py_ssize_t) -> cython.int:
        """`offset` is that of the first row in `_results`. Return the number of active tiles."""
        self._active_count = 0
        i: cython.Py_ssize_t
        for i in range(0, self._segment_count * 3, 3):
            tile, start, end = self._segments[i], self._segments[i + 1], self._segments[i + 2]
            self._store_segment(tile, start, end, offset)
            offset += end - start + 8
        self._segment_count = self._result_count = 0
        return self._active_count

    def _add_segment(self, tile: cython.int, start: cython.int, end: cython.int) -> cython.int:
        """Append rows `start` to `end` of `tile` to the buffer, with their halo."""
        if self._buffered_count + end - start + 8 > ROW_CAPACITY:
            self._flush_buffer()
        i: cython.Py_ssize_t = 3 * self._segment_count
        if i + 3 > len(self._segments):
            self._segments = grow_array(self._segments, i + 3)
        self._segments[i], self._segments[i + 1], self._segments[i + 2] = tile, start, end
        self._segment_count += 1
        if not start:
            self._buffer_rows(tile, 0, 124, 128)
        self._buffer_rows(tile, 3, max(start - 4, 0), min(end + 4, 128))
        if end == 128:
            self._buffer_rows(tile, 6, 0, 4)
        return 0

    def _buffer_rows(
        self,
        tile: cython.Py_ssize_t,
        direction: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.void:
        """Append rows of the three neighbors of `tile` that start at `direction`."""
        west: cython.Py_ssize_t = self._neighbors[9 * tile + direction]
        center: cython.Py_ssize_t = self._neighbors[9 * tile + direction + 1]
        east: cython.Py_ssize_t = self._neighbors[9 * tile + direction + 2]
        offset: cython.Py_ssize_t = self._buffered_count - start
        i: cython.Py_ssize_t
        for i in range(start, end):
            halo: cython.ulonglong = self._rows[128 * west + i] >> 52
            halo |= self._rows[128 * east + i] << 60
            self._buffer.rows[offset + i] = halo | self._rows[128 * center + i] << 4
        self._buffered_count = offset + end

    def _flush_buffer(self) -> cython.int:
        """Advance the buffered rows, and append them to `_results`."""
        row_count: cython.Py_ssize_t = self._buffered_count
        offset: cython.Py_ssize_t = self._result_count
        if offset + row_count > len(self._results):
            self._results = grow_array(self._results, offset + row_count)
        self._step_buffer(row_count)
        i: cython.Py_ssize_t
        row_mask: cython.ulonglong = 0xFFFFFFFFFFFFFF
        for i in range(row_count):
            self._results[offset + i] = self._buffer.rows[i] >> 4 & row_mask
        self._result_count, self._buffered_count = offset + row_count, 0
        return 0

    def _step_buffer(self, row_count: cython.Py_ssize_t) -> cython.int:
        i: cython.Py_ssize_t
        for i in range(self._last_pass_length):
            self._buffer.step(
                self._circuits[self._phase + i & len(self._circuits) - 1], row_count - 2 * i - 2
            )
        return 0

    def _store_segment(
        self, tile: cython.Py_ssize_t, start: cython.int, end: cython.int, offset: cython.Py_ssize_t
    ) -> cython.int:
        """Copy `_results` from `offset` to the rows of `tile`, and activate around the changes."""
        groups: cython.longlong = 0
        west_groups: cython.longlong = 0
        east_groups: cython.longlong = 0
        group: cython.int
        i: cython.Py_ssize_t
        for group in range(start >> 2, end >> 2):
            row: cython.Py_ssize_t = 128 * tile + 4 * group
            change: cython.ulonglong = 0
            for i in range(4):
                bits: cython.ulonglong = self._results[offset + i]
                change |= self._rows[row + i] ^ bits
                self._rows[row + i] = bits
            groups |= cython.cast(cython.longlong, change != 0) << group
            west_groups |= cython.cast(cython.longlong, change & 15 != 0) << group
            east_groups |= cython.cast(cython.longlong, change >> 52 != 0) << group
            offset += 4
        self._activate_column(tile, 0, west_groups)
        self._activate_column(tile, 1, groups)
        return self._activate_column(tile, 2, east_groups)

    def _activate_live_rows(self) -> cython.int:
        """Treat every live cell as a change, by storing the rows of each tile over empty rows."""
        tile: cython.Py_ssize_t
        row: cython.Py_ssize_t
        for tile in range(1, len(self._tiles) + 1):
            for row in range(128):
                self._results[row] = self._rows[128 * tile + row]
                self._rows[128 * tile + row] = 0
            self._store_segment(tile, 0, 128, 0)
        return 0

    def _activate_column(
        self, tile: cython.Py_ssize_t, column: cython.int, groups: cython.longlong
    ) -> cython.int:
        """Activate the rows within 4 of `groups`, in one column of the neighbors of `tile`."""
        last_group: cython.longlong = 0x80000000
        if groups:
            adjacent_groups: cython.longlong = (groups << 1 | groups >> 1) & 2 * last_group - 1
            self._activate_groups(self._get_neighbor(tile, 3 + column), groups | adjacent_groups)
            if groups & 1:
                self._activate_groups(self._get_neighbor(tile, column), last_group)
            if groups & last_group:
                self._activate_groups(self._get_neighbor(tile, 6 + column), 1)
        return 0

    def _activate_groups(self, tile: cython.int, groups: cython.longlong) -> cython.void:
        self._active_tiles[self._active_count] = tile
        self._active_count += self._active_groups[tile] == 0
        self._active_groups[tile] |= groups

    def _get_neighbor(self, tile: cython.Py_ssize_t, direction: cython.int) -> cython.int:
        """`direction` is an index into the 3 x 3 tiles centered on `tile`. Allocate if needed."""
        return self._neighbors[9 * tile + direction] or self._find_or_add_tile(
            self._xs[tile] + direction % 3 - 1, self._ys[tile] + direction // 3 - 1
        )

    def _find_or_add_tile(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        row_stride: cython.longlong = 0x100000000
        key: cython.longlong = y * row_stride + x
        tile_count: cython.Py_ssize_t = len(self._tiles) + 1
        tile: cython.Py_ssize_t = self._tiles.setdefault(key, tile_count)
        if tile < tile_count:
            return tile
        if tile >= len(self._xs):
            self._grow_arrays(tile)
        self._xs[tile], self._ys[tile] = x, y
        i: cython.int
        for i in range(9):
            neighbor_key: cython.longlong = key + (i // 3 - 1) * row_stride + i % 3 - 1
            neighbor: cython.Py_ssize_t = self._tiles.get(neighbor_key, 0)
            self._neighbors[9 * tile + i] = neighbor
            self._neighbors[9 * neighbor + 8 - i] = tile
        return tile

    def _grow_arrays(self, size: cython.Py_ssize_t) -> cython.int:
        self._xs, self._ys = grow_array(self._xs, size), grow_array(self._ys, size)
        self._rows = grow_array(self._rows, 128 * size)
        self._neighbors = grow_array(self._neighbors, 9 * size)
        self._active_tiles = grow_array(self._active_tiles, size)
        self._active_groups = grow_array(self._active_groups, size)
        return 0
