"""Write files into an output directory, under sanitized and unique names."""

import os
import re
from functools import partial
from io import BytesIO

from lifecodec.containers.atomic_write import create_directories
from lifecodec.containers.file_names import split_file_name, split_relative_path
from lifecodec.errors import Error
from lifecodec.formats.registry import Format
from lifecodec.writer.output_names import iter_suffixes, make_native_name, make_portable_name
from lifecodec.writer.policy import FileId, WritePolicy, find_file_id


class DirectoryWriter:
    """Stages each file with `policy`. The caller ends with `policy.commit_staged_files`.

    With `keep_existing`, a collision with an existing file is resolved by numbering, not an error.
    """

    def __init__(
        self, path: str, format: Format, policy: WritePolicy, keep_existing: bool = False
    ) -> None:
        self._path = path
        self._real_path = os.path.realpath(path)
        self._format, self._policy, self._keep_existing = format, policy, keep_existing
        # A key is an absolute path, case-folded because Windows and macOS ignore case.
        self._output_keys: set[str] = set()
        self._last_numbers: dict[str, int] = {}
        self._created_directories: set[str] = set()
        self._written_file_ids: set[FileId] = set()

    def write(self, components: list[str], data: bytes, input_path: str | None = None) -> None:
        """Write `data` to the relative path in `components`.

        The only input that it may replace is `input_path`, of which it is the conversion.
        """
        relative_stem = os.path.join(*map(make_portable_name, components))
        stem = os.path.join(self._path, relative_stem)
        stem_key = os.path.join(self._real_path, relative_stem).casefold()
        first_number = self._last_numbers.get(stem_key, 0) + 1
        for suffix, number in iter_suffixes(self._format.extensions[0], first_number):
            key = stem_key + suffix
            if key not in self._output_keys and self._try_write(
                stem + suffix, key, data, input_path
            ):
                if key in self._output_keys or input_path is None:  # not an unchanged input
                    self._last_numbers[stem_key] = number
                return

    def restore(self, stored_path: str, data: bytes) -> None:
        """Write `data` to `stored_path`, changed only to be valid here and inside the directory."""
        components = split_relative_path(re.sub("[\0-\x1f\x7f]", "_", stored_path)) or ["pattern"]
        relative_path = os.path.join(*map(make_native_name, components))
        stem = split_file_name(relative_path)[0]
        for suffix, _ in iter_suffixes(relative_path[len(stem) :], 1):
            key = os.path.join(self._real_path, stem + suffix).casefold()
            if self._try_write(os.path.join(self._path, stem + suffix), key, data, None):
                return

    def _try_write(self, path: str, key: str, data: bytes, input_path: str | None) -> bool:
        """Return False if `path` is in use, so that the file needs another name."""
        if os.path.lexists(path):
            # On a case-insensitive file system, `a` and `A` have one ID.
            if self._keep_existing or find_file_id(path) in self._written_file_ids:
                return False
            if self._policy.replace and self._policy.is_input(path):
                if _has_content(path, data):  # a previous run wrote it into an input directory
                    return True
                if not self._may_replace_input(path, data, input_path):
                    return False
        self._output_keys.add(key)
        self._write_file(path, data)
        return True

    def _may_replace_input(self, path: str, data: bytes, input_path: str | None) -> bool:
        if input_path is None or find_file_id(input_path) != find_file_id(path):
            return False
        return not self._policy.find_loss(path, partial(BytesIO, data), self._format.name)

    def _write_file(self, path: str, data: bytes) -> None:
        directory = os.path.dirname(path)
        if directory not in self._created_directories:
            self._check_containment(directory)
            create_directories(directory)
            self._policy.add_output(self._path)
            self._created_directories.add(directory)
        if os.path.islink(path):
            self._check_containment(path)
        self._policy.stage_file(path, [data], self._format.name)
        if file_id := self._policy.add_output(path):
            self._written_file_ids.add(file_id)

    def _check_containment(self, path: str) -> None:
        prefix = os.path.join(self._real_path, "")
        if not os.path.join(os.path.realpath(path), "").startswith(prefix):
            message = f"symbolic link resolves outside the output directory {self._path}"
            raise Error(message).attach_location(path)


def _has_content(path: str, data: bytes) -> bool:
    if os.path.getsize(path) != len(data) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read() == data
