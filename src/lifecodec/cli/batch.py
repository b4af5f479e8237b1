"""Run a command's task on every input pattern, in order, and report failures."""

__lazy_modules__ = ["lifecodec.containers.members", "lifecodec.life.filtering"]

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

import click

import lifecodec.cli.records as records
from lifecodec.cli.inputs import resolve_input
from lifecodec.cli.options import FILTER_PARAMETERS
from lifecodec.cli.scheduling import map_documents
from lifecodec.cli.terminal import format_count, print_diagnostic, show_progress
from lifecodec.cli.warnings import ResultWithWarnings, TaskResult, WarningCollector
from lifecodec.containers.documents import Document
from lifecodec.containers.members import MemberFilter
from lifecodec.containers.traversal import File, SkippedDocument
from lifecodec.errors import Error
from lifecodec.life.filtering import SmallestPerGroup
from lifecodec.writer.policy import Loss, WritePolicy

_SPLIT_SECONDS_PER_BYTE = 1e-6
_MAX_LISTED_UNDECIDED = 3
_EDIT_PARAMETERS = "flatten", "advance_count", "canonical", "degrees", "flip_axis", "offset"


def open_policy(
    pipeline: records.InputPipeline,
    output: str = "-",
    force: bool = False,
    accepted_losses: Loss = Loss.NONE,
) -> WritePolicy:
    """Return the write policy for the rest of the command. The options add accepted losses."""
    context = click.get_current_context()
    parameters = context.params
    if parameters.get("bare"):
        accepted_losses |= Loss.TEXT
    if any(map(parameters.get, _EDIT_PARAMETERS)):
        accepted_losses |= Loss.CELLS
    if any(map(parameters.get, FILTER_PARAMETERS)):
        accepted_losses |= Loss.PATTERNS
    bare_option = "--bare" if "bare" in parameters else None
    policy = WritePolicy(pipeline.read_options, force, accepted_losses, bare_option)
    policy.add_output(sys.stdout)
    if output != "-":
        policy.add_output(output)
    return context.with_resource(policy)


class Batch:
    def __init__(
        self,
        inputs: Iterable[File],
        pipeline: records.InputPipeline,
        policy: WritePolicy | None = None,
    ) -> None:
        """The default `policy` is that of a command that writes only to standard output."""
        self.pipeline = pipeline
        self.failed_labels: set[str | None] = set()
        self.policy = policy or open_policy(pipeline)
        self.documents: list[Document] = []
        for argument in inputs:
            for document in resolve_input(argument, pipeline.read_options.format, pipeline.limits):
                if isinstance(document, SkippedDocument):
                    print_diagnostic(f"skipped {document.label}: {document.reason}")
                else:
                    self.documents.append(document)
        self.warnings = WarningCollector()
        self.lists_skipped_inputs = False
        self.has_output_error = False

    def select_members(self, member_filter: MemberFilter) -> None:
        """Keep the selected members of directories and archives, and each unreadable input."""
        self.documents = [
            document
            for document in self.documents
            if (
                member_filter.is_selected(path)
                if (path := document.relative_path)
                else document.size is None
            )
        ]
        for error in member_filter.get_errors():
            self.report_failure(error)

    def map_records[T](self, task: records.Task[TaskResult[T]]) -> Iterator[tuple[Document, T]]:
        """Yield the result of `task` for each pattern. `task` and its results must be picklable.

        An `Error` from a document or from `task` is printed, and counted by `policy`.
        """
        skipped_file_count = skipped_block_count = completed_bytes = 0
        sizes = [document.size for document in self.documents]
        total_bytes = sum(filter(None, sizes))
        # The first document may be a large sheet, so splitting cannot wait for a measurement.
        seconds_per_byte = _SPLIT_SECONDS_PER_BYTE if self.pipeline.splitter else 0
        seconds_per_document = seconds_per_byte * total_bytes / max(1, len(sizes))
        job = partial(self.pipeline.process_document, task)
        result_streams = map_documents(job, self.documents, seconds_per_document)
        sort_buffer: list[tuple[Document, records.SortableResult[TaskResult[T]]]] = []
        selection, document, undecided_count = self.pipeline.selection, None, 0
        candidates = SmallestPerGroup[records.PatternRecord]() if selection else None

        def get_bytes_read() -> int:
            return completed_bytes + (document.bytes_read if document else 0)

        progress_bar = show_progress(None if None in sizes else total_bytes, get_bytes_read)
        with progress_bar, closing(result_streams):
            for document, results in result_streams:
                source = document
                for result in results:
                    if not isinstance(result, records.Event):
                        yield source, result
                    elif isinstance(result, ResultWithWarnings):
                        if self.warnings.unwrap_result(source, result) is not None:
                            yield source, result.value
                    elif isinstance(result, records.SortableResult):
                        sort_buffer.append((source, result))
                    elif isinstance(result, records.GroupCandidate) and candidates:
                        candidates.add_item(result.rank, result.get_record(source))
                    elif isinstance(result, records.UndecidedPattern):
                        if (undecided_count := undecided_count + 1) <= _MAX_LISTED_UNDECIDED:
                            location = f"{source.label}:{result.line}"
                            print_diagnostic(f"undecided, so excluded: {location}: {result.reason}")
                    elif isinstance(result, records.StoredFileStart):
                        path = result.path
                        source = document.make_stored_document(path) if path else document
                    elif isinstance(result, records.SkippedInput):
                        skipped_file_count += result.line is None
                        skipped_block_count += result.line is not None
                        if self.lists_skipped_inputs:
                            line = "" if result.line is None else f", line {result.line}"
                            print_diagnostic(f"not stored: {document.label}{line} has no pattern")
                    elif isinstance(result, records.Failure):
                        self.report_failure(result.error)
                completed_bytes += document.size or document.bytes_read
                document.bytes_read = 0
        self._report_skipped_inputs(skipped_file_count, skipped_block_count)
        if (unlisted_count := undecided_count - _MAX_LISTED_UNDECIDED) > 0:
            count_text = format_count(unlisted_count, "more pattern")
            print_diagnostic(f"undecided, so excluded: {count_text}; see --kind unidentified")
        for rank, record in candidates.get_items() if candidates else ():
            try:
                sortable = records.SortableResult(rank.sort_key, task(record))
                sort_buffer.append((record.document, sortable))
            except Error as error:
                self.report_failure(error.attach_location(record.document.label, record.line))
        for source, sortable in sorted(sort_buffer, key=lambda item: item[1].sort_key):
            yield source, self.warnings.unwrap_result(source, sortable.result)

    def _report_skipped_inputs(self, file_count: int, block_count: int) -> None:
        for count, noun in ((file_count, "file"), (block_count, "code block")):
            if count and not self.lists_skipped_inputs:
                print_diagnostic(f"skipped {format_count(count, noun)} with no pattern")
        if file_count == len(self.documents) and (file_count or not self.policy.failure_count):
            self.report_failure(Error("found no pattern files"))

    def map_results[T, R](
        self, function: Callable[[T], TaskResult[R]], results: Iterable[tuple[Document, T]]
    ) -> Iterator[tuple[Document, R]]:
        """Apply `function` in this process to the results of `map_records`, reporting errors."""
        for document, result in results:
            try:
                task_result = function(result)
            except Error as error:
                self.report_failure(error.attach_location(document.label))
            else:
                yield document, self.warnings.unwrap_result(document, task_result)

    def report_failure(self, error: Exception) -> None:
        """Report an input or a pattern that is missing from the result."""
        self.policy.failure_count += 1
        self.failed_labels.add(getattr(error, "file", None))
        print_diagnostic(error)

    def report_output_error(self, error: Exception) -> None:
        """Report a file that cannot be written, which does not affect the others."""
        self.has_output_error = True
        print_diagnostic(error)

    def exit_on_failure(self) -> None:
        if self.policy.failure_count or self.has_output_error:
            raise click.exceptions.Exit(1)
