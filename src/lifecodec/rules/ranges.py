"""The minimum and maximum rules that agree with a rule on the conditions that a pattern uses.

The conditions are given as counts, in the form of `NeighborCounter.collect_counts`. B0 is never
varied, nor in a B0 rule survival with all neighbors, since they determine what the cells mean.
"""

__lazy_modules__ = ["binascii", "lifecodec.rules.range_neighborhoods"]

from binascii import b2a_base64
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress, pairwise
from operator import itemgetter

from lifecodec.errors import Error
from lifecodec.rules.birth_survival import normalize_terms
from lifecodec.rules.model import Neighborhood
from lifecodec.rules.notation import Notation
from lifecodec.rules.parser import parse_rule
from lifecodec.rules.range_neighborhoods import build_neighborhood
from lifecodec.rules.transitions import (
    build_transition_table,
    get_map_bit_indices,
    index_conditions,
)

type RuleRange = tuple[str | None, str | None]

RANGED_FAMILIES = "birth/survival", "map", "range"
# With these weights, a count is an index into a transition table.
_TABLE_COUNTING = Neighborhood(1, tuple(1 << cell for cell in range(9))), (0, 1)
_NO_RANGE = None, None


def get_counting_weights(notation: Notation) -> tuple[Neighborhood, tuple[int, ...]]:
    """Return the neighborhood and the state weights whose counts `compute_rule_ranges` needs."""
    if notation.family != "range":
        return _TABLE_COUNTING
    neighborhood, weights = build_neighborhood(notation.parameters[0], notation.neighborhood)
    return neighborhood, tuple([weight - weights[0] for weight in weights]) or (0, 1)


def compute_rule_ranges(
    notation: Notation, count_lists: list[list[int]], generation: int
) -> tuple[str | None, ...]:
    """Return the minimum and maximum in the family of `notation`, and then the isotropic ones.

    `count_lists` starts at `generation`. Raise `Error` if the family cannot express the range.
    """
    if len(count_lists) > 2 and generation % 2:
        count_lists = count_lists[2:] + count_lists[:2]
    rules: tuple[str | None, ...]
    if notation.family == "range":
        rules = _compute_totalistic_range(notation, count_lists) + _NO_RANGE
    else:
        rules = _compute_table_ranges(notation, count_lists)
    _, colon, grid = notation.canonical_string.partition(":")
    return tuple([rule and f"{rule}:{grid}" for rule in rules]) if colon else rules


def _compute_table_ranges(
    notation: Notation, count_lists: list[list[int]]
) -> tuple[str | None, ...]:
    table, code = build_transition_table(notation), notation.neighborhood
    inverted_start = len(count_lists) - 2 * table[0]  # with B0, the last step has inverted cells
    used = {0}.union(*count_lists[:inverted_start])
    for counts in count_lists[inverted_start:]:
        used.update([index ^ 511 for index in counts])
    conditions = _get_conditions("" if code == "V" else code)
    isotropic_range: RuleRange = _NO_RANGE
    rule_mask, used_mask = conditions.get_masks(table, used)
    if notation.family != "map" or conditions.can_express(table):
        isotropic_range = conditions.format_range(rule_mask, used_mask, notation.state_count)
    if notation.family == "map":
        return _compute_map_range(notation, table, used) + isotropic_range
    if code == "V":
        conditions = _get_conditions(code)
        rule_mask, used_mask = conditions.get_masks(table, used)
    elif not f"0{notation.birth}{notation.survival}".isdecimal():
        return isotropic_range * 2
    used_mask = sum([mask for mask in conditions.count_masks if mask & used_mask])
    return conditions.format_range(rule_mask, used_mask, notation.state_count) + isotropic_range


class _Conditions:
    """The isotropic conditions of a neighborhood. A mask has a bit for each `index_conditions`."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._names, self._indices = index_conditions(code)
        self._bits = [1 << index for index in self._indices]
        examples = {bit: neighborhood for neighborhood, bit in enumerate(self._bits)}
        self._distinct_bits, self._get_states = list(examples), itemgetter(*examples.values())
        masks: dict[str, int] = {}
        for name, index in self._names.items():
            masks[name[0]] = masks.get(name[0], 0) | 1 << index
        self.count_masks = [mask << shift for shift in (0, 128) for mask in masks.values()]
        """The mask of each neighbor count for birth, and then for survival."""
        self._get_term = cache(self._format_term)

    def can_express(self, table: bytes) -> bool:
        return len(set(zip(self._indices, table, strict=True))) == len(self._distinct_bits)

    def get_masks(self, table: bytes, used: set[int]) -> tuple[int, int]:
        """Return the conditions that `table` has, and those of the `used` neighborhoods."""
        rule_mask = sum(compress(self._distinct_bits, self._get_states(table)))
        return rule_mask, sum(set(map(self._bits.__getitem__, used)))

    def format_range(self, rule_mask: int, used_mask: int, state_count: int) -> RuleRange:
        get_term, side_length, rules = self._get_term, len(self.count_masks) // 2, []
        for mask in rule_mask & used_mask, rule_mask | ~used_mask & (1 << 256) - 1:
            terms = [get_term(mask & count_mask) for count_mask in self.count_masks]
            birth, survival = "".join(terms[:side_length]), "".join(terms[side_length:])
            if state_count == 2:
                rules.append(f"B{birth}/S{survival}{self._code}")
            else:
                rules.append(f"{survival}/{birth}/{state_count}{self._code}")
        return rules[0], rules[1]

    def _format_term(self, mask: int) -> str:
        """Return the canonical text, such as "2-a", of conditions with one neighbor count."""
        mask = mask >> 128 or mask
        terms = "".join([name for name, index in self._names.items() if mask >> index & 1])
        return terms and normalize_terms(terms, self._code)


_get_conditions = cache(_Conditions)


def _compute_map_range(notation: Notation, table: bytes, used: set[int]) -> RuleRange:
    bit_indices = get_map_bit_indices(notation)
    bit_count = bit_indices[511] + 1
    masks = [0, (1 << bit_count) - 1]
    for index in used:
        bit = 1 << bit_count - 1 - bit_indices[index]
        masks = [mask | bit if table[index] else mask & ~bit for mask in masks]
    suffix = f"/{notation.state_count}" if notation.state_count > 2 else ""
    low, high = (b2a_base64(mask.to_bytes(bit_count // 8)).decode().strip("=\n") for mask in masks)
    return f"MAP{low}{suffix}", f"MAP{high}{suffix}"


def _compute_totalistic_range(notation: Notation, count_lists: list[list[int]]) -> RuleRange:
    rule_range, includes_center, survival, birth = notation.parameters
    code, has_b0 = notation.neighborhood, bool(birth) and birth[0][0] == 0
    (_, weights, _), state_weights = build_neighborhood(rule_range, code)
    includes_center = includes_center and not code.startswith("W")
    if has_b0 and includes_center:
        raise Error("a list of counts cannot express a rule with both B0 and M1")
    # Only in weighted and Gaussian neighborhoods does a survival count include the center.
    center_weight = 0 if code.startswith("W") or code == "G" else 1
    max_count = (sum(weights) + sum(map(abs, weights))) // 2 - center_weight
    max_count *= max(state_weights, default=1)
    empty_count = state_weights[0] * sum(weights) if state_weights else 0
    used: tuple[set[int], set[int]] = {0}, set()
    for index, counts in enumerate(count_lists):
        state = index % 2
        offset = empty_count - state * center_weight
        if has_b0 and index >= len(count_lists) - 2:
            used[1 - state].update([max_count - offset - count for count in counts])
        else:
            used[state].update([count + offset for count in counts])
    births = _bound_counts(used[0], birth, 0, max_count)
    survivals = _bound_counts(used[1], survival, includes_center, max_count)
    prefix, suffix = f"R{rule_range},C{notation.state_count}", code and f",N{code}"
    low, high = (
        parse_rule(f"{prefix},S{survival_text},B{birth_text}{suffix}").canonical_string
        for survival_text, birth_text in zip(survivals, births, strict=True)
    )
    return low, high


def _bound_counts(
    used: Iterable[int], intervals: Sequence[tuple[int, int]], offset: int, max_count: int
) -> tuple[str, str]:
    """Return the shortest and the longest list of counts. `intervals` are higher by `offset`."""
    required, forbidden, index = list[int](), [-1], 0
    for count in sorted(used):
        while index < len(intervals) and intervals[index][1] < count + offset:
            index += 1
        if 0 <= count <= max_count:
            is_required = index < len(intervals) and intervals[index][0] <= count + offset
            (required if is_required else forbidden).append(count)
    gaps = pairwise([*forbidden, max_count + 1])
    allowed = [f"{low + 1}-{high - 1}" for low, high in gaps if high - low > 1]
    return ",".join(map(str, required)), ",".join(allowed)
