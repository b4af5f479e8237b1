"""Process documents in worker processes, and return the results in input order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from io import BytesIO

from lifecodec.cli.records import TextBatch
from lifecodec.containers.documents import Document
from lifecodec.containers.worker_pool import open_process_pool
from lifecodec.errors import Error

type DocumentJob[T] = Callable[[Document], Iterable[T]]

# A larger file is streamed in the parent process, so that it is never entirely in memory.
_MAX_TRANSFER_BYTES = 2**25
# Likewise for a document whose results have more instances of `TextBatch`.
_MAX_TRANSFER_BATCHES = 100
# Long enough to amortize the submission of a group, and short enough to balance the load.
_TARGET_GROUP_SECONDS = 0.05


def map_documents_in_pool[T](
    job: DocumentJob[T], documents: list[Document], cpu_count: int, seconds_per_document: float
) -> Iterator[tuple[Document, Iterable[T]]]:
    queue: deque[tuple[list[Document], Future[list[list[T] | None]] | None]] = deque()
    max_group_length = _TARGET_GROUP_SECONDS / seconds_per_document

    def dequeue_results() -> Iterator[tuple[Document, Iterable[T]]]:
        group, future = queue.popleft()
        result_lists = future.result() if future else [None] * len(group)
        for document, results in zip(group, result_lists, strict=True):
            yield document, job(document) if results is None else results

    with open_process_pool(cpu_count) as pool:
        for group, copies in _group_documents(documents, max_group_length):
            queue.append((group, pool.submit(_run_job, job, copies) if copies else None))
            if len(queue) > 32 * cpu_count:
                yield from dequeue_results()
        while queue:
            yield from dequeue_results()


def _group_documents(
    documents: list[Document], max_group_length: float
) -> Iterator[tuple[list[Document], list[Document]]]:
    """Yield each group with its picklable copies. A group with no copies runs in the parent."""
    group: list[Document] = []
    copies: list[Document] = []
    group_bytes = 0
    for document in documents:
        copy = _make_picklable_copy(document)
        if group and (copy is None or len(group) >= max_group_length or group_bytes > 2**20):
            yield group, copies
            group, copies, group_bytes = [], [], 0
        if copy is None:
            yield [document], []
        else:
            group.append(document)
            copies.append(copy)
            group_bytes += document.size or 0
    if group:
        yield group, copies


def _make_picklable_copy(document: Document) -> Document | None:
    if document.opener is None:
        return document
    if document.size is None or document.size > _MAX_TRANSFER_BYTES:
        return None
    try:
        with document.opener() as file:
            data = file.read()
    except Error, OSError:
        return None  # The parent reopens the document, and reports the error in input order.
    copy = Document(document.label, partial(BytesIO, data), document.size, document.relative_path)
    copy.find_definitions, copy.pack_label = document.find_definitions, document.pack_label
    return copy


def _run_job[T](job: DocumentJob[T], documents: list[Document]) -> list[list[T] | None]:
    return [_collect_results(job(document)) for document in documents]


def _collect_results[T](results: Iterable[T]) -> list[T] | None:
    """Return None if the parent must process the document, and stream its results."""
    result_list, batch_count = [], 0
    for result in results:
        result_list.append(result)
        if type(result) is TextBatch and (batch_count := batch_count + 1) > _MAX_TRANSFER_BATCHES:
            return None
    return result_list
