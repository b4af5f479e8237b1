cimport cython

from lifecodec.formats.pack.entropy.mixer cimport combine_hash
from lifecodec.formats.pack.entropy.table cimport LazyTable
from lifecodec.shapes.transforms cimport compose_transforms, invert_transform

cdef int MAX_SIDE, MAX_TOTAL_AREA, OFFSET, WIDTH, HEIGHT, SEED_X, GROUP, CANONICAL_TRANSFORMS, HASH
cdef int NEXT_IN_BUCKET, USAGE_INDEX, POPULATION, RECORD_SIZE


@cython.final
cdef class ShapeDictionary:
    cdef unsigned char[::1] cells
    cdef int[::1] records
    cdef readonly int shape_count
    cdef int builtin_count, x_stride, y_stride
    cdef readonly Py_ssize_t total_area
    cdef Py_ssize_t view_offset
    cdef LazyTable _buckets

    cdef int get_field(self, int oriented_id, int field) noexcept
    cdef int get_width(self, int oriented_id) noexcept
    cdef int get_height(self, int oriented_id) noexcept
    cdef int apply_transform(self, int oriented_id, int transform) noexcept
    cdef void select_view(self, int oriented_id) noexcept
    cdef int find_seed(self, int oriented_id) noexcept
    cdef int compute_group(self, int oriented_id) noexcept
    cdef begin_draft(self, int width, int height)
    cdef int find_draft(self) except? -1
    cdef int commit_draft(self) except? -1
    cdef copy_to_draft(self, ShapeDictionary source, int oriented_id)
    cpdef reset(self)
    cdef bint _equals_draft(self, int oriented_id) noexcept
    cdef int _hash_draft(self) noexcept
