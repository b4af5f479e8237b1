# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a soup as independent cells with one probability, and sample a pattern to detect one."""

import cython

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
    from lifecodec.shapes.runs import Builder, Cursor, Runs


def encode_cells(coder: ArithmeticCoder, runs: Runs, probability: cython.int) -> None:
    """Encode every cell of the bounding box. Each is live with `probability` / 65536."""
    cursor: Cursor = Cursor(runs)
    index: cython.longlong = 0
    i: cython.int
    while block_size := cursor.read_block():
        for i in range(block_size):
            start: cython.longlong = cursor.ys[i] * runs.width + cursor.xs[i]
            while index < start + cursor.lengths[i]:
                coder.code_bit(index >= start, probability)
                index += 1
    while index < runs.width * runs.height:
        coder.code_bit(0, probability)
        index += 1


def decode_cells(
    coder: ArithmeticCoder,
    builder: Builder,
    width: cython.int,
    height: cython.int,
    probability: cython.int,
) -> None:
    x: cython.int
    y: cython.int
    for y in range(height):
        start: cython.int = 0
        for x in range(width + 1):
            if x == width or not coder.code_bit(0, probability):
                if x > start:
                    builder.add_run(start, y, x - start, 1)
                start = x + 1


def sample_diagonal(runs: Runs) -> tuple[Runs, int]:
    """Return the cells in 8 squares on the diagonal, and their area. One side must be >= 512."""
    cursor: Cursor = Cursor(runs)
    builder: Builder = Builder()
    width: cython.longlong = min(runs.width, 64)
    height: cython.longlong = min(runs.height, 64)
    i: cython.int
    while block_size := cursor.read_block():
        for i in range(block_size):
            x: cython.longlong = cursor.xs[i]
            y: cython.longlong = cursor.ys[i]
            square_index: cython.longlong = (
                8 * x // runs.width if runs.width > runs.height else 8 * y // runs.height
            )
            left: cython.longlong = (2 * square_index + 1) * runs.width // 16 - width // 2
            top: cython.longlong = (2 * square_index + 1) * runs.height // 16 - height // 2
            left = max(0, min(left, runs.width - width))
            top = max(0, min(top, runs.height - height))
            if left <= x < left + width and top <= y < top + height:
                builder.add_run(x, y, min(cursor.lengths[i], left + width - x), 1)
    return builder.finish(), 8 * width * height
