"""Track interactions in any rule, through the `Engine` interface.

Each label is stepped in isolation. Labels that are within twice the range of each other form a
group, which is also stepped jointly. Stable labels with stable neighbors cost almost nothing.
"""

from array import array

import cython

from lifecodec.engines.conflicts import ConflictResolver
from lifecodec.engines.grid_index import create_box_index
from lifecodec.engines.parts import Part, Stepper
from lifecodec.engines.tracker import InteractionTracker
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Rule
from lifecodec.shapes.spatial_index import Box, BoxIndex


class GenericTracker(InteractionTracker):
    """It serves the one rule that it was constructed with."""

    def __init__(self, rule: Rule) -> None:
        InteractionTracker.__init__(self)
        self._stepper = Stepper(rule)
        self._resolver = ConflictResolver(self._stepper)

    def reset(self, rule: Rule, generation: cython.longlong, label_count: cython.int) -> None:
        InteractionTracker.reset(self, rule, generation, label_count)
        self._stepper.generation = generation
        self._added_cells: dict[int, array[int]] = {}
        self._parts_by_label: dict[int, Part] = {}
        self._live_parts: list[Part] = []

    def add_run(
        self,
        x: cython.longlong,
        y: cython.longlong,
        length: cython.longlong,
        state: cython.int,
        label: cython.int,
    ) -> cython.int:
        root = self.label_sets.find_root(label)
        if (cells := self._added_cells.get(root)) is None:
            cells = self._added_cells[root] = array("q")
        column: cython.longlong
        for column in range(x, x + length):
            cells.fromlist([column, y, state])
        return 0

    def run_generations(self, generations: cython.longlong) -> None:
        for label, cells in self._added_cells.items():
            self._live_parts.append(self._parts_by_label.setdefault(label, Part(label, cells)))
        self._added_cells.clear()
        while generations and self.work_budget > 0 and self._step_parts():
            self.work_budget -= self._stepper.cost + len(self._live_parts)
            self._stepper.cost = 0
            self._stepper.generation += 1
            generations -= 1
            allow_interrupts()

    def get_envelope(self, root: cython.int) -> Box:
        part: Part = self._parts_by_label[root]
        return part.envelope

    def _step_parts(self) -> cython.bint:
        """Advance one generation. Return False if every part was already stable."""
        part: Part
        dirty_parts = []
        for part in self._live_parts:
            part.is_grouped = False
            if part.is_dirty:
                self._stepper.compute_successor(part)
                dirty_parts.append(part)
        if not dirty_parts:
            return False
        box_index = BoxIndex([part.box for part in self._live_parts])
        if self._stepper.rule.grid:
            self._index_edge_parts()
        next_parts: list[Part] = []
        for part in dirty_parts:
            if not part.is_grouped:
                self._step_group(part, box_index, next_parts)
        self._live_parts = next_parts + [part for part in self._live_parts if not part.is_grouped]
        return True

    def _index_edge_parts(self) -> None:
        """The index that follows joined edges is slow, so it has only the parts near them."""
        part: Part
        self._edge_parts: list[Part] = []
        for part in self._live_parts:
            if self._stepper.is_near_edge(part, 2 * self._stepper.radius):
                self._edge_parts.append(part)
        boxes = [part.box for part in self._edge_parts]
        self._edge_index = create_box_index(boxes, self._stepper.rule)

    def _step_group(self, part: Part, box_index: BoxIndex, next_parts: list[Part]) -> None:
        """Advance the group of `part`, and append its surviving parts to `next_parts`."""
        margin: cython.longlong = 2 * self._stepper.radius
        has_edge_parts: cython.bint = False
        group, part.is_grouped = [part], True
        neighbor: Part
        for part in group:
            neighbors = [self._live_parts[i] for i in box_index.find_overlapping(part.box, margin)]
            if self._stepper.is_near_edge(part, margin):
                has_edge_parts |= self._stepper.is_near_edge(part, self._stepper.radius)
                indices = self._edge_index.find_overlapping(part.box, margin)
                neighbors += [self._edge_parts[i] for i in indices]
            for neighbor in neighbors:
                if not neighbor.is_grouped:
                    neighbor.is_grouped = True
                    group.append(neighbor)
        if len(group) > 1:
            group = self._merge_group(group, has_edge_parts)
        is_changing: cython.bint = False
        for part in group:
            if part.next_shape is not part.shape or part.next_x != part.x or part.next_y != part.y:
                is_changing = True
                self.costs[part.label] += 2 + part.shape.population // (4 * margin)
        for part in group:
            part.is_dirty = is_changing
            part.apply_successor()
            if part.shape.population:
                next_parts.append(part)

    def _merge_group(self, group: list[Part], is_bounded: cython.bint) -> list[Part]:
        merged_parts = self._resolver.merge_interacting(group, self.label_sets, is_bounded)
        part: Part
        if len(merged_parts) < len(group):
            for part in group:
                cost: cython.longlong = self.costs[part.label]
                self.costs[part.label] = 0
                self.costs[self.label_sets.find_root(part.label)] += cost
                del self._parts_by_label[part.label]
            for part in merged_parts:
                self._parts_by_label[part.label] = part
        return merged_parts
