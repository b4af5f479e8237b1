# cython: boundscheck=False, wraparound=False
"""Parse Xlife, Life 1.05 and Life 1.06.

Real files mix `#` lines, blocks of `.` and `*`, and `x y` pairs regardless of their version line,
so one parser accepts all three. Each line's LF stops the loops, so offsets stay in bounds.
"""

import re
from typing import Any

import cython

from lifecodec.errors import Error, TruncatedError
from lifecodec.formats.protocol import ParserEvents, Stop
from lifecodec.formats.records import ParseContext
from lifecodec.limits import MAX_EXTENT, make_coordinate_limit_error
from lifecodec.pattern import Pattern
from lifecodec.rules import UNSTATED_RULE
from lifecodec.shapes.coordinate_builder import UnsortedWords
from lifecodec.shapes.runs import Builder
from lifecodec.text.comment_fields import build_pattern
from lifecodec.text.hash_comments import extract_fields
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import compile_regex
from lifecodec.text.scans import make_alphabet

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record
    from lifecodec.text.scans import is_grid_row

_ALPHABET = cython.declare(bytes, make_alphabet(b".", b"Oo*"))


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    boundary = None
    while not boundary and buffer.has_data():
        line: cython.longlong = buffer.skip_empty_lines()
        reader: _BlockReader = _BlockReader(buffer)
        try:
            while not boundary and reader.read_lines():
                boundary = yield Stop.UNRECOGNIZED_TEXT
                if reader.error is not None:
                    if not boundary:
                        raise reader.error
                elif buffer.data[buffer.pos] == ord("#"):
                    end = boundary.offset if boundary else buffer.find_first_row()
                    if not reader.read_directives(end if boundary else max(end, buffer.pos + 1)):
                        boundary = None
                        break
                elif not boundary:
                    reader.read_row()
            pattern = reader.finish(context.reset_builder())
        except Error as error:
            raise buffer.attach_position(error) from None
        yield make_record(pattern, line)


@cython.final
@cython.cclass
class _BlockReader:
    buffer: LineBuffer
    words: UnsortedWords
    comments: list[str]
    has_version_line: cython.bint
    has_cells: cython.bint
    # The error in the line at `pos`, which applies unless another segment starts there.
    error: Any
    # The position of the next row of a block, and the offset that is added to each pair.
    x: cython.longlong
    y: cython.longlong
    dx: cython.longlong
    dy: cython.longlong

    def __init__(self, buffer: LineBuffer) -> None:
        self.buffer, self.words, self.comments, self.error = buffer, UnsortedWords(), [], None
        self.x = self.y = self.dx = self.dy = 0
        self.has_version_line = self.has_cells = False

    @cython.cfunc
    def finish(self, builder: Builder) -> Pattern:
        runs = self.words.build(builder)
        fields: dict[str, Any] = {"position": (builder.left, builder.top)}
        comments = extract_fields(self.comments, fields)
        fields.setdefault("rule", UNSTATED_RULE)
        return build_pattern(runs, fields["position"], comments, **fields)

    @cython.cfunc
    @cython.exceptval(-1)
    def read_lines(self) -> cython.bint:
        """Return True at text that may start another segment, or False at the pattern's end."""
        buffer: LineBuffer = self.buffer
        pair_start: cython.Py_ssize_t = -1
        try:
            while buffer.pos < len(buffer.data) or buffer.has_data():
                character: cython.uchar = buffer.data[buffer.pos]
                if ord("0") <= character <= ord("9") or character in b"-+":
                    pair_start = buffer.pos
                    self.read_pair()
                    pair_start, self.has_cells = -1, True
                elif _ALPHABET[character] < 2:
                    if not is_grid_row(buffer.data, buffer.pos, _ALPHABET, False):
                        return True
                    self.read_row()
                elif character in b" \t\n":
                    buffer.pos += 1
                elif character != ord("#"):
                    pair_start = buffer.pos
                    context = "where a row or a pair of coordinates should start"
                    raise buffer.make_character_error(buffer.pos, context)
                elif self.read_block_position():
                    pass
                elif self.has_cells:
                    end: cython.Py_ssize_t = buffer.find_first_row()
                    if not compile_regex(r"[-+.*\d \t]*+\n|\Z").match(buffer.data, end):
                        return True
                    if not self.read_directives(end):
                        break
                elif not self.read_directive():
                    break
        except Error as error:
            if pair_start < 0:
                raise
            self.error, buffer.pos = buffer.attach_position(error), pair_start
            return True
        return False

    @cython.cfunc
    @cython.exceptval(-1)
    def read_row(self) -> cython.int:
        data: bytes = self.buffer.data
        alphabet: bytes = _ALPHABET
        offset: cython.Py_ssize_t = self.buffer.pos
        column: cython.longlong = self.x >> 6
        bit_index: cython.int = self.x & 63
        while alphabet[data[offset]] < 2:
            bits: cython.ulonglong = 0
            while bit_index < 64:
                state: cython.ulonglong = alphabet[data[offset]]
                if state > 1:
                    break
                bits |= state << bit_index
                bit_index += 1
                offset += 1
            self.words.add_word(self.y, column, bits)
            column, bit_index = column + 1, 0
        self.y, self.has_cells, self.buffer.pos = self.y + 1, True, offset
        return self.read_line_end("in a row of cells")

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def read_pair(self) -> cython.int:
        x: cython.longlong = self.read_integer() + self.dx
        self.read_separator()
        y: cython.longlong = self.read_integer() + self.dy
        self.read_line_end("after a pair of coordinates")
        self.words.add_word(y, x >> 6, cython.cast(cython.ulonglong, 1) << (x & 63))
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read_block_position(self) -> cython.bint:
        """Read a `#P x y` line, or return False if the line is not one."""
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos + 2
        if data[offset - 1] not in b"Pp":
            return False
        while data[offset] in b" \t":
            offset += 1
        if data[offset] not in b"\n-+0123456789":
            return False
        self.buffer.pos = offset
        # With no coordinates, Golly continues below the previous block.
        if data[offset] != ord("\n"):
            self.x = self.read_integer()
            self.read_separator()
            self.y = self.read_integer()
        self.read_line_end("after the position of a block")
        return True

    @cython.cfunc
    @cython.exceptval(-1)
    def read_directives(self, end: cython.Py_ssize_t) -> cython.bint:
        """Read the `#` lines before `end`. Return False if one starts the next pattern."""
        buffer: LineBuffer = self.buffer
        while buffer.pos < end:
            if buffer.data[buffer.pos] == ord("!"):
                raise buffer.make_character_error(buffer.pos, "at the start of a line")
            if buffer.data[buffer.pos] != ord("#"):
                buffer.pos += 1
            elif not (self.read_block_position() or self.read_directive()):
                return False
        return True

    @cython.cfunc
    @cython.exceptval(-1)
    def read_directive(self) -> cython.bint:
        """Read one `#` line, or return False if it starts the next pattern."""
        buffer: LineBuffer = self.buffer
        line: str = buffer.data[buffer.pos : buffer.find_line_end()].decode().rstrip()
        if line[1:2] in ("C", "D"):
            self.comments.append(line)
        elif re.match(r"(?i)#\s*Life\s*1\.0", line):
            if self.has_version_line:
                return False
            self.has_version_line = True
        elif match := re.fullmatch(r"#[RA](?:\s+([-+]?[0-9]{1,18})\s+([-+]?[0-9]{1,18}))?", line):
            self.dx, self.dy = int(match[1] or 0), int(match[2] or 0)
        elif re.fullmatch(r"#I\s+\S+(?:\s+[-+]?\d+)*", line):
            raise buffer.make_error("Xlife's #I includes another pattern, which is not supported")
        else:
            self.comments.append(re.sub(r"^#U(?=\s)", "#R", line))  # Xlife's rule directive
        buffer.readline()
        return True

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1, check=True)
    def read_integer(self) -> cython.longlong:
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos
        is_negative: cython.bint = data[offset] == ord("-")
        offset += is_negative | (data[offset] == ord("+"))
        start: cython.Py_ssize_t = offset
        value: cython.longlong = 0
        max_prefix: cython.longlong = 0x666666666666666  # MAX_EXTENT // 10
        while ord("0") <= data[offset] <= ord("9"):
            if value > max_prefix:
                raise make_coordinate_limit_error()
            value = 10 * value + data[offset] - ord("0")
            offset += 1
        if value > MAX_EXTENT:
            raise make_coordinate_limit_error()
        self.buffer.pos = offset
        if offset == start:
            raise self.make_coordinate_error()
        return -value if is_negative else value

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def read_separator(self) -> cython.int:
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos
        while data[offset] in b" \t,":
            offset += 1
        if offset == self.buffer.pos:
            raise self.make_coordinate_error()
        self.buffer.pos = offset
        return 0

    def make_coordinate_error(self) -> Error:
        if self.buffer.data[self.buffer.pos] == ord("\n"):
            return TruncatedError("expected two coordinates, x and y; the line may be truncated")
        return self.buffer.make_character_error(self.buffer.pos, "in a pair of coordinates")

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def read_line_end(self, context: str) -> cython.int:
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos
        while data[offset] in b" \t":
            offset += 1
        if data[offset] != ord("\n"):
            raise self.buffer.make_character_error(offset, context)
        self.buffer.pos = offset + 1
        return 0
