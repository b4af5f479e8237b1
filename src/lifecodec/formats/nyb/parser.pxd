from lifecodec.formats.trailer cimport parse_trailer
from lifecodec.formats.nyb.symbol_decoder cimport SymbolDecoder
from lifecodec.formats.records cimport ParseContext, make_record
from lifecodec.shapes.runs cimport Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer
