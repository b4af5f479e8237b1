"""Decode text in an encoding that the user specifies."""

import codecs
from collections.abc import Iterator

from lifecodec.errors import Error, ParseError


def _check_encoding(encoding: str) -> None:
    try:
        "x".encode(encoding)
    except LookupError, ValueError:
        message = (
            f"encoding must name a text encoding, such as cp1251 or shift_jis, got {encoding!r}"
        )
        raise Error(message) from None


def transcode_to_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    _check_encoding(encoding)
    line, column = 1, 1
    try:
        for text in codecs.iterdecode(chunks, encoding):
            line, column = _advance_position(line, column, text)
            yield text.encode(errors="replace")
    except UnicodeDecodeError as error:
        prefix = error.object[: error.start].decode(encoding, "replace")
        message = f"byte 0x{error.object[error.start]:02x} is not valid in encoding {encoding}"
        position = _advance_position(line, column, prefix)
        raise ParseError(message).attach_location(None, *position) from None


def _advance_position(line: int, column: int, text: str) -> tuple[int, int]:
    _, line_end, last_line = text.rpartition("\n")
    return line + text.count("\n"), (1 if line_end else column) + len(last_line)
