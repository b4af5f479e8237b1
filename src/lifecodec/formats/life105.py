# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Serialize Life 1.05: blocks of `.` and `*`, each after its coordinates. `xlife.py` parses it."""

import re
from typing import TYPE_CHECKING

import cython

from lifecodec.buffers.sink import ByteSink
from lifecodec.formats.life106 import MAX_BYTES_PER_CELL, check_coordinates
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import LIFE
from lifecodec.shapes.coordinate_builder import UnsortedWords
from lifecodec.shapes.runs import Cursor, Runs
from lifecodec.text.comment_fields import encode_comment_fields
from lifecodec.text.hash_comments import format_comment_lines

if TYPE_CHECKING:
    from lifecodec.shapes.tree import Tree
if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.buffers.bits import count_trailing_zeros

# Indexed by a byte of 8 cells: its 8 characters, and their count up to the last live cell.
_CELL_CHARACTERS = cython.declare(cython.uchar[2048], [0] * 2048)
_BIT_LENGTHS = cython.declare(cython.uchar[256], [0] * 256)
for _byte in range(256):
    _BIT_LENGTHS[_byte] = _byte.bit_length()
    for _bit in range(8):
        _CELL_CHARACTERS[8 * _byte + _bit] = ord(".*"[_byte >> _bit & 1])

_SIZE_HINT = "Life 1.05 grows with the population, so use rle or mc"


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    limits.check_output(pattern.population, _SIZE_HINT)
    check_coordinates(pattern)
    may_exceed_limit = MAX_BYTES_PER_CELL * pattern.population > limits.output
    if may_exceed_limit and not isinstance(pattern._shape, Runs):
        limits.check_output(_compute_min_size(pattern._shape), _SIZE_HINT)
    comments = format_comment_lines("#D", encode_comment_fields(pattern, ("rule", "position")))
    # Older programs accept only the survival/birth notation.
    rule = re.sub(r"^B([0-8]*)/S([0-8]*)$", r"\2/\1", pattern.rule)
    lines = ["#Life 1.05", *comments, "#N" if pattern.rule == LIFE else f"#R {rule}", ""]
    sink: ByteSink = ByteSink(limits)
    sink.write("\n".join(lines).encode())
    _put_blocks(sink, pattern._runs, pattern.position[0], pattern.position[1], 0)
    return sink.getvalue()


def _compute_min_size(tree: Tree) -> int:
    """Bound the output size without expanding `tree`, by serializing each repeated tile once."""
    from lifecodec.shapes.node_counts import find_repeated_tiles

    size = 0
    for tile, count in find_repeated_tiles(tree, 8, 1000):
        sink: ByteSink = ByteSink()
        _put_blocks(sink, tile.expand(), 0, 0, tile.left)
        size += count * len(sink.getvalue())
    return size


@cython.cfunc
def _put_blocks(
    sink: ByteSink, runs: Runs, left: cython.longlong, top: cython.longlong, dx: cython.longlong
) -> cython.int:
    """Split `runs`, translated by `dx`, into bands of 256 rows and columns of 64 cells."""
    cursor: Cursor = Cursor(runs)
    words: UnsortedWords = UnsortedWords()
    full_mask: cython.ulonglong = 0xFFFFFFFFFFFFFFFF
    band_index: cython.longlong = 0
    offset: cython.Py_ssize_t = 0
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            if cursor.ys[i] >> 8 != band_index:
                offset = _put_band(sink, offset, words, left, top)
                band_index = cursor.ys[i] >> 8
            x: cython.longlong = cursor.xs[i] + dx
            end: cython.longlong = x + cursor.lengths[i]
            while x < end:
                length: cython.longlong = min(end - x, 64 - (x & 63))
                words.add_word(x >> 6, cursor.ys[i], full_mask >> (64 - length) << (x & 63))
                x += length
    return sink.flush(_put_band(sink, offset, words, left, top))


@cython.cfunc
def _put_band(
    sink: ByteSink,
    offset: cython.Py_ssize_t,
    words: UnsortedWords,
    left: cython.longlong,
    top: cython.longlong,
) -> cython.Py_ssize_t:
    words.sort()
    start: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    while start < words.count:
        column: cython.longlong = words.keys[2 * start]
        y: cython.longlong = words.keys[2 * start + 1]
        live_mask: cython.ulonglong = words.bits[start]
        end: cython.Py_ssize_t = start + 1
        # A new block header is shorter than 8 or more empty rows.
        while (
            end < words.count
            and words.keys[2 * end] == column
            and words.keys[2 * end + 1] - words.keys[2 * end - 1] <= 8
        ):
            live_mask |= words.bits[end]
            end += 1
        left_margin: cython.int = count_trailing_zeros(live_mask)
        sink.buffer[offset], sink.buffer[offset + 1] = ord("#"), ord("P")
        sink.buffer[offset + 2] = ord(" ")
        offset = sink.put_decimal(offset + 3, left + 64 * column + left_margin)
        sink.buffer[offset] = ord(" ")
        offset = sink.put_decimal(offset + 1, top + y)
        sink.buffer[offset] = ord("\n")
        offset += 1
        for i in range(start, end):
            while y < words.keys[2 * i + 1]:
                offset = _put_row(sink, offset, 0)
                y += 1
            offset = _put_row(sink, offset, words.bits[i] >> left_margin)
            y += 1
            if offset > sink.flush_threshold:
                offset = sink.flush(offset)
        start = end
    words.count = 0
    return offset


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_row(
    sink: ByteSink, offset: cython.Py_ssize_t, bits: cython.ulonglong
) -> cython.Py_ssize_t:
    i: cython.Py_ssize_t
    while True:
        for i in range(8):
            sink.buffer[offset + i] = _CELL_CHARACTERS[8 * (bits & 255) + i]
        if bits < 256:
            break
        offset += 8
        bits >>= 8
    offset += max(_BIT_LENGTHS[bits], 1)  # a blank line would not count as a row
    sink.buffer[offset] = ord("\n")
    return offset + 1
