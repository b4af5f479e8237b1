"""Write apgcodes."""

__lazy_modules__ = ["lifecodec.life.identification"]

import re

from lifecodec.errors import Error
from lifecodec.life.identification import identify
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import LIFE, UNSTATED_RULE, compact_rule, parse_rule
from lifecodec.text.comment_fields import escape_rule


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    return get_apgcode(pattern).encode()


def get_apgcode(pattern: Pattern) -> str:
    identity = identify(pattern)
    if identity.apgcode is None:
        raise Error(f"no apgcode: {identity.reason}")
    return prefix_with_rule(identity.apgcode, pattern.rule)


def prefix_with_rule(apgcode: str, rule: str) -> str:
    if rule in (LIFE, UNSTATED_RULE):
        return apgcode
    if match := re.fullmatch(r"([-\da-z]*)/([-\da-z]*)/(\d+)(H|V|)(:.*)?", rule):
        survival, birth, state_count, neighborhood, grid = match.groups("")
        name = f"g{state_count}b{birth}s{survival}{neighborhood.lower()}{grid}"  # as in Catagolue
        rule = name if parse_rule(name).canonical_string == rule else rule
    return f"{escape_rule(compact_rule(rule))}/{apgcode}"
