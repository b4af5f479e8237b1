# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Compare one joint step of a group of parts with their separate steps, in any rule."""

from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.buffers.union_find import UnionFind
from lifecodec.engines.cells import CellList
from lifecodec.engines.parts import Part, Shape, Stepper, merge_parts
from lifecodec.interrupts import allow_interrupts

# If more labels than this are in range of a conflict, all of them are merged.
_MAX_CANDIDATES = cython.declare(cython.int, 12)


class ConflictResolver:
    """A conflict is a cell whose joint state is not produced by exactly one part in isolation.

    A hash table holds each cell that is nonzero before or after the joint step. An empty slot has
    0 in `_states` and `_next_states`. `_claims` has the last pass in which a part produced it.
    """

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._allocate_table(64)
        self._nearby_slots = allocate_array("q", (2 * stepper.radius + 1) ** 2)
        self._roots = allocate_array("i", len(self._nearby_slots))
        self._isolated_states = allocate_array("i", _MAX_CANDIDATES)

    def merge_interacting(
        self, parts: list[Part], label_sets: UnionFind, is_bounded: cython.bint
    ) -> list[Part]:
        """Return `parts`, merged so that their successors are consistent with the joint step."""
        self._label_sets, self._is_bounded = label_sets, is_bounded
        self._load_joint_step(parts)
        # A conflict among three labels is ambiguous, and unambiguous merges may resolve it.
        self._allows_ambiguous = False
        part: Part
        while len(parts) > 1:
            self._root_count = len(parts)
            if not self._resolve_conflicts(parts):
                break
            if self._root_count == len(parts) and self._allows_ambiguous:
                for part in parts:  # this guarantees termination
                    label_sets.merge_sets(parts[0].label, part.label)
            self._allows_ambiguous = self._root_count == len(parts)
            parts = self._regroup_parts(parts)
        return parts

    def _allocate_table(self, capacity: cython.Py_ssize_t) -> None:
        self._xs, self._ys = allocate_array("q", capacity), allocate_array("q", capacity)
        self._labels, self._claims = allocate_array("i", capacity), allocate_array("i", capacity)
        self._states = allocate_array("B", capacity)
        self._next_states = allocate_array("B", capacity)

    def _find_slot(self, x: cython.longlong, y: cython.longlong) -> cython.Py_ssize_t:
        """Return the slot of a cell, or else the empty slot at which to insert it."""
        seed: cython.longlong = (x & 0xFFFFFF) * 0x3C6EF35F + (y & 0xFFFFFF) * 0x61C88647
        slot: cython.Py_ssize_t = (seed >> 9 ^ seed >> 23) & self._slot_mask
        while (self._states[slot] or self._next_states[slot]) and (
            self._xs[slot] != x or self._ys[slot] != y
        ):
            slot = slot + 1 & self._slot_mask
        return slot

    def _insert_cell(self, x: cython.longlong, y: cython.longlong) -> cython.Py_ssize_t:
        slot: cython.Py_ssize_t = self._find_slot(x, y)
        self._xs[slot], self._ys[slot], self._claims[slot] = x, y, 0
        return slot

    def _insert_part(self, part: Part) -> cython.void:
        shape: Shape = part.shape
        i: cython.Py_ssize_t
        for i in range(0, 3 * shape.population, 3):
            x: cython.longlong = part.x + shape.cells[i]
            slot: cython.Py_ssize_t = self._insert_cell(x, part.y + shape.cells[i + 1])
            self._states[slot], self._labels[slot] = shape.cells[i + 2], part.label

    def _load_joint_step(self, parts: list[Part]) -> None:
        part: Part = parts[0]
        cell_count: cython.Py_ssize_t = 0
        self._stepper.begin_step(part.x, part.y, self._is_bounded)
        for part in parts:
            self._stepper.add_part(part)
            cell_count += part.shape.population
        self._stepper.finish_step()
        cells: CellList = self._stepper.export_result()
        self._slot_mask, self._pass_index = 15, 0
        while self._slot_mask < 3 * (cell_count + cells.population) // 2:
            self._slot_mask += self._slot_mask + 1
        if self._slot_mask >= len(self._states):
            self._allocate_table(self._slot_mask + 1)
        i: cython.Py_ssize_t
        for i in range(self._slot_mask + 1):
            self._states[i] = self._next_states[i] = 0
        for i in range(cells.population):
            x: cython.longlong = cells.left + cells.xs[i]
            self._next_states[self._insert_cell(x, cells.top + cells.ys[i])] = cells.states[i]
        for part in parts:
            self._insert_part(part)

    def _regroup_parts(self, parts: list[Part]) -> list[Part]:
        groups: dict[int, list[Part]] = {}
        part: Part
        for part in parts:
            groups.setdefault(self._label_sets.find_root(part.label), []).append(part)
        parts = []
        for root, group in groups.items():
            part = group[0]
            if len(group) > 1:
                part = merge_parts(root, group)
                self._stepper.compute_successor(part)
                self._insert_part(part)
            parts.append(part)
        return parts

    def _resolve_conflicts(self, parts: list[Part]) -> cython.bint:
        """Merge labels in `_label_sets`. Return whether there was any conflict."""
        self._pass_index += 1
        self._conflict_count = 0
        part: Part
        slot: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for part in parts:
            shape: Shape = part.next_shape
            for i in range(0, 3 * shape.population, 3):
                x: cython.longlong = part.next_x + shape.cells[i]
                y: cython.longlong = part.next_y + shape.cells[i + 1]
                slot = self._find_slot(x, y)
                if (
                    self._next_states[slot] != shape.cells[i + 2]
                    or self._claims[slot] == self._pass_index
                    or (self._states[slot] and self._labels[slot] != part.label)
                ):
                    self._resolve_conflict(x, y)
                self._claims[slot] = self._pass_index
        for slot in range(self._slot_mask + 1):
            if self._next_states[slot] and self._claims[slot] != self._pass_index:
                self._resolve_conflict(self._xs[slot], self._ys[slot])
        return self._conflict_count > 0

    def _resolve_conflict(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Merge as few of the labels in range of the cell as will make them consistent there."""
        self._conflict_count += 1
        if self._root_count == 1:
            return 0
        if not self._conflict_count & 255:
            allow_interrupts()
        root_count: cython.int = self._collect_nearby_cells(x, y)
        if root_count < 2 or (root_count > 2 and not self._allows_ambiguous):
            return 0
        i: cython.int
        merge_mask: cython.int = -1
        if root_count <= _MAX_CANDIDATES and (root_count > 2 or self._has_stale_labels):
            for i in range(root_count):
                self._isolated_states[i] = self._evaluate_cell(x, y, 1 << i)
            if self._is_consistent(x, y, root_count, 0):
                return 0
            for i in range(root_count if root_count > 2 else 0):
                if self._is_consistent(x, y, root_count, merge_mask ^ 1 << i):
                    merge_mask ^= 1 << i
        first_root: cython.int = -1
        for i in range(root_count):
            if merge_mask >> min(i, _MAX_CANDIDATES) & 1:
                first_root = self._roots[i] if first_root < 0 else first_root
                self._root_count -= self._roots[i] != first_root
                self._label_sets.merge_sets(first_root, self._roots[i])
        return 0

    def _collect_nearby_cells(self, x: cython.longlong, y: cython.longlong) -> cython.int:
        """Fill `_nearby_slots` and their distinct `_roots`. Return the number of roots.

        `_has_stale_labels` is set if one root has several labels, which were merged in this pass.
        """
        stepper: Stepper = self._stepper
        grid: Any = stepper.rule.grid
        root_count: cython.int = 0
        self._nearby_count, self._has_stale_labels = 0, False
        column: cython.longlong
        row: cython.longlong
        slot: cython.Py_ssize_t
        first_labels: cython.int[2] = [-1, -1]
        for row in range(y - stepper.radius, y + stepper.radius + 1):
            for column in range(x - stepper.radius, x + stepper.radius + 1):
                if stepper.left <= column < stepper.right and stepper.top <= row < stepper.bottom:
                    slot = self._find_slot(column, row)
                elif image := grid.find_joined_cell(column, row):
                    slot = self._find_slot(image[0], image[1])
                else:
                    continue
                if not self._states[slot]:
                    continue
                self._nearby_slots[self._nearby_count] = slot
                self._nearby_count += 1
                root: cython.int = self._label_sets.find_root(self._labels[slot])
                i: cython.int = 0
                while i < root_count and self._roots[i] != root:
                    i += 1
                if i == root_count:
                    self._roots[i] = root
                    root_count += 1
                if i < 2 and first_labels[i] != self._labels[slot]:
                    self._has_stale_labels |= first_labels[i] >= 0
                    first_labels[i] = self._labels[slot]
        return root_count

    def _is_selected(self, slot: cython.Py_ssize_t, root_mask: cython.int) -> cython.bint:
        """Return whether the label in `slot` has one of the `_roots` in `root_mask`."""
        root: cython.int = self._label_sets.find_root(self._labels[slot])
        i: cython.int = 0
        while self._roots[i] != root:
            i += 1
        return root_mask >> i & 1

    def _evaluate_cell(
        self, x: cython.longlong, y: cython.longlong, root_mask: cython.int
    ) -> cython.int:
        """Return the next state of a cell, given only the `_roots` in `root_mask`.

        A birth on a cell of another root returns 256, which is no state.
        """
        stepper: Stepper = self._stepper
        radius: cython.longlong = stepper.radius
        is_bounded: cython.bint = not (
            stepper.left + radius <= x < stepper.right - radius
            and stepper.top + radius <= y < stepper.bottom - radius
        )
        stepper.begin_step(x - radius, y - radius, is_bounded)
        slot: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for i in range(self._nearby_count):
            slot = self._nearby_slots[i]
            if self._is_selected(slot, root_mask):
                stepper.add_cell(self._xs[slot], self._ys[slot], self._states[slot])
        stepper.finish_step()
        state: cython.int = stepper.get_state(x, y)
        slot = self._find_slot(x, y)
        if state and self._states[slot] and not self._is_selected(slot, root_mask):
            return 256
        return state

    def _is_consistent(
        self, x: cython.longlong, y: cython.longlong, root_count: cython.int, merge_mask: cython.int
    ) -> cython.bint:
        """Return whether the cell has no conflict if the `_roots` in `merge_mask` are merged."""
        state: cython.int = self._evaluate_cell(x, y, merge_mask) if merge_mask else 0
        i: cython.int
        for i in range(root_count):
            if self._isolated_states[i] and not merge_mask >> i & 1:
                if state:
                    return False
                state = self._isolated_states[i]
        return state == self._next_states[self._find_slot(x, y)]
