from lifecodec.buffers.sink cimport ByteSink
from lifecodec.shapes.runs cimport Cursor, Runs

cdef bytes format_body(
    bytes header, Runs runs, bint is_multi_state, long long left, long long top, limits
)
