"""Write a command's output to one file, a directory or standard output."""

__lazy_modules__ = [
    "lifecodec.metadata.names",
    "lifecodec.writer.directory_writer",
    "lifecodec.writer.extraction",
]

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lifecodec.cli.batch import Batch
from lifecodec.cli.terminal import escape_controls, get_binary_stdout, is_terminal, print_result
from lifecodec.containers.documents import Document
from lifecodec.containers.file_names import split_relative_path
from lifecodec.errors import Error
from lifecodec.formats.registry import Format
from lifecodec.metadata.names import strip_file_extension
from lifecodec.pattern import Pattern
from lifecodec.writer.directory_writer import DirectoryWriter
from lifecodec.writer.extraction import Extractor


class OutputFile(NamedTuple):
    content: bytes | tuple[Pattern, tuple[str, str]]
    """Either the encoded file, or a pattern to extract to its stored path."""
    pattern_name: str | None = None
    is_only_pattern: bool = False


def write_file(output: str, chunks: Iterable[bytes], format: Format, batch: Batch) -> None:
    def iter_chunks() -> Iterator[bytes]:
        yield from chunks
        batch.policy.has_dropped_fields = bool(batch.warnings.dropped_fields)

    if output == "-":
        write_stdout(chunks, format)
    else:
        batch.policy.write_file(output, iter_chunks(), format.name)


def write_stdout(chunks: Iterable[bytes], format: Format) -> None:
    if not is_terminal(sys.stdout):
        get_binary_stdout().writelines(chunks)
    elif format.is_binary:
        raise Error(f"cannot write binary format {format.name} to a terminal; use -o or a pipe")
    else:
        for chunk in filter(None, chunks):
            print_result(escape_controls(chunk.decode().removesuffix("\n"), exclude="\n\t"))


def write_directory(
    output: str,
    files: Iterable[tuple[Document, OutputFile]],
    format: Format,
    batch: Batch,
    bare: bool,
) -> None:
    if os.path.exists(os.path.normpath(output)) and not os.path.isdir(output):
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), output)
    writer = DirectoryWriter(output, format, batch.policy)
    extractor = Extractor(writer, batch.pipeline.limits, bare, batch.report_output_error)
    pack_label = ""

    def end_pack() -> None:
        if pack_label in batch.failed_labels:
            extractor.discard_current_file()

    for document, (content, name, is_only_pattern) in files:
        if isinstance(content, tuple):
            if document.pack_label != pack_label:
                end_pack()
                pack_label = document.pack_label
            extractor.add(*content)
            continue
        directories = split_relative_path((document.relative_path or "").rpartition("/")[0])
        name = name and strip_file_extension(name)
        stem = (document.stem or name) if is_only_pattern else (name or document.stem)
        is_lossy = document in batch.warnings.documents_with_dropped_fields
        replaceable_input = document.label if is_only_pattern and not is_lossy else None
        try:
            writer.write([*directories, stem or ""], content, replaceable_input)
        except (Error, OSError) as error:
            batch.report_output_error(error)
    end_pack()
    extractor.finish()
    batch.policy.commit_staged_files(batch.report_output_error)
