from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.shapes.runs cimport Builder, Cursor, Runs
