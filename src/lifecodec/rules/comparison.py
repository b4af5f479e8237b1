"""What comparing patterns needs to know about a rule, whether or not it can be run."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.model import Rule
from lifecodec.rules.parser import get_variant, is_canonical_rule, parse_rule
from lifecodec.rules.stated_lattice import get_stated_lattice
from lifecodec.shapes.lattices import get_lattice_transforms
from lifecodec.shapes.transforms import IDENTITY, Transform


class RuleKey(NamedTuple):
    """Equal for rules with equal behaviour, or with equal notation if they cannot be run."""

    transition: Hashable
    grid: Hashable = None
    variant: str = ""
    """That of a History rule, whose `transition` is that of its base rule."""

    def includes(self, other: RuleKey) -> bool:
        """A rule includes its bounded grids and its History variants."""
        is_variant = self.grid in (None, other.grid) and self.variant in ("", other.variant)
        return is_variant and self.transition == other.transition


def find_base_rule(rule_string: str, definition: str | None) -> Rule | None:
    """Return the rule, or the base rule of a History rule. Return None if it cannot be run."""
    if get_variant(rule_string, definition):
        rule_string = parse_rule(rule_string).base_rule or rule_string
    try:
        return compile_rule(rule_string, definition)
    except Error:
        return None


def compute_rule_key(rule_string: str, definition: str | None) -> RuleKey:
    """A rule name is not cached, since its meaning depends on the files on the rule path."""
    is_notation = definition is None and is_canonical_rule(rule_string)
    return (_compute_cached_key if is_notation else _compute_key)(rule_string, definition)


def _compute_key(rule_string: str, definition: str | None) -> RuleKey:
    notation = parse_rule(rule_string)
    variant = get_variant(rule_string, definition)
    if (rule := find_base_rule(rule_string, definition)) is not None:
        return RuleKey(*rule.fingerprint, variant)
    key = parse_rule(notation.base_rule or "").key if variant else notation.key
    return RuleKey((key, definition), None, variant)


_compute_cached_key = lru_cache(maxsize=256)(_compute_key)


def get_rule_symmetries(rule_string: str, definition: str | None) -> tuple[Transform, ...]:
    """Return only `IDENTITY` if neither the behaviour nor the notation determines them."""
    if (rule := find_base_rule(rule_string, definition)) is not None:
        return rule.symmetries
    notation = parse_rule(parse_rule(rule_string).base_rule or rule_string)
    if notation.family == "birth/survival" and ":" not in rule_string:
        return get_lattice_transforms(get_rule_lattice(notation.canonical_string, None))
    return (IDENTITY,)


def get_rule_lattice(rule_string: str, definition: str | None) -> str:
    if (rule := find_base_rule(rule_string, definition)) is not None:
        return rule.neighborhood.lattice
    return get_stated_lattice(rule_string, definition)
