# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Track interactions bit-parallel, in an unbounded two-state rule of range 1 with one table.

A tile has one layer per label. Where labels are adjacent, each layer is stepped in isolation and
the results are compared with the actual next generation. Most tiles have an owner: the single label
of all their cells. A tile is interior while no adjacent tile has a different label.
"""

from array import array

import cython

from lifecodec.buffers.arrays import grow_array
from lifecodec.engines.tracker import InteractionTracker
from lifecodec.engines.universe import Universe
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import SQUARE

# For each of 3 x 3 tiles, the cells that can affect the center tile. Index 4 is the full mask.
_HALO_MASKS = cython.declare(cython.ulonglong[9], [0] * 9)
for _direction in range(9):
    _HALO_MASKS[_direction] = sum(
        1 << 8 * y + x
        for y in ([7], range(8), [0])[_direction // 3]
        for x in ([7], range(8), [0])[_direction % 3]
    )


class BinaryTracker(InteractionTracker):
    def __init__(self) -> None:
        InteractionTracker.__init__(self)
        if not cython.compiled:
            self._halo_labels, self._halo_bits, self._next_bits = [0] * 100, [0] * 900, [0] * 100
            self._roots, self._neighborhoods = [0] * 9, [0] * 9
        self._universe = Universe()
        self._layer_counts = self._owners = self._is_interior_tile = array("i", [0])
        self._layer_offsets = self._labels = self._updates = self._owners
        self._masks = self._update_masks = array("Q", [0])
        self._tile_count = 0

    def reset(self, rule: Rule, generation: cython.longlong, label_count: cython.int) -> None:
        InteractionTracker.reset(self, rule, generation, label_count)
        self._universe.reset(rule, 0)
        # An upper bound on the number of islands in a tile.
        self._max_layers = 16 if rule.neighborhood.lattice == SQUARE else 32
        self._extents = array("q", [2**62, 2**62, -(2**62), -(2**62)]) * (label_count + 1)
        self._tile_count, self._slot_count, self._has_started = 1, 0, False

    def add_run(
        self,
        x: cython.longlong,
        y: cython.longlong,
        length: cython.longlong,
        state: cython.int,
        label: cython.int,
    ) -> cython.int:
        end: cython.longlong = x + length
        while x < end:
            segment_end: cython.longlong = min(end, (x | 7) + 1)
            bits: cython.ulonglong = (1 << segment_end - x) - 1
            tile: cython.int = self._universe.add_live_run(x, y, segment_end - x)
            if tile >= self._tile_count:
                self._ensure_capacity()
            self._add_to_layer(tile, label, bits << (y & 7) * 8 + (x & 7))
            self._extend_envelope(self.label_sets.find_root(label), x >> 3, y >> 3)
            x = segment_end
        return 0

    def run_generations(self, generations: cython.longlong) -> None:
        universe: Universe = self._universe
        if not self._has_started:
            universe.commit_runs()
            self._ensure_capacity()
            self._has_started = True
        while generations and self.work_budget > 0 and universe._active_count:
            self.work_budget -= universe._active_count
            # A conflict among three labels is ambiguous, and unambiguous merges may resolve it.
            allow_ambiguous: cython.bint = False
            while self._plan_updates(allow_ambiguous):
                allow_ambiguous = not self._has_merged
            self._apply_updates()
            generations -= 1
            if not generations & 15:
                allow_interrupts()
        tile: cython.int
        for tile in range(1, self._tile_count):
            self._extend_owner_envelope(tile)
        label: cython.int
        for label in range(len(self.costs) - 1):
            cost: cython.longlong = self.costs[label]
            self.costs[label] = 0
            self.costs[self.label_sets.find_root(label)] += cost

    def get_envelope(self, root: cython.int) -> tuple[int, int, int, int]:
        """Return a tile-aligned box that contains every cell that `root` has had."""
        offset: cython.Py_ssize_t = 4 * root
        left, top = 8 * self._extents[offset], 8 * self._extents[offset + 1]
        return left, top, 8 * self._extents[offset + 2] + 8, 8 * self._extents[offset + 3] + 8

    def _ensure_capacity(self) -> cython.int:
        required_count: cython.Py_ssize_t = self._universe._tile_count
        if required_count >= len(self._layer_counts):
            self._layer_counts = grow_array(self._layer_counts, required_count)
            self._is_interior_tile = grow_array(self._is_interior_tile, required_count)
            self._owners = grow_array(self._owners, required_count)
            self._layer_offsets = grow_array(self._layer_offsets, required_count)
        while self._tile_count < required_count:
            self._layer_counts[self._tile_count] = self._is_interior_tile[self._tile_count] = 0
            self._owners[self._tile_count] = self._layer_offsets[self._tile_count] = -1
            self._tile_count += 1
        return 0

    def _allocate_slots(self, layer_count: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Return an odd offset if `layer_count` is 1, and an even one if it is `_max_layers`."""
        offset: cython.Py_ssize_t = self._slot_count + (self._slot_count + layer_count & 1)
        self._slot_count = offset + layer_count
        if self._slot_count > len(self._masks):
            self._labels = grow_array(self._labels, self._slot_count)
            self._masks = grow_array(self._masks, self._slot_count)
        return offset

    def _add_to_layer(
        self, tile: cython.int, label: cython.int, mask: cython.ulonglong
    ) -> cython.int:
        slot: cython.Py_ssize_t = self._layer_offsets[tile]
        if slot < 0:
            slot = self._layer_offsets[tile] = self._allocate_slots(1)
        elif slot & 1 and self._layer_counts[tile] and self._labels[slot] != label:
            new_slot: cython.Py_ssize_t = self._allocate_slots(self._max_layers)
            self._labels[new_slot], self._masks[new_slot] = self._labels[slot], self._masks[slot]
            slot = self._layer_offsets[tile] = new_slot
        end: cython.Py_ssize_t = slot + self._layer_counts[tile]
        while slot < end and self._labels[slot] != label:
            slot += 1
        if slot < end:
            self._masks[slot] |= mask
        elif self._layer_counts[tile] == self._max_layers:
            self._merge_labels(self._labels[slot - 1], label)
            self._masks[slot - 1] |= mask
        else:
            self._labels[slot], self._masks[slot] = label, mask
            self._layer_counts[tile] += 1
        return 0

    def _extend_envelope(
        self, root: cython.int, x: cython.longlong, y: cython.longlong
    ) -> cython.void:
        offset: cython.Py_ssize_t = 4 * root
        self._extents[offset] = min(self._extents[offset], x)
        self._extents[offset + 1] = min(self._extents[offset + 1], y)
        self._extents[offset + 2] = max(self._extents[offset + 2], x)
        self._extents[offset + 3] = max(self._extents[offset + 3], y)

    def _merge_labels(self, label_a: cython.int, label_b: cython.int) -> cython.void:
        label_a, label_b = self.label_sets.find_root(label_a), self.label_sets.find_root(label_b)
        root: cython.int = min(label_a, label_b)
        child: cython.int = max(label_a, label_b)
        self.label_sets.merge_sets(root, child)
        self._has_merged = True
        self._extend_envelope(root, self._extents[4 * child], self._extents[4 * child + 1])
        self._extend_envelope(root, self._extents[4 * child + 2], self._extents[4 * child + 3])

    def _plan_updates(self, allow_ambiguous: cython.bint) -> cython.bint:
        """Queue the next layers of the active tiles. Return whether any labels conflicted."""
        universe: Universe = self._universe
        has_conflict: cython.bint = False
        self._has_merged, self._update_count = False, 0
        i: cython.int
        layer: cython.int
        cell: cython.int
        for i in range(universe._active_count):
            tile: cython.int = universe._active_tiles[i]
            owner: cython.int = self._owners[tile]
            if self._is_interior_tile[tile]:
                self.costs[owner] += 1
                continue
            owner = self._find_halo_owner(tile)
            if owner >= 0 and owner == self._owners[tile]:
                self.costs[owner] += 1
                continue
            layer_count: cython.int = 1
            self._halo_labels[0] = owner
            if owner < 0:
                layer_count = self._collect_halo_layers(tile)
            if self._update_count + 100 >= len(self._update_masks):
                self._updates = grow_array(self._updates, 2 * self._update_count + 200)
                self._update_masks = grow_array(self._update_masks, self._update_count + 100)
            if layer_count > 1:
                conflict_mask: cython.ulonglong = self._step_layers(tile, layer_count)
                has_conflict |= conflict_mask != 0
                for cell in range(64 if conflict_mask else 0):
                    if conflict_mask >> cell & 1:
                        self._resolve_conflict(layer_count, cell, allow_ambiguous)
            else:  # every live cell of the next generation has this label
                self._next_bits[0] = _HALO_MASKS[4] if layer_count else 0
            for layer in range(max(layer_count, 1)):
                j: cython.Py_ssize_t = self._update_count
                self._updates[2 * j], self._updates[2 * j + 1] = tile, self._halo_labels[layer]
                self._update_masks[j] = self._next_bits[layer]
                self._update_count += 1
        return has_conflict

    def _apply_updates(self) -> cython.int:
        universe: Universe = self._universe
        i: cython.Py_ssize_t
        universe.step()
        self._ensure_capacity()
        for i in range(self._update_count):
            tile: cython.int = self._updates[2 * i]
            if not i or tile != self._updates[2 * i - 2]:
                self._clear_layers(tile)
            if self._update_masks[i]:
                label: cython.int = self.label_sets.find_root(self._updates[2 * i + 1])
                self._add_to_layer(tile, label, self._update_masks[i])
                self.costs[label] += 1
                if self._update_masks[i] == _HALO_MASKS[4]:
                    self._owners[tile] = label
                else:
                    self._extend_envelope(label, universe._xs[tile], universe._ys[tile])
        return 0

    def _clear_layers(self, tile: cython.Py_ssize_t) -> cython.void:
        direction: cython.int
        if self._owners[tile] >= 0 or not self._layer_counts[tile]:
            self._extend_owner_envelope(tile)
            for direction in range(9):
                self._is_interior_tile[self._universe._neighbors[9 * tile + direction]] = False
        self._layer_counts[tile], self._owners[tile] = 0, -1

    def _extend_owner_envelope(self, tile: cython.Py_ssize_t) -> cython.void:
        universe: Universe = self._universe
        if self._owners[tile] >= 0 and universe._envelopes[tile]:
            root: cython.int = self.label_sets.find_root(self._owners[tile])
            self._extend_envelope(root, universe._xs[tile], universe._ys[tile])

    def _find_halo_owner(self, tile: cython.Py_ssize_t) -> cython.int:
        """Return the root that owns every tile with live cells in the halo of `tile`, or -1."""
        min_owner: cython.int = 0x7FFFFFFF
        max_owner: cython.int = -1
        owner: cython.int = self._owners[tile]
        is_interior: cython.bint = owner >= 0
        direction: cython.int
        for direction in range(9):
            neighbor: cython.int = self._universe._neighbors[9 * tile + direction]
            neighbor_owner: cython.int = self._owners[neighbor]
            is_interior &= (neighbor_owner == owner) | (self._layer_counts[neighbor] == 0)
            is_empty: cython.int = self._universe._bits[neighbor] & _HALO_MASKS[direction] == 0
            min_owner = min(min_owner, neighbor_owner & is_empty - 1 | 0x7FFFFFFF * is_empty)
            max_owner = max(max_owner, neighbor_owner | -is_empty)
        self._is_interior_tile[tile] = is_interior
        if min_owner == max_owner and self.label_sets.parents[max(min_owner, 0)] == min_owner:
            return min_owner
        return -1

    def _collect_halo_layers(self, tile: cython.Py_ssize_t) -> cython.int:
        """Fill `_halo_labels`, and nine `_halo_bits` for each label. Return the label count."""
        layer_count: cython.int = 0
        direction: cython.int
        i: cython.int
        slot: cython.Py_ssize_t
        for direction in range(9):
            neighbor: cython.int = self._universe._neighbors[9 * tile + direction]
            bits: cython.ulonglong = self._universe._bits[neighbor] & _HALO_MASKS[direction]
            if not bits:
                continue
            start: cython.Py_ssize_t = self._layer_offsets[neighbor]
            for slot in range(start, start + self._layer_counts[neighbor]):
                if not bits & self._masks[slot]:
                    continue
                label: cython.int = self._labels[slot]
                if self.label_sets.parents[label] != label:
                    label = self.label_sets.find_root(label)
                if self._layer_counts[neighbor] == 1:
                    self._owners[neighbor], self._masks[slot] = label, _HALO_MASKS[4]
                layer: cython.int = 0
                while layer < layer_count and self._halo_labels[layer] != label:
                    layer += 1
                if layer == layer_count:
                    self._halo_labels[layer] = label
                    layer_count += 1
                    for i in range(9):
                        self._halo_bits[9 * layer + i] = 0
                self._halo_bits[9 * layer + direction] |= bits & self._masks[slot]
        return layer_count

    def _step_layers(self, tile: cython.int, layer_count: cython.int) -> cython.ulonglong:
        """Fill `_next_bits`. Return the cells where they conflict with the joint evolution."""
        universe: Universe = self._universe
        union_mask: cython.ulonglong = 0
        conflict_mask: cython.ulonglong = 0
        layer: cython.int
        for layer in range(layer_count):
            offset: cython.int = 9 * layer
            bits: cython.ulonglong = universe.apply_rule(
                self._halo_bits[offset],
                self._halo_bits[offset + 1],
                self._halo_bits[offset + 2],
                self._halo_bits[offset + 3],
                self._halo_bits[offset + 4],
                self._halo_bits[offset + 5],
                self._halo_bits[offset + 6],
                self._halo_bits[offset + 7],
                self._halo_bits[offset + 8],
            )
            foreign_cells: cython.ulonglong = universe._bits[tile] & ~self._halo_bits[offset + 4]
            conflict_mask |= bits & (union_mask | foreign_cells)
            union_mask |= bits
            self._next_bits[layer] = bits
        return conflict_mask | union_mask ^ universe._compute_next_tile(tile)

    def _resolve_conflict(
        self, layer_count: cython.int, cell: cython.int, allow_ambiguous: cython.bint
    ) -> cython.void:
        """Merge as few of the labels adjacent to `cell` as will make them consistent there."""
        root_count: cython.int = 0
        layer: cython.int
        i: cython.int
        j: cython.int
        for layer in range(layer_count):
            neighborhood: cython.int = self._get_neighborhood(layer, cell)
            if neighborhood:
                root: cython.int = self.label_sets.find_root(self._halo_labels[layer])
                i = 0
                while i < root_count and self._roots[i] != root:
                    i += 1
                if i == root_count:
                    self._roots[i], self._neighborhoods[i] = root, 0
                    root_count += 1
                self._neighborhoods[i] |= neighborhood
        if (root_count > 2 and not allow_ambiguous) or self._is_consistent(root_count, 0, 0):
            return
        for i in range(root_count):
            for j in range(i):
                if self._is_consistent(root_count, j, i):
                    self._merge_labels(self._roots[i], self._roots[j])
                    return
        for i in range(1, root_count):
            self._merge_labels(self._roots[0], self._roots[i])

    def _is_consistent(self, root_count: cython.int, i: cython.int, j: cython.int) -> cython.bint:
        """Return whether the roots' next states sum to the joint one, with `i` and `j` merged."""
        table: bytes = self._universe._table
        joint_neighborhood: cython.int = 0
        state_sum: cython.int = 0
        k: cython.int
        for k in range(root_count):
            joint_neighborhood |= self._neighborhoods[k]
        for k in range(root_count):
            bits: cython.int = self._neighborhoods[k] | (self._neighborhoods[j] if k == i else 0)
            if table[bits] and (k != j or i == j):
                # A birth on a live cell of another label is always a conflict.
                state_sum += 2 if joint_neighborhood & ~bits & 16 else 1
        return state_sum == table[joint_neighborhood]

    def _get_neighborhood(self, layer: cython.int, cell: cython.int) -> cython.int:
        neighborhood: cython.int = 0
        direction: cython.int
        for direction in range(9):
            x: cython.int = (cell & 7) + direction % 3 + 7
            y: cython.int = (cell >> 3) + direction // 3 + 7
            bits: cython.ulonglong = self._halo_bits[9 * layer + 3 * (y >> 3) + (x >> 3)]
            neighborhood |= (bits >> 8 * (y & 7) + (x & 7) & 1) << direction
        return neighborhood
