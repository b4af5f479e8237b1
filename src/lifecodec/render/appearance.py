"""What a pattern's rule states about drawing it, even if the rule cannot be run."""

__lazy_modules__ = ["lifecodec.rules.tables.search_path"]

from collections.abc import Sequence

from lifecodec.pattern import Pattern
from lifecodec.render.colors import ColorScheme, build_color_scheme
from lifecodec.rules import parse_rule
from lifecodec.rules.stated_lattice import get_stated_lattice
from lifecodec.rules.tables.search_path import find_rule_definition


def get_color_scheme(frames: Sequence[Pattern]) -> ColorScheme:
    """As in Golly, a rule Foo-1 with no colors has those of the rule Foo-shared."""
    rule, definition = frames[0].rule, _find_definition(frames[0])
    prefix = rule.partition(":")[0].rpartition("-")[0]
    if prefix and definition and "@COLORS" not in definition:
        definition = find_rule_definition(f"{prefix}-shared") or definition
    return build_color_scheme(rule, definition, max(frame.max_state for frame in frames))


def get_lattice(pattern: Pattern) -> str:
    return get_stated_lattice(pattern.rule, _find_definition(pattern))


def get_triangle_parity(pattern: Pattern) -> int:
    """Return the parity of x + y at which a triangle points down."""
    rule = parse_rule(pattern.rule)
    return rule.grid.triangle_parity if rule.grid and rule.family == "range" else 0


def _find_definition(pattern: Pattern) -> str | None:
    if pattern.rule_definition is not None or parse_rule(pattern.rule).is_known:
        return pattern.rule_definition
    return find_rule_definition(pattern.rule)
