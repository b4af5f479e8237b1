# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The objects coded so far, each linked to up to 8 neighbours. Object IDs start at 1."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.limits import Limits

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.cells.dictionary import POPULATION, ShapeDictionary
    from lifecodec.formats.pack.cells.symmetry import Symmetry
    from lifecodec.formats.pack.entropy.mixer import combine_hash
    from lifecodec.formats.pack.entropy.table import LazyTable
    from lifecodec.formats.pack.heap import MinHeap
    from lifecodec.shapes.runs import Builder

MAX_COORDINATE = 0x10000000  # the magnitude of a centre's doubled coordinates
MAX_RUNS = 0x2000000
# The fields of an object's record. SHAPE is an oriented ID. A predicted object is its SOURCE,
# translated by (DX, DY). The neighbour list starts with PARENT, and fills the rest of the record.
X, Y, SHAPE, NEXT_IN_TILE, SOURCE, DX, DY, HISTORY, PARENT = range(9)
RECORD_SIZE = 16


class ObjectGraph:
    """Objects from `first_id` on belong to the current pattern, and lower IDs to earlier ones."""

    def __init__(self, shapes: ShapeDictionary) -> None:
        self.shapes = shapes
        self.records = allocate_array("i", 1024)
        self.object_count, self.first_id = 0, 1
        self.symmetry = Symmetry()
        self._tiles = LazyTable(1 << 20)
        self._nearest_keys = allocate_array("q", 8)

    def begin_pattern(self, limits: Limits) -> None:
        self.first_id, self._limits = self.object_count + 1, limits
        self.symmetry.group = 1
        # No pattern that an encoder codes as objects exceeds these budgets.
        self._cell_budget = 32 * min(limits.runs, MAX_RUNS) + 65536
        self._object_budget = 2 * min(limits.runs, MAX_RUNS) + 512
        self._tiles.reset()

    def get_field(self, object_id: cython.int, field: cython.int) -> cython.int:
        return self.records[RECORD_SIZE * object_id + field]

    def set_field(self, object_id: cython.int, field: cython.int, value: cython.int) -> None:
        self.records[RECORD_SIZE * object_id + field] = value

    def find_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int
    ) -> cython.int:
        object_id: cython.int = self._tiles.get_value(_hash_tile(x >> 6, y >> 6))
        while object_id and not (
            self.get_field(object_id, X) == x
            and self.get_field(object_id, Y) == y
            and self.get_field(object_id, SHAPE) == oriented_id
        ):
            object_id = self.get_field(object_id, NEXT_IN_TILE)
        return object_id

    def add_orbit(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int, parent: cython.int
    ) -> cython.int:
        """Add an object and its images under `symmetry`, and return its ID."""
        transform: cython.int
        object_id: cython.int = self._add_object(x, y, oriented_id, parent)
        for transform in range(1, 8):
            if self.symmetry.group >> transform & 1:
                image_x: cython.longlong = self.symmetry.map_x(transform, x, y)
                image_y: cython.longlong = self.symmetry.map_y(transform, x, y)
                image_shape: cython.int = self.shapes.apply_transform(oriented_id, transform)
                if not self.find_object(image_x, image_y, image_shape):
                    self._add_object(image_x, image_y, image_shape, 0)
        return object_id

    def _add_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int, parent: cython.int
    ) -> cython.int:
        """Link the object to `parent`, then to the four nearest objects in the 3 x 3 tiles."""
        i: cython.int
        self._object_budget -= 1
        self._cell_budget -= self.shapes.get_field(oriented_id, POPULATION)
        if self._object_budget < 0 or self._cell_budget < 0:
            self._limits.check_runs(MAX_RUNS)
            raise make_corruption_error()
        if max(abs(x), abs(y)) > MAX_COORDINATE:
            raise make_corruption_error()
        self.object_count += 1
        object_id: cython.int = self.object_count
        if RECORD_SIZE * (object_id + 1) > len(self.records):
            self.records = grow_array(self.records, RECORD_SIZE * object_id)
        for i in range(RECORD_SIZE):
            self.set_field(object_id, i, 0)
        self.set_field(object_id, X, x)
        self.set_field(object_id, Y, y)
        self.set_field(object_id, SHAPE, oriented_id)
        if parent:
            self._add_edge(object_id, parent)
        for i in range(self._find_nearest(x, y)):
            neighbor: cython.int = self._nearest_keys[i] & 0x7FFFFFFF
            if neighbor != parent:
                self._add_edge(object_id, neighbor)
        slot: cython.int = _hash_tile(x >> 6, y >> 6)
        self.set_field(object_id, NEXT_IN_TILE, self._tiles.get_value(slot))
        self._tiles.set_value(slot, object_id)
        return object_id

    def _add_edge(self, object_id: cython.int, neighbor: cython.int) -> None:
        self._append_neighbor(object_id, neighbor)
        self._append_neighbor(neighbor, object_id)

    def _append_neighbor(self, object_id: cython.int, neighbor: cython.int) -> None:
        field: cython.int
        for field in range(PARENT, RECORD_SIZE):
            if not self.get_field(object_id, field):
                self.set_field(object_id, field, neighbor)
                return

    def _find_nearest(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Sort up to four nearest objects into `_nearest_keys`, and return their count."""
        i: cython.int
        j: cython.int
        candidate_count: cython.int = 0
        for j in range(-1, 2):
            for i in range(-1, 2):
                tile_x: cython.longlong = (x >> 6) + i
                tile_y: cython.longlong = (y >> 6) + j
                object_id: cython.int = self._tiles.get_value(_hash_tile(tile_x, tile_y))
                while object_id:
                    dx: cython.longlong = self.get_field(object_id, X) - x
                    dy: cython.longlong = self.get_field(object_id, Y) - y
                    if (x + dx) >> 6 == tile_x and (y + dy) >> 6 == tile_y:
                        key: cython.longlong = (dx * dx + dy * dy) << 31 | object_id
                        rank: cython.int = min(candidate_count, 4)
                        while rank and self._nearest_keys[rank - 1] > key:
                            self._nearest_keys[rank] = self._nearest_keys[rank - 1]
                            rank -= 1
                        self._nearest_keys[rank] = key
                        candidate_count += 1
                    object_id = self.get_field(object_id, NEXT_IN_TILE)
        if candidate_count > 16384:  # so many objects must overlap
            raise make_corruption_error()
        return min(candidate_count, 4)

    def emit_runs(self, builder: Builder) -> None:
        """Add the runs of the current pattern's objects to `builder`, merged in raster order."""
        shapes: ShapeDictionary = self.shapes
        heap: MinHeap = MinHeap()
        object_id: cython.int
        for object_id in range(self.first_id, self.object_count + 1):
            oriented_id: cython.int = self.get_field(object_id, SHAPE)
            left: cython.int = self.get_field(object_id, X) + 1 - shapes.get_width(oriented_id) >> 1
            top: cython.int = self.get_field(object_id, Y) + 1 - shapes.get_height(oriented_id) >> 1
            heap.push_entry(_get_raster_key(left + shapes.find_seed(oriented_id), top), object_id)
        while heap.size:
            object_id = heap.values[0]
            oriented_id = self.get_field(object_id, SHAPE)
            width: cython.int = shapes.get_width(oriented_id)
            height: cython.int = shapes.get_height(oriented_id)
            left = (self.get_field(object_id, X) + 1 - width) >> 1
            top = (self.get_field(object_id, Y) + 1 - height) >> 1
            x: cython.int = (heap.keys[0] & 0x3FFFFFFF) - MAX_COORDINATE - left
            y: cython.int = (heap.keys[0] >> 30) - MAX_COORDINATE - top
            shapes.select_view(oriented_id)
            row: cython.Py_ssize_t = shapes.view_offset + y * shapes.y_stride
            state: cython.int = shapes.cells[row + x * shapes.x_stride]
            start: cython.int = x
            while x < width and shapes.cells[row + x * shapes.x_stride] == state:
                x += 1
            builder.add_run(left + start, top + y, x - start, state)
            while y < height and (x == width or not shapes.cells[row + x * shapes.x_stride]):
                x += 1
                if x >= width:
                    x, y, row = 0, y + 1, row + shapes.y_stride
            if y < height:
                heap.replace_min(_get_raster_key(left + x, top + y), object_id)
            else:
                heap.pop_min()


def _hash_tile(x: cython.longlong, y: cython.longlong) -> cython.int:
    """Return the slot of a tile of 32 x 32 cells. Nearby tiles share a block of the table."""
    return (combine_hash(x >> 3, y >> 2) & 0x7FFF) << 5 | (y & 3) << 3 | x & 7


def _get_raster_key(x: cython.longlong, y: cython.longlong) -> cython.longlong:
    return (y + MAX_COORDINATE) << 30 | (x + MAX_COORDINATE)
