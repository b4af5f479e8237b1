from lifecodec.shapes.runs cimport STEP_CAPACITY, NEXT_ROW, Builder, Cursor, Runs
