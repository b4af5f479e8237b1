"""Normalize encodings, line ends and look-alike characters. Line numbers are preserved."""

__lazy_modules__ = ["ftfy"]

import re

from ftfy import guess_bytes

from lifecodec.errors import TruncatedError

# These expressions are compiled on first use: ASCII input needs none of them.
_NON_ASCII_LINE = rb"(?m)^[^\n\x80-\xff]*+[\x80-\xff]"
# Names and comments are preserved. Only the text before them and between them is normalized.
_OUTSIDE_METADATA = r"(?m)^((?:[^!(#\n]++|#CXRLE|#(?![CcDNO]))*+)(?:(\([^!\n]*\))([^!\n]*))?"
# A quoted value of JSON or CSV other than cells, or the name and discoverer of a glider database.
_TEXT_FIELD = (
    r"""((?:(?<=[,\[:]")|(?<=[,:] "))(?![^"]*\$)[^"]*+(?=")"""
    r"|(?<![^\s\ufeff])[^\s\ufeff:][^:]*+:[^:]*+(?=(?::[^:]*+){8}))"
)
_ASCII_REPLACEMENTS = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF], ""),
    **dict.fromkeys([0x2010, 0x2011, 0x2212], "-"),
    0x2026: "...",
}
# DOS's end-of-file character, on its own line or directly after cells. In metadata it is text.
_CTRL_Z = rb"(?m)^((?:[^#!(\n\x1a]++(?:(?<! )!|(?>\([^!\n]*\)))?)?)\x1a[\x1a\0]*"
# The terminator of a C string, which some programs save or copy with the text.
_STRING_TERMINATOR = rb"(?:(?<=\n)|(?<=[\dbo$A-X]!))\0{1,2}\Z"


def normalize_text(data: bytes) -> bytes:
    """Convert complete lines to UTF-8 that ends in LF, the sentinel of the parsers' loops."""
    if not data.isascii():
        # Concatenated files differ in encoding, so each line is decoded separately if possible.
        extent = rb".*\n?" if is_splittable_at_lf(data) else rb"(?s:.*)"
        data = re.sub(_NON_ASCII_LINE + extent, _transcode_to_utf8, data)
    if ord("\r") in data:
        lf_data = data.replace(b"\r\n", b"\n")
        if ord("\r") in lf_data:  # CR CR LF is a Windows line end that was converted twice
            lf_data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data = lf_data
    if 0x1A in data:
        data = re.sub(_CTRL_Z, rb"\1", data)
    if data.endswith(b"\0"):
        data = re.sub(_STRING_TERMINATOR, b"", data)
    return data if data.endswith(b"\n") else data + b"\n"


def is_splittable_at_lf(data: bytes) -> bool:
    """NUL bytes indicate UTF-16, in which an LF byte may be half of a character."""
    return 0 not in data


def _transcode_to_utf8(match: re.Match[bytes]) -> bytes:
    try:
        text = guess_bytes(match[0])[0]
    except UnicodeError as error:
        raise TruncatedError(f"cannot decode corrupt or truncated text: {error}") from None
    text = re.sub(r"\r\r?\n|\r", "\n", text)
    return re.sub(_OUTSIDE_METADATA, _replace_lookalikes, text).encode(errors="replace")


def _replace_lookalikes(match: re.Match[str]) -> str:
    prefix, name, suffix = match.groups("")
    parts = re.split(_TEXT_FIELD, prefix)
    parts[::2] = [part.translate(_ASCII_REPLACEMENTS) for part in parts[::2]]
    return "".join(parts) + name + suffix.translate(_ASCII_REPLACEMENTS)
