from lifecodec.shapes.nodes cimport NodeTable
from lifecodec.shapes.runs cimport Builder, Cursor, Runs
