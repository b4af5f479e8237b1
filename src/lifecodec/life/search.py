"""Search for a pattern inside other patterns."""

__lazy_modules__ = [
    "lifecodec.life.emitters.core_phases",
    "lifecodec.life.emitters.detection",
    "lifecodec.life.grid_search",
]

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, Self

from lifecodec.errors import LimitError
from lifecodec.life.advancing import iter_generations
from lifecodec.life.emitters.core_phases import iter_engine_phases
from lifecodec.life.emitters.detection import find_emitter
from lifecodec.life.grid_search import select_distinct_positions, unfold_grid
from lifecodec.life.identification import identify, remove_grid
from lifecodec.life.matching import Query
from lifecodec.life.occurrences import Positions, QueryPhase, Verifier, find_occurrences
from lifecodec.limits import Limits, SimulationLimits, format_large_count
from lifecodec.pattern import (
    Pattern,
    compile_analysis_rule,
    get_live_cells,
    prepare_simulation,
    require_explicit_cells,
)
from lifecodec.rules.comparison import find_base_rule, get_rule_lattice, get_rule_symmetries
from lifecodec.shapes.islands import Islands
from lifecodec.shapes.lattices import HEXAGONAL, SQUARE, TRIANGULAR
from lifecodec.shapes.operations import transform_runs
from lifecodec.shapes.transforms import Transform

_MAX_SEARCH_POPULATION = 20_000_000
# An emitter is matched in every phase inside other patterns if they total at most this population.
_MAX_ENGINE_POPULATION = 20_000_000


class Match(NamedTuple):
    """A result of `find`. `file` and `line` are None if `pattern` was not read from a file."""

    file: str | None
    line: int | None
    name: str | None
    position: tuple[int, int]
    """The top left of the matching cells."""
    pattern: Pattern
    """The pattern that contains them."""


class Search:
    def __init__(
        self, pattern: Pattern, whole: bool, limits: Limits, simulation_limits: SimulationLimits
    ) -> None:
        self._arguments = pattern, whole, limits, simulation_limits
        self._query = query = Query(pattern, limits, simulation_limits)
        self.unresolved_reason = query.unresolved_reason
        self._phases: list[QueryPhase] = []
        self._period = query.period
        if (emitter := query.emitter) and (
            emitter.period * len(emitter.steady_state.core) <= _MAX_ENGINE_POPULATION
        ):
            self._period = emitter.period
        if whole or not pattern.population:
            return
        pattern = get_live_cells(pattern)
        _check_population(pattern)
        rule = find_base_rule(pattern.rule, pattern.rule_definition)
        if rule and rule.grid:
            if query.period and not identify(pattern, max_generations=query.period).apgcode:
                return  # it depends on the grid, as an agar does
            pattern = remove_grid(pattern, rule)
        self._lattice = get_rule_lattice(pattern.rule, pattern.rule_definition)
        self._time_period = rule.time_period if rule else 1
        self._phases = self._create_phases(pattern.bare(), limits)
        self._size = max(max(phase.runs.width, phase.runs.height) for phase in self._phases)
        signatures = [phase.island_signatures for phase in self._phases]
        self._all_signatures = frozenset.union(*signatures)
        self._required_signatures = frozenset.intersection(*signatures)
        self._min_population = min(phase.runs.population for phase in self._phases)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self._arguments

    def has_same_rule(self, pattern: Pattern) -> bool:
        return self._query.has_same_rule(pattern)

    def matches_whole(self, pattern: Pattern) -> bool:
        return self._query.matches(pattern)

    def find_positions(self, pattern: Pattern) -> Iterable[tuple[int, int]]:
        """Return the top left of each match, in row-major order. The result is false if empty."""
        positions = self._find_phases(pattern)
        # An emitter that has not settled may lack some sparks or smoke of the query.
        if not positions and self._query.emitter and self._phases and self.matches_whole(pattern):
            return [get_live_cells(pattern).position]
        return positions

    def _find_phases(self, pattern: Pattern) -> Iterable[tuple[int, int]]:
        query, phases = self._query, self._phases
        if pattern.comments and query.has_same_rule(pattern):
            require_explicit_cells(pattern)
        if not phases or (query.rule_key.grid and not query.period and query.matches(pattern)):
            return [get_live_cells(pattern).position] if query.matches(pattern) else []
        if pattern.population < self._min_population or not query.has_same_rule(pattern):
            return []
        cells = get_live_cells(pattern)
        _check_population(cells)
        rule = find_base_rule(cells.rule, cells.rule_definition)
        grid = rule.grid if rule else None
        unfolded_cells = unfold_grid(cells, grid, self._size + 1) if grid else cells
        target = Islands(unfolded_cells._runs, self._lattice == HEXAGONAL)
        candidates = target.group_by_signature(self._all_signatures)
        if not candidates or not self._required_signatures.issubset(candidates):
            return []
        if self._time_period > 1:
            generation = cells.generation % self._time_period
            phases = [phase for phase in phases if phase.generation == generation]
        origin = unfolded_cells.position
        parity = (sum(origin) + (grid.triangle_parity if grid else 0)) % 2
        groups = find_occurrences(target, candidates, phases, parity)
        if groups and self._period and (grid or cells.population > self._min_population):
            verifier = Verifier(compile_analysis_rule(cells))
            if grid:
                verifier.load_grid(prepare_simulation(cells)[0]._runs, cells._placement, origin)
            else:
                verifier.load_regions(groups, target, cells._placement, self._size, self._period)
            groups = verifier.verify_occurrences(groups, self._period)
        return (
            select_distinct_positions(groups, origin, grid) if grid else Positions(groups, origin)
        )

    def _create_phases(self, pattern: Pattern, limits: Limits) -> list[QueryPhase]:
        """Only on the square lattice can one phase of an object serve every orientation."""
        transforms = get_rule_symmetries(pattern.rule, pattern.rule_definition)
        if self._period and self._lattice == SQUARE:
            phases = self._link_phases(pattern)
            _assign_transforms(phases, transforms, limits)
            return phases
        images = {}
        for image in map(pattern._apply_transform, transforms):
            images[image._runs.records, self._lattice == TRIANGULAR and sum(image.position) % 2] = (
                image
            )
        if self._period:
            return [phase for image in images.values() for phase in self._link_phases(image)]
        return list(map(self._create_phase, images.values()))

    def _create_phase(self, pattern: Pattern) -> QueryPhase:
        generation = pattern.generation % self._time_period
        return QueryPhase(pattern._runs, self._lattice, sum(pattern.position), generation)

    def _link_phases(self, pattern: Pattern) -> list[QueryPhase]:
        if self._query.period:
            patterns = list(iter_generations(pattern, self._period + 1, live_cells_only=True))
        elif emitter := find_emitter(pattern, self._arguments[3]):
            patterns = list(iter_engine_phases(emitter))
            patterns.append(patterns[0].translate(*emitter.displacement))
        else:
            return []
        phases = list(map(self._create_phase, patterns[:-1]))
        for index, (current, successor) in enumerate(pairwise(patterns)):
            (x, y), (next_x, next_y) = current.position, successor.position
            phases[index].set_next_phase(phases[(index + 1) % len(phases)], next_x - x, next_y - y)
        return phases


def _assign_transforms(
    phases: list[QueryPhase], transforms: tuple[Transform, ...], limits: Limits
) -> None:
    """A small object has many occurrences, so its redundant orientations are omitted."""
    is_small = sum(phase.runs.population for phase in phases) < 200
    unique_keys = set()
    for phase in phases:
        phase.transforms = [] if is_small else transforms
        for transform in transforms if is_small else ():
            key = phase.generation, transform_runs(phase.runs, transform, limits).records
            if key not in unique_keys:
                unique_keys.add(key)
                phase.transforms.append(transform)


def _check_population(pattern: Pattern) -> None:
    if pattern.population > _MAX_SEARCH_POPULATION:
        raise LimitError(
            f"not searched: population {format_large_count(pattern.population)} exceeds the search "
            f"limit of {_MAX_SEARCH_POPULATION:,} live cells; "
            "--whole, or whole=True, has no such limit"
        )
