cimport cython

from lifecodec.formats.records cimport Record
from lifecodec.text.line_buffer cimport LineBuffer
from lifecodec.text.scans cimport has_only_rle_cells


@cython.final
cdef class RecordFilter:
    cdef LineBuffer _buffer
    cdef object _default_rule, _find_definitions, _on_skip, _on_error
    cdef object _resolver, _corruption, _previous_record, _known_rule, _cells_only_window
    cdef list _skipped_definitions
    cdef bint has_prose, is_page, is_aborted

    cdef bint accept_record(self, Record record) except -1
    cdef bint accept_error(self, error) except -1
    cdef void finish(self) except *
    cdef bint _complete_record(self, Record record) except -1
    cdef bint _has_only_cells(self, Record record) except -1

cdef RecordFilter make_record_filter(
    LineBuffer buffer, str default_rule, find_definitions, on_skip, on_error
)
