cimport cython

from lifecodec.formats.archive.text_mixer cimport TextMixer
from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.formats.pack.entropy.mixer cimport combine_hash

cdef int MIN_FLAG_LENGTH, MAX_MATCH_LENGTH, HASH_MASK, LITERAL, FLAG


@cython.final
cdef class TextCoder:
    cdef ArithmeticCoder _coder
    cdef TextMixer _mixer
    cdef unsigned char[::1] _history
    cdef int[::1] _positions, _hashes
    cdef int _size, _match, _match_length, _miss_history, _word, _previous_word, _line
    cdef int _anchor, _local_match, _local_length, _field, _separators

    cdef int _code_byte(self, int byte) except -1
    cdef int _code_flag(self, int bit, int predicted) except -1
    cdef int _code_literal(self, int byte, int predicted, int state) except -1
    cdef int _append_byte(self, int byte) except -1
    cdef void _update_local_match(self, int byte) noexcept
    cdef void _update_match(self, int context) noexcept
    cdef int _measure_match(self, int position) noexcept
