"""The cases of `convert` that create or extract a byte-exact archive."""

__lazy_modules__ = [
    "lifecodec.writer.archive_extraction",
    "lifecodec.writer.archive_writer",
]

import os
from collections.abc import Iterable
from contextlib import closing

from lifecodec.cli.inputs import expand_glob, get_binary_stdin
from lifecodec.cli.output_target import write_stdout
from lifecodec.cli.terminal import print_diagnostic, show_progress
from lifecodec.containers.members import MemberFilter
from lifecodec.formats.registry import FORMATS
from lifecodec.limits import Limits
from lifecodec.writer.archive_extraction import ArchiveExtractor
from lifecodec.writer.archive_sources import ArchiveSource, detect_source_type, make_seekable
from lifecodec.writer.archive_writer import ArchiveWriter
from lifecodec.writer.policy import WritePolicy


class ArchiveCommand:
    def __init__(
        self, inputs: Iterable[str], globs: Iterable[str], policy: WritePolicy, limits: Limits
    ) -> None:
        self.has_error = False
        self.remaining_inputs: list[ArchiveSource] = []
        """The inputs that are to be read as patterns. A stream replaces one that was consumed."""
        for argument in inputs:
            for path in expand_glob(argument) or [argument]:
                source = get_binary_stdin() if path == "-" else path
                self.remaining_inputs.append(make_seekable(source))
        self._member_filter, self._policy, self._limits = MemberFilter(globs), policy, limits
        self._worker_count = os.process_cpu_count() or 1

    def create_archive(self, output: str) -> None:
        """Do nothing if every input is a single file."""
        if all(detect_source_type(source) == "file" for source in self.remaining_inputs):
            return
        sources, self.remaining_inputs = self.remaining_inputs, []
        writer = ArchiveWriter(
            self._policy, self._worker_count, self._report_error, print_diagnostic
        )
        with closing(writer):
            total_bytes = writer.add_sources(sources, self._member_filter, self._limits)
            with show_progress(total_bytes, lambda: writer.completed_bytes):
                if output == "-":
                    write_stdout(writer.iter_chunks(), FORMATS["pack"])
                else:
                    self._policy.write_file(output, writer.iter_chunks(), "pack")

    def extract_archives(self, directory: str) -> None:
        archives = [item for item in self.remaining_inputs if detect_source_type(item) == "pack"]
        if not archives:
            return
        self.remaining_inputs = [item for item in self.remaining_inputs if item not in archives]
        handlers = self._report_error, print_diagnostic
        extractor = ArchiveExtractor(directory, self._policy, self._worker_count, *handlers)
        with show_progress(None, lambda: extractor.completed_bytes):
            extractor.extract(archives, self._member_filter, self._limits)

    def _report_error(self, error: Exception) -> None:
        self.has_error = True
        print_diagnostic(error)
