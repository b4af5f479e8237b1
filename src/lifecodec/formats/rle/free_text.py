"""Free text after an RLE body, which is a comment unless it contains another segment."""

from lifecodec.detection import POSSIBLE
from lifecodec.segments import find_segments
from lifecodec.text.normalization import normalize_text
from lifecodec.text.scans import skip_comments


def is_valid_trailing_text(text: bytes) -> bool:
    """Return True if `text` is read back unchanged, whether or not another pattern follows."""
    if any(segment.confidence >= POSSIBLE for segment in find_segments(text, match_names=False)):
        return False
    segments = find_segments(text + b"x = 1, y = 1\no!\n", match_names=False)
    segment = next((segment for segment in segments if segment.confidence >= POSSIBLE), None)
    if not (segment and segment.is_undelimited and segment.format == "rle"):
        return False
    is_normalized = normalize_text(text) == text and b"\0" not in text
    return is_normalized and skip_comments(text, segment.start) == len(text)
