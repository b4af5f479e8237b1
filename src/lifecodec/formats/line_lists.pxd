from lifecodec.text.line_buffer cimport LineBuffer
