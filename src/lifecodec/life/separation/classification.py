"""Classify a shape by its evolution in isolation."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

from lifecodec.engines.cycle import PERIODIC, TRANSIENT, UNRESOLVED, Cycle, Workspace, detect_cycle
from lifecodec.engines.envelope import compute_steady_state, measure_envelope
from lifecodec.engines.stepping import advance_shape
from lifecodec.limits import MAX_GENERATIONS, MAX_GROWTH, SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Runs

GUN = 3
"""The kinds of classification are this and the outcomes of `detect_cycle`."""

# Limits on population times generations, for `classify_with_budget` and `classify_gun`.
_WORK_BUDGET, _GUN_WORK_BUDGET = 20_000_000, 6_000_000
_BOUNDED_COST_FACTOR = 20


class Classification(NamedTuple):
    """Coordinates are relative to the shape. A transient has the period of its final cycle."""

    kind: int
    period: int = 0
    dx: int = 0
    dy: int = 0
    envelope: tuple[int, int, int, int] | None = None
    stabilization_generation: int = 0
    steady_state: Pattern | None = None
    """The shape plus the missing sparks that it regenerates in each period."""


UNCLASSIFIED = Classification(UNRESOLVED)


class Classifier:
    """Classifies shapes in one rule and generation. Without `find_gun_period`, guns are unresolved.

    The `left` and `top` of a shape matter only if the rule depends on position.
    """

    def __init__(
        self,
        rule: Rule,
        generation: int,
        limits: SimulationLimits,
        find_gun_period: Callable[[Pattern, Rule, int], int | None] | None = None,
    ) -> None:
        self.rule, self.rule_phase, self._limits = rule, generation % rule.time_period, limits
        self._radius, self._find_gun_period = rule.neighborhood.radius, find_gun_period
        self.max_growth = limits.get("max_growth", MAX_GROWTH)
        self.max_generations = limits.get("max_generations") or MAX_GENERATIONS
        self.cache: dict[Hashable, Classification] = {}
        """The resolved results of `classify_shape`, by `shape.records`, and position if needed."""
        self._attempted_generations: dict[Hashable, int] = {}
        self.work = 0
        """An estimate of the population times the generations of all simulations so far."""

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace()

    @cached_property
    def _unbounded_classifier(self) -> Classifier:
        rule = self.rule.with_grid(None)
        return Classifier(rule, self.rule_phase, self._limits, self._find_gun_period)

    def classify_shape(self, shape: Runs, left: int, top: int, generations: int) -> Classification:
        """A fragment of an object explodes, so `generations` also limits `max_growth`."""
        key: Hashable = shape.records
        max_growth = min((16 + generations // 2) * self._radius, self.max_growth)
        if self.rule.is_position_dependent:
            key = key, self.rule.reduce_position(left, top)
        if self.rule.grid:
            x = left + self.rule.get_parity_offset()
            unbounded = self._unbounded_classifier
            classification = unbounded.classify_shape(shape, x, top, generations)
            self.work, unbounded.work = self.work + unbounded.work, 0
            if self._is_interior(classification, shape, left, top, max_growth):
                return classification
        if key not in self.cache and self._attempted_generations.get(key, 0) < generations:
            self._attempted_generations[key] = generations
            limits = self._limits | {"max_growth": max_growth}
            if grid := self.rule.grid:  # `max_growth` does not apply to a bounded dimension
                max_population = 4 * shape.population + 64 * max_growth
                limits["max_size"] = max(grid.width, grid.height, max_population)
                limits["max_generations"] = min(64 + 2 * generations, self.max_generations)
            classification, _ = self._simulate_shape(shape, left, top, limits, 32 + generations)
            if classification.kind != UNRESOLVED:
                self.cache[key] = classification
        return self.cache.get(key, UNCLASSIFIED)

    def classify_with_budget(self, shape: Runs, left: int, top: int) -> tuple[Classification, bool]:
        """Classify within tight limits. Also return whether the generation limit was reached."""
        generations = min(self.max_generations, _WORK_BUDGET // shape.population)
        size = 200 * self._radius + 5 * max(shape.population, shape.width, shape.height) // 4
        if grid := self.rule.grid:
            size = max(size, grid.width, grid.height)
        limits = self._limits | {
            "max_generations": generations,
            "max_size": size,
            "max_growth": 96 * self._radius,
        }
        classification, cycle = self._simulate_shape(shape, left, top, limits, generations)
        return classification, cycle.generation == generations

    def classify_fully(self, shape: Runs, left: int, top: int) -> Classification:
        """Classify within the limits of `identify`."""
        return self._simulate_shape(shape, left, top, self._limits, self.max_generations)[0]

    def classify_gun(self, shape: Runs, left: int, top: int, max_period: int) -> Classification:
        if not max_period or self._find_gun_period is None:
            return UNCLASSIFIED
        pattern = Pattern(shape, (left, top), generation=self.rule_phase)
        max_period = min(max_period, self.max_generations, _GUN_WORK_BUDGET // shape.population)
        if (period := self._find_gun_period(pattern, self.rule, max_period)) is None:
            return UNCLASSIFIED
        steady_state = self.advance_shape(shape, left, top, period * (1 + 64 // period))
        return Classification(GUN, period, steady_state=steady_state)

    def advance_shape(self, shape: Runs, left: int, top: int, generations: int) -> Pattern:
        """Return the cells after `generations` steps, relative to `shape`."""
        runs, dx, dy = advance_shape(shape, self.rule, (left, top, self.rule_phase), generations)
        return Pattern(runs, (dx, dy))

    def _is_interior(
        self, classification: Classification, shape: Runs, x: int, y: int, max_growth: int
    ) -> bool:
        """Return whether a `classification` in the unbounded rule is unaffected by the edges."""
        left, top, right, bottom = classification.envelope or (0, 0, shape.width, shape.height)
        margin = self._radius if classification.envelope else max_growth
        if classification.kind == GUN:  # the fate of its output is irrelevant
            margin = 8 * self._radius
        min_x, min_y, max_x, max_y = self.rule.get_grid_box()
        distances = x + left - min_x, y + top - min_y, max_x - x - right, max_y - y - bottom
        return min(distances) >= margin

    def _simulate_shape(
        self, shape: Runs, left: int, top: int, limits: SimulationLimits, stagnation_timeout: int
    ) -> tuple[Classification, Cycle]:
        cycle = detect_cycle(
            shape,
            self.rule,
            (left, top, self.rule_phase),
            stagnation_timeout=stagnation_timeout,
            workspace=self._workspace,
            **limits,
        )
        step_cost = (100 + cycle.max_population) * (_BOUNDED_COST_FACTOR if self.rule.grid else 1)
        self.work += cycle.generation * step_cost
        motion = cycle.period, cycle.dx, cycle.dy
        if cycle.outcome == PERIODIC:
            return Classification(PERIODIC, *motion, measure_envelope(cycle)), cycle
        if cycle.outcome == UNRESOLVED:
            max_period = cycle.generation if cycle.has_superset_phase else 0
            return self.classify_gun(shape, left, top, max_period), cycle
        steady_state = self._find_steady_state(cycle, shape, left, top) if cycle.period else None
        envelope = None if cycle.dx or cycle.dy else measure_envelope(cycle)
        return Classification(TRANSIENT, *motion, envelope, cycle.generation, steady_state), cycle

    def _find_steady_state(self, cycle: Cycle, shape: Runs, left: int, top: int) -> Pattern | None:
        """Return the cycle that `shape` enters, at generation 0, if that is a proper superset."""
        runs, dx, dy = compute_steady_state(cycle)
        if runs.population <= shape.population:
            return None
        candidate = Pattern(runs, (dx, dy))
        if (grid := self.rule.grid) and (cycle.dx or cycle.dy):  # it may have crossed an edge
            images = (grid.find_joined_cell(left + x, top + y) for x, y, _ in candidate.cells())
            candidate = Pattern.from_cells(filter(None, images)).translate(-left, -top)
        return None if (Pattern(shape) - candidate).population else candidate
