"""Arrays that back memoryviews. An array cannot be resized while a view of it exists."""

from array import array
from collections.abc import Buffer
from typing import Any


def allocate_array(typecode: str, size: int) -> array[Any]:
    """Return `size` zeros. `typecode` is that of the `array` module, and sets the item type."""
    return array(typecode, [0]) * size


def grow_array(buffer: Buffer, size: int) -> array[Any]:
    """Return a copy of `buffer` with a capacity of `2 * size` items."""
    source = memoryview(buffer)
    result = allocate_array(source.format, 2 * size)
    memoryview(result)[: len(source)] = source
    return result
