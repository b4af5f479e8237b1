"""A directive: the layout of a body of cells, and the residual that makes its text exact."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lifecodec.formats.archive.cell_text import (
    COORDINATE_LIST,
    FIRST_PLAINTEXT_SYNTAX,
    MACROCELL,
    MAX_COUNT,
    MULTISTATE_RLE,
    render_cells,
)
from lifecodec.formats.archive.coordinate_lists import render_coordinates
from lifecodec.formats.archive.pieces import MAX_PIECE_SIZE, format_integers, parse_integers
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.shapes.runs import Runs

_FIELD_SEPARATOR = b"\2"


class Layout(NamedTuple):
    syntax: int
    """An index into `ALPHABETS`, `COORDINATE_LIST` or `MACROCELL`."""
    reference: int = 0
    """0 for new cells, or n for the nth last new cells of the block."""
    line_width: int = 0
    """RLE: the maximum line length, or 0 for one line."""
    padding: int = 0
    """0 for none, or 1 plus the number of dead columns that follow the bounding box."""
    variant: int = 0
    """RLE: 1 if a line may end inside a run. Plaintext: the minimum length of a blank row.

    Macrocell: 1 if the nodes of level 3 are bitmaps.
    """
    max_repeat_count: int = 0
    """RLE: a run of up to this length has no count, as in `oo`."""
    left: int = 0
    top: int = 0


class Directive(NamedTuple):
    layout: Layout
    line_separator: bytes
    line_corrections: dict[int, int]
    """RLE: the actual minus the predicted length, by line index."""
    edits: list[tuple[int, int, bytes]]
    """Of the flat text: the number of bytes to copy, the number to skip, and the bytes to add."""


def serialize_directive(directive: Directive) -> bytes:
    corrections, previous_index = [], 0
    for line_index, correction in directive.line_corrections.items():
        corrections += [line_index - previous_index, correction]
        previous_index = line_index
    fields = [format_integers(*directive.layout), directive.line_separator]
    if corrections or directive.edits:
        fields.append(format_integers(*corrections))
    for copy_count, skip_count, insertion in directive.edits:
        fields += [format_integers(copy_count, skip_count), insertion]
    return _FIELD_SEPARATOR.join(fields)


def parse_directive(data: bytes) -> Directive:
    fields = data.split(_FIELD_SEPARATOR)
    fields += [b""] * (len(fields) == 2)
    layout = Layout(*parse_integers(fields[0], len(Layout._fields)))
    is_valid = layout.syntax <= MACROCELL and 0 <= min(layout) <= max(layout) <= MAX_COUNT
    if not is_valid or len(fields) < 3 or len(fields) % 2 == 0 or len(fields[1]) > 16:
        raise make_corruption_error()
    values = parse_integers(fields[2], (fields[2].count(b",") // 2 + 1) * 2)
    corrections, line_index = {}, 0
    for index_delta, correction in zip(values[::2], values[1::2], strict=True):
        corrections[line_index := line_index + index_delta] = correction
    edits = []
    for counts, insertion in zip(fields[3::2], fields[4::2], strict=True):
        copy_count, skip_count = parse_integers(counts, 2)
        if min(copy_count, skip_count) < 0:
            raise make_corruption_error()
        edits.append((copy_count, skip_count, insertion))
    return Directive(layout, fields[1], corrections, edits)


def render_body(directive: Directive, runs: Runs) -> bytes:
    flat_text, parts, offset = render_flat_text(directive.layout, runs), [], 0
    for copy_count, skip_count, insertion in directive.edits:
        parts += [flat_text[offset : offset + copy_count], insertion]
        offset += copy_count + skip_count
    flat_text = b"".join([*parts, flat_text[offset:]])
    if directive.layout.syntax >= FIRST_PLAINTEXT_SYNTAX:
        return flat_text.replace(b"$", directive.line_separator)
    predict_end, offset = make_line_predictor(directive.layout, flat_text), 0
    lines: list[bytes] = []
    get_correction = directive.line_corrections.get
    while offset < len(flat_text):
        end = predict_end(offset) + get_correction(len(lines), 0)
        if end <= offset:
            raise make_corruption_error()
        lines.append(flat_text[offset:end])
        offset = end
    return directive.line_separator.join(lines)


def render_flat_text(layout: Layout, runs: Runs) -> bytes:
    if layout.syntax == COORDINATE_LIST:
        return render_coordinates(runs, layout.left, layout.top)
    row_width = layout.padding and layout.left + runs.width + layout.padding - 1
    blank_row_width = max(row_width, layout.variant)
    is_plaintext = layout.syntax >= FIRST_PLAINTEXT_SYNTAX
    max_repeat_count = 2**62 if is_plaintext else layout.max_repeat_count
    geometry = layout.left, layout.top, row_width, blank_row_width
    return render_cells(runs, layout.syntax, *geometry, max_repeat_count, MAX_PIECE_SIZE)


def make_line_predictor(layout: Layout, flat_text: bytes) -> Callable[[int], int]:
    """Return a function from the offset of an RLE line to its predicted end."""
    size = len(flat_text)
    width = layout.line_width or size
    # The match ends after a run, and includes one more byte.
    run_end = rb"([^0-9p-y])" if layout.syntax == MULTISTATE_RLE else rb"([^0-9])"
    match_runs = re.compile(rb"(?s).*%b(?!\1)." % run_end).match

    def predict_end(offset: int) -> int:
        end = offset + width
        if end >= size:
            return size
        match = not layout.variant and match_runs(flat_text, offset, end + 1)
        return match.end() - 1 if match else end

    return predict_end
