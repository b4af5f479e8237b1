# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a literal, an object that no match predicted: its shape, transform and relative position."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.cells.dictionary import RECORD_SIZE, USAGE_INDEX, ShapeDictionary
    from lifecodec.formats.pack.cells.shape_coder import ShapeCoder
    from lifecodec.formats.pack.entropy import mixer as elements
    from lifecodec.formats.pack.entropy.mixer import Mixer, combine_hash
    from lifecodec.formats.pack.objects import object_graph
    from lifecodec.formats.pack.objects.object_graph import PARENT, SHAPE, ObjectGraph, X, Y
    from lifecodec.formats.pack.objects.object_queue import ObjectQueue

# The source of a shape: used in this pattern, built in, new, or used in an earlier pattern.
FROM_PATTERN, FROM_PRIOR, FROM_CELLS, FROM_COLLECTION = range(4)


class LiteralCoder:
    def __init__(self, mixer: Mixer, graph: ObjectGraph, shape_coder: ShapeCoder) -> None:
        self._mixer, self._shapes = mixer, graph.shapes
        self._graph, self._shape_coder = graph, shape_coder
        self._used_shapes = allocate_array("i", 64)  # of this pattern, in order of first use

    def begin_pattern(self, is_multistate: cython.bint) -> None:
        self._shape_coder.begin_pattern(is_multistate)
        self._used_count = self._source_history = self._gap_history = self._last_direction = 0
        # The number of earlier objects identifies the pattern.
        self._pattern_id = self._scanned_count = self._graph.object_count

    def _record_usage(self, oriented_id: cython.int) -> None:
        if not self._is_used(oriented_id):
            if self._used_count == len(self._used_shapes):
                self._used_shapes = grow_array(self._used_shapes, self._used_count)
            self._used_shapes[self._used_count] = oriented_id >> 3
            self._shapes.records[RECORD_SIZE * (oriented_id >> 3) + USAGE_INDEX] = self._used_count
            self._used_count += 1

    def _is_used(self, oriented_id: cython.int) -> cython.bint:
        index: cython.int = self._shapes.get_field(oriented_id, USAGE_INDEX)
        return index < self._used_count and self._used_shapes[index] == oriented_id >> 3

    def begin_literal(self, anchor: cython.int, miss_hash: cython.int) -> None:
        """Set the reference object `anchor`. `miss_hash` identifies its failed prediction."""
        graph: ObjectGraph = self._graph
        parent: cython.int = graph.get_field(anchor, PARENT)
        grandparent: cython.int = graph.get_field(parent, PARENT)
        while self._scanned_count < graph.object_count:
            self._scanned_count += 1
            self._record_usage(graph.get_field(self._scanned_count, SHAPE))
        self._anchor, self._miss_hash = anchor, miss_hash
        self._anchor_shape = graph.get_field(anchor, SHAPE)
        self._edge_hash = combine_hash(self._anchor_shape, self._hash_edge(parent, anchor))
        self._path_hash = combine_hash(self._edge_hash, self._hash_edge(grandparent, parent))

    def _hash_edge(self, parent: cython.int, child: cython.int) -> cython.int:
        graph: ObjectGraph = self._graph
        dx: cython.int = graph.get_field(child, X) - graph.get_field(parent, X)
        dy: cython.int = graph.get_field(child, Y) - graph.get_field(parent, Y)
        return combine_hash(combine_hash(dx, dy), graph.get_field(parent, SHAPE))

    def code_shape(self, queue: ObjectQueue, context: cython.int) -> cython.int:
        """Code the shape of the selected object in `queue`, and return its oriented ID."""
        mixer: Mixer = self._mixer
        shapes: ShapeDictionary = self._shapes
        oriented_id: cython.int = queue.oriented_id
        shape_id: cython.int = oriented_id >> 3
        source: cython.int = FROM_CELLS
        if oriented_id and self._is_used(oriented_id):
            source = FROM_PATTERN
        elif oriented_id:
            source = FROM_PRIOR if shape_id <= shapes.builtin_count else FROM_COLLECTION
        object_count: cython.int = self._graph.object_count - self._pattern_id
        self._begin_element(elements.SHAPE_SOURCE, 0)
        mixer.add_bias(self._source_history & 63)
        mixer.add_bias(16 * min(self._used_count, 15) + min(bit_length(object_count), 15))
        mixer.add_bias(shapes.shape_count > shapes.builtin_count + self._used_count)
        mixer.add_context(self._source_history & 15)
        source = mixer.code_unsigned(source, 3 if self._pattern_id else 2)
        self._source_history = (self._source_history << 2 | source + 1 & 3) & 255
        if source == FROM_CELLS:
            oriented_id = self._shape_coder.code_shape(queue.local_shapes, queue.local_id, context)
            queue.map_ids(queue.local_id, oriented_id)
            return oriented_id
        if source == FROM_PATTERN:
            anchor_index: cython.int = shapes.get_field(self._anchor_shape, USAGE_INDEX)
            self._begin_element(elements.USED_SHAPE, self._pattern_id)
            mixer.add_bias(min(self._used_count, 16))
            mixer.add_bias(combine_hash(min(self._used_count, 8), min(anchor_index, 8)))
            index: cython.longlong = shapes.get_field(oriented_id, USAGE_INDEX)
            index = mixer.code_unsigned(index, self._used_count - 1)
            shape_id = self._used_shapes[index]
        elif source == FROM_PRIOR:
            self._begin_element(elements.DICTIONARY_SHAPE, 0)
            mixer.add_bias(0)
            mixer.add_bias(min(self._used_count, 3))
            shape_id = 1 + mixer.code_unsigned(shape_id - 1, shapes.builtin_count - 1)
        else:
            self._begin_element(elements.DICTIONARY_SHAPE, 1)
            mixer.add_bias(1)
            min_id: cython.int = shapes.builtin_count + 1
            shape_id = min_id + mixer.code_unsigned(shape_id - min_id, shapes.shape_count - min_id)
        return self._code_transform(shape_id, oriented_id)

    def _code_transform(self, shape_id: cython.int, oriented_id: cython.int) -> cython.int:
        """Code the rank of `oriented_id` among the distinct orientations of `shape_id`."""
        transform: cython.int
        count: cython.int = 0
        rank: cython.int = 0
        distinct_transforms: cython.int = 0
        for transform in range(8):
            if self._shapes.apply_transform(8 * shape_id, transform) == 8 * shape_id + transform:
                distinct_transforms |= transform << 3 * count
                rank += transform < oriented_id & 7
                count += 1
        self._begin_element(elements.TRANSFORM, shape_id)
        is_anchor_shape: cython.bint = self._anchor_shape >> 3 == shape_id
        self._mixer.add_bias(8 * count + (self._anchor_shape & 7) if is_anchor_shape else 0)
        rank = self._mixer.code_symbol(rank, bit_length(count - 1))
        return 8 * shape_id + (distinct_transforms >> 3 * rank & 7)

    def _begin_element(self, element: cython.int, context: cython.int) -> None:
        """Begin `element` with the contexts that all elements of a literal share."""
        mixer: Mixer = self._mixer
        mixer.begin_element(element)
        mixer.add_context(context)
        mixer.add_context(combine_hash(context, self._anchor_shape))
        mixer.add_context(combine_hash(context, self._edge_hash))
        mixer.add_context(combine_hash(context, self._path_hash))
        mixer.add_context(combine_hash(context, self._miss_hash))

    def code_position(self, queue: ObjectQueue, oriented_id: cython.int) -> None:
        """Code the centre of the selected object in `queue`, and store it in `self.x` and `self.y`.

        It is coded as a side of the anchor, the gap between the bounding boxes, and the lateral
        offset along that side, measured from the normal or from the diagonal.
        """
        mixer: Mixer = self._mixer
        shapes: ShapeDictionary = self._shapes
        anchor_shape: cython.int = self._anchor_shape
        width_sum: cython.int = shapes.get_width(oriented_id) + shapes.get_width(anchor_shape)
        height_sum: cython.int = shapes.get_height(oriented_id) + shapes.get_height(anchor_shape)
        dx: cython.longlong = queue.x - self._graph.get_field(self._anchor, X)
        dy: cython.longlong = queue.y - self._graph.get_field(self._anchor, Y)
        similarity: cython.int = oriented_id >> 3 == anchor_shape >> 3
        similarity += oriented_id == anchor_shape

        side: cython.int = 2 + (dy < 0) if abs(dy) - height_sum > abs(dx) - width_sum else dx < 0
        self._begin_element(elements.SIDE, oriented_id)
        mixer.add_context(self._last_direction)
        mixer.add_bias(2 * self._last_direction + (self._anchor == self._graph.first_id))
        mixer.add_bias(max(-4, min((width_sum - height_sum) >> 2, 4)))
        side = mixer.code_symbol(side, 2)
        normal_offset: cython.longlong = abs(dy if side & 2 else dx)
        lateral_offset: cython.longlong = dx if side & 2 else dy
        normal_extent: cython.int = height_sum if side & 2 else width_sum
        lateral_extent: cython.int = width_sum if side & 2 else height_sum
        parity: cython.int = lateral_extent & 1

        # The gap is coded relative to 2, the typical minimum. Bounding boxes can also overlap.
        context: cython.int = combine_hash(oriented_id, side)
        self._begin_element(elements.GAP, context)
        mixer.add_context(self._gap_history & 15)
        mixer.add_context(combine_hash(self._pattern_id, side >> 1))
        mixer.add_context(combine_hash(self._last_direction, side))
        mixer.add_bias(bit_length(normal_extent) + 16 * bit_length(lateral_extent))
        mixer.add_bias(self._gap_history & 255)
        mixer.add_bias(similarity)
        gap: cython.longlong = (normal_offset - normal_extent) >> 1
        gap = 2 + mixer.code_signed(gap - 2, 2 * object_graph.MAX_COORDINATE)
        gap_bucket: cython.int = min(bit_length(gap), 15)

        # A lateral offset above `max_offset` cells would put the centre on another side.
        max_offset: cython.longlong = (lateral_extent + 2 * gap) >> 1
        offset: cython.longlong = abs(lateral_offset) >> 1
        context = combine_hash(context, gap)
        self._begin_element(elements.OFFSET_CLASS, context)
        mixer.add_context(combine_hash(self._last_direction, side))
        mixer.add_context(combine_hash(oriented_id, side))
        mixer.add_context(combine_hash(self._pattern_id, gap_bucket))
        mixer.add_bias(4 * gap_bucket + similarity)
        mixer.add_bias(bit_length(max_offset) + 32 * parity)
        offset_class: cython.int = 2 * (2 * offset > max_offset) + (lateral_offset < 0)
        offset_class = mixer.code_symbol(offset_class, 2)
        is_diagonal: cython.int = offset_class >> 1
        direction: cython.int = 4 * side + offset_class
        self._begin_element(elements.LATERAL_OFFSET, combine_hash(context, offset_class))
        mixer.add_context(combine_hash(combine_hash(oriented_id, anchor_shape), direction))
        mixer.add_context(combine_hash(self._pattern_id, is_diagonal))
        mixer.add_context(combine_hash(gap, is_diagonal))
        mixer.add_bias(2 * min(max_offset, 40) + is_diagonal)
        mixer.add_bias(8 * similarity + 4 * is_diagonal + 2 * parity + (offset_class & 1))
        if is_diagonal:
            offset = max_offset - mixer.code_unsigned(max_offset - offset, (max_offset - 1) >> 1)
        else:
            minimum: cython.int = offset_class & ~parity & 1
            offset = minimum + mixer.code_unsigned(offset - minimum, (max_offset >> 1) - minimum)
        lateral_offset = (2 * offset + parity) * (1 - 2 * (offset_class & 1))
        normal_offset = (normal_extent + 2 * gap) * (1 - 2 * (side & 1))

        self._gap_history = (self._gap_history << 4 | gap_bucket) & 4095
        self._last_direction = 1 + direction
        dx = lateral_offset if side & 2 else normal_offset
        dy = normal_offset if side & 2 else lateral_offset
        self.x = self._graph.get_field(self._anchor, X) + dx
        self.y = self._graph.get_field(self._anchor, Y) + dy
