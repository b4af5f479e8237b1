"""Run a function on a stream of jobs in worker processes, in order and with bounded memory."""

__lazy_modules__ = ["concurrent.futures", "multiprocessing"]

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice

from lifecodec.errors import Error

_MAX_QUEUED_BYTES_PER_WORKER = 2**23


@contextmanager
def open_process_pool(worker_count: int) -> Iterator[ProcessPoolExecutor]:
    # Forking while the progress bar's thread runs can deadlock the child.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(worker_count, 32), context, _initialize_worker)
    try:
        yield pool
    except BrokenExecutor:
        raise Error("a worker process was killed, possibly because memory ran out") from None
    finally:
        pool.kill_workers()


def map_jobs[T, R](
    function: Callable[[T], R], jobs: Iterable[tuple[T, int]], worker_count: int
) -> Generator[R]:
    """Each job is an argument and its size in bytes. A single job runs in this process."""
    jobs = iter(jobs)
    first_jobs = deque(islice(jobs, 2 if worker_count > 1 else 0))
    if len(first_jobs) < 2:
        yield from (function(argument) for argument, _ in chain(first_jobs, jobs))
        return
    queue: deque[tuple[Future[R], int]] = deque()
    max_queued_bytes = _MAX_QUEUED_BYTES_PER_WORKER * min(worker_count, 32)
    with open_process_pool(worker_count) as pool:
        for argument, size in chain((first_jobs.popleft() for _ in range(2)), jobs):
            queue.append((pool.submit(function, argument), size + 2**16))
            while queue and (queue[0][0].done() or sum(job[1] for job in queue) > max_queued_bytes):
                yield queue.popleft()[0].result()
        while queue:
            yield queue.popleft()[0].result()


def _initialize_worker() -> None:
    """Ignore SIGINT, which the parent handles, and exit with the parent even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
