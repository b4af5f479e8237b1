from lifecodec.formats.records cimport ParseContext, make_pattern
from lifecodec.shapes.runs cimport Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer
