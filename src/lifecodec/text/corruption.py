"""Find the parts of a text that were overwritten with zeros or with binary data."""

from collections.abc import Iterator
from dataclasses import dataclass

from lifecodec.errors import Error, ParseError
from lifecodec.text.regex import any_of, compile_regex

_CONTROL = r"\x01-\x07\x0e-\x19\x1c-\x1f"
# A name or a comment may contain any character, so controls count only before one starts.
CORRUPT_BYTES = any_of(r"\0{8}", rf"(?m:^)(?:[^#!(\n{_CONTROL}]*+[{_CONTROL}]){{6}}")
# Binary data contains line ends, and not each of its lines matches.
_MAX_LINE_GAP = 40


@dataclass
class CorruptRange:
    line: int
    column: int
    last_line: int
    is_zero_filled: bool

    def make_error(self) -> Error:
        content = "NUL bytes" if self.is_zero_filled else "binary data"
        extent = f" up to line {self.last_line}" if self.last_line > self.line else ""
        error = ParseError(f"the text is corrupt: it contains {content}{extent}")
        return error.attach_location(None, self.line, self.column)

    def extend_to(self, line: int) -> bool:
        """Include `line` if it continues the same binary data. Return True if it does."""
        if is_continued := not self.is_zero_filled and line - self.last_line <= _MAX_LINE_GAP:
            self.last_line = line
        return is_continued


def find_corrupt_offsets(data: bytes, offset: int, end: int) -> Iterator[int]:
    """Yield the first offset of the corruption in each line, from `offset` to `end`."""
    while match := compile_regex(CORRUPT_BYTES).search(data, offset, end):
        yield match.start()
        offset = data.find(b"\n", match.end()) + 1
