from lifecodec.buffers.bits cimport count_trailing_zeros
from lifecodec.shapes.coordinate_builder cimport UnsortedWords
from lifecodec.shapes.runs cimport Cursor, Runs
from lifecodec.buffers.sink cimport ByteSink
