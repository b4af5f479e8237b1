from lifecodec.formats.records cimport ParseContext, Record, make_pattern
from lifecodec.text.line_buffer cimport LineBuffer, make_buffer
