"""Rule strings, their symmetries and their transition tables."""

__lazy_modules__ = ["lifecodec.rules.birth_survival"]

from lifecodec.rules.birth_survival import HENSEL_LETTERS
from lifecodec.rules.notation import LIFE, UNSTATED_RULE, Notation
from lifecodec.rules.parser import (
    compact_rule,
    get_state_count,
    get_variant,
    is_canonical_rule,
    is_known_rule,
    normalize_rule,
    parse_rule,
    split_rule_comment,
    split_rule_definition,
)

__all__ = [
    "HENSEL_LETTERS",
    "LIFE",
    "UNSTATED_RULE",
    "Notation",
    "compact_rule",
    "get_state_count",
    "get_variant",
    "is_canonical_rule",
    "is_known_rule",
    "normalize_rule",
    "parse_rule",
    "split_rule_comment",
    "split_rule_definition",
]
