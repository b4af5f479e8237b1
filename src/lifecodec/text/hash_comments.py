"""The `#` lines of RLE, macrocell, Life 1.0x and Xlife files."""

import re
from collections.abc import Iterable
from typing import Any

import cython

from lifecodec.rules import is_known_rule, normalize_rule
from lifecodec.text.comment_fields import INTEGER_REGEX, trim_comment

# Golly reads the tail of a longer line as cells: past 10,000 bytes in macrocell, 20,000 elsewhere.
_MAX_LINE_BYTES = 9000
# Longer text is folded into lines of exactly this many characters, the last one a backslash.
_FOLD_LENGTH = cython.declare(cython.Py_ssize_t, 2000)
_COORDINATES = rf"({INTEGER_REGEX})[\s,]+({INTEGER_REGEX})"


def extract_fields(lines: list[str], fields: dict[str, Any]) -> list[str]:
    """Add the `Fields` that `lines` set to `fields`, and return the comments.

    A line with no `#`, or for a field that is already set, is a comment.
    """
    comments: list[str] = []
    line: str
    for line in _unfold_lines(lines):
        if not line:
            continue
        tag: cython.Py_UCS4 = line[1] if len(line) > 1 else " "
        if line[0] != "#":
            comments.append(line)
        elif tag == "C" and len(line) > 2 and line[2] == " ":
            comments.append(line[3:])
        elif tag in "NO" and len(line) > 2 and line[2].isspace():
            text: str = line[2:].lstrip()
            if (field := "name" if tag == "N" else "author") in fields:
                comments.append(text)
            fields.setdefault(field, text)
        elif line.startswith("#CLL state-numbering"):
            fields.setdefault("state_numbering", line[20:].lstrip())
        elif (values := _parse_field_line(line)) and fields.keys().isdisjoint(values):
            fields.update(values)
        elif "rule" in values and normalize_rule(values["rule"]) == normalize_rule(fields["rule"]):
            pass
        elif line not in ("#N", "#O", "#R"):
            comments.append(line[1:] if line.startswith("#CXRLE") else strip_comment_prefix(line))
    return comments


def strip_comment_prefix(line: str) -> str:
    """Remove the leading `!`, `#`, `#C` or `#D`."""
    return trim_comment(line[2:] if line.startswith(("#C", "#c", "#D")) else line[1:])


@cython.cfunc
def _parse_field_line(line: str) -> dict[str, Any]:
    tag, text = line[1:2], line[2:].strip()
    if line.startswith("#CXRLE"):
        fields: dict[str, Any] = {}
        if match := re.search(rf"Pos\s*=\s*{_COORDINATES}", text):
            fields["position"] = int(match[1]), int(match[2])
        if match := re.search(rf"Gen\s*=\s*({INTEGER_REGEX})(?!\d)", text):
            fields["generation"] = int(match[1])
        return fields
    if tag in ("P", "R") and (match := re.fullmatch(_COORDINATES, text)):
        return {"position": (int(match[1]), int(match[2]))}
    if tag == "G" and re.fullmatch(INTEGER_REGEX, digits := text.replace(",", "")):
        return {"generation": int(digits)}
    # With no space, #RWireWorld is a rule, and #Random or #README is a comment.
    if tag in ("R", "r") and (
        line[2:3].isspace() or is_known_rule(text) or re.fullmatch(r"[A-Z][a-z]\S*", text)
    ):
        return {"rule": text}
    return {}


@cython.cfunc
def _unfold_lines(lines: list[str]) -> list[str]:
    result: list[str] = []
    fragments: list[str] = []
    line: str
    for line in lines:
        line = line.strip()
        if fragments and not line.startswith(("#C", "#D")):
            result.append("".join(fragments) + "\\")
            fragments = []
        if len(line) == 3 + _FOLD_LENGTH and line.startswith("#") and line.endswith("\\"):
            fragments.append(line[3 if fragments else 0 : -1])
        elif fragments:
            result.append("".join(fragments) + line[3:])
            fragments = []
        else:
            result.append(line)
    return [*result, "".join(fragments) + "\\"] if fragments else result


def fold_long_lines(texts: Iterable[str]) -> list[str]:
    """Split each overlong text into fragments that `extract_fields` joins again."""
    fragments: list[str] = []
    text: str
    for text in texts:
        start: cython.Py_ssize_t = 0
        is_long: cython.bint = len(text) >= _FOLD_LENGTH and len(text.encode()) > _MAX_LINE_BYTES
        while len(text) - start >= _FOLD_LENGTH and (
            is_long or text[start + _FOLD_LENGTH - 1 :] == "\\"
        ):
            fragments.append(text[start : start + _FOLD_LENGTH - 1] + "\\")
            start += _FOLD_LENGTH - 1
        fragments.append(text[start:])
    return fragments


def format_comment_lines(prefix: str, texts: Iterable[str]) -> list[str]:
    return [f"{prefix} {fragment}".rstrip() for fragment in fold_long_lines(texts)]


def format_field_lines(prefix: str, text: str) -> list[str]:
    """Format a field such as `#N`. An overlong value continues in `#C` lines."""
    if len(text) < _FOLD_LENGTH:
        return [f"{prefix} {text}"]
    lines = format_comment_lines("#C", [text])
    return [prefix + lines[0][2:], *lines[1:]]
