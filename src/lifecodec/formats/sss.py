"""The 5S project's lists of the smallest spaceships: `population, rule, dx, dy, period, RLE`."""

__lazy_modules__ = [
    "lifecodec.engines.cycle",
    "lifecodec.formats.rle.serializer",
    "lifecodec.life.canonical_form",
    "lifecodec.life.identification",
]

import re

from lifecodec.detection.lists import SSS_FIELDS
from lifecodec.engines.cycle import PERIODIC, UNRESOLVED
from lifecodec.errors import Error
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.formats.rle.row_body import read_row_body
from lifecodec.formats.rle.serializer import format_single_line_body
from lifecodec.formats.trailer import join_escaped_lines, split_escaped_lines
from lifecodec.life.canonical_form import orient_spaceship
from lifecodec.life.identification import detect_pattern_cycle
from lifecodec.limits import MAX_GENERATIONS, Limits
from lifecodec.pattern import Pattern, require_explicit_cells
from lifecodec.text.comment_fields import Fields, build_pattern, encode_comment_fields
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

# The comments in which other formats store a row's fields, and a row that has a URL for its cells.
_FIELDS_TEMPLATE = "5S: population {}, moves ({}, {}), period {}"
_FIELDS_REGEX = (
    r"5S: population (\d{1,99}), moves \((-?\d{1,99}), (-?\d{1,99})\), "
    r"period (\d{1,99})"
)
_LINK_ROW_PREFIX = "5S row with no cells: "


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    return parse_lines(buffer, context, _parse_line)


def _parse_line(buffer: LineBuffer, context: ParseContext, _: bool) -> Pattern | str:
    data, line_end = buffer.data, buffer.find_line_end()
    row = compile_regex(SSS_FIELDS).match(data, buffer.pos, line_end + 1)
    if row is None:
        raise buffer.make_error("expected a row such as '5, B3/S23, 1, 1, 4, bo$2bo$3o!'")
    if data.startswith(b"http", row.end()):
        return _LINK_ROW_PREFIX + buffer.readline().decode().strip()
    # A published list has an extra letter before one body, which RLE would read as a live cell.
    has_extra_letter = compile_regex(r"[p-z](?![A-X])").match(data, row.end())
    builder, buffer.pos = context.reset_builder(), row.end() + bool(has_extra_letter)
    population, rule, dx, dy, period = (field.decode() for field in row.groups())
    runs = read_row_body(buffer, builder, rule)
    if has_extra_letter and runs.population != int(population):
        raise buffer.make_character_error(row.end(), "before the cells")
    trailer = buffer.readline().decode().replace(",\u00a0", ", ").strip()
    trailer = trailer.removeprefix('"').removeprefix(",").removeprefix(" ")
    name, separator, comments = trailer.partition(", ")
    lines = [_FIELDS_TEMPLATE.format(population, dx, dy, period)]
    lines += split_escaped_lines(comments) if separator else []
    fields: Fields = {"rule": rule, "name": name.strip()} if name.strip() else {"rule": rule}
    return build_pattern(runs, (builder.left, builder.top), lines, **fields)


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    """Write the fields stored in the comments. If they are absent or wrong, compute them."""
    require_explicit_cells(pattern)
    preceding_rows: list[str] = []
    following_rows: list[str] = []
    fields: tuple[int, ...] | None = None
    comments = []
    for line in pattern.comments:
        link_row = line.removeprefix(_LINK_ROW_PREFIX)
        if link_row != line and compile_regex(SSS_FIELDS).match(link_row.encode()):
            (following_rows if fields else preceding_rows).append(link_row)
        elif not fields and (match := re.fullmatch(_FIELDS_REGEX, line)):
            fields = tuple(map(int, match.groups()))
        else:
            comments.append(line)
    if fields is None or _contradicts_fields(pattern, *fields):
        pattern, fields = orient_spaceship(pattern)
    population, dx, dy, period = fields
    body = format_single_line_body(pattern, limits)
    row = f"{population}, {pattern.rule}, {dx}, {dy}, {period}, {body}"
    parsed_row = compile_regex(SSS_FIELDS).match(row.encode())
    if parsed_row is None or parsed_row[2].decode() != pattern.rule:
        raise Error(f"sss cannot store the rule {pattern.rule!r}")
    name = pattern.name if pattern.name and ", " not in pattern.name + " " else ""
    native_fields = ("rule", "name") if name else ("rule",)
    lines = encode_comment_fields(pattern.replace(comments=comments), native_fields)
    row += f", {name}, {join_escaped_lines(lines)}" if lines else name and f", {name}"
    return "\n".join([*preceding_rows, row, *following_rows]).encode()


def _contradicts_fields(pattern: Pattern, population: int, dx: int, dy: int, period: int) -> bool:
    """Return False if the fields are correct, or if the rule or a limit prevents the test."""
    try:
        cycle = detect_pattern_cycle(pattern, {"max_generations": min(period, MAX_GENERATIONS)})
    except Error:
        return False
    if cycle.outcome != PERIODIC:
        is_undecided = cycle.outcome == UNRESOLVED and cycle.generation < period
        return not is_undecided or pattern.population < population
    # Published rows state the minimum population, but some hold another phase.
    has_population = population in (pattern.population, cycle.min_population)
    is_correct = has_population and (cycle.dx, cycle.dy, cycle.period) == (dx, dy, period)
    cycle.release_workspace()
    return not is_correct
