# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Express a weighted neighborhood as a few differences of prefix sums.

Cells with equal weights in a line cost one difference of the prefix sums along that line. Each
additional prefix sum replaces the weights with their finite difference, which is often sparser.
"""

from array import array
from functools import lru_cache

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.rules.model import Neighborhood

# Each is the (x, y) directions of its prefix sums, and suits the neighborhoods in its comment.
_CANDIDATES = (
    ((0, 1),),  # any
    ((1, 0), (0, 1)),  # Moore, cross and hash
    ((1, 1), (-1, 1)),  # von Neumann and saltire
    ((2, 0), (0, 2)),  # checkerboards
    ((1, 0), (1, 1), (0, 1)),  # hexagonal
    ((1, 0), (1, 1), (-1, 1)),  # triangular
    ((1, 0), (1, 0), (0, 1), (0, 1)),  # Gaussian
)
MAX_DIRECTION_COUNT = 4
# The time for one pass, relative to that for a difference with a weight of 1.
_SCALAR_SUM_COST, _VECTOR_SUM_COST, _WEIGHTED_TERM_COST = 10, 2, 3

Term = tuple[int, int, int, int, int]
"""A positive weight, and the x and y offsets of the sum to add and of the sum to subtract."""


@lru_cache(maxsize=32)
def plan_stencil(neighborhood: Neighborhood) -> tuple[tuple[tuple[int, int], ...], list[Term]]:
    """Return the directions of the prefix sums and the sorted terms that cost the least."""
    best_cost, best_plan = None, None
    for directions in _CANDIDATES:
        cost = sum(_VECTOR_SUM_COST if y else _SCALAR_SUM_COST for _, y in directions)
        if best_cost is None or cost < best_cost:
            terms = find_terms(neighborhood, directions)
            cost += sum(1 if term[0] == 1 else _WEIGHTED_TERM_COST for term in terms)
            if best_cost is None or cost < best_cost:
                best_cost, best_plan = cost, (directions, terms)
    assert best_plan is not None
    return best_plan


def find_terms(neighborhood: Neighborhood, directions: tuple[tuple[int, int], ...]) -> list[Term]:
    """Return the terms for cells that have had a prefix sum applied in each of `directions`."""
    side: cython.Py_ssize_t = 2 * neighborhood.radius + 1
    margin: cython.Py_ssize_t = MAX_DIRECTION_COUNT
    stride: cython.Py_ssize_t = side + 2 * margin
    source: cython.int[::1] = array("i", iter(neighborhood.weights))
    weights: cython.int[::1] = allocate_array("i", stride * stride)
    end: cython.Py_ssize_t = (side + margin + 1) * stride
    i: cython.Py_ssize_t
    for i in range(side):
        start: cython.Py_ssize_t = (i + margin) * stride + margin
        weights[start : start + side] = source[i * side : (i + 1) * side]
    lags = [x + y * stride for x, y in directions]
    lag: cython.Py_ssize_t
    for lag in lags[: len(lags) - 1]:
        for i in range(end):
            weights[i] -= weights[i + lag]
    lag = lags.pop()
    center: cython.Py_ssize_t = margin + side // 2
    terms = []
    for i in range(lag, end):
        weight: cython.int = weights[i]
        if weight and weight != weights[i - lag]:
            last: cython.Py_ssize_t = i
            while weights[last + lag] == weight:
                last += lag
            added: cython.Py_ssize_t = last if weight > 0 else i - lag
            subtracted: cython.Py_ssize_t = i - lag if weight > 0 else last
            x, y = added % stride - center, added // stride - center
            terms.append(
                (abs(weight), x, y, subtracted % stride - center, subtracted // stride - center)
            )
    return sorted(terms)
