"""A template: a file's text, with a directive in place of each body of cells."""

from collections.abc import Callable

from lifecodec.formats.archive.cell_text import MACROCELL
from lifecodec.formats.archive.layout import Layout, parse_directive, render_body
from lifecodec.formats.archive.macrocell_text import render_nodes
from lifecodec.formats.archive.pieces import MAX_PIECE_SIZE
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Runs

DIRECTIVE_DELIMITER = b"\1"
SIZE_PLACEHOLDER = b"\3"
"""Stands for the size in the RLE header of the next body."""


def format_size(layout: Layout, runs: Runs) -> bytes:
    width = layout.left + runs.width + max(layout.padding - 1, 0)
    return b"x = %d, y = %d" % (width, layout.top + runs.height)


def render_template(template: bytes, get_pattern: Callable[[int], Pattern]) -> bytes:
    """`get_pattern` takes the `reference` of each directive in turn."""
    parts, size = template.split(DIRECTIVE_DELIMITER), 0
    for index in range(1, len(parts), 2):
        directive = parse_directive(parts[index])
        pattern = get_pattern(directive.layout.reference)
        if directive.layout.syntax != MACROCELL:
            header_size = format_size(directive.layout, pattern._runs)
            parts[index - 1] = parts[index - 1].replace(SIZE_PLACEHOLDER, header_size, 1)
            parts[index] = render_body(directive, pattern._runs)
        elif isinstance(pattern._shape, Runs):
            raise make_corruption_error()
        else:
            lines = render_nodes(pattern._shape, bool(directive.layout.variant))
            parts[index] = directive.line_separator.join(lines)
        if (size := size + len(parts[index])) > MAX_PIECE_SIZE:
            raise make_corruption_error()
    return b"".join(parts)
