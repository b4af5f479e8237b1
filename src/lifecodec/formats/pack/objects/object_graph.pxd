cimport cython

from lifecodec.formats.pack.cells.dictionary cimport POPULATION, ShapeDictionary
from lifecodec.formats.pack.cells.symmetry cimport Symmetry
from lifecodec.formats.pack.entropy.mixer cimport combine_hash
from lifecodec.formats.pack.entropy.table cimport LazyTable
from lifecodec.formats.pack.heap cimport MinHeap
from lifecodec.shapes.runs cimport Builder

cdef int MAX_COORDINATE, MAX_RUNS, X, Y, SHAPE, NEXT_IN_TILE, SOURCE, DX, DY, HISTORY, PARENT
cdef int RECORD_SIZE

cdef int _hash_tile(long long x, long long y) noexcept
cdef long long _get_raster_key(long long x, long long y) noexcept


@cython.final
cdef class ObjectGraph:
    cdef ShapeDictionary shapes
    cdef int[::1] records
    cdef readonly int object_count
    cdef int first_id
    cdef Symmetry symmetry
    cdef object _limits
    cdef long long _cell_budget, _object_budget
    cdef LazyTable _tiles
    cdef long long[::1] _nearest_keys

    cdef begin_pattern(self, limits)
    cdef int get_field(self, int object_id, int field) noexcept
    cdef void set_field(self, int object_id, int field, int value) noexcept
    cdef int find_object(self, long long x, long long y, int oriented_id) except? -1
    cdef int add_orbit(self, long long x, long long y, int oriented_id, int parent) except? -1
    cdef int _add_object(self, long long x, long long y, int oriented_id, int parent) except? -1
    cdef _add_edge(self, int object_id, int neighbor)
    cdef _append_neighbor(self, int object_id, int neighbor)
    cdef int _find_nearest(self, long long x, long long y) except? -1
