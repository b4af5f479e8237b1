cimport cython

from lifecodec.shapes.runs cimport Builder

cpdef make_pattern(shape, position, rule, name, author, comments, generation)


@cython.final
cdef class Record:
    cdef public long long line
    cdef public object pattern, format, origin, header_rule

cpdef Record make_record(pattern, long long line)


@cython.final
cdef class ParseContext:
    cdef readonly object limits, extension, default_rule
    cdef readonly bint is_format_explicit, recovers_from_errors
    cdef Builder _builder

    cpdef Builder reset_builder(self)

cpdef ParseContext make_context(
    Builder builder, str extension, str default_rule, bint is_format_explicit,
    bint recovers_from_errors
)
