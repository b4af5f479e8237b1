from lifecodec.formats.records cimport ParseContext, make_record
from lifecodec.text.line_buffer cimport LineBuffer
