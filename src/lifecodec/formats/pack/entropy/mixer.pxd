cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.formats.pack.entropy.table cimport LazyTable

cdef int MODE, FIELD, TEXT, SYMMETRY, CENTER, PREDICTION, MORE_OBJECTS, SHAPE_SOURCE, USED_SHAPE
cdef int DICTIONARY_SHAPE, TRANSFORM, SIDE, GAP, OFFSET_CLASS, LATERAL_OFFSET, STATE, RUN, NODE
cdef int NODE_REFERENCE, LEAF, NODE_PREDICTION, CELL, FIRST_CELL_WEIGHT_SET
cdef int FIRST_BIAS_INDEX, COUNTER_COUNT, MAX_WEIGHT, MAX_LOGIT, _NO_GROUP

cdef int combine_hash(long long seed, long long value) noexcept


@cython.final
cdef class Mixer:
    cdef public ArithmeticCoder coder
    cdef readonly LazyTable weights, counters
    cdef public int learning_rate, bias_rate
    cdef int first_secondary_set, _interrupt_countdown, _element, _bias_count, _context_count, _node_group
    cdef int[::1] _counter_keys, _group_offsets
    cdef int[::1] _bias_contexts, _contexts, _counter_offsets, _weight_offsets, _inputs
    cdef int[::1] squash_table, stretch_table, _counter_rates, _count_buckets

    cdef void _build_tables(self) noexcept
    cdef int squash_logit(self, int logit) noexcept
    cdef void begin_element(self, int element) noexcept
    cdef void add_bias(self, long long context) noexcept
    cdef void add_context(self, long long context) noexcept
    cdef int code_flag(self, int bit) except? -1
    cdef int code_symbol(self, int value, int bit_count) except? -1
    cdef long long code_unsigned(self, long long value, long long max_value) except *
    cdef long long code_signed(self, long long value, long long max_value) except *
    cdef int _locate_counters(self, int node_group) except -1
    cdef inline int _get_weight_offset(self, int index) except -1
    cdef int code_bit(self, int bit, int node, int bias_node, int weight_set, int extra_input) except? -1
