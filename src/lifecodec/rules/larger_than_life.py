"""The notations of Larger than Life and higher-range outer-totalistic rules."""

import re

import cython

from lifecodec.rules.notation import Notation

Intervals = tuple[tuple[int, int], ...]
"""Sorted, disjoint and inclusive."""
RangeParameters = tuple[int, bool, Intervals, Intervals]
"""The R, M, S and B fields of a canonical string, which may be invalid."""

_INTERVAL_REGEX = r"\d{1,9}+(?:(?:-|\.\.)\d{1,9}+)?+"
# The consecutive fields of a lowercase rule, and their descriptions for error messages.
_FIELDS = (
    (r"r(\d{1,3}),", "R, a range of at most 500 and a comma"),
    (r"c(\d{1,3}),", "C, a state count of at most 256 and a comma"),
    (r"(?:m([01]),)?s", "S, or M0 or M1 and then S"),
    (rf"((?:{_INTERVAL_REGEX},)*+),?b", "a survival count and a comma, or B"),
    (
        rf"((?:{_INTERVAL_REGEX}(?!\d),?)*+),?(?:n(.+))?\Z",
        "a birth count, or N and a neighborhood",
    ),
)
_RULE_PATTERN = re.compile("".join(regex for regex, _ in _FIELDS), re.ASCII)


def parse_larger_than_life(text: str) -> Notation | None:
    """Parse r5,c0,m1,s34..58,b34..45,nm, or the notation with lists, r2,c2,s6-9,11,b7-8."""
    match = _RULE_PATTERN.match(text) or _RULE_PATTERN.match(_to_golly_notation(text))
    if match is None:
        return None
    range_text, state_text, center_text, survival_text, birth_text, code = match.groups()
    rule_range, state_count = int(range_text), max(2, int(state_text))
    survival, birth = _parse_intervals(survival_text), _parse_intervals(birth_text)
    code = "" if code is None or code == "m" else code.upper()
    includes_center = center_text == "1"
    outer_survival = survival
    if includes_center and not code.startswith("W"):  # there, only the center's weight counts
        outer_survival = tuple([(max(0, low - 1), high - 1) for low, high in survival if high])
    if center_text and len(survival) == len(birth) == 1:
        rule_string = f"R{rule_range},C{state_count * (state_count > 2)},M{center_text}"
        rule_string += ",S{}..{},B{}..{},N{}".format(*survival[0], *birth[0], code or "M")
    else:
        survival, includes_center = outer_survival, False
        survival_text, birth_text = _format_intervals(survival), _format_intervals(birth)
        rule_string = f"R{rule_range},C{state_count},S{survival_text},B{birth_text}"
        rule_string += code and f",N{code[0]}{code[1:].lower()}"
    # Golly's emulation of B0 ignores that the counts include the center, so M1 is another rule.
    is_distinct = includes_center and birth[0][0] == 0 and not code.startswith("W")
    key = rule_range, state_count, outer_survival, birth, code, is_distinct
    parameters = rule_range, includes_center, survival, birth
    return Notation(
        rule_string, "range", key, state_count, neighborhood=code, parameters=parameters
    )


def find_range_syntax_error(text: str) -> str | None:
    """Return what is wrong with `text`, if it starts like a Larger than Life rule."""
    text, offset = text.partition(":")[0].replace(" ", ""), 0
    if not re.match(r"[Rr][0-9]+,", text):
        return None
    for regex, expected in _FIELDS:
        match = re.compile(regex, re.ASCII | re.IGNORECASE).match(text, offset)
        if match is None:
            if regex.startswith("((?:"):  # skip the valid counts
                counts = re.compile(rf"(?:{_INTERVAL_REGEX},)*", re.ASCII).match(text, offset)
                offset = counts.end() if counts else offset
            actual = repr(text[offset : offset + 12]) if text[offset:] else "the end"
            return f"expected {expected} at character {offset + 1}, got {actual}"
        offset = match.end()
    return None


def _to_golly_notation(text: str) -> str:
    """Convert Catagolue's r5b34t45s34t58 and r2b0000c0s0001e0, and Evans's 5,34,45,34,58."""
    if match := re.fullmatch(r"(\d+),(\d+),(\d+),(\d+),(\d+)(?:/(\d+))?", text):
        return "r{0},c{5},m1,s{3}..{4},b{1}..{2}".format(*match.groups("0"))
    if match := re.fullmatch(r"(?:g(\d+))?r(\d+)b(\d+)t(\d+)s(\d+)t(\d+)", text):
        return "r{1},c{0},m1,s{4}..{5},b{2}..{3}".format(*match.groups("0"))
    match = re.fullmatch(r"(?:g(\d+))?r([2-5])b([0-9a-f]+)s([0-9a-f]+)(z?)", text)
    if match and len(match[3]) == len(match[4]) == int(match[2]) * (int(match[2]) + 1):
        masks = 2 * int(match[4], 16) + len(match[5]), 2 * int(match[3], 16)
        count_lists = [",".join(str(n) for n in range(121) if mask >> n & 1) for mask in masks]
        return "r{},c{},s{},b{}".format(match[2], match[1] or 2, *count_lists)
    return text


@cython.cfunc
def _parse_intervals(text: str) -> tuple[tuple[int, int], ...]:
    """Merge overlapping and adjacent intervals. A reversed one is kept, to be reported."""
    intervals = []
    low: cython.longlong = -1
    high: cython.longlong = -1
    character: cython.Py_UCS4
    for character in text + ",":
        if "0" <= character <= "9":
            high = 10 * max(high, 0) + ord(character) - ord("0")
        elif high >= 0:
            if character == ",":
                intervals.append((high if low < 0 else low, high))
            low, high = -1 if character == "," else high, -1
    intervals.sort()
    merged: list[tuple[int, int]] = []
    previous_high: cython.longlong = -2
    for interval in intervals:
        low, high = interval
        if low <= previous_high + 1 and low <= high:
            high = max(high, previous_high)
            merged.append((merged.pop()[0], high))
        else:
            merged.append(interval)
        previous_high = high if low <= high else -2
    return tuple(merged)


@cython.cfunc
def _format_intervals(intervals: tuple[tuple[int, int], ...]) -> str:
    low: cython.longlong
    high: cython.longlong
    texts = []
    for low, high in intervals:
        texts.append(f"{low}" if low == high else f"{low}-{high}")
    return ",".join(texts)
