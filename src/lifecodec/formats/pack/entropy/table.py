# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The models' tables, which are initialized lazily."""

import sys
from array import array
from contextlib import suppress
from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array


def allocate_large_table(size: int) -> Any:
    """Return `size` zeros, in huge pages if possible: random access otherwise misses the TLB."""
    if sys.platform != "linux":
        return allocate_array("i", size)
    import mmap  # noqa: PLC0415 (a compiled module has no lazy imports)

    memory = mmap.mmap(-1, 4 * size, mmap.MAP_PRIVATE)
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(memory).cast("i")


class LazyTable:
    """`size` integers, initially 0, or 16 times their value in `prior`.

    Each block of 32 is allocated in `values` on first access, so construction and `reset` cost
    only as much as the last pattern accessed. `block_offsets` is 0 for an unallocated block.
    """

    def __init__(self, size: cython.int, prior: array[int] | None = None) -> None:
        self.size, self.block_count, self.is_flat = size, 0, False
        self.values = allocate_array("i", 1024)
        self._prior = prior or allocate_array("h", 1)
        self.block_offsets = allocate_array("i", size >> 5)
        self._allocated_blocks = allocate_array("i", 32)

    def flatten(self) -> None:
        """Reset the table and allocate all of it, which is faster for a long input."""
        self.values, self.is_flat = allocate_large_table(self.size), True
        index: cython.Py_ssize_t
        for index in range(self.size if len(self._prior) > 1 else 0):
            self.values[index], self.block_offsets[index >> 5] = (
                16 * self._prior[index],
                index & -32,
            )

    def get_offset(self, index: cython.int) -> cython.int:
        """Return the offset of entry `index` in `values`. Call it first: it may reallocate them."""
        if self.is_flat:
            return index
        start: cython.int = self.block_offsets[index >> 5]
        if not start:
            start = self._allocate_block(index >> 5)
        return start + (index & 31)

    def get_value(self, index: cython.int) -> cython.int:
        offset: cython.int = self.get_offset(index)
        return self.values[offset]

    def set_value(self, index: cython.int, value: cython.int) -> None:
        offset: cython.int = self.get_offset(index)
        self.values[offset] = value

    def reset(self) -> None:
        if self.is_flat:
            self.flatten()
        while self.block_count:
            self.block_offsets[self._allocated_blocks[self.block_count]] = 0
            self.block_count -= 1

    def _allocate_block(self, block: cython.Py_ssize_t) -> cython.int:
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t = 32 * (self.block_count + 1)
        if start == len(self.values):
            self._allocated_blocks = grow_array(self._allocated_blocks, self.block_count + 1)
            self.values = grow_array(self.values, start)
        self.block_count += 1
        self._allocated_blocks[self.block_count], self.block_offsets[block] = block, start
        if len(self._prior) > 1:
            for i in range(32):
                self.values[start + i] = 16 * self._prior[32 * block + i]
        else:
            for i in range(32):
                self.values[start + i] = 0
        return start
