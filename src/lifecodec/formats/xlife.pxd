from lifecodec.formats.records cimport ParseContext, make_record
from lifecodec.shapes.coordinate_builder cimport UnsortedWords
from lifecodec.shapes.runs cimport Builder
from lifecodec.text.line_buffer cimport LineBuffer
from lifecodec.text.scans cimport is_grid_row

cdef long long MAX_EXTENT
