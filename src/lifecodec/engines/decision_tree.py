# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel for multistate `@TABLE` and `@TREE` rules."""

from typing import Any

import cython

from lifecodec.engines.byte_tiles import ByteTiles
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.model import Rule
from lifecodec.rules.notation import LIFE

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.engines.byte_tiles import find_nonzero_bytes


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _index_neighborhood(rows: cython.ulonglong, x: cython.int) -> cython.ulonglong:
    """Concatenate the six bits from column `x` of three packed `rows`, which have 20 bits each."""
    mask: cython.ulonglong = 0x3F0003F0003F
    rows = rows >> 2 * x & mask
    return (rows | rows >> 14 | rows >> 28) & 0x3FFFF


class DecisionTreeEngine(ByteTiles):
    def __init__(self) -> None:
        super().__init__()
        self._tree: Any = None
        if not cython.compiled:
            self._cell_offsets, self._packed_rows = [0] * 9, [0] * 10

    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        tree: Any = rule.transition
        if tree is not self._tree and tree.state_count <= 4:
            self._flat_entries = bytearray(2**18)
        self._tree, self._nodes, self._root = tree, tree.nodes, tree.state_count
        self._depth = len(tree.automaton.cells)
        for depth, cell in enumerate(tree.automaton.cells):
            self._cell_offsets[depth] = cell // 3 * 10 + cell % 3
        return self.clear(rule, compile_rule(LIFE))  # the two-state rule is unused

    def compute_next_tile(self, tile: cython.Py_ssize_t) -> cython.ulonglong:
        """Look up each row that is next to a change of the previous step."""
        cells: cython.ulonglong = self.dilate_mask(tile, 2)
        is_packed: cython.bint = self._root <= 4
        y: cython.Py_ssize_t
        if is_packed:
            for y in range(10):
                self._packed_rows[y] = self._pack_row(tile, y)
        else:
            self.load_halo(tile)
        change: cython.ulonglong = 0
        for y in range(8):
            word: cython.ulonglong = self.rows[8 * tile + y]
            if cells >> 8 * y & 255:
                word = self._look_up_row(tile, y) if is_packed else self._traverse_row(10 * y)
                change |= find_nonzero_bytes(word ^ self.rows[8 * tile + y]) << 8 * y
            self.next_tile[y] = word
        self.next_tile[8] = self.next_tile[9] = 0
        return change

    def _pack_row(self, tile: cython.Py_ssize_t, y: cython.Py_ssize_t) -> cython.ulonglong:
        """Return row `y` of the halo of `tile`, with two bits for each of its ten cells."""
        offset: cython.Py_ssize_t = 9 * tile + 3 * (y + 7 >> 3)
        row: cython.Py_ssize_t = y + 7 & 7
        pair_mask: cython.ulonglong = 0x000F000F000F000F
        word: cython.ulonglong = self._get_word(offset + 1, row)
        word = (word | word >> 6) & pair_mask
        word |= word >> 12
        word = word & 255 | word >> 24 & 0xFF00
        return (
            self._get_word(offset, row) >> 56
            | word << 2
            | (self._get_word(offset + 2, row) & 3) << 18
        )

    def _get_word(
        self, neighbor_index: cython.Py_ssize_t, row: cython.Py_ssize_t
    ) -> cython.ulonglong:
        tile: cython.Py_ssize_t = self.plane._neighbors[neighbor_index]
        return self.rows[8 * tile + row]

    def _look_up_row(self, tile: cython.Py_ssize_t, y: cython.Py_ssize_t) -> cython.ulonglong:
        """With at most four states, `_flat_entries` has 4 + the next state of each neighborhood."""
        rows: cython.ulonglong = self._packed_rows[y] | self._packed_rows[y + 1] << 20
        rows |= self._packed_rows[y + 2] << 40
        presence_bits: cython.ulonglong = 0x0404040404040404
        word: cython.ulonglong = 0
        x: cython.int
        for x in range(8):
            entry: cython.ulonglong = self._flat_entries[_index_neighborhood(rows, x)]
            word |= entry << 8 * x
        if word & presence_bits == presence_bits:
            return word ^ presence_bits
        self.load_halo(tile)
        word = self._traverse_row(10 * y)
        for x in range(8):
            self._flat_entries[_index_neighborhood(rows, x)] = 4 | word >> 8 * x & 3
        return word

    def _traverse_row(self, start: cython.Py_ssize_t) -> cython.ulonglong:
        """Return the next states of the eight neighborhoods from `halo[start]`, one per byte."""
        entries = cython.declare(cython.uint[8])
        x: cython.Py_ssize_t
        depth: cython.Py_ssize_t
        for x in range(8):
            entries[x] = self._root
        for depth in range(self._depth):  # the eight loads do not wait for each other
            offset: cython.Py_ssize_t = start + self._cell_offsets[depth]
            for x in range(8):
                entries[x] = self._nodes[entries[x] + self.halo[offset + x]]
        word: cython.ulonglong = 0
        for x in range(8):
            state: cython.ulonglong = entries[x] - 1 if entries[x] else self._add_path(start + x)
            word |= state << 8 * x
        return word

    def _add_path(self, start: cython.Py_ssize_t) -> cython.int:
        """Return the next state of a neighborhood whose path was missing from `_nodes`."""
        depth: cython.int
        states = []
        for depth in range(self._depth):
            states.append(self.halo[start + self._cell_offsets[depth]])
        state: cython.int = self._tree.add_path(states)
        self._nodes = self._tree.nodes
        return state
