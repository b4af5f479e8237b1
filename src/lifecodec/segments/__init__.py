"""Find the segments of a page or paste that hold patterns. A well-formed file loads none of it."""

__lazy_modules__ = ["lifecodec.segments.extents", "lifecodec.segments.segmenter"]

from lifecodec.segments.extents import Segment
from lifecodec.segments.segmenter import find_first_segment, find_segments

__all__ = ["Segment", "find_first_segment", "find_segments"]
