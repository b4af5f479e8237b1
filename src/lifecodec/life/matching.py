"""Equivalence of patterns: objects and emitters in any phase, and all in any orientation."""

__lazy_modules__ = [
    "lifecodec.life.emitters.detection",
    "lifecodec.life.emitters.keys",
    "lifecodec.life.grid_forms",
]

from collections.abc import Hashable
from functools import cached_property

from lifecodec.engines.cells import CellList
from lifecodec.engines.cycle import PERIODIC, UNRESOLVED, Cycle
from lifecodec.engines.measurements import compute_object_key, iter_canonical_phases, iter_phases
from lifecodec.errors import Error
from lifecodec.life.emitters.detection import WORK_BUDGET, Emitter, find_emitter
from lifecodec.life.emitters.keys import compute_emitter_key
from lifecodec.life.grid_forms import compute_grid_form, get_states
from lifecodec.life.identification import detect_pattern_cycle, identify, remove_context
from lifecodec.limits import MAX_SUPPORTED_SIZE, Limits, SimulationLimits
from lifecodec.pattern import (
    Pattern,
    get_live_cells,
    places_cells_by_script,
    require_explicit_cells,
)
from lifecodec.rules.comparison import compute_rule_key, find_base_rule, get_rule_symmetries
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import SQUARE, TRIANGULAR
from lifecodec.shapes.operations import transform_runs, transform_triangles
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS

# The work of a generation, in addition to the initial population.
_STEP_COST = 500


class OrientedPattern:
    """One phase of a pattern, compared up to the symmetries of its rule.

    `signature` is computed without the cells, which are transformed only if two signatures match.
    """

    def __init__(self, pattern: Pattern, limits: Limits) -> None:
        self._pattern, self._limits = pattern, limits
        self._rule = rule = find_base_rule(pattern.rule, pattern.rule_definition)
        rule_key = compute_rule_key(pattern.rule, pattern.rule_definition)
        rule_phase = pattern.generation % rule.time_period if rule else pattern._rule_phase
        # Without a rule to join its edges, a grid is compared by position.
        position = pattern.position if rule is None and ":" in pattern.rule else None
        size = get_invariant_size(pattern, rule) if rule else pattern.population
        self.signature = rule_key, rule_phase, position, pattern.max_state, size

    def is_equivalent(self, other: OrientedPattern) -> bool:
        if self.signature != other.signature:
            return False
        is_identical = self._pattern.bare() == other._pattern.bare()
        return is_identical or self.canonical_key == other.canonical_key

    @cached_property
    def canonical_key(self) -> Hashable:
        """The minimum over the allowed orientations."""
        pattern, rule, limits = self._pattern, self._rule, self._limits
        runs, transforms = pattern._runs, get_rule_symmetries(pattern.rule, pattern.rule_definition)
        if rule and rule.grid:
            limits.check_runs(runs.population)
            return compute_grid_form([get_states(pattern)], rule)
        if rule and rule.neighborhood.lattice == TRIANGULAR:
            parity = sum(pattern.position) % 2
            images = (transform_triangles(runs, parity, matrix, limits) for matrix in transforms)
            return min((parity, image.first_x, image.records) for image, parity in images)
        if transforms == SQUARE_TRANSFORMS and runs.width != runs.height:
            is_landscape = runs.width > runs.height  # the four landscape orientations suffice
            transforms = tuple(matrix for matrix in transforms if bool(matrix[0]) == is_landscape)
        oriented_runs = (transform_runs(runs, matrix, limits) for matrix in transforms)
        return min((image.first_x, image.records) for image in oriented_runs)


def has_invariant_dimensions(rule: Rule) -> bool:
    """Return whether the sorted width and height are the same in every orientation and position."""
    return rule.neighborhood.lattice == SQUARE and rule.grid is None


def get_sorted_dimensions(cells: Pattern | CellList) -> tuple[int, int]:
    return min(cells.width, cells.height), max(cells.width, cells.height)


def get_invariant_size(cells: Pattern | CellList, rule: Rule) -> Hashable:
    return cells.population, has_invariant_dimensions(rule) and get_sorted_dimensions(cells)


def compute_cycle_key(cycle: Cycle) -> Hashable:
    """Return a key that identifies an object within its rule, and release the workspace."""
    key: Hashable
    if (rule := cycle.get_rule()).grid:
        key = (
            rule.grid,
            compute_grid_form(map(CellList.to_states, iter_canonical_phases(cycle)), rule),
        )
    else:
        key = compute_object_key(cycle)
    cycle.release_workspace()
    return key


class Query:
    """A pattern to search for. History and Super patterns are compared by their live cells."""

    def __init__(
        self, pattern: Pattern, limits: Limits, simulation_limits: SimulationLimits
    ) -> None:
        require_explicit_cells(pattern)
        pattern = get_live_cells(pattern)
        self._stated_rule = pattern.rule, pattern.rule_definition
        self.rule_key = compute_rule_key(*self._stated_rule)
        self._is_same_rule: dict[tuple[str, str | None], bool] = {}
        self._oriented_pattern, self._limits = OrientedPattern(pattern, limits), limits
        self.period = 0
        """The period is 0 unless the pattern is an object."""
        self._unresolved_reason: str | None = None
        self._pattern, self._emitter_limits = pattern, simulation_limits
        try:
            cycle = detect_pattern_cycle(pattern, simulation_limits)
            if cycle.outcome != PERIODIC:
                self._unresolved_reason = cycle.reason if cycle.outcome == UNRESOLVED else None
                return
            self._rule, self._phase_sizes, size = cycle.get_rule(), set(), 0
            for cells in iter_phases(cycle):
                self._phase_sizes.add(get_invariant_size(cells, self._rule))
                size = max(size, cells.population, cells.width + cells.height)
            self.period, self._object_key = cycle.period, compute_cycle_key(cycle)
        except Error as error:
            self._unresolved_reason = error.cause
            return
        self._simulation_limits = SimulationLimits(
            max_generations=self.period,
            max_size=MAX_SUPPORTED_SIZE if self._rule.is_position_dependent else size,
            max_growth=2 * size,
        )

    @cached_property
    def emitter(self) -> Emitter | None:
        return (
            find_emitter(self._pattern, self._emitter_limits) if self._unresolved_reason else None
        )

    @property
    def unresolved_reason(self) -> str | None:
        """Set if it is unknown whether the pattern has other phases."""
        return None if self.emitter else self._unresolved_reason

    def has_same_rule(self, pattern: Pattern) -> bool:
        """A query also applies on any bounded grid, and in the History variants, of its rule."""
        stated_rule = pattern.rule, pattern.rule_definition
        if (is_same := self._is_same_rule.get(stated_rule)) is None:
            is_same = self.rule_key.includes(compute_rule_key(*stated_rule))
            self._is_same_rule[stated_rule] = is_same
        return is_same

    def matches(self, pattern: Pattern) -> bool:
        """Return whether the entire `pattern` is equivalent to the query."""
        if not self.has_same_rule(pattern):
            return False
        if self.rule_key.variant or (pattern.rule, pattern.rule_definition) != self._stated_rule:
            pattern = get_live_cells(pattern)
            rule = find_base_rule(pattern.rule, pattern.rule_definition)
            if rule and compute_rule_key(pattern.rule, pattern.rule_definition) != self.rule_key:
                return self._matches_without_context(pattern, rule)
        if not self.period:
            candidate = OrientedPattern(pattern, self._limits)
            return self._oriented_pattern.is_equivalent(candidate) or self._matches_emitter(pattern)
        # A match is one of the phases, so nearly all patterns are rejected without simulation.
        if get_invariant_size(pattern, self._rule) not in self._phase_sizes:
            return False
        if pattern.max_state >= self._rule.state_count or places_cells_by_script(pattern):
            return False
        cycle = detect_pattern_cycle(pattern, self._simulation_limits)
        return cycle.outcome == PERIODIC and compute_cycle_key(cycle) == self._object_key

    @cached_property
    def _emitter_key(self) -> str | None:
        return self.emitter and compute_emitter_key(self.emitter)

    def _matches_emitter(self, pattern: Pattern) -> bool:
        if self.emitter is None:
            return False
        state, work_budget = self.emitter.steady_state, WORK_BUDGET
        if not state.residue:  # the start is regular, so any generation settles about as quickly
            population = pattern.population + len(state.core) + _STEP_COST
            work_budget = min(2 * state.generation * population, work_budget)
        emitter = find_emitter(pattern, self._emitter_limits, work_budget)
        if emitter is None or emitter.period != self.emitter.period:
            return False
        return compute_emitter_key(emitter) == self._emitter_key

    def _matches_without_context(self, pattern: Pattern, rule: Rule) -> bool:
        """`pattern` has a bounded grid or History states that the query lacks."""
        if self.rule_key.grid or self.rule_key.variant:
            return False
        self._limits.check_runs(pattern.population)
        if not self.matches(remove_context(pattern, rule)):
            return False
        return not self.period or bool(identify(pattern, max_generations=self.period).apgcode)
