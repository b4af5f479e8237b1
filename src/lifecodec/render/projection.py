"""The position in an image of each sample of a hexagonal or triangular pattern.

A square of cells is a rhombus of hexagons, so a downsampled hexagonal raster is hexagonal too.
"""

from collections.abc import Iterable, Sequence
from math import ceil, sqrt
from typing import NamedTuple

from lifecodec.pattern import Pattern
from lifecodec.render.appearance import get_lattice, get_triangle_parity
from lifecodec.render.lattice_painting import paint_cells
from lifecodec.render.raster import Raster, get_union_box
from lifecodec.shapes.lattices import HEXAGONAL

_MIN_GRID_CELL_WIDTH = 8
_MIN_MARGIN = 2


class Projection(NamedTuple):
    """Lengths are in pixels."""

    is_hexagonal: bool
    parity: int
    """That of x + y where a triangle points down."""
    column_count: int
    origin: tuple[float, float]
    """The center of sample (0, 0)."""
    pitch: float
    """The distance between the centers of consecutive samples."""
    row_height: float
    width: int
    height: int

    @property
    def cell_width(self) -> float:
        return self.pitch if self.is_hexagonal else 2 * self.pitch

    @property
    def has_grid(self) -> bool:
        return self.cell_width >= _MIN_GRID_CELL_WIDTH

    def is_pointing_down(self, x: int, y: int) -> bool:
        return (x + y + self.parity) % 2 == 0

    def get_center(self, x: int, y: int) -> tuple[float, float]:
        column = x - y / 2 if self.is_hexagonal else x
        return self.origin[0] + column * self.pitch, self.origin[1] + y * self.row_height

    def get_vertices(self, x: int, y: int) -> list[tuple[float, float]]:
        """Return the corners of a sample. A hexagon's go clockwise from the upper left."""
        center_x, center_y = self.get_center(x, y)
        if self.is_hexagonal:
            dx, dy = self.pitch / 2, self.row_height / 3
            offsets = [(-1, -1), (0, -2), (1, -1), (1, 1), (0, 2), (-1, 1)]
        else:
            dx, dy = self.pitch, self.row_height / (2 if self.is_pointing_down(x, y) else -2)
            offsets = [(-1, -1), (0, 1), (1, -1)]
        return [(center_x + i * dx, center_y + j * dy) for i, j in offsets]

    def paint(self, samples: bytes, edge_color: int = 0) -> bytes:
        cell_size, image_size = (self.pitch, self.row_height), (self.width, self.height)
        layout = self.column_count, self.is_hexagonal, self.parity, self.origin
        return paint_cells(samples, *layout, cell_size, image_size, edge_color)


class LatticeBox:
    """The bounding box of the live `samples` of all `frames`. Each has the size of `raster`."""

    def __init__(
        self, frames: Sequence[Pattern], raster: Raster, samples: Iterable[bytes | bytearray]
    ) -> None:
        self.is_hexagonal = get_lattice(frames[0]) == HEXAGONAL
        self._parity = (sum(get_union_box(frames)[:2]) + get_triangle_parity(frames[0])) % 2
        self._column_count, self._row_count = raster.width, raster.height
        shear, centers = 0.5 * self.is_hexagonal, set()
        for frame in samples:
            for y in range(raster.height):
                if row := frame[y * raster.width : (y + 1) * raster.width].rstrip(b"\0"):
                    start = len(row) - len(row.lstrip(b"\0"))
                    centers |= {start - y * shear, len(row) - 1 - y * shear}
        half_width = 0.5 if self.is_hexagonal else 1
        self._left = min(centers, default=0) - half_width
        self._width = max(centers, default=0) + half_width - self._left
        self._height = raster.height + self.is_hexagonal / 3
        self._aspect_ratio = sqrt(3) * half_width

    def project(self, pitch: float, row_height: float, margin: int = 0) -> Projection:
        origin_y = margin + row_height * (2 / 3 if self.is_hexagonal else 0.5)
        origin = margin - self._left * pitch, origin_y
        width = ceil(self._width * pitch - 1e-6) + 2 * margin
        height = ceil(self._height * row_height - 1e-6) + 2 * margin
        layout = self.is_hexagonal, self._parity, self._column_count
        return Projection(*layout, origin, pitch, row_height, width, height)

    def fit(self, max_width: int, max_height: int) -> Projection:
        """Return the largest projection with no margin."""
        pitch = min(max_width / self._width, max_height / (self._height * self._aspect_ratio or 1))
        return self.project(pitch, pitch * self._aspect_ratio)

    def fit_with_margin(self, size: int, max_cell_width: int) -> Projection:
        """With a grid, the sizes are whole pixels, so that all cells look the same."""
        projection = self.fit(size - 2 * _MIN_MARGIN, size - 2 * _MIN_MARGIN)
        max_cell_width = min(max_cell_width, int(projection.cell_width)) // 2 * 2
        for cell_width in range(max_cell_width, 3, -2):
            pitch = cell_width if self.is_hexagonal else cell_width // 2
            result = self.project(pitch, round(pitch * self._aspect_ratio), cell_width // 2 + 1)
            if max(result.width, result.height) <= size:
                return result
        return self.project(projection.pitch, projection.row_height, _MIN_MARGIN)


def get_max_raster_size(pattern: Pattern, width: int, height: int) -> tuple[int, int]:
    """Return how many columns and rows of cells can be told apart in so many pixels."""
    return (width, height) if get_lattice(pattern) == HEXAGONAL else (2 * width, height)
