"""The `x = 3, y = 3, rule = B3/S23` line, which both detection and the RLE parser read."""

import re
from typing import NamedTuple

from lifecodec.rules import parse_rule
from lifecodec.text.regex import any_of, compile_regex, skip_match

_KEY = r"([A-Za-z]{1,12})[ \t]*+=[ \t]*+"
# A rule may contain commas, but none that another setting or the body follows.
_RULE_WORD = rf"(?!{_KEY})(?:[^\s,]++|,[ \t]*+(?!{_KEY}|[\dbo]*+[$!])(?=\S))*+"
_BODY_START = any_of("#", r"[\dbo.A-Xp-z \t]*+[$!]", r"[\dbo \t]*+\n")
_MAX_SETTINGS = _MAX_RULE_WORDS = 12


class RleHeader(NamedTuple):
    width: int
    height: int
    rule: str
    extra_settings: str
    """Written by old programs, such as `skip = 10` or `h = -3, v = 2`."""
    end: int
    rule_start: int


def parse_rle_header(data: bytes, offset: int) -> RleHeader | None:
    """Parse the header at `offset`, if there is one. Its settings may be in any order."""
    settings: dict[bytes, bytes] = {}
    extra_settings: list[bytes] = []
    rule_start = offset
    key_regex = compile_regex(r"[ \t,;]*+" + _KEY)
    while len(extra_settings) < _MAX_SETTINGS and (match := key_regex.match(data, offset)):
        key = match[1].lower().replace(b"rules", b"rule")
        if key in settings:
            break
        offset = match.end()
        if key == b"rule":
            rule_start, offset = offset, _find_rule_end(data, offset)
            settings[key] = data[rule_start:offset]
        elif key not in (b"x", b"y"):
            offset = skip_match(r"[^\s,;]*", data, offset)
            extra_settings.append(data[match.start(1) : offset])
        elif size := compile_regex(r"-?\d{1,40}(?!\d)").match(data, offset):
            settings[key], offset = size[0], size.end()
        else:
            return None
    rule = settings.get(b"rule", b"").decode()
    # A header with an HTML tag in it or after it is left to the segmenter.
    if b"x" not in settings or b"y" not in settings or re.search(r"</?[a-zA-Z]", rule):
        return None
    if compile_regex(r"[ \t]*<[a-zA-Z/]").match(data, offset):
        return None
    width, height = int(settings[b"x"]), int(settings[b"y"])
    end = skip_match(r"[ \t,;]*", data, offset)
    return RleHeader(width, height, rule, b", ".join(extra_settings).decode(), end, rule_start)


def _find_rule_end(data: bytes, start: int) -> int:
    """A rule name may have several words, and the body may follow on the same line."""
    end = skip_match(_RULE_WORD, data, start)
    for _ in range(_MAX_RULE_WORDS):
        word_start = skip_match(r"[ \t]*", data, end)
        word_end = skip_match(_RULE_WORD, data, word_start)
        if word_start in (end, word_end):
            break
        # A number ends a name, as in "Wolfram 30". After a rule string it is a run count.
        is_name_suffix = (
            data[word_start:word_end].isdigit()
            and parse_rule(data[start:end].decode()).family == "named"
        )
        if compile_regex(_BODY_START).match(data, word_start) and not is_name_suffix:
            break
        end = word_end
    return end
