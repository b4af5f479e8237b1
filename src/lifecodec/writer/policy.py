"""The write policy, which every command and `write` apply to every output.

1. An output is not read as an input. In an input directory it is skipped. If it is named as an
   input, a stream is refused, and a path is replaced only once it has been read.
2. An existing file is replaced only on request, and only if it is writable.
3. It is not replaced after an input failed, or with an empty result.
4. An input file is not replaced with less than it held, except for the accepted losses.
"""

__lazy_modules__ = ["lifecodec.writer.loss_detection"]

import errno
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Flag, auto
from functools import partial
from typing import Self

from lifecodec.containers.atomic_write import OutputTarget, StagedFile, write_chunks
from lifecodec.containers.documents import Opener
from lifecodec.containers.traversal import INPUT_GUARD
from lifecodec.errors import Error
from lifecodec.reader.options import ReadOptions
from lifecodec.writer.loss_detection import FileContents

type FileId = tuple[int, int] | str


class Loss(Flag):
    """What a request may remove from an input file that it replaces."""

    NONE = 0
    ARRANGEMENT = auto()
    """The division of the cells into patterns, and their positions."""
    CELLS = auto()
    """Duplicates, phases, orientations and states."""
    PATTERNS = auto()
    """Entire patterns, with their metadata."""
    TEXT = auto()
    """Metadata, stored paths, and the text around the patterns."""


def get_file_id(path: str, status: os.stat_result) -> FileId:
    """Identify a file under all its names. Some network file systems have no inode numbers."""
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def find_file_id(path: str) -> FileId | None:
    try:
        return get_file_id(path, os.stat(path))
    except OSError, ValueError:
        return None


class WritePolicy:
    """The state of one request. Traverse its inputs and write its outputs in the `with` block.

    `bare_option` is how the user accepts every loss, if there is a way.
    """

    def __init__(
        self,
        read_options: ReadOptions,
        replace: bool = False,
        accepted_losses: Loss = Loss.NONE,
        bare_option: str | None = None,
    ) -> None:
        self.replace = replace
        self.failure_count = 0
        """The number of inputs or patterns that are missing from the result."""
        self.has_dropped_fields = False
        """The output format cannot store some metadata, and `bare` was not requested."""
        self.is_result_empty = False
        """The result has no pattern, although it may have a header."""
        self._read_options = read_options
        self._accepted_losses, self._bare_option = accepted_losses, bare_option
        self._input_ids: set[FileId] = set()
        self._output_ids: set[FileId] = set()
        self._output_parents: set[str] = set()
        self._stream_ids: set[FileId] = set()
        self._skipped_output_ids: set[FileId] = set()
        self._staged_files: list[StagedFile] = []

    def __enter__(self) -> Self:
        self._outer_guard = INPUT_GUARD.get()
        INPUT_GUARD.set(self._admit_input)
        return self

    def __exit__(self, *_: object) -> None:
        INPUT_GUARD.set(self._outer_guard)
        for staged_file in self._staged_files:
            staged_file.discard()

    def add_output(self, target: OutputTarget) -> FileId | None:
        """Exclude a file, a directory or a stream from the inputs that are traversed later."""
        file_id = None
        if isinstance(target, str | os.PathLike):
            file_id = find_file_id(os.fspath(target))
            self._output_parents.add(os.path.dirname(os.fspath(target)) or ".")
        else:
            with suppress(AttributeError, OSError, ValueError):  # in memory, or closed
                if stat.S_ISREG((status := os.fstat(target.fileno())).st_mode):
                    file_id = get_file_id(str(getattr(target, "name", "")), status)
                    self._stream_ids.add(file_id)
        if file_id:
            self._output_ids.add(file_id)
        return file_id

    def _admit_input(self, path: str, status: os.stat_result, is_named: bool) -> bool:
        file_id = get_file_id(path, status)
        if file_id in self._output_ids:
            if not is_named:
                self._skipped_output_ids.add(file_id)
                return False
            if file_id in self._stream_ids:
                raise Error("not read: the input file is also the output")
        self._input_ids.add(file_id)
        return True

    def is_input(self, path: str) -> bool:
        return find_file_id(path) in self._input_ids

    def is_output_parent(self, path: str) -> bool:
        return find_file_id(path) in map(find_file_id, self._output_parents)

    def write_file(self, path: str, chunks: Iterable[bytes], format: str | None) -> None:
        """Write the whole result to `path`. `format` is None if it is not a pattern format."""
        if self.stage_file(path, chunks, format):
            self.commit_staged_files(raise_error)

    def stage_file(self, path: str, chunks: Iterable[bytes], format: str | None) -> bool:
        """Write `chunks`. Return True if `path` exists, for `commit_staged_files` to replace."""
        status = os.stat(path) if os.path.exists(path) else None
        if status and not stat.S_ISREG(status.st_mode):
            with open(path, "wb") as file:  # a device or a pipe must not be replaced by a file
                write_chunks(file, path, chunks)
            return False
        if status:
            self._check_permission(path, status)
        staged_file = StagedFile(path)
        self._staged_files.append(staged_file)
        try:
            byte_count = staged_file.write(chunks, status.st_mode if status else None)
            is_empty = self.is_result_empty or not byte_count
            if status:
                self._check_replacement(staged_file, format, is_empty)
                return True
            if is_empty and self.failure_count:
                staged_file.discard()
            else:
                if os.path.exists(path):  # another process has created it
                    self._check_permission(path, os.stat(path))
                staged_file.commit()
        except Exception:
            self._staged_files.pop().discard()
            raise
        self._staged_files.pop()
        return False

    def stage_member(self, path: str, chunks: Iterable[bytes], mode: int, mtime_ns: int) -> None:
        """As `stage_file`, for an extracted file or link. A link at `path` is not followed."""
        status = os.lstat(path) if os.path.lexists(path) else None
        if status:
            if get_file_id(path, status) in self._input_ids:
                raise Error("not overwritten: it is an input").attach_location(path)
            if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
                raise Error("not overwritten: it is not a regular file").attach_location(path)
            self._check_permission(path, status)
        self._staged_files.append(staged_file := StagedFile(path, follow_link=False))
        try:
            staged_file.write_member(chunks, mode, mtime_ns, sync=bool(status))
            if not status:
                staged_file.commit()
                self._staged_files.pop()
        except Exception:
            self._staged_files.pop().discard()
            raise

    def commit_staged_files(self, on_error: Callable[[Exception], None]) -> None:
        """Replace the existing files, once every input has been read."""
        if self._staged_files and self.failure_count:
            other_count = len(self._staged_files) - 1
            others = f", nor {other_count:,} more existing files" if other_count else ""
            message = f"not overwritten{others}: an input failed"
            return on_error(Error(message).attach_location(self._staged_files[0].path))
        staged_files = self._staged_files
        staged_files.reverse()
        while staged_files:
            try:
                staged_files[-1].commit()
            except OSError as error:
                staged_files[-1].discard()
                on_error(error)
            staged_files.pop()

    def _check_permission(self, path: str, status: os.stat_result) -> None:
        # A rename ignores the file's mode, and so does `os.access` for root.
        is_writable = status.st_mode & 0o222 and os.access(path, os.W_OK)
        if not is_writable and not stat.S_ISLNK(status.st_mode):
            raise PermissionError(errno.EACCES, "Permission denied: the file is read-only", path)
        if not self.replace:
            condition = " unless data would be lost" if self.is_input(path) else ""
            raise Error(f"the file exists; --force replaces it{condition}").attach_location(path)

    def _check_replacement(self, file: StagedFile, format: str | None, is_empty: bool) -> None:
        if self.failure_count:
            return  # `commit_staged_files` refuses it
        if is_empty:
            raise Error("not overwritten: the result has no pattern").attach_location(file.path)
        if loss := self.find_loss(file.path, partial(open, file.temporary_path, "rb"), format):
            raise Error(f"input file not overwritten: {loss}").attach_location(file.path)

    def find_loss(self, path: str, open_replacement: Opener, format: str | None) -> str | None:
        """Describe what replacing `path` would lose, if it is an input and that is not accepted."""
        file_id = find_file_id(path)
        is_input = file_id in self._input_ids
        if not is_input and not (format and file_id in self._skipped_output_ids):
            return None
        if format is None:
            return "the output is not a pattern file"
        original = FileContents(path, partial(open, path, "rb"), self._read_options)
        try:
            if is_input:
                original.check_readable()
            if Loss.TEXT in self._accepted_losses:
                return None
            # Any other file that was skipped as the output may be that of a previous run.
            loss = original.find_unread_text()
        except Error as error:
            return error.cause if is_input else None
        if is_input and not loss:
            options = ReadOptions(format, self._read_options.limits)
            loss = self._compare_contents(original, FileContents(path, open_replacement, options))
        return f"{loss}; {self._bare_option} allows that" if loss and self._bare_option else loss

    def _compare_contents(self, original: FileContents, replacement: FileContents) -> str | None:
        if self.has_dropped_fields:
            return "its metadata would be dropped"
        accepted = self._accepted_losses
        try:
            old, new = original.summary, replacement.summary
        except Error as error:
            return f"the result cannot be read back ({error.cause})"
        if Loss.PATTERNS in accepted:
            return "its stored paths would be dropped" if old.paths and not new.paths else None
        if not old.paths <= new.paths:
            return "its stored paths would be dropped"
        if not old.words <= new.words:
            return "its metadata would be dropped"
        if Loss.CELLS in accepted:
            return None
        if Loss.ARRANGEMENT in accepted:
            return "some of its cells would be dropped" if new.population < old.population else None
        if not old.pattern_hashes <= new.pattern_hashes:
            return "the phase, orientation or position of its patterns would change"
        return None


def raise_error(error: Exception) -> None:
    raise error
