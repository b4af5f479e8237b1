"""Parse the rows of a glider database."""

import cython

from lifecodec.detection.lists import GLIDERDB_FIELDS, GLIDERDB_HEADING
from lifecodec.formats.gliderdb import FIELDS_PREFIX, RANGE_PREFIX
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.formats.trailer import split_escaped_lines
from lifecodec.pattern import Pattern
from lifecodec.rules import normalize_rule
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.comment_fields import Fields, build_pattern, unescape_rule
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_pattern
    from lifecodec.formats.rle.row_body import read_row_body

_FIELDS = compile_regex(GLIDERDB_FIELDS)
_TITLE = r"[^:$\n]++(?::[^:$\n]*+){0,3}\n"
_EXAMPLE_ROW = "Glider:Guy:B3/S23:B3/S23:4:1:1:3:3:bo$2bo$3o!"


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    return parse_lines(buffer, context, _RowParser().parse_row)


@cython.final
@cython.cclass
class _RowParser:
    has_rows: cython.bint

    def __init__(self) -> None:
        self.has_rows = False

    def parse_row(self, buffer: LineBuffer, context: ParseContext, _: bool) -> Pattern | str:
        """A title above the first row is a comment. Column headings are ignored."""
        if row := _FIELDS.match(buffer.data, buffer.pos):
            self.has_rows = True
            start: cython.Py_ssize_t = buffer.pos
            buffer.pos = row.end()
            fields = buffer.data[start : buffer.pos - 1].decode("utf-8").split(":")
            if len(fields) > 9:  # the name or a rule contains colons
                fields = [field.decode() for field in row.groups()]
            return _parse_pattern(buffer, context.reset_builder(), fields)
        if compile_regex(GLIDERDB_HEADING).match(buffer.data, buffer.pos):
            buffer.readline()
            return ""
        if self.has_rows or not compile_regex(_TITLE).match(buffer.data, buffer.pos):
            raise buffer.make_error(f"expected a row of 10 fields, such as '{_EXAMPLE_ROW}'")
        return buffer.readline().decode().strip()


@cython.cfunc
def _parse_pattern(buffer: LineBuffer, builder: Builder, fields: list[str]) -> Pattern:
    """Read the rest of the row, which starts with the cells."""
    name, author, min_rule, max_rule, period, dx, dy, width, height = [
        field.strip() for field in fields
    ]
    runs: Runs = read_row_body(buffer, builder, min_rule)
    position = builder.left, builder.top
    trailer: str = buffer.readline().decode("utf-8").strip()
    field_comments = (
        f"{FIELDS_PREFIX}period {period}, moves ({dx}, {dy}), size {width} x {height}",
        f"{RANGE_PREFIX}{min_rule} to {max_rule}".replace("%3A", ":").rstrip(),
    )
    rule = normalize_rule(unescape_rule(min_rule) if "%" in min_rule else min_rule, runs.max_state)
    if not trailer:
        return make_pattern(runs, position, rule, name or None, author or None, field_comments, 0)
    native_fields: Fields = {"rule": unescape_rule(min_rule)}
    if name:
        native_fields["name"] = name
    if author:
        native_fields["author"] = author
    text = trailer.removeprefix("#").replace("%3A", ":").replace("%25", "%")
    pattern = build_pattern(runs, position, split_escaped_lines(text), **native_fields)
    return pattern.replace(comments=(*pattern.comments, *field_comments))
