"""Parse apgcodes: alone, in lists, in censuses, in apgsearch's logs and in URLs."""

import re
from typing import Any

import cython

from lifecodec.detection.strings import LEADING_COLUMNS, REORDERED_HEADING
from lifecodec.errors import Error, TruncatedError, UnknownFormatError
from lifecodec.formats import apgcode as modules
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.formats.trailer import parse_trailer
from lifecodec.life.census_counts import COUNT_PREFIX, format_count_comment
from lifecodec.pattern import Pattern, fit_into_grid
from lifecodec.rules import UNSTATED_RULE
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.comment_fields import unescape_rule
from lifecodec.text.line_buffer import LineBuffer, make_buffer
from lifecodec.text.regex import compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_pattern

_APGCODE = (
    r"""(?i)(?:["'<] *)?(?:([^\s"']*?)[/=])??x([spq])(\d{1,18})_([0-9a-z]*+)(_[_0-9a-z]*)?"""
    r"""([/&?#][^\s"',;>]*)?(?: *["'>](?![^\s,;:]))?"""
)
_DELIMITER = r"[ \t]*(?:[,;:]|-(?= ))?[ \t]*"
_HEADING = r"""(?i)["' ]*apgcode(?:["',;\s].*)?"""
_LABEL = r"\b(?:(?:yl\d+|xg\d+|ov|zz|methuselah|messless|megasized)_\w+|PATHOLOGICAL|UNIDENTIFIED)"
_LABEL_ROW = rf"""["' ]*([^\s"']+/)?({_LABEL})["']?\s*?([,;\s])(.*[^\s"',;].*)"""
_OTHER_SEGMENT = (
    r"\b(?:lp[123][\w-]{3}|x\d+y\d+\S*/|x[spq]\d+_|x *= *\d)|\$[\dbo$]*!|\[code|```|<code|<pre"
)


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    parser: _RowParser = _RowParser(buffer, context.default_rule)
    try:
        yield from parse_lines(buffer, context, parser.parse_row)
    except UnknownFormatError as error:
        raise parser.label_error or error from None


@cython.final
@cython.cclass
class _RowParser:
    # The rule of the list, and the sample soups of a log. `list_state` is created on demand.
    rule: str
    samples: dict[bytes, bytes]
    list_state: Any
    default_rule: str
    # The headings of the columns before the apgcode, and of all but the apgcode.
    heading_prefix: bytes
    headings: list[str]
    count_index: Any
    # The offset in the input at which the last row ended.
    row_end: cython.longlong
    # For the first row that encodes no cells, in case the input has no other rows.
    label_error: Any

    def __init__(self, buffer: LineBuffer, default_rule: str | None) -> None:
        self.default_rule = default_rule or UNSTATED_RULE
        self.rule, self.samples, self.heading_prefix, self.headings = UNSTATED_RULE, {}, b"", []
        self.list_state = self.count_index = self.label_error = None
        row_offset: cython.Py_ssize_t = buffer.find_first_row()
        self.row_end = buffer.window_start + buffer.pos
        if not buffer.data.startswith(b"x", row_offset):
            heading = compile_regex(REORDERED_HEADING).match(buffer.data, row_offset)
            self.heading_prefix = heading[1] if heading else b""

    def parse_row(self, buffer: LineBuffer, context: ParseContext, _: bool) -> Pattern | str:
        skipped_start: cython.Py_ssize_t = max(0, self.row_end - buffer.window_start)
        if buffer.pos > skipped_start + 3:
            self.get_list_state().read_comments(buffer.data[skipped_start : buffer.pos])
            self.rule = self.list_state.rule
        if self.heading_prefix:
            result = self.parse_reordered_row(buffer, context.reset_builder())
        else:
            result = self.parse_line(buffer, context.reset_builder())
        self.row_end = buffer.window_start + buffer.pos
        return result

    @cython.cfunc
    def get_list_state(self) -> Any:
        if self.list_state is None:
            self.list_state = modules.ListState()
        return self.list_state

    @cython.cfunc
    def parse_reordered_row(self, buffer: LineBuffer, builder: Builder) -> Any:
        """Move the apgcode column, which follows `heading_prefix`, to the front, and parse that."""
        separator = self.heading_prefix[-1:]
        column_regex = rb'(?:"[^"]*"|[^"%b])*%b' % (separator, separator)
        start = buffer.data.rfind(b"\n", 0, buffer.pos) + 1  # a leading tab is an empty column
        columns = re.findall(column_regex, buffer.data[start : buffer.find_line_end()] + separator)
        index = len(re.findall(column_regex, self.heading_prefix))
        line = b"".join([*columns[index : index + 1], *columns[:index], *columns[index + 1 :]])
        row_buffer: LineBuffer = make_buffer(line[:-1] + b"\n")
        row_buffer.has_data()
        try:
            result = self.parse_line(row_buffer, builder)
        except Error as error:
            raise buffer.make_error(error.cause) from None
        buffer.readline()
        return result

    @cython.cfunc
    def parse_line(self, buffer: LineBuffer, builder: Builder) -> Any:
        """Return a pattern, or comments for a line that encodes no cells."""
        start: cython.Py_ssize_t = buffer.pos
        if not self.headings and (pattern := self.parse_plain_row(buffer, builder)) is not None:
            return pattern
        if buffer.data[start] in b",;":
            buffer.pos += 1
            return ""
        if buffer.data[start] == ord("@"):
            if (comments := self.get_list_state().read_section(buffer)) is not None:
                self.rule, self.samples = self.list_state.rule, self.list_state.samples
                return comments
            start = buffer.pos
        if match := compile_regex(_APGCODE).match(buffer.data, start):
            return self.parse_object(buffer, builder, match, start)
        if columns := compile_regex(LEADING_COLUMNS).match(buffer.data, start):
            match = compile_regex(_APGCODE).match(buffer.data, columns.end())
            if match:
                return self.parse_object(buffer, builder, match, start)
        line = buffer.readline().decode().rstrip()
        if row := re.fullmatch(_LABEL_ROW, line):
            return self.parse_label_row(buffer, row, start)
        if re.fullmatch(_HEADING, line):
            self.headings = modules.parse_headings(line)
            self.count_index = modules.find_count_column(self.headings)
        elif line.strip("\"',; \t"):
            raise _make_line_error(buffer, line, start)
        return ""

    @cython.cfunc
    def parse_plain_row(self, buffer: LineBuffer, builder: Builder) -> Any:
        """The fast path for a valid apgcode, alone or with a count. Otherwise return None."""
        data: bytes = buffer.data
        start: cython.Py_ssize_t = buffer.pos
        if data[start] != ord("x") or data[start + 1] not in b"spq":
            return None
        offset: cython.Py_ssize_t = start + 2
        number: cython.longlong = 0
        while ord("0") <= data[offset] <= ord("9") and offset < start + 20:
            number = 10 * number + data[offset] - ord("0")
            offset += 1
        if offset == start + 2 or data[offset] != ord("_"):
            return None
        body_start: cython.Py_ssize_t = offset + 1
        end: cython.Py_ssize_t = body_start
        while ord("0") <= data[end] <= ord("9") or ord("a") <= data[end] <= ord("z"):
            end += 1
        offset = end + (data[end] == ord(" "))
        while ord("0") <= data[offset] <= ord("9"):
            offset += 1
        if data[offset] != ord("\n") or data[end - 1] in b"_y":
            return None
        _decode_strips(data, body_start, end, builder)
        runs: Runs = builder.finish()
        if data[start + 1] == ord("s") and runs.population != number:
            builder.reset()
            return None
        buffer.pos = offset
        comments: tuple[str, ...] = ()
        if offset > end + 1:
            comments = (COUNT_PREFIX + data[end + 1 : offset].decode("ascii"),)
        if self.samples:
            comments += self.pop_samples(data[start:end])
        return make_pattern(runs, (builder.left, builder.top), self.rule, None, None, comments, 0)

    @cython.cfunc
    def pop_samples(self, apgcode: bytes) -> tuple[str, ...]:
        soups: str = cython.cast(bytes, self.samples.pop(apgcode, b"")).decode("ascii").strip()
        return ("Sample soups: " + soups,) if soups else ()

    @cython.cfunc
    def parse_label_row(self, buffer: LineBuffer, row: re.Match[str], start: int) -> str:
        """A census row with a label becomes a comment."""
        prefix, label, separator, text = row.groups()
        label_error = self.label_error or _make_line_error(buffer, row[0], start)
        fields = [text.strip()] if separator == " " else modules.split_fields(text, separator)
        try:
            rule, name, comments = modules.interpret_columns(
                fields, self.headings, self.count_index, prefix and unescape_rule(prefix[:-1])
            )
        except Error as error:
            raise buffer.attach_position(error, start) from None
        counts = [text for text in comments if text.startswith(COUNT_PREFIX)]
        if not counts:
            raise _make_line_error(buffer, row[0], start)
        self.label_error = label_error
        count = counts[0].removeprefix(COUNT_PREFIX)
        lines = [format_count_comment(count, modules.prefix_with_rule(label, rule or self.rule))]
        lines += [f"{label}: {text}" for text in (name, *comments) if text and text != counts[0]]
        if self.samples:
            lines += filter(None, [self.list_state.pop_label_samples(label.encode())])
        return "\n".join(lines)

    @cython.cfunc
    def parse_object(
        self, buffer: LineBuffer, builder: Builder, match: re.Match[bytes], start: cython.Py_ssize_t
    ) -> Pattern:
        """The states of a multi-state apgcode depend on the rule, which may follow it."""
        pattern: Pattern = self.parse_apgcode(buffer, builder, match, start)
        if match[5]:
            layers = []
            for body in (match[4] + match[5]).lower().split(b"_"):
                builder.reset()
                _decode_strips(body, 0, len(body), builder)
                layers.append(Pattern(builder.finish(), (builder.left, builder.top)))
            try:
                cells = modules.combine_layers(layers, pattern._rule or self.default_rule)
            except Error as error:
                raise buffer.attach_position(error, match.start(5)) from None
            if match[2] in b"sS":
                _check_population(buffer, match, cells.population)
            pattern = pattern._with_shape(cells._shape, cells.position)
        return fit_into_grid(pattern) if ":" in pattern._rule else pattern

    @cython.cfunc
    def parse_apgcode(
        self, buffer: LineBuffer, builder: Builder, match: re.Match[bytes], start: cython.Py_ssize_t
    ) -> Pattern:
        """Any text between `start` and `match` is leading columns."""
        runs: Runs = _decode_apgcode(buffer, builder, match)
        position = builder.left, builder.top
        rule = None
        if match[1] or match[6]:
            rule = _extract_rule((match[1] or b"").decode(), (match[6] or b"").decode())
        code_end: cython.Py_ssize_t = buffer.pos
        delimiter = compile_regex(_DELIMITER).match(buffer.data, code_end)
        assert delimiter is not None
        buffer.pos = delimiter.end()
        leading_text = buffer.data[start : match.start()].decode()
        if not leading_text and compile_regex(_APGCODE).match(buffer.data, buffer.pos):
            return Pattern(runs, position, rule or self.rule)._resolve_rule()
        text = buffer.data[buffer.pos : buffer.find_line_end()].decode().strip()
        if not leading_text and text[:1] in "(!" and re.fullmatch(r"(\([^!]*\)\s*)?(!.*)?", text):
            pattern = parse_trailer(buffer, runs, position, rule)
            is_stated = pattern._rule or not self.rule
            return pattern if is_stated else pattern.replace(rule=self.rule)
        if re.search(_OTHER_SEGMENT, text):
            raise buffer.make_error("expected a name after the apgcode, got another pattern")
        try:
            if leading_text or _follows_apgcode(buffer.data, start):
                columns = modules.preserve_columns((leading_text + text).strip(" \t,;"), rule)
            else:
                columns = self.parse_columns(buffer, code_end, delimiter[0], text, rule)
        except Error as error:
            raise buffer.attach_position(error) from None
        buffer.readline()
        rule, name, comments = columns
        if self.samples:
            comments += self.pop_samples(buffer.data[match.start(2) - 1 : match.end(4)])
        return make_pattern(
            runs, position, rule or self.rule, name, None, comments, 0
        )._resolve_rule()

    @cython.cfunc
    def parse_columns(
        self, buffer: LineBuffer, code_end: int, delimiter: bytes, text: str, rule: str | None
    ) -> Any:
        """`text` is the rest of the row after `delimiter`."""
        if separator := compile_regex(r"[,;]|\t(?![ \t]*[,;])").search(delimiter):
            row = buffer.data[code_end + separator.end() : buffer.find_line_end()].decode()
            fields = modules.split_fields(row, separator[0].decode())
            return modules.interpret_columns(fields, self.headings, self.count_index, rule)
        if text[0].isdigit() and re.match(
            r"\d+\s+(?!\d{3}\b)", text
        ):  # a count and a name, or a name such as "4 boats"
            return modules.preserve_columns(text, rule)
        fields = modules.split_fields(text, "\n") if text[0] == '"' else [text]
        return modules.interpret_columns(fields, [], None, rule)


def _make_line_error(buffer: LineBuffer, line: str, start: int) -> Error:
    if label := re.search(_LABEL, line):
        message = f"{label[0]} is a label that encodes no cells; expected an xs, xp or xq apgcode"
        return buffer.make_error(message, start)
    return buffer.make_error("expected an apgcode, such as xq4_153", start)


@cython.cfunc
def _follows_apgcode(data: bytes, offset: cython.Py_ssize_t) -> cython.bint:
    """Return True if the row has another apgcode before `offset`."""
    return data.find(b"_", data.rfind(b"\n", 0, offset) + 1, offset) >= 0


@cython.cfunc
def _decode_apgcode(buffer: LineBuffer, builder: Builder, match: re.Match[bytes]) -> Runs:
    """Validate and decode `match`, and move `pos` past it."""
    data: bytes = buffer.data
    _, kind, _, body, layers, _ = match.groups()
    end: cython.Py_ssize_t = match.end()
    for layer in (body + (layers or b"")).split(b"_"):
        if not layer or (len(layer) - len(layer.rstrip(b"yY"))) % 2:
            offset = match.end(5 if layers else 4)
            raise buffer.attach_position(TruncatedError("the apgcode is truncated"), offset)
    end += data[end] == ord(".") and data[end + 1] in b" \n"  # the end of a sentence
    if data[end] not in b" \t\n,;:":
        raise buffer.make_character_error(end, "in an apgcode")
    _decode_strips(body.lower(), 0, len(body), builder)
    runs: Runs = builder.finish()
    if kind in b"sS" and not layers:
        _check_population(buffer, match, runs.population)
    buffer.pos = end
    return runs


def _check_population(buffer: LineBuffer, match: re.Match[bytes], population: int) -> None:
    if population != int(match[3]):
        raise buffer.make_error(
            f"the apgcode declares population {int(match[3]):,}, but encodes {population:,}; "
            "it may be truncated or mistyped",
            match.start(3),
        )


@cython.cfunc
def _decode_strips(
    body: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t, builder: Builder
) -> cython.void:
    """Read each strip five times, once for each of its rows."""
    y: cython.longlong = 0
    while start < end:
        row: cython.int
        for row in range(5):
            offset: cython.Py_ssize_t = start
            x: cython.longlong = 0
            while offset < end and body[offset] != ord("z"):
                digit: cython.int = _decode_digit(body[offset])
                if digit < 32:
                    if digit >> row & 1:
                        builder.add_run(x, y + row, 1, 1)
                    x += 1
                elif digit < 34:
                    x += digit - 30
                else:
                    offset += 1
                    x += 4 + _decode_digit(body[offset])
                offset += 1
        start, y = offset + 1, y + 5


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _decode_digit(character: cython.uchar) -> cython.int:
    return character - (ord("0") if character <= ord("9") else ord("a") - 10)


def _extract_rule(prefix: str, suffix: str) -> str | None:
    """Accept `b36s23/CODE`, `CODE/b36s23`, `.../object/CODE/b36s23` and `...?rule=b36s23`."""
    if query := re.search(r"[?&]rule=([^&#]+)", prefix + suffix):
        return unescape_rule(query[1])
    path = re.split(r"[?&#]", suffix)[0].strip("/")
    if re.search(r"(?i)://|catagolue|\bobject$|apgcode$", prefix):
        return unescape_rule(path.partition("/")[0])
    return unescape_rule(prefix or path)
