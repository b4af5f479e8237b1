"""The index in a sheet's comments. It is stored data, which docs/sheets.md specifies."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from lifecodec.life.identification import identify
from lifecodec.life.sheets.geometry import get_first_cell
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern

_HEADER = "lifecodec sheet index 1"
_NUMBER_REGEX = r"(\d{1,18})"
_ENTRY_REGEX = (
    rf"Object {_NUMBER_REGEX}: at {_NUMBER_REGEX},{_NUMBER_REGEX} "
    rf"size {_NUMBER_REGEX}x{_NUMBER_REGEX} first {_NUMBER_REGEX} "
    r"cells ([0-9a-f]{8})(?: code ([0-9a-f]{8}))?"
)
_TEXT_REGEX = rf"Object {_NUMBER_REGEX} (name|author|comment): ?(.*)"
# What would be read as an escape, a script or markup, or would not survive a forum.
_UNSAFE_REGEX = (
    r"%(?=[0-9A-Fa-f]{2})|\[(?=[\[/]|(?i:code))|(?<=\])\]|(?<!\S) |[^\S ]|[\x00-\x1f\x7f]|\\$"
)


class CellKey(NamedTuple):
    """Identifies cells in one phase and orientation, at any position."""

    width: int
    height: int
    first_x: int
    """The offset of the first cell in the top row."""
    checksum: int


class IndexEntry(NamedTuple):
    position: tuple[int, int]
    """The top left, relative to that of the sheet when it was written."""
    cell_key: CellKey
    code_checksum: int | None
    """Identifies a periodic object in any phase and orientation."""
    name: str | None
    author: str | None
    comments: list[str]


def compute_cell_key(pattern: Pattern) -> CellKey:
    table = pattern._runs.to_table()
    if sys.byteorder == "big":
        table.byteswap()
    first_x = get_first_cell(pattern)[1] - pattern.position[0] if pattern.population else 0
    return CellKey(pattern.width, pattern.height, first_x, crc32(table))


def compute_code_checksum(pattern: Pattern, limits: SimulationLimits) -> int | None:
    apgcode = identify(pattern, **limits).apgcode
    return crc32(apgcode.encode()) if apgcode else None


def format_index(entries: Sequence[IndexEntry]) -> Iterator[str]:
    yield _HEADER
    for number, ((x, y), key, code_checksum, name, author, comments) in enumerate(entries, 1):
        code = "" if code_checksum is None else f" code {code_checksum:08x}"
        yield (
            f"Object {number}: at {x},{y} size {key.width}x{key.height} first {key.first_x} "
            f"cells {key.checksum:08x}{code}"
        )
        fields = [("name", name), ("author", author), *(("comment", line) for line in comments)]
        for field, text in fields:
            if text is not None:
                yield f"Object {number} {field}: {re.sub(_UNSAFE_REGEX, _escape_match, text)}"


def _escape_match(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def parse_index(comments: Sequence[str]) -> tuple[list[IndexEntry], Sequence[str]]:
    """Return the entries, and the lines that are not part of the index."""
    if not any("lifecodec" in line and line.split() == _HEADER.split() for line in comments):
        return [], comments
    entries: list[IndexEntry] = []
    indices_by_number: dict[str, int] = {}
    other_lines = []
    for original_line in comments:
        line = " ".join(original_line.split())
        if match := re.fullmatch(_ENTRY_REGEX, line):
            x, y, width, height, first_x = map(int, match.groups()[1:6])
            key = CellKey(width, height, first_x, int(match[7], 16))
            code_checksum = int(match[8], 16) if match[8] else None
            indices_by_number[match[1]] = len(entries)
            entries.append(IndexEntry((x, y), key, code_checksum, None, None, []))
        elif (match := re.fullmatch(_TEXT_REGEX, line)) and match[1] in indices_by_number:
            index, text = indices_by_number[match[1]], unquote(match[3])
            if match[2] == "name" and entries[index].name is None:
                entries[index] = entries[index]._replace(name=text)
            elif match[2] == "author" and entries[index].author is None:
                entries[index] = entries[index]._replace(author=text)
            else:
                entries[index].comments.append(text)
        elif line != _HEADER:
            other_lines.append(original_line)
    return entries, other_lines
