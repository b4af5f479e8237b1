# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Disjoint sets of small integers."""

import cython

from lifecodec.buffers.arrays import allocate_array


class UnionFind:
    """Union-find on `range(size)`. The root of a set is its minimum element."""

    def __init__(self, size: cython.int) -> None:
        self.parents = allocate_array("i", size + 1)
        item: cython.int
        for item in range(size):
            self.parents[item] = item

    def find_root(self, item: cython.int) -> cython.int:
        while self.parents[item] != item:
            self.parents[item] = self.parents[self.parents[item]]
            item = self.parents[item]
        return item

    def merge_sets(self, item_a: cython.int, item_b: cython.int) -> cython.void:
        item_a, item_b = self.find_root(item_a), self.find_root(item_b)
        self.parents[max(item_a, item_b)] = min(item_a, item_b)
