"""Inventory what a pattern file holds, for comparison with the file that would replace it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lifecodec.containers.compression import decompress_verified
from lifecodec.containers.documents import Document, Opener
from lifecodec.containers.file_names import split_file_name
from lifecodec.containers.signatures import COMPRESSION_SIGNATURES, is_archive, is_pack_archive
from lifecodec.containers.traversal import read_decompressed_head
from lifecodec.detection import LIKELY
from lifecodec.detection.detect import detect_binary_format
from lifecodec.errors import Error
from lifecodec.formats.records import Record
from lifecodec.life.census_counts import parse_count_comments
from lifecodec.limits import CHUNK_SIZE
from lifecodec.pattern import Pattern
from lifecodec.reader.documents import read_document_records
from lifecodec.reader.options import ReadOptions
from lifecodec.text.normalization import normalize_text
from lifecodec.writer.encoder import Encoder

# Headers and cell data, which have many spellings for the same pattern, at the start of a line.
_SYNTAX = re.compile(
    r"""(?mx)^[ \t>]*+(?:
        (?i:x[ ]*=[^,\n]*,[ ]*y[ ]*=[^,\n]*(?:,[ ]*rule[ ]*=[ ]*\S+)?)   # an RLE header
      | \#CXRLE(?:[ ]+(?:Pos|Gen)[ ]*=[ ]*[-+\d,]+)*
      | \#[PRrG][ \t][-+\d \t]*$ | \#[Rr][ \t]+\S+ | \#[Ll]ife[ ]*1\.0[56] | \[M2\].* | \#CLL.*
      | (?:[p-y]?[A-X]|[.$boxyz]|\d++)*+[ \t]*+(?:!|$)                  # RLE or plaintext
      | [-+\d.*$ \t]++$                                      # coordinates or macrocell nodes
      | [\d+][-+0-~]*+\.(?!\S) | x\d+y\d+\S* | lp[123][\w-]+  # SOF, nybble RLE, pack-text
    )"""
)
# The labels of the fields that a format stores in comment lines, and the columns of a census.
_FIELD_LABELS = "name author rule position generation apgcode occurrences"


class Summary(NamedTuple):
    pattern_hashes: Counter[int]
    population: int
    words: set[str]
    """The words of the metadata, except census counts, which a merge sums."""
    paths: set[str]


class FileContents:
    def __init__(self, path: str, opener: Opener, options: ReadOptions) -> None:
        self._path, self._opener, self._options = path, opener, options

    def check_readable(self) -> None:
        """Raise `Error` unless the file is one document, all of whose patterns are valid."""
        if self._is_archive():
            raise Error("it is an archive")
        try:
            _ = self.summary
        except Error as error:
            raise Error(f"it cannot be read completely ({error.cause})") from None

    @cached_property
    def summary(self) -> Summary:
        hashes: Counter[int] = Counter()
        words: set[str] = set()
        paths = set()
        population = 0
        for record in self._iter_records():
            pattern = record.pattern
            hashes[hash((pattern, pattern.generation))] += 1
            population += pattern.population
            comments = parse_count_comments(pattern.comments)[1]
            words |= _find_words(_join_metadata(pattern, *comments))
            if record.origin:
                paths.add(record.origin[0])
        return Summary(hashes, population, words, paths)

    def find_unread_text(self) -> str | None:
        """Describe the first text that is in no pattern, such as the prose of a post."""
        if self._is_archive() or detect_binary_format(self._data[:CHUNK_SIZE])[1] >= LIKELY:
            return None
        text = _SYNTAX.sub("", self._decode_text())
        words = _find_words(text) - _find_words(_FIELD_LABELS)
        for record in self._iter_records() if words else ():
            pattern = record.pattern
            words -= _find_stored_words(_join_metadata(pattern, pattern.rule, *pattern.comments))
        for record in self._iter_records() if words else ():
            with suppress(Error):  # any other syntax of the format
                encoder = Encoder(record.format, self._options.limits)
                data = encoder.encode_single_file(record.pattern)
                words -= _find_words(data.decode(errors="replace"))
        for line_number, line in enumerate(text.split("\n") if words else (), 1):
            if not words.isdisjoint(_find_words(line)):
                return f"line {line_number} has text that belongs to no pattern and would be lost"
        return None

    def _is_archive(self) -> bool:
        head, extension = read_decompressed_head(self._opener), split_file_name(self._path)[1]
        return is_archive(head) or is_pack_archive(head, extension, self._opener)

    @cached_property
    def _data(self) -> bytes:
        with self._opener() as file:
            data: bytes = file.read()
        if data.startswith(COMPRESSION_SIGNATURES):
            return b"".join(decompress_verified(data, self._options.limits))
        return data

    def _decode_text(self) -> str:
        data, encoding = self._data, self._options.encoding
        data = data.decode(encoding, "replace").encode() if encoding else data
        return normalize_text(data).decode(errors="replace")

    def _iter_records(self) -> Iterator[Record]:
        return read_document_records(Document(self._path, self._opener), self._options, None, None)


def _join_metadata(pattern: Pattern, *lines: str) -> str:
    return "\n".join(filter(None, (pattern.name, pattern.author, pattern.rule_definition, *lines)))


def _find_words(text: str) -> set[str]:
    """Ignore case, punctuation, escaped line ends, and the letter of a prefix such as `#C`."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?m)\\n|^[ \t>]*#\w", " ", text).casefold()))


def _find_stored_words(metadata: str) -> set[str]:
    """In `#word`, the first letter may have been text and not a prefix."""
    words = _find_words(metadata)
    return words | {word[1:] for word in words}
