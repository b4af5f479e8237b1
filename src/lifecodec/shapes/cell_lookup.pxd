from lifecodec.shapes.runs cimport Cursor, Runs
