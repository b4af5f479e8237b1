"""Serialize Life 1.06: the coordinates of one live cell per line. `xlife.py` parses it."""

from typing import TYPE_CHECKING

import cython

from lifecodec.buffers.sink import ByteSink
from lifecodec.limits import MAX_EXTENT, Limits, make_coordinate_limit_error
from lifecodec.pattern import Pattern
from lifecodec.rules import LIFE
from lifecodec.shapes.runs import Cursor, Runs
from lifecodec.text.comment_fields import encode_comment_fields
from lifecodec.text.hash_comments import format_comment_lines

if TYPE_CHECKING:
    from lifecodec.shapes.tree import Tree

MAX_BYTES_PER_CELL = 42  # two signed 64-bit coordinates, a space and a newline
_SIZE_HINT = "Life 1.06 grows with the population, so use rle or mc"


def check_coordinates(pattern: Pattern) -> None:
    """Raise `LimitError` if the parser would reject the absolute coordinates of `pattern`."""
    x, y = pattern.position
    if max(-x, -y, x + pattern.width, y + pattern.height) > MAX_EXTENT - 64:
        raise make_coordinate_limit_error()


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    limits.check_output(4 * pattern.population, _SIZE_HINT)
    check_coordinates(pattern)
    left: cython.longlong = pattern.position[0]
    top: cython.longlong = pattern.position[1]
    # The exact size costs an extra pass, which only a large population needs.
    if MAX_BYTES_PER_CELL * pattern.population > limits.output:
        if isinstance(pattern._shape, Runs):
            limits.check_output(_compute_runs_size(pattern._shape, left, top), _SIZE_HINT)
        else:
            limits.check_output(_compute_tree_size(pattern._shape, pattern.position), _SIZE_HINT)
    cursor: Cursor = Cursor(pattern._runs)
    sink: ByteSink = ByteSink(limits)
    sink.write(b"#Life 1.06\n" + (b"" if pattern.rule == LIFE else _format_rule_lines(pattern)))
    offset: cython.Py_ssize_t = 0
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            x: cython.longlong = left + cursor.xs[i]
            end: cython.longlong = x + cursor.lengths[i]
            while x < end:
                offset = sink.put_decimal(offset, x)
                sink.buffer[offset] = ord(" ")
                offset = sink.put_decimal(offset + 1, top + cursor.ys[i])
                sink.buffer[offset] = ord("\n")
                offset = sink.flush(offset + 1) if offset > sink.flush_threshold else offset + 1
                x += 1
    return sink.getvalue(offset)


def _format_rule_lines(pattern: Pattern) -> bytes:
    definition = encode_comment_fields(pattern.bare(), ("rule", "position"))
    return "\n".join([f"#R {pattern.rule}", *format_comment_lines("#D", definition), ""]).encode()


def _compute_tree_size(tree: Tree, position: tuple[int, int]) -> int:
    """Return the output size. Each power of ten adds one digit to the coordinates beyond it."""
    from lifecodec.shapes.node_counts import count_cells_before

    size = 4 * tree.population
    for axis, (start, extent) in enumerate(zip(position, (tree.width, tree.height), strict=True)):
        size += count_cells_before(tree, axis, -start)
        for exponent in range(1, len(str(max(-start, start + extent)))):
            power = 10 ** cython.cast(object, exponent)
            size += count_cells_before(tree, axis, 1 - power - start)
            size += tree.population - count_cells_before(tree, axis, power - start)
    return size


@cython.cfunc
def _compute_runs_size(runs: Runs, left: cython.longlong, top: cython.longlong) -> cython.double:
    cursor: Cursor = Cursor(runs)
    size: cython.double = 0
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            x: cython.longlong = left + cursor.xs[i]
            y: cython.longlong = top + cursor.ys[i]
            size += _count_characters(x, x + cursor.lengths[i])
            size += (_count_characters(y, y + 1) + 2) * cursor.lengths[i]
    return size


@cython.cfunc
def _count_characters(start: cython.longlong, end: cython.longlong) -> cython.double:
    """Return the total length of the decimal strings of `range(start, end)`."""
    total: cython.double = end - start
    total += max(min(end, 0) - start, 0)
    power: cython.longlong = 1
    while power <= max(-start, end) // 10:
        power *= 10
        total += max(end - max(start, power), 0) + max(min(end, 1 - power) - start, 0)
    return total
