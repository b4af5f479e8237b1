"""Find the lines in which a text names a rule: headers, comments, table rows and prose."""

__lazy_modules__ = ["html"]

import re
from collections.abc import Iterator
from enum import Enum, auto
from html import unescape
from typing import NamedTuple

from lifecodec.detection import LIKELY
from lifecodec.detection.detect import detect_text_format
from lifecodec.detection.rle import HEADER_START
from lifecodec.detection.rle_header import parse_rle_header
from lifecodec.detection.signature import Sample
from lifecodec.rules import is_known_rule, normalize_rule, split_rule_comment
from lifecodec.segments.markup import BULLET, ITEM_NUMBER, SELECT_ALL
from lifecodec.text.regex import any_of, compile_regex, skip_match

_GRID = r"(?::[TPKCS][\d*+-]++(?:,[\d*+-]++)?)?"
_CONDITIONS = r"(?:\d(?:-?[aceijkm-rtwyz]++)?)*+"
_WORD_END = r"(?![\w$]|-\w|/\d)"
_DIGIT_FIELDS = r"\d*+/\d++(?:/\d++)?"
# The notations that nothing else resembles. 23/3 or 12/3/4 needs a word before it.
_RULE_STRING = (
    any_of(
        rf"(?i:(?:g\d++)?b{_CONDITIONS}/?s{_CONDITIONS}|s{_CONDITIONS}/b{_CONDITIONS})"
        r"[HVLhv]?(?:/[CGcg]?\d++)?(?:History|Super)?",
        r"(?i:r\d++,c\d++(?:,(?:[msb][-.\d]*+|\d[-.\d]*+))++(?:,n[\w@#*+]++)?)",
        r"r\d++b[\dt]++s[\dt]++|MAP[\w+/]{6,}+=*+|/\d++/\d++",
    )
    + _GRID
)
# The names that are not also ordinary words.
_DISTINCTIVE_NAME = any_of(
    r"(?!Conway|Game|Quick|Hash|X|Win)[A-Z][a-z]++Life|tlife|Life(?:History|Super)|Wire[Ww]orld",
    r"Day (?:&|and) Night|Brian'?s Brain",
)
_WORD = r"[\w/][\w/+-]*+" + _GRID
_CAPITALIZED_NAME = (
    r"(?:(?:Conway's|normal|regular|standard) )?(?P<name>[A-Z][\w']*+(?: [A-Z]\w++)?)"
)
_STATEMENT = r"(?<![\w/=+%.-])" + any_of(
    f"(?P<header>{HEADER_START})",
    r"@RULE[ \t]++(?P<definition>\S++)",
    r"""(?i:rule(?:string)?|#r)(?:["']? *+(?P<separator>[:=])|(?: is)? )[ \t"'`*]*+"""
    rf"(?P<value>{_RULE_STRING}{_WORD_END}|{_WORD})(?P<continuation> [a-z])?",
    rf"(?P<string>{_RULE_STRING}|{_DISTINCTIVE_NAME}){_WORD_END}",
    rf"(?:[Ii]n|[Uu]nder) (?!{_RULE_STRING}|{_DISTINCTIVE_NAME})"
    + any_of(_CAPITALIZED_NAME, rf"(?P<digits>{_DIGIT_FIELDS})\b"),
    rf"""(?:^|(?<=[|,;\t"])|(?<=[|,;] ))(?P<column>{_DIGIT_FIELDS})(?= ?[|,;\t"]|\Z)""",
    # Logic Life Search lists the other phases of a result under this heading.
    "(?P<repetition>Other generations:)",
)
_LINE_WITH_WORDS = r"(?m)^(?![\dbo$!.*A-X]*+\n).++"
_LINE_PREFIX = rf"[\s>]*+(?:{any_of(ITEM_NUMBER, BULLET, SELECT_ALL)} ++)?"
_COMMENT_PREFIX = r"#[A-Za-z]|!(?!\[)"
# One line of a post or a page may hold several blocks, and prose between them.
_BLOCK_DELIMITER = any_of(
    r"(?i:\[/?(?:code|pre)[^\]]{0,80}\]|</?(?:code|pre|textarea|br|p|div)\b[^<>]*+>)", "```"
)
_HIDDEN_ELEMENT = r"(?is)<(script|style)\b.*?(?:</\1|\Z)"


class StatementType(Enum):
    PROSE = auto()
    COMMENT = auto()
    """In a comment line or a trailer, which belongs to one pattern."""
    FIELD = auto()
    """The rule of a pattern that has its own, or the name of an `@RULE` block."""


class Statement(NamedTuple):
    line: int
    rule: str | None
    """None refers to the rule of the previous statement."""
    type: StatementType


def find_statements(text: bytes, first_line: int) -> Iterator[Statement]:
    line, counted_offset = first_line, 0
    if b"<" in text:
        text = compile_regex(_HIDDEN_ELEMENT).sub(lambda match: b"\n" * match[0].count(b"\n"), text)
    for row in compile_regex(_LINE_WITH_WORDS).finditer(text):
        line += text.count(b"\n", counted_offset, row.start())
        counted_offset = row.start()
        for part in compile_regex(_BLOCK_DELIMITER).split(row[0]):
            yield from _find_line_statements(part, line)


def _find_line_statements(text: bytes, line: int) -> Iterator[Statement]:
    line_type = None
    if b"&" in text:
        text = unescape(text.decode()).replace("\u00a0", " ").encode(errors="replace")
    for match in compile_regex(_STATEMENT).finditer(text):
        rule = _get_stated_rule(match)
        if rule or match["repetition"]:
            line_type = line_type or _classify_line(text)
            is_field = line_type is StatementType.PROSE and _is_field(match)
            yield Statement(line, rule, StatementType.FIELD if is_field else line_type)


def _is_field(match: re.Match[bytes]) -> bool:
    if match["header"] or match["definition"] or match[0].startswith(b'rule":'):  # JSON
        return True
    # The rest of a header, the prefix of an apgcode, or the trailer of a string.
    prefix = match.string[max(0, match.start() - 200) : match.start()]
    is_in_pattern = compile_regex(r"[yY] *= *\d++[ ,;]*+\Z|\S (?:\(.*\) )?!").search(prefix)
    return bool(is_in_pattern) or match.string.startswith(b"/x", match.end())


def _classify_line(line: bytes) -> StatementType:
    line = line[skip_match(_LINE_PREFIX, line, 0) :]
    if compile_regex(_COMMENT_PREFIX).match(line):
        return StatementType.COMMENT
    # A row that starts with an RLE body or an apgcode may continue with its rule.
    format, confidence = detect_text_format(Sample(line + b"\n"))
    is_pattern = confidence >= LIKELY and format not in ("rle", "apgcode")
    return StatementType.FIELD if is_pattern else StatementType.PROSE


def _get_stated_rule(match: re.Match[bytes]) -> str | None:
    """Return the normalized rule, or None if the match is not a rule after all."""
    if match["header"]:
        header = parse_rle_header(match.string + b"\n", match.start())
        return (
            normalize_rule(split_rule_comment(header.rule)[0]) if header and header.rule else None
        )
    if match["definition"]:
        return normalize_rule(match["definition"].decode())
    if match["value"]:
        rule = match["value"].decode()
        is_name = re.match(r"[A-Z][a-z]++[A-Z\d]", rule) or (
            match["separator"] and not match["continuation"] and re.search(r"[A-Z]|\D\d", rule)
        )
        is_word = rule.isalpha() and rule.islower() and not match["separator"]
        return normalize_rule(rule) if is_name or (is_known_rule(rule) and not is_word) else None
    if match["string"]:
        rule = match["string"].decode()
        is_word = rule.isalpha() and len(rule) < 5  # such as "bs"
        is_distinctive = re.fullmatch(r"(?i)wireworld|B\d.*/S.*|R\d+,C.*", rule)
        return (
            normalize_rule(rule)
            if not is_word and (is_known_rule(rule) or is_distinctive)
            else None
        )
    if digits := match["digits"] or match["column"]:
        return normalize_rule(digits.decode()) if _is_digit_rule(digits.decode()) else None
    if match["name"]:
        words = match["name"].decode()
        names = filter(is_known_rule, (words, words.partition(" ")[0]))
        return next(map(normalize_rule, names), None)
    return None


def _is_digit_rule(text: str) -> bool:
    """Return True for 23/36 or 345/2/4, and False for what may be a fraction or a date."""
    fields = text.split("/")[:2]
    is_sorted = all(list(field) == sorted(set(field)) for field in fields)
    low, high = sorted(int(field[:9] or 99) for field in fields)
    may_be_date = low <= 12 and high <= 31 and text != "23/3"
    return is_sorted and not may_be_date and is_known_rule(text)
