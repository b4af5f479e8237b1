"""The public functions that read, write and search files."""

__lazy_modules__ = ["lifecodec.life.search", "lifecodec.writer.driver", "lifecodec.writer.encoder"]

import os
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple, cast, overload

from lifecodec.containers.signatures import COMPRESSION_SIGNATURES, is_archive
from lifecodec.containers.traversal import File
from lifecodec.errors import Error, make_memory_error
from lifecodec.formats.registry import BinaryFormatName, TextFormatName
from lifecodec.life.search import Match, Search
from lifecodec.limits import (
    DEFAULT_LIMITS,
    MAX_GROWTH,
    MAX_SIZE,
    Limits,
    check_limits,
    make_simulation_limits,
)
from lifecodec.pattern import Pattern, require_pattern, require_patterns
from lifecodec.reader.documents import (
    ErrorHandler,
    SkipHandler,
    iter_documents,
    read_document,
    read_document_records,
)
from lifecodec.reader.driver import get_single_item, read_records
from lifecodec.reader.options import ReadOptions
from lifecodec.text.line_buffer import make_buffer
from lifecodec.writer.driver import write_patterns
from lifecodec.writer.encoder import Encoder


class Entry(NamedTuple):
    """A pattern and its source."""

    pattern: Pattern
    file: str
    """A path, such as `patterns.zip/glider.rle`."""
    line: int
    format: str
    path: str | None = None
    """The file's path inside the directory, archive or pack that was read."""


def loads(
    data: str | bytes,
    format: str | None = None,
    *,
    rule: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Pattern:
    """Read the single pattern in `data`. If `format` is None, it is detected."""
    if limits is not DEFAULT_LIMITS:
        check_limits(limits)
    if not isinstance(data, str):
        data = data if isinstance(data, bytes) else bytes(memoryview(data))
        if encoding or data.startswith(COMPRESSION_SIGNATURES) or is_archive(data):
            return read(BytesIO(data), format, rule=rule, encoding=encoding, limits=limits)
    try:
        return get_single_item(read_records(make_buffer(data), limits, format, rule)).pattern
    except MemoryError:
        raise make_memory_error() from None
    except Error as error:
        if isinstance(data, str) and _is_path(data):
            error.cause += "; loads() takes a pattern's text, and read() takes a path"
        raise


@overload
def dumps(
    pattern: Pattern, format: BinaryFormatName, *, bare: bool = ..., limits: Limits = ...
) -> bytes: ...
@overload
def dumps(
    pattern: Pattern, format: TextFormatName, *, bare: bool = ..., limits: Limits = ...
) -> str: ...
@overload
def dumps(
    pattern: Pattern, format: str, *, bare: bool = ..., limits: Limits = ...
) -> str | bytes: ...
def dumps(
    pattern: Pattern, format: str, *, bare: bool = False, limits: Limits = DEFAULT_LIMITS
) -> str | bytes:
    """Return `pattern` as str, or as bytes in a binary format. A single line has no line end.

    `bare` omits the name, author, comments, position and generation.
    """
    check_limits(limits)
    if not isinstance(pattern, Pattern):
        if isinstance(pattern, str | bytes):
            require_pattern(pattern, "pattern")
        type_name = type(pattern).__name__
        raise TypeError(f"pattern must be one Pattern, got {type_name}; write() takes several")
    encoder = Encoder(format, limits, bare)
    data = encoder.encode(pattern) + encoder.finish()
    return data if encoder.format.is_binary else data.decode()


def read(
    source: File,
    format: str | None = None,
    *,
    rule: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Pattern:
    """Read the single pattern in a path or binary file, which may be compressed."""
    try:
        return get_single_item(
            read_all(source, format, rule=rule, encoding=encoding, limits=limits)
        )
    except Error as error:
        path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        raise error.attach_location(path) from None


def read_all(
    source: File,
    format: str | None = None,
    *,
    rule: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    on_skip: SkipHandler | None = None,
    on_error: ErrorHandler | None = None,
) -> Iterator[Pattern]:
    """Lazily yield each pattern of a file, page, directory or archive.

    `on_skip(file, line)` is called for each skipped file, with None as `line`, and for each code
    block with no pattern. With `on_error(error)`, reading continues after bad input.
    """
    check_limits(limits)
    options = ReadOptions(format, limits, rule, encoding)
    for document in iter_documents(source, limits):
        try:
            for record in read_document_records(document, options, on_skip, on_error):
                yield record.pattern
        except Error as error:
            if on_error is None:
                raise
            on_error(error)


def read_entries(
    source: File,
    format: str | None = None,
    *,
    rule: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    on_skip: SkipHandler | None = None,
    on_error: ErrorHandler | None = None,
) -> Iterator[Entry]:
    """As `read_all`, but yield each pattern with its file, line and format."""
    check_limits(limits)
    options = ReadOptions(format, limits, rule, encoding)
    for document in iter_documents(source, limits):
        try:
            records = read_document(document, options, on_skip, on_error)
            for pattern, file, line, file_format in records:
                yield Entry(pattern, file.label, line, file_format, file.relative_path)
        except Error as error:
            if on_error is None:
                raise
            on_error(error)


def write(
    target: File,
    patterns: Pattern | Entry | Iterable[Pattern | Entry],
    format: str | None = None,
    *,
    bare: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> None:
    """Write one or more patterns to a binary file, a text stream or, atomically, a path.

    The extension selects any compression and, if `format` is None, the format, by default RLE. A
    directory, or a path that ends in a slash, gets one file per pattern, named after the pattern.
    `pack` stores the paths of entries, and a directory restores them if `format` is None.
    """
    check_limits(limits)
    if isinstance(patterns, str | bytes):
        require_pattern(patterns, "patterns")
    items = [patterns] if isinstance(patterns, Pattern | Entry) else patterns
    write_patterns(target, map(_split_origin, items), format, bare, limits)


def find(
    pattern: Pattern,
    source: File | Pattern | Iterable[Pattern],
    *,
    whole: bool = False,
    rule: str | None = None,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Iterator[Match]:
    """Yield each occurrence of `pattern` in a file, directory, archive or patterns.

    An object matches in any phase and orientation, where it evolves as itself for a period. Other
    patterns match as the same cells with a dead border. With `whole`, it must be an entire entry.
    An entry that cannot be searched raises `Error`. `rule` and `encoding` are those of `read_all`,
    and the `max_*` limits those of `identify`.
    """
    require_pattern(pattern, "pattern")
    check_limits(limits)
    simulation_limits = make_simulation_limits(max_generations, max_size, max_growth)
    search = Search(pattern, whole, limits, simulation_limits)
    if isinstance(source, Pattern):
        source = [source]
    entries: Iterable[tuple[Pattern, str | None, int | None]]
    if isinstance(source, Iterable) and not isinstance(source, str) and not hasattr(source, "read"):
        entries = ((candidate, None, None) for candidate in require_patterns(source, "source"))
    else:
        file_entries = read_entries(
            cast("File", source), rule=rule, encoding=encoding, limits=limits
        )
        entries = (entry[:3] for entry in file_entries)
    return _iter_matches(search, entries)


def _iter_matches(
    search: Search, entries: Iterable[tuple[Pattern, str | None, int | None]]
) -> Iterator[Match]:
    for candidate, file, line in entries:
        try:
            positions = search.find_positions(candidate)
        except Error as error:
            raise error.attach_location(file, line) from None
        for position in positions:
            yield Match(file, line, candidate.name, position, candidate)


def _split_origin(item: Pattern | Entry) -> tuple[Pattern, tuple[str, str] | None]:
    if not isinstance(item, Entry):
        require_pattern(item, "each item of patterns")
        return item, None
    return item.pattern, (item.path, item.format) if item.path else None


def _is_path(text: str) -> bool:
    return os.path.isfile(text[:4096]) or bool(re.fullmatch(r"[A-Za-z]:\\.+\.\w+", text))
