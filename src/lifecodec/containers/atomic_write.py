"""Write a file atomically, with the compression that its suffix selects."""

__lazy_modules__ = ["lifecodec.containers.compression"]

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import IO, BinaryIO

from lifecodec.containers.compression import open_compressor
from lifecodec.containers.file_names import split_file_name

type OutputTarget = str | os.PathLike[str] | IO[bytes] | IO[str]


def is_directory_path(path: str) -> bool:
    return path != "-" and (path.endswith(("/", os.sep)) or os.path.isdir(path))


def is_temporary_name(name: str) -> bool:
    return name.endswith(".tmp") and bool(re.fullmatch(r"\.lifecodec-[0-9a-f]{12}\.tmp", name))


def write_chunks(file: BinaryIO, path: str, chunks: Iterable[bytes]) -> int:
    """Write `chunks`, compressed as the suffix of `path` selects. Return their total length."""
    byte_count = 0
    suffix = split_file_name(path)[2]
    with open_compressor(file, suffix) if suffix else nullcontext(file) as stream:
        for chunk in chunks:
            stream.write(chunk)
            byte_count += len(chunk)
    return byte_count


def set_mtime(path: str, mtime_ns: int) -> None:
    """Do nothing if the file system cannot store `mtime_ns`."""
    follow_symlinks = os.utime not in os.supports_follow_symlinks
    with suppress(OverflowError, OSError):
        os.utime(path, ns=(time.time_ns(), mtime_ns), follow_symlinks=follow_symlinks)


def create_directories(path: str) -> None:
    """Create `path` iteratively, because `os.makedirs` can exceed the recursion limit."""
    missing_paths = [path]
    while (parent := os.path.dirname(path)) not in (path, "") and not os.path.isdir(parent):
        missing_paths.append(path := parent)
    for directory in reversed(missing_paths):
        os.makedirs(directory, exist_ok=True)


class StagedFile:
    """The next content of `path`, in a temporary file. End with `commit` or `discard`."""

    def __init__(self, path: str, follow_link: bool = True) -> None:
        self.path = path
        self._resolved_path = (
            os.path.realpath(path) if follow_link and os.path.islink(path) else path
        )
        name = f".lifecodec-{os.urandom(6).hex()}.tmp"
        self.temporary_path = os.path.join(os.path.dirname(self._resolved_path), name)

    def write(self, chunks: Iterable[bytes], replaced_mode: int | None) -> int:
        """Return the uncompressed size. `replaced_mode` is the mode of any file at `path`."""
        with self._translate_errors(), open(self.temporary_path, "xb") as file:
            if replaced_mode is None:
                return write_chunks(file, self.path, chunks)
            os.chmod(self.temporary_path, stat.S_IMODE(replaced_mode))
            byte_count = write_chunks(file, self.path, chunks)
            file.flush()
            os.fsync(file.fileno())  # a power failure must leave the old or the new content
            return byte_count

    def write_member(self, chunks: Iterable[bytes], mode: int, mtime_ns: int, sync: bool) -> None:
        """Write a file or a symbolic link verbatim. The umask applies to `mode`."""
        with self._translate_errors():
            if stat.S_ISLNK(mode):
                target = b"".join(chunks).replace(b"\0", b"_").decode(errors="surrogateescape")
                os.symlink(target, self.temporary_path)
            else:
                opener = partial(os.open, mode=mode & 0o777 | 0o600)
                with open(self.temporary_path, "xb", opener=opener) as file:
                    file.writelines(chunks)
                    if sync:
                        file.flush()
                        os.fsync(file.fileno())
            if not stat.S_ISLNK(mode) or os.utime in os.supports_follow_symlinks:
                set_mtime(self.temporary_path, mtime_ns)

    def commit(self) -> None:
        with self._translate_errors():
            os.replace(self.temporary_path, self._resolved_path)

    def discard(self) -> None:
        with suppress(OSError):
            os.unlink(self.temporary_path)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.filename is None or self.temporary_path in (error.filename, error.filename2):
                error.filename, error.filename2 = self.path, None
            raise
