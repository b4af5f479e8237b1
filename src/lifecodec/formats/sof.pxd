from lifecodec.formats.trailer cimport parse_trailer
from lifecodec.buffers.sink cimport ByteSink
from lifecodec.formats.records cimport ParseContext
from lifecodec.shapes.runs cimport NEXT_ROW, STEP_CAPACITY, Builder, Cursor, Runs
from lifecodec.text.line_buffer cimport LineBuffer
