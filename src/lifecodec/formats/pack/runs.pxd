cimport cython

from lifecodec.formats.pack.entropy.mixer cimport RUN, Mixer, combine_hash
from lifecodec.shapes.runs cimport Builder, Cursor, Runs

cdef long long MAX_EXTENT


@cython.final
cdef class RunCoder:
    cdef Mixer _mixer
    cdef int _value_hash, _run_hash, _previous_run_hash, _row_hash

    cdef _begin_field(self, int field)
    cdef long long _record_value(self, long long value) noexcept
