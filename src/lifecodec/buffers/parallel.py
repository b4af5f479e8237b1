"""Share a stream of tasks among threads, and yield the results in order.

`ThreadPoolExecutor` would leave the calling thread idle, fail where no thread can start, and take
longer to import than a megabyte takes to parse.
"""

__lazy_modules__ = ["queue", "threading"]

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import chain, islice
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

# The calling thread's serial work cannot keep more workers busy.
_MAX_WORKER_COUNT = 8
_PENDING_TASKS_PER_WORKER = 2


def get_worker_count() -> int:
    return min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)


def map_in_order[T, R](items: Iterable[T], process: Callable[[T], R]) -> Generator[R]:
    """Yield `process(item)` for each item. The threads end when the generator ends or is closed.

    Only `process` runs in other threads, and it should release the GIL. Its exception is raised
    in place of its result. Few items are read ahead.
    """
    items = iter(items)
    first_items = list(islice(items, 2))
    worker_count = get_worker_count() if len(first_items) > 1 else 1
    items = chain(first_items, items)
    if worker_count == 1:
        yield from map(process, items)
        return
    queue: SimpleQueue[_Task | None] = SimpleQueue()
    pending: deque[_Task] = deque()
    threads: list[Thread] = []
    is_finalizing = sys.is_finalizing  # finalization clears this module's globals
    try:
        while True:
            for item in islice(items, worker_count * _PENDING_TASKS_PER_WORKER - len(pending)):
                pending.append(_Task(process, item))
                queue.put(pending[-1])
                if len(threads) < worker_count - 1:
                    threads.append(Thread(target=_run_tasks, args=[queue], daemon=True))
                    # Pyodide has no threads, and none can start during interpreter shutdown.
                    with suppress(RuntimeError):
                        threads[-1].start()
            if not pending:
                return
            task = pending.popleft()
            while task.lock.locked() and (queued_task := _poll(queue)):
                queued_task.run()
            yield task.wait_for_result()
    finally:
        if not is_finalizing():  # an abandoned generator is closed at exit, when no thread runs
            _stop_threads(threads, queue)


def _stop_threads(threads: list[Thread], queue: SimpleQueue[_Task | None]) -> None:
    while _poll(queue):
        pass
    for _ in threads:
        queue.put(None)
    for thread in filter(Thread.is_alive, threads):
        thread.join()


class _Task:
    """`lock` is held until the task has run."""

    def __init__(self, function: Callable[[Any], Any], argument: object) -> None:
        self._function, self._argument = function, argument
        self._error: BaseException | None = None
        self.lock = Lock()
        self.lock.acquire()

    def run(self) -> None:
        try:
            self._result = self._function(self._argument)
        except Exception as error:
            self._error = error
        finally:
            self.lock.release()

    def wait_for_result(self) -> Any:
        with self.lock:
            if self._error is not None:
                raise self._error
            return self._result


def _run_tasks(queue: SimpleQueue[_Task | None]) -> None:
    while task := queue.get():
        task.run()


def _poll(queue: SimpleQueue[_Task | None]) -> _Task | None:
    try:
        return queue.get_nowait()
    except Empty:
        return None
