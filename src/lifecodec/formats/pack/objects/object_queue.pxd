cimport cython

from lifecodec.formats.pack.cells.dictionary cimport POPULATION, ShapeDictionary
from lifecodec.formats.pack.cells.symmetry cimport Symmetry
from lifecodec.formats.pack.entropy.table cimport LazyTable
from lifecodec.formats.pack.objects.clusters cimport Clusters
from lifecodec.formats.pack.objects.spatial_index cimport ObjectIndex
from lifecodec.shapes.runs cimport Runs
from lifecodec.shapes.transforms cimport invert_transform


@cython.final
cdef class ObjectQueue:
    cdef ShapeDictionary local_shapes, _shapes
    cdef Symmetry symmetry
    cdef int pending_count, x, y, oriented_id, local_id, _origin_x, _origin_y
    cdef ObjectIndex _index
    cdef int[::1] _local_to_model
    cdef LazyTable _model_to_local

    cdef select_nearest(self, long long x, long long y)
    cdef map_ids(self, int local_id, int oriented_id)
    cdef int find_object(self, long long x, long long y, int oriented_id) except? -1
    cdef remove_object(self, long long x, long long y, int oriented_id)
    cdef int _compute_group(self) except? -1
