# cython: boundscheck=False, wraparound=False
"""Parse plaintext and dblife. Each line's LF stops the loops, so offsets stay in bounds."""

import re
from typing import Any

import cython

from lifecodec.detection.grids import PLAINTEXT_FILE_START
from lifecodec.errors import Error, ParseError
from lifecodec.formats.protocol import Boundary, ParserEvents, Stop
from lifecodec.formats.records import ParseContext
from lifecodec.limits import make_coordinate_limit_error
from lifecodec.pattern import Pattern
from lifecodec.rules import UNSTATED_RULE
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.comment_fields import build_pattern, trim_comment
from lifecodec.text.hash_comments import extract_fields
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex
from lifecodec.text.scans import make_alphabet

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record
    from lifecodec.shapes.runs import NEXT_ROW, STEP_CAPACITY
    from lifecodec.text.scans import is_grid_row

_DEFAULT_ALPHABET = cython.declare(bytes, make_alphabet(b".", b"Oo*"))
_FILE_START = f"(?m)^{PLAINTEXT_FILE_START}"


def parse_dblife(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    return parse(buffer, context, True)


def parse(
    buffer: LineBuffer, context: ParseContext, has_counts: cython.bint = False
) -> ParserEvents:
    boundary = None
    while not boundary and buffer.has_data():
        line: cython.longlong = buffer.skip_empty_lines()
        reader: _GridReader = _GridReader(buffer, context.reset_builder(), has_counts)
        try:
            while reader.read_lines():
                boundary = yield Stop.UNRECOGNIZED_TEXT
                if buffer.data[buffer.pos] in b"!#":
                    boundary = reader.read_trailing_comments(boundary)
                    break
                if boundary:
                    break
                reader.read_row()
            pattern = reader.finish(line)
        except Error as error:
            raise buffer.attach_position(error) from None
        yield make_record(pattern, line)


@cython.final
@cython.cclass
class _GridReader:
    buffer: LineBuffer
    builder: Builder
    has_counts: cython.bint
    alphabet: bytes
    comments: list[str]
    origin: tuple[int, int]
    step_count: cython.Py_ssize_t
    row_count: cython.longlong
    # The rows to move down before the next one.
    pending_rows: cython.longlong
    # The length of every row so far, or -1 if they differ.
    row_length: cython.Py_ssize_t
    # The indentation of the current line, and the last one that is known not to be dead cells.
    indent: cython.Py_ssize_t
    confirmed_indent: cython.Py_ssize_t
    # For each indentation: its first line, and whether any such row starts with a dead cell.
    indents: dict[Any, list[Any]]

    def __init__(self, buffer: LineBuffer, builder: Builder, has_counts: cython.bint) -> None:
        self.buffer, self.builder, self.has_counts = buffer, builder, has_counts
        self.alphabet, self.comments, self.origin, self.indents = _DEFAULT_ALPHABET, [], (0, 0), {}
        self.step_count = self.row_count = self.pending_rows = self.row_length = self.indent = 0
        self.confirmed_indent = -1

    @cython.cfunc
    def read_lines(self) -> cython.bint:
        """Return True at a line after the first row that is not a row, or False at the end."""
        buffer: LineBuffer = self.buffer
        while buffer.pos < len(buffer.data) or buffer.has_data():
            start: cython.Py_ssize_t = buffer.pos
            while buffer.data[buffer.pos] in b" \t":
                buffer.pos += 1
            self.indent = buffer.pos - start
            character: cython.uchar = buffer.data[buffer.pos]
            if character == ord("\n"):
                buffer.pos += 1
                self.pending_rows += self.row_count > 0 or len(self.comments) > 0
            elif self.row_count:
                if not is_grid_row(buffer.data, buffer.pos, self.alphabet, self.has_counts):
                    return True
                self.read_row()
            elif character in b"!#":
                self.read_comment()
                self.pending_rows = 0
            elif self.has_counts and (origin := _parse_cursor_move(buffer)):
                self.origin = origin
            else:
                self.detect_alphabet()
                self.read_row()
        return False

    @cython.cfunc
    def finish(self, line: cython.longlong) -> Pattern:
        self.builder.apply_steps(self.step_count)
        runs: Runs = self.builder.finish()
        self.check_indents()
        if not runs.population and any(re.fullmatch(r"#[#.]*\s*", text) for text in self.comments):
            message = "the pattern is empty, since '#' starts a comment; write 'O' for live cells"
            raise ParseError(message).attach_location(None, line, 1)
        fields: dict[str, Any] = {}
        comments = extract_fields(self.comments, fields) if self.comments else []
        x, y = fields.pop("position", self.origin)
        position = x + self.builder.left, y + self.builder.top
        if not self.comments:
            return Pattern(runs, position, UNSTATED_RULE)
        return build_pattern(runs, position, comments, **fields)

    @cython.cfunc
    def read_comment(self) -> cython.void:
        self.buffer.check_line()
        line: str = self.buffer.readline().decode().lstrip()
        self.comments.append(line if line.startswith("#") else f"#C {trim_comment(line[1:])}")

    @cython.cfunc
    def read_trailing_comments(self, boundary: Boundary | None) -> Boundary | None:
        """Read the comments that belong to this grid. Return `boundary` if the segment ends."""
        buffer: LineBuffer = self.buffer
        end: cython.Py_ssize_t = buffer.find_first_row()
        if next_file := compile_regex(_FILE_START).search(buffer.data, buffer.pos - 1, end):
            end, boundary = next_file.start(), None
        elif boundary:
            end = boundary.offset
        elif end < len(buffer.data):
            row: bytes = buffer.data[end : buffer.data.find(b"\n", end)].rstrip()
            if row.translate(None, b"-.Oo*xX0123456789hjkl@!"):
                raise buffer.make_character_error(end, "where a row or a comment should start")
            # Two separate grids differ in width, or have a blank line between them.
            has_other_width: cython.bint = self.row_count > 1 and 0 < self.row_length != len(row)
            if self.pending_rows < 2 and not has_other_width:
                raise buffer.make_error(
                    "a comment between rows is ambiguous; put a blank line above it if it starts "
                    "another pattern, and otherwise move it to the top"
                )
            return None
        while buffer.pos < end:
            if buffer.data[buffer.pos] in b"!#":
                self.read_comment()
            else:
                buffer.pos += 1
        return boundary

    @cython.cfunc
    def detect_alphabet(self) -> cython.void:
        """Dead cells are either `.` or `-`. Live cells are either `O` and `*`, or `X`."""
        self.buffer.read_ahead(4096)
        rows: bytes = self.buffer.data[self.buffer.pos : self.buffer.pos + 4096]
        if ord("-") in rows or ord("x") in rows or ord("X") in rows:
            match = re.match(rb"(?:[-.Oo*xX]++\s*+(?<=[\n\t ])|[-.Oo*xX]++\Z)*+", rows)
            rows = match[0] if match else b""
            dead = b"-" if b"-" in rows and b"." not in rows else b"."
            live = b"xX" if re.match(rb"[^Oo*]*?[xX]", rows) else b"Oo*"
            self.alphabet = make_alphabet(dead, live)

    @cython.cfunc
    def record_indent(self) -> cython.void:
        buffer: LineBuffer = self.buffer
        if self.indent not in self.indents:
            self.indents[self.indent] = [buffer.get_line_number(buffer.pos), False]
        self.indents[self.indent][1] |= self.alphabet[buffer.data[buffer.pos]] == 0
        if self.indents[self.indent][1] or not self.indent:
            self.confirmed_indent = self.indent

    @cython.cfunc
    def check_indents(self) -> cython.void:
        """Uneven indentation is ignored, unless its spaces could be dead cells."""
        if len(self.indents) < 2:
            return
        has_dots = any(starts_dead for _, starts_dead in self.indents.values())
        for indent, (line, starts_dead) in sorted(self.indents.items())[:0:-1]:
            if not starts_dead and not (has_dots and self.row_length > 0):
                message = "the rows are indented unevenly; write '.' for dead cells, not spaces"
                raise ParseError(message).attach_location(None, line, indent + 1)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def add_step(self, count: cython.longlong, kind: cython.int) -> cython.int:
        self.builder.step_counts[self.step_count] = count
        self.builder.step_kinds[self.step_count] = kind
        self.step_count += 1
        if self.step_count > STEP_CAPACITY - 260:
            self.step_count = self.builder.apply_steps(self.step_count)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read_row(self) -> cython.int:
        buffer: LineBuffer = self.buffer
        data: bytes = buffer.data
        start: cython.Py_ssize_t = buffer.pos
        if self.indent != self.confirmed_indent:
            self.record_indent()
        self.add_step(self.pending_rows, NEXT_ROW)
        while self.has_counts and self.read_counted_cells():
            pass
        while self.alphabet[data[buffer.pos]] < 2:
            self.read_cells()
        end: cython.Py_ssize_t = buffer.pos
        is_same_length: cython.bint = not self.row_count or self.row_length == end - start
        self.row_length = end - start if is_same_length else -1
        self.row_count, self.pending_rows = self.row_count + 1, 1
        while data[buffer.pos] in b" \t":
            buffer.pos += 1
        if data[buffer.pos] != ord("\n"):
            raise buffer.make_character_error(end, "in a row of cells")
        buffer.pos += 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read_cells(self) -> cython.int:
        """Read up to 256 cells, with no branch that depends on their states."""
        builder: Builder = self.builder
        data: bytes = self.buffer.data
        alphabet: bytes = self.alphabet
        offset: cython.Py_ssize_t = self.buffer.pos
        end: cython.Py_ssize_t = offset + 256
        step: cython.Py_ssize_t = self.step_count
        state: cython.int = alphabet[data[offset]]
        previous_state: cython.int = state
        # Store the last offset of each run, and then convert those to lengths.
        while offset < end and state < 2:
            step += state ^ previous_state
            builder.step_counts[step] = offset
            offset += 1
            previous_state, state = state, alphabet[data[offset]]
        end, state = self.buffer.pos - 1, alphabet[data[self.buffer.pos]]
        i: cython.Py_ssize_t
        for i in range(self.step_count, step + 1):
            builder.step_counts[i], end = builder.step_counts[i] - end, builder.step_counts[i]
            builder.step_kinds[i], state = state, state ^ 1
        self.buffer.pos, self.step_count = offset, step
        return self.add_step(builder.step_counts[step], previous_state)

    @cython.cfunc
    @cython.exceptval(-1)
    def read_counted_cells(self) -> cython.bint:
        """As `read_cells`, with run counts. Return True if the row may continue."""
        builder: Builder = self.builder
        data: bytes = self.buffer.data
        alphabet: bytes = self.alphabet
        offset: cython.Py_ssize_t = self.buffer.pos
        step: cython.Py_ssize_t = self.step_count
        count: cython.longlong = 0
        max_count: cython.longlong = 0x666666666666665  # one more digit stays below 2^62
        while step < STEP_CAPACITY - 12:
            state: cython.int = alphabet[data[offset]]
            digit: cython.int = (data[offset] - ord("0")) & 255
            # A count never starts with 0, which is more likely a mistyped O.
            is_digit: cython.longlong = (digit < 10) & ((count | digit) != 0)
            if state - is_digit > 1:
                break
            if count * is_digit > max_count:
                raise make_coordinate_limit_error()
            builder.step_counts[step], builder.step_kinds[step] = count + (count == 0), state
            step += 1 - is_digit
            count = 10 * (count & -is_digit) + (digit & -is_digit)
            offset += 1
        self.buffer.pos, self.step_count = offset, builder.apply_steps(step)
        if count:
            raise self.buffer.make_error("expected '.' or 'O' after a run count", offset - 1)
        return step == STEP_CAPACITY - 12


def _parse_cursor_move(buffer: LineBuffer) -> tuple[int, int] | None:
    """dblife moves its cursor to the grid's top left with vi's keys, as in `5k100h@!`."""
    match = re.compile(rb"((?:\d{0,18}[hjkl])*)@!?[ \t]*\n").match(buffer.data, buffer.pos)
    if match is None:
        return None
    buffer.pos = match.end()
    distances = dict.fromkeys([b"h", b"j", b"k", b"l"], 0)
    for count, key in re.findall(rb"(\d*)(\D)", match[1]):
        distances[key] += int(count or 1)
    return distances[b"l"] - distances[b"h"], distances[b"j"] - distances[b"k"]
