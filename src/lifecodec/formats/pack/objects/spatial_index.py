# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Find objects by position: an exact match with a hash table, or the nearest with a k-d tree."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.mixer import combine_hash


class ObjectIndex:
    """`records` holds x, y and oriented ID per object. Object IDs start at 1, in tree order."""

    def __init__(self, records: array[int]) -> None:
        self.records = records
        self.object_count = len(records) // 3 - 1
        self._removal_flags = allocate_array("B", self.object_count + 1)
        self._build_subtree(1, self.object_count + 1, 0)
        self._hash_mask = (2 << bit_length(self.object_count)) - 1
        self._hash_table = allocate_array("i", self._hash_mask + 1)
        i: cython.int
        for i in range(1, self.object_count + 1):
            slot: cython.int = combine_hash(self.records[3 * i], self.records[3 * i + 1])
            while self._hash_table[slot & self._hash_mask]:
                slot = (slot & self._hash_mask) + 1
            self._hash_table[slot & self._hash_mask] = i

    def find_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int
    ) -> cython.int:
        slot: cython.int = combine_hash(x, y) & self._hash_mask
        while self._hash_table[slot]:
            i: cython.Py_ssize_t = 3 * self._hash_table[slot]
            is_at_position: cython.bint = self.records[i] == x and self.records[i + 1] == y
            if is_at_position and self.records[i + 2] == oriented_id:
                return self._hash_table[slot]
            slot = (slot + 1) & self._hash_mask
        return 0

    def remove_object(self, object_id: cython.int) -> None:
        """Exclude `object_id` from `find_nearest`."""
        self._removal_flags[object_id] |= 1

    def find_nearest(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        self._nearest_id = self._min_distance = 0
        self._search_subtree(1, self.object_count + 1, 0, x, y, 0, 0)
        return self._nearest_id

    def _get_sort_key(self, object_id: cython.int, axis: cython.int) -> cython.longlong:
        """The other coordinate breaks ties, so that collinear objects are partitioned too."""
        major_key: cython.longlong = self.records[3 * object_id + axis]
        return (major_key << 30) + self.records[3 * object_id + 1 - axis]

    def _build_subtree(self, start: cython.int, stop: cython.int, axis: cython.int) -> None:
        """Quickselect the median along `axis`, and recurse into both halves."""
        if stop - start < 2:
            return
        median: cython.int = (start + stop) >> 1
        low: cython.int = start
        high: cython.int = stop - 1
        field: cython.int
        while low < high:
            i: cython.int = low + combine_hash(low, high) % (high - low + 1)
            pivot: cython.longlong = self._get_sort_key(i, axis)
            i = low
            j: cython.int = high
            while i <= j:
                while self._get_sort_key(i, axis) < pivot:
                    i += 1
                while self._get_sort_key(j, axis) > pivot:
                    j -= 1
                if i <= j:
                    for field in range(3):
                        value: cython.int = self.records[3 * i + field]
                        self.records[3 * i + field] = self.records[3 * j + field]
                        self.records[3 * j + field] = value
                    i, j = i + 1, j - 1
            if j < median:
                low = i
            if median < i:
                high = j
        self._build_subtree(start, median, 1 - axis)
        self._build_subtree(median + 1, stop, 1 - axis)

    def _search_subtree(
        self,
        start: cython.int,
        stop: cython.int,
        axis: cython.int,
        u: cython.longlong,
        v: cython.longlong,
        min_du: cython.longlong,
        min_dv: cython.longlong,
    ) -> cython.bint:
        """Search a subtree at least (`min_du`, `min_dv`) from (u, v), where u is along `axis`.

        Return True if all its objects are known to be removed. Removal flag 2 caches that.
        """
        median: cython.int = (start + stop) >> 1
        if start == stop or self._removal_flags[median] & 2:
            return True
        if self._nearest_id and min_du * min_du + min_dv * min_dv >= self._min_distance:
            return False
        du: cython.longlong = u - self.records[3 * median + axis]
        dv: cython.longlong = v - self.records[3 * median + 1 - axis]
        is_empty: cython.bint = self._removal_flags[median]
        if not is_empty and (not self._nearest_id or du * du + dv * dv < self._min_distance):
            self._nearest_id, self._min_distance = median, du * du + dv * dv
        if du < 0 or (du == 0 and dv < 0):
            is_empty &= self._search_subtree(start, median, 1 - axis, v, u, min_dv, min_du)
            is_empty &= self._search_subtree(median + 1, stop, 1 - axis, v, u, min_dv, du)
        else:
            is_empty &= self._search_subtree(median + 1, stop, 1 - axis, v, u, min_dv, min_du)
            is_empty &= self._search_subtree(start, median, 1 - axis, v, u, min_dv, du)
        self._removal_flags[median] |= 2 * is_empty
        return is_empty
