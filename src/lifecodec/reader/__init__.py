"""The input driver: containers, text, segments, parser."""

# The compiled modules get their lazy imports through these attributes.
__lazy_modules__ = [
    "lifecodec.reader.boundaries",
    "lifecodec.reader.corruption_filter",
    "lifecodec.reader.format_selection",
    "lifecodec.reader.rule_resolver",
]

from lifecodec.reader.boundaries import find_boundary, skip_to_next_file
from lifecodec.reader.corruption_filter import CorruptionFilter
from lifecodec.reader.format_selection import (
    select_fallback_format,
    select_initial_format,
    select_text_format,
)
from lifecodec.reader.rule_resolver import RuleResolver

__all__ = [
    "CorruptionFilter",
    "RuleResolver",
    "find_boundary",
    "select_fallback_format",
    "select_initial_format",
    "select_text_format",
    "skip_to_next_file",
]
