"""Group the patterns of a collection that are duplicates of each other.

Simulating a few patterns to the limits would dominate the run time. So each is simulated briefly,
and simulated fully only if another pattern may be one of its phases. Guns, puffers and rakes are
then sought among the distinct patterns that remain.
"""

__lazy_modules__ = ["lifecodec.life.emitters.detection", "lifecodec.life.emitters.keys"]

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, NamedTuple, Unpack

from lifecodec.engines.cycle import PERIODIC, UNRESOLVED
from lifecodec.errors import Error
from lifecodec.life.emitters.detection import WORK_BUDGET, find_emitter
from lifecodec.life.emitters.keys import compute_emitter_key
from lifecodec.life.identification import detect_pattern_cycle
from lifecodec.life.matching import (
    OrientedPattern,
    compute_cycle_key,
    get_sorted_dimensions,
    has_invariant_dimensions,
)
from lifecodec.life.pattern_cache import cache_by_pattern
from lifecodec.limits import MAX_GENERATIONS, MAX_GROWTH, Limits, SimulationLimits
from lifecodec.pattern import Pattern, get_live_cells, prepare_simulation, require_explicit_cells
from lifecodec.rules import get_variant
from lifecodec.rules.comparison import RuleKey, compute_rule_key

# The size of a pattern times the generations of its brief simulation.
_BRIEF_WORK_BUDGET = 500_000
# Growth is checked every 16 generations, and a bounding box can grow by 2 radii in each.
_MAX_UNCHECKED_GROWTH = 30
# The work of emitter detection for a whole collection, and the minimum for each pattern.
_TOTAL_EMITTER_WORK, _MIN_EMITTER_WORK = 200_000_000, 200_000

type _MapFunction = Callable[..., Iterable[Any]]


class SimulationSummary(NamedTuple):
    object_key: Hashable = None
    """The result of `compute_cycle_key`, if the pattern is an object."""
    generations: int = 0
    """The period, or the generations simulated. 0 if the pattern is known not to be an object."""
    min_population: int = 0
    max_population: int = 0
    flip_count: int = 0
    may_be_emitter: bool = False


def simulate_with_budget(pattern: Pattern, limits: SimulationLimits) -> SimulationSummary:
    if _has_history(pattern):
        return SimulationSummary()
    size = max(pattern.population, pattern.width, pattern.height, 1)
    if (max_generations := limits.get("max_generations")) is None:
        max_generations = MAX_GENERATIONS
    generations = min(2 + _BRIEF_WORK_BUDGET // size, max_generations)
    return _simulate_cached(pattern, **limits | {"max_generations": generations})


def _simulate_pattern(pattern: Pattern, **limits: Unpack[SimulationLimits]) -> SimulationSummary:
    try:
        cycle = detect_pattern_cycle(pattern, limits)
        statistics = cycle.min_population, cycle.max_population, cycle.flip_count
        if cycle.outcome == PERIODIC:
            return SimulationSummary(compute_cycle_key(cycle), cycle.period, *statistics)
    except Error:
        return SimulationSummary()
    if cycle.outcome == UNRESOLVED and cycle.generation == limits.get("max_generations"):
        return SimulationSummary(None, cycle.generation, *statistics, may_be_emitter=True)
    return SimulationSummary(may_be_emitter=cycle.outcome == UNRESOLVED)


# Adjacent files often contain one pattern in several formats.
_simulate_cached = cache_by_pattern(2)(_simulate_pattern)


def _find_emitter_key(pattern: Pattern, limits: SimulationLimits, work_budget: int) -> str | None:
    emitter = find_emitter(pattern, limits, work_budget)
    return emitter and compute_emitter_key(emitter)


def _has_history(pattern: Pattern) -> bool:
    """Merging such a pattern with another phase would lose its marks and its envelope."""
    return pattern.max_state > 1 and bool(get_variant(pattern.rule, pattern.rule_definition))


def _compute_base_rule_key(pattern: Pattern) -> RuleKey:
    key = compute_rule_key(pattern.rule, pattern.rule_definition)
    return key._replace(variant="") if key.variant else key


def _may_be_within_period(summary: SimulationSummary, object_summary: SimulationSummary) -> bool:
    return (
        summary.generations < object_summary.generations
        and object_summary.min_population <= summary.min_population
        and summary.max_population <= object_summary.max_population
    )


class _Leader(NamedTuple):
    """The first pattern of a group."""

    pattern_index: int
    pattern: Pattern
    rule_key: RuleKey
    summary: SimulationSummary


class Deduplicator:
    """`add` each pattern with the result of `simulate_with_budget`, and then call `get_groups`."""

    def __init__(self, limits: Limits, simulation_limits: SimulationLimits) -> None:
        self._limits, self._simulation_limits = limits, simulation_limits
        self._max_growth = simulation_limits.get("max_growth", MAX_GROWTH)
        self._group_ids: list[int] = []  # for each pattern, the index of its group leader
        self._group_by_key: dict[Hashable, int] = {}
        self._group_by_signature: dict[Hashable, tuple[OrientedPattern, int]] = {}
        self._unresolved: list[_Leader] = []
        self._objects: list[_Leader] = []
        self._emitter_candidates: list[_Leader] = []

    def add(self, pattern: Pattern, summary: SimulationSummary) -> None:
        """If this raises `Error`, the pattern forms a group of its own."""
        index = len(self._group_ids)
        self.add_unique()
        require_explicit_cells(pattern)
        rule_key = _compute_base_rule_key(pattern)
        if summary.object_key is None:
            self._group_ids[index] = self._group_by_cells(pattern, index)
        else:
            key = rule_key, summary.object_key
            self._group_ids[index] = self._group_by_key.setdefault(key, index)
        if self._group_ids[index] == index:
            leader = _Leader(index, pattern, rule_key, summary)
            if summary.generations:
                (self._objects if summary.object_key else self._unresolved).append(leader)
            if summary.may_be_emitter:
                self._emitter_candidates.append(leader)

    def add_unique(self) -> None:
        """Account for a pattern that cannot be compared. It forms a group of its own."""
        self._group_ids.append(len(self._group_ids))

    def get_groups(self, map_function: _MapFunction = map) -> list[list[int]]:
        """Return the pattern indices of each group, in order. `map_function` runs simulations."""
        min_period = min((leader.summary.generations for leader in self._unresolved), default=0)
        objects = [leader for leader in self._objects if leader.summary.generations > min_period]
        # A deferred pattern is simulated only if one of its possible phases proves to be an object.
        deferred: list[_Leader] = []
        scheduled: list[_Leader] = []
        for leader in sorted(self._unresolved, key=lambda leader: -leader.summary.flip_count):
            if self._may_match_any(leader, deferred) or self._may_match_any(leader, objects):
                scheduled.append(leader)
            else:
                deferred.append(leader)
        merged_ids: dict[int, int] = {}
        objects = self._resolve_groups(scheduled, map_function, merged_ids)
        scheduled = [leader for leader in deferred if self._may_match_any(leader, objects)]
        self._resolve_groups(scheduled, map_function, merged_ids)
        self._merge_emitters(map_function, merged_ids)
        groups: dict[int, list[int]] = {}
        for index, group_id in enumerate(self._group_ids):
            groups.setdefault(merged_ids.get(group_id, group_id), []).append(index)
        return list(groups.values())

    def _merge_emitters(self, map_function: _MapFunction, merged_ids: dict[int, int]) -> None:
        leaders = [
            item for item in self._emitter_candidates if item.pattern_index not in merged_ids
        ]
        rule_counts = Counter(leader.rule_key for leader in leaders)
        if not (leaders := [leader for leader in leaders if rule_counts[leader.rule_key] > 1]):
            return
        work_budget = min(max(_TOTAL_EMITTER_WORK // len(leaders), _MIN_EMITTER_WORK), WORK_BUDGET)
        worker = partial(_find_emitter_key, limits=self._simulation_limits, work_budget=work_budget)
        keys = map_function(worker, [leader.pattern.bare() for leader in leaders])
        for (index, _, rule_key, _), key in zip(leaders, keys, strict=True):
            if key:
                merged_ids[index] = self._group_by_key.setdefault((rule_key, key), index)

    def _group_by_cells(self, pattern: Pattern, index: int) -> int:
        pattern = pattern if _has_history(pattern) else get_live_cells(pattern)
        candidate = OrientedPattern(pattern, self._limits)
        signature = candidate.signature
        leader, group_id = self._group_by_signature.setdefault(signature, (candidate, index))
        if leader is candidate or leader.is_equivalent(candidate):
            return group_id
        return self._group_by_key.setdefault((signature, candidate.canonical_key), index)

    def _may_match_any(self, leader: _Leader, candidates: list[_Leader]) -> bool:
        """The dimensions of two phases of an object differ by at most the growth limit."""
        min_side, max_side = get_sorted_dimensions(leader.pattern)
        rule = prepare_simulation(leader.pattern)[1]
        max_growth = self._max_growth + _MAX_UNCHECKED_GROWTH * rule.neighborhood.radius
        for candidate in candidates:
            if candidate.rule_key != leader.rule_key:
                continue
            summary = candidate.summary
            if summary.object_key and not _may_be_within_period(leader.summary, summary):
                continue
            sides = get_sorted_dimensions(candidate.pattern)
            growth = max(abs(min_side - sides[0]), abs(max_side - sides[1]))
            if growth <= max_growth or not has_invariant_dimensions(rule):
                return True
        return False

    def _resolve_groups(
        self, leaders: list[_Leader], map_function: _MapFunction, merged_ids: dict[int, int]
    ) -> list[_Leader]:
        """Simulate `leaders` fully, update `merged_ids`, and return those that are objects."""
        worker = partial(_simulate_pattern, **self._simulation_limits)
        summaries = map_function(worker, [leader.pattern.bare() for leader in leaders])
        objects = []
        for leader, summary in zip(leaders, summaries, strict=True):
            if summary.object_key:
                index, key = leader.pattern_index, (leader.rule_key, summary.object_key)
                merged_ids[index] = self._group_by_key.setdefault(key, index)
                objects.append(leader._replace(summary=summary))
        return objects
