cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.mixer cimport RUN, Mixer, combine_hash
from lifecodec.shapes.runs cimport Builder, Cursor, Runs

cdef long long MAX_EXTENT
cdef int WINDOW_SIZE, MAX_DISTINCT_TOKENS, MAX_CHAIN_LENGTH


@cython.final
cdef class PhraseParser:
    cdef Runs _runs
    cdef long long[::1] _tokens
    cdef int _token_count
    cdef int[::1] _hash_table
    cdef unsigned short[::1] _token_ids

    cdef Py_ssize_t _measure_match(self, Py_ssize_t start, Py_ssize_t distance) noexcept
    cdef bint _tokenize_runs(self, long long max_token_count) except -1
    cdef inline int _intern_token(self, long long dy, long long dx, long long length, int state) except -1


@cython.final
cdef class PhraseCoder:
    cdef Mixer _mixer
    cdef int[::1] _last_hashes, _older_hashes

    cdef long long _code_field(self, int field, long long value, long long max_value) except *
