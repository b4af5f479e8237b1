"""Read patterns from pasted text, dropped files or a URL fragment."""

__lazy_modules__ = ["tempfile"]

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import chdir
from io import BytesIO
from tempfile import TemporaryDirectory
from urllib.parse import unquote_to_bytes

from lifecodec import Entry, Error, LimitError, read_entries
from lifecodec.frontend import split_file_name
from page.errors import BROWSER_LIMIT_HINT, LIMITS, MAX_PATTERN_COUNT, serialize_error
from page.protocol import InputFile, Payload, ProgressCallback

_STREAM_FILE_NAME = "<input>"
_MAX_REPORTED_ITEMS = 100


class Loader:
    """Collects the entries of one source, with its errors and skipped segments."""

    def __init__(self, format: str | None, on_progress: ProgressCallback) -> None:
        self.entries: list[Entry] = []
        self._format = format
        self._on_progress = on_progress
        self._errors: list[Error] = []
        self._skipped_locations: list[str] = []

    def read_text(self, text: bytes) -> None:
        self._read_entries(BytesIO(text))

    def read_link(self, fragment: str) -> None:
        """A nybble RLE header has its own percent-encoding, so it is not decoded here."""
        header = re.match(r"x\d+y\d+r[^/]*/|", fragment)
        assert header
        self.read_text(header[0].encode() + unquote_to_bytes(fragment[header.end() :]))

    def read_files(self, files: Iterable[InputFile]) -> None:
        """Recreate `files` in a temporary directory, so that the library traverses directories."""
        with TemporaryDirectory() as directory, chdir(directory):
            top_level_paths: dict[str, None] = {}
            for file in files:
                os.makedirs(os.path.dirname(file["path"]) or ".", exist_ok=True)
                with open(file["path"], "wb") as stream:
                    stream.write(file["data"])
                top_level_paths[file["path"].partition("/")[0]] = None
            for path in top_level_paths:
                self._read_entries(path)
        entry_counts = Counter(entry.file for entry in self.entries)
        for index, entry in enumerate(self.entries):
            # Among multiple files, the only pattern of a file has its stem as the default name.
            if len(entry_counts) > 1 and entry_counts[entry.file] == 1 and not entry.pattern.name:
                pattern = entry.pattern.replace(name=get_file_stem(entry.file))
                self.entries[index] = entry._replace(pattern=pattern)

    def get_summary(self) -> Payload:
        return {
            "entryCount": len(self.entries),
            "errors": [serialize_error(error) for error in self._errors[:_MAX_REPORTED_ITEMS]],
            "errorCount": len(self._errors),
            "skippedLocations": self._skipped_locations[:_MAX_REPORTED_ITEMS],
            "skippedCount": len(self._skipped_locations),
        }

    def _read_entries(self, source: str | BytesIO) -> None:
        for entry in read_entries(
            source, self._format, limits=LIMITS, on_skip=self._add_skip, on_error=self._add_error
        ):
            is_unnamed = entry.file == _STREAM_FILE_NAME
            self.entries.append(entry._replace(file="") if is_unnamed else entry)
            if len(self.entries) % 250 == 0:
                self._on_progress(f"{len(self.entries):,} patterns")
            if len(self.entries) > MAX_PATTERN_COUNT:
                raise LimitError(
                    f"pattern count exceeds {MAX_PATTERN_COUNT:,}, {BROWSER_LIMIT_HINT}"
                )

    def _add_skip(self, file: str, line: int | None) -> None:
        location = [file] * (file != _STREAM_FILE_NAME) + [f"line {line}"] * (line is not None)
        self._skipped_locations.append(", ".join(location))

    def _add_error(self, error: Error) -> None:
        error.file = None if error.file == _STREAM_FILE_NAME else error.file
        self._errors.append(error)


def get_file_stem(path: str) -> str:
    return split_file_name(os.path.basename(path))[0]
