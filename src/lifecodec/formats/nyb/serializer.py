"""Serialize nybble RLE: the header, then the shortest body in hexadecimal, base64 or binary."""

from binascii import b2a_base64
from collections.abc import Callable
from io import BytesIO

from lifecodec.formats.nyb.optimizer import encode_symbols, pack_symbols
from lifecodec.formats.trailer import format_trailer
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import compact_rule
from lifecodec.text.comment_fields import escape_rule


def serialize_hex(pattern: Pattern, limits: Limits) -> bytes:
    trailer = format_trailer(pattern, ("rule",))
    return _serialize(b"", pattern, trailer, limits, 1, bytes)


def serialize_base64(pattern: Pattern, limits: Limits) -> bytes:
    trailer = format_trailer(pattern, ("rule",))
    return _serialize(b"", pattern, trailer, limits, 2 / 3, _encode_base64)


def serialize_binary(pattern: Pattern, limits: Limits) -> bytes:
    metadata = format_trailer(pattern, ("rule",))
    return _serialize(metadata and metadata[1:] + b"\n", pattern, b"", limits, 1 / 2, pack_symbols)


def _serialize(
    prefix: bytes,
    pattern: Pattern,
    suffix: bytes,
    limits: Limits,
    bytes_per_symbol: float,
    encode: Callable[[bytes], bytes | bytearray],
) -> bytes:
    """`encode` converts symbols from hexadecimal text to the variant's bytes."""
    output = BytesIO()
    output.write(prefix + _format_header(pattern))
    symbol_count = 0
    pending_symbols = b""

    def add_symbols(symbols: bytes) -> None:
        nonlocal symbol_count, pending_symbols
        symbol_count += len(symbols)
        if pending_symbols:
            # Six symbols are a whole number of bytes in every variant.
            size = -len(pending_symbols) % 6
            pending_symbols, symbols = pending_symbols + symbols[:size], symbols[size:]
            if symbols:
                output.write(encode(pending_symbols))
        pending_symbols = symbols or pending_symbols

    encode_symbols(pattern._runs, limits, bytes_per_symbol, add_symbols)
    limits.check_output(symbol_count * bytes_per_symbol)
    output.write(encode(pending_symbols) + suffix)
    return output.getvalue()


def _encode_base64(symbols: bytes) -> bytes:
    return b2a_base64(pack_symbols(symbols), newline=False)[: (len(symbols) * 4 + 5) // 6]


def _format_header(pattern: Pattern) -> bytes:
    # An unescaped "!" or "(" would be parsed as the start of a trailer.
    rule = escape_rule(compact_rule(pattern.rule), " /!(")
    return f"x{pattern.width}y{pattern.height}r{rule}/".encode()
