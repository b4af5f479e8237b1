"""Larger than Life rules, as conditions on a weighted count of the cells in a neighborhood."""

__lazy_modules__ = ["lifecodec.rules.generations"]

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import batched, chain, compress
from math import gcd
from typing import NamedTuple

from lifecodec.errors import Error, LimitError
from lifecodec.rules.generations import lower_generations_table
from lifecodec.rules.larger_than_life import Intervals, RangeParameters
from lifecodec.rules.model import Neighborhood, Rule
from lifecodec.rules.notation import Notation
from lifecodec.rules.range_neighborhoods import build_neighborhood, find_neighborhood_symmetries
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.transforms import Transform

_MAX_STATE_COUNT = 256
_MAX_INTERVAL_COUNT = 1000

Conditions = tuple[Intervals, Intervals]
"""The counts for birth and for survival."""


class RangeTotalistic(NamedTuple):
    """A cell's count is the sum over its neighborhood, with the center, of weight * state weight.

    A cell in state 1 that does not survive passes through each higher state, and then 0.
    """

    neighborhood: Neighborhood
    state_count: int
    conditions: tuple[Conditions, ...]
    """Generation g uses `conditions[g % len(conditions)]`."""
    state_weights: tuple[int, ...] | None = None
    """That of state 0 is 0. None means 1 for state 1, and 0 for the others."""

    def find_symmetries(self) -> tuple[Transform, ...]:
        return find_neighborhood_symmetries(self.neighborhood)

    def compute_fingerprint(self) -> Hashable:
        """Normalize the center's weight, the scale, the radius and the unreachable counts."""
        state_weights = self.state_weights or (0, 1, *[0] * (self.state_count - 2))
        neighborhood, weight_scale = _normalize_weights(self.neighborhood)
        state_scale = _find_scale(state_weights)
        scale = weight_scale * state_scale
        center_count = _get_center_weight(self.neighborhood) * state_weights[1]
        state_weights = tuple(weight // state_scale for weight in state_weights)
        min_count, reachable = _find_reachable_counts(neighborhood, state_weights)
        masks = tuple(
            reachable
            & _to_mask(
                _divide(_shift(intervals, -offset), scale), min_count, reachable.bit_length()
            )
            for conditions in self.conditions
            for intervals, offset in zip(conditions, (0, center_count), strict=True)
        )
        if masks in ((0, 0), (0, reachable)):  # the neighbors have no effect
            table = bytes(bool(masks[1] and i & 16) for i in range(512))
            return lower_generations_table(table, self.state_count).transition.compute_fingerprint()
        is_triangular = neighborhood.lattice == TRIANGULAR
        return "range", neighborhood.weights, is_triangular, state_weights, masks


def lower_range_rule(notation: Notation) -> Rule:
    """Lower a Larger than Life rule, without its `grid`. Raise `Error` if it is invalid."""
    transition = _build_transition(notation)
    neighborhood, state_count, conditions, _ = transition
    rule = _lower_to_range_one(transition) if _is_range_one(neighborhood) else None
    return rule or Rule(transition, state_count, neighborhood, len(conditions))


def _build_transition(notation: Notation) -> RangeTotalistic:
    parameters: RangeParameters = notation.parameters
    rule_range, includes_center, survival, birth = parameters
    code, state_count = notation.neighborhood, notation.state_count
    neighborhood, state_weights = build_neighborhood(rule_range, code)
    if state_count > _MAX_STATE_COUNT:
        raise LimitError(f"state count C{state_count} exceeds the limit of {_MAX_STATE_COUNT}")
    if state_weights and len(state_weights) != state_count:
        raise Error(f"expected {state_count} state weights, got {len(state_weights)}")
    # Golly's counts include the center's weight only in these two neighborhoods.
    is_weighted, is_gaussian = code.startswith("W"), code == "G"
    max_count = _sum_positive_weights(neighborhood) - (not is_weighted and not is_gaussian)
    max_count *= max(state_weights) if state_weights else 1
    _check_intervals("survival", survival, includes_center, max_count + includes_center)
    _check_intervals("birth", birth, 0, max_count + includes_center)
    conditions: tuple[Conditions, ...] = ((birth, survival),)
    if birth and birth[0][0] == 0:
        if state_count > 2:
            raise Error(f"B0 requires 2 states, got {state_count}")
        conditions = _emulate_b0(birth, survival, max_count)
    if not is_weighted and (offset := 1 - includes_center - is_gaussian):
        conditions = tuple([(b, _shift(s, offset)) for b, s in conditions])
    if not state_weights:
        return RangeTotalistic(neighborhood, state_count, conditions)
    empty_count = state_weights[0] * sum(neighborhood.weights)
    if any(_contains(intervals, empty_count) for intervals, _ in conditions):
        raise Error(f"empty space has a count of {empty_count}, which must not cause birth")
    conditions = tuple((_shift(b, -empty_count), _shift(s, -empty_count)) for b, s in conditions)
    state_weights = tuple(weight - state_weights[0] for weight in state_weights)
    return RangeTotalistic(neighborhood, state_count, conditions, state_weights)


def _check_intervals(name: str, intervals: Intervals, min_count: int, max_count: int) -> None:
    if len(intervals) > _MAX_INTERVAL_COUNT:
        limit = f"the limit of {_MAX_INTERVAL_COUNT:,}"
        raise LimitError(f"{len(intervals):,} intervals of {name} counts exceed {limit}")
    for low, high in intervals:
        if low > high:
            raise Error(f"{name} counts from {low} to {high} must be in ascending order")
        if low < min_count or high > max_count:
            count = low if low < min_count else high
            raise Error(f"{name} count {count} must be from {min_count:d} to {max_count}")


def _emulate_b0(birth: Intervals, survival: Intervals, max_count: int) -> tuple[Conditions, ...]:
    """Invert the cells in each generation in which the background is alive.

    As in Golly, only the counts from 0 to `max_count` are affected, even with M1.
    """

    def invert(intervals: Intervals) -> Intervals:
        lows = (0, *(high + 1 for _, high in intervals))
        highs = (*(low - 1 for low, _ in intervals), max_count)
        return tuple((low, high) for low, high in zip(lows, highs, strict=True) if low <= high)

    def reverse(intervals: Intervals) -> Intervals:
        pairs = reversed(intervals)
        return tuple((max(max_count - b, 0), max_count - a) for a, b in pairs if a <= max_count)

    excess = ((max_count + 1, max_count + 1),) * _contains(survival, max_count + 1)
    if _contains(survival, max_count):
        return ((reverse(invert(survival)), reverse(invert(birth)) + excess),)
    return (invert(birth), invert(survival) + excess), (reverse(survival), reverse(birth))


@lru_cache(maxsize=32)
def _is_range_one(neighborhood: Neighborhood) -> bool:
    return neighborhood.lattice != TRIANGULAR and _find_min_radius(neighborhood) == 1


def _lower_to_range_one(transition: RangeTotalistic) -> Rule | None:
    """Return None if no two-state table or Generations rule has that behaviour."""
    _, live_weight, *other_weights = transition.state_weights or (0, 1)
    counts = [0]
    for weight in _crop(transition.neighborhood, 1):
        counts += [count + weight * live_weight for count in counts]
    table, *odd_tables = (
        bytes(_contains(conditions[i >> 4 & 1], count) for i, count in enumerate(counts))
        for conditions in transition.conditions
    )
    if odd_tables:  # undo the emulation of B0
        table = bytes(1 - state for state in table)
    if any(other_weights) or odd_tables not in ([], [table[::-1]]):
        return None
    return lower_generations_table(table, transition.state_count)


@lru_cache(maxsize=32)
def _sum_positive_weights(neighborhood: Neighborhood) -> int:
    return (sum(neighborhood.weights) + sum(map(abs, neighborhood.weights))) // 2


def _get_center_weight(neighborhood: Neighborhood) -> int:
    return neighborhood.weights[len(neighborhood.weights) // 2]


def _find_min_radius(neighborhood: Neighborhood) -> int:
    """Return the least radius, from 1 upward, that includes every weight that is not 0."""
    radius, weights, _ = neighborhood
    side = 2 * radius + 1
    for i in range(radius - 1):
        rows = (weights[row * side : (row + 1) * side] for row in (i, side - 1 - i))
        if any(chain(*rows, weights[i::side], weights[side - 1 - i :: side])):
            return radius - i
    return 1


def _crop(neighborhood: Neighborhood, radius: int) -> list[int]:
    indices = slice(neighborhood.radius - radius, neighborhood.radius + radius + 1)
    rows = list(batched(neighborhood.weights, 2 * neighborhood.radius + 1, strict=True))
    return list(chain.from_iterable(row[indices] for row in rows[indices]))


def _find_scale(numbers: Iterable[int]) -> int:
    """Return the greatest common divisor, with the sign of the first number that is not 0."""
    factors = list(dict.fromkeys(filter(None, numbers))) or [1]
    return gcd(*factors) if factors[0] > 0 else -gcd(*factors)


@lru_cache(maxsize=32)
def _normalize_weights(neighborhood: Neighborhood) -> tuple[Neighborhood, int]:
    """Return it cropped, with no center weight, and divided by a scale. Also return the scale."""
    radius = _find_min_radius(neighborhood)
    weights = _crop(neighborhood, radius)
    weights[len(weights) // 2] = 0
    scale = _find_scale(weights)
    return Neighborhood(radius, tuple([w // scale for w in weights]), neighborhood.lattice), scale


@lru_cache(maxsize=32)
def _find_reachable_counts(
    neighborhood: Neighborhood, state_weights: tuple[int, ...]
) -> tuple[int, int]:
    """Return the minimum count, and a mask whose bit i is set if that count plus i can occur."""
    min_count, reachable = 0, 1
    weights = neighborhood.weights
    for weight, cell_count in sorted(Counter(compress(weights, weights)).items()):
        low, *others = sorted({weight * state_weight for state_weight in state_weights})
        min_count += low * cell_count
        group_size = 1
        while cell_count:
            previous = reachable
            for count in others:
                reachable |= previous << (count - low) * group_size
            cell_count -= group_size
            # If a cell has only two values, groups of 1, 2, 4... cells give the same sums.
            group_size = min(2 * group_size, cell_count) if len(others) == 1 else 1
    return min_count, reachable


def _contains(intervals: Intervals, count: int) -> bool:
    return any(low <= count <= high for low, high in intervals)


def _shift(intervals: Intervals, offset: int) -> Intervals:
    return tuple([(low + offset, high + offset) for low, high in intervals])


def _divide(intervals: Intervals, scale: int) -> Iterable[tuple[int, int]]:
    """Yield the intervals of the integers whose product with `scale` is in `intervals`."""
    for interval in intervals:
        low, high = interval if scale > 0 else interval[::-1]
        yield -(-low // scale), high // scale


def _to_mask(intervals: Iterable[tuple[int, int]], min_count: int, bit_count: int) -> int:
    mask = 0
    for low, high in intervals:
        start, end = max(low - min_count, 0), min(high - min_count + 1, bit_count)
        mask |= (1 << end) - (1 << start) if start < end else 0
    return mask
