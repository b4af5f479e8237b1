"""Classify a long file by its start, so that a video or a log is not read to its end."""

__lazy_modules__ = ["lifecodec.detection.lists", "lifecodec.segments", "lifecodec.segments.markup"]

from lifecodec.detection import CERTAIN, LIKELY
from lifecodec.detection.detect import detect_binary_format, detect_text_format
from lifecodec.detection.lists import JSON_RLE_KEY, is_json
from lifecodec.detection.magic_lines import get_image_type
from lifecodec.detection.signature import Sample
from lifecodec.errors import Error
from lifecodec.segments import find_segments
from lifecodec.segments.markup import is_html_page
from lifecodec.text.normalization import normalize_text
from lifecodec.text.regex import compile_regex

_HEAD_SIZE = 4096
_CONTROL_BYTES = bytes([*range(8), *range(14, 26), *range(28, 32)])


def is_foreign_binary(head: bytes, is_member: bool = True) -> bool:
    """Return True if the start of `head` is neither text nor a binary pattern format.

    An image is a pattern only if it is not a member of a directory or archive.
    """
    if get_image_type(head):
        return is_member
    head = head[:_HEAD_SIZE]
    if not _has_control_bytes(head) or detect_binary_format(head)[1] >= LIKELY:
        return False
    try:
        text = normalize_text(head)  # decoded UTF-16 has no control bytes
    except Error:
        return False
    return _has_control_bytes(text) and detect_text_format(Sample(text))[1] < CERTAIN


def _has_control_bytes(data: bytes) -> bool:
    return len(data) - len(data.translate(None, _CONTROL_BYTES)) > 16


def may_contain_pattern(prefix: bytes) -> bool:
    """Any HTML page qualifies, since its styles and scripts may be longer than `prefix`."""
    if detect_binary_format(prefix)[1] >= LIKELY:
        return True
    try:
        text = normalize_text(prefix)
    except Error:  # `prefix` ends inside a character
        return True
    if is_json(Sample(text)):
        return bool(compile_regex(JSON_RLE_KEY).search(text))
    if detect_text_format(Sample(text))[1] >= LIKELY or is_html_page(text):
        return True
    return any(segment.confidence >= LIKELY for segment in find_segments(text))
