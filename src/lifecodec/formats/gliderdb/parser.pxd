from lifecodec.formats.records cimport ParseContext, make_pattern
from lifecodec.formats.rle.row_body cimport read_row_body
from lifecodec.shapes.runs cimport Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer
