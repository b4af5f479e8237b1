cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.mixer cimport NODE_PREDICTION, RUN, Mixer, combine_hash
from lifecodec.shapes.runs cimport Builder, Cursor, Runs

cdef long long MAX_EXTENT
cdef int MAX_WINDOW_BITS, LONG_MATCH_LENGTH, DY, ROW_DX, GAP, LENGTH, STATE, UNTESTED, MISS, HIT


@cython.final
cdef class TokenHistory:
    cdef long long[::1] _values
    cdef int[::1] _hashes, _hash_table
    cdef long long count, _mask
    cdef long long[2] distances
    cdef int[2] lengths, miss_histories

    cdef inline long long get_value(self, long long distance, int index) noexcept
    cdef inline void set_value(self, int index, long long value) noexcept
    cdef inline int get_hash(self, long long distance) noexcept
    cdef void append_token(self, int token_hash) noexcept
    cdef void _find_matches(self) noexcept
    cdef inline int _measure_match(self, long long distance) noexcept


@cython.final
cdef class MatchedRunCoder:
    cdef Mixer _mixer
    cdef TokenHistory _history
    cdef long long[4] _token
    cdef long long[5] _last_values, _last_deltas
    cdef int _token_hash, _miss_count, _outcome

    cdef int _code_repeat_flag(self) except -1
    cdef long long _code_field(self, int field, long long low, long long high) except *
    cdef long long _code_literal(self, int field, long long value, long long low, long long high, int rejected) except *
    cdef void _begin_element(self, int element, int key) noexcept
