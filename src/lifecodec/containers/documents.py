"""One file, on disk or in an archive, that is opened only when it is read."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from io import Reader
from typing import Any

from lifecodec.containers.file_names import split_file_name
from lifecodec.limits import CHUNK_SIZE

# The metadata file that macOS adds to a zip for each member, with the same extension.
APPLE_DOUBLE_SIGNATURE = b"\0\5\x16\7"

type Opener = Callable[[], AbstractContextManager[Any]]


class Document:
    def __init__(
        self,
        label: str,
        opener: Opener | None,
        size: int | None = None,
        relative_path: str | None = None,
    ) -> None:
        self.label = label
        """The name in messages: a path, `archive.zip/member.rle`, or `<stdin>`."""
        self.opener = opener
        """None if the file is known to contain no pattern."""
        self.size = size
        self.relative_path = relative_path
        """The path inside the input directory or archive. None if the file is the input."""
        self.extension = split_file_name(label)[1]
        self.is_stored = False
        """True for a source file of the patterns in a pack collection."""
        self.pack_label = ""
        """The label of the pack collection or pack archive that holds the file."""
        self.is_decoded = False
        """True once the file has returned str, which `iter_chunks` encodes as UTF-8."""
        self.find_definitions: Callable[[str, str], list[str]] | None = None
        """Takes `label` and a rule name, and searches the input's rule files."""
        self.bytes_read = 0

    @property
    def stem(self) -> str | None:
        name = split_file_name(os.path.basename(self.label))[0]
        return None if name.startswith("<") else name.encode(errors="replace").decode()

    def make_member(self, name: str, opener: Opener | None, size: int | None) -> Document:
        """In the member's `relative_path`, this archive is a directory with no extension."""
        parent = f"{split_file_name(self.relative_path)[0]}/" if self.relative_path else ""
        return Document(f"{self.label}/{name}", opener, size, parent + name)

    def make_stored_document(self, path: str) -> Document:
        document = self.make_member(path, None, None)
        document.is_stored, document.pack_label = True, self.label
        return document

    def iter_chunks(self, file: Reader[bytes | str]) -> Iterator[bytes]:
        """Read the opened `file`, which may be in text mode, and count `bytes_read`."""
        while chunk := file.read(CHUNK_SIZE):
            self.bytes_read += len(chunk)
            self.is_decoded = isinstance(chunk, str)
            yield chunk.encode(errors="surrogateescape") if isinstance(chunk, str) else chunk
            if self.size == len(chunk) < CHUNK_SIZE:  # the whole file, so another read is wasted
                return
