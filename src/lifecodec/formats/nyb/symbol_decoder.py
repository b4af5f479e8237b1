# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Decode the symbols of a nybble RLE body into the steps of a `Builder`."""

import cython

from lifecodec.errors import ParseError, TruncatedError
from lifecodec.shapes.runs import Builder

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.shapes.runs import NEXT_ROW, STEP_CAPACITY

# The symbols 0xA to 0xF are the letters a to f. Two more follow them:
ROW_END = 16  # `$` in the first draft of the format
_SENTINEL = cython.declare(cython.uchar, 17)
_PADDING = cython.declare(cython.Py_ssize_t, 24)  # covers the sentinel and all lookahead

# Indexed by a chunk's first two symbols: byte masks for its tens, hundreds and thousands digits,
# or -1 if it has more digits.
_DIGIT_MASKS = cython.declare(cython.int[576], [0] * 320 + [-1] * 256)
_DIGIT_MASKS[322], _DIGIT_MASKS[323], _DIGIT_MASKS[324] = 0xFF, 0xFFFF, 0xFFFFFF
# The value of a symbol at each decimal position. A non-digit makes the sum negative.
_DIGIT_VALUES = cython.declare(cython.int[128], [-10000] * 128)
for _exponent in range(4):
    for _digit in range(10):
        _DIGIT_VALUES[32 * _exponent + _digit] = _digit * int(10**_exponent)


class SymbolDecoder:
    """Call `reserve`, fill `symbols`, then call `parse`. It sets `error_index` on failure.

    A method that consumes an item takes its symbol index `i`, and returns the index after it.
    """

    def __init__(self) -> None:
        self.symbols = bytearray(256)
        self._step = self._state = 0

    def reserve(self, size: cython.Py_ssize_t) -> cython.void:
        if len(self.symbols) < size + _PADDING:
            self.symbols = bytearray(size + _PADDING)

    def parse(
        self, start: cython.Py_ssize_t, size: cython.Py_ssize_t, builder: Builder
    ) -> cython.int:
        """Decode `symbols[start:size]` into `builder`, whose `y` is then the number of rows."""
        self._builder, self._is_piece = builder, False
        return self._parse_rows(start, size, builder)

    def parse_piece(self, parts: list[memoryview], builder: Builder) -> None:
        """Decode rows that are not the last. Also raise at an item that depends on later rows."""
        self.symbols = bytearray().join([*parts, bytes(_PADDING)])
        size: cython.Py_ssize_t = len(self.symbols) - _PADDING
        self._builder, self._is_piece = builder, True
        with cython.nogil:
            self._parse_rows(0, size, builder)

    def _parse_rows(
        self, i: cython.Py_ssize_t, size: cython.Py_ssize_t, builder: Builder
    ) -> cython.int:
        symbols: cython.uchar[::1] = self.symbols
        # Every item parser stops at the sentinel, so no index leaves the buffer.
        symbols[size] = _SENTINEL
        self._is_size_checked = False
        step: cython.int = 0
        dy: cython.longlong = 0
        in_row: cython.bint = False
        is_sparse: cython.bint = False
        state: cython.int = 0
        j: cython.int
        while i < size:
            if step >= STEP_CAPACITY - 12:
                self.error_index = i
                step = builder.apply_steps(step)
            is_long_number: cython.bint = (symbols[i] == 0xA) & (symbols[i + 1] > 4)
            if in_row and not state and i > 2 and symbols[i] <= 0xA and not is_long_number:
                self._step = step
                i = self._parse_chunk_pairs(i, builder)
                step, state = self._step, self._state
            if in_row and is_sparse and symbols[i] in (0xB, 0xF):
                self._step, self._state = step, state
                i = self._parse_sparse_rows(i, builder)
                step, state = self._step, self._state
            if i == size:
                break
            if step >= STEP_CAPACITY - 12:
                continue
            symbol: cython.uchar = symbols[i]
            if symbol < 10 and in_row:
                builder.step_counts[step], builder.step_kinds[step] = symbol, state
                state ^= 1
                step += 1
                i += 1
            elif symbol == 0xA and in_row:
                i = self._parse_number(i)
                builder.step_counts[step], builder.step_kinds[step] = self._value, state
                is_sparse = self._value >= 10000
                state ^= 1
                step += 1
            elif symbol in (0xB, 0xC):
                builder.step_counts[step], builder.step_kinds[step] = dy, NEXT_ROW
                dy, in_row, state = 1, True, symbol - 0xB
                step += 1
                i += 1
            elif symbol == 0xF:
                i = self._parse_number(i)
                dy += self._value
                in_row = False
            elif symbol > 0xF:
                dy += not in_row
                in_row = False
                i += 1
            elif in_row and symbol == 0xD and 0 < symbols[i + 1] < 10 and symbols[i + 2] < 10:
                # Always write nine steps, because a branch on the count would be mispredicted.
                for j in range(9):
                    builder.step_counts[step + j] = symbols[i + 2]
                    builder.step_kinds[step + j] = state ^ j & 1
                state ^= symbols[i + 1] & 1
                step += symbols[i + 1]
                i += 3
            elif in_row:
                self._step, self._state = step, state
                i = self._parse_repeat(i, size)
                step, state = self._step, self._state
            elif i and not self._is_piece and self._is_zero_padding(i, size):  # after a row skip
                break
            else:
                self._raise_error(i, "'b' or 'c' to start a row")
        self.error_index = size
        builder.step_counts[step], builder.step_kinds[step] = dy, NEXT_ROW
        return builder.apply_steps(step + 1)

    def _is_zero_padding(self, i: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.bint:
        while i < size and self.symbols[i] == 0:
            i += 1
        return i == size

    def _parse_chunk_pairs(self, i: cython.Py_ssize_t, builder: Builder) -> cython.Py_ssize_t:
        """The fast path: a dead chunk of up to four digits, then a live chunk of one digit.

        The digit count of the dead chunk is unpredictable, so it is parsed without a branch.
        """
        self._state = 0
        if self.symbols[i] < 10:
            i = self._parse_digits(i, builder)
            if self._state:
                return i
        step: cython.Py_ssize_t = self._step
        step_limit: cython.Py_ssize_t = STEP_CAPACITY - 12
        while step < step_limit:
            symbol: cython.Py_ssize_t = self.symbols[i]
            digit_count: cython.Py_ssize_t = self.symbols[i + 1]
            end: cython.Py_ssize_t = i + 1 + (9 - symbol >> 8 & digit_count + 1)
            # Digits are read backward from `end`. For a single digit, the last one is `symbol`.
            masks: cython.Py_ssize_t = _DIGIT_MASKS[32 * symbol + digit_count]
            if masks < 0:
                break
            dead_length: cython.longlong = (
                _DIGIT_VALUES[self.symbols[end - 1]]
                + _DIGIT_VALUES[32 + (self.symbols[end - 2] & masks)]
                + _DIGIT_VALUES[64 + (self.symbols[end - 3] & masks >> 8)]
                + _DIGIT_VALUES[96 + (self.symbols[end - 4] & masks >> 16)]
            )
            live_length: cython.Py_ssize_t = self.symbols[end]
            if dead_length < 0 or live_length > 9:
                break
            builder.step_counts[step], builder.step_counts[step + 1] = dead_length, live_length
            builder.step_kinds[step], builder.step_kinds[step + 1] = 0, 1
            step += 2
            i = end + 1
        self._step = step
        return i

    def _parse_digits(self, i: cython.Py_ssize_t, builder: Builder) -> cython.Py_ssize_t:
        """The fast path for a soup: chunks of one digit and their repeats. The first is dead."""
        step: cython.Py_ssize_t = self._step
        step_limit: cython.Py_ssize_t = STEP_CAPACITY - 12
        j: cython.Py_ssize_t
        while step < step_limit:
            symbol: cython.longlong = self.symbols[i]
            next_symbol: cython.longlong = self.symbols[i + 1]
            if symbol < 10:
                builder.step_counts[step], builder.step_counts[step + 1] = symbol, next_symbol
                if next_symbol < 10:
                    step, i = step + 2, i + 2
                    continue
                step, i = step + 1, i + 1
                symbol, next_symbol = next_symbol, self.symbols[i + 1]
            length: cython.longlong = self.symbols[i + 2]
            if symbol != 0xD or not 0 < next_symbol < 10 or length > 9:
                break
            for j in range(10):
                builder.step_counts[step + j] = length
            step, i = step + next_symbol, i + 3
        for j in range(self._step, step, 2):
            builder.step_kinds[j], builder.step_kinds[j + 1] = 0, 1
        self._step, self._state = step, step - self._step & 1
        return i

    def _parse_sparse_rows(self, i: cython.Py_ssize_t, builder: Builder) -> cython.Py_ssize_t:
        """The fast path for rows of a long dead chunk and then digits, with short row skips."""
        step: cython.Py_ssize_t = self._step
        step_limit: cython.Py_ssize_t = STEP_CAPACITY - 15
        next_row: cython.int = NEXT_ROW
        j: cython.Py_ssize_t
        while step < step_limit:
            start: cython.Py_ssize_t = i
            dy: cython.longlong = 1
            if self.symbols[i] == 0xF:
                digit_count: cython.Py_ssize_t = self.symbols[i + 1]
                if not 0 < digit_count < 3:
                    break
                start += 2 + digit_count
                dy += _DIGIT_VALUES[self.symbols[start - 1]]
                dy += _DIGIT_VALUES[32 + self.symbols[i + 2]] * (digit_count - 1)
            digit_count = self.symbols[start + 2]
            if dy < 0 or self.symbols[start] != 0xB or self.symbols[start + 1] != 0xA:
                break
            if not 4 < digit_count < 9:
                break
            end: cython.Py_ssize_t = start + 3 + digit_count
            low: cython.longlong = 0
            high: cython.longlong = 0
            for j in range(4):
                low += _DIGIT_VALUES[32 * j + self.symbols[end - 1 - j]]
            for j in range(4):
                if j < digit_count - 4:
                    high += _DIGIT_VALUES[32 * j + self.symbols[end - 5 - j]]
            length: cython.longlong = self.symbols[end]
            if low | high < 0 or length > 9:
                break
            builder.step_counts[step], builder.step_kinds[step] = dy, next_row
            builder.step_counts[step + 1], builder.step_kinds[step + 1] = 10000 * high + low, 0
            builder.step_counts[step + 2], builder.step_kinds[step + 2] = length, 1
            step, i, self._state = step + 3, end + 1, 0
            if self.symbols[i] < 10 and self.symbols[i + 1] < 10:
                builder.step_counts[step], builder.step_kinds[step] = self.symbols[i], 0
                builder.step_counts[step + 1], builder.step_kinds[step + 1] = self.symbols[i + 1], 1
                step, i = step + 2, i + 2
        self._step = step
        return i

    def _parse_repeat(self, i: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Check the expanded size of a `d` or `e` item, then expand it."""
        self._chunk_count = 0
        end: cython.Py_ssize_t = self._measure_item(i, 1)
        # 30 symbols can expand to 10^13 chunks. Above one unnested repeat, measure the entire body.
        if self._chunk_count > 81 and not self._is_size_checked:
            if self._is_piece:
                self._raise_error(i, "an unnested repeat")
            self._is_size_checked = True
            while end < size:
                if self.symbols[end] == 0xF:
                    end = self._parse_number(end)
                elif self.symbols[end] in (0xB, 0xC) or self.symbols[end] > 0xF:
                    end += 1
                else:
                    end = self._measure_item(end, 1)
            self.error_index = i
            with cython.gil:
                self._builder.limits.check_runs(self._chunk_count / 2)
        return self._expand_item(i)

    def _measure_item(self, i: cython.Py_ssize_t, depth: cython.int) -> cython.Py_ssize_t:
        """Validate an item, and add the number of its chunks to `_chunk_count`."""
        symbol: cython.uchar = self.symbols[i]
        if symbol <= 0xA:
            self._chunk_count += 1
            return i + 1 if symbol < 10 else self._parse_number(i)
        if symbol not in (0xD, 0xE):
            self._raise_error(i, "a chunk inside a 'd' or 'e' item")
        if depth > 32:
            self.error_index = i
            with cython.gil:
                raise ParseError("'d' and 'e' nesting depth 33 exceeds the limit of 32")
        item_count: cython.int = self._parse_count(i + 1)
        _: cython.int
        previous_count: cython.double = self._chunk_count
        i += 2
        if symbol == 0xD:
            self._chunk_count = 0
            i = self._measure_item(i, depth + 1)
            self._chunk_count = previous_count + item_count * self._chunk_count
        else:
            for _ in range(item_count):
                i = self._measure_item(i, depth + 1)
        return i

    def _expand_item(self, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Add the steps of an item that `_measure_item` has validated."""
        symbol: cython.uchar = self.symbols[i]
        end: cython.Py_ssize_t = i + 1
        _: cython.int
        if symbol > 0xA:
            end += 1
            for _ in range(self.symbols[i + 1]):
                end = self._expand_item(i + 2 if symbol == 0xD else end)
            return end
        self._value = symbol
        if symbol == 0xA:
            end = self._parse_number(i)
        if self._step >= STEP_CAPACITY - 1:
            self._step = self._builder.apply_steps(self._step)
        self._builder.step_counts[self._step] = self._value
        self._builder.step_kinds[self._step] = self._state
        self._state ^= 1
        self._step += 1
        return end

    def _parse_number(self, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Parse the number of an `a` or `f` item into `_value`."""
        digit_count: cython.int = self._parse_count(i + 1)
        # An example in the post that defines the format requires a14 to mean 14.
        value: cython.longlong = 1 if digit_count == 1 and self.symbols[i] == 0xA else 0
        j: cython.Py_ssize_t
        for j in range(i + 2, i + 2 + digit_count):
            if self.symbols[j] > 9:
                self._raise_error(j, "a digit")
            value = value * 10 + self.symbols[j]
        self._value = value
        return i + 2 + digit_count

    def _parse_count(self, i: cython.Py_ssize_t) -> cython.int:
        """Return the count after an `a`, `d`, `e` or `f`: the format's "digindicator"."""
        count: cython.uchar = self.symbols[i]
        if not 1 <= count <= 9:
            self._raise_error(i, "a count from 1 to 9")
        return count

    def _raise_error(self, i: cython.Py_ssize_t, expected: str) -> cython.int:
        self.error_index = i
        if self.symbols[i] == _SENTINEL:
            raise TruncatedError("the body ends inside an item; the input may be truncated")
        raise ParseError(f"expected {expected}, got {'0123456789abcdef$'[self.symbols[i]]!r}")
