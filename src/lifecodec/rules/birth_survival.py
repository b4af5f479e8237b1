"""Birth/survival rules: totalistic, isotropic (Hensel notation) and Generations."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from lifecodec.rules.notation import Notation

# Hensel's letters for the configurations of 0 to 8 live neighbors; "" where there is only one.
_SPARSE_LETTERS = ("", "ce", "aceikn", "aceijknqry")
HENSEL_LETTERS = (*_SPARSE_LETTERS, "aceijknqrtwyz", *reversed(_SPARSE_LETTERS))
ALPHABETS = {"": HENSEL_LETTERS, "H": ("", "", "omp", "omp", "omp", "", ""), "V": ("",) * 5}
"""The letters of each neighbor count, by neighborhood code."""

TERM_PATTERN = re.compile(r"[0-8][-a-z]*")
"""A neighbor count with its letters."""
_LETTER_REGEX = "[aceijknqrtwyzmop]"
_FIELD_REGEX = rf"(?:[0-8]-?+{_LETTER_REGEX}*+)*+"
_RULE_PATTERN = re.compile(
    rf"(?:g(\d{{1,3}})/?(?=b))?([bs]?)({_FIELD_REGEX})"
    rf"(?:([/_,]?[bs]|/)({_FIELD_REGEX}))?([hv]?)(?:(?:/[cg]?|g)(\d{{1,3}})([hv]?))?",
    re.ASCII,
)
_ORDERED_FIELD_PATTERN = re.compile("".join(f"({count}[-a-z]*+)?+" for count in range(9)))


def parse_birth_survival(text: str) -> Notation | None:
    """Parse b3/s23 or 23/3, and Generations as 345/2/4, b2/s345/c4 or Catagolue's g4b2s345."""
    if "_" in text and re.search(
        rf"\d(?:-|{_LETTER_REGEX})", text
    ):  # as in Golly, only with letters
        text = text.replace("_", "/")
    match = _RULE_PATTERN.fullmatch(text)
    if match is None:
        return None
    leading_states, left_prefix, left, separator, right, _, trailing_states, _ = match.groups("")
    right_prefix = separator.strip("/_,")
    if not (separator or (left_prefix and left)) or (left_prefix and left_prefix == right_prefix):
        return None
    if (leading_states and trailing_states) or not (left_prefix or separator[0] == "/" or left):
        return None
    state_count = int(leading_states or trailing_states or 2)
    neighborhood = (match[6] + (match[8] or "")).upper()
    if neighborhood not in ALPHABETS or not 2 <= state_count <= 256:
        return None
    if left_prefix != "b" and right_prefix != "s":
        left, right = right, left
    try:
        birth, survival = (
            _normalize_field(left, neighborhood),
            _normalize_field(right, neighborhood),
        )
    except ValueError:
        return None
    if state_count == 2:
        rule_string = f"B{birth}/S{survival}{neighborhood}"
    else:
        rule_string = f"{survival}/{birth}/{state_count}{neighborhood}"
    return Notation(rule_string, "birth/survival", None, state_count, birth, survival, neighborhood)


def select_letters(terms: str, neighborhood: str) -> set[str]:
    """Return the letters that `terms`, which have one count, select; "" for a count with none.

    Raise `ValueError` if the neighborhood has no such count or letter.
    """
    alphabet, count = ALPHABETS[neighborhood], terms[0]
    if int(count) >= len(alphabet) or terms.strip(f"{count}-{alphabet[int(count)]}"):
        raise ValueError(terms)
    all_letters = set(alphabet[int(count)]) or {""}
    first_term, *other_terms = terms[1:].split(count)
    # As in Golly, only the first term of a count can select all letters: 2-a2-c2 is 2-ac.
    selection = set() if first_term[:1].isalpha() else all_letters
    for term in (first_term, *other_terms):
        selection = selection - set(term) if term.startswith("-") else selection | set(term)
    return selection


def _normalize_field(text: str, neighborhood: str) -> str:
    if match := _ORDERED_FIELD_PATTERN.fullmatch(text):
        groups = match.groups()
    else:
        terms = TERM_PATTERN.findall(text)
        groups = tuple("".join(term for term in terms if term[0] == n) for n in "012345678")
    return "".join(map(_TERM_NORMALIZERS[neighborhood], filter(None, groups)))


def normalize_terms(terms: str, neighborhood: str) -> str:
    selection = select_letters(terms, neighborhood)
    letters = ALPHABETS[neighborhood][int(terms[0])]
    inclusions = "".join([letter for letter in letters if letter in selection])
    exclusions = "".join([letter for letter in letters if letter not in selection])
    if inclusions and exclusions:
        return terms[0] + min(inclusions, f"-{exclusions}", key=len)
    return terms[0] if selection else ""


def cache_by_neighborhood[T](function: Callable[..., T]) -> dict[str, Callable[[str], T]]:
    """Bind each `neighborhood` code. In a list of rules, most rules are new but few terms are."""
    return {code: lru_cache(16384)(partial(function, neighborhood=code)) for code in ALPHABETS}


_TERM_NORMALIZERS = cache_by_neighborhood(normalize_terms)
