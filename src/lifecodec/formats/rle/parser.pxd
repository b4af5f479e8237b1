from lifecodec.detection.rle_header_fast_path cimport find_standard_header_end, parse_standard_header
from lifecodec.formats.records cimport ParseContext, Record, make_pattern, make_record
from lifecodec.formats.rle.scanner cimport find_zero_count, scan_cells
from lifecodec.shapes.runs cimport Builder, Runs
from lifecodec.text.line_buffer cimport LineBuffer
