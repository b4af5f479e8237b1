from lifecodec.formats.records cimport make_pattern
from lifecodec.text.line_buffer cimport LineBuffer

cpdef parse_trailer(LineBuffer buffer, shape, position, str rule)
