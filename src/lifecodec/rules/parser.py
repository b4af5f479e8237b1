"""Parse rule strings, and normalize them to Golly's canonical form."""

__lazy_modules__ = [
    "binascii",
    "lifecodec.rules.aliases",
    "lifecodec.rules.birth_survival",
    "lifecodec.rules.larger_than_life",
    "lifecodec.rules.topology",
]

import re
from binascii import a2b_base64, b2a_base64
from functools import lru_cache

from lifecodec.rules.aliases import RULE_ALIASES
from lifecodec.rules.birth_survival import parse_birth_survival
from lifecodec.rules.larger_than_life import parse_larger_than_life
from lifecodec.rules.notation import LIFE, Notation
from lifecodec.rules.topology import parse_grid

_MAP_LENGTHS = {"": 86, "H": 22, "V": 6}  # base64 digits, by neighborhood
_VARIANTS = "history", "super", "investigator"


@lru_cache(maxsize=1024)
def parse_rule(text: str) -> Notation:
    """Parse a rule in any notation. Aliases are not resolved here; see `normalize_rule`."""
    rule_text, _, grid_text = " ".join(text.split()).partition(":")
    rule = _parse_unbounded_rule(rule_text.strip() or LIFE)
    if not grid_text:
        return rule if rule.key else rule._replace(key=rule.canonical_string)
    suffix, grid = parse_grid(grid_text, rule)
    key = rule.key or rule.canonical_string
    key = (key, suffix) if suffix else key
    base_rule = rule.base_rule and rule.base_rule + suffix
    canonical_string = rule.canonical_string + suffix
    return rule._replace(canonical_string=canonical_string, key=key, base_rule=base_rule, grid=grid)


@lru_cache(maxsize=1024)
def normalize_rule(text: str, max_state: int = 1) -> str:
    """Return Golly's canonical string for a rule. An empty `text` means Life.

    An alias is resolved unless the pattern's `max_state` is too high for the aliased rule.
    """
    rule = parse_rule(text)
    if rule.is_known:
        return rule.canonical_string
    name, colon, grid = rule.canonical_string.partition(":")
    alias_target = RULE_ALIASES.get(re.sub(r"-(?!-*$)|[\s_'\u2019&\"]", "", name.lower()))
    if alias_target and (alias_target == LIFE or max_state < parse_rule(alias_target).state_count):
        return parse_rule(alias_target + colon + grid).canonical_string
    return rule.canonical_string


@lru_cache(maxsize=1024)
def is_canonical_rule(text: str) -> bool:
    """Return True if `text` is canonical, and is not a name that a pattern could define."""
    rule = parse_rule(text)
    return rule.family != "named" and rule.canonical_string == text


def is_known_rule(text: str) -> bool:
    return bool(text) and parse_rule(normalize_rule(text)).is_known


def get_variant(rule: str, definition: str | None) -> str:
    """Return `Notation.variant` if analysis can go by the live cells, and otherwise "".

    The name of a rule table may also end in History or Super.
    """
    notation = parse_rule(rule)
    if definition is not None or notation.base_rule is None:
        return ""
    return notation.variant if parse_rule(notation.base_rule).state_count == 2 else ""


def split_rule_comment(text: str) -> tuple[str, str]:
    """Split `B36/S23 (HighLife)` into the rule and a comment, which is empty if there is none."""
    text = " ".join(text.split())
    if " " not in text and "(" not in text:
        return text, ""
    if match := re.fullmatch(r"([^(]*)\(([^()]*)\)", text):
        prefix, parenthesized_text = match[1].strip(), match[2].strip()
        if is_known_rule(prefix):
            return prefix, f"({parenthesized_text})"
        if parse_rule(parenthesized_text).is_known and parenthesized_text:
            return parenthesized_text, prefix
    token, _, comment = text.partition(" ")
    if parse_rule(token.rstrip(",;")).family != "named" and token and not is_known_rule(text):
        return token.rstrip(",;"), comment.strip()
    return text, ""


def split_rule_definition(rule: str, lines: tuple[str, ...]) -> tuple[tuple[str, ...], str | None]:
    """Split `lines` into comments and the trailing `@RULE` block that defines `rule`, if any."""
    for index, line in enumerate(lines):
        if line.startswith("@RULE"):
            name = rule.partition(":")[0].strip()
            has_same_name = line[5:].strip().casefold() == name.casefold()
            if has_same_name and parse_rule(name).family == "named":
                return lines[:index], "\n".join(lines[index:]).rstrip()
    return lines, None


def get_state_count(rule: str, definition: str | None) -> int:
    """Return the number of states that `rule` or its `@RULE` block declares, or else 0."""
    if definition is None:
        return parse_rule(normalize_rule(rule)).state_count
    match = re.search(r"(?m)^[ \t]*(?:n|num)_states[ \t]*[:=][ \t]*(\d{1,3})", definition)
    return int(match[1]) if match else 0


def compact_rule(rule: str) -> str:
    """Return a two-state birth/survival rule in the form b36s23, and any other rule unchanged."""
    if not parse_rule(rule).is_life_like:
        return rule
    rule_text, colon, grid = rule.partition(":")
    return rule_text.replace("/", "").lower() + colon + grid


def decode_map_table(rule: Notation) -> bytes:
    """Return the bits of a MAP rule, starting with the next state of an empty neighborhood."""
    return a2b_base64(rule.canonical_string[3 : 3 + _MAP_LENGTHS[rule.neighborhood]] + "==")


def _parse_unbounded_rule(text: str) -> Notation:
    if text.lower().endswith(_VARIANTS, 1):
        variant = next(filter(text.lower().endswith, _VARIANTS))
        prefix = text[: -len(variant)]
        base_rule = _normalize_base_rule(prefix) if len(text) < 200 else prefix
        # StateInvestigator, for example, is the name of a rule table.
        if variant != "investigator" or (len(text) < 200 and parse_rule(base_rule).state_count):
            return Notation(text, key=(variant, base_rule), base_rule=base_rule, variant=variant)
    # Input may have quotes around the rule, spaces within it, and punctuation after it.
    token = text.replace(" ", "").strip("\"'").rstrip(".;")
    lowercase = token.lower().replace("\\", "/")
    if lowercase.startswith("r"):
        return parse_larger_than_life(lowercase) or Notation(text)
    if lowercase[:1] == "w" and (match := re.fullmatch(r"w(?:olfram)?([0-9]{1,3})", lowercase)):
        key = f"W{int(match[1])}"
        return Notation(text if "olfram" in lowercase else key, "wolfram", key, 2)
    rule = parse_birth_survival(lowercase) or parse_larger_than_life(lowercase) or _parse_map(token)
    return rule or Notation(text)


def _normalize_base_rule(text: str) -> str:
    """Return the two-state rule that the prefix `text` of a History rule stands for."""
    rule = parse_rule(normalize_rule(re.sub(r"(?i)^life(?=[hv]$)", LIFE, text)))
    if (rule.family, rule.neighborhood, rule.state_count) != ("map", "H", 2):
        return rule.canonical_string
    # In a hexagonal MAP string, Golly exchanges the top and bottom rows only for two states.
    bits = f"{int.from_bytes(decode_map_table(rule)):0128b}"
    table = int("".join(bits[(i & 3) << 5 | i & 28 | i >> 5] for i in range(128)), 2)
    return "MAP" + b2a_base64(table.to_bytes(16)).decode()[:22]


def _parse_map(text: str) -> Notation | None:
    """Parse a MAP rule. Base64 may contain `/`, so only the table's length delimits it."""
    for neighborhood, length in _MAP_LENGTHS.items():
        regex = rf"(?i:map)([A-Za-z0-9+/]{{{length}}})=*(?:/([0-9]{{1,3}}))?"
        if match := re.fullmatch(regex, text):
            state_count = max(2, int(match[2] or 2))
            canonical_string = f"MAP{match[1]}" + (f"/{state_count}" if state_count > 2 else "")
            return Notation(canonical_string, "map", None, state_count, neighborhood=neighborhood)
    return None
