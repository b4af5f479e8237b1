cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.entropy.coder cimport ArithmeticCoder
from lifecodec.formats.pack.entropy.mixer cimport Mixer
from lifecodec.formats.pack.grid.matches cimport GridMatch, GridMatchFinder
from lifecodec.formats.pack.grid.predictor cimport StatePredictor
from lifecodec.formats.pack.grid.tile_grid cimport HASH_MULTIPLIER, UINT64_MASK, TileGrid
from lifecodec.shapes.runs cimport Builder, Cursor, Runs

cdef int MAX_SPAN, LONG_RUN_STEP_COUNT


@cython.final
cdef class GridCoder:
    cdef ArithmeticCoder _coder
    cdef TileGrid _grid
    cdef GridMatchFinder _finder
    cdef StatePredictor _predictor
    cdef Cursor _cursor
    cdef Builder _builder
    cdef bint _has_matches, _is_extended
    cdef int _fast_path_threshold, _run_state, _run_length, _run_step_count, _hash_index
    cdef int _step_count, _block_index, _block_size, _input_state, _input_length
    cdef long long _run_budget, _cell_budget
    cdef unsigned long long[32] _prefix_hashes
    cdef unsigned long long[17] _multiplier_powers
    cdef int[64] _hit_probabilities, _update_counts
    cdef int[2] _run_ends_above

    cdef bint _code_fast_path(self) except -1
    cdef int _code_full_step(self) except -1
    cdef inline GridMatch _get_best_match(self)
    cdef void _record_outcome(self, int state, bint is_edge) noexcept
    cdef int _measure_uniform_span(self) noexcept
    cdef int _select_span(self) except? -1
    cdef int _limit_span(self, GridMatch match, int span) noexcept
    cdef int _code_span(self, int span) except -1
    cdef int _predict_length(self, GridMatch match, int span) noexcept
    cdef int _compute_contexts(self) except -1
    cdef void _compute_extended_contexts(self, unsigned long long run) noexcept
    cdef void _set_match_input(self, int index, GridMatch match) noexcept
    cdef inline unsigned long long _hash_window(self, int left, int right, int top) noexcept
    cdef inline unsigned long long _hash_runs(self, int run_count, unsigned long long suffix) noexcept
    cdef int _append_cells(self, int length, int state) except -1
    cdef int _end_run(self, bint ends_row) except -1
    cdef void _peek_input(self) noexcept
