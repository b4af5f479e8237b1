"""Explain why a rule string that parses only as a name cannot be run."""

import re

from lifecodec.rules.birth_survival import ALPHABETS
from lifecodec.rules.larger_than_life import find_range_syntax_error
from lifecodec.rules.parser import parse_rule
from lifecodec.rules.periods import get_rule_periods

_JVN_NAMES = ("jvn29", "nobili32", "hutton32")
_NEIGHBORHOOD_NAMES = {"": "Moore", "H": "hexagonal", "V": "von Neumann"}


def explain_named_rule(rule_string: str) -> str:
    """Call this only if there is no definition of `rule_string`."""
    text, notation = rule_string.partition(":")[0].strip(), parse_rule(rule_string)
    if family := _find_unsupported_family(text):
        return f"{family} rules are not supported"
    if notation.base_rule is not None:
        if parse_rule(notation.base_rule).is_known:
            return f"{notation.variant.title()} requires a two-state birth/survival or MAP rule"
        text = text[: -len(notation.variant)]
    return (
        find_range_syntax_error(text)
        or _find_map_error(text)
        or _find_birth_survival_error(text)
        or "unknown rule name; put its @RULE definition after the pattern, or its .rule file "
        "beside the pattern or on --rule-path"
    )


def _find_unsupported_family(text: str) -> str | None:
    if text.lower() in _JVN_NAMES:
        return "JvN"
    if "|" in text:
        return "alternating"
    periods = get_rule_periods(text)
    return "range-1 triangular" if periods.is_triangular else "Margolus" * (periods.space > 1)


def _find_map_error(text: str) -> str | None:
    if not (match := re.match(r"MAP([A-Za-z0-9+/]*)=*(?:/\d{1,3}$)?", text)):
        return None
    if match.end() < len(text):
        return f"expected a base64 digit at character {match.end() + 1}, got {text[match.end()]!r}"
    return f"expected 6, 22 or 86 base64 digits after MAP, got {len(match[1])}"


def _find_birth_survival_error(text: str) -> str | None:
    lowercase = text.lower()
    if not re.match(r"(g\d+/?)?[bs][\d/]|[\d/].*/|\d*/", lowercase, re.ASCII):
        return None
    start, end = 0, len(text)
    states = re.match(r"g([0-9]+)/?", lowercase)
    if states:
        start = states.end()
    elif states := re.search(r"(?:/[^/]*/[cg]?|g|/c)([0-9]+)[hv]?$", lowercase):
        end = len(lowercase[: states.start(1)].rstrip("g").removesuffix("/c").removesuffix("/"))
    if states and (len(states[1]) > 3 or not 2 <= int(states[1]) <= 256):
        index = states.start(1)
        return f"expected 2 to 256 states at character {index + 1}, got {states[1][:12]}"
    code = next((c.upper() for c in lowercase[end - 1] + lowercase[-1] if c in "hv"), "")
    end -= lowercase[end - 1] in "hv"
    return _find_condition_error(text[:end], start, code) or "expected the form B3/S23 or 345/2/4"


def _find_condition_error(text: str, start: int, neighborhood: str) -> str | None:
    alphabet, name = ALPHABETS[neighborhood], _NEIGHBORHOOD_NAMES[neighborhood]
    count, delimiters = None, ""
    for index in range(start, len(text)):
        character, expected = text[index].lower(), None
        if character in "bs/_,":
            if character in delimiters:
                return f"{text[index]!r} is repeated at character {index + 1}"
            count, delimiters = None, delimiters + character
        elif character in "012345678"[: len(alphabet)]:
            count = int(character)
        elif character == " " or (character == "-" and text[index - 1].isdigit()):
            continue
        elif count is None or character.isdigit() or not alphabet[count]:
            expected = f"a {name} neighbor count from 0 to {len(alphabet) - 1}"
        elif character not in alphabet[count]:
            expected = f"one of the {name} letters {alphabet[count]} for count {count}"
        if expected:
            return f"expected {expected} at character {index + 1}, got {text[index]!r}"
    return None
