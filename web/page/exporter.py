"""Serialize the selected patterns in one format."""

__lazy_modules__ = ["lifecodec.frontend"]

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from lifecodec import Error, Pattern
from lifecodec.frontend import FORMATS, WRITABLE_FORMATS, Encoder, encode_file
from page.errors import LIMITS, translate_message
from page.protocol import Payload, ProgressCallback

LINK_FORMAT = "pack-text"
# Firefox rejects a URL longer than a megabyte.
_MAX_LINK_LENGTH = 1_000_000


def get_export_order(is_collection: bool) -> list[str]:
    """Return the writable formats: a single pattern's link first, a collection's slow ones last."""
    if not is_collection:
        return sorted(WRITABLE_FORMATS, key=lambda name: name != LINK_FORMAT)
    return sorted(
        WRITABLE_FORMATS, key=lambda name: FORMATS[name].is_periodic_only or "pack" in name
    )


def export_patterns(
    patterns: Sequence[Pattern], format: str, bare: bool, on_progress: ProgressCallback
) -> Payload:
    """Return the bytes of `dumps` for one pattern or of `write` for several, or an `error`."""
    encoder = Encoder(format, LIMITS, bare)
    try:
        if len(patterns) == 1:
            data = encoder.encode(patterns[0]) + encoder.finish()
        else:
            data = b"".join(encode_file(encoder, _encode_chunks(encoder, patterns, on_progress)))
    except Error as error:
        message = error.cause
        if not any(map(can_flatten, patterns)):
            message = message.partition("; --flatten")[0]
        return {"format": format, "error": translate_message(message)}
    dropped_fields = dict.fromkeys(
        field for pattern in patterns for field in encoder.get_dropped_fields(pattern)
    )
    warnings = [f"drops {', '.join(dropped_fields)}"] if dropped_fields else []
    if encoder.format.is_periodic_only and format != "gliderdb":
        warnings.append("chooses its own phase and orientation")
    warnings += dict.fromkeys(filter(None, map(encoder.get_compatibility_warning, patterns)))
    return {
        "format": format,
        "data": data,
        "extension": encoder.format.extensions[0],
        "isBinary": encoder.format.is_binary,
        "needsNewline": encoder.format.is_single_line and len(patterns) == 1,
        "dropsMetadata": bool(dropped_fields),
        "warning": "; ".join(warnings),
        "link": _encode_link(data) if format == LINK_FORMAT else None,
    }


def try_flatten(pattern: Pattern) -> Pattern:
    """Return `pattern.flatten()`, or `pattern` if it has two states or cannot be flattened."""
    try:
        return pattern.flatten() if pattern.max_state > 1 else pattern
    except Error:
        return pattern


def can_flatten(pattern: Pattern) -> bool:
    return try_flatten(pattern) is not pattern


def _encode_chunks(
    encoder: Encoder, patterns: Sequence[Pattern], on_progress: ProgressCallback
) -> Iterator[bytes]:
    total_size = 0
    for pattern_number, pattern in enumerate(patterns, 1):
        try:
            chunk = encoder.add(pattern)
        except Error as error:
            error.cause = f"{pattern.name or f'pattern {pattern_number:,}'}: {error.cause}"
            raise
        LIMITS.check_output(total_size := total_size + len(chunk))
        if pattern_number % 100 == 0:
            on_progress(f"{pattern_number:,} of {len(patterns):,}")
        yield chunk


def _encode_link(text: bytes) -> str | None:
    """Return a URL fragment. Trailing punctuation is escaped, since chats and forums strip it."""
    link = quote(text.removesuffix(b"\n"), safe="")
    link = link[:-1] + f"%{ord(link[-1]):X}" if link[-1] in "._-~" else link
    return link if len(link) <= _MAX_LINK_LENGTH else None
