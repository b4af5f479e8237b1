"""Resume after a malformed file among concatenated files that each start with a magic line."""

from lifecodec.errors import TruncatedError
from lifecodec.formats.protocol import Stop, Suspendable
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

# After this many unrecognized lines, the driver is no longer asked for a boundary.
_MAX_BOUNDARY_CHECKS = 20


def reject_joined_file(buffer: LineBuffer, magic: bytes, header_regex: str, end: int) -> None:
    """Raise if `magic` starts a match of `header_regex` after `pos` and before `end`."""
    offset = buffer.data.find(magic, buffer.pos + 1, end)
    if offset >= 0 and compile_regex(header_regex).match(buffer.data, offset):
        buffer.pos = offset
        raise TruncatedError("another file starts in this line; the one before it is truncated")


def skip_malformed_file(buffer: LineBuffer, magic_regex: str, row_regex: str) -> Suspendable[None]:
    """Advance to the next magic line, another segment or the end of the input.

    A magic line may start in mid-line, after a truncated file.
    """
    check_count = 0
    while buffer.has_data():
        line_end = buffer.find_line_end()
        magic = compile_regex(magic_regex).search(buffer.data, buffer.pos, line_end)
        if magic and not buffer.data.startswith((b"#C ", b"#D "), buffer.pos):
            buffer.pos = magic.start()
            return
        is_row = compile_regex(rf"[ \t]*+(?:\n|{row_regex})").match(buffer.data, buffer.pos)
        check_count += not is_row
        if not is_row and check_count <= _MAX_BOUNDARY_CHECKS and (yield Stop.UNRECOGNIZED_TEXT):
            return
        buffer.readline()
