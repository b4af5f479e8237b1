# cython: boundscheck=False, wraparound=False, initializedcheck=False
# mypy: disable-error-code="index, operator"
"""Test the weighted neighbor counts of a rectangle of cells against a `RangeTotalistic` rule.

The rectangle is one flat array, so that every pass is one loop that the C compiler vectorizes.
The arithmetic is modular, in the narrowest unsigned type that distinguishes all counts.
"""

from array import array
from typing import Any

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.engines.stencils import MAX_DIRECTION_COUNT, find_terms, plan_stencil
from lifecodec.rules.model import Neighborhood
from lifecodec.rules.range_neighborhoods import flip_neighborhood
from lifecodec.shapes.lattices import TRIANGULAR

Count = cython.fused_type(cython.uchar, cython.ushort, cython.uint)


class RunningSums:
    """Set `stride` and fill `states` with a rectangle and a margin of the radius on each side.

    `compute_flags` then sets `flags[y * stride + x]` to 1 where a cell of the rectangle in state 0
    is born, or one in state 1 survives, and otherwise to 0.
    """

    def __init__(self) -> None:
        if not cython.compiled:
            self._directions, self._state_weights = [0] * 8, [0] * 256
            self._term_starts, self._interval_starts = [0] * 3, [0] * 3
        self._neighborhood: Neighborhood | None = None
        self.stride = self._capacity = self._count_size = 0
        self._intervals = allocate_array("q", 128)

    def set_transition(self, transition: Any, max_side: cython.Py_ssize_t) -> cython.int:
        """`max_side` is the maximum `stride`, and the maximum number of rows in `states`."""
        if transition.neighborhood is not self._neighborhood:
            self._set_neighborhood(transition.neighborhood, max_side)
        low: cython.longlong = 0
        high: cython.longlong = 1
        self._has_state_weights = transition.state_weights is not None
        if self._has_state_weights:
            low, high = min(transition.state_weights), max(transition.state_weights)
            for state, weight in enumerate(transition.state_weights):
                self._state_weights[state] = weight
        min_count: cython.longlong = low * self._positive_sum + high * self._negative_sum
        max_count: cython.longlong = high * self._positive_sum + low * self._negative_sum
        # A live cell's count is offset by the span, so one list holds both birth and survival.
        self._count_span = max_count - min_count + 1
        size: cython.int = 1 if self._count_span <= 128 else 2 if self._count_span <= 32768 else 4
        if size != self._count_size:
            self._count_size = size
            length = self._padding + 3 * self._capacity
            self._bytes = allocate_array("B", length if size == 1 else 1)
            self._shorts = allocate_array("H", length if size == 2 else 1)
            self._ints = allocate_array("I", length if size == 4 else 1)
        index: cython.int = 0
        phase: cython.int
        for phase, conditions in enumerate(transition.conditions):
            offset: cython.longlong = 0
            for intervals in conditions:
                for low, high in intervals:
                    low, high = max(low, min_count), min(high, max_count)
                    if low <= high:
                        if index == len(self._intervals):
                            self._intervals = array("q", self._intervals) * 2
                        self._intervals[index] = low + offset
                        self._intervals[index + 1] = high - low
                        index += 2
                offset = self._count_span
            self._interval_starts[phase + 1] = index
        return 0

    def _set_neighborhood(self, neighborhood: Any, max_side: cython.Py_ssize_t) -> cython.int:
        self._neighborhood = None  # in case of an interrupt
        directions, terms = plan_stencil(neighborhood)
        self._radius, self._direction_count = neighborhood.radius, len(directions)
        for i, (x, y) in enumerate(directions):
            self._directions[2 * i], self._directions[2 * i + 1] = x, y
        self._term_starts[1] = 5 * len(terms)
        self._is_triangular = neighborhood.lattice == TRIANGULAR
        if self._is_triangular:
            terms = terms + find_terms(flip_neighborhood(neighborhood), directions)
        self.term_count, self._term_starts[2] = len(terms), 5 * len(terms)
        self._terms = array("i", [number for term in terms for number in term] or [0])
        self._positive_sum = self._negative_sum = 0
        weight: cython.int
        for weight in neighborhood.weights:
            self._positive_sum += max(weight, 0)
            self._negative_sum += min(weight, 0)
        if self._capacity != max_side * (max_side + 1):
            self._capacity, self._count_size = max_side * (max_side + 1), 0
            self._padding = MAX_DIRECTION_COUNT * max_side
            self.states = allocate_array("B", self._capacity)
            self.flags = allocate_array("B", self._capacity)
        self._neighborhood = neighborhood
        return 0

    def compute_flags(
        self, height: cython.Py_ssize_t, phase: cython.int, parity: cython.int
    ) -> cython.void:
        """`phase` selects the conditions. `parity` is that of x + y for the top left cell."""
        if self._count_size == 1:
            _compute_flags(self, self._bytes, 255, self.states, self.flags, height, phase, parity)
        elif self._count_size == 2:
            _compute_flags(
                self, self._shorts, 65535, self.states, self.flags, height, phase, parity
            )
        else:
            mask: cython.uint = 0xFFFFFFFF
            _compute_flags(self, self._ints, mask, self.states, self.flags, height, phase, parity)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _compute_flags(
    sums: RunningSums,
    buffer: Count[::1],
    mask: Count,
    states: cython.uchar[::1],
    flags: cython.uchar[::1],
    height: cython.Py_ssize_t,
    phase: cython.int,
    parity: cython.int,
) -> cython.void:
    """`buffer` holds zero padding, the prefix sums, the counts, and those of flipped triangles."""
    stride: cython.Py_ssize_t = sums.stride
    start: cython.Py_ssize_t = sums._padding
    counts: cython.Py_ssize_t = start + sums._capacity
    center: cython.Py_ssize_t = sums._radius * (stride + 1)
    size: cython.Py_ssize_t = height * stride
    _load_prefix_sums(sums, buffer, mask, states, size + 2 * sums._radius * stride)
    span: Count = sums._count_span
    i: cython.Py_ssize_t
    orientation: cython.int
    for orientation in range(1 + sums._is_triangular):
        target: cython.Py_ssize_t = counts + orientation * sums._capacity
        for i in range(size):
            buffer[target + i] = span if states[center + i] == 1 else 0
        _add_terms(sums, buffer, mask, orientation, start + center, target, size)
    if sums._is_triangular:
        y: cython.Py_ssize_t
        for y in range(height):
            for i in range(y * stride + (y + parity + 1 & 1), (y + 1) * stride, 2):
                buffer[counts + i] = buffer[target + i]
    for i in range(size):
        flags[i] = 0
    index: cython.int = sums._interval_starts[phase]
    end: cython.int = sums._interval_starts[phase + 1]
    while index < end:
        low: Count = sums._intervals[index] & mask
        length: Count = sums._intervals[index + 1]
        index = min(index + 2, end - 2)  # two intervals per pass; an odd one is tested twice
        other_low: Count = sums._intervals[index] & mask
        other_length: Count = sums._intervals[index + 1]
        index += 2
        for i in range(size):
            distance: Count = buffer[counts + i] - low & mask
            other_distance: Count = buffer[counts + i] - other_low & mask
            flags[i] |= (distance <= length) | (other_distance <= other_length)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _load_prefix_sums(
    sums: RunningSums,
    buffer: Count[::1],
    mask: Count,
    states: cython.uchar[::1],
    size: cython.Py_ssize_t,
) -> cython.void:
    start: cython.Py_ssize_t = sums._padding
    i: cython.Py_ssize_t
    lag: cython.Py_ssize_t = _get_lag(sums, sums._direction_count - 1)
    # The last direction is never horizontal, so its sum is vectorized with the conversion.
    if sums._has_state_weights:
        for i in range(size):
            buffer[start + i] = buffer[start + i - lag] + sums._state_weights[states[i]] & mask
    else:
        for i in range(size):
            buffer[start + i] = buffer[start + i - lag] + (states[i] == 1) & mask
    index: cython.int
    for index in range(sums._direction_count - 1):
        lag = _get_lag(sums, index)
        if lag == 1:
            total: Count = 0
            for i in range(start, start + size):
                total = total + buffer[i] & mask
                buffer[i] = total
        else:
            for i in range(start, start + size):
                buffer[i] = buffer[i] + buffer[i - lag] & mask


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add_terms(
    sums: RunningSums,
    buffer: Count[::1],
    mask: Count,
    orientation: cython.int,
    source: cython.Py_ssize_t,
    target: cython.Py_ssize_t,
    size: cython.Py_ssize_t,
) -> cython.void:
    index: cython.Py_ssize_t = sums._term_starts[orientation]
    end: cython.Py_ssize_t = sums._term_starts[orientation + 1]
    i: cython.Py_ssize_t
    while index < end:
        weight: Count = sums._terms[index] & mask
        a: cython.Py_ssize_t = source + _get_offset(sums, index + 1)
        b: cython.Py_ssize_t = source + _get_offset(sums, index + 3)
        index += 5
        difference: Count
        if weight == 1 and index < end and sums._terms[index] == 1:
            c: cython.Py_ssize_t = source + _get_offset(sums, index + 1)
            d: cython.Py_ssize_t = source + _get_offset(sums, index + 3)
            index += 5
            for i in range(size):
                difference = buffer[a + i] - buffer[b + i] + buffer[c + i] - buffer[d + i] & mask
                buffer[target + i] = buffer[target + i] + difference & mask
        elif weight == 1:
            for i in range(size):
                buffer[target + i] = buffer[target + i] + buffer[a + i] - buffer[b + i] & mask
        else:
            for i in range(size):
                difference = buffer[a + i] - buffer[b + i] & mask
                buffer[target + i] = buffer[target + i] + weight * difference & mask


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_lag(sums: RunningSums, index: cython.int) -> cython.Py_ssize_t:
    return sums._directions[2 * index] + sums._directions[2 * index + 1] * sums.stride


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_offset(sums: RunningSums, index: cython.Py_ssize_t) -> cython.Py_ssize_t:
    return sums._terms[index] + sums._terms[index + 1] * sums.stride
