"""Select the parser for the text at `pos`. None means that the text must be segmented first."""

__lazy_modules__ = [
    "lifecodec.detection.lists",
    "lifecodec.detection.unsupported",
    "lifecodec.segments",
]

import re

from lifecodec.detection import LIKELY, NONE, POSSIBLE, Confidence
from lifecodec.detection.detect import Detection, detect_binary_format, detect_text_format
from lifecodec.detection.detectors import PATTERN_EXTENSIONS
from lifecodec.detection.lists import is_json
from lifecodec.detection.signature import Sample
from lifecodec.detection.unsupported import DRIFTER_ROW, describe_unsupported_format, find_line
from lifecodec.errors import Error, UnknownFormatError
from lifecodec.formats.registry import get_format
from lifecodec.segments import find_first_segment
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

# The window has all the rows of a sample, unless they are long.
_SAMPLE_SIZE = 4096
# Text that is a valid pattern is treated as a page only if markup follows within this distance.
_MAX_MARKUP_DISTANCE = 2**12
# Longer text before the first pattern is a log, and not that pattern's comments.
_MAX_LEADING_PROSE_SIZE = 2**20


def select_initial_format(
    buffer: LineBuffer, extension: str, explicit_format: str | None, min_confidence: Confidence
) -> str | None:
    """At the start of an input, the binary formats are candidates too."""
    binary_extension = extension
    if explicit_format is not None:
        format = get_format(explicit_format)
        if format.detector.load_signature().score_text is None:
            return explicit_format
        binary_extension = format.extensions[0]
    binary_format, confidence = detect_binary_format(buffer.head, binary_extension)
    if binary_format == "image" and extension in PATTERN_EXTENSIONS and not explicit_format:
        message = f"expected a {extension} file, got an image"
        raise UnknownFormatError(message).attach_location(None, 1, 1)
    if confidence >= LIKELY:
        return explicit_format or binary_format
    return select_text_format(buffer, extension, explicit_format, min_confidence)


def select_text_format(
    buffer: LineBuffer, extension: str, explicit_format: str | None, min_confidence: Confidence
) -> str | None:
    best_format, confidence = _detect_at_position(buffer, extension, explicit_format)
    if explicit_format is None and (confidence < LIKELY or best_format == "cells"):
        _reject_drifter_grid(buffer, extension)
    if confidence >= LIKELY:
        return explicit_format or best_format
    if explicit_format is None and is_json(Sample(buffer.data, buffer.pos)):
        return "json"
    is_valid = confidence >= max(min_confidence, POSSIBLE)
    rows = Sample(buffer.data, buffer.pos).rows
    if is_valid and len(rows) < 2:
        if explicit_format is None and rows and compile_regex(r"[Oo]+\.").fullmatch(rows[0]):
            message = "this row is valid as both sof and cells (plaintext)"
            hint = "specify the format, as with --from"
            raise buffer.make_error(f"{message}; {hint}", buffer.find_first_row())
        return explicit_format or best_format
    if explicit_format or is_valid:
        segment = find_first_segment(buffer, extension, True, _MAX_MARKUP_DISTANCE)
        is_page = segment and not segment.is_undelimited and not (segment.is_inline and is_valid)
        return None if is_page else explicit_format or best_format
    return _select_format_after_prose(buffer, extension, best_format)


def _select_format_after_prose(
    buffer: LineBuffer, extension: str, best_format: str | None
) -> str | None:
    """RLE keeps the text above a header as comments. In other files it is an error to report."""
    segment = find_first_segment(buffer, extension, False, _MAX_LEADING_PROSE_SIZE)
    if segment is None or not segment.is_undelimited:
        return None
    comments = Sample(buffer.data, buffer.pos).comments
    is_pattern_file = extension in PATTERN_EXTENSIONS or re.match(rb"!(?!\[)|#[A-Z]", comments)
    has_header = segment.format == "rle" and b"=" in Sample(segment.text + b"\n").first_row
    is_accepted = has_header or is_pattern_file or segment.format == best_format
    return segment.format if is_accepted else None


def select_fallback_format(
    buffer: LineBuffer, extension: str, explicit_format: str | None, min_confidence: Confidence
) -> str:
    """For text with no segments: the closest format's parser reads it, or gives the best error."""
    best_format, confidence = max(
        detect_binary_format(buffer.head, extension),
        _detect_at_position(buffer, extension, None),
        key=lambda detection: detection[1],
    )
    message = "not a known pattern format"
    if not buffer.data.strip():
        message = "the input is empty"
    elif explicit_format is not None:
        return explicit_format
    elif confidence < POSSIBLE and (error := _make_unsupported_error(buffer, extension)):
        raise error
    elif best_format is not None and confidence >= min_confidence:
        return best_format
    elif b"\0" in buffer.data[:_SAMPLE_SIZE]:
        message += "; it is binary, or UTF-16 with no byte-order mark, which must be saved as UTF-8"
    elif buffer.data.startswith(b"\x1b["):
        message += "; the text starts with a terminal escape sequence"
    raise UnknownFormatError(message).attach_location(None, 1, 1)


def _reject_drifter_grid(buffer: LineBuffer, extension: str) -> None:
    """Some rows of such a grid are valid plaintext, and would be read without the others."""
    if not compile_regex(r"[.o,],[.o,\n]|,,?[.o]{2}").search(
        buffer.data, buffer.pos, buffer.pos + _SAMPLE_SIZE
    ):
        return
    if find_line(Sample(buffer.data, buffer.pos), DRIFTER_ROW) is not None:
        segment = find_first_segment(buffer, extension, True, _MAX_MARKUP_DISTANCE)
        is_grid = segment is None or (segment.format == "cells" and segment.is_undelimited)
        if is_grid and (error := _make_unsupported_error(buffer, extension)):
            raise error


def _make_unsupported_error(buffer: LineBuffer, extension: str) -> Error | None:
    result = describe_unsupported_format(Sample(buffer.data, buffer.pos, extension))
    return result and buffer.attach_position(UnknownFormatError(result[0]), result[1])


def _detect_at_position(
    buffer: LineBuffer, extension: str, explicit_format: str | None
) -> Detection:
    if not buffer.has_data():
        return None, NONE
    buffer.read_ahead(_SAMPLE_SIZE)
    buffer.find_first_row()
    if explicit_format is None:
        return detect_text_format(Sample(buffer.data, buffer.pos, extension))
    format = get_format(explicit_format)
    sample = Sample(buffer.data, buffer.pos, format.extensions[0])
    return detect_text_format(sample, [format.detector.format])
