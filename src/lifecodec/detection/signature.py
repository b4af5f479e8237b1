"""The interface of format detection: the `Signature`, and the `Sample` that it scores."""

from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from lifecodec.detection import CERTAIN, LIKELY, MALFORMED, NONE, Confidence
from lifecodec.text.regex import compile_regex
from lifecodec.text.scans import skip_comments

# These bound a sample, so that detection takes constant time.
_MAX_ROW_COUNT = 16
_MAX_ROW_LENGTH = 1000


class Sample:
    """The start of a text: its leading `#` and `!` comment lines, and then its first rows."""

    def __init__(self, data: bytes, start: int = 0, extension: str = "") -> None:
        self.data, self.start, self.extension = data, start, extension
        self.row_offset = skip_comments(data, start)

    @cached_property
    def comments(self) -> bytes:
        return self.data[self.start : self.row_offset].lstrip()

    @cached_property
    def rows(self) -> list[bytes]:
        """Without blank lines, comments and indentation. A truncated row is the last."""
        rows: list[bytes] = []
        offset = self.row_offset
        while len(rows) < _MAX_ROW_COUNT and offset < len(self.data):
            limit = offset + _MAX_ROW_LENGTH
            end = self.data.find(b"\n", offset, limit)
            rows.append(self.data[offset : limit if end < 0 else end].rstrip())
            offset = len(self.data) if end < 0 else skip_comments(self.data, end)
        return rows

    @cached_property
    def first_row(self) -> bytes:
        return self.rows[0] if self.rows else b""

    def match_leading_rows(self, row_regex: str) -> list[bytes]:
        return list(takewhile(compile_regex(row_regex).fullmatch, self.rows))

    def is_list_with_bad_first_row(self, row_regex: str) -> bool:
        """Return True if all rows match but the first, and that is not an introduction."""
        if len(self.rows) < 8 or self.first_row.endswith(b":"):
            return False
        return all(map(compile_regex(row_regex).match, self.rows[1:]))


def score_list(sample: Sample, prefix_regex: str, extension: str) -> Confidence:
    if compile_regex(prefix_regex).match(sample.first_row):
        return CERTAIN
    if sample.is_list_with_bad_first_row(prefix_regex):
        return LIKELY
    return MALFORMED if sample.extension == extension else NONE


def is_truncated_row(row: bytes) -> bool:
    return len(row) > _MAX_ROW_LENGTH - 50


def repeat_rows(row_regex: str) -> str:
    """Return an `extent` for further rows, separated by blank lines or comments."""
    separator = r"(?:[ \t]*+(?:[#!](?!(?i:MCell|Life)).*+)?\n)*+"
    return rf"(?:[ \t]*+\n{separator}[ \t]*+{row_regex})*+"


class Signature(NamedTuple):
    """How a format is recognized. The strings are regular expressions."""

    score_text: Callable[[Sample], Confidence] | None = None
    score_binary: Callable[[bytes, str], Confidence] | None = None
    """Takes the first chunk, not normalized, and the file extension."""
    fast_path_prefix: str | Callable[[bytes], bool] | None = None
    """How programs start a file. Where a pattern is expected, a match ends detection."""
    row_prefix: str | None = None
    """In prose, a first row that is worth scoring. If None, leading comments are required."""
    extent: str = ".*"
    """From the first row to the end of the cells, including malformed rows."""
    inline_prefix: str | None = None
    """The start of a pattern that is recognizable in the middle of a sentence."""
    inline_extent: str | None = None
    """The extent of such a pattern, if it differs from `extent`."""
    is_object_name: bool = False
    """People also write such a string only to mention an object."""
