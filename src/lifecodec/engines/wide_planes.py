# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""A kernel for many generations of dense Generations and History patterns, on bit planes.

The state of a cell has a binary code. Bit 0 is set for a live cell, and follows the two-state rule
in the inherited `WideTiles`. Each higher bit is in another `WideTiles`, which buffers and stores
the same segments, but is never stepped. In Generations, those bits are the number of generations
until a dying cell is empty. In History, they mean not empty, marked, and state 5.
"""

from typing import Any

import cython

from lifecodec.engines.engine import Placement
from lifecodec.engines.row_buffer import RowBuffer
from lifecodec.engines.wide_tiles import WideTiles
from lifecodec.rules.generations import Generations
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Builder, Runs

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.buffers.bits import count_trailing_zeros

_HISTORY_CODES = 0b0000, 0b0011, 0b0010, 0b0111, 0b0110, 0b1111


def supports_states(rule: Rule, max_state: int) -> bool:
    """`rule` is a Generations, History, Super or Investigator rule."""
    transition: Any = rule.transition
    if isinstance(transition, Generations):
        return True
    return transition.name in ("history", "super") and max_state < len(_HISTORY_CODES)


class WidePlanes(WideTiles):
    """`population` counts only the live cells."""

    def __init__(self) -> None:
        super().__init__()
        if not cython.compiled:
            self._live_rows, self._dying_rows, self._plane_words = [0] * 320, [0] * 320, [0] * 9

    def load_runs(self, runs: Runs, rule: Rule, placement: Placement | None) -> cython.int:
        transition: Any = rule.transition
        if isinstance(transition, Generations):
            self._initial_countdown = rule.state_count - 2
            codes = [0, 1, *range(2 * self._initial_countdown, 0, -2)]
        else:
            self._initial_countdown = 0
            codes = list(_HISTORY_CODES[: max(runs.max_state, 2) + 1])
        states = {code: state for state, code in enumerate(codes)}
        self._states = bytes([states.get(code, 0) for code in range(512)])
        self._planes = [WideTiles() for _ in range(max(codes).bit_length() - 1)]
        plane: WideTiles
        for bit, plane in enumerate([self, *self._planes]):
            plane.reset(transition.base_rule, 0)
            plane._load_states(runs, bytes([code >> bit & 1 for code in codes]).ljust(256, b"\0"))
        self.rule = rule
        return 0

    def _run_pass(self, pass_length: cython.int) -> cython.int:
        plane: WideTiles
        i: cython.Py_ssize_t
        for plane in self._planes:
            if pass_length != 4 or self._last_pass_length != 4:
                plane._activate_live_rows()
            for i in range(plane._active_count):
                tile: cython.int = plane._active_tiles[i]
                live_tile: cython.int = self._find_or_add_tile(plane._xs[tile], plane._ys[tile])
                self._activate_groups(live_tile, plane._active_groups[tile])
                plane._active_groups[tile] = 0
        active_count: cython.int = WideTiles._run_pass(self, pass_length)
        for plane in self._planes:
            active_count += plane._store_segments(4)
        return active_count

    def _add_segment(self, tile: cython.int, start: cython.int, end: cython.int) -> cython.int:
        WideTiles._add_segment(self, tile, start, end)
        plane: WideTiles
        for plane in self._planes:
            plane._add_segment(plane._find_or_add_tile(self._xs[tile], self._ys[tile]), start, end)
        return 0

    def _step_buffer(self, row_count: cython.Py_ssize_t) -> cython.int:
        """Each step moves the live rows up by one, but not those of the other planes."""
        buffer: RowBuffer = self._buffer
        offset: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for offset in range(1, self._last_pass_length + 1):
            count: cython.Py_ssize_t = row_count - 2 * offset
            for i in range(count):
                self._live_rows[i] = buffer.rows[i + 1]
            buffer.step(self._circuits[0], count)
            if self._initial_countdown:
                self._step_generations(offset, count)
            else:
                self._step_history(offset, count)
        plane: WideTiles
        for plane in self._planes:
            plane._flush_buffer()
        return 0

    def _step_generations(
        self, offset: cython.Py_ssize_t, row_count: cython.Py_ssize_t
    ) -> cython.int:
        """Decrement each countdown that is not 0, and start one in each cell that died."""
        buffer: RowBuffer = self._buffer
        plane: WideTiles
        bits: RowBuffer
        i: cython.Py_ssize_t
        for i in range(row_count):
            self._dying_rows[i] = 0
            self._live_rows[i] &= ~buffer.rows[i]  # leaves the deaths
        for plane in self._planes:
            bits = plane._buffer
            for i in range(row_count):
                self._dying_rows[i] |= bits.rows[offset + i]
                buffer.rows[i] &= ~bits.rows[offset + i]
        countdown: cython.int = self._initial_countdown
        zero: cython.ulonglong = 0
        for plane in self._planes:
            bits = plane._buffer
            initial_bits: cython.ulonglong = ~zero if countdown & 1 else zero
            for i in range(row_count):
                word: cython.ulonglong = bits.rows[offset + i]
                bits.rows[offset + i] = (
                    word ^ self._dying_rows[i] | self._live_rows[i] & initial_bits
                )
                self._dying_rows[i] &= ~word  # leaves the borrow
            countdown >>= 1
        return 0

    def _step_history(self, offset: cython.Py_ssize_t, row_count: cython.Py_ssize_t) -> cython.int:
        buffer: RowBuffer = self._buffer
        plane: WideTiles = self._planes[0]
        bits: RowBuffer = plane._buffer
        i: cython.Py_ssize_t
        for i in range(row_count):
            bits.rows[offset + i] |= buffer.rows[i]
        if len(self._planes) == 3:
            plane = self._planes[2]
            bits = plane._buffer
            for i in range(row_count):
                bits.rows[offset + i] &= buffer.rows[i]
        return 0

    def _export_row(
        self,
        builder: Builder,
        tile: cython.Py_ssize_t,
        row: cython.int,
        x: cython.longlong,
        y: cython.longlong,
    ) -> cython.int:
        cells: cython.ulonglong = self._rows[128 * tile + row]
        self._plane_words[0] = cells
        plane_count: cython.int = 1
        plane: WideTiles
        for plane in self._planes:
            index: cython.Py_ssize_t = plane._find_or_add_tile(self._xs[tile], self._ys[tile])
            self._plane_words[plane_count] = plane._rows[128 * index + row]
            cells |= self._plane_words[plane_count]
            plane_count += 1
        i: cython.int
        while cells:
            column: cython.int = count_trailing_zeros(cells)
            code: cython.int = 0
            for i in range(plane_count):
                code |= (self._plane_words[i] >> column & 1) << i
            builder.add_run(x + column, y, 1, self._states[code])
            cells &= cells - 1
        return 0
