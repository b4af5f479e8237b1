"""Expand a path, directory, archive or stream into documents, in a deterministic order."""

__lazy_modules__ = [
    "lifecodec.containers.compression",
    "lifecodec.containers.archives",
    "lifecodec.containers.members",
]

import os
import stat
from collections.abc import Callable, Container, Iterator
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from io import BytesIO
from operator import attrgetter
from typing import IO, BinaryIO, NamedTuple, NoReturn, cast

from lifecodec.containers.archives import decompress_file, iter_members, spool_chunks
from lifecodec.containers.atomic_write import is_temporary_name
from lifecodec.containers.compression import decompress_chunks
from lifecodec.containers.documents import APPLE_DOUBLE_SIGNATURE, Document, Opener
from lifecodec.containers.members import Member
from lifecodec.containers.signatures import (
    COMPRESSION_SIGNATURES,
    PACK_EXTENSION,
    is_archive,
    is_pack_archive,
)
from lifecodec.errors import Error, LimitError
from lifecodec.limits import CHUNK_SIZE, Limits

type File = str | os.PathLike[str] | IO[bytes] | IO[str]

_MAX_ARCHIVE_DEPTH = 3
_HEAD_SIZE = 4096

type _MemberLister = Callable[[IO[bytes], Limits], Iterator[Member]]
type InputGuard = Callable[[str, os.stat_result, bool], bool]
"""Gets a path, its status, and whether the user named it. False skips it, and it may raise."""

# A context variable, because `write` gets only a lazy iterator over the traversal's patterns.
INPUT_GUARD: ContextVar[InputGuard | None] = ContextVar("INPUT_GUARD", default=None)


class SkippedDocument(Document):
    """A member of a directory or an archive that is not opened, whatever it contains."""

    def __init__(self, label: str, relative_path: str | None, reason: str) -> None:
        super().__init__(label, None, 0, relative_path)
        self.reason = reason


def make_failing_document(label: str, error: Exception) -> Document:
    """Defer `error` until the document is opened, so that later documents are still read."""

    def raise_error() -> NoReturn:
        raise error

    return Document(label, raise_error)


class Traversal(NamedTuple):
    limits: Limits
    document_extensions: Container[str]
    """A file with one of these is not opened during the traversal."""
    is_excluded: Callable[[bytes], bool]
    """Tests the head of any other member of a directory or archive."""
    iter_pack_members: _MemberLister

    def iter_documents(self, source: File) -> Iterator[Document]:
        if not isinstance(source, str | os.PathLike):
            return self._expand_stream(cast("BinaryIO", source))
        path = os.fspath(source)
        try:
            status = os.stat(path)
            admit_input(path, status, is_named=True)
        except (Error, OSError) as error:
            return iter([make_failing_document(path, error)])
        if stat.S_ISDIR(status.st_mode):
            return self._expand_directory(path)
        if not stat.S_ISREG(status.st_mode):  # a pipe can be opened only once
            return self._expand_stream(open(path, "rb"))
        return self._expand_file(Document(path, partial(open, path, "rb"), status.st_size))

    def _expand_stream(self, file: BinaryIO) -> Iterator[Document]:
        name = getattr(file, "name", None)
        label = name if isinstance(name, str) else "<input>"
        try:
            if guard := INPUT_GUARD.get():
                with suppress(AttributeError, OSError):  # the file is in memory
                    guard(label, os.fstat(file.fileno()), True)
        except Error as error:
            return iter([make_failing_document(label, error)])
        head = getattr(file, "read1", file.read)(_HEAD_SIZE)
        is_binary = isinstance(head, bytes)
        if is_binary and (head.startswith(COMPRESSION_SIGNATURES) or is_archive(head)):
            data = head + file.read()
            return self._expand_file(Document(label, partial(BytesIO, data), len(data)))
        return iter([Document(label, partial(nullcontext, _PrefixedStream(head, file)))])

    def _expand_directory(self, root: str) -> Iterator[Document]:
        # Recursion would fail at a depth of a thousand directories.
        stack: list[tuple[os.DirEntry[str] | str, str]] = [(root, "")]
        while stack:
            entry, relative_path = stack.pop()
            path = os.fspath(entry)
            try:
                # `DirEntry.stat` has no inode number on Windows.
                status = os.stat(path) if _is_traversable(entry) else None
                if status is None:
                    yield SkippedDocument(path, relative_path, _get_skip_reason(path))
                elif relative_path and not admit_input(path, status, is_named=False):
                    yield SkippedDocument(path, relative_path, "it is the output")
                elif stat.S_ISDIR(status.st_mode):
                    for child in sorted(os.scandir(path), key=attrgetter("name"), reverse=True):
                        stack.append((child, f"{relative_path}/{child.name}".lstrip("/")))
                elif not is_temporary_name(os.path.basename(path)):
                    opener, size = partial(open, path, "rb"), status.st_size
                    yield from self._expand_file(Document(path, opener, size, relative_path))
            except OSError as error:
                yield make_failing_document(path, error)

    def _expand_file(self, document: Document, depth: int = 0) -> Iterator[Document]:
        """Yield `document`, or its members if it is an archive."""
        is_document = document.extension in self.document_extensions
        if (is_document and document.extension != PACK_EXTENSION) or document.opener is None:
            yield document
            return
        try:
            head = read_decompressed_head(document.opener)
            is_pack = is_pack_archive(head, document.extension, document.opener)
            if is_pack or is_archive(head):
                yield from self._expand_archive(document, document.opener, depth + 1, is_pack)
                return
            has_archive_extension = document.extension in (".zip", ".tar", ".tgz")
            if has_archive_extension and not head.startswith(APPLE_DOUBLE_SIGNATURE):
                raise Error("the archive is corrupt or truncated: it has no zip or tar signature")
            if document.relative_path is not None and not is_document and self.is_excluded(head):
                document.opener = None
            yield document
        except (Error, OSError) as error:
            yield make_failing_document(document.label, error)

    def _expand_archive(
        self, archive: Document, opener: Opener, depth: int, is_pack: bool
    ) -> Iterator[Document]:
        if depth > _MAX_ARCHIVE_DEPTH:
            raise LimitError(f"archive depth {depth} exceeds the limit of {_MAX_ARCHIVE_DEPTH}")
        file = cast("IO[bytes]", opener())
        # Each seek in a member would decompress it again, and file descriptors are limited.
        if depth > 1 or (archive.size or 0) < 2**20:
            with file:
                file = spool_chunks(iter(partial(file.read, CHUNK_SIZE), b""), self.limits)
        file = decompress_file(file, self.limits)
        for member in (self.iter_pack_members if is_pack else iter_members)(file, self.limits):
            document = archive.make_member(member.path, member.opener, member.size)
            document.pack_label = archive.label if is_pack else ""
            if stat.S_ISREG(member.mode):
                yield from self._expand_file(document, depth)
            elif not stat.S_ISDIR(member.mode):
                reason = "it is a link or a device"
                yield SkippedDocument(document.label, document.relative_path, reason)


def admit_input(path: str, status: os.stat_result, is_named: bool) -> bool:
    guard = INPUT_GUARD.get()
    return guard is None or guard(path, status, is_named)


def _is_traversable(entry: os.DirEntry[str] | str) -> bool:
    return isinstance(entry, str) or entry.is_dir(follow_symlinks=False) or entry.is_file()


def _get_skip_reason(path: str) -> str:
    if os.path.isdir(path):
        return "it is a symbolic link to a directory; name it as an input to read it"
    return "it is not a regular file" if os.path.exists(path) else "it is a broken symbolic link"


class _PrefixedStream:
    """A stream whose `head` has already been read from `file`."""

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self._head: bytes | None = head
        self._file = file

    def read(self, size: int) -> bytes:
        head, self._head = self._head, None
        if head is None:
            return self._file.read(size)
        return head and head + self._file.read(max(1, size - len(head)))


def read_decompressed_head(opener: Opener) -> bytes:
    with opener() as file:
        head = file.read(_HEAD_SIZE)
        if head.startswith(COMPRESSION_SIGNATURES):
            file.seek(0)
            return next(decompress_chunks(file, head), b"")[:_HEAD_SIZE]
        return head
