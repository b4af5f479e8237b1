"""The section of a rule definition that has its transitions, and the tokens of a line."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lifecodec.errors import ParseError

_SECTION_REGEX = r"(?m)(?:^|(?<=\r))[ \t]*@(TABLE|TREE)[ \t]*(?=[\r\n]|\Z)"
_TOKEN_REGEX = r"[^\s,={}]+"


class Line(NamedTuple):
    number: int
    text: str
    """Without its comment."""

    def split_tokens(self) -> list[str]:
        return re.findall(_TOKEN_REGEX, self.text)

    def make_error(self, cause: str, token_index: int = 0, offset: int = 0) -> ParseError:
        """Locate the error `offset` characters into a token, or at the end if it is missing."""
        token = next(islice(re.finditer(_TOKEN_REGEX, self.text), token_index, None), None)
        column = token.start() + offset if token else len(self.text.rstrip())
        return ParseError(cause).attach_location(None, self.number, column + 1)

    def parse_integer(self, name: str, text: str, minimum: int, maximum: int) -> int:
        """Parse `text`, the value of the setting `name`. As in Golly, any suffix is ignored."""
        match = re.match(r"\+?[0-9]{1,18}", text)
        if match is None or not minimum <= int(match[0]) <= maximum:
            raise self.make_value_error(f"{name} must be from {minimum} to {maximum:,}", text)
        return int(match[0])

    def make_value_error(self, requirement: str, text: str) -> ParseError:
        """`text` is the value of a setting, and ends the line."""
        error = ParseError(f"{requirement}, got {text[:40]!r}")
        return error.attach_location(None, self.number, len(self.text.rstrip()) - len(text) + 1)


def find_section(definition: str) -> re.Match[str] | None:
    """Match the first `@TABLE` or `@TREE` line. Group 1 is the keyword."""
    return re.search(_SECTION_REGEX, definition)


def iter_lines(section: re.Match[str]) -> Iterator[Line]:
    """Yield the line that starts `section`, and then its lines that are not blank."""
    text = section.string
    first_number = len(re.findall(r"\r\n?|\n", text[: section.start()])) + 1
    for number, line in enumerate(re.split(r"\r\n?|\n", text[section.start() :]), first_number):
        line = line.partition("#")[0]
        if number > first_number and line.lstrip().startswith("@"):
            return
        if line.strip():
            yield Line(number, line)
