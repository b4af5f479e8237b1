from lifecodec.formats.rle.scanner cimport find_zero_count, scan_cells
from lifecodec.shapes.runs cimport Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer

cpdef Runs read_row_body(LineBuffer buffer, Builder builder, str rule)
