# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel for History, Super and Investigator rules. History is Super's first seven states.

Cells with no special state in their neighborhood follow the bit-parallel two-state rule. The others
are computed one at a time. A set of states is an integer with bit s set for state s.
"""

from typing import Any

import cython

from lifecodec.engines.byte_tiles import ByteTiles
from lifecodec.rules.history import LIVE_STATE_MAPS
from lifecodec.rules.model import Rule
from lifecodec.rules.variants import SUCCESSORS

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import count_trailing_zeros


def _pack_states(*states: int) -> int:
    return sum([1 << state for state in states])


_ODD_STATES = cython.declare(cython.int, _pack_states(*range(1, 26, 2)))
_NO_TRAIL_STATES = cython.declare(cython.int, _pack_states(*range(13, 26, 2)))
_TRAIL_STATES = cython.declare(cython.int, _pack_states(9, 11))
_KILLER_STATES = cython.declare(cython.int, _pack_states(2, 3, 6, 7, 14, 16))
_EGG_STATES = cython.declare(cython.int, _pack_states(8, 9, 12, 13, 14))
_CATALYST_STATES = cython.declare(cython.int, _pack_states(15, 16))
_BIRTH_STATES = cython.declare(
    cython.int, _pack_states(*[i for i in range(21) if LIVE_STATE_MAPS["investigator"][i]])
)
_SURVIVAL_STATES = cython.declare(cython.int, _BIRTH_STATES ^ _pack_states(17, 18, 19, 20))


@cython.cfunc
@cython.exceptval(check=False)
def _select_birth_state(live_states: cython.int) -> cython.int:
    """In Super, a newborn cell can inherit a state from the `live_states` among its neighbors."""
    inherited: cython.int = live_states & (_TRAIL_STATES | _NO_TRAIL_STATES)
    if inherited and not inherited & inherited - 1:
        marked_state: cython.int = 7 if inherited & _TRAIL_STATES else 3
        if not live_states & ~(inherited | 1 << marked_state):
            return count_trailing_zeros(inherited)
    return 1 if live_states & ~(_NO_TRAIL_STATES | 1 << 7) else 13


@cython.cfunc
@cython.exceptval(check=False)
def _advance_label(state: cython.int, neighbor_states: cython.int) -> cython.int:
    """Return the next state of a Super cell that stays dead, with an even `state` of 14 or more."""
    if state == 14:
        return 0
    if state == 16:
        return 14 if neighbor_states & (_ODD_STATES | 1 << 14) else state
    if state == 24:
        return 18 if neighbor_states & (_ODD_STATES | 1 << 14 | 1 << 18) else state
    successor: cython.int = 22 if state == 18 else state - 2
    return successor if neighbor_states >> successor & 1 else state


class VariantEngine(ByteTiles):
    def reset(self, rule: Rule, generation: cython.longlong) -> cython.int:
        transition: Any = rule.transition
        self._table, self._successors = transition.table, SUCCESSORS[transition.name]
        self._is_investigator = transition.name == "investigator"
        self._neighbor_mask = 0
        i: cython.int
        for i, weight in enumerate(transition.neighborhood.weights):
            self._neighbor_mask |= 1 << i if weight and i != 4 else 0
        for i in range(len(self._successors)):
            self.state_flags[i] = i & 1 | (2 if i >= (2 if self._is_investigator else 6) else 0)
        return self.clear(rule, transition.base_rule)

    def compute_next_tile(self, tile: cython.Py_ssize_t) -> cython.ulonglong:
        exceptions: cython.ulonglong = self.dilate_mask(tile, 1)
        live: cython.ulonglong = self.masks[3 * tile]
        change: cython.ulonglong = (self.compute_next_live_mask(tile) ^ live) & ~exceptions
        if exceptions:
            exceptions &= self.dilate_mask(tile, 2)
        if not change | exceptions:
            return 0
        i: cython.int
        for i in range(8):
            self.next_tile[i] = self.rows[8 * tile + i]
        self.next_tile[8], self.next_tile[9] = live ^ change, self.masks[3 * tile + 1]
        bit: cython.int
        state: cython.int
        difference: cython.ulonglong
        cells: cython.ulonglong = change
        while cells:
            bit = count_trailing_zeros(cells)
            state = self.rows[8 * tile + (bit >> 3)] >> 8 * (bit & 7) & 255
            difference = state ^ self._successors[state]
            self.next_tile[bit >> 3] ^= difference << 8 * (bit & 7)
            cells &= cells - 1
        if exceptions:
            self.load_halo(tile)
        while exceptions:
            bit = count_trailing_zeros(exceptions)
            offset: cython.int = 10 * (bit >> 3) + (bit & 7)
            state = self.halo[offset + 11]
            neighbor_states: cython.int = 0
            for i in range(9):
                is_neighbor: cython.int = self._neighbor_mask >> i & 1
                neighbor_states |= is_neighbor << self.halo[offset + i // 3 * 10 + i % 3]
            next_state: cython.int = (
                self._compute_investigator_state(offset, state, neighbor_states)
                if self._is_investigator
                else self._compute_super_state(offset, state, neighbor_states)
            )
            if next_state != state:
                difference = state ^ next_state
                self.next_tile[bit >> 3] ^= difference << 8 * (bit & 7)
                difference = self.state_flags[state] ^ self.state_flags[next_state]
                self.next_tile[8] ^= (difference & 1) << bit
                self.next_tile[9] ^= difference >> 1 << bit
                change |= exceptions & ~(exceptions - 1)
            exceptions &= exceptions - 1
        return change

    def _compute_super_state(
        self, offset: cython.int, state: cython.int, neighbor_states: cython.int
    ) -> cython.int:
        successor: cython.int = self._successors[state]
        if neighbor_states & 1 << 6:
            if 7 <= state <= 8 or state >= 13:
                return 0
            if state & 1:
                return successor
        if self._apply_table(offset, _ODD_STATES) != state & 1:
            return (
                successor if successor != 1 else _select_birth_state(neighbor_states & _ODD_STATES)
            )
        return state if state & 1 or state < 14 else _advance_label(state, neighbor_states)

    def _compute_investigator_state(
        self, offset: cython.int, state: cython.int, neighbor_states: cython.int
    ) -> cython.int:
        if state >= 2 or neighbor_states & (_KILLER_STATES if state else _EGG_STATES):
            return self._successors[state]
        if not state and neighbor_states & _CATALYST_STATES and not neighbor_states & 2:
            return 0
        return self._apply_table(offset, _SURVIVAL_STATES if state else _BIRTH_STATES)

    def _apply_table(self, offset: cython.int, live_states: cython.int) -> cython.int:
        """Apply the two-state rule to the 3 x 3 cells whose top left is `halo[offset]`."""
        index: cython.int = 0
        i: cython.int
        for i in range(9):
            index |= (live_states >> self.halo[offset + i // 3 * 10 + i % 3] & 1) << i
        return self._table[index]
