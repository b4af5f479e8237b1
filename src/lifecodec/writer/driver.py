"""Write patterns to a file, a stream or a directory."""

__lazy_modules__ = [
    "lifecodec.metadata.names",
    "lifecodec.writer.directory_writer",
    "lifecodec.writer.extraction",
]

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from lifecodec.containers.atomic_write import OutputTarget, is_directory_path
from lifecodec.errors import Error
from lifecodec.formats.registry import Format
from lifecodec.limits import Limits
from lifecodec.metadata.names import strip_file_extension
from lifecodec.pattern import Pattern
from lifecodec.reader.options import ReadOptions
from lifecodec.writer.directory_writer import DirectoryWriter
from lifecodec.writer.encoder import Encoder, encode_file
from lifecodec.writer.extraction import Extractor
from lifecodec.writer.output_format import resolve_output_format
from lifecodec.writer.policy import Loss, WritePolicy, raise_error

type _PatternItems = Iterable[tuple[Pattern, tuple[str, str] | None]]


def write_patterns(
    target: OutputTarget, items: _PatternItems, format: str | None, bare: bool, limits: Limits
) -> None:
    """Write `(pattern, origin)` pairs. `origin` is the source file's path and format, or None."""
    # The caller's code may have selected or changed any of the patterns that it read.
    accepted_losses = Loss.PATTERNS | (Loss.TEXT if bare else Loss.NONE)
    with WritePolicy(ReadOptions(limits=limits), True, accepted_losses, "bare=True") as policy:
        policy.add_output(target)
        if isinstance(target, str | os.PathLike) and is_directory_path(os.fspath(target)):
            return _write_directory(os.fspath(target), items, format, bare, limits, policy)
        encoder = Encoder(resolve_output_format(target, format), limits, bare)
        if not encoder.format.is_collection:
            items = list(islice(items, 2))
            if not items:
                raise Error(f"{encoder.format.name} requires one pattern, got 0")
        chunks = encode_file(encoder, _encode_items(encoder, items, policy))
        if isinstance(target, str | os.PathLike):
            policy.write_file(os.fspath(target), chunks, encoder.format.name)
        else:
            _write_stream(target, chunks, encoder.format)


def _encode_items(encoder: Encoder, items: _PatternItems, policy: WritePolicy) -> Iterator[bytes]:
    may_drop_fields = encoder.format.is_bare
    for pattern, origin in items:
        yield encoder.add(pattern, origin)
        if may_drop_fields and encoder.get_dropped_fields(pattern):
            policy.has_dropped_fields = True


def _write_stream(file: IO[Any], chunks: Iterable[bytes], format: Format) -> None:
    try:
        file.write(b"")  # wrappers, such as those of tempfile and codecs, share no base class
        is_text_stream = False
    except TypeError:
        is_text_stream = True
    if is_text_stream and format.is_binary:
        raise Error(f"cannot write binary format {format.name} to a text stream; use a binary one")
    for chunk in chunks:
        file.write(chunk.decode() if is_text_stream else chunk)


def _write_directory(
    path: str,
    items: _PatternItems,
    format: str | None,
    bare: bool,
    limits: Limits,
    policy: WritePolicy,
) -> None:
    """Write one file per pattern. If `format` is None, extract patterns to their source paths."""
    output_format = Encoder(resolve_output_format("", format), limits).format
    # A lazy `read_all` may still be reading this directory, so no file in it is replaced.
    directory_writer = DirectoryWriter(path, output_format, policy, keep_existing=True)
    extractor = Extractor(directory_writer, limits, bare, raise_error)
    try:
        for pattern, origin in items:
            if origin and not format:
                extractor.add(pattern, origin)
            else:
                data = Encoder(output_format.name, limits, bare).encode_single_file(pattern)
                directory_writer.write([strip_file_extension(pattern.name or "")], data)
    except BaseException as error:
        try:
            extractor.discard_current_file()
        except Error as discard_error:
            error.add_note(str(discard_error))
        raise
    finally:  # after an input error, still write the files that preceded it
        extractor.finish()
