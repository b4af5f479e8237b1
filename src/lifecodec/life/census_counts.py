"""Census counts, which other formats store as comment lines."""

import re
from collections import Counter
from collections.abc import Iterable

COUNT_PREFIX = "Occurrences: "
_COUNT_PATTERN = r"\d[\d,.'\s]*(?:[eE]\+?\d{1,2})?"  # includes spreadsheet notations
_COMMENT_PATTERN = rf"Occurrences(?: of (\S+), which holds no cells)?: ({_COUNT_PATTERN})"


def is_count(text: str) -> bool:
    """Return True for a whole number. A thousands separator is followed by three digits."""
    if text.isdecimal() or not text[:1].isdecimal():
        return text.isdecimal()
    is_fraction = re.fullmatch(r"[^eE]*[.,](?!0{1,2}$|\d{3}$)\d*|0[.,]\d*[1-9]\d*", text)
    return bool(re.fullmatch(_COUNT_PATTERN, text)) and not is_fraction


def format_count_comment(count: int | str, label: str | None = None) -> str:
    """`label` is that of a census row without cells, such as `ov_p46` or `b2s/ov_p46`."""
    prefix = f"Occurrences of {label}, which holds no cells: " if label else COUNT_PREFIX
    return f"{prefix}{count}"


def parse_count_comments(comments: Iterable[str]) -> tuple[Counter[str | None], list[str]]:
    """Return the counts by label, with None for the pattern itself, and the remaining lines."""
    counts: Counter[str | None] = Counter()
    remaining_lines = []
    for line in comments:
        is_candidate = line.startswith("Occurrences") and len(line) < 999
        if is_candidate and (match := re.fullmatch(_COMMENT_PATTERN, line)):
            counts[match[1]] += _parse_count(match[2])
        else:
            remaining_lines.append(line)
    return counts, remaining_lines


def sum_count_comments(
    comment_lists: list[tuple[str, ...]], always_count: bool
) -> tuple[list[str], list[list[str]]]:
    """Return the comments for the totals, and each list's other lines. A missing count is 1."""
    counters, remaining_lines = zip(*map(parse_count_comments, comment_lists), strict=True)
    totals: Counter[str | None] = Counter()
    for counts in counters:
        totals.update({None: 1} | counts)
    if not always_count and not any(None in counts for counts in counters):
        del totals[None]
    return [format_count_comment(totals[label], label) for label in totals], list(remaining_lines)


def _parse_count(text: str) -> int:
    mantissa, _, exponent = text.lower().partition("e")
    if not exponent:
        return int(re.sub(r"\D", "", re.sub(r"[.,]0{1,2}\s*$", "", mantissa)))
    integer_part, fraction_part, *_ = *re.findall(r"\d+", mantissa), ""
    return int(integer_part + fraction_part) * 10 ** int(exponent) // 10 ** len(fraction_part)
