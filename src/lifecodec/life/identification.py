"""The kind, apgcode and phases of an object."""

__lazy_modules__ = ["lifecodec.life.emitters.detection", "lifecodec.life.grid_forms"]

from collections.abc import Iterator
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from lifecodec.engines.cycle import TRANSIENT, Cycle, detect_cycle
from lifecodec.engines.measurements import iter_phases, measure_object
from lifecodec.errors import Error
from lifecodec.life.emitters.detection import WORK_BUDGET, detect_emitter
from lifecodec.life.grid_forms import get_states, unwrap_states
from lifecodec.life.pattern_cache import cache_by_pattern
from lifecodec.limits import (
    MAX_GROWTH,
    MAX_SIZE,
    MAX_SUPPORTED_SIZE,
    SimulationLimits,
    make_simulation_limits,
)
from lifecodec.pattern import Pattern, get_live_cells, prepare_simulation, require_pattern
from lifecodec.rules import LIFE, get_variant, parse_rule
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import HEXAGONAL_TRANSFORMS, SQUARE, TRIANGULAR

_LIFE_RULE = compile_rule(LIFE)


class Identity(NamedTuple):
    """The result of `identify`. A field that does not apply is None."""

    kind: str
    """"still life", "oscillator", "spaceship", "gun", "puffer", "rake" or "unidentified"."""
    period: int | None = None
    displacement: tuple[int, int] | None = None
    """The translation per period in the input's orientation: x to the right and y down."""
    speed: str | None = None
    """The speed of a spaceship, a puffer or a rake, such as "c/4 diagonal"."""
    apgcode: str | None = None
    reason: str | None = None
    """Why the pattern has no apgcode."""
    least_population: int | None = None
    heat: float | None = None
    """The mean number of births and deaths per generation."""
    symmetry: str | None = None
    """The symmetry group of each phase, from "C1" to "D8", or to "D12" off the square grid."""


def identify(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Identity:
    """Classify and measure a still life, oscillator, spaceship, gun, puffer or rake.

    It is unidentified if its rule is unsupported, or if it does not repeat within the limits:
    `max_generations` (by default 200,000, and fewer for a large pattern), `max_size` (of the
    population, width and height), and `max_growth` (added to the initial width or height).
    """
    if type(pattern) is not Pattern:
        require_pattern(pattern, "pattern")
    if max_generations is not None or max_size is not MAX_SIZE or max_growth is not MAX_GROWTH:
        limits = make_simulation_limits(max_generations, max_size, max_growth)
        max_generations, max_size = limits["max_generations"], limits["max_size"]
        max_growth = limits["max_growth"]
    shape, rule, placement = pattern._shape, _LIFE_RULE, None
    try:
        if (pattern._rule or LIFE) is not LIFE or shape.max_state > 1 or pattern._comments:
            live_cells, rule = prepare_simulation(pattern)
            shape, placement = live_cells._shape, live_cells._placement
        cycle = detect_cycle(shape, rule, placement, max_generations, max_size, max_growth)
    except Error as error:
        return Identity("unidentified", reason=error.cause)
    if cycle.reason:
        return _identify_emitter(pattern, cycle, max_generations, cycle.reason)
    lattice, generations_state_count = SQUARE, 0
    if rule is not _LIFE_RULE:
        if rule.grid or get_variant(live_cells.rule, live_cells.rule_definition):
            return _identify_in_context(live_cells, rule, cycle)
        lattice = rule.neighborhood.lattice
        generations_state_count = parse_rule(live_cells.rule).generations_state_count
    try:
        period, dx, dy, apgcode, min_population, heat, symmetry = measure_object(
            cycle, generations_state_count
        )
    except Error as error:  # the apgcode is too long
        return Identity("unidentified", reason=error.cause)
    speed = _format_speed(dx, dy, period, lattice) if dx or dy else None
    kind = "spaceship" if speed else "oscillator" if period > 1 else "still life"
    fields = kind, period, (dx, dy), speed, apgcode, None, min_population, heat, symmetry
    return tuple.__new__(Identity, fields)  # faster than the constructor


def _identify_in_context(pattern: Pattern, rule: Rule, cycle: Cycle) -> Identity:
    """Identify an object on a bounded grid, or among History states that affect live cells.

    It has an apgcode only if its live cells evolve the same without that context.
    """
    period, displacement, heat = cycle.period, (cycle.dx, cycle.dy), cycle.flip_count / cycle.period
    isolated_cells = remove_context(pattern, rule)
    identity = identify(
        isolated_cells,
        max_generations=period,
        max_size=MAX_SUPPORTED_SIZE,
        max_growth=MAX_SUPPORTED_SIZE,
    )
    if (identity.period, identity.displacement, identity.heat) == (period, displacement, heat):
        return identity
    lattice = rule.neighborhood.lattice
    speed = _format_speed(*displacement, period, lattice) if any(displacement) else None
    kind = "spaceship" if speed else "oscillator" if period > 1 else "still life"
    context = "bounded grid" if rule.grid else "other states"
    reason = f"its live cells evolve differently without the {context} of {pattern.rule}"
    population = cycle.min_population - (pattern.population - isolated_cells.population)
    return Identity(kind, period, displacement, speed, None, reason, population, heat)


def remove_context(pattern: Pattern, rule: Rule) -> Pattern:
    """Return the live cells on an unbounded plane."""
    has_history = get_variant(pattern.rule, pattern.rule_definition)
    return remove_grid(pattern.flatten() if has_history else pattern, rule)


def remove_grid(pattern: Pattern, rule: Rule) -> Pattern:
    """Return the cells on an unbounded plane. Those that cross a torus's edge are rejoined."""
    if rule.grid is None:
        return pattern
    dx = rule.get_parity_offset()
    states = unwrap_states(get_states(pattern), rule)
    return Pattern.from_cells(
        ((x + dx, y, state) for (x, y), state in states.items()),
        pattern.rule.partition(":")[0],
        generation=pattern.generation,
        rule_definition=pattern.rule_definition,
    )


def _identify_emitter(
    pattern: Pattern, cycle: Cycle, max_period: int | None, reason: str
) -> Identity:
    """Return an unidentified result with `reason` unless `pattern` is a gun, puffer or rake."""
    identity = None
    if cycle.generation and cycle.outcome != TRANSIENT:
        # If a large pattern were a gun within the budget, `cycle` would have seen it recur.
        is_large_without_recurrence = pattern.population >= 10_000 and not cycle.has_superset_phase
        work_budget = WORK_BUDGET // (4 if is_large_without_recurrence else 1)
        identity = _find_emitter_identity(pattern, max_period=max_period, work_budget=work_budget)
    return identity or Identity("unidentified", reason=reason)


@cache_by_pattern(2)  # adjacent files often contain one pattern in several formats
def _find_emitter_identity(
    pattern: Pattern, *, max_period: int | None, work_budget: int
) -> Identity | None:
    pattern, rule = prepare_simulation(pattern)
    if (emitter := detect_emitter(pattern, rule, max_period, work_budget)) is None:
        return None
    kind, period, (dx, dy) = emitter.kind, emitter.period, emitter.displacement
    speed = _format_speed(dx, dy, period, rule.neighborhood.lattice) if dx or dy else None
    output = "debris" if kind == "puffer" else "spaceships"
    reason = f"pattern is a {kind}: it recurs only with additional {output}"
    return Identity(kind, period, (dx, dy), speed, reason=reason)


@lru_cache(maxsize=256)
def _format_speed(dx: int, dy: int, period: int, lattice: str) -> str:
    """Triangles move in steps of one side, which form a hexagonal lattice."""
    dx = (dx + dy) // 2 if lattice == TRIANGULAR else dx
    divisor = gcd(dx, dy, period)
    dx, dy = dx // divisor, dy // divisor
    unit = f"c/{period // divisor}" if period > divisor else "c"
    if lattice != SQUARE:
        images = ((a * dx + b * dy, c * dx + d * dy) for a, b, c, d in HEXAGONAL_TRANSFORMS)
        major, minor = next((x, y) for x, y in images if 0 <= 2 * y <= x)
        if major == 2 * minor:
            return f"({major},{minor}){unit} diagonal"
    else:
        minor, major = sorted((abs(dx), abs(dy)))
    if 0 < minor < major:
        return f"({major},{minor}){unit} oblique"
    return f"{major if major > 1 else ''}{unit} {'diagonal' if minor else 'orthogonal'}"


def detect_pattern_cycle(pattern: Pattern, limits: SimulationLimits) -> Cycle:
    """Run `detect_cycle` on the live cells. Raise `Error` if the rule is unsupported."""
    pattern, rule = prepare_simulation(pattern)
    return detect_cycle(pattern._shape, rule, pattern._placement, **limits)


def require_cycle(pattern: Pattern, error_prefix: str, limits: SimulationLimits) -> Cycle:
    """Return the cycle of a periodic pattern. Raise `Error` for any other pattern."""
    try:
        cycle = detect_pattern_cycle(pattern, limits)
    except Error as error:
        raise Error(f"{error_prefix}: {error.cause}") from None
    if cycle.reason:
        raise Error(f"{error_prefix}: {cycle.reason}")
    return cycle


def phases(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Iterator[Pattern]:
    """Iterate over the live cells of each generation of one period. Raise `Error` if aperiodic.

    The keywords are those of `identify`.
    """
    require_pattern(pattern, "pattern")
    limits = make_simulation_limits(max_generations, max_size, max_growth)
    cycle = require_cycle(pattern, "no period", limits)
    return _iter_phase_patterns(cycle, get_live_cells(pattern))


def _iter_phase_patterns(cycle: Cycle, pattern: Pattern) -> Iterator[Pattern]:
    for generation_offset, cells in enumerate(iter_phases(cycle)):
        if not generation_offset:
            left, top = cells.left, cells.top
        runs = cells.to_runs()
        yield pattern._make_successor(generation_offset, runs, cells.left - left, cells.top - top)


def get_simulation_error(pattern: Pattern) -> str | None:
    """Return the reason why `pattern` cannot be simulated, if any."""
    try:
        prepare_simulation(pattern)
    except Error as error:
        return error.cause
    return None
