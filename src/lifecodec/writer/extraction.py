"""Extract patterns to the files that they were packed from."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from lifecodec.containers.file_names import split_file_name
from lifecodec.errors import Error
from lifecodec.formats.registry import FORMATS, Format
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.reader.documents import read_bytes
from lifecodec.writer.directory_writer import DirectoryWriter
from lifecodec.writer.encoder import Encoder, encode_file
from lifecodec.writer.output_format import is_non_pattern_extension


class Extractor:
    """Call `add` for each pattern in order, then `finish`. `on_error` gets each file's error."""

    def __init__(
        self,
        directory_writer: DirectoryWriter,
        limits: Limits,
        bare: bool,
        on_error: Callable[[Exception], None],
    ) -> None:
        self._directory_writer = directory_writer
        self._limits, self._bare, self._on_error = limits, bare, on_error
        self._path = ""
        self._patterns: list[Pattern] = []
        self._source_formats: set[str] = set()
        # Written last, so that a file with the same original path has priority.
        self._renamed_files: list[tuple[str, bytes]] = []

    def add(self, pattern: Pattern, origin: tuple[str, str]) -> None:
        path, format = origin
        if path != self._path:
            self._flush_file()
        self._path = path
        self._patterns.append(pattern.bare() if self._bare else pattern)
        self._source_formats.add(format)

    def discard_current_file(self) -> None:
        """Call after an input error, which may have removed the last patterns of the file."""
        if self._patterns:
            self._patterns, self._source_formats = [], set()
            message = "not extracted: it may be incomplete, because the input is damaged"
            self._on_error(Error(message).attach_location(self._path))

    def finish(self) -> None:
        self._flush_file()
        for path, data in self._renamed_files:
            self._write_file(path, data)

    def _flush_file(self) -> None:
        if not self._patterns:
            return
        try:
            path, data = self._build_file()
        except Error as error:
            return self._on_error(error.attach_location(self._path))
        finally:
            self._patterns, self._source_formats = [], set()
        if path == self._path:
            self._write_file(path, data)
        else:
            self._renamed_files.append((path, data))

    def _write_file(self, path: str, data: bytes) -> None:
        try:
            self._directory_writer.restore(path, data)
        except (Error, OSError) as error:
            self._on_error(error)

    def _build_file(self) -> tuple[str, bytes]:
        """Return a path and data: in the source format if writable and lossless, else in RLE."""
        stem, extension, compression_suffix = split_file_name(self._path)
        for format in self._get_candidate_formats(extension):
            with suppress(Error):
                data = self._encode_patterns(format.name)
                can_lose_data = format.is_bare or format.is_periodic_only
                if not can_lose_data or self._is_lossless(data, format.name):
                    return self._path, data
        path = self._path if extension == ".rle" else f"{stem}.rle{compression_suffix}"
        return path, self._encode_patterns("rle")

    def _get_candidate_formats(self, extension: str) -> list[Format]:
        """One parser may read several formats, such as text and binary nybble RLE."""
        source = FORMATS.get(min(self._source_formats))
        if len(self._source_formats) > 1 or source is None or not source.is_writable:
            return []
        is_census = extension == ".csv" and source.is_periodic_only
        if is_non_pattern_extension(extension) and not is_census:  # such as a script or HTML
            return []
        formats = [spec for spec in FORMATS.values() if spec.shares_parser_with(source)]
        return sorted(formats, key=lambda spec: (extension not in spec.extensions, spec != source))

    def _encode_patterns(self, format: str) -> bytes:
        encoder = Encoder(format, self._limits)
        return b"".join(encode_file(encoder, map(encoder.add, self._patterns)))

    def _is_lossless(self, data: bytes, format: str) -> bool:
        actual = Counter(map(_get_comparison_key, read_bytes(data, format, self._limits)))
        return actual == Counter(map(_get_comparison_key, self._patterns))


def _get_comparison_key(pattern: Pattern) -> tuple[object, ...]:
    return pattern, pattern.name, pattern.author, pattern.comments, pattern.generation
