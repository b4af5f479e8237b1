# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Hash-consing of quadtree nodes. `tree.py` describes the table layout."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.errors import Error, LimitError

# The population of a root at this level is within Python's digit limit for int-to-str conversion.
MAX_LEVEL = 7000

_UINT64_MASK = cython.declare(cython.ulonglong, 2**64 - 1)
_HASH_MULTIPLIER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


class NodeTable:
    """Assigns indices to nodes in insertion order. Equal nodes share one; empty nodes have 0."""

    def __init__(self, size_hint: int = 0) -> None:
        """`size_hint` is an estimate of the node count, which avoids resizing."""
        self.count = 1
        self.fields = self._array = allocate_array("i", 5 * min(max(size_hint, 64), 2**20))
        self._first_parents = allocate_array("i", len(self._array) // 5)
        self._has_caches, self._used_slot_count = False, 0
        self._rehash(2 << min(max(size_hint.bit_length(), 6), 19))

    def add_node(
        self, level: cython.int, nw: cython.int, ne: cython.int, sw: cython.int, se: cython.int
    ) -> cython.int:
        """Return the node's index. Children are states at level 1, and otherwise node indices."""
        if not 1 <= level <= MAX_LEVEL:
            raise LimitError(f"node level must be from 1 to {MAX_LEVEL:,}, got {level:,}")
        self._check_child(level, nw)
        self._check_child(level, ne)
        self._check_child(level, sw)
        self._check_child(level, se)
        return self.intern_node(level, nw, ne, sw, se)

    def add_bitmap(self, bits: cython.ulonglong) -> cython.int:
        """Return the index of the level 3 node whose cell (x, y) is bit 8 * y + x of `bits`."""
        if not self._has_caches:
            self._level2_cache, self._has_caches = allocate_array("i", 65536), True
            self._leaf_nodes = allocate_array("i", 16384)
            self._leaf_bits = allocate_array("Q", 16384)
        # Most bitmaps repeat a recent one, and hit this direct-mapped cache.
        slot: cython.Py_ssize_t = (bits ^ bits >> 29) * _HASH_MULTIPLIER >> 50 & 16383
        if self._leaf_bits[slot] == bits:
            return self._leaf_nodes[slot]
        nw: cython.int = self._intern_level2(bits)
        ne: cython.int = self._intern_level2(bits >> 4)
        sw: cython.int = self._intern_level2(bits >> 32)
        se: cython.int = self._intern_level2(bits >> 36)
        self._leaf_nodes[slot], self._leaf_bits[slot] = self.intern_node(3, nw, ne, sw, se), bits
        return self._leaf_nodes[slot]

    def copy_nodes(self, last_node: int) -> array[int]:
        """Return a copy of the table up to and including `last_node`."""
        return self._array[: 5 * last_node + 5]

    def finish(self) -> array[int]:
        """Return the node array without copying it. The table must not be used afterwards."""
        self.fields = self._slots = self._first_parents = allocate_array("i", 5)
        del self._array[5 * self.count :]
        return self._array

    def intern_node(
        self, level: cython.int, nw: cython.int, ne: cython.int, sw: cython.int, se: cython.int
    ) -> cython.int:
        """`add_node` without validation."""
        if not nw | ne | sw | se:
            return 0
        # Above level 3, most nodes are the first parent of their highest-indexed child. They are
        # stored under that index, which is more likely than a hash slot to be in the CPU cache.
        max_child: cython.int = max(nw, ne, sw, se)
        if max_child >= len(self._first_parents):
            self._first_parents = grow_array(self._first_parents, max_child)
        node: cython.Py_ssize_t
        if level > 3 and not self._first_parents[max_child]:
            self._first_parents[max_child] = self.count
        elif level > 3 and self._has_fields(self._first_parents[max_child], level, nw, ne, sw, se):
            return self._first_parents[max_child]
        else:
            slot: cython.Py_ssize_t = self._hash_fields(level, nw, ne, sw, se)
            while node := self._slots[slot]:
                if self._has_fields(node, level, nw, ne, sw, se):
                    return node
                slot = (slot + 1) & self._slot_mask
            self._slots[slot] = self.count
            self._used_slot_count += 1
        node = self.count
        self.count += 1
        self.fields[5 * node] = level
        self.fields[5 * node + 1], self.fields[5 * node + 2] = nw, ne
        self.fields[5 * node + 3], self.fields[5 * node + 4] = sw, se
        if 5 * (node + 1) == len(self.fields):
            if node > 2**30:
                raise MemoryError
            self._array = grow_array(self._array, len(self.fields))
            self.fields = self._array
        if 2 * self._used_slot_count > self._slot_mask:
            self._rehash((self._slot_mask + 1) * (4 if node < 2**15 else 2))
        return node

    def _intern_level2(self, bits: cython.ulonglong) -> cython.int:
        """Return the index of the node for the top left 4 x 4 cells of the bitmap `bits`."""
        rows: cython.int = bits & 0x0F0F0F0F
        key: cython.int = (rows | rows >> 12) & 0xFFFF
        node: cython.int = self._level2_cache[key]
        if (node == 0) & (key != 0):
            nw: cython.int = self._intern_level1(rows)
            ne: cython.int = self._intern_level1(rows >> 2)
            sw: cython.int = self._intern_level1(rows >> 16)
            se: cython.int = self._intern_level1(rows >> 18)
            node = self.intern_node(2, nw, ne, sw, se)
            self._level2_cache[key] = node
        return node

    def _intern_level1(self, bits: cython.int) -> cython.int:
        return self.intern_node(1, bits & 1, bits >> 1 & 1, bits >> 8 & 1, bits >> 9 & 1)

    def _has_fields(
        self,
        node: cython.Py_ssize_t,
        level: cython.int,
        nw: cython.int,
        ne: cython.int,
        sw: cython.int,
        se: cython.int,
    ) -> cython.bint:
        return not (
            (self.fields[5 * node] ^ level)
            | (self.fields[5 * node + 1] ^ nw)
            | (self.fields[5 * node + 2] ^ ne)
            | (self.fields[5 * node + 3] ^ sw)
            | (self.fields[5 * node + 4] ^ se)
        )

    def _hash_fields(
        self, level: cython.int, nw: cython.int, ne: cython.int, sw: cython.int, se: cython.int
    ) -> cython.Py_ssize_t:
        """Return the first slot of the node's probe sequence."""
        north: cython.ulonglong = cython.cast(cython.ulonglong, nw ^ level << 17) << 32 | ne
        south: cython.ulonglong = cython.cast(cython.ulonglong, sw) << 32 | se
        hash_value: cython.ulonglong = (north * _HASH_MULTIPLIER + south) & _UINT64_MASK
        return (hash_value ^ hash_value >> 31) * _HASH_MULTIPLIER >> 32 & self._slot_mask

    @cython.boundscheck(True)
    def _check_child(self, level: cython.int, child: cython.Py_ssize_t) -> cython.int:
        if level == 1:
            if not 0 <= child <= 255:
                raise Error(f"state must be from 0 to 255, got {child}")
        elif child and not (0 < child < self.count and self.fields[5 * child] == level - 1):
            raise Error(f"a child of a level {level} node must be a node of level {level - 1}")
        return 0

    def _rehash(self, slot_count: cython.Py_ssize_t) -> cython.int:
        fields: cython.int[::1] = self.fields
        self._slots = allocate_array("i", slot_count)
        self._slot_mask = slot_count - 1
        node: cython.Py_ssize_t
        for node in range(1, self.count):
            i: cython.Py_ssize_t = 5 * node
            max_child: cython.int = max(fields[i + 1], fields[i + 2], fields[i + 3], fields[i + 4])
            if self._first_parents[max_child] == node:
                continue
            slot: cython.Py_ssize_t = self._hash_fields(
                fields[i], fields[i + 1], fields[i + 2], fields[i + 3], fields[i + 4]
            )
            while self._slots[slot]:
                slot = (slot + 1) & self._slot_mask
            self._slots[slot] = node
        return 0
