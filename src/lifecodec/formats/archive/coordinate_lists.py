"""Convert between cells and the flat text of Life 1.06: `x y` for each cell, joined by `$`.

An origin is stored relative to the centre of the bounding box, as two zigzag codes.
"""

from lifecodec.errors import Error
from lifecodec.formats.archive.cell_text import RLE, scan_cells
from lifecodec.formats.archive.pieces import MAX_PIECE_SIZE
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.shapes.runs import Runs


def scan_coordinates(lines: list[bytes]) -> tuple[Runs, int, int]:
    """Return the cells and their origin. Raise `Error` unless they are in reading order."""
    points = [(int(y), int(x)) for x, y in map(bytes.split, lines)]
    left, top = min(x for _, x in points), points[0][0]
    tokens, next_x, previous_y = [], left, top
    for y, x in points:
        if (y, x) < (previous_y, next_x):
            raise Error("the cells are not in reading order")
        if y > previous_y:
            tokens.append(b"%d$" % (y - previous_y))
            next_x, previous_y = left, y
        tokens.append(b"%dbo" % (x - next_x) if x > next_x else b"o")
        next_x = x + 1
    runs = scan_cells(b"".join(tokens), RLE)[0]
    return runs, _encode_zigzag(left + runs.width // 2), _encode_zigzag(top + runs.height // 2)


def render_coordinates(runs: Runs, x_code: int, y_code: int) -> bytes:
    if 4 * runs.population > MAX_PIECE_SIZE:
        raise make_corruption_error()
    left, top = _decode_zigzag(x_code) - runs.width // 2, _decode_zigzag(y_code) - runs.height // 2
    return b"$".join(
        b"%d %d" % (x, top + block[i + 1])
        for block in runs.iter_blocks()
        for i in range(0, len(block), 4)
        for x in range(left + block[i], left + block[i] + block[i + 2])
    )


def _encode_zigzag(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


def _decode_zigzag(code: int) -> int:
    return ~(code >> 1) if code & 1 else code >> 1
