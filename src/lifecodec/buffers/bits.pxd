cdef int bit_count(unsigned long long bits) noexcept
cdef int count_trailing_zeros(unsigned long long bits) noexcept
cdef int bit_length(long long value) noexcept
cdef long long count_set_bits(unsigned long long[::1] words, Py_ssize_t word_count) noexcept
