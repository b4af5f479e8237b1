# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A binary min-heap."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array


class MinHeap:
    """Key-value entries. The minimum key is `keys[0]`."""

    def __init__(self) -> None:
        self.keys = allocate_array("q", 64)
        self.values = allocate_array("i", 64)
        self.size = 0

    def push_entry(self, key: cython.longlong, value: cython.int) -> None:
        index: cython.Py_ssize_t = self.size
        if index == len(self.keys):
            self.keys, self.values = grow_array(self.keys, index), grow_array(self.values, index)
        self.size += 1
        while index and self.keys[(index - 1) >> 1] > key:
            parent: cython.Py_ssize_t = (index - 1) >> 1
            self.keys[index], self.values[index] = self.keys[parent], self.values[parent]
            index = parent
        self.keys[index], self.values[index] = key, value

    def pop_min(self) -> None:
        self.size -= 1
        self.replace_min(self.keys[self.size], self.values[self.size])

    def replace_min(self, key: cython.longlong, value: cython.int) -> None:
        index: cython.Py_ssize_t = 0
        child: cython.Py_ssize_t = 1
        while child < self.size:
            if child + 1 < self.size:
                child += self.keys[child + 1] < self.keys[child]
            if self.keys[child] >= key:
                break
            self.keys[index], self.values[index] = self.keys[child], self.values[child]
            index, child = child, 2 * child + 1
        self.keys[index], self.values[index] = key, value
