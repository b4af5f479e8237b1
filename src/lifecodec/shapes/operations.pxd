from lifecodec.shapes.runs cimport Builder, Cursor, Runs

cdef long long MAX_EXTENT
