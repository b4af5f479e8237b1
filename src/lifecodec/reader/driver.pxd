from lifecodec.buffers.pool cimport ObjectPool
from lifecodec.formats.records cimport Record, make_context
from lifecodec.reader.record_filter cimport RecordFilter, make_record_filter
from lifecodec.shapes.runs cimport Builder
from lifecodec.text.line_buffer cimport LineBuffer, make_buffer
