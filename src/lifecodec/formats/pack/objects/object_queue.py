# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The objects that an encoder has not coded yet."""

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.cells.dictionary import POPULATION, ShapeDictionary
    from lifecodec.formats.pack.cells.symmetry import Symmetry
    from lifecodec.formats.pack.entropy.table import LazyTable
    from lifecodec.formats.pack.objects.clusters import Clusters
    from lifecodec.formats.pack.objects.spatial_index import ObjectIndex
    from lifecodec.shapes.runs import Runs
    from lifecodec.shapes.transforms import invert_transform


class ObjectQueue:
    """Has a local dictionary, because the model's holds only shapes that a decoder already has.

    Methods use the model's IDs and coordinates. The selected object is at (x, y). It is `local_id`
    in `local_shapes`, and `oriented_id` in the model's dictionary, or 0 if that lacks it. Both IDs
    are 0 when the queue is empty, as it is in a decoder.
    """

    def __init__(self, shapes: ShapeDictionary) -> None:
        self.local_shapes, self._shapes = ShapeDictionary(), shapes
        self.symmetry = Symmetry()
        self.pending_count = self.x = self.y = self.oriented_id = self.local_id = 0
        self._model_to_local = LazyTable(1 << 22)

    def load_runs(self, runs: Runs) -> bool:
        """Enqueue the objects of `runs` and select the first. Return False for too many shapes."""
        shape_id: cython.int
        self.local_shapes.reset()
        self._model_to_local.reset()
        try:
            records = Clusters(runs).extract_objects(self.local_shapes)
        except MemoryError:
            return False
        if self.local_shapes.shape_count > 1 << 21 or self.local_shapes.total_area > 1 << 29:
            return False
        self._index = ObjectIndex(records)
        self._local_to_model = allocate_array("i", self.local_shapes.shape_count + 1)
        for shape_id in range(1, self.local_shapes.shape_count + 1):
            self._shapes.copy_to_draft(self.local_shapes, 8 * shape_id)
            self.map_ids(8 * shape_id, self._shapes.find_draft())
        self.pending_count, self._origin_x, self._origin_y = self._index.object_count, 0, 0
        self.symmetry.x, self.symmetry.y = runs.width - 1, runs.height - 1
        self.symmetry.group = self._compute_group()
        if self.symmetry.group > 1:
            self.select_nearest(self.symmetry.x, self.symmetry.y)
        else:
            self.select_nearest(0, 0)
        # The model's origin is the centre of the first object, rounded down to a cell.
        self._origin_x, self._origin_y = self.x & -2, self.y & -2
        self.symmetry.x -= self._origin_x
        self.symmetry.y -= self._origin_y
        return True

    def clear(self) -> None:
        """Discard objects that were never coded, since a decoder requires an empty queue."""
        self.pending_count = self.oriented_id = self.local_id = 0

    def count_large_object_cells(self, threshold: cython.int) -> int:
        """Return the total population of the objects with more than `threshold` cells."""
        cell_count: cython.longlong = 0
        object_id: cython.Py_ssize_t
        for object_id in range(1, self._index.object_count + 1):
            local_id: cython.int = self._index.records[3 * object_id + 2]
            population: cython.int = self.local_shapes.get_field(local_id, POPULATION)
            cell_count += population if population > threshold else 0
        return cell_count

    def count_fragment_cells(self) -> int:
        """Return the total population of the objects that are at most 3 cells or one cell thick."""
        cell_count: cython.longlong = 0
        object_id: cython.Py_ssize_t
        for object_id in range(1, self._index.object_count + 1):
            local_id: cython.int = self._index.records[3 * object_id + 2]
            population: cython.int = self.local_shapes.get_field(local_id, POPULATION)
            width: cython.int = self.local_shapes.get_width(local_id)
            is_line: cython.bint = min(width, self.local_shapes.get_height(local_id)) == 1
            cell_count += population if population <= 3 or is_line else 0
        return cell_count

    def select_nearest(self, x: cython.longlong, y: cython.longlong) -> None:
        i: cython.Py_ssize_t = 3 * self._index.find_nearest(x + self._origin_x, y + self._origin_y)
        self.x = self._index.records[i] - self._origin_x
        self.y = self._index.records[i + 1] - self._origin_y
        self.local_id = self._index.records[i + 2]
        base_id: cython.int = self._local_to_model[self.local_id >> 3]
        self.oriented_id = self._shapes.apply_transform(base_id, self.local_id & 7)

    def map_ids(self, local_id: cython.int, oriented_id: cython.int) -> None:
        """Record that `local_id` and the model's `oriented_id` are the same oriented shape."""
        if local_id and oriented_id:
            inverse: cython.int = invert_transform(local_id & 7)
            self._local_to_model[local_id >> 3] = self._shapes.apply_transform(oriented_id, inverse)
            inverse = invert_transform(oriented_id & 7)
            base_id: cython.int = self.local_shapes.apply_transform(local_id, inverse)
            self._model_to_local.set_value(oriented_id >> 3, base_id)

    def find_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int
    ) -> cython.int:
        if not self.pending_count:
            return 0
        base_id: cython.int = self._model_to_local.get_value(oriented_id >> 3)
        local_id: cython.int = self.local_shapes.apply_transform(base_id, oriented_id & 7)
        return self._index.find_object(x + self._origin_x, y + self._origin_y, local_id)

    def remove_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int
    ) -> None:
        if self.pending_count:
            self._index.remove_object(self.find_object(x, y, oriented_id))
            self.pending_count -= 1
            self.oriented_id = self.local_id = 0

    def _compute_group(self) -> cython.int:
        """Return the symmetry group of the objects, about the centre of the bounding box."""
        records: cython.int[::1] = self._index.records
        transform: cython.int
        group: cython.int = 1
        for transform in range(1, 8):
            i: cython.Py_ssize_t = 3 * self._index.object_count
            while i and self._index.find_object(
                self.symmetry.map_x(transform, records[i], records[i + 1]),
                self.symmetry.map_y(transform, records[i], records[i + 1]),
                self.local_shapes.apply_transform(records[i + 2], transform),
            ):
                i -= 3
            group |= (i == 0) << transform
        return group
