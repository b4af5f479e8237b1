from lifecodec.formats.rle.body_writer cimport format_body
from lifecodec.shapes.runs cimport Runs
