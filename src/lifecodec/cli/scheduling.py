"""Decide between running in this process and starting a process pool."""

__lazy_modules__ = ["lifecodec.cli.process_pool", "lifecodec.containers.worker_pool"]

import os
import time
from collections.abc import Callable, Generator, Iterable

from lifecodec.cli.process_pool import map_documents_in_pool
from lifecodec.containers.documents import Document
from lifecodec.containers.worker_pool import open_process_pool

_POOL_STARTUP_SECONDS = 0.25
_MIN_PARALLEL_ITEMS = 16


def map_documents[T](
    job: Callable[[Document], Iterable[T]], documents: list[Document], default_seconds: float
) -> Generator[tuple[Document, Iterable[T]]]:
    """Run `job` serially until the estimated remaining time justifies a process pool.

    `default_seconds` is the estimate per document until there is a measurement.
    """
    cpu_count = os.process_cpu_count() or 1
    elapsed_seconds = 0.0
    for index, document in enumerate(documents):
        remaining_count = len(documents) - index
        has_measurement = elapsed_seconds > _POOL_STARTUP_SECONDS / 2
        mean_seconds = elapsed_seconds / index if has_measurement else default_seconds
        remaining_seconds = mean_seconds * remaining_count
        if cpu_count > 1 and remaining_count > 1 and remaining_seconds > 4 * _POOL_STARTUP_SECONDS:
            yield from map_documents_in_pool(job, documents[index:], cpu_count, mean_seconds)
            return
        start_time = time.perf_counter()
        results = job(document)
        elapsed_seconds += time.perf_counter() - start_time
        yield document, results


def map_in_parallel[T, R](function: Callable[[T], R], items: list[T]) -> list[R]:
    """A `map` for items that each take tens of milliseconds."""
    cpu_count = os.process_cpu_count() or 1
    if cpu_count == 1 or len(items) < _MIN_PARALLEL_ITEMS:
        return list(map(function, items))
    with open_process_pool(cpu_count) as pool:
        return list(pool.map(function, items))
