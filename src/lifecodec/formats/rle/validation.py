"""Detect truncated or corrupt RLE bodies. Real headers are often wrong, so most sizes pass."""

import re

from lifecodec.errors import TruncatedError
from lifecodec.rules import normalize_rule, parse_rule
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

ZERO_COUNT = "a count cannot start with 0; a live cell is the letter o"
# Only typed or pasted text has the errors that are found in the text, and it is short.
_MAX_INSPECTED_SIZE = 2**16


def validate_body(
    buffer: LineBuffer,
    start: int,
    builder: Builder,
    runs: Runs,
    header: tuple[int, int, str],
    is_terminated: bool,
) -> None:
    """The body lies between `start` and `pos`. `header` has the width, height and rule."""
    width, height, rule = header
    text = buffer.data[start : min(buffer.pos, start + _MAX_INSPECTED_SIZE)]
    text = re.sub(rb"#.*", b"", text) if b"#" in text else text
    if runs.max_state > 1 and parse_rule(normalize_rule(rule, runs.max_state)).state_count == 2:
        if runs.max_state in (2, 15):
            _check_letter_case(buffer, text, start)
        if is_terminated:
            _check_mixed_alphabets(buffer, start, "bo" if rule else "o")
    right, bottom = builder.left + runs.width, builder.top + runs.height
    is_within_header = right <= width and bottom <= height
    # A published file ends in a count by accident, but its cells fill the header's box.
    last_character = buffer.data[buffer.pos - 2 : buffer.pos - 1] if is_terminated else b""
    if last_character == b"0" or (last_character.isdigit() and (right < width or bottom < height)):
        message = "the last count has no cell after it; a live cell is the letter o"
        raise buffer.make_error(message, buffer.pos - 2)
    if is_terminated and (is_within_header or width <= 0):
        return
    if word := re.search(rb"[p-w](?!\s*[A-X])", text):
        message = "unexpected word in cell data; end the cells with '!'"
        raise buffer.make_error(message, start + word.start())
    mismatch = f"the header declares {width} x {height}, but the cells span {right} x {bottom}"
    if is_terminated:
        if 2 * (builder.y + 1) < height or builder.y == 0 < height - 1:
            raise buffer.make_error(f"{mismatch}; the '$' row separators may be missing", start + 1)
    elif width <= 0 or height <= 0:
        is_complete = len(text) < _MAX_INSPECTED_SIZE
        suffix = text if is_complete else buffer.data[buffer.pos - 200 : buffer.pos]
        if b"o" in text and suffix.rstrip().endswith(b"."):
            message = "the cells end in dots instead of '!'; the text may be truncated"
            raise buffer.attach_position(TruncatedError(message))
    elif bottom < height:
        message = f"the header declares {height} rows, but the cells end in row {max(1, bottom)}"
        error = TruncatedError(f"{message} with no '!'; the text may be truncated")
        raise buffer.attach_position(error)
    elif not is_within_header or builder.max_x < width:
        raise buffer.make_error(f"{mismatch}, and have no final '!'")


def _check_mixed_alphabets(buffer: LineBuffer, start: int, tags: str) -> None:
    """Among the lowercase `tags` of two states, a capital letter is a typing error."""
    data, end = buffer.data, buffer.pos
    if compile_regex(f"(?:[^#{tags}]++|#.*+)*+[{tags}]").match(data, start, end):
        prefix = compile_regex(r"(?:[^#B-X]++|#.*+)*+(?=[B-X])").match(data, start, end)
        if prefix is None:  # it has left the window
            raise buffer.make_error("the rule has two states, but the cells have a capital letter")
        raise buffer.make_character_error(prefix.end(), "among the b and o of a two-state rule")


def _check_letter_case(buffer: LineBuffer, text: bytes, start: int) -> None:
    """B and O are states 2 and 15. The serializer starts a body that means them with a space."""
    is_intended = text.startswith(b"\n ") and b"o" not in text
    if is_intended or not re.fullmatch(rb"[\d$BObo\s!]*", text) or not re.search(rb"[Obo]", text):
        return
    raise buffer.make_error(
        "upper-case B and O are states 2 and 15, but the rule has two states; "
        "write b and o in lower case",
        start + max(text.find(b"B"), text.find(b"O")) if b"o" in text else start,
    )
