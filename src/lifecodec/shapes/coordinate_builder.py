# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Build runs from unordered cells, such as coordinate lists and blocks."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.errors import Error
from lifecodec.limits import DEFAULT_LIMITS, MAX_EXTENT, Limits, make_coordinate_limit_error
from lifecodec.shapes.runs import Builder, Runs


@cython.boundscheck(True)
def build_from_table(table: array[int], limits: Limits = DEFAULT_LIMITS) -> tuple[Runs, int, int]:
    """Build from a flat int64 array of x, y, length, state. Return the runs and their position.

    Runs of the same state may overlap. A cell with two different states is an error.
    """
    view: cython.longlong[::1] = table
    if not _is_sorted(view):
        view = _radix_sort(table)
    builder: Builder = Builder(limits)
    previous_end: cython.longlong = -MAX_EXTENT
    previous_y: cython.longlong = 0
    previous_state: cython.longlong = 0
    i: cython.Py_ssize_t
    for i in range(0, len(view), 4):
        x: cython.longlong = view[i]
        y: cython.longlong = view[i + 1]
        state: cython.longlong = view[i + 3]
        if not (-MAX_EXTENT <= x <= MAX_EXTENT and 0 <= view[i + 2] <= MAX_EXTENT):
            raise make_coordinate_limit_error()
        if not 0 <= state <= 255:
            raise Error(f"state must be from 0 to 255, got {state}")
        end: cython.longlong = x + view[i + 2]
        if state == 0:
            continue
        if y == previous_y and x < previous_end:
            if state != previous_state:
                raise Error(f"the cell at ({x}, {y}) has two states, {previous_state} and {state}")
            x = previous_end
        if end > x:
            builder.add_run(x, y, end - x, state)
            previous_end, previous_y, previous_state = end, y, state
    return builder.finish(), builder.left, builder.top


@cython.cfunc
@cython.boundscheck(True)
def _is_sorted(view: cython.longlong[::1]) -> cython.bint:
    i: cython.Py_ssize_t
    for i in range(4, len(view), 4):
        if view[i + 1] < view[i - 3] or (view[i + 1] == view[i - 3] and view[i] < view[i - 4]):
            return False
    return True


@cython.cfunc
def _radix_sort(table: array[int]) -> cython.longlong[::1]:
    """Return `table` in row-major order. Importing NumPy would take longer than this sort."""
    source: cython.longlong[::1] = table[:]
    target: cython.longlong[::1] = table[:]
    offsets: cython.longlong[::1] = allocate_array("q", 2049)
    size: cython.Py_ssize_t = len(source)
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    axis: cython.Py_ssize_t
    for axis in range(2):
        min_key: cython.longlong = MAX_EXTENT
        max_key: cython.longlong = -MAX_EXTENT
        for i in range(axis, size, 4):
            min_key, max_key = min(min_key, source[i]), max(max_key, source[i])
        if min_key < -MAX_EXTENT or max_key > MAX_EXTENT:
            raise make_coordinate_limit_error()
        shift: cython.int = 0
        while shift < 63 and (max_key - min_key) >> shift:
            for j in range(2049):
                offsets[j] = 0
            for i in range(axis, size, 4):
                offsets[((source[i] - min_key) >> shift & 2047) + 1] += 4
            for j in range(2048):
                offsets[j + 1] += offsets[j]
            for i in range(0, size, 4):
                digit: cython.longlong = (source[i + axis] - min_key) >> shift & 2047
                for j in range(4):
                    target[offsets[digit] + j] = source[i + j]
                offsets[digit] += 4
            source, target = target, source
            shift += 11
    return source


class UnsortedWords:
    """Two-state cells, as 64-bit words of horizontally adjacent cells.

    Block and coordinate formats use few bytes per run, so sorting runs would cost several times
    as much as parsing them. Word i is `bits[i]`, with the leftmost cell in bit 0. Its major and
    minor sort keys are `keys[2 * i]` and `keys[2 * i + 1]`.
    """

    def __init__(self, capacity: int = 64) -> None:
        self.keys = self._key_array = allocate_array("q", 2 * capacity)
        self.bits = self._bit_array = allocate_array("Q", capacity)
        self.count = self._descent_count = 0

    def add_word(
        self, major_key: cython.longlong, minor_key: cython.longlong, bits: cython.ulonglong
    ) -> cython.int:
        i: cython.Py_ssize_t = self.count
        if not bits:
            return 0
        if i:
            if major_key == self.keys[2 * i - 2] and minor_key == self.keys[2 * i - 1]:
                self.bits[i - 1] |= bits
                return 0
            self._descent_count += _is_key_less(
                major_key, minor_key, self.keys[2 * i - 2], self.keys[2 * i - 1]
            )
            if i == len(self.bits):
                self._grow_arrays(min(i, 4096))
        self.keys[2 * i], self.keys[2 * i + 1], self.bits[i] = major_key, minor_key, bits
        self.count += 1
        return 0

    def sort(self) -> cython.void:
        if self._descent_count > 256 + self.count // 4:
            self._bucket_sort()
        if self._descent_count:
            _merge_sort(self, UnsortedWords(), 0, self.count)
        self._descent_count = 0

    def build(self, builder: Builder) -> Runs:
        """Return the cells as runs. The keys must be y and x // 64. Words may overlap."""
        self.sort()
        i: cython.Py_ssize_t = 0
        while i < self.count:
            y: cython.longlong = self.keys[2 * i]
            column: cython.longlong = self.keys[2 * i + 1]
            bits: cython.ulonglong = 0
            while i < self.count and self.keys[2 * i] == y and self.keys[2 * i + 1] == column:
                bits |= self.bits[i]
                i += 1
            builder.add_bits(64 * column, y, bits)
        return builder.finish()

    @cython.boundscheck(True)
    def _bucket_sort(self) -> cython.void:
        """Presort shuffled words by the high bits of the major key, in one distribution pass."""
        min_key: cython.longlong = self.keys[0]
        max_key: cython.longlong = min_key
        i: cython.Py_ssize_t
        for i in range(self.count):
            min_key, max_key = min(min_key, self.keys[2 * i]), max(max_key, self.keys[2 * i])
        shift: cython.int = 0
        while max_key >> shift > (min_key >> shift) + self.count:
            shift += 1
        min_key >>= shift
        offsets: cython.longlong[::1] = allocate_array("q", (max_key >> shift) - min_key + 2)
        for i in range(self.count):
            offsets[(self.keys[2 * i] >> shift) - min_key + 1] += 1
        for i in range(1, len(offsets)):
            offsets[i] += offsets[i - 1]
        target: UnsortedWords = UnsortedWords(self.count)
        for i in range(self.count):
            bucket: cython.longlong = (self.keys[2 * i] >> shift) - min_key
            _copy_word(self, i, target, offsets[bucket])
            offsets[bucket] += 1
        self.keys = self._key_array = target._key_array
        self.bits = self._bit_array = target._bit_array

    def _grow_arrays(self, word_count: cython.Py_ssize_t) -> cython.void:
        """Append zeros in place, which avoids the page faults of copying a large array."""
        self.keys, self.bits = allocate_array("q", 1), allocate_array("Q", 1)  # release the views
        self._key_array.frombytes(bytes(16 * word_count))
        self._bit_array.frombytes(bytes(8 * word_count))
        self.keys, self.bits = self._key_array, self._bit_array


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_key_less(
    major_a: cython.longlong,
    minor_a: cython.longlong,
    major_b: cython.longlong,
    minor_b: cython.longlong,
) -> cython.bint:
    return (major_a < major_b) | ((major_a == major_b) & (minor_a < minor_b))


@cython.cfunc
def _merge_sort(
    words: UnsortedWords, buffer: UnsortedWords, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.int:
    """Sort `words[start:end]` adaptively. In block formats, few words are out of order."""
    i: cython.Py_ssize_t = start + 1
    while i < end and not _is_word_less(words, i, words, i - 1):
        i += 1
    if i >= end:
        return 0
    middle: cython.Py_ssize_t = max(i, (start + end) >> 1)
    if middle > i:
        _merge_sort(words, buffer, start, middle)
    _merge_sort(words, buffer, middle, end)
    i = middle
    while i > start and _is_word_less(words, middle, words, i - 1):
        i -= 1
    buffer_size: cython.Py_ssize_t = middle - i
    if len(buffer.bits) < buffer_size:
        buffer._grow_arrays(buffer_size)
    j: cython.Py_ssize_t
    for j in range(buffer_size):
        _copy_word(words, i + j, buffer, j)
    j = 0
    while j < buffer_size and middle < end:
        # Selecting with a mask avoids a branch that shuffled coordinates make unpredictable.
        is_less: cython.longlong = _is_word_less(words, middle, buffer, j)
        major_key: cython.longlong = buffer.keys[2 * j]
        minor_key: cython.longlong = buffer.keys[2 * j + 1]
        words.keys[2 * i] = major_key ^ (major_key ^ words.keys[2 * middle]) & -is_less
        words.keys[2 * i + 1] = minor_key ^ (minor_key ^ words.keys[2 * middle + 1]) & -is_less
        words.bits[i] = buffer.bits[j] ^ (buffer.bits[j] ^ words.bits[middle]) & -is_less
        middle += is_less
        j += 1 - is_less
        i += 1
    k: cython.Py_ssize_t
    for k in range(j, buffer_size):
        _copy_word(buffer, k, words, i + k - j)
    return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_word_less(
    a: UnsortedWords, i: cython.Py_ssize_t, b: UnsortedWords, j: cython.Py_ssize_t
) -> cython.bint:
    return _is_key_less(a.keys[2 * i], a.keys[2 * i + 1], b.keys[2 * j], b.keys[2 * j + 1])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _copy_word(
    source: UnsortedWords, i: cython.Py_ssize_t, target: UnsortedWords, j: cython.Py_ssize_t
) -> cython.void:
    target.keys[2 * j], target.keys[2 * j + 1] = source.keys[2 * i], source.keys[2 * i + 1]
    target.bits[j] = source.bits[i]
