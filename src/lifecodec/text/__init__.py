"""Decoding, normalization, the line buffer and comment syntax."""

# `line_buffer.py` is compiled, so it gets its lazy imports through these attributes.
__lazy_modules__ = ["lifecodec.text.corruption"]

from lifecodec.text.corruption import CorruptRange, find_corrupt_offsets

__all__ = ["CorruptRange", "find_corrupt_offsets"]
