"""Read one document, filter its patterns, and run a command's task on each, in any process."""

__lazy_modules__ = ["lifecodec.life.filtering"]

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple, cast

from lifecodec.containers.documents import Document
from lifecodec.errors import Error, make_memory_error
from lifecodec.life.filtering import Rank, Selection
from lifecodec.limits import Limits, SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.reader.documents import read_document
from lifecodec.reader.options import ReadOptions

type Task[T] = Callable[[PatternRecord], T]
# `NamedTuple` evaluates its annotations, and an alias defers the import.
type _OptionalSelection = Selection | None

# This many results are computed at once, so that the scheduler can time them. The rest stream.
_PREFETCHED_RESULT_COUNT = 1000


class PatternRecord(NamedTuple):
    """A pattern with its source location and format."""

    pattern: Pattern
    document: Document
    line: int
    format: str
    is_only_pattern: bool
    """The file contains no other pattern, so it is not a collection."""

    def get_named_pattern(self) -> Pattern:
        """Return `pattern`. The only pattern of a file has the file's stem as its default name."""
        if self.pattern.name or not self.is_only_pattern:
            return self.pattern
        return self.pattern.replace(name=self.document.stem)


class TextBatch(str):
    """A part of a result that may be too large for memory."""

    __slots__ = ()


class Event:
    """An item of the result stream that `Batch` handles instead of yielding it."""


class Failure(Event):
    def __init__(self, error: Exception) -> None:
        self.error = error


class SkippedInput(Event):
    def __init__(self, line: int | None) -> None:
        self.line = line  # The line of a code block with no pattern, or None for an entire file.


class StoredFileStart(Event):
    def __init__(self, path: str | None) -> None:
        self.path = path  # The stored file of subsequent results, or None for the pack itself.


class SortableResult[T](Event):
    def __init__(self, sort_key: tuple[object, ...], result: T) -> None:
        self.sort_key, self.result = sort_key, result


class UndecidedPattern(Event):
    """The filters excluded it because a limit or its rule left it unidentified."""

    def __init__(self, line: int, reason: str) -> None:
        self.line, self.reason = line, reason


class GroupCandidate(Event):
    """The task runs on it only if it proves to be the smallest of its group."""

    def __init__(self, rank: Rank, record: PatternRecord) -> None:
        self.rank, self._pattern, self._fields = rank, record.pattern, record[2:]

    def get_record(self, document: Document) -> PatternRecord:
        """A `Document` is not picklable, so the receiving process supplies it."""
        return PatternRecord(self._pattern, document, *self._fields)


class InputPipeline(NamedTuple):
    """The picklable configuration of the stages that precede a task."""

    read_options: ReadOptions
    simulation_limits: SimulationLimits
    selection: _OptionalSelection = None
    splitter: Callable[[PatternRecord], Iterable[PatternRecord | Event]] | None = None
    """Replaces each record with its parts, which `selection` then filters and sorts."""

    has_generator_task: bool = False
    """The task yields any number of results for each record."""

    @property
    def limits(self) -> Limits:
        return self.read_options.limits

    def process_document[T](self, task: Task[T], document: Document) -> Iterable[T | Event]:
        """Return the result of `task` for each selected pattern, interleaved with events."""
        results = self._iter_results(task, document)
        return chain(list(islice(results, _PREFETCHED_RESULT_COUNT)), results)

    def _iter_results[T](self, task: Task[T], document: Document) -> Iterator[T | Event]:
        events: list[Event] = []
        use_fast_path = not (self.selection or self.splitter or self.has_generator_task)
        for record in self._read_records(document, events):
            if events:
                yield from events
                events.clear()
            try:
                if use_fast_path:
                    yield task(record)
                elif self.has_generator_task:
                    yield from cast("Iterable[T]", task(record))
                else:
                    yield from self._split_and_filter(task, record)
            except (Error, MemoryError) as error:
                yield _make_failure(error, record)
        yield from events

    def _read_records(self, document: Document, events: list[Event]) -> Iterator[PatternRecord]:
        records = self._parse_document(document, events)
        lookahead = list(islice(records, 1))
        if lookahead and (lookahead[0].document.is_stored or lookahead[0].format == "pack"):
            return _iter_pack_records(chain(lookahead, records), document, events)
        return _flag_only_pattern(chain(lookahead, records), events)

    def _parse_document(self, document: Document, events: list[Event]) -> Iterator[PatternRecord]:
        """The records before a fatal error are valid, since a checksum is verified before them."""
        try:
            for fields in read_document(
                document,
                self.read_options,
                lambda _, line: events.append(SkippedInput(line)),
                lambda error: events.append(Failure(error)),
            ):
                # `tuple.__new__` bypasses the Python-level constructor of the named tuple.
                yield tuple.__new__(PatternRecord, (*fields, False))
        except (Error, OSError) as error:
            events.append(Failure(error))

    def _split_and_filter[T](self, task: Task[T], record: PatternRecord) -> Iterator[T | Event]:
        for part in self.splitter(record) if self.splitter else [record]:
            if isinstance(part, Event):
                yield part
                continue
            try:
                yield from self._filter_record(task, part) if self.selection else [task(part)]
            except (Error, MemoryError) as error:
                yield _make_failure(error, record)

    def _filter_record[T](self, task: Task[T], record: PatternRecord) -> Iterator[T | Event]:
        assert self.selection
        default_name = record.document.stem if record.is_only_pattern else None
        rank = self.selection.rank_pattern(record.pattern, default_name)
        if isinstance(rank, str):
            yield UndecidedPattern(record.line, rank)
        elif rank is not None and self.selection.group_keys:
            yield GroupCandidate(rank, record)
        elif rank is not None:
            yield SortableResult(rank.sort_key, task(record)) if rank.sort_key else task(record)


def _iter_pack_records(
    records: Iterator[PatternRecord], pack: Document, events: list[Event]
) -> Iterator[PatternRecord]:
    for label, group in groupby(records, lambda record: record.document.label):
        file_records = _flag_only_pattern(group, events)
        events.append(StoredFileStart(label[len(pack.label) + 1 :] or None))
        yield from file_records


def _flag_only_pattern(
    records: Iterator[PatternRecord], events: list[Event]
) -> Iterator[PatternRecord]:
    """Set `is_only_pattern` if `records` has one item, and no other pattern failed to parse."""
    lookahead = list(islice(records, 2))
    if len(lookahead) == 1 and not any(isinstance(event, Failure) for event in events):
        lookahead[0] = lookahead[0]._replace(is_only_pattern=True)
    return chain(lookahead, records)


def _make_failure(error: Error | MemoryError, record: PatternRecord) -> Failure:
    library_error = error if isinstance(error, Error) else make_memory_error()
    return Failure(library_error.attach_location(record.document.label, record.line))
