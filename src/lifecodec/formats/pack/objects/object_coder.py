# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a pattern as objects, alternating between one literal and the match model's predictions."""

import cython

from lifecodec.limits import Limits

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.cells.dictionary import GROUP, ShapeDictionary
    from lifecodec.formats.pack.cells.shape_coder import ShapeCoder
    from lifecodec.formats.pack.entropy.mixer import MORE_OBJECTS, Mixer
    from lifecodec.formats.pack.objects.literals import LiteralCoder
    from lifecodec.formats.pack.objects.matches import ObjectMatchModel
    from lifecodec.formats.pack.objects.object_graph import MAX_COORDINATE, ObjectGraph, X, Y
    from lifecodec.formats.pack.objects.object_queue import ObjectQueue


class ObjectCoder:
    def __init__(self, mixer: Mixer, shapes: ShapeDictionary, shape_coder: ShapeCoder) -> None:
        self._mixer, self._shapes = mixer, shapes
        self.graph, self.queue = ObjectGraph(shapes), ObjectQueue(shapes)
        self._literal_coder = LiteralCoder(mixer, self.graph, shape_coder)
        self._match_model = ObjectMatchModel(mixer, self.graph, self.queue)

    def reset(self) -> None:
        self._match_model.hash_table.reset()
        self.graph.object_count = 0

    def flatten_tables(self) -> None:
        self._match_model.hash_table.flatten()

    def code_objects(self, is_multistate: cython.bint, limits: Limits) -> None:
        """Encode the objects in `queue`, or decode if it is empty. They are added to `graph`."""
        mixer: Mixer = self._mixer
        self.graph.begin_pattern(limits)
        self._literal_coder.begin_pattern(is_multistate)
        self._match_model.begin_pattern()
        self._literal_coder.begin_literal(0, 0)
        oriented_id: cython.int = self._literal_coder.code_shape(self.queue, 0)
        x: cython.int = ~self._shapes.get_width(oriented_id) & 1
        y: cython.int = ~self._shapes.get_height(oriented_id) & 1
        mixer.begin_element(MORE_OBJECTS)
        mixer.add_bias(-1 - min(bit_length(oriented_id >> 3), 12))
        mixer.add_bias(-1 - self._shapes.get_field(oriented_id, GROUP))
        mixer.add_context(-1)
        if not mixer.code_flag(self.queue.pending_count > 1):
            self._match_model.add_object(x, y, oriented_id, 0)
            return
        self.graph.symmetry.group = self.queue.symmetry.group
        self.graph.symmetry.x, self.graph.symmetry.y = self.queue.symmetry.x, self.queue.symmetry.y
        context: cython.int = 4 * self._shapes.compute_group(oriented_id) + 2 * x + y
        self.graph.symmetry.code_group(mixer, context, MAX_COORDINATE)
        self._match_model.add_object(x, y, oriented_id, 0)
        literal_count: cython.int = 1
        while self._code_predictions(literal_count):
            self._code_literal()
            literal_count += 1

    def _code_predictions(self, literal_count: cython.int) -> cython.bint:
        """Code predictions until there are none. Return True if an object remains."""
        mixer: Mixer = self._mixer
        graph: ObjectGraph = self.graph
        initial_count: cython.int = graph.object_count
        self._match_model.visit_objects()
        if graph.object_count == graph.first_id:
            return True
        hit_count: cython.int = graph.object_count - initial_count
        mixer.begin_element(MORE_OBJECTS)
        mixer.add_bias(min(literal_count, 12) + 16 * (graph.symmetry.group > 1))
        mixer.add_bias(16 * bit_length(literal_count) + min(bit_length(hit_count), 15))
        mixer.add_context(bit_length(literal_count))
        return mixer.code_flag(self.queue.pending_count > 0)

    def _code_literal(self) -> None:
        queue: ObjectQueue = self.queue
        anchor: cython.int = self._match_model.last_id
        if queue.pending_count:
            queue.select_nearest(self.graph.get_field(anchor, X), self.graph.get_field(anchor, Y))
        self._literal_coder.begin_literal(anchor, self._match_model.miss_hash)
        context: cython.int = 1 + (self.graph.symmetry.group > 1)
        oriented_id: cython.int = self._literal_coder.code_shape(queue, context)
        self._literal_coder.code_position(queue, oriented_id)
        self._match_model.add_literal(self._literal_coder.x, self._literal_coder.y, oriented_id)
