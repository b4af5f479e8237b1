from lifecodec.buffers.sink cimport ByteSink
from lifecodec.shapes.runs cimport Builder
