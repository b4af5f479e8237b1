"""The `@` lines of apgsearch's logs and hauls, and the comments that state the rule of a list."""

import re

from lifecodec.detection.strings import LOG_FIELD_NAMES, LOG_START
from lifecodec.rules import UNSTATED_RULE, is_known_rule, normalize_rule
from lifecodec.text.comment_fields import unescape_rule
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex, skip_match

_FIELD_LINE = rf"@(?:{LOG_FIELD_NAMES})\b"
_SAMPLES_HEADING = r"@SAMPLE_SOUPIDS\b.*+\n"
_SAMPLE_ROW = r"\n[ \t]*+([^\n\t ]++)(.*+)"
_SAMPLE_ROWS = r"(?:\s*+(?:[a-z0-9]++_[a-zA-Z0-9_]*+|PATHOLOGICAL)[0-9 \t]*+\n)*+"
# Such as `@TOP 100`, in which each row is a soup and its score.
_OTHER_SECTION = r"@[A-Z].*+\n(?:[ \t]*+(?!x[spq]\d)\S++[ \t]++[-\d.]++[ \t]*+\n)*+"
_RULE_COMMENT = (
    r"(?im)^[ \t]*+[#!]+[CD]?[ \t]*+(?:@?rule(?:string)?\b[ \t]*+[:=]?|r\b)[ \t]*+(\S++)(.*)"
)


class ListState:
    """What the lines above a row state about it."""

    def __init__(self) -> None:
        self.rule = UNSTATED_RULE
        self.samples: dict[bytes, bytes] = {}
        """The soup numbers of each apgcode or label that has not been read yet."""
        self._is_in_log = self._has_table = False

    def read_comments(self, text: bytes) -> None:
        """Take the rule from a line such as `# Rule: B2/S`."""
        for match in compile_regex(_RULE_COMMENT).finditer(text):
            rule = match[1].decode().rstrip(",;")
            is_field = not match[2].strip() and re.search(rb"[:=@]", match[0])
            if is_known_rule(rule) or is_field:
                self.rule = normalize_rule(unescape_rule(rule))

    def read_section(self, buffer: LineBuffer) -> str | None:
        """Read the `@` line at `pos`, and return it as comments. Return None if it is in no log."""
        buffer.read_ahead(2**12)
        if not self._is_in_log or (self._has_table and _is_at(buffer, _FIELD_LINE)):
            if not _is_at(buffer, LOG_START):
                return None
            self.rule, self._is_in_log, self._has_table = UNSTATED_RULE, True, False
        if _is_at(buffer, r"@RULE\b"):
            self.rule = normalize_rule(
                unescape_rule(buffer.readline()[5:].decode().strip(" \t\n:"))
            )
            return ""
        if _is_at(buffer, r"@CENSUS\b"):
            buffer.readline()
            self._has_table = True
            self.samples = dict(compile_regex(_SAMPLE_ROW).findall(_find_sample_rows(buffer)))
            return ""
        start = buffer.pos
        if self._has_table and _is_at(buffer, _SAMPLES_HEADING):
            buffer.pos = skip_match(_SAMPLES_HEADING + _SAMPLE_ROWS, buffer.data, start)
            return "\n".join(filter(None, map(self.pop_label_samples, list(self.samples))))
        buffer.pos = skip_match(_OTHER_SECTION, buffer.data, start)
        return buffer.data[start : buffer.pos].decode().strip() or None

    def pop_label_samples(self, label: bytes) -> str:
        """Return the comment for a row that has no pattern, or an empty string."""
        soups = self.samples.pop(label, b"").decode().strip()
        return soups and f"Sample soups of {label.decode()}: {soups}"


def _is_at(buffer: LineBuffer, regex: str) -> bool:
    return bool(compile_regex(regex).match(buffer.data, buffer.pos))


def _find_sample_rows(buffer: LineBuffer) -> bytes:
    """Extend the window to the end of the log, since the samples follow the whole table."""
    while True:
        data = buffer.data
        next_log = compile_regex(rf"@(?:{LOG_FIELD_NAMES}|CENSUS)\b").search(data, buffer.pos)
        if next_log or not buffer.extend_window():
            break
    end = next_log.start() if next_log else len(data)
    section = compile_regex(f"{_SAMPLES_HEADING}({_SAMPLE_ROWS})").search(data, buffer.pos, end)
    return b"\n" + section[1] if section else b""
