"""Run-length encoding as Golly and LifeWiki use it."""

# `parser.py` is compiled, so it gets its lazy imports through these attributes.
__lazy_modules__ = ["lifecodec.formats.rle.recovery"]

from lifecodec.formats.rle.recovery import find_corrupt_line, skip_entry

__all__ = ["find_corrupt_line", "skip_entry"]
