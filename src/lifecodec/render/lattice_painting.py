"""The compiled loop that paints hexagons and triangles."""

import cython

from lifecodec.buffers.arrays import allocate_array

# Added to a coordinate so that truncation rounds down. It is even, to preserve parity.
_BIAS = cython.declare(cython.int, 2**20)


@cython.cdivision(True)
def paint_cells(
    samples: bytes,
    column_count: cython.int,
    is_hexagonal: cython.bint,
    parity: cython.int,
    origin: tuple[float, float],
    cell_size: tuple[float, float],
    image_size: tuple[int, int],
    edge_color: cython.int,
) -> bytes:
    """Return the pixels of `samples`, which are in rows of `column_count`. See `Projection`.

    If `edge_color` is not 0, it marks the first pixels of each cell from the left and the top.
    """
    origin_x: cython.double = origin[0]
    origin_y: cython.double = origin[1]
    pitch: cython.double = cell_size[0]
    row_height: cython.double = cell_size[1]
    width: cython.Py_ssize_t = image_size[0]
    height: cython.Py_ssize_t = image_size[1]
    row_count: cython.int = len(samples) // max(column_count, 1)
    result = bytearray(width * height)
    pixels: cython.uchar[::1] = result
    upper_cells: cython.longlong[::1] = allocate_array("q", width + 1)
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    for y in range(-1, height):
        depth: cython.double = (y + 0.5 - origin_y) / row_height + (0 if is_hexagonal else 0.5)
        upper_row: cython.int = cython.cast(cython.int, depth + _BIAS) - _BIAS
        depth -= upper_row
        left_cell: cython.longlong = 0
        for x in range(-1, width):
            position: cython.double = (x + 0.5 - origin_x) / pitch + _BIAS
            position += 0.5 * upper_row if is_hexagonal else 0
            column: cython.int = cython.cast(cython.int, position)
            row: cython.int = upper_row
            position -= column
            if not is_hexagonal:  # between the centers of two triangles
                column += position > (depth if (column + row + parity) & 1 else 1 - depth)
            elif depth > (1 - min(position, 1 - position)) * 2 / 3:
                column, row = column + 1, row + 1
            else:
                column += position > 0.5
            cell: cython.longlong = 2 * column + (row & 1)
            column -= _BIAS
            if x >= 0 and y >= 0:
                if edge_color and (cell != left_cell or cell != upper_cells[x + 1]):
                    pixels[y * width + x] = edge_color
                elif 0 <= column < column_count and 0 <= row < row_count:
                    pixels[y * width + x] = samples[row * column_count + column]
            left_cell = upper_cells[x + 1] = cell
    if pitch < (1.5 if is_hexagonal else 2):  # a cell may contain no pixel's center
        for row in range(row_count):
            y = cython.cast(cython.Py_ssize_t, origin_y + row * row_height)
            for column in range(column_count):
                if samples[row * column_count + column]:
                    position = column - (0.5 * row if is_hexagonal else 0)
                    x = cython.cast(cython.Py_ssize_t, origin_x + position * pitch)
                    if not pixels[y * width + x]:
                        pixels[y * width + x] = samples[row * column_count + column]
    return bytes(result)
