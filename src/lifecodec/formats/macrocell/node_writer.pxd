from lifecodec.buffers.sink cimport ByteSink
