"""`analyze`, which combines the measurements that apply to each kind of pattern."""

__lazy_modules__ = [
    "lifecodec.life.analysis.census",
    "lifecodec.life.analysis.settling",
    "lifecodec.life.emitters.detection",
]

from functools import lru_cache
from typing import Any, NamedTuple

from lifecodec.engines.neighbor_counts import NeighborCounter
from lifecodec.engines.phase_statistics import count_cells_by_period, measure_extent
from lifecodec.engines.replay import Replay, acquire_replay
from lifecodec.errors import Error
from lifecodec.life.analysis.census import take_census
from lifecodec.life.analysis.kinetic_symmetry import find_grid_mod, find_kinetic_symmetry
from lifecodec.life.analysis.settling import find_settlement, get_joint_period
from lifecodec.life.emitters.detection import find_emitter
from lifecodec.life.identification import Identity, identify, remove_context
from lifecodec.limits import MAX_GROWTH, MAX_SIZE, SimulationLimits, make_simulation_limits
from lifecodec.pattern import Pattern, prepare_simulation
from lifecodec.rules import get_variant, parse_rule
from lifecodec.rules.model import Rule
from lifecodec.rules.ranges import RANGED_FAMILIES, compute_rule_ranges, get_counting_weights

_RANGE_FIELDS = "min_rule", "max_rule", "min_isotropic_rule", "max_isotropic_rule"
_SETTLING_FIELDS = "lifespan", "final_population", "final_census"
_get_neighbor_counter = lru_cache(maxsize=8)(NeighborCounter)

type _Fields = dict[str, Any]


class Analysis(NamedTuple):
    """The result of `analyze`. It starts with the fields of `Identity`.

    A field is None if it does not apply, or if `undecided` has it.
    """

    kind: str
    period: int | None
    displacement: tuple[int, int] | None
    speed: str | None
    apgcode: str | None
    reason: str | None
    least_population: int | None
    heat: float | None
    symmetry: str | None
    mod: int | None = None
    """The number of generations until it repeats, possibly rotated or reflected."""
    max_population: int | None = None
    max_bounding_box: tuple[int, int] | None = None
    """The width and height that contain all phases, or each phase of a spaceship."""
    kinetic_symmetry: str | None = None
    """The symmetry of each phase and of all phases together, such as "+c*c" for the blinker."""
    rotor_size: int | None = None
    stator_size: int | None = None
    volatility: float | None = None
    """The rotor's fraction of the rotor and stator."""
    strict_volatility: float | None = None
    """The fraction of the rotor and stator that oscillates at the full period."""
    temperature: float | None = None
    """The heat divided by `rotor_size`."""
    min_rule: str | None = None
    """With `max_rule`, the range of the rule's family in which the pattern evolves the same."""
    max_rule: str | None = None
    min_isotropic_rule: str | None = None
    max_isotropic_rule: str | None = None
    emissions: dict[str, int] | None = None
    """The number of each apgcode that a gun, a puffer or a rake emits per period."""
    lifespan: int | None = None
    """The first generation that consists of objects which never interact again."""
    final_population: int | None = None
    final_census: dict[str, int] | None = None
    undecided: dict[str, str] | None = None
    """The reason for each field that could not be determined, if there is any."""


def analyze(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Analysis:
    """Identify `pattern`, and measure everything that applies to its kind.

    The keywords are those of `identify`. `max_growth` does not limit the spaceships that escape
    from a pattern that settles.
    """
    identity = identify(
        pattern, max_generations=max_generations, max_size=max_size, max_growth=max_growth
    )
    fields: _Fields = {}
    try:
        pattern, rule = prepare_simulation(pattern)
        if identity.heat is not None:
            _measure_object(fields, pattern, rule, identity)
        else:
            limits = make_simulation_limits(max_generations, max_size, max_growth)
            measure = _measure_emitter if identity.period else _measure_transient
            measure(fields, pattern, rule, limits)
    except Error as error:
        _add_reason(fields, ("max_population", *_RANGE_FIELDS, *_SETTLING_FIELDS), error.cause)
    return Analysis(*identity, **fields)


def _add_reason(fields: _Fields, names: tuple[str, ...], reason: str) -> None:
    fields.setdefault("undecided", {}).update(dict.fromkeys(names, reason))


def _acquire_replay(pattern: Pattern, rule: Rule) -> Replay:
    return acquire_replay(pattern._runs, rule, pattern._placement)


def _count_inert_cells(pattern: Pattern) -> int:
    """As in `least_population`, the dead states of a History rule are not part of a population."""
    has_history = get_variant(pattern.rule, pattern.rule_definition)
    return pattern.population - pattern.flatten().population if has_history else 0


def _measure_object(fields: _Fields, pattern: Pattern, rule: Rule, identity: Identity) -> None:
    period, is_moving = identity.period or 1, identity.speed is not None
    has_history = get_variant(pattern.rule, pattern.rule_definition)
    replay = _acquire_replay(pattern, rule)
    original = pattern, replay
    if identity.apgcode and (rule.grid or has_history):
        pattern, rule = prepare_simulation(remove_context(pattern, rule))
        replay = _acquire_replay(pattern, rule)
    max_population, fields["max_bounding_box"] = measure_extent(replay, period, is_moving)
    inert_count = _count_inert_cells(pattern) if has_history else 0
    fields["max_population"] = max_population - inert_count
    if rule.grid:
        fields["mod"] = find_grid_mod(replay, period)
    else:
        fields["mod"], fields["kinetic_symmetry"] = find_kinetic_symmetry(
            replay, period, identity.symmetry
        )
    # A transformed phase uses the same isotropic conditions.
    is_isotropic = original[1] is replay and parse_rule(pattern.rule).family == "birth/survival"
    phase_count = fields["mod"] if is_isotropic and not rule.grid else period
    # An empty pattern has period 1 even if its background alternates.
    _add_rule_ranges(fields, *original, max(phase_count, rule.time_period))
    if not is_moving:
        stator_size, rotor_size, full_period_count = pattern.population, 0, 0
        if period > 1:
            stator_size, rotor_size, full_period_count = count_cells_by_period(replay, period)
        stator_size -= inert_count
        fields["rotor_size"], fields["stator_size"] = rotor_size, stator_size
        if cell_count := rotor_size + stator_size:
            fields["volatility"] = rotor_size / cell_count
            fields["strict_volatility"] = full_period_count / cell_count
        if rotor_size:
            fields["temperature"] = (identity.heat or 0) / rotor_size
    replay.release()


def _measure_emitter(
    fields: _Fields, pattern: Pattern, rule: Rule, limits: SimulationLimits
) -> None:
    emitter = find_emitter(pattern, limits)
    assert emitter is not None
    state = emitter.steady_state
    # Later generations only have more copies of the neighborhoods of the engine and its output.
    phase_count = state.generation + emitter.period
    phase_count += get_joint_period(state.streams + state.residue + state.emission)
    _add_rule_ranges(fields, pattern, _acquire_replay(pattern, rule), phase_count)
    _add_census(fields, "emissions", emitter.emission, limits)


def _measure_transient(
    fields: _Fields, pattern: Pattern, rule: Rule, limits: SimulationLimits
) -> None:
    lifespan, final_population, max_population, ash, phase_count = find_settlement(
        pattern, rule, limits
    )
    inert_count = _count_inert_cells(pattern)
    fields["lifespan"], fields["final_population"] = lifespan, final_population - inert_count
    fields["max_population"] = max_population - inert_count
    _add_rule_ranges(fields, pattern, _acquire_replay(pattern, rule), phase_count)
    _add_census(fields, "final_census", ash, limits)


def _add_census(fields: _Fields, name: str, pattern: Pattern, limits: SimulationLimits) -> None:
    try:
        fields[name] = take_census(pattern, limits)
    except Error as error:
        _add_reason(fields, (name,), error.cause)


def _add_rule_ranges(fields: _Fields, pattern: Pattern, replay: Replay, phase_count: int) -> None:
    notation = parse_rule(pattern.rule)
    if notation.family not in RANGED_FAMILIES:
        return
    try:
        counter = _get_neighbor_counter(*get_counting_weights(notation))
        count_lists = counter.collect_counts(replay, phase_count, notation.family != "range")
        rules = compute_rule_ranges(notation, count_lists, pattern.generation)
        fields.update(zip(_RANGE_FIELDS, rules, strict=True))
    except Error as error:
        _add_reason(fields, _RANGE_FIELDS[: 2 if notation.family == "range" else 4], error.cause)
