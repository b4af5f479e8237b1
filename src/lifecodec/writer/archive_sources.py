"""Open a directory, an archive or a file as a list of members."""

__lazy_modules__ = [
    "lifecodec.containers.archives",
    "lifecodec.containers.members",
    "lifecodec.reader.pack_archive",
]

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, Literal, cast

from lifecodec.containers.archives import decompress_file, iter_members, spool_chunks
from lifecodec.containers.file_names import split_file_name, split_relative_path
from lifecodec.containers.members import Member, iter_directory_members, make_member
from lifecodec.containers.signatures import is_archive, is_pack_archive
from lifecodec.containers.traversal import admit_input, read_decompressed_head
from lifecodec.errors import Error
from lifecodec.limits import CHUNK_SIZE, Limits
from lifecodec.reader.pack_archive import iter_pack_members
from lifecodec.writer.policy import WritePolicy

type ArchiveSource = str | os.PathLike[str] | IO[bytes]
type SourceType = Literal["directory", "pack", "zip or tar", "file"]
type ErrorHandler = Callable[[Exception], None]
type WarningHandler = Callable[[str], None]


def get_label(source: ArchiveSource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return name if isinstance(name := getattr(source, "name", None), str) else "<input>"


def make_seekable(source: ArchiveSource) -> ArchiveSource:
    """Copy a stream or a pipe to a temporary file, unless it is a file at its start."""
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source) or os.path.isfile(source) or os.path.isdir(source):
            return source
        with open(source, "rb") as file:
            return make_seekable(file) if not file.seekable() else source
    if source.seekable() and not source.tell():
        return source
    copy = spool_chunks(iter(partial(source.read, CHUNK_SIZE), b""), Limits(unpacked=2**62))
    return cast("IO[bytes]", _NamedFile(copy, get_label(source)))


class _NamedFile:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self.name = file, name

    def __getattr__(self, attribute: str) -> object:
        return getattr(self._file, attribute)


def detect_source_type(source: ArchiveSource) -> SourceType:
    """`source` must be seekable. One that cannot be read is a file."""
    if isinstance(source, str | os.PathLike) and not os.path.isfile(source):
        return "directory" if os.path.isdir(source) else "file"
    opener = partial(_open_source, source)
    with suppress(Error, OSError):
        head = read_decompressed_head(opener)
        if is_pack_archive(head, split_file_name(get_label(source))[1], opener):
            return "pack"
        if is_archive(head):
            return "zip or tar"
    return "file"


@contextmanager
def _open_source(source: ArchiveSource) -> Iterator[IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            yield file
    else:
        try:
            yield source
        finally:
            source.seek(0)


@contextmanager
def open_archive_file(source: ArchiveSource, limits: Limits) -> Iterator[IO[bytes]]:
    """Open and decompress `source`, and register it with the write policy."""
    with _open_source(source) as file:
        with suppress(OSError):  # the file is in memory
            admit_input(get_label(source), os.fstat(file.fileno()), is_named=True)
        yield decompress_file(file, limits)


@contextmanager
def open_members(
    source: ArchiveSource,
    is_prefixed: bool,
    policy: WritePolicy,
    limits: Limits,
    on_error: ErrorHandler,
    on_warning: WarningHandler,
) -> Iterator[list[Member]]:
    """With `is_prefixed`, the members are in a directory that has the name of `source`."""
    source_type, label = detect_source_type(source), get_label(source)
    name = os.path.basename(os.path.abspath(label)).strip("<>")
    members: list[Member] = []

    def is_admitted(path: str, status: os.stat_result) -> bool:
        if not (is_input := admit_input(path, status, is_named=False)):
            on_warning(f"skipped {path}: it is the output")
        return is_input

    with ExitStack() as stack:
        try:
            if source_type == "directory":
                members += iter_directory_members(label, is_admitted, on_error)
                # Writing the output changes the modification time of its directory.
                if is_prefixed and not (members and policy.is_output_parent(label)):
                    members.append(make_member(label, "", os.stat(label)))
            elif source_type != "file":
                file = stack.enter_context(open_archive_file(source, limits))
                name = split_file_name(name)[0]
                list_members = iter_pack_members if source_type == "pack" else iter_members
                members.extend(list_members(file, limits))
            elif isinstance(source, str | os.PathLike):
                admit_input(label, status := os.stat(label), is_named=True)
                members, is_prefixed = [make_member(label, name, status)], False
            else:
                raise Error("expected a zip, tar or pack archive")
        except Error as error:
            on_error(error.attach_location(label))
        except OSError as error:
            on_error(error)
        yield [_rename_member(member, name if is_prefixed else "") for member in members]


def _rename_member(member: Member, prefix: str) -> Member:
    components = split_relative_path(f"{prefix}/{member.path}".replace("\0", "_"))
    is_unnamed = not components and not stat.S_ISDIR(member.mode)
    return member._replace(path="_" if is_unnamed else "/".join(components))
