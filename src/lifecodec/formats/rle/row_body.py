"""Parse an RLE body that is a field in a row of a list."""

import cython

from lifecodec.errors import TruncatedError
from lifecodec.formats.rle.validation import ZERO_COUNT, validate_body
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.rle.scanner import find_zero_count, scan_cells


def read_row_body(buffer: LineBuffer, builder: Builder, rule: str) -> Runs:
    """Read from `pos` past the `!`, which must be in the same line."""
    start: cython.Py_ssize_t = buffer.pos
    line_end: cython.Py_ssize_t = buffer.find_line_end()
    body_end: cython.Py_ssize_t = buffer.data.find(b"!", buffer.pos, line_end)
    if body_end < 0:
        error = TruncatedError("the cells have no final '!'; the row may be truncated")
        raise buffer.attach_position(error, line_end)
    scan_cells(buffer, builder)
    if buffer.pos != body_end:
        raise buffer.make_character_error(buffer.pos, "in cell data")
    buffer.pos += 1
    if (offset := find_zero_count(buffer.data, start, buffer.pos)) >= 0:
        raise buffer.make_error(ZERO_COUNT, offset)
    runs: Runs = builder.finish()
    if runs.max_state > 1:
        validate_body(buffer, start, builder, runs, (0, 0, rule), True)
    return runs
