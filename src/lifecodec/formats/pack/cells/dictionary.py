# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A dictionary of shapes, each stored once for all its orientations. Shape IDs start at 1.

An oriented ID is 8 * shape ID + the lowest transform that produces the orientation.
"""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.mixer import combine_hash
    from lifecodec.formats.pack.entropy.table import LazyTable
    from lifecodec.shapes.transforms import compose_transforms, invert_transform

MAX_SIDE = 256
MAX_TOTAL_AREA = 0x30000000  # keeps an offset in `cells` within 31 bits
# The fields of a shape's record.
OFFSET, WIDTH, HEIGHT, SEED_X, GROUP, CANONICAL_TRANSFORMS = range(6)
HASH, NEXT_IN_BUCKET, USAGE_INDEX, POPULATION, RECORD_SIZE = range(6, 11)


class ShapeDictionary:
    """To add a shape: `begin_draft`, write its rows to `cells[total_area:]`, `commit_draft`."""

    def __init__(self) -> None:
        self.cells = allocate_array("B", 1024)
        self.records = allocate_array("i", 1024)
        self.shape_count = self.builtin_count = self.total_area = 0
        self._buckets = LazyTable(1 << 18)

    def get_field(self, oriented_id: cython.int, field: cython.int) -> cython.int:
        return self.records[RECORD_SIZE * (oriented_id >> 3) + field]

    def get_width(self, oriented_id: cython.int) -> cython.int:
        return self.get_field(oriented_id, HEIGHT if oriented_id & 4 else WIDTH)

    def get_height(self, oriented_id: cython.int) -> cython.int:
        return self.get_field(oriented_id, WIDTH if oriented_id & 4 else HEIGHT)

    def apply_transform(self, oriented_id: cython.int, transform: cython.int) -> cython.int:
        shift: cython.int = 3 * compose_transforms(transform, oriented_id & 7)
        return oriented_id & -8 | self.get_field(oriented_id, CANONICAL_TRANSFORMS) >> shift & 7

    def select_view(self, oriented_id: cython.int) -> None:
        """Make `cells[view_offset + x * x_stride + y * y_stride]` cell (x, y) of `oriented_id`."""
        row_length: cython.int = self.get_field(oriented_id, WIDTH)
        self.view_offset = self.get_field(oriented_id, OFFSET)
        self.x_stride = row_length if oriented_id & 4 else 1
        self.y_stride = 1 if oriented_id & 4 else row_length
        if oriented_id & 1:
            self.view_offset += self.x_stride * (self.get_width(oriented_id) - 1)
            self.x_stride = -self.x_stride
        if oriented_id & 2:
            self.view_offset += self.y_stride * (self.get_height(oriented_id) - 1)
            self.y_stride = -self.y_stride

    def find_seed(self, oriented_id: cython.int) -> cython.int:
        """Select the view of `oriented_id`, and return the x of its first live cell."""
        self.select_view(oriented_id)
        x: cython.int = 0
        while not self.cells[self.view_offset + x * self.x_stride]:
            x += 1
        return x

    def compute_group(self, oriented_id: cython.int) -> cython.int:
        """Return a bit mask of the transforms under which `oriented_id` is invariant."""
        transform: cython.int
        group: cython.int = 0
        for transform in range(8):
            group |= (self.apply_transform(oriented_id, transform) == oriented_id) << transform
        return group

    def begin_draft(self, width: cython.int, height: cython.int) -> None:
        i: cython.Py_ssize_t
        record: cython.Py_ssize_t = RECORD_SIZE * (self.shape_count + 1)
        if record + RECORD_SIZE > len(self.records):
            self.records = grow_array(self.records, record + RECORD_SIZE)
        if self.total_area + width * height > len(self.cells):
            if self.total_area > MAX_TOTAL_AREA:
                raise MemoryError
            self.cells = grow_array(self.cells, self.total_area + width * height)
        self.records[record + OFFSET] = self.total_area
        self.records[record + WIDTH], self.records[record + HEIGHT] = width, height
        for i in range(self.total_area, self.total_area + width * height):
            self.cells[i] = 0

    def find_draft(self) -> cython.int:
        """Return the oriented ID that equals the draft, or 0."""
        transform: cython.int
        key: cython.int = self._hash_draft()
        shape_id: cython.int = self._buckets.get_value(key & 0x3FFFF)
        while shape_id:
            if self.get_field(8 * shape_id, HASH) == key:
                for transform in range(8):
                    if self._equals_draft(8 * shape_id + transform):
                        return 8 * shape_id + transform
            shape_id = self.get_field(8 * shape_id, NEXT_IN_BUCKET)
        return 0

    def commit_draft(self) -> cython.int:
        """Add the draft, and return its oriented ID."""
        transform: cython.int
        i: cython.Py_ssize_t
        oriented_id: cython.int = 8 * (self.shape_count + 1)
        group: cython.int = 0
        for transform in range(8):
            group |= self._equals_draft(oriented_id + transform) << transform
        canonical_transforms: cython.int = 0
        for transform in range(8):
            candidate: cython.int = 0
            while not group >> compose_transforms(invert_transform(transform), candidate) & 1:
                candidate += 1
            canonical_transforms |= candidate << 3 * transform
        area: cython.int = self.get_width(oriented_id) * self.get_height(oriented_id)
        population: cython.int = 0
        for i in range(self.total_area, self.total_area + area):
            population += self.cells[i] > 0
        key: cython.int = self._hash_draft()
        record: cython.Py_ssize_t = RECORD_SIZE * (self.shape_count + 1)
        self.records[record + SEED_X] = self.find_seed(oriented_id)
        self.records[record + USAGE_INDEX], self.records[record + POPULATION] = 0, population
        self.records[record + GROUP], self.records[record + HASH] = group, key
        self.records[record + CANONICAL_TRANSFORMS] = canonical_transforms
        self.records[record + NEXT_IN_BUCKET] = self._buckets.get_value(key & 0x3FFFF)
        self._buckets.set_value(key & 0x3FFFF, self.shape_count + 1)
        self.shape_count += 1
        self.total_area += area
        return oriented_id

    def copy_to_draft(self, source: ShapeDictionary, oriented_id: cython.int) -> None:
        x: cython.int
        y: cython.int
        width: cython.int = source.get_width(oriented_id)
        self.begin_draft(width, source.get_height(oriented_id))
        source.select_view(oriented_id)
        for y in range(source.get_height(oriented_id)):
            row: cython.Py_ssize_t = source.view_offset + y * source.y_stride
            draft_row: cython.Py_ssize_t = self.total_area + y * width
            for x in range(width):
                self.cells[draft_row + x] = source.cells[row + x * source.x_stride]

    def load_builtin_shapes(self, data: bytes) -> None:
        """Each shape in `data` is a width byte, a height byte, and one byte per cell."""
        offset: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        while offset < len(data):
            self.begin_draft(data[offset], data[offset + 1])
            area: cython.Py_ssize_t = data[offset] * data[offset + 1]
            for i in range(area):
                self.cells[self.total_area + i] = data[offset + 2 + i]
            self.commit_draft()
            offset += 2 + area
        self.builtin_count = self.shape_count

    def reset(self) -> None:
        """Remove all but the built-in shapes."""
        while self.shape_count > self.builtin_count:
            oriented_id: cython.int = 8 * self.shape_count
            bucket: cython.int = self.get_field(oriented_id, HASH) & 0x3FFFF
            self._buckets.set_value(bucket, self.get_field(oriented_id, NEXT_IN_BUCKET))
            self.total_area = self.get_field(oriented_id, OFFSET)
            self.shape_count -= 1

    def _equals_draft(self, oriented_id: cython.int) -> cython.bint:
        x: cython.int
        y: cython.int
        width: cython.int = self.get_width(8 * (self.shape_count + 1))
        height: cython.int = self.get_height(8 * (self.shape_count + 1))
        if self.get_width(oriented_id) != width or self.get_height(oriented_id) != height:
            return False
        self.select_view(oriented_id)
        for y in range(height):
            row: cython.Py_ssize_t = self.view_offset + y * self.y_stride
            draft_row: cython.Py_ssize_t = self.total_area + y * width
            for x in range(width):
                if self.cells[row + x * self.x_stride] != self.cells[draft_row + x]:
                    return False
        return True

    def _hash_draft(self) -> cython.int:
        """Return a hash of the draft that is invariant under every transform."""
        x: cython.int
        y: cython.int
        width: cython.int = self.get_width(8 * (self.shape_count + 1))
        height: cython.int = self.get_height(8 * (self.shape_count + 1))
        digest: cython.longlong = 0
        i: cython.Py_ssize_t = self.total_area
        for y in range(height):
            for x in range(width):
                if self.cells[i]:
                    dx: cython.int = abs(2 * x + 1 - width)
                    dy: cython.int = abs(2 * y + 1 - height)
                    neighbor_count: cython.int = x > 0 and self.cells[i - 1] > 0
                    neighbor_count += x + 1 < width and self.cells[i + 1] > 0
                    neighbor_count += y > 0 and self.cells[i - width] > 0
                    neighbor_count += y + 1 < height and self.cells[i + width] > 0
                    position: cython.int = 256 * min(dx, dy) + max(dx, dy)
                    digest += combine_hash(position, 8 * self.cells[i] + neighbor_count)
                i += 1
        return digest & 0x7FFFFFFF
