"""The entry points of reading: from a path, a stream or bytes to documents and patterns."""

__lazy_modules__ = [
    "lifecodec.containers.compression",
    "lifecodec.reader.pack_archive",
    "lifecodec.reader.screening",
    "lifecodec.reader.size_check",
    "lifecodec.text.decoding",
]

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from lifecodec.containers.compression import decompress_verified
from lifecodec.containers.documents import APPLE_DOUBLE_SIGNATURE, Document
from lifecodec.containers.signatures import COMPRESSION_SIGNATURES, is_archive
from lifecodec.containers.traversal import File, Traversal
from lifecodec.detection import LIKELY, MALFORMED, POSSIBLE
from lifecodec.detection.detect import detect_binary_format
from lifecodec.detection.detectors import PATTERN_EXTENSIONS
from lifecodec.errors import Error, UnknownFormatError, make_memory_error
from lifecodec.formats.records import Record
from lifecodec.limits import CHUNK_SIZE, Limits
from lifecodec.pattern import Pattern
from lifecodec.reader.driver import read_records
from lifecodec.reader.options import ReadOptions
from lifecodec.reader.pack_archive import iter_pack_members
from lifecodec.reader.rule_files import RuleFileIndex
from lifecodec.reader.screening import is_foreign_binary, may_contain_pattern
from lifecodec.reader.size_check import check_size_once
from lifecodec.text.decoding import transcode_to_utf8
from lifecodec.text.line_buffer import LineBuffer, make_buffer

type SkipHandler = Callable[[str, int | None], None]
"""Receives a file with no pattern and None, or a file and the line of such a code block."""
type ErrorHandler = Callable[[Error], None]
"""Receives each error after which reading continues."""

# An optional document that is longer than this must have a pattern in its first chunks.
_SCREENED_CHUNK_COUNT = 8


def iter_documents(source: File, limits: Limits) -> Iterator[Document]:
    # The lambdas defer the imports.
    traversal = Traversal(
        limits,
        PATTERN_EXTENSIONS,
        lambda head: is_foreign_binary(head),
        lambda file, limits: iter_pack_members(file, limits),
    )
    return iter(RuleFileIndex(traversal.iter_documents(source)))


def read_document(
    document: Document,
    options: ReadOptions,
    on_skip: SkipHandler | None = None,
    on_error: ErrorHandler | None = None,
) -> Iterator[tuple[Pattern, Document, int, str]]:
    """Yield each pattern with its document, line and format. In a pack, those of its file."""
    for record in read_document_records(document, options, on_skip, on_error):
        if record.origin is None:
            yield record.pattern, document, record.line, record.format
        else:
            path, stored_format = record.origin
            yield record.pattern, document.make_stored_document(path), record.line, stored_format


def read_document_records(
    document: Document,
    options: ReadOptions,
    on_skip: SkipHandler | None,
    on_error: ErrorHandler | None,
) -> Iterator[Record]:
    label, extension = document.label, document.extension
    format, limits = options.format, options.limits
    if format == "pack" and document.pack_label:  # it describes the archive, not its files
        format = None
    is_member = document.relative_path is not None
    # A member with no pattern extension is skipped unless it is `LIKELY` to be a pattern.
    is_optional = is_member and extension not in PATTERN_EXTENSIONS

    def report_skip(line: int | None = None) -> None:
        if on_skip:
            on_skip(label, line)

    if document.opener is None:
        return report_skip()
    try:
        with document.opener() as file:
            buffer = _open_buffer(document, document.iter_chunks(file), options, is_optional)
            if is_member and buffer.head.startswith(APPLE_DOUBLE_SIGNATURE):
                return report_skip()
            report_error = on_error and (lambda error: on_error(error.attach_location(label)))
            find_definitions = document.find_definitions and partial(
                document.find_definitions, label
            )
            min_confidence = LIKELY if is_optional else MALFORMED
            yield from read_records(
                buffer,
                limits,
                format,
                options.rule,
                extension,
                min_confidence,
                report_skip,
                report_error,
                find_definitions,
            )
    except MemoryError:
        raise make_memory_error().attach_location(label) from None
    except Error as error:
        if not (is_optional and isinstance(error, UnknownFormatError)):
            raise error.attach_location(label) from None
        report_skip()


def read_bytes(
    data: bytes, format: str | None, limits: Limits, *, require_valid_start: bool = False
) -> Iterator[Pattern]:
    """With `require_valid_start`, malformed text raises `UnknownFormatError`."""
    min_confidence = POSSIBLE if require_valid_start else MALFORMED
    records = read_records(make_buffer(data), limits, format, None, "", min_confidence)
    return (record.pattern for record in records)


def _open_buffer(
    document: Document, chunks: Iterator[bytes], options: ReadOptions, is_optional: bool
) -> LineBuffer:
    """Decompress and decode `chunks`, and reject a long file with no pattern at its start."""
    extension, limits = document.extension, options.limits
    buffer = LineBuffer(chunks)
    is_compressed = buffer.head.startswith(COMPRESSION_SIGNATURES)
    if is_compressed:
        chunks = decompress_verified(b"".join(buffer.iter_raw_chunks()), limits)
        buffer = LineBuffer(chunks)
    if is_archive(buffer.head):
        raise Error(f"expected a {extension or 'pattern'} file, got an archive")
    is_full_chunk = len(buffer.head) >= CHUNK_SIZE
    # A run takes at least one byte. A stream has no size, and cannot be opened again.
    size = document.size or 0
    if is_full_chunk and document.opener and size and (is_compressed or size > limits.runs):
        chunks = chain([buffer.head], check_size_once(chunks, document.opener, limits))
        buffer = LineBuffer(chunks)
    if options.encoding and not document.is_decoded and not _is_binary_pattern(buffer, extension):
        chunks = transcode_to_utf8(buffer.iter_raw_chunks(), options.encoding)
        buffer = LineBuffer(chunks)
    if not is_full_chunk or extension in PATTERN_EXTENSIONS:
        return buffer
    if is_foreign_binary(buffer.head, is_optional):
        message = "not a known pattern format; it is binary"
        raise UnknownFormatError(message).attach_location(None, 1, 1)
    if not is_optional:
        return buffer
    prefix = [buffer.head, *islice(chunks, _SCREENED_CHUNK_COUNT)]
    if len(prefix) > _SCREENED_CHUNK_COUNT and not may_contain_pattern(b"".join(prefix[:-1])):
        raise UnknownFormatError("not a known pattern format")
    return LineBuffer(chain(prefix, chunks))


def _is_binary_pattern(buffer: LineBuffer, extension: str) -> bool:
    """A short text in Shift JIS can start as a pack does, but it has a line end and no controls."""
    format, confidence = detect_binary_format(buffer.head, extension)
    may_be_text = (
        format == "pack"
        and extension != ".lpk"
        and re.fullmatch(rb"[^\0-\10\16-\37]*\n", buffer.head)
    )
    return confidence >= LIKELY and not may_be_text
