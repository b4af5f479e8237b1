# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Convert between cells and flat text: RLE without line breaks, or plaintext with `$` for them."""

import cython

from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.limits import Limits, make_coordinate_limit_error
from lifecodec.shapes.runs import Runs

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.sink import ByteSink
    from lifecodec.shapes.runs import Builder

# The symbols of the states, by syntax. Multi-state RLE continues with B to X, then pA to yO.
ALPHABETS = (b"boxyz", b".A", b".O", b".*", b".o")
RLE, MULTISTATE_RLE, FIRST_PLAINTEXT_SYNTAX = range(3)
COORDINATE_LIST, MACROCELL = 5, 6  # the syntaxes of `coordinate_lists` and `macrocell_text`
MAX_COUNT = 2**40


def scan_cells(text: bytes, syntax: int) -> tuple[Runs, int, int, int]:
    """Return the cells, their left and top margins, and the length of the longest row."""
    builder: Builder = Builder()
    alphabet: bytes = ALPHABETS[syntax]
    dead_symbol: cython.uchar = alphabet[0]
    is_rle: cython.bint = syntax == RLE
    is_multistate: cython.bint = syntax == MULTISTATE_RLE
    max_count: cython.longlong = MAX_COUNT
    x: cython.longlong = 0
    y: cython.longlong = 0
    max_x: cython.longlong = 0
    count: cython.longlong = 0
    state_base: cython.int = 0
    symbol: cython.uchar
    for symbol in text:
        if ord("0") <= symbol <= ord("9"):
            count = 10 * count + symbol - ord("0")
        elif is_multistate and ord("p") <= symbol <= ord("y"):
            state_base = 24 * (symbol - ord("o"))
        elif symbol != ord("!"):
            count = max(count, 1)
            if symbol == ord("$"):
                x, y = 0, y + count
            else:
                if symbol != dead_symbol:
                    state: cython.int = state_base + symbol - ord("@") if is_multistate else 1
                    if is_rle and symbol >= ord("x"):
                        state = 2 + symbol - ord("x")
                    builder.add_run(x, y, count, state)
                x += count
                max_x = max(max_x, x)
            count = state_base = 0
        if count + x + y >= max_count:
            raise make_coordinate_limit_error()
    return builder.finish(), builder.left, builder.top, max_x


def render_cells(
    runs: Runs,
    syntax: cython.int,
    left: cython.longlong,
    top: cython.longlong,
    row_width: cython.longlong,
    blank_row_width: cython.longlong,
    max_repeat_count: cython.longlong,
    max_size: int,
) -> bytes:
    """Pad rows to `row_width` with dead cells, and blank plaintext rows to `blank_row_width`.

    A run of up to `max_repeat_count` cells is written as repeated symbols, with no count.
    """
    alphabet: bytes = ALPHABETS[syntax]
    if runs.max_state >= len(alphabet) and syntax != MULTISTATE_RLE:
        raise make_corruption_error()
    sink: ByteSink = ByteSink(Limits(output=max_size))
    offset: cython.Py_ssize_t = 0
    dead_symbol: cython.int = alphabet[0]
    is_plaintext: cython.bint = syntax >= FIRST_PLAINTEXT_SYNTAX
    is_multistate: cython.bint = syntax == MULTISTATE_RLE
    x: cython.longlong = 0
    y: cython.longlong = 0
    i: cython.Py_ssize_t
    for block in runs.iter_blocks():
        table: cython.longlong[::1] = block
        for i in range(0, len(table), 4):
            while y < top + table[i + 1]:
                padding: cython.longlong = row_width - x if x else is_plaintext * blank_row_width
                offset = _put_run(sink, offset, padding, 0, dead_symbol, max_repeat_count)
                row_count: cython.longlong = 1 if is_plaintext else top + table[i + 1] - y
                offset = _put_run(sink, offset, row_count, 0, ord("$"), max_repeat_count)
                x, y = 0, y + row_count
            offset = _put_run(sink, offset, left + table[i] - x, 0, dead_symbol, max_repeat_count)
            state_index: cython.int = table[i + 3] - 1 if is_multistate else 0
            symbol: cython.int = (
                ord("A") + state_index % 24 if is_multistate else alphabet[table[i + 3]]
            )
            offset = _put_run(
                sink, offset, table[i + 2], state_index // 24, symbol, max_repeat_count
            )
            x = left + table[i] + table[i + 2]
    if is_plaintext:
        offset = _put_run(sink, offset, row_width - x, 0, dead_symbol, max_repeat_count)
    else:
        offset = _put_run(sink, offset, 1, 0, ord("!"), 1)
    return sink.getvalue(offset)


@cython.cfunc
def _put_run(
    sink: ByteSink,
    offset: cython.Py_ssize_t,
    count: cython.longlong,
    prefix_index: cython.int,
    symbol: cython.int,
    max_repeat_count: cython.longlong,
) -> cython.Py_ssize_t:
    if count <= max_repeat_count and not prefix_index:
        return sink.put_repeated(offset, count, symbol)
    if offset > sink.flush_threshold:
        offset = sink.flush(offset)
    if count > 1:
        offset = sink.put_decimal(offset, count)
    if prefix_index:
        sink.buffer[offset] = ord("o") + prefix_index
        offset += 1
    sink.buffer[offset] = symbol
    return offset + 1
