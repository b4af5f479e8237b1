# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The match model for objects: if one resembles an earlier one, predict the same neighbours.

A match is a source (8 * object ID + transform) and a translation (dx, dy). Its type is 0 if the
object inherited it, and otherwise identifies the hash key and the bucket position that found it.
"""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.cells.dictionary import GROUP
    from lifecodec.formats.pack.entropy.mixer import PREDICTION, Mixer, combine_hash
    from lifecodec.formats.pack.entropy.table import LazyTable
    from lifecodec.formats.pack.objects import object_graph
    from lifecodec.formats.pack.objects.object_graph import HISTORY, PARENT, SHAPE, X, Y
    from lifecodec.formats.pack.objects.object_queue import ObjectQueue
    from lifecodec.shapes import transforms
    from lifecodec.shapes.transforms import transform_x, transform_y

EXHAUSTED_SCORE = -999  # of a candidate with no predictions left


class ObjectMatchModel:
    """An object's `HISTORY` field holds two hit histories, each with the latest outcome lowest.

    Bits 0 to 15 are that of the match that predicted it, and bits 16 to 23 its own as a source.
    """

    def __init__(self, mixer: Mixer, graph: object_graph.ObjectGraph, queue: ObjectQueue) -> None:
        self._mixer, self._shapes, self._graph, self._queue = mixer, graph.shapes, graph, queue
        self.hash_table = LazyTable(1 << 22)
        self._rejected_keys = LazyTable(1 << 16)
        self._penalties = LazyTable(512)
        self._stack = allocate_array("i", 64)
        # The last object added, and the first failed prediction from it.
        self.last_id = self.miss_hash = self._miss_source = self._miss_dx = self._miss_dy = 0
        # For the object being visited. A candidate is a score, source, dx, dy and match type.
        self._keys = allocate_array("i", 6)
        self._key_transforms = allocate_array("i", 6)
        self._candidates = allocate_array("i", 95)
        # A prediction is a field of the source, x, y and oriented ID.
        self._predictions = allocate_array("i", 32)

    def begin_pattern(self) -> None:
        self._rejected_keys.reset()
        self._penalties.reset()
        self._stack_size = 0

    def add_object(
        self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int, parent: cython.int
    ) -> None:
        """Move an object and its images from the queue to the graph, and push it for a visit."""
        i: cython.int
        self.last_id = self._graph.add_orbit(x, y, oriented_id, parent)
        self.miss_hash = self._miss_source = 0
        for i in range(self.last_id, self._graph.object_count + 1):
            oriented_id = self._get_field(i, SHAPE)
            self._queue.remove_object(self._get_field(i, X), self._get_field(i, Y), oriented_id)
        if self._stack_size == len(self._stack):
            self._stack = grow_array(self._stack, self._stack_size)
        self._stack[self._stack_size] = self.last_id
        self._stack_size += 1

    def add_literal(self, x: cython.longlong, y: cython.longlong, oriented_id: cython.int) -> None:
        """A literal may substitute for a mispredicted object, so it inherits that match."""
        anchor: cython.int = self.last_id
        source: cython.int = self._miss_source
        self.add_object(x, y, oriented_id, anchor)
        if source:
            self._set_source(source, self._miss_dx, self._miss_dy)
            history: cython.int = self._get_field(anchor, HISTORY) << 1 & 0xFFFE
            self._graph.set_field(self.last_id, HISTORY, history)

    def visit_objects(self) -> None:
        while self._stack_size:
            self._stack_size -= 1
            self._visit_object(self._stack[self._stack_size])

    def _get_field(self, object_id: cython.int, field: cython.int) -> cython.int:
        """Duplicates `ObjectGraph.get_field`, which cannot be inlined across modules."""
        return self._graph.records[object_graph.RECORD_SIZE * object_id + field]

    def _set_source(self, source: cython.int, dx: cython.int, dy: cython.int) -> None:
        self._graph.set_field(self.last_id, object_graph.SOURCE, source)
        self._graph.set_field(self.last_id, object_graph.DX, dx)
        self._graph.set_field(self.last_id, object_graph.DY, dy)

    def _visit_object(self, object_id: cython.int) -> None:
        """Predict the neighbours from the inherited match, and if necessary from `hash_table`."""
        i: cython.int
        self._current_id = object_id
        self._hit_count = self._miss_count = self._candidate_count = 0
        source: cython.int = self._get_field(object_id, object_graph.SOURCE)
        dx: cython.int = self._get_field(object_id, object_graph.DX)
        dy: cython.int = self._get_field(object_id, object_graph.DY)
        is_reliable: cython.bint = source != 0 and self._get_field(object_id, HISTORY) & 15 == 15
        if is_reliable:
            self._apply_match(source, dx, dy, 0)
        elif source:
            self._add_candidate(source, dx, dy, 0)
        key_count: cython.int = self._compute_keys()
        if not is_reliable or self._miss_count or not (self._hit_count or self._stack_size):
            for i in range(key_count):
                self._find_candidates(i)
            self._apply_candidates()
            if self._hit_count:
                key_count = self._compute_keys()
        for i in range(key_count):
            bucket: cython.int = self.hash_table.get_offset(self._keys[i] & 0x3FFFFC)
            self.hash_table.values[bucket + 2] = self.hash_table.values[bucket + 1]
            self.hash_table.values[bucket + 1] = self.hash_table.values[bucket]
            self.hash_table.values[bucket] = 8 * object_id + self._key_transforms[i]

    def _compute_keys(self) -> cython.int:
        """Hash the current object with 4 and 2 ancestors, with each of 3 neighbours, and alone."""
        field: cython.int
        key_count: cython.int = 0
        parent: cython.int = self._get_field(self._current_id, PARENT)
        if parent:
            self._compute_key(0, parent, 4)
            self._compute_key(1, parent, 2)
            key_count = 2
        for field in range(PARENT, PARENT + 3):
            if self._get_field(self._current_id, field):
                self._compute_key(key_count, self._get_field(self._current_id, field), 1)
                key_count += 1
        self._compute_key(key_count, 0, 0)
        return key_count + 1

    def _compute_key(self, slot: cython.int, neighbor: cython.int, depth: cython.int) -> None:
        """Store the minimum hash over the transforms that restore the stored orientation."""
        oriented_id: cython.int = self._get_field(self._current_id, SHAPE)
        group: cython.int = self._shapes.get_field(oriented_id, GROUP)
        inverse: cython.int = transforms.invert_transform(oriented_id & 7)
        seed: cython.int = combine_hash(depth, oriented_id >> 3)
        self._keys[slot] = -1
        i: cython.int
        for i in range(8):
            if group >> i & 1:
                transform: cython.int = transforms.compose_transforms(i, inverse)
                key: cython.int = seed
                node: cython.int = neighbor
                remaining_depth: cython.int = depth
                while remaining_depth and node:
                    x: cython.int = self._get_field(node, X)
                    y: cython.int = self._get_field(node, Y)
                    node_shape: cython.int = self._get_field(node, SHAPE)
                    key = combine_hash(key, self._hash_neighbor(transform, x, y, node_shape))
                    node = self._get_field(node, PARENT)
                    remaining_depth -= 1
                if self._keys[slot] < 0 or key < self._keys[slot]:
                    self._keys[slot], self._key_transforms[slot] = key, transform

    def _hash_neighbor(
        self, transform: cython.int, x: cython.longlong, y: cython.longlong, oriented_id: cython.int
    ) -> cython.longlong:
        """Hash an object's shape and its offset from the current object, under `transform`."""
        x -= self._get_field(self._current_id, X)
        y -= self._get_field(self._current_id, Y)
        image_shape: cython.longlong = self._shapes.apply_transform(oriented_id, transform)
        offset: cython.longlong = 4099 * transform_x(transform, x, y) + transform_y(transform, x, y)
        return offset + 16769023 * image_shape

    def _find_candidates(self, slot: cython.int) -> None:
        """Add the three most recent objects with key `slot` as candidates."""
        current_id: cython.int = self._current_id
        rank: cython.int
        for rank in range(3):
            entry: cython.int = self.hash_table.get_value((self._keys[slot] & 0x3FFFFC) + rank)
            source_id: cython.int = entry >> 3
            if not source_id:
                return
            inverse: cython.int = transforms.invert_transform(self._key_transforms[slot])
            transform: cython.int = transforms.compose_transforms(inverse, entry & 7)
            source: cython.int = 8 * source_id + transform
            oriented_id: cython.int = self._get_field(source_id, SHAPE)
            oriented_id = self._shapes.apply_transform(oriented_id, transform)
            is_inherited: cython.bint = source == self._get_field(current_id, object_graph.SOURCE)
            if oriented_id == self._get_field(current_id, SHAPE) and not is_inherited:
                x: cython.int = self._get_field(source_id, X)
                y: cython.int = self._get_field(source_id, Y)
                dx: cython.int = self._get_field(current_id, X) - transform_x(transform, x, y)
                dy: cython.int = self._get_field(current_id, Y) - transform_y(transform, x, y)
                key_type: cython.int = min(slot, 3) if self._get_field(current_id, PARENT) else 3
                self._add_candidate(source, dx, dy, 1 + key_type + 8 * rank)

    def _add_candidate(
        self, source: cython.int, dx: cython.int, dy: cython.int, match_type: cython.int
    ) -> None:
        """Score a match by its consistency with the objects and rejections coded so far."""
        i: cython.int
        for i in range(self._candidate_count):
            if self._candidates[5 * i + 1] == source:
                return
        self._source, self._dx, self._dy = source, dx, dy
        count: cython.int = self._collect_predictions()
        score: cython.int = 16 * self._confirmed_count - 20 * self._rejected_count - 6 * count
        if not match_type:
            history: cython.int = self._get_field(self._current_id, HISTORY) & 0xFFFF
            score += 8 + 3 * bit_length(history ^ (history + 1))
        elif match_type & 7 < 3:
            score += 12 if match_type & 7 == 1 else 6
        i = 5 * self._candidate_count
        self._candidates[i], self._candidates[i + 1] = score if count else EXHAUSTED_SCORE, source
        self._candidates[i + 2], self._candidates[i + 3] = dx, dy
        self._candidates[i + 4] = match_type
        self._candidate_count += 1

    def _apply_candidates(self) -> None:
        """Apply up to four candidates in order of score, until one has hits and no misses."""
        i: cython.int
        _attempt: cython.int
        for _attempt in range(min(self._candidate_count, 4)):
            best_offset: cython.int = 0
            for i in range(self._candidate_count):
                if self._candidates[5 * i] > self._candidates[best_offset]:
                    best_offset = 5 * i
            if self._candidates[best_offset] == EXHAUSTED_SCORE:
                return
            self._candidates[best_offset] = EXHAUSTED_SCORE
            hit_count: cython.int = self._hit_count
            miss_count: cython.int = self._miss_count
            self._apply_match(
                self._candidates[best_offset + 1],
                self._candidates[best_offset + 2],
                self._candidates[best_offset + 3],
                self._candidates[best_offset + 4],
            )
            if self._hit_count > hit_count and self._miss_count == miss_count:
                return

    def _apply_match(
        self, source: cython.int, dx: cython.int, dy: cython.int, match_type: cython.int
    ) -> None:
        """Code, for each neighbour of `source`, whether it recurs at the current object."""
        graph: object_graph.ObjectGraph = self._graph
        i: cython.int
        self._source, self._dx, self._dy, self._match_type = source, dx, dy, match_type
        count: cython.int = self._collect_predictions()
        if not count:
            return
        # Back off from categories of match that keep failing, as they do in ash.
        category: cython.int = 16 * match_type + 4 * min(self._confirmed_count, 3)
        category += 2 * (self._rejected_count > 0) + (self._hit_count > 0)
        penalty: cython.int = self._penalties.get_value(category)
        if match_type and penalty > 2048:
            self._penalties.set_value(category, penalty - 1)
            return
        self._history = 0 if match_type else self._get_field(self._current_id, HISTORY) & 0xFFFF
        initial_count: cython.int = graph.object_count
        for i in range(count):
            x: cython.int = self._predictions[4 * i + 1]
            y: cython.int = self._predictions[4 * i + 2]
            oriented_id: cython.int = self._predictions[4 * i + 3]
            if graph.object_count == initial_count or not graph.find_object(x, y, oriented_id):
                self._apply_prediction(i, count - i - 1)
        if match_type:
            penalty += 16 if graph.object_count == initial_count else -512
            self._penalties.set_value(category, max(penalty, 0))
        for i in range(initial_count + 1, graph.object_count + 1):
            graph.set_field(i, HISTORY, self._get_field(i, HISTORY) | self._history)

    def _collect_predictions(self) -> cython.int:
        """Fill `_predictions`, omitting confirmed and rejected ones. Return their count."""
        transform: cython.int = self._source & 7
        field: cython.int
        count: cython.int = 0
        self._confirmed_count = self._rejected_count = 0
        for field in range(PARENT, object_graph.RECORD_SIZE):
            neighbor: cython.int = self._get_field(self._source >> 3, field)
            if not neighbor:
                break
            x: cython.int = self._get_field(neighbor, X)
            y: cython.int = self._get_field(neighbor, Y)
            x, y = self._dx + transform_x(transform, x, y), self._dy + transform_y(transform, x, y)
            oriented_id: cython.int = self._get_field(neighbor, SHAPE)
            oriented_id = self._shapes.apply_transform(oriented_id, transform)
            if self._graph.find_object(x, y, oriented_id):
                self._confirmed_count += 1
                continue
            key: cython.int = combine_hash(combine_hash(x, y), oriented_id)
            if self._rejected_keys.get_value(key & 0xFFFF) == key:
                self._rejected_count += 1
                continue
            self._predictions[4 * count], self._predictions[4 * count + 3] = field, oriented_id
            self._predictions[4 * count + 1], self._predictions[4 * count + 2] = x, y
            count += 1
        return count

    def _apply_prediction(self, index: cython.int, remaining_count: cython.int) -> None:
        neighbor: cython.int = self._get_field(self._source >> 3, self._predictions[4 * index])
        x: cython.int = self._predictions[4 * index + 1]
        y: cython.int = self._predictions[4 * index + 2]
        oriented_id: cython.int = self._predictions[4 * index + 3]
        source: cython.int = 8 * neighbor + (self._source & 7)
        shape: cython.int = self._get_field(self._current_id, SHAPE)
        inverse: cython.int = transforms.invert_transform(shape & 7)
        raw_hash: cython.longlong = self._hash_neighbor(inverse, x, y, oriented_id)
        neighbor_hash: cython.int = combine_hash(shape >> 3, raw_hash)
        is_hit: cython.int = self._code_hit_flag(index, neighbor_hash, remaining_count)
        self._history = (self._history << 1 | is_hit) & 0xFFFF
        history: cython.int = self._get_field(neighbor, HISTORY)
        source_history: cython.int = ((history >> 16 or 1) << 1 | is_hit) & 255
        self._graph.set_field(neighbor, HISTORY, source_history << 16 | history & 0xFFFF)
        if is_hit:
            self.add_object(x, y, oriented_id, self._current_id)
            self._set_source(source, self._dx, self._dy)
            self._confirmed_count += 1
            self._hit_count += 1
            return
        key: cython.int = combine_hash(combine_hash(x, y), oriented_id)
        self._rejected_keys.set_value(key & 0xFFFF, key)
        if self._current_id == self.last_id and not self._miss_count:
            self.miss_hash = combine_hash(neighbor_hash, shape)
            self._miss_source = 0 if self._match_type else source
            self._miss_dx, self._miss_dy = self._dx, self._dy
        self._rejected_count += 1
        self._miss_count += 1

    def _code_hit_flag(
        self, index: cython.int, neighbor_hash: cython.int, remaining_count: cython.int
    ) -> cython.int:
        mixer: Mixer = self._mixer
        match_type: cython.int = self._match_type
        field: cython.int = self._predictions[4 * index]
        x: cython.int = self._predictions[4 * index + 1]
        y: cython.int = self._predictions[4 * index + 2]
        oriented_id: cython.int = self._predictions[4 * index + 3]
        is_hit: cython.bint = self._queue.find_object(x, y, oriented_id) > 0
        neighbor: cython.int = self._get_field(self._source >> 3, field)
        source_history: cython.int = self._get_field(neighbor, HISTORY) >> 16 & 63
        history: cython.int = self._get_field(self._current_id, HISTORY) & 0xFFFF
        streak: cython.int = bit_length(self._history ^ (self._history + 1))
        confirmed_count: cython.int = min(self._confirmed_count, 4)
        match_context: cython.int = 128 * match_type + 16 * confirmed_count
        match_context += 4 * min(self._rejected_count, 3) + min(remaining_count, 3)
        visit_context: cython.int = 128 * min(self._hit_count, 3) + 32 * min(self._miss_count, 3)
        visit_context += match_type
        current_x: cython.int = self._get_field(self._current_id, X)
        current_y: cython.int = self._get_field(self._current_id, Y)
        distance: cython.longlong = max(abs(x - current_x), abs(y - current_y))
        edge_context: cython.int = 4 * min(bit_length(distance >> 3), 7) + (field == PARENT)
        edge_context += 2 * (self._get_field(neighbor, PARENT) == self._source >> 3)
        parent: cython.int = self._get_field(self._current_id, PARENT)
        dx: cython.int = abs(current_x - self._get_field(parent, X))
        dy: cython.int = abs(current_y - self._get_field(parent, Y))
        parent_hash: cython.int = combine_hash(min(dx, dy), max(dx, dy))
        parent_hash = combine_hash(parent_hash, self._get_field(parent, SHAPE) >> 3)
        has_rejections: cython.int = self._rejected_count > 0

        mixer.begin_element(PREDICTION)
        mixer.add_bias(32 * streak + edge_context)
        mixer.add_bias(match_context)
        mixer.add_bias(32 * (self._history & 255) + match_type)
        mixer.add_bias(32 * visit_context + bit_length(history ^ (history + 1)))
        mixer.add_context(neighbor_hash)
        mixer.add_context(combine_hash(combine_hash(self._dx, self._dy), self._source & 7))
        mixer.add_context(combine_hash(source_history, 2 * min(streak, 4) + (match_type > 0)))
        mixer.add_context(combine_hash(match_context, min(streak, 4)))
        mixer.add_context(neighbor)
        mixer.add_context(combine_hash(neighbor_hash, parent_hash))
        mixer.add_context(combine_hash(neighbor_hash, min(streak, 6) + 8 * confirmed_count))
        mixer.add_context(combine_hash(self._history & 4095, match_type))
        mixer.add_context(combine_hash(oriented_id >> 3, 2 * min(streak, 3) + has_rejections))
        mixer.add_context(combine_hash(visit_context, edge_context))
        is_reliable: cython.bint = confirmed_count > 1 if match_type else streak > 4
        return mixer.code_bit(is_hit, 0, 0, 4 * PREDICTION + (match_type > 0) + 2 * is_reliable, 0)
