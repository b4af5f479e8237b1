"""Find where reading resumes after a malformed RLE entry, or a corrupt part of the text."""

from lifecodec.detection.rle import HEADER_START, MALFORMED_HEADER
from lifecodec.text.corruption import CORRUPT_BYTES
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import any_of, compile_regex

_ANY_HEADER = any_of(HEADER_START, f"(?m:^){MALFORMED_HEADER}")
# Comments are matched whole, since they may contain a `!` or quote a header.
_ENTRY_START = any_of(r"(?P<comments>(?<![^\n\0])(?:#.*+\s*+)++)", f"(?={_ANY_HEADER})")
# Binary data has a `!` by chance.
_TERMINATOR_AFTER_CORRUPTION = r"(?<=[\0bo$A-X])!(?=[ \t]*+\n)"


def skip_entry(buffer: LineBuffer) -> None:
    """Move `pos` past the next `!`, or to the next header and the comments above it."""
    while buffer.has_data():
        terminator = _TERMINATOR_AFTER_CORRUPTION if buffer.corrupt_ranges else "!"
        match = compile_regex(any_of(terminator, _ENTRY_START)).search(buffer.data, buffer.pos)
        if match is None:
            buffer.pos = len(buffer.data)
            continue
        buffer.pos = match.start()
        if not match["comments"]:
            buffer.pos = match.end()
            return
        if match.end() == len(buffer.data) and buffer.extend_window():
            continue
        if compile_regex(_ANY_HEADER).match(buffer.data, match.end()):
            return
        buffer.pos = match.end()


def find_corrupt_line(buffer: LineBuffer, end: int) -> int:
    """Return the start of the first corrupt line from `pos` to that of `end`, or else -1."""
    data = buffer.data
    match = compile_regex(CORRUPT_BYTES).search(data, buffer.pos, data.find(b"\n", end) % len(data))
    return max(buffer.pos, data.rfind(b"\n", 0, match.start()) + 1) if match else -1
