cimport cython

cimport lifecodec.formats.pack.cells.cell_buffer as cell_buffer
from lifecodec.buffers.bits cimport bit_count, bit_length
from lifecodec.formats.pack.cells.cell_buffer cimport KNOWN, LIVE, STRIDE, CellBuffer
from lifecodec.formats.pack.cells.dictionary cimport MAX_SIDE, ShapeDictionary
from lifecodec.formats.pack.cells.matches cimport CellMatchFinder
from lifecodec.formats.pack.cells.network cimport Network
from lifecodec.formats.pack.cells.symmetry cimport Symmetry
from lifecodec.formats.pack.entropy.mixer cimport CELL, FIRST_CELL_WEIGHT_SET, STATE, Mixer, combine_hash
from lifecodec.formats.pack.heap cimport MinHeap

cdef int _MAX_INDEXED_STREAK, _LONG_STREAK, _CONFIDENT_LOGIT, _MATCHED_CELL, _CONFIDENT_CELL
cdef int _FIRST_MATCHED_SET, _CONFIDENT_SET, _FIRST_SECONDARY_SET


@cython.final
cdef class ShapeCoder:
    cdef Mixer _mixer
    cdef ShapeDictionary _shapes
    cdef readonly Network network
    cdef CellBuffer _buffer
    cdef readonly CellMatchFinder match_finder
    cdef Symmetry _symmetry
    cdef MinHeap _queue
    cdef int[::1] _live_cells, _row_min_x, _row_max_x, _row_summaries
    cdef unsigned char[::1] _conflicts
    cdef Py_ssize_t _feature_count, _first_row
    cdef int _live_count, _prefix_hash, _instability, _mean_instability, _mean_error
    cdef int _primary_state, _secondary_state
    cdef public int version
    cdef bint _is_multistate

    cdef begin_pattern(self, bint is_multistate)
    cdef int code_shape(self, ShapeDictionary source, int oriented_id, int context) except? -1
    cdef _code_cell(self, int index, int x, int y, int state)
    cdef int _get_image_index(self, int transform, int x, int y) except? -1
    cdef _set_cell(self, int index, int x, int y, int state)
    cdef int _code_live_flag(self, int index, int x, int y, int bit) except? -1
    cdef int _train_network(self, int logit, int bit) noexcept
    cdef int _hash_wide_window(self, int index) noexcept
    cdef int _hash_window(self, int index, int radius, int seed) noexcept
    cdef _set_images(self, int x, int y, int state)
    cdef inline void _add_feature(self, int value, int cardinality) noexcept
    cdef inline int _get_window(self, int index, int plane) noexcept
    cdef void _build_conflict_tables(self) noexcept
    cdef int _count_conflicts(self, int index) noexcept
    cdef int _get_extent_feature(self, int x, int y) noexcept
    cdef int _get_lookahead_feature(self, int x, int y) except? -1
    cdef int _hash_neighbors(self, int index) noexcept
    cdef int _code_state(self, int index, int state) except? -1
    cdef int _commit_shape(self) except? -1
