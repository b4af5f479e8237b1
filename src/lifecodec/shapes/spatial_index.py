# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A spatial hash that finds the boxes that overlap a query box."""

import cython

from lifecodec.buffers.arrays import allocate_array

Box = tuple[int, int, int, int]
"""Left and top, inclusive, and right and bottom, exclusive."""

# A box or query that covers more tiles than this is compared by linear search.
_MAX_TILES = cython.declare(cython.longlong, 400)


@cython.final
@cython.cclass
class BoxIndex:
    """A chained hash table that lists each box under every 64 x 64 tile that it covers."""

    _bounds: cython.longlong[::1]
    # An entry is a box index and the index of the next entry. Entry 0 terminates a chain.
    _heads: cython.int[::1]
    _entries: cython.int[::1]
    _slot_mask: cython.longlong
    _box_count: cython.Py_ssize_t
    _large_boxes: list[int]

    def __init__(self, boxes: list[Box]) -> None:
        self._box_count, self._large_boxes = len(boxes), []
        self._bounds = allocate_array("q", 4 * len(boxes) + 4)
        entry_count: cython.Py_ssize_t = 1
        index: cython.Py_ssize_t
        for index in range(self._box_count):
            self._set_bounds(index, boxes[index], 0)
            entry_count += self._count_tiles(index)
        self._slot_mask = (1 << int(entry_count).bit_length()) - 1
        self._heads = allocate_array("i", self._slot_mask + 1)
        self._entries = allocate_array("i", 2 * entry_count)
        entry: cython.Py_ssize_t = 1
        tile: cython.longlong
        for index in range(self._box_count):
            if not self._count_tiles(index):
                self._large_boxes.append(index)
            for tile in range(self._count_tiles(index)):
                slot: cython.Py_ssize_t = self._hash_tile(index, tile)
                self._entries[2 * entry], self._entries[2 * entry + 1] = index, self._heads[slot]
                self._heads[slot] = entry
                entry += 1

    def find_overlapping(self, box: Box, margin: cython.longlong = 0) -> set[int]:
        """Return the indices of the boxes that overlap `box` expanded by `margin` on each side."""
        query: cython.Py_ssize_t = self._box_count
        self._set_bounds(query, box, margin)
        matches = set()
        index: cython.Py_ssize_t
        tile: cython.longlong
        for index in self._large_boxes if self._count_tiles(query) else range(query):
            if self._has_overlap(index, query):
                matches.add(index)
        for tile in range(self._count_tiles(query)):
            entry: cython.Py_ssize_t = self._heads[self._hash_tile(query, tile)]
            while entry:
                index, entry = self._entries[2 * entry], self._entries[2 * entry + 1]
                if self._has_overlap(index, query):
                    matches.add(index)
        return matches

    @cython.cfunc
    def _set_bounds(self, i: cython.Py_ssize_t, box: Box, margin: cython.longlong) -> None:
        left: cython.longlong
        top: cython.longlong
        right: cython.longlong
        bottom: cython.longlong
        left, top, right, bottom = box
        self._bounds[4 * i], self._bounds[4 * i + 1] = left - margin, top - margin
        self._bounds[4 * i + 2], self._bounds[4 * i + 3] = right + margin, bottom + margin

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _count_axis_tiles(self, offset: cython.Py_ssize_t) -> cython.longlong:
        return min((self._bounds[offset + 2] >> 6) - (self._bounds[offset] >> 6), _MAX_TILES) + 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def _count_tiles(self, i: cython.Py_ssize_t) -> cython.longlong:
        """Return the number of tiles that box `i` covers, or 0 if that exceeds `_MAX_TILES`."""
        count: cython.longlong = self._count_axis_tiles(4 * i) * self._count_axis_tiles(4 * i + 1)
        return count if count <= _MAX_TILES else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _hash_tile(self, index: cython.Py_ssize_t, tile: cython.longlong) -> cython.Py_ssize_t:
        column_count: cython.longlong = self._count_axis_tiles(4 * index)
        x: cython.longlong = (self._bounds[4 * index] >> 6) + tile % column_count
        y: cython.longlong = (self._bounds[4 * index + 1] >> 6) + tile // column_count
        return (x & 0xFFFFFF) * 0x3C6EF35F + (y & 0xFFFFFF) * 0x61C88647 >> 12 & self._slot_mask

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _has_overlap(self, i: cython.Py_ssize_t, j: cython.Py_ssize_t) -> cython.bint:
        axis: cython.int
        for axis in range(2):
            start: cython.longlong = max(self._bounds[4 * i + axis], self._bounds[4 * j + axis])
            if start >= min(self._bounds[4 * i + axis + 2], self._bounds[4 * j + axis + 2]):
                return False
        return True
