"""Parse `pack` files and `pack-text` lines."""

__lazy_modules__ = [
    "lifecodec.formats.line_lists",
    "lifecodec.formats.pack.container",
    "lifecodec.formats.pack.text",
    "lifecodec.formats.trailer",
    "urllib.parse",
]

from urllib.parse import unquote

from lifecodec.detection.strings import PACK_LINK_SUFFIX
from lifecodec.errors import Error
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.pack.checksums import CHECKSUM_MISMATCH, UNSUPPORTED_VERSION
from lifecodec.formats.pack.container import read_container
from lifecodec.formats.pack.text import decode_string, verify_string
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext, make_record
from lifecodec.formats.trailer import parse_trailer
from lifecodec.pattern import Pattern
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

_STRING = r"lp(\d)([\w-]*)"
_WRAPPED_STRING = r"lp(\d)([\w-]*(?:[ \t]*\n[ \t]*(?!lp[123])[\w-]+)*)"


def parse_binary(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    """A record's line is the pattern's number, within its stored file if it has one."""
    number, previous_origin = 0, None
    try:
        for origin, pattern in read_container(buffer.iter_raw_chunks(), context.limits):
            number = number + 1 if origin == previous_origin else 1
            record = make_record(pattern, number)
            record.origin = previous_origin = origin
            yield record
    except Error as error:
        if not number:
            raise
        yield error  # the preceding patterns are intact


def parse_text(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    return parse_lines(buffer, context, _parse_line)


def _parse_line(buffer: LineBuffer, context: ParseContext, _: bool) -> Pattern:
    version, code, length, end = _read_string(buffer)
    if suffix := compile_regex(PACK_LINK_SUFFIX).match(buffer.data, end):
        trailer = unquote(suffix[0]).replace("\r", "").encode()
        buffer.data = buffer.data[:end] + trailer + buffer.data[suffix.end() :]
    pattern = decode_string(version, code, length, context.limits)
    buffer.pos = end + (buffer.data[end] == ord("."))  # the end of a sentence
    return parse_trailer(buffer, pattern._shape, pattern.position, pattern.rule)


def _read_string(buffer: LineBuffer) -> tuple[int, bytes, int, int]:
    """Return the version, the code, its length in characters, and the end of the string."""
    match = compile_regex(_STRING).match(buffer.data, buffer.pos)
    if not match:
        raise buffer.make_error("expected a pack-text string, which starts with 'lp1' to 'lp3'")
    if (version := int(match[1])) not in (1, 2, 3):
        raise buffer.make_error(UNSUPPORTED_VERSION)
    payload = verify_string(version, match[2])
    # Mail clients and terminals wrap long strings. The checksum verifies the joined lines.
    while not payload:
        match = compile_regex(_WRAPPED_STRING).match(buffer.data, buffer.pos)
        assert match is not None
        payload = verify_string(version, b"".join(match[2].split()))
        if not payload and (buffer.data[match.end() :].strip() or not buffer.extend_window()):
            if buffer.data[match.end()] == ord("."):
                advice = "if this is SOF, specify the format, as with --from sof"
                raise buffer.make_error(f"{CHECKSUM_MISMATCH}; {advice}")
            if buffer.data[match.end()] not in b" \t\n(!":
                raise buffer.make_character_error(match.end(), "in a pack-text string")
            raise buffer.make_error(CHECKSUM_MISMATCH)
    return version, *payload, match.end()
