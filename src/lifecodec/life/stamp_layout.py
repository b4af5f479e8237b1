"""Lay out objects as a stamp collection in which none ever interact."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from math import isqrt
from operator import attrgetter
from typing import NamedTuple

from lifecodec.engines.cycle import Cycle
from lifecodec.engines.displacement import is_toroidal
from lifecodec.engines.envelope import measure_envelope
from lifecodec.errors import Error
from lifecodec.life.canonical_form import get_canonical_transforms
from lifecodec.life.identification import detect_pattern_cycle, remove_grid, require_cycle
from lifecodec.life.separation.splitting import split_sheet
from lifecodec.life.sheets.emitter_layout import EmitterLayout, Output, measure_output
from lifecodec.life.sheets.geometry import merge_boxes, merge_parts
from lifecodec.life.sheets.index import (
    IndexEntry,
    compute_cell_key,
    compute_code_checksum,
    format_index,
)
from lifecodec.life.sheets.labels import format_label
from lifecodec.limits import MAX_GROWTH, MAX_SIZE, SimulationLimits, make_simulation_limits
from lifecodec.pattern import Pattern, prepare_simulation, require_patterns
from lifecodec.rules import get_variant
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.spatial_index import Box
from lifecodec.shapes.transforms import IDENTITY

# These are added to the gap that prevents interaction, to keep the labels legible.
_OBJECT_PADDING, _GROUP_PADDING = 6, 14
_LABEL_ZOOM = 8
_ZERO_VELOCITY = Fraction(0), Fraction(0)


class Stamp(NamedTuple):
    velocity: tuple[Fraction, Fraction]
    """The y component, and then the x component."""
    period: int
    envelope: Box
    pattern: Pattern
    """The object in an unbounded plane, at a multiple of the rule's time period."""
    source: Pattern
    """The result of `prepare_simulation`, which has the original rule."""
    code_checksum: int | None = None
    output: Output | None = None
    """Set for a gun, a puffer or a rake, whose velocity and envelope depend on the layout."""

    def get_envelope_box(self) -> Box:
        (x, y), (left, top, right, bottom) = self.pattern.position, self.envelope
        return x + left, y + top, x + right, y + bottom


def stamp(
    patterns: Iterable[Pattern],
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Pattern:
    """Return a sheet of objects, grouped by speed or period, with an index of their metadata.

    A sheet in `patterns` contributes its objects. Spaceships are oriented to move as far north as
    the rule's symmetries allow. The `max_*` limits are those of `identify`.
    """
    limits = make_simulation_limits(max_generations, max_size, max_growth)
    stamps = [
        measure_stamp(part, limits)
        for pattern in require_patterns(patterns, "patterns")
        for part in split_sheet(pattern, limits) or [pattern]
    ]
    return build_sheet(stamps)


def _format_error_prefix(pattern: Pattern) -> str:
    return f"cannot add {pattern.name or 'the pattern'} to a sheet"


def measure_stamp(pattern: Pattern, limits: SimulationLimits) -> Stamp:
    """Raise `Error` unless `pattern` is an object, a gun, a puffer or a rake."""
    error_prefix = _format_error_prefix(pattern)
    try:
        cycle = require_cycle(pattern, error_prefix, limits)
    except Error:
        if (output := measure_output(pattern, limits)) is None:
            raise
        source, rule = prepare_simulation(pattern)
        pattern = source.advance(-source.generation % rule.time_period)
        return Stamp(_ZERO_VELOCITY, output.period, (0, 0, 0, 0), pattern, source, None, output)
    source, rule = prepare_simulation(pattern)
    pattern = _isolate_from_grid(source, rule, cycle, error_prefix) if rule.grid else source
    if generations := -pattern.generation % rule.time_period:
        pattern = pattern.advance(generations)
    if cycle.dx or cycle.dy:
        unbounded_rule = rule.with_grid(None) if rule.grid else rule
        transforms = get_canonical_transforms(unbounded_rule, cycle.dx, cycle.dy)
        pattern = pattern if IDENTITY in transforms else pattern._apply_transform(transforms[0])
    if pattern is not source:
        cycle = require_cycle(pattern, error_prefix, limits)
    velocity = _ZERO_VELOCITY  # comparing fractions is slow, unless they are the same object
    if cycle.dx or cycle.dy:
        velocity = Fraction(cycle.dy, cycle.period), Fraction(cycle.dx, cycle.period)
    envelope = measure_envelope(cycle)
    cycle.release_workspace()
    return Stamp(
        velocity, cycle.period, envelope, pattern, source, compute_code_checksum(pattern, limits)
    )


def _isolate_from_grid(pattern: Pattern, rule: Rule, cycle: Cycle, error_prefix: str) -> Pattern:
    isolated_cells = remove_grid(pattern, rule)
    other = detect_pattern_cycle(isolated_cells, {"max_generations": cycle.period})
    get_motion = attrgetter("outcome", "period", "dx", "dy", "flip_count")
    if get_motion(other) != get_motion(cycle):
        raise Error(f"{error_prefix}: it depends on the edges of the grid of rule {pattern.rule}")
    return isolated_cells.replace(
        name=pattern.name, author=pattern.author, comments=pattern.comments
    )


def build_sheet(stamps: list[Stamp], on_error: Callable[[Error], object] | None = None) -> Pattern:
    """Each row has one velocity, and moves north no faster than the rows above it.

    An emitter that cannot be positioned is an error, which is raised or passed to `on_error`.
    """
    if not (stamps := [stamp for stamp in stamps if stamp.pattern.population]):
        return Pattern.from_cells([])
    template = _find_rule_template(stamps)
    rule = prepare_simulation(template)[1]
    emitters = sorted((stamp for stamp in stamps if stamp.output), key=attrgetter("period"))
    objects = sorted((stamp for stamp in stamps if not stamp.output), key=_get_group_key)
    stamps = list(_position_stamps(objects, rule))
    if rule.grid:
        stamps = _center_in_grid(stamps, rule, template.rule)
    if emitters:
        stamps += list(_position_emitters(emitters, stamps, rule, on_error))
    cells = merge_parts([Pattern(stamp.pattern._shape, stamp.pattern.position) for stamp in stamps])
    (left, top), definition = cells.position, template.rule_definition
    sheet = Pattern(cells._shape, (left, top), template.rule, rule_definition=definition).bare()
    index = format_index([_create_index_entry(stamp, left, top) for stamp in stamps])
    return sheet.replace(comments=[*index, *_format_label_script(stamps, left, top)])


def _create_index_entry(stamp: Stamp, left: int, top: int) -> IndexEntry:
    pattern = stamp.pattern
    position = pattern.position[0] - left, pattern.position[1] - top
    metadata = pattern.name, pattern.author, list(pattern.comments)
    return IndexEntry(position, compute_cell_key(pattern), stamp.code_checksum, *metadata)


def _position_emitters(
    emitters: list[Stamp],
    objects: list[Stamp],
    rule: Rule,
    on_error: Callable[[Error], object] | None,
) -> Iterator[Stamp]:
    layout = EmitterLayout(rule, _OBJECT_PADDING)
    for (dy, dx), group in groupby(objects, attrgetter("velocity")):
        layout.add_obstacle(merge_boxes(map(Stamp.get_envelope_box, group)), (dx, dy))
    for stamp in emitters:
        assert stamp.output
        if result := layout.add_emitter(stamp.pattern, stamp.output):
            pattern, (dx, dy) = result
            yield stamp._replace(pattern=pattern, velocity=(dy, dx))
            continue
        error = Error(
            f"{_format_error_prefix(stamp.pattern)}: the output of this {stamp.output.kind} would "
            "cross another object or stream; put it on a separate sheet"
        )
        if on_error is None:
            raise error
        on_error(error)


def _find_rule_template(stamps: list[Stamp]) -> Pattern:
    """Return a `source` whose rule runs all of `stamps`. Raise `Error` if there is none."""
    sources = {(stamp.source.rule, stamp.source.rule_definition): stamp.source for stamp in stamps}
    # A source keeps its History or Investigator rule only if its other states have an effect.
    template = max(sources.values(), key=_has_base_rule)
    equivalents = [template, template.flatten()] if _has_base_rule(template) else [template]
    fingerprints = [prepare_simulation(pattern)[1].fingerprint for pattern in equivalents]
    for source in sources.values():
        if prepare_simulation(source)[1].fingerprint not in fingerprints:
            names = f"{template.rule} and {source.rule}"
            names = f"two definitions of {source.rule}" if template.rule == source.rule else names
            raise Error(f"a sheet must have one rule, got {names}")
    return template


def _has_base_rule(pattern: Pattern) -> bool:
    return bool(get_variant(pattern.rule, pattern.rule_definition))


def _get_group_key(stamp: Stamp) -> tuple[tuple[Fraction, Fraction], int]:
    return stamp.velocity, 0 if any(stamp.velocity) else stamp.period


def _position_stamps(stamps: list[Stamp], rule: Rule) -> Iterator[Stamp]:
    """Envelopes that are twice the range apart have no neighbor in common."""
    reach, is_triangular = 2 * rule.neighborhood.radius, rule.neighborhood.lattice == TRIANGULAR
    object_gap, group_gap = reach + _OBJECT_PADDING, reach + _GROUP_PADDING
    area = sum(
        (right - left + object_gap) * (bottom - top + object_gap)
        for left, top, right, bottom in (stamp.envelope for stamp in stamps)
    )
    max_width, sheet_height = max(100, isqrt(2 * area)), 0
    if rule.grid:
        max_width = (rule.grid.width or 2**62) - reach - 3 * is_triangular
    for _, group in groupby(stamps, _get_group_key):
        x, y = 0, sheet_height + group_gap
        for stamp in group:
            left, top, right, bottom = stamp.envelope
            if x and x + right - left > max_width:
                x, y = 0, sheet_height + object_gap
            if is_triangular:
                x += (x - left + y - top - sum(stamp.pattern.position)) % 2
            yield stamp._replace(pattern=stamp.pattern.replace(position=(x - left, y - top)))
            x, sheet_height = x + right - left + object_gap, max(sheet_height, y + bottom - top)


def _center_in_grid(stamps: list[Stamp], rule: Rule, rule_string: str) -> list[Stamp]:
    """Raise `Error` if the objects would ever meet each other, or an edge that affects them."""
    grid = rule.grid
    assert grid is not None
    y_velocities, x_velocities = map(set, zip(*(stamp.velocity for stamp in stamps), strict=True))
    if is_toroidal(rule) and not grid.is_twisted:
        has_collision = grid.height and len(y_velocities) > 1
    else:
        has_collision = (grid.width and any(x_velocities)) or (grid.height and any(y_velocities))
    if has_collision:
        raise Error(
            f"cannot build a sheet in {rule_string}: its spaceships would reach other objects or "
            "an edge; remove the grid from the rule"
        )
    left, top, right, bottom = merge_boxes(map(Stamp.get_envelope_box, stamps))
    width, height = right - left, bottom - top
    dx, dy, margin = -(width // 2) - left, -(height // 2) - top, 0
    if rule.neighborhood.lattice == TRIANGULAR:
        dx, margin = dx + (dx + dy + rule.get_parity_offset()) % 2, 2
    reach = 2 * rule.neighborhood.radius
    width, height = width + reach + margin, height + reach
    if 0 < grid.width < width or 0 < grid.height < height:
        raise Error(
            f"cannot build a sheet in {rule_string}: it requires {width:,} x {height:,} cells; "
            "enlarge the grid, or remove it from the rule"
        )
    return [stamp._replace(pattern=stamp.pattern.translate(dx, dy)) for stamp in stamps]


def _format_label_script(stamps: list[Stamp], left: int, top: int) -> Iterator[str]:
    tracked_velocity = _ZERO_VELOCITY
    for velocity, _, _, pattern, *_ in stamps:
        if pattern.name:
            if velocity != tracked_velocity:
                dy, dx = tracked_velocity = velocity
                yield f"[[ LABELTRACK {f'{dx} {dy}' if any(velocity) else 'FIXED'} ]]"
            x, y = pattern.position
            x, y = x - left + (pattern.width - 1) // 2, y - top + (pattern.height - 1) // 2
            yield format_label(pattern.name, x, y, _LABEL_ZOOM)
