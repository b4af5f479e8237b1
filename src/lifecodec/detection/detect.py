"""Compare the start of an input with the signatures."""

from collections.abc import Callable, Sequence
from functools import cache

from lifecodec.detection import CERTAIN, LIKELY, NONE, POSSIBLE, Confidence
from lifecodec.detection.detectors import DETECTORS
from lifecodec.detection.signature import Sample, Signature
from lifecodec.text.regex import compile_regex

type Detection = tuple[str | None, Confidence]
"""The best format, if any, and its confidence."""

_DETECTORS_BY_FORMAT = {detector.format: detector for detector in DETECTORS}


@cache
def load_signatures() -> dict[str, Signature]:
    return {detector.format: detector.load_signature() for detector in DETECTORS}


def get_candidate_formats(extension: str) -> list[str]:
    """Return the formats that use `extension`, or all of them if none does."""
    return [
        detector.format
        for detector in DETECTORS
        if extension in detector.extensions + detector.binary_extensions
    ] or list(_DETECTORS_BY_FORMAT)


def load_prefix_matcher(format: str) -> Callable[[bytes], object]:
    """Return the test for the `fast_path_prefix` of `format`. No other signature is loaded."""
    prefix = _DETECTORS_BY_FORMAT[format].load_signature().fast_path_prefix or "(?!)"
    return prefix if callable(prefix) else compile_regex(prefix).match


def detect_binary_format(head: bytes, extension: str = "") -> Detection:
    for format, signature in load_signatures().items():
        if signature.score_binary and (confidence := signature.score_binary(head, extension)):
            return format, confidence
    return None, NONE


def detect_text_format(sample: Sample, formats: Sequence[str] | None = None) -> Detection:
    """Score `formats`, by default all. The extension promotes `POSSIBLE`, and breaks ties."""
    signatures = load_signatures()
    best_format, best_rank = None, (NONE, False)
    for format in signatures if formats is None else formats:
        score_text = signatures[format].score_text
        if score_text and (confidence := score_text(sample)):
            if confidence == CERTAIN:
                return format, confidence
            is_expected = sample.extension in _DETECTORS_BY_FORMAT[format].extensions
            rank = LIKELY if is_expected and confidence == POSSIBLE else confidence, is_expected
            if rank > best_rank:
                best_format, best_rank = format, rank
    return best_format, best_rank[0]


def detect_format_in_prose(sample: Sample) -> Detection:
    """As `detect_text_format`, but a signature is scored only if its `row_prefix` matches."""
    data, offset, has_comments = sample.data, sample.row_offset, bool(sample.comments)
    formats = []
    for format, signature in load_signatures().items():
        prefix = signature.row_prefix
        if compile_regex(prefix).match(data, offset) if prefix else has_comments:
            formats.append(format)
    return detect_text_format(sample, formats) if formats else (None, NONE)
