"""The lattice that a rule's text states. The rule is not compiled, and need not be runnable."""

import re
from functools import lru_cache

from lifecodec.rules.parser import normalize_rule, parse_rule
from lifecodec.rules.periods import get_rule_periods
from lifecodec.shapes.lattices import HEXAGONAL, SQUARE, TRIANGULAR

_HEXAGONAL_TABLE_REGEX = r"(?im)^[ \t]*neighborhood[ \t]*:[ \t]*hex"
# LifeViewer's tripod neighborhood, which parses as a named rule.
_TRIPOD_REGEX = r"(?i)[bs]?\d*+[/_]?[bs]?\d*+(?:/[cg]?\d++)?ht"


@lru_cache(maxsize=256)
def get_stated_lattice(rule_string: str, definition: str | None) -> str:
    if get_rule_periods(rule_string, definition).is_triangular:
        return TRIANGULAR
    if definition is not None:
        return HEXAGONAL if re.search(_HEXAGONAL_TABLE_REGEX, definition) else SQUARE
    rule = parse_rule(normalize_rule(re.split("[:|]", rule_string)[0]))
    rule = parse_rule(rule.base_rule) if rule.base_rule else rule
    if rule.neighborhood.endswith("H") or rule.neighborhood in ("3", "A"):
        return HEXAGONAL
    return HEXAGONAL if re.fullmatch(_TRIPOD_REGEX, rule.canonical_string) else SQUARE
