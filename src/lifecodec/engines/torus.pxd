from lifecodec.shapes.runs cimport Builder, Runs
