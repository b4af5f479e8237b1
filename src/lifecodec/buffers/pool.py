"""Reuse of objects whose construction costs more than a small job."""

from collections.abc import Callable
from typing import Any

import cython


class ObjectPool:
    """Thread-safe. It is not generic, because a Cython class cannot be."""

    def __init__(self, factory: Callable[[], object]) -> None:
        self._factory = factory
        self._available: list[object] = []

    def acquire(self) -> Any:
        try:
            return self._available.pop()
        except IndexError:
            return self._factory()

    def release(self, item: object) -> cython.int:
        self._available.append(item)
        return 0
