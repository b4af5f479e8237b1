"""A sliding window of normalized lines over a stream of bytes, with source positions."""

from collections.abc import Iterator
from itertools import chain

import cython

from lifecodec import limits, text
from lifecodec.errors import Error, LimitError, ParseError
from lifecodec.limits import CHUNK_SIZE
from lifecodec.text.chunks import align_to_lines, split_into_chunks
from lifecodec.text.normalization import normalize_text

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.text.scans import (
        count_line_ends,
        has_control_characters,
        is_normalized,
        skip_comments,
    )

# Consecutive comment lines. Each is a str, which takes many times the memory of a short line.
MAX_COMMENT_COUNT = 2_000_000


class LineBuffer:
    """`data` holds complete lines of UTF-8, each ending in LF. `pos` is the next byte to read.

    The window is empty until `has_data` is called, and `window_start` bytes precede it. `head` is
    the first chunk, not normalized. A binary parser calls `iter_raw_chunks` instead of `has_data`.
    `corrupt_ranges` is None, or lists the corruption in all the text that has been in the window.
    """

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.head = next(chunks, b"")
        self.data = b""
        self.pos = self.window_start = 0
        self._aligned_chunks: Iterator[bytes] | None = None
        # What `peek_windows` has read: lines and whether they may be corrupt, or an exception.
        self._lookahead: list[tuple[bytes, bool] | Exception] | None = None
        self.corrupt_ranges: list[text.CorruptRange] | None = None
        self._is_exhausted = self._may_be_corrupt = False
        self._counted_offset, self._counted_line = 0, 1

    def iter_raw_chunks(self) -> Iterator[bytes]:
        self._is_exhausted = True
        return chain([self.head], self._chunks)

    def has_data(self) -> cython.bint:
        """Return True if there is a byte at `pos`. A consumed window is replaced first."""
        if self.pos < len(self.data):
            return True
        lines: bytes = self._read_lines()
        if not lines:
            return False
        self.get_line_number(len(self.data))
        self.window_start += len(self.data)
        self.data, self.pos, self._counted_offset = lines, 0, 0
        if self._may_be_corrupt:
            self._record_corruption(0)
        return True

    def extend_window(self) -> cython.bint:
        """Discard the lines before `pos` and double the remainder, which invalidates offsets.

        At the end of the input, change nothing and return False.
        """
        if self._is_exhausted:
            return False
        if not self.data:
            return self.has_data()
        start: cython.Py_ssize_t = self.data.rfind(b"\n", 0, self.pos) + 1
        parts = [self.data[start:]]
        added_size: cython.Py_ssize_t = 0
        while added_size <= len(self.data) - start and (lines := self._read_lines()):
            parts.append(lines)
            added_size += len(lines)
        if added_size:
            self.get_line_number(start)
            self.window_start += start
            self.data, self.pos, self._counted_offset = b"".join(parts), self.pos - start, 0
            if self._may_be_corrupt:
                self._record_corruption(len(self.data) - added_size)
        return added_size > 0

    def read_ahead(self, size: cython.Py_ssize_t) -> cython.void:
        """Extend the window until it has `size` bytes after `pos`, or the input ends."""
        while len(self.data) - self.pos < size and self.extend_window():
            pass

    def read_to_end(self) -> None:
        while self.extend_window():
            pass

    def peek_windows(self) -> Iterator[bytes]:
        """Yield the windows that `has_data` will load. The caller may consume those it has seen.

        An error ends the iteration, and is raised only when `has_data` reaches it.
        """
        lookahead = self._lookahead = self._lookahead or []
        for entry in lookahead.copy():
            if isinstance(entry, Exception):
                return
            yield entry[0]
        try:
            for chunk in self._aligned_chunks or ():
                entry = _normalize_lines(chunk)
                lookahead.append(entry)
                yield entry[0]
        except Exception as error:
            lookahead.append(error)

    def skip(self, size: cython.Py_ssize_t) -> None:
        """Advance `pos` by `size` bytes, through as many windows as that takes."""
        while size and self.has_data():
            step: cython.Py_ssize_t = min(size, len(self.data) - self.pos)
            self.pos += step
            size -= step

    def find_first_row(self) -> cython.Py_ssize_t:
        """Extend the window over the comments at `pos`, and return the offset after them."""
        while True:
            offset: cython.Py_ssize_t = skip_comments(self.data, self.pos)
            if offset - self.pos > CHUNK_SIZE:
                self.check_comment_size(offset)
            if offset < len(self.data) or not self.extend_window():
                return offset

    def check_comment_size(self, end: int) -> None:
        """Raise if the text from `pos` to `end` has more than `MAX_COMMENT_COUNT` comments."""
        data, start = self.data, self.pos
        count = data.count(b"\n#", start, end) + data.count(b"\n!", start, end)
        if count > MAX_COMMENT_COUNT:
            message = f"at least {count:,} comment lines exceed the limit of {MAX_COMMENT_COUNT:,}"
            raise self.attach_position(LimitError(message))

    def find_line_end(self) -> cython.Py_ssize_t:
        return self.data.find(b"\n", self.pos)

    def is_at_long_line(self) -> cython.bint:
        """Return True if the rest of the line at `pos` is long enough to split among threads."""
        end: cython.Py_ssize_t
        for end in range(self.pos, self.pos + 100):  # faster than the lookup of `PIECE_SIZE`
            if self.data[end] == ord("\n"):
                return False
        end = self.pos + cython.cast(cython.Py_ssize_t, limits.PIECE_SIZE)
        return end < len(self.data) and self.data.find(b"\n", self.pos, end) < 0

    def check_line(self) -> cython.void:
        """Raise if the line is corrupt after `pos`, and move `pos` into the corrupt part."""
        if self.corrupt_ranges is not None:
            for offset in text.find_corrupt_offsets(self.data, self.pos, self.find_line_end() + 1):
                self.pos = offset + 2
                raise self.make_error("the text is corrupt", offset)

    def get_previous_line(self) -> bytes:
        """Return the line before that of `pos`, or no bytes if it has left the window."""
        end = self.data.rfind(b"\n", 0, self.pos)
        return self.data[self.data.rfind(b"\n", 0, end) + 1 : end] if end > 0 else b""

    def readline(self) -> bytes:
        if not self.has_data():
            return b""
        start: cython.Py_ssize_t = self.pos
        self.pos = self.find_line_end() + 1
        return self.data[start : self.pos]

    def skip_empty_lines(self) -> cython.Py_ssize_t:
        """Advance `pos` within the window, and return its line number."""
        while self.data[self.pos] == ord("\n") and self.pos + 1 < len(self.data):
            self.pos += 1
        return self.get_line_number(self.pos)

    def get_line_number(self, offset: cython.Py_ssize_t) -> cython.longlong:
        offset = min(offset, len(self.data))
        if offset < self._counted_offset:
            return self._counted_line - count_line_ends(self.data, offset, self._counted_offset)
        self._counted_line += count_line_ends(self.data, self._counted_offset, offset)
        self._counted_offset = offset
        return self._counted_line

    def get_position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of `offset`, counted from 1."""
        offset = max(0, min(offset, len(self.data) - 1))
        prefix = self.data[self.data.rfind(b"\n", 0, offset) + 1 : offset]
        return self.get_line_number(offset), len(prefix.decode(errors="replace")) + 1

    def attach_position(self, error: Error, offset: int | None = None) -> Error:
        """Give `error` the position of `offset`, by default `pos`, unless it has one."""
        line, column = self.get_position(self.pos if offset is None else offset)
        return error.attach_location(None, line, column)

    def make_error(self, message: str, offset: int | None = None) -> Error:
        return self.attach_position(ParseError(message), offset)

    def make_character_error(self, offset: int, context: str) -> Error:
        character = self.data[offset : offset + 4].decode(errors="replace")[:1]
        return self.make_error(f"unexpected character {character!r} {context}", offset)

    def _read_lines(self) -> bytes:
        if self._is_exhausted:
            return b""
        if self._lookahead:
            entry = self._lookahead.pop(0)
            if isinstance(entry, Exception):
                raise entry
            self._may_be_corrupt |= entry[1]
            return entry[0]
        lines: bytes = self.head
        if self._aligned_chunks is None and (second_chunk := next(self._chunks, None)) is not None:
            self._aligned_chunks = align_to_lines(lines, chain([second_chunk], self._chunks))
        if self._aligned_chunks is not None:
            lines = next(self._aligned_chunks, b"")
        self._is_exhausted = self._aligned_chunks is None or not lines
        lines, may_be_corrupt = _normalize_lines(lines)
        self._may_be_corrupt |= may_be_corrupt
        return lines

    def _record_corruption(self, start: cython.Py_ssize_t) -> cython.void:
        self._may_be_corrupt = False
        ranges = self.corrupt_ranges or []
        for offset in text.find_corrupt_offsets(self.data, start, len(self.data)):
            line, column = self.get_position(offset)
            if not (ranges and ranges[-1].extend_to(line)):
                ranges.append(text.CorruptRange(line, column, line, self.data[offset] == 0))
        self.corrupt_ranges = ranges or None


@cython.cfunc
def _normalize_lines(lines: bytes) -> tuple[bytes, bool]:
    """Also return whether the lines may be corrupt."""
    if not lines or is_normalized(lines):
        return lines, False
    lines = normalize_text(lines)
    return lines, has_control_characters(lines)


def make_buffer(data: str | bytes) -> LineBuffer:
    if len(data) > CHUNK_SIZE:
        return LineBuffer(split_into_chunks(data))
    if isinstance(data, str):
        return LineBuffer(iter((cython.cast(str, data).encode("utf-8", "replace"),)))
    return LineBuffer(iter((data,)))
