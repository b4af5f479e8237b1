from lifecodec.text.line_buffer cimport LineBuffer
from lifecodec.shapes.nodes cimport NodeTable

cdef int MAX_LEVEL
