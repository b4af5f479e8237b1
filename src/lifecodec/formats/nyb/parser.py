"""Parse nybble RLE in any variant: find the header and the body, and unpack the symbols."""

import re
from collections.abc import Iterator
from typing import Any

import cython

from lifecodec import limits
from lifecodec.detection.strings import NYB_BINARY, NYB_HEADERLESS_BINARY
from lifecodec.errors import Error, ParseError, TruncatedError
from lifecodec.formats.line_lists import parse_lines
from lifecodec.formats.nyb.symbol_decoder import ROW_END, SymbolDecoder
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Builder, Runs
from lifecodec.text.comment_fields import unescape_rule
from lifecodec.text.line_buffer import LineBuffer, make_buffer
from lifecodec.text.regex import any_of, compile_regex

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record
    from lifecodec.formats.trailer import parse_trailer

# The value of each character, or 255 if it is not in the alphabet.
_HEX_VALUES = cython.declare(cython.uchar[256], [255] * 256)
_BASE64_VALUES = cython.declare(cython.uchar[256], [255] * 256)
for _value, _characters in enumerate([*"0123456789", "aA", "bB", "cCoO", "dD", "eE", "fF"]):
    for _character in _characters:
        _HEX_VALUES[ord(_character)] = _value
_HEX_VALUES[ord("$")] = ROW_END
# The bits that each of two base64 characters contributes to three symbols, one byte per symbol.
# The highest bit is set for an invalid character.
_FIRST_CHARACTER_BITS = cython.declare(cython.ulonglong[256], [1 << 31] * 256)
_SECOND_CHARACTER_BITS = cython.declare(cython.ulonglong[256], [1 << 31] * 256)
_ALPHANUMERICS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
for _value, _code in [*enumerate(_ALPHANUMERICS + b"+/"), *enumerate(b"-_", 62)]:
    _BASE64_VALUES[_code] = _value
    _FIRST_CHARACTER_BITS[_code] = _value >> 2 | (_value & 3) << 10
    _SECOND_CHARACTER_BITS[_code] = _value >> 4 << 8 | (_value & 15) << 16

# Each variant's value is its number of bits per byte.
_HEX = cython.declare(cython.int, 4)
_BASE64 = cython.declare(cython.int, 6)
_BINARY = cython.declare(cython.int, 8)

_MIN_WRAP_WIDTH = 60
_BINARY_START = any_of(NYB_BINARY, NYB_HEADERLESS_BINARY)
_LINE_AND_CONTINUATION = rb"(.*)\n\s*+((?!lp[123]|x[spq]\d)[\w+/=-]++(?: *[(!\n]))?"


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    reader: _NybbleReader = _NybbleReader()
    # If the window has text, detection has excluded the binary variant.
    if not buffer.data and compile_regex(_BINARY_START).match(buffer.head):
        return _parse_binary(buffer, context, reader)
    return parse_lines(buffer, context, reader.parse_line)


def _parse_binary(buffer: LineBuffer, context: ParseContext, reader: _NybbleReader) -> ParserEvents:
    yield make_record(reader.read_binary(b"".join(buffer.iter_raw_chunks()), context), 1)


@cython.final
@cython.cclass
class _NybbleReader:
    decoder: SymbolDecoder
    width: cython.longlong
    height: cython.longlong
    rule: str | None
    # The last rule field and its value, since a collection rarely changes it.
    cached_rule_field: bytes
    cached_rule: str | None
    symbol_count: cython.Py_ssize_t
    # The base64 bits that do not yet form a symbol.
    pending_bit_count: cython.int
    pending_bits: cython.uint
    has_headers: cython.bint
    # The error from reading the current line as a continuation of the previous pattern.
    continuation_error: Any

    def __init__(self) -> None:
        self.decoder = SymbolDecoder()
        self.cached_rule_field, self.cached_rule = b"", None
        self.has_headers, self.continuation_error = False, None

    def parse_line(
        self, buffer: LineBuffer, context: ParseContext, is_in_segment: cython.bint
    ) -> Pattern | None:
        # Among lines with headers, one without is rarely a pattern of this format.
        if _find_header_end(buffer.data, buffer.pos) == buffer.pos:
            if self.has_headers:
                previous_error, self.continuation_error = self.continuation_error, None
                if previous_error or b"!" in buffer.get_previous_line():
                    message = "this line has no header; it may continue the comment above"
                    raise previous_error or buffer.make_error(message)
                if not is_in_segment:
                    return None
            return self.read_text(buffer, context, False)
        self.has_headers, self.continuation_error = True, None
        start: cython.longlong = buffer.window_start + buffer.pos
        try:
            return self.read_text(buffer, context, True)
        except Error as error:
            # The error may be in the next line, which then is not a continuation.
            buffer.pos = start - buffer.window_start
            match: Any = re.compile(_LINE_AND_CONTINUATION).match(buffer.data, buffer.pos)
            if len(match[1]) >= _MIN_WRAP_WIDTH and match[2]:
                raise
            try:
                pattern = self.read_text(buffer, context, False)
            except Error:
                raise error from None
            self.continuation_error = error
            return pattern

    @cython.cfunc
    def read_text(
        self, buffer: LineBuffer, context: ParseContext, may_wrap: cython.bint
    ) -> Pattern:
        builder: Builder = context.reset_builder()
        # Threads decode this many symbols. All but `decoded_count % 6` are not unpacked again.
        decoded_count: cython.Py_ssize_t = 0
        while True:
            data: bytes = buffer.data
            start: cython.Py_ssize_t = self.read_header(data, buffer.pos)
            first_offset: cython.Py_ssize_t = min(_skip_line_break(data, start), len(data) - 1)
            variant: cython.int = _HEX if data[first_offset] in b"bcofBCOF" else _BASE64
            if not decoded_count and buffer.is_at_long_line():
                decoded_count = self.decode_in_threads(data, start, variant, builder)
            offset: cython.Py_ssize_t = start + decoded_count // 6 * (24 // variant)
            end: cython.Py_ssize_t = self.unpack_lines(data, offset, variant, may_wrap)
            # The next line may continue the body, so it must be in the window.
            if _skip_line_break(data, end) < len(data) or not buffer.extend_window():
                break
        if data[end] not in b" \t\n!(":
            variant_name = "base64" if variant == _BASE64 else "hexadecimal"
            raise buffer.make_character_error(end, f"in a {variant_name} body")
        try:
            runs: Runs = self.build_runs(decoded_count % 6, builder)
            if self.pending_bits:
                raise TruncatedError("the padding bits are not zero; the text may be truncated")
        except Error as error:
            index = self.decoder.error_index * 4 // variant
            raise buffer.attach_position(error, _find_character(data, offset, end, index)) from None
        # The format's first draft terminates a body with "!".
        buffer.pos = end + (data[end] == ord("!") and data[end + 1] in b" \t\n(")
        return parse_trailer(buffer, runs, (builder.left, builder.top), self.rule)

    def read_binary(self, data: bytes, context: ParseContext) -> Pattern:
        header_start: cython.Py_ssize_t = data.find(b"\n") + 1 if data[0] in b" (!" else 0
        start: cython.Py_ssize_t = self.read_header(data, header_start)
        builder: Builder = context.reset_builder()
        decoded_count: cython.Py_ssize_t = 0
        if len(data) > limits.PIECE_SIZE:
            decoded_count = self.decode_in_threads(data, start, _BINARY, builder)
        start += decoded_count // 6 * 3
        self.start_unpacking(len(data) - start, _BINARY)
        self.unpack(data, start, len(data), _BINARY)
        try:
            runs: Runs = self.build_runs(decoded_count % 6, builder)
        except Error as error:
            column = start - header_start + self.decoder.error_index // 2 + 1
            raise error.attach_location(None, 1 + (header_start > 0), column) from None
        trailer: LineBuffer = make_buffer(data[:header_start] or b"\n")
        trailer.has_data()
        return parse_trailer(trailer, runs, (builder.left, builder.top), self.rule)

    def decode_in_threads(self, data: bytes, start: int, variant: int, builder: Builder) -> int:
        """Decode the leading rows of the body at `start`, and return their symbol count."""
        from lifecodec.formats.nyb.pieces import decode_leading_rows  # noqa: PLC0415

        return decode_leading_rows(self.iter_symbol_blocks(data, start, variant), builder)

    def iter_symbol_blocks(
        self, data: bytes, offset: cython.Py_ssize_t, variant: cython.int
    ) -> Iterator[bytes]:
        """Unpack the body at `offset` up to its first line break, a block at a time."""
        block_size: cython.Py_ssize_t = limits.PIECE_SIZE // 6 * (24 // variant)
        end: cython.Py_ssize_t = offset
        while offset == end < len(data):
            end = min(offset + block_size, len(data))
            self.start_unpacking(block_size, variant)
            with cython.nogil:
                offset = self.unpack(data, offset, end, variant)
            yield bytes(self.decoder.symbols[: self.symbol_count])

    @cython.cfunc
    @cython.exceptval(-1)
    def read_header(self, data: bytes, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Read the header at `start`, if there is one, and return the offset of the body."""
        self.width = self.height = 0
        self.rule = None
        max_size: cython.longlong = 0x7FFFFFFFFFFFFFF  # multiplying it by 10 cannot overflow
        end: cython.Py_ssize_t = _find_header_end(data, start)
        offset: cython.Py_ssize_t = start + 1
        if end == start:
            return start
        while data[offset] != ord("y"):
            self.width = min(self.width, max_size) * 10 + data[offset] - ord("0")
            offset += 1
        offset += 1
        while data[offset] not in b"r/":
            self.height = min(self.height, max_size) * 10 + data[offset] - ord("0")
            offset += 1
        if offset < end - 1:
            rule_field: bytes = data[offset:end]
            if rule_field != self.cached_rule_field:
                self.cached_rule_field = rule_field
                self.cached_rule = unescape_rule(rule_field[1:-1].decode("utf-8", "replace"))
            self.rule = self.cached_rule
        return end

    @cython.cfunc
    @cython.exceptval(-1)
    def unpack_lines(
        self, data: bytes, offset: cython.Py_ssize_t, variant: cython.int, may_wrap: cython.bint
    ) -> cython.Py_ssize_t:
        """Unpack a body and its continuation lines, and return its end."""
        self.start_unpacking(len(data) - offset, variant)
        while True:
            offset = self.unpack(data, offset, len(data), variant)
            while variant == _BASE64 and data[offset] == ord("="):
                offset += 1
            next_line: cython.Py_ssize_t = _skip_line_break(data, offset)
            if not may_wrap or next_line in (offset, len(data)) or data[next_line] in b"\n!#":
                return offset
            if _find_header_end(data, next_line) > next_line:
                return offset
            offset = next_line

    @cython.cfunc
    @cython.exceptval(-1)
    def start_unpacking(self, max_size: cython.Py_ssize_t, variant: cython.int) -> cython.int:
        self.decoder.reserve((max_size + 3) // 4 * variant)
        self.symbol_count = self.pending_bit_count = self.pending_bits = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def unpack(
        self, data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t, variant: cython.int
    ) -> cython.Py_ssize_t:
        """Append the symbols of `data[offset:end]`. Return `end` or the first invalid offset."""
        if variant == _HEX:
            return self.unpack_hex(data, offset, end)
        if variant == _BASE64:
            return self.unpack_base64(data, offset, end)
        return self.unpack_binary(data, offset, end)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.initializedcheck(False)
    @cython.boundscheck(False)
    @cython.wraparound(False)
    def unpack_binary(
        self, data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        symbols: cython.uchar[::1] = self.decoder.symbols
        i: cython.Py_ssize_t
        for i in range(end - offset):
            byte: cython.uchar = data[offset + i]
            symbols[2 * i], symbols[2 * i + 1] = byte >> 4, byte & 15
        self.symbol_count = 2 * (end - offset)
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.initializedcheck(False)
    @cython.boundscheck(False)
    @cython.wraparound(False)
    def unpack_hex(
        self, data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        symbols: cython.uchar[::1] = self.decoder.symbols
        count: cython.Py_ssize_t = self.symbol_count
        symbol: cython.uchar
        i: cython.Py_ssize_t
        # The fast path is vectorized, and takes blocks that have only digits and lowercase letters.
        while offset + 64 <= end:
            has_other: cython.uchar = 0
            for i in range(64):
                digit: cython.uchar = data[offset + i] - ord("0") & 255
                letter: cython.uchar = digit - (ord("a") - ord("0")) & 255
                has_other |= (digit > 9) & (letter > 5)
                symbols[count + i] = (digit if digit < 10 else letter + 10) & 15
            if has_other:
                break
            count, offset = count + 64, offset + 64
        while offset < end and (symbol := _HEX_VALUES[data[offset]]) != 255:
            symbols[count] = symbol
            count += 1
            offset += 1
        self.symbol_count = count
        return offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.initializedcheck(False)
    @cython.boundscheck(False)
    @cython.wraparound(False)
    def unpack_base64(
        self, data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        symbols: cython.uchar[::1] = self.decoder.symbols
        count: cython.Py_ssize_t = self.symbol_count
        value: cython.uchar
        # Two characters are three symbols. A line break between them leaves two bits pending.
        if self.pending_bit_count and (value := _BASE64_VALUES[data[offset]]) != 255:
            symbols[count], symbols[count + 1] = self.pending_bits << 2 | value >> 4, value & 15
            self.pending_bits = self.pending_bit_count = 0
            count, offset = count + 2, offset + 1
        invalid_bits: cython.ulonglong = 0x80000080000000
        i: cython.Py_ssize_t
        while offset < end - 3:  # the fast path, for two pairs of characters
            word: cython.ulonglong = _unpack_base64_pair(data, offset + 2)
            word = word << 24 | _unpack_base64_pair(data, offset)
            if word & invalid_bits:
                break
            for i in range(8):  # the last two bytes are written so that this is a single store
                symbols[count + i] = word >> 8 * i & 255
            count, offset = count + 6, offset + 4
        if offset < end - 1 and not (word := _unpack_base64_pair(data, offset)) & invalid_bits:
            for i in range(3):
                symbols[count + i] = word >> 8 * i & 255
            count, offset = count + 3, offset + 2
        if offset < end and (value := _BASE64_VALUES[data[offset]]) != 255:
            symbols[count], self.pending_bits, self.pending_bit_count = value >> 2, value & 3, 2
            count, offset = count + 1, offset + 1
        self.symbol_count = count
        return offset

    @cython.cfunc
    def build_runs(self, start: cython.Py_ssize_t, builder: Builder) -> Runs:
        """Decode the symbols from index `start`, and validate the size against the header."""
        self.decoder.parse(start, self.symbol_count, builder)
        runs: Runs = builder.finish()
        if not (
            _is_valid_size(self.width, builder.left, runs.width, builder.max_x)
            and _is_valid_size(self.height, builder.top, runs.height, builder.y)
        ):
            is_short = runs.width < self.width or runs.height < self.height
            raise (TruncatedError if is_short else ParseError)(
                f"the header declares {self.width} x {self.height}, but the body is {runs.width} x "
                f"{runs.height}; the text may be truncated. If the pattern is complete, correct "
                "the header or set it to x0y0"
            )
        return runs


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _unpack_base64_pair(data: bytes, offset: cython.Py_ssize_t) -> cython.ulonglong:
    first_character: cython.uchar = data[offset]
    second_character: cython.uchar = data[offset + 1]
    return _FIRST_CHARACTER_BITS[first_character] | _SECOND_CHARACTER_BITS[second_character]


@cython.cfunc
def _is_valid_size(
    size: cython.longlong, start: cython.longlong, extent: cython.longlong, end: cython.longlong
) -> cython.bint:
    """Accept a `size` of 0, or the live `extent` with or without the dead margin at either end."""
    return size in (0, extent, start + extent, end, end - start)


@cython.cfunc
def _find_header_end(data: bytes, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the header at `start`, or `start` if there is none."""
    offset: cython.Py_ssize_t = start
    letter: cython.uchar
    for letter in b"xy":
        if data[offset] != letter or not ord("0") <= data[offset + 1] <= ord("9"):
            return start
        offset += 1
        while ord("0") <= data[offset] <= ord("9"):
            offset += 1
    if data[offset] == ord("r"):
        while data[offset] not in b"/ \t\n":
            offset += 1
    return offset + 1 if data[offset] == ord("/") else start


@cython.cfunc
def _skip_line_break(data: bytes, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the first character of the next line, or `start` if text follows on this one."""
    offset: cython.Py_ssize_t = start
    while data[offset] in b" \t":
        offset += 1
    if data[offset] != ord("\n"):
        return start
    offset += 1
    while offset < len(data) and data[offset] in b" \t":
        offset += 1
    return offset


def _find_character(data: bytes, start: int, end: int, index: int) -> int:
    """Return the offset of a body's character number `index`, not counting white space."""
    for line in re.compile(rb"\S+").finditer(data, start, end):
        if index < line.end() - line.start():
            return line.start() + index
        index -= line.end() - line.start()
    return end
