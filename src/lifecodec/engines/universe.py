# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""A bit-parallel kernel for two-state rules, on an unbounded plane of 8 x 8 tiles.

A tile is a 64-bit word whose bit 8y + x is the cell at (x, y). It is active, and therefore stepped,
only after a change in or adjacent to it, so empty and stable regions cost nothing. Tile 0 is the
sentinel for every unallocated tile.
"""

from array import array
from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.engines.cells import CellList
from lifecodec.engines.engine import Engine
from lifecodec.rules.model import Rule
from lifecodec.shapes.coordinate_builder import UnsortedWords
from lifecodec.shapes.runs import Builder, Runs

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length, count_set_bits, count_trailing_zeros

_ACTIVE_FLAG = cython.declare(cython.int, 1)
_OCCUPIED_FLAG = cython.declare(cython.int, 2)
# Set with `_ACTIVE_FLAG` by a change. With two tables, the tile is then active for two steps.
_CHANGED_FLAG = cython.declare(cython.int, 4)
_COUNT_MASKS = cython.declare(cython.int[512], [0] * 512)
for _index in range(512):
    _COUNT_MASKS[_index] = 1 << 2 * (_index & 495).bit_count() + (_index >> 4 & 1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _shift_east(bits: cython.ulonglong, west_tile: cython.ulonglong) -> cython.ulonglong:
    column_mask: cython.ulonglong = 0x0101010101010101
    return (bits & ~(column_mask << 7)) << 1 | west_tile >> 7 & column_mask


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _shift_west(bits: cython.ulonglong, east_tile: cython.ulonglong) -> cython.ulonglong:
    column_mask: cython.ulonglong = 0x0101010101010101
    return (bits & ~column_mask) >> 1 | (east_tile & column_mask) << 7


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _shift_south(bits: cython.ulonglong, north_tile: cython.ulonglong) -> cython.ulonglong:
    upper_rows_mask: cython.ulonglong = 0x00FFFFFFFFFFFFFF
    return (bits & upper_rows_mask) << 8 | north_tile >> 56


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _shift_north(bits: cython.ulonglong, south_tile: cython.ulonglong) -> cython.ulonglong:
    return bits >> 8 | (south_tile & 255) << 56


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _select_states(states: cython.int, bits: cython.ulonglong) -> cython.ulonglong:
    """Return a mask of the dead cells if bit 0 of `states` is set, and the live ones for bit 1."""
    return (~bits if states & 1 else 0) | (bits if states & 2 else 0)


class Universe(Engine):
    def __init__(self) -> None:
        super().__init__()
        if not cython.compiled:
            self._neighbor_counts = [0] * 18
            self._totalistic_states, self._lookup_states = [0] * 18, [0] * 18
            self._term_ends = [0, 0]
        self._tables: tuple[bytes, ...] = ()
        self._tile_count = self._capacity = 0
        self._bits = self._changes = self._envelopes = array("Q", [0])
        self._xs = self._ys = array("q", [0])
        self._neighbors = self._flags = array("i", [0])
        self._active_tiles = self._changed_tiles = self._occupied_tiles = self._flags
        self._grow_arrays()

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        if rule is not self.rule:
            transition: Any = rule.transition
            self.rule, self._tables = rule, transition.tables
            self._is_alternating = len(self._tables) == 2
            self._find_corner_masks()
            self._group_transitions(0)
            if self._is_alternating:
                self._group_transitions(1)
        self._set_phase(generation & self._is_alternating)
        tile: cython.int
        for tile in range(1, self._tile_count):
            self._buckets[self._hash_tile(self._xs[tile], self._ys[tile])] = 0
        self._tile_count = 1
        self.population = self.flip_count = 0
        self._active_count = self._occupied_count = 0
        return 0

    def add_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        return self.add_live_run(x, y, length)

    def add_live_run(
        self, x: cython.longlong, y: cython.longlong, length: cython.longlong
    ) -> cython.int:
        """Return the tile that contains the end of the run."""
        end: cython.longlong = x + length
        tile: cython.int = 0
        while x < end:
            segment_end: cython.longlong = min(end, (x | 7) + 1)
            bits: cython.ulonglong = (1 << segment_end - x) - 1
            tile = self._find_tile(x >> 3, y >> 3) or self._add_tile(x >> 3, y >> 3)
            self._changes[tile] |= bits << (y & 7) * 8 + (x & 7)
            x = segment_end
        return tile

    def commit_runs(self) -> cython.int:
        tile: cython.int
        change_count: cython.int = 0
        for tile in range(1, self._tile_count):
            self._changed_tiles[change_count] = tile
            self._changes[change_count] = self._changes[tile]
            change_count += 1
        self._apply_changes(change_count)
        self.flip_count = 0
        return 0

    def step(self) -> cython.int:
        change_count: cython.int = 0
        i: cython.int
        for i in range(self._active_count):
            tile: cython.int = self._active_tiles[i]
            self._flags[tile] &= ~_ACTIVE_FLAG
            change: cython.ulonglong = self._compute_next_tile(tile) ^ self._bits[tile]
            self._changed_tiles[change_count], self._changes[change_count] = tile, change
            change_count += change != 0
        retained_count: cython.int = self._switch_table() if self._is_alternating else 0
        self._active_count = retained_count
        return self._apply_changes(change_count) + retained_count

    def update_bounding_box(self) -> cython.int:
        """Also remove empty tiles from `_occupied_tiles`."""
        left: cython.longlong = 0x3FFFFFFFFFFFFFFF
        top: cython.longlong = left
        right: cython.longlong = -left
        bottom: cython.longlong = -left
        occupied_count: cython.int = 0
        i: cython.int
        for i in range(self._occupied_count):
            tile: cython.int = self._occupied_tiles[i]
            bits: cython.ulonglong = self._bits[tile]
            if not bits:
                self._flags[tile] &= ~_OCCUPIED_FLAG
                continue
            self._occupied_tiles[occupied_count] = tile
            occupied_count += 1
            x: cython.longlong = self._xs[tile] * 8
            y: cython.longlong = self._ys[tile] * 8
            if y < top or y + 7 > bottom:
                top = min(top, y + (count_trailing_zeros(bits) >> 3))
                bottom = max(bottom, y + (bit_length(bits >> 8) + 7 >> 3))
            if x < left or x + 7 > right:
                bits |= bits >> 32
                bits |= bits >> 16
                bits = (bits | bits >> 8) & 255
                left = min(left, x + count_trailing_zeros(bits))
                right = max(right, x + bit_length(bits) - 1)
        self._occupied_count = occupied_count
        if not occupied_count:
            left, top, right, bottom = 1, 1, 0, 0
        self.left, self.top, self.width, self.height = left, top, right - left + 1, bottom - top + 1
        return 0

    def get_state(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        return self._bits[self._find_tile(x >> 3, y >> 3)] >> (y & 7) * 8 + (x & 7) & 1

    def set_state(self, x: cython.longlong, y: cython.longlong, state: cython.int) -> cython.int:
        if state != self.get_state(x, y):
            bit: cython.ulonglong = 1
            tile: cython.int = self._find_tile(x >> 3, y >> 3) or self._add_tile(x >> 3, y >> 3)
            self._flip_cells(tile, bit << (y & 7) * 8 + (x & 7))
            self.population += 2 * state - 1
        return 0

    def count_neighborhood(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Return the population of the 3 x 3 square centered on (x, y), or 0 if (x, y) is dead."""
        tile: cython.Py_ssize_t = self._find_tile(x >> 3, y >> 3)
        if not self._bits[tile] >> (y & 7) * 8 + (x & 7) & 1:
            return 0
        population: cython.int = 0
        direction: cython.int
        for direction in range(9):
            column: cython.int = (x & 7) + direction % 3 + 7
            row: cython.int = (y & 7) + direction // 3 + 7
            neighbor: cython.int = self._neighbors[9 * tile + 3 * (row >> 3) + (column >> 3)]
            population += self._bits[neighbor] >> (row & 7) * 8 + (column & 7) & 1
        return population

    def fill_envelope(self) -> cython.int:
        """Set every cell that has been alive since the reset, and update the bounding box."""
        tile: cython.int
        change_count: cython.int = 0
        for tile in range(1, self._tile_count):
            self._changed_tiles[change_count] = tile
            self._changes[change_count] = self._envelopes[tile] & ~self._bits[tile]
            change_count += self._changes[change_count] != 0
        self._apply_changes(change_count)
        return self.update_bounding_box()

    def to_runs(self) -> tuple[Runs, int, int]:
        self.update_bounding_box()
        words: UnsortedWords = UnsortedWords(8 * self._occupied_count + 1)
        i: cython.int
        row: cython.int
        for row in range(8):
            for i in range(self._occupied_count):
                tile: cython.int = self._occupied_tiles[i]
                x: cython.longlong = self._xs[tile] - (self.left >> 3)
                y: cython.longlong = 8 * self._ys[tile] + row - self.top
                words.add_word(y, x >> 3, (self._bits[tile] >> 8 * row & 255) << 8 * (x & 7))
        return words.build(Builder()), self.left - self.origin_x, self.top - self.origin_y

    def copy_to(self, cells: CellList) -> CellList:
        self.prepare_cells(cells)
        cell_index: cython.Py_ssize_t = 0
        i: cython.int
        for i in range(self._occupied_count):
            tile: cython.int = self._occupied_tiles[i]
            bits: cython.ulonglong = self._bits[tile]
            x: cython.longlong = self._xs[tile] * 8 - self.left
            y: cython.longlong = self._ys[tile] * 8 - self.top
            while bits:
                bit: cython.int = count_trailing_zeros(bits)
                cells.xs[cell_index], cells.ys[cell_index] = x + (bit & 7), y + (bit >> 3)
                cells.states[cell_index] = 1
                cell_index += 1
                bits &= bits - 1
        return cells

    def _compute_next_tile(self, tile: cython.int) -> cython.ulonglong:
        offset: cython.Py_ssize_t = tile
        offset *= 9
        return self.apply_rule(
            self._bits[self._neighbors[offset]],
            self._bits[self._neighbors[offset + 1]],
            self._bits[self._neighbors[offset + 2]],
            self._bits[self._neighbors[offset + 3]],
            self._bits[tile],
            self._bits[self._neighbors[offset + 5]],
            self._bits[self._neighbors[offset + 6]],
            self._bits[self._neighbors[offset + 7]],
            self._bits[self._neighbors[offset + 8]],
        )

    def apply_rule(
        self,
        nw: cython.ulonglong,
        north: cython.ulonglong,
        ne: cython.ulonglong,
        w: cython.ulonglong,
        center: cython.ulonglong,
        e: cython.ulonglong,
        sw: cython.ulonglong,
        south: cython.ulonglong,
        se: cython.ulonglong,
    ) -> cython.ulonglong:
        """Return the next generation of the tile `center`, using bit-sliced adders."""
        # After the shifts, each word holds every cell's neighbor in that direction.
        w, e = _shift_east(center, w), _shift_west(center, e)
        n: cython.ulonglong = _shift_south(center, north)
        s: cython.ulonglong = _shift_north(center, south)
        nw, ne = _shift_south(w, _shift_east(north, nw)), _shift_south(e, _shift_west(north, ne))
        sw, se = _shift_north(w, _shift_east(south, sw)), _shift_north(e, _shift_west(south, se))

        if self._ignored_cells:
            nw, se = nw & self._diagonal_mask, se & self._diagonal_mask
            ne = sw = 0
        upper_sum: cython.ulonglong = nw ^ n ^ ne
        lower_sum: cython.ulonglong = sw ^ s ^ se
        upper_carry: cython.ulonglong = nw & n | (nw ^ n) & ne
        lower_carry: cython.ulonglong = sw & s | (sw ^ s) & se
        ones: cython.ulonglong = upper_sum ^ lower_sum ^ w ^ e
        carry: cython.ulonglong = upper_sum & lower_sum | (upper_sum ^ lower_sum) & (w ^ e)
        twos: cython.ulonglong = upper_carry ^ lower_carry ^ w & e
        fours: cython.ulonglong = upper_carry & lower_carry | (upper_carry ^ lower_carry) & w & e
        eights: cython.ulonglong = fours & twos & carry
        fours ^= twos & carry
        twos ^= carry

        if self._is_life:
            return twos & ~fours & (ones | center)
        next_bits: cython.ulonglong = 0
        lookup_mask: cython.ulonglong = 0
        i: cython.int
        for i in range(9 * self._phase, self._term_ends[self._phase]):
            neighbor_count: cython.int = self._neighbor_counts[i]
            count_mask: cython.ulonglong = eights if neighbor_count & 8 else ~eights
            count_mask &= ones if neighbor_count & 1 else ~ones
            count_mask &= twos if neighbor_count & 2 else ~twos
            count_mask &= fours if neighbor_count & 4 else ~fours
            next_bits |= count_mask & _select_states(self._totalistic_states[i], center)
            lookup_mask |= count_mask & _select_states(self._lookup_states[i], center)
        # In a non-totalistic rule, cells that the neighbor count does not determine use the table.
        while lookup_mask:
            i = count_trailing_zeros(lookup_mask)
            table_index: cython.int = nw >> i & 1 | (n >> i & 1) << 1 | (ne >> i & 1) << 2
            table_index |= (w >> i & 1) << 3 | (center >> i & 1) << 4 | (e >> i & 1) << 5
            table_index |= (sw >> i & 1) << 6 | (s >> i & 1) << 7 | (se >> i & 1) << 8
            state: cython.ulonglong = self._table[table_index]
            next_bits |= state << i
            lookup_mask &= lookup_mask - 1
        return next_bits

    def _switch_table(self) -> cython.int:
        """Keep active the tiles that only one table has left unchanged. Return their number."""
        retained_count: cython.int = 0
        i: cython.int
        for i in range(self._active_count):
            tile: cython.int = self._active_tiles[i]
            is_retained: cython.bint = self._flags[tile] & _CHANGED_FLAG != 0
            self._flags[tile] = self._flags[tile] & _OCCUPIED_FLAG | is_retained * _ACTIVE_FLAG
            self._active_tiles[retained_count] = tile
            retained_count += is_retained
        self._set_phase(self._phase ^ 1)
        return retained_count

    def _set_phase(self, phase: cython.int) -> cython.int:
        self._phase, self._table = phase, self._tables[phase]
        return 0

    def _find_corner_masks(self) -> cython.int:
        """Exclude corners with no effect, so that hexagonal and von Neumann counts are exact."""
        table: bytes = self._tables[0]
        is_moore: cython.bint = False
        has_corners: cython.bint = False
        i: cython.int
        for i in range(512):
            is_moore = table[i] != table[i & 0b110_111_011]
            has_corners |= table[i] != table[i & 0b010_111_010]
            if is_moore:
                break
        self._ignored_cells = 0 if is_moore else 0b001_000_100 if has_corners else 0b101_000_101
        self._diagonal_mask = 0
        if has_corners:
            self._diagonal_mask = ~self._diagonal_mask
        return 0

    def _group_transitions(self, phase: cython.int) -> cython.int:
        """Store a term for each neighbor count that can give a live cell.

        Its masks are the center states (bit 0 dead, bit 1 live) for which all, or only some,
        configurations with that count give a live cell.
        """
        table: bytes = self._tables[phase]
        live_masks: cython.int = 0
        dead_masks: cython.int = 0
        i: cython.int
        for i in range(512):
            mask: cython.int = _COUNT_MASKS[i & ~self._ignored_cells]
            live_masks |= mask * table[i]
            dead_masks |= mask & table[i] - 1
        end: cython.int = 9 * phase
        for i in range(9):
            self._neighbor_counts[end] = i
            self._totalistic_states[end] = (live_masks & ~dead_masks) >> 2 * i & 3
            self._lookup_states[end] = (live_masks & dead_masks) >> 2 * i & 3
            end += live_masks >> 2 * i & 3 != 0
        self._term_ends[phase] = end
        self._is_life = live_masks == 0b11_10_00_00 and not live_masks & dead_masks and not phase
        return 0

    def _apply_changes(self, change_count: cython.int) -> cython.int:
        """XOR the first `change_count` of `_changes` into `_changed_tiles`. Return that count."""
        flip_count: cython.longlong = count_set_bits(self._changes, change_count)
        i: cython.int
        for i in range(change_count):
            tile: cython.int = self._changed_tiles[i]
            change: cython.ulonglong = self._changes[i]
            self._changes[i] &= self._bits[tile]  # leaves the deaths
            self._flip_cells(tile, change)
        self.flip_count += flip_count
        self.population += flip_count - 2 * count_set_bits(self._changes, change_count)
        return change_count

    def _flip_cells(self, tile: cython.int, change: cython.ulonglong) -> cython.int:
        """Invert the cells in the mask `change`, and activate the tiles that they can affect."""
        column_mask: cython.ulonglong = 0x0101010101010101
        self._bits[tile] ^= change
        self._envelopes[tile] |= change
        if not self._flags[tile] & _OCCUPIED_FLAG:
            self._flags[tile] |= _OCCUPIED_FLAG
            self._occupied_tiles[self._occupied_count] = tile
            self._occupied_count += 1
        top_row: cython.ulonglong = change & 255
        bottom_row: cython.ulonglong = change >> 56
        active_count: cython.int = self._active_count
        active_count = self._activate_tile(active_count, tile, 1, top_row != 0)
        active_count = self._activate_tile(active_count, tile, 3, change & column_mask != 0)
        active_count = self._activate_tile(active_count, tile, 4, True)
        active_count = self._activate_tile(active_count, tile, 5, change >> 7 & column_mask != 0)
        active_count = self._activate_tile(active_count, tile, 7, bottom_row != 0)
        if (top_row | bottom_row) & 0x81:
            active_count = self._activate_tile(active_count, tile, 0, top_row & 1)
            active_count = self._activate_tile(active_count, tile, 2, top_row >> 7)
            active_count = self._activate_tile(active_count, tile, 6, bottom_row & 1)
            active_count = self._activate_tile(active_count, tile, 8, bottom_row >> 7)
        self._active_count = active_count
        return 0

    def _activate_tile(
        self, active_count: cython.int, tile: cython.int, direction: cython.int, flag: cython.int
    ) -> cython.int:
        """Activate the neighbor of `tile` in `direction` if `flag` is 1. Return the new count."""
        index: cython.Py_ssize_t = tile
        neighbor: cython.int = self._neighbors[9 * index + direction]
        if flag > neighbor:  # a branch on `flag` alone would often be mispredicted
            x: cython.longlong = self._xs[tile] + direction % 3 - 1
            neighbor = self._add_tile(x, self._ys[tile] + direction // 3 - 1)
        old_flags: cython.int = self._flags[neighbor]
        self._active_tiles[active_count] = neighbor
        self._flags[neighbor] = old_flags | flag * (_ACTIVE_FLAG | _CHANGED_FLAG)
        return active_count + (~old_flags & flag)

    def _hash_tile(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        row_hash: cython.longlong = (x >> 4 & 0xFFFFFF) * 0x3C6EF35F + (y & 0xFFFFFF) * 0x61C88647
        # The buckets of horizontally adjacent tiles share a cache line.
        return (row_hash >> 12) + (x & 15) & 2 * self._capacity - 1

    def _find_tile(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        tile: cython.int = self._buckets[self._hash_tile(x, y)]
        while tile and (self._xs[tile] != x or self._ys[tile] != y):
            tile = self._next_in_bucket[tile]
        return tile

    def _add_tile(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Allocate an empty tile. Its nine `_neighbors` are the 3 x 3 tiles centered on it."""
        if self._tile_count + 1 == self._capacity:
            self._grow_arrays()
        tile: cython.Py_ssize_t = self._tile_count
        self._tile_count += 1
        self._xs[tile], self._ys[tile] = x, y
        self._bits[tile] = self._envelopes[tile] = self._changes[tile] = self._flags[tile] = 0
        bucket: cython.int = self._hash_tile(x, y)
        self._next_in_bucket[tile], self._buckets[bucket] = self._buckets[bucket], tile
        i: cython.int
        for i in range(9):
            neighbor: cython.Py_ssize_t = self._find_tile(x + i % 3 - 1, y + i // 3 - 1)
            self._neighbors[9 * tile + i] = neighbor
            self._neighbors[9 * neighbor + 8 - i] = tile
        return tile

    def _grow_arrays(self) -> None:
        if self._capacity >= 2**29:
            raise MemoryError
        size: cython.Py_ssize_t = max(128, self._capacity)
        self._bits, self._flags = grow_array(self._bits, size), grow_array(self._flags, size)
        self._xs, self._ys = grow_array(self._xs, size), grow_array(self._ys, size)
        self._envelopes = grow_array(self._envelopes, size)
        self._changes = grow_array(self._changes, size)
        self._neighbors = grow_array(self._neighbors, 9 * size)
        self._changed_tiles = grow_array(self._changed_tiles, size)
        self._active_tiles = grow_array(self._active_tiles, size)
        self._occupied_tiles = grow_array(self._occupied_tiles, size)
        self._next_in_bucket = allocate_array("i", 2 * size)
        self._buckets, self._capacity = allocate_array("i", 4 * size), 2 * size
        tile: cython.int
        for tile in range(1, self._tile_count):
            bucket: cython.int = self._hash_tile(self._xs[tile], self._ys[tile])
            self._next_in_bucket[tile], self._buckets[bucket] = self._buckets[bucket], tile
