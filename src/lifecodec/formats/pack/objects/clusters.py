# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Split runs into objects. An object is an oriented shape at a centre, in doubled coordinates."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.union_find import UnionFind
    from lifecodec.formats.pack.cells.dictionary import MAX_SIDE, ShapeDictionary
    from lifecodec.shapes.runs import Cursor, Runs

# A segment is up to 128 cells of a run. It is identified by the offset of its record of 8 fields.
# The first segment of a cluster is its root, and holds its bounding box.
X, Y, LENGTH, STATE, NEXT_SEGMENT, LEFT, RIGHT, BOTTOM = range(8)


class Clusters:
    """Merges cells within distance 2, unless the bounding box would exceed `MAX_SIDE`."""

    def __init__(self, runs: Runs) -> None:
        self._segments = allocate_array("i", 8 * (runs.count + runs.population // 128 + 1))
        self._sets = UnionFind(len(self._segments) >> 3)
        self._segments_end = self._previous_row = self._second_previous_row = 0
        self._current_root = self._cluster_count = 0
        cursor: Cursor = Cursor(runs)
        i: cython.int
        while block_size := cursor.read_block():
            for i in range(block_size):
                x: cython.int = cursor.xs[i]
                run_end: cython.int = x + cursor.lengths[i]
                while x < run_end:
                    self._add_segment(x, cursor.ys[i], min(run_end - x, 128), cursor.states[i])
                    x += 128

    def _add_segment(
        self, x: cython.int, y: cython.int, length: cython.int, state: cython.int
    ) -> None:
        segment: cython.Py_ssize_t = self._segments_end
        self._segments[segment + X] = self._segments[segment + LEFT] = x
        self._segments[segment + Y] = self._segments[segment + BOTTOM] = y
        self._segments[segment + LENGTH], self._segments[segment + STATE] = length, state
        self._segments[segment + NEXT_SEGMENT] = self._current_root = segment
        self._segments[segment + RIGHT] = x + length
        self._segments_end += 8
        self._cluster_count += 1
        self._second_previous_row = self._merge_with_row(self._second_previous_row, y - 2, segment)
        self._previous_row = self._merge_with_row(self._previous_row, y - 1, segment)
        self._merge_with_row(max(segment - 16, 0), y, segment)

    def _merge_with_row(
        self, start: cython.Py_ssize_t, y: cython.int, segment: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Merge `segment` with its neighbours in row `y` from `start` on, and return the first."""
        left: cython.int = self._segments[segment + X] - 1
        right: cython.int = left + self._segments[segment + LENGTH] + 2
        while self._segments[start + Y] < y or (
            self._segments[start + Y] == y
            and self._segments[start + X] + self._segments[start + LENGTH] < left
        ):
            start += 8
        i: cython.Py_ssize_t = start
        while i < segment and self._segments[i + Y] == y and self._segments[i + X] <= right:
            root: cython.Py_ssize_t = 8 * self._sets.find_root(i >> 3)
            if root != self._current_root:
                self._merge_clusters(min(root, self._current_root), max(root, self._current_root))
            i += 8
        return start

    def _merge_clusters(self, root: cython.Py_ssize_t, child: cython.Py_ssize_t) -> None:
        left: cython.int = min(self._segments[root + LEFT], self._segments[child + LEFT])
        right: cython.int = max(self._segments[root + RIGHT], self._segments[child + RIGHT])
        bottom: cython.int = max(self._segments[root + BOTTOM], self._segments[child + BOTTOM])
        if right - left <= MAX_SIDE and bottom - self._segments[root + Y] < MAX_SIDE:
            self._segments[root + LEFT], self._segments[root + RIGHT] = left, right
            self._segments[root + BOTTOM] = bottom
            self._sets.parents[child >> 3], self._current_root = root >> 3, root
            # The segments of a cluster form a circular list. One swap splices two lists.
            successor: cython.int = self._segments[root + NEXT_SEGMENT]
            self._segments[root + NEXT_SEGMENT] = self._segments[child + NEXT_SEGMENT]
            self._segments[child + NEXT_SEGMENT] = successor
            self._cluster_count -= 1

    def extract_objects(self, shapes: ShapeDictionary) -> array[int]:
        """Return three zeros, then x, y and oriented ID per cluster. New shapes go to `shapes`."""
        objects = allocate_array("i", 3 * self._cluster_count + 3)
        records: cython.int[::1] = objects
        record: cython.Py_ssize_t = 0
        root: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for root in range(0, self._segments_end, 8):
            if self._sets.parents[root >> 3] != root >> 3:
                continue
            left: cython.int = self._segments[root + LEFT]
            top: cython.int = self._segments[root + Y]
            width: cython.int = self._segments[root + RIGHT] - left
            height: cython.int = self._segments[root + BOTTOM] - top + 1
            shapes.begin_draft(width, height)
            segment: cython.Py_ssize_t = root
            while True:
                start: cython.Py_ssize_t = shapes.total_area + self._segments[segment + X] - left
                start += width * (self._segments[segment + Y] - top)
                for i in range(start, start + self._segments[segment + LENGTH]):
                    shapes.cells[i] = self._segments[segment + STATE]
                segment = self._segments[segment + NEXT_SEGMENT]
                if segment == root:
                    break
            record += 3
            records[record], records[record + 1] = 2 * left + width - 1, 2 * top + height - 1
            records[record + 2] = shapes.find_draft() or shapes.commit_draft()
        return objects
