cimport cython

cimport lifecodec.formats.pack.cells.dictionary as dictionary
from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.cells.cell_buffer cimport KNOWN, SEED_INDEX, STRIDE, CellBuffer
from lifecodec.formats.pack.cells.dictionary cimport ShapeDictionary
from lifecodec.formats.pack.entropy.mixer cimport combine_hash
from lifecodec.formats.pack.entropy.table cimport LazyTable
from lifecodec.shapes.transforms cimport transform_x, transform_y


@cython.final
cdef class CellMatch:
    cdef CellBuffer _buffer
    cdef ShapeDictionary _shapes
    cdef int shape_id, transform, dx, dy, score, hit_streak, _width, _height, _seed_x
    cdef Py_ssize_t _offset

    cdef void set_source(self, int shape_id, int transform, int dx, int dy) noexcept
    cdef bint has_same_source(self, CellMatch match) noexcept
    cdef int predict_state(self, int x, int y) except? -1
    cdef update_score(self, int x, int y)
    cdef inline int _map_x(self, int x, int y) noexcept
    cdef inline int _map_y(self, int x, int y) noexcept
    cdef void record_outcome(self, int predicted_state, int actual_state) noexcept
    cdef int get_confidence(self) noexcept


@cython.final
cdef class CellMatchFinder:
    cdef CellBuffer _buffer
    cdef ShapeDictionary _shapes
    cdef CellMatch primary, secondary, _candidate
    cdef readonly LazyTable hash_table
    cdef int[::1] _window
    cdef int _small_key, _large_key

    cdef index_cell(self, int index)
    cdef find_matches(self, int index, int mirror_axis)
    cdef void _load_window(self, int index) noexcept
    cdef void _compute_keys(self, int transform) noexcept
    cdef _insert_entry(self, int key, int oriented_cell)
    cdef _probe_key(self, int key, int x, int y)
    cdef _evaluate_candidate(self, int x, int y)
    cdef _sort_matches(self)
