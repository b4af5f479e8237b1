from lifecodec.formats.records cimport ParseContext, make_record
from lifecodec.shapes.runs cimport NEXT_ROW, STEP_CAPACITY, Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer
from lifecodec.text.scans cimport is_grid_row
