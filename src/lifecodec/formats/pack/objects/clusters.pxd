cimport cython

from lifecodec.buffers.union_find cimport UnionFind
from lifecodec.formats.pack.cells.dictionary cimport MAX_SIDE, ShapeDictionary
from lifecodec.shapes.runs cimport Cursor, Runs

cdef int X, Y, LENGTH, STATE, NEXT_SEGMENT, LEFT, RIGHT, BOTTOM


@cython.final
cdef class Clusters:
    cdef int[::1] _segments
    cdef UnionFind _sets
    cdef Py_ssize_t _segments_end, _previous_row, _second_previous_row, _current_root
    cdef int _cluster_count

    cdef _add_segment(self, int x, int y, int length, int state)
    cdef Py_ssize_t _merge_with_row(self, Py_ssize_t start, int y, Py_ssize_t segment) noexcept
    cdef void _merge_clusters(self, Py_ssize_t root, Py_ssize_t child) noexcept
    cdef extract_objects(self, ShapeDictionary shapes)
