from lifecodec.formats.records cimport ParseContext, make_record
from lifecodec.shapes.runs cimport Builder
from lifecodec.text.line_buffer cimport LineBuffer
