cimport cython

from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.formats.pack.entropy.mixer cimport Mixer
from lifecodec.formats.pack.grid.tile_grid cimport HASH_MULTIPLIER, UINT64_MASK

cdef int FIRST_CONTEXT_INPUT, INPUT_COUNT, FIRST_VOTE_ROW, FIRST_CONFIDENCE_ROW, FIRST_SELECTOR_ROW
cdef int ROW_COUNT, MIN_UPDATE_ERROR, MAX_CANDIDATES
cdef unsigned long long ENTRIES_MASK

cdef unsigned long long _halve_count(unsigned long long entry) noexcept


@cython.final
cdef class StatePredictor:
    cdef unsigned long long[20] contexts, _slots
    cdef int[3] match_values, match_confidences, match_buckets
    cdef int[12] neighbors
    cdef int[27] _slot_indices, _inputs, _weight_indices
    cdef int[3] _counter_indices
    cdef long long[256] _exclusion_times, _usage_times
    cdef int[256] _votes
    cdef int[766] _log_table
    cdef int[23] _voted_states
    cdef Mixer _mixer
    cdef ArithmeticCoder _coder
    cdef int low_error_streak, rate_boost, _max_state, _context_count, _counter_count, _hash_shift
    cdef long long _timestamp, _update_count
    cdef unsigned long long[::1] _hash_table
    cdef unsigned short[::1] _counters
    cdef long long[::1] _weights

    cdef void _build_log_table(self) noexcept
    cdef void load_slots(self, unsigned long long salt) noexcept
    cdef int code_flag(self, int bit, int selector) except -1
    cdef int code_state(self, int state, int west, bint excludes_west, int selector) except -1
    cdef int _select_candidate(self) noexcept
    cdef int _code_uniform(self, int state, int state_count) except -1
    cdef int _code_bit(self, int value, int bit, int bank, int selector) except -1
    cdef void _load_counters(self, int value, int kind, int bank_offset) noexcept
    cdef void _update_counters(self, int bit) noexcept
    cdef void _update_slots(self, unsigned long long value) noexcept
