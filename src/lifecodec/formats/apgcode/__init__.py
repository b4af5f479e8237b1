"""Catagolue's names for objects, such as `xq4_153`."""

# `parser.py` is compiled, so it gets its lazy imports through these attributes.
__lazy_modules__ = [
    "lifecodec.formats.apgcode.columns",
    "lifecodec.formats.apgcode.layers",
    "lifecodec.formats.apgcode.search_logs",
    "lifecodec.formats.apgcode.serializer",
]

from lifecodec.formats.apgcode.columns import (
    find_count_column,
    interpret_columns,
    parse_headings,
    preserve_columns,
    split_fields,
)
from lifecodec.formats.apgcode.layers import combine_layers
from lifecodec.formats.apgcode.search_logs import ListState
from lifecodec.formats.apgcode.serializer import prefix_with_rule

__all__ = [
    "ListState",
    "combine_layers",
    "find_count_column",
    "interpret_columns",
    "parse_headings",
    "prefix_with_rule",
    "preserve_columns",
    "split_fields",
]
