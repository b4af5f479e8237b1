# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The extended Wechsler format of apgcodes: strips of five rows, one character per column."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.engines.cells import CellList
from lifecodec.errors import LimitError

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.buffers.bits import bit_count

# A code grows with the bounding box of a sparse object, and its offsets must fit 32 bits.
_MAX_CODE_LENGTH = cython.declare(cython.int, 50_000_000)
# A gap is the number of empty columns before a cell, or -1 if its column repeats. Indexed by
# gap + 1: the encoded length of the gap and the column, and the two digits that encode the gap.
_GAP_LENGTHS = cython.declare(cython.uchar[41], [0, 1, 2, 2, 2] + [3] * 36)
_GAP_FIRST_DIGITS = cython.declare(cython.uchar[41], [0, 0, 0, 32, 33] + [34] * 36)
_GAP_SECOND_DIGITS = cython.declare(cython.uchar[41], [0] * 5 + list(range(36)))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _measure_gap(gap: cython.int) -> cython.int:
    escape_count: cython.int = (gap - 1) // 39 if cython.unlikely(gap > 39) else 0
    return 2 * escape_count + _GAP_LENGTHS[gap - 39 * escape_count + 1]


def bound_code_length(cells: CellList) -> cython.longlong:
    """Return a lower bound in all eight orientations: a character per occupied column and strip."""
    one: cython.ulonglong = 1
    columns: cython.ulonglong = 0
    rows: cython.ulonglong = 0
    i: cython.Py_ssize_t
    for i in range(cells.population):
        columns |= one << (cells.xs[i] & 63)
        rows |= one << (cells.ys[i] & 63)
    min_count: cython.longlong = (cells.population + 4) // 5
    return min(
        max(min_count, bit_count(columns)) + (cells.height - 1) // 5,
        max(min_count, bit_count(rows)) + (cells.width - 1) // 5,
    )


class WechslerEncoder:
    """Call `reset`, `add_phase` for each phase, and then `get_best_code`.

    The best code is the shortest, with ties broken lexicographically. Until `get_best_code` it is
    stored as digit values, which sort like the characters. `transform` is an index, as defined in
    `shapes.transforms`.
    """

    def __init__(self) -> None:
        if not cython.compiled:
            self._code_lengths = [0] * 8
        self._xs = self._ends = allocate_array("i", 1)
        self._code = self._best_code = bytearray(1)

    def reset(self) -> cython.void:
        self._best_length = 0

    def add_phase(self, cells: CellList) -> cython.int:
        """Write only the shortest of the eight orientations."""
        if self._best_length and bound_code_length(cells) > self._best_length:
            return 0
        self.measure_phase(cells)
        min_length: cython.Py_ssize_t = self._best_length or _MAX_CODE_LENGTH
        i: cython.int
        for i in range(8):
            min_length = min(min_length, self._code_lengths[i])
        for i in range(8):
            if self._code_lengths[i] == min_length:
                self._write_code(cells, i)
        return 0

    def measure_phase(self, cells: CellList) -> cython.int:
        self._cell_count, self._bucket_count = cells.population, max(cells.width, cells.height) + 1
        if 2 * self._cell_count >= len(self._xs):
            self._xs = allocate_array("i", 4 * self._cell_count + 256)
            self._ys = allocate_array("i", 4 * self._cell_count + 256)
        if self._bucket_count >= len(self._ends):
            self._ends = allocate_array("i", 2 * self._bucket_count + 64)
            self._strips = allocate_array("i", 8 * (len(self._ends) // 5 + 1))
        i: cython.int
        for i in range(0, 8, 2):
            if not i & 2:
                self._sort_cells(cells, i)
            self._measure_codes(cells, i)
        return 0

    def get_trimmed_length(self, cells: CellList, transform: cython.int) -> cython.longlong:
        """After `measure_phase`, return the length of `get_trimmed_code`."""
        length: cython.longlong = self._code_lengths[transform]
        strip: cython.Py_ssize_t = ((cells.width if transform & 4 else cells.height) - 1) // 5
        while strip and not self._strips[8 * strip + transform]:
            strip, length = strip - 1, length - 1
        return max(1, length)

    def get_trimmed_code(self, cells: CellList, transform: cython.int) -> str:
        """After `measure_phase`, encode one layer, which need not fill its bounding box."""
        if not cells.population:
            return "0"
        self.reset()
        if self._code_lengths[transform] <= _MAX_CODE_LENGTH:
            self._write_code(cells, transform)
        return self.get_best_code().rstrip("z")

    def get_best_code(self) -> str:
        if not self._best_length:
            raise LimitError(f"apgcode length exceeds the limit of {_MAX_CODE_LENGTH:,} characters")
        i: cython.Py_ssize_t
        for i in range(self._best_length):
            self._best_code[i] += ord("0") + (self._best_code[i] > 9) * (ord("a") - ord("0") - 10)
        return self._best_buffer[: self._best_length].decode("ascii")

    def _sort_cells(self, cells: CellList, transform: cython.int) -> cython.void:
        """Counting-sort by column. Transposed cells are stored after the untransposed ones."""
        i: cython.Py_ssize_t
        for i in range(self._bucket_count):
            self._ends[i] = 0
        self._ends[0] = self._cell_count if transform else 0
        for i in range(self._cell_count):
            self._ends[(cells.ys[i] if transform else cells.xs[i]) + 1] += 1
        for i in range(1, self._bucket_count):
            self._ends[i] += self._ends[i - 1]
        for i in range(self._cell_count):
            x: cython.int = cells.ys[i] if transform else cells.xs[i]
            y: cython.int = cells.xs[i] if transform else cells.ys[i]
            index: cython.int = self._ends[x]
            self._xs[index], self._ys[index], self._ends[x] = x, y, index + 1

    def _measure_codes(self, cells: CellList, transform: cython.int) -> cython.void:
        """Set `_code_lengths[transform]`, and `_strips[8 * s + transform]` to strip s's length.

        Do the same for the mirror image, whose lengths differ only in each strip's leading gap.
        """
        mirror: cython.int = transform + 1
        width: cython.int = cells.height if transform & 4 else cells.width
        bottom: cython.uint = (cells.width if transform & 4 else cells.height) - 1
        start: cython.Py_ssize_t = self._cell_count if transform & 4 else 0
        i: cython.Py_ssize_t
        for i in range(bottom // 5 + 1):
            self._ends[i] = self._strips[8 * i + transform] = self._strips[8 * i + mirror] = 0
        for i in range(start, start + self._cell_count):
            y: cython.uint = bottom - self._ys[i] if transform & 2 else self._ys[i]
            strip: cython.Py_ssize_t = y // 5
            end: cython.int = self._ends[strip]
            length: cython.int = _measure_gap(self._xs[i] - end)
            self._ends[strip] = self._xs[i] + 1
            self._strips[8 * strip + transform] += length
            self._strips[8 * strip + mirror] += length * (end > 0)
        self._code_lengths[transform] = self._code_lengths[mirror] = bottom // 5
        for i in range(bottom // 5 + 1):
            end = self._ends[i]
            self._strips[8 * i + mirror] += _measure_gap(width - end) * (end > 0)
            self._code_lengths[transform] += self._strips[8 * i + transform]
            self._code_lengths[mirror] += self._strips[8 * i + mirror]

    def _write_code(self, cells: CellList, transform: cython.int) -> cython.int:
        """Encode an orientation of minimal length, and store it if it is the best so far."""
        length: cython.Py_ssize_t = self._code_lengths[transform]
        if length + 2 >= len(self._best_code):  # only the first code can exceed the best one
            self._best_buffer = bytearray(2 * length + 256)
            self._best_code = self._best_buffer
            self._code = bytearray(2 * length + 256)
        right: cython.int = (cells.height if transform & 4 else cells.width) - 1
        bottom: cython.uint = (cells.width if transform & 4 else cells.height) - 1
        start: cython.Py_ssize_t = self._cell_count if transform & 4 else 0
        offset: cython.Py_ssize_t = 0
        cell: cython.Py_ssize_t
        y: cython.uint
        i: cython.Py_ssize_t
        if length == self._best_length:  # the first column decides most ties
            first_digit: cython.int = 0
            for i in range(self._cell_count):
                cell = start + (self._cell_count - 1 - i if transform & 1 else i)
                if self._xs[cell] != (right if transform & 1 else 0):
                    break
                y = bottom - self._ys[cell] if transform & 2 else self._ys[cell]
                first_digit |= 1 << min(y, 5) & 31
            if first_digit > self._best_code[0]:
                return 0
        for i in range(length):
            self._code[i] = 0
        # Replace each length in `_strips` with the offset of that strip's next character.
        for i in range(bottom // 5 + 1):
            strip_length: cython.int = self._strips[8 * i + transform]
            self._strips[8 * i + transform], self._ends[i] = offset, 0
            self._code[offset + strip_length] = 35
            offset += strip_length + 1
        for i in range(self._cell_count):
            cell = start + (self._cell_count - 1 - i if transform & 1 else i)
            x: cython.int = right - self._xs[cell] if transform & 1 else self._xs[cell]
            y = bottom - self._ys[cell] if transform & 2 else self._ys[cell]
            strip: cython.Py_ssize_t = y // 5
            gap: cython.int = x - self._ends[strip]
            offset = self._strips[8 * strip + transform]
            while gap > 39:
                self._code[offset], self._code[offset + 1] = 34, 35
                offset += 2
                gap -= 39
            # A branch on the gap would be mispredicted, so a digit that it lacks is ORed as 0.
            self._code[offset] |= _GAP_FIRST_DIGITS[gap + 1]
            self._code[offset + 1] |= _GAP_SECOND_DIGITS[gap + 1]
            offset += _GAP_LENGTHS[gap + 1]
            self._code[offset - 1] |= 1 << y % 5
            self._strips[8 * strip + transform], self._ends[strip] = offset, x + 1
        offset = 0
        is_tie: cython.bint = length == self._best_length
        while is_tie and offset < length - 1 and self._code[offset] == self._best_code[offset]:
            offset += 1
        if not is_tie or self._code[offset] < self._best_code[offset]:
            for i in range(offset, length):
                self._best_code[i] = self._code[i]
            self._best_length = length
        return 0
