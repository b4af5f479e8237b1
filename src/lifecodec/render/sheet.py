"""The image layout that SVG, PNG and GIF share."""

__lazy_modules__ = ["lifecodec.render.projection"]

from collections.abc import Sequence
from itertools import batched, chain
from math import isqrt
from typing import NamedTuple

from lifecodec.errors import LimitError
from lifecodec.pattern import Pattern
from lifecodec.render.appearance import get_color_scheme, get_lattice
from lifecodec.render.captions import wrap_caption
from lifecodec.render.palette import Color, to_density_indices
from lifecodec.render.projection import LatticeBox, Projection, get_max_raster_size
from lifecodec.render.raster import rasterize
from lifecodec.shapes.lattices import SQUARE

FONT_SIZE = 12
LINE_HEIGHT = 16
_CHARACTER_WIDTH = 7
_MIN_COLUMN_WIDTH = 126
_GAP = 16
_MIN_GRID_SCALE = 4
# Pillow holds every frame of an image in memory, at one byte per pixel.
_MAX_PIXELS = 2**30
_MAX_DIMENSION = 65535
MAX_FRAMES = 10_000


class Tile(NamedTuple):
    """One pattern's samples. The size adds a one-sample margin and the last grid line."""

    name: str
    frames: list[bytes]
    """For each generation, the index in `palette` of each sample."""
    palette: tuple[Color, ...]
    column_count: int
    row_count: int
    scale: int
    """The side of a sample, in pixels."""
    is_downsampled: bool
    """True if the cells are too small to be worth drawing as vectors."""
    projection: Projection | None = None
    """On a hexagonal or triangular lattice, it determines the size, and `scale` is 1."""

    @property
    def width(self) -> int:
        if self.projection:
            return self.projection.width
        return (self.column_count + 2) * self.scale + 1

    @property
    def height(self) -> int:
        if self.projection:
            return self.projection.height
        return (self.row_count + 2) * self.scale + 1

    @property
    def grid_lines(self) -> tuple[Sequence[int], Sequence[int]]:
        """The x of each vertical line and y of each horizontal line; at small scales, a border."""
        if self.scale < _MIN_GRID_SCALE:
            return (0, self.width - 1), (0, self.height - 1)
        return range(0, self.width, self.scale), range(0, self.height, self.scale)


def build_tile(frames: Sequence[Pattern], name: str, size: int, upscale: bool = False) -> Tile:
    """Fit `frames` into a square of `size` pixels. The scale is capped unless `upscale` is set."""
    pattern, max_state = frames[0], max(frame.max_state for frame in frames)
    palette, color_map = get_color_scheme(frames)
    is_square, max_scale = get_lattice(pattern) == SQUARE, size if upscale else max(12, size // 32)
    max_size = (size - 3, size - 3) if is_square else get_max_raster_size(pattern, size, size)
    rasters = rasterize(frames, *max_size)
    raster = next(rasters)
    is_downsampled, scale = raster.zoom > 1, 1
    if is_square and not is_downsampled:
        scale = min(max_scale, (size - 1) // (max(raster.width, raster.height) + 2))
    check_image_size(raster.width * scale, raster.height * scale, len(frames))
    samples = [
        to_density_indices(frame)
        if is_downsampled and max_state == 1
        else bytes(frame.states).translate(color_map)
        for frame in chain([raster], rasters)
    ]
    projection = None
    if not is_square:
        box = LatticeBox(frames, raster, samples)
        projection = box.fit_with_margin(
            size, max_scale if box.is_hexagonal else max_scale * 3 // 2
        )
        is_downsampled |= not projection.has_grid
    size_fields = raster.width, raster.height, scale
    return Tile(name, samples, palette, *size_fields, is_downsampled, projection)


def check_image_size(width: int, height: int, frame_count: int) -> None:
    if frame_count > MAX_FRAMES:
        raise LimitError(f"frame count {frame_count:,} exceeds the limit of {MAX_FRAMES:,} frames")
    if max(width, height) > _MAX_DIMENSION or width * height * frame_count > _MAX_PIXELS:
        suffix = f" in {frame_count:,} frames" if frame_count > 1 else ""
        raise LimitError(
            f"image size {width:,} x {height:,} pixels{suffix} exceeds the limit of "
            f"{_MAX_DIMENSION:,} per side or {_MAX_PIXELS:,} in total; "
            "use a smaller --size, or fewer patterns"
        )


class Placement(NamedTuple):
    tile: Tile
    x: int
    y: int
    caption: list[str]
    caption_x: int
    caption_y: int


class Sheet:
    """A single tile, or a contact sheet: rows of tiles with captions below them."""

    def __init__(self, tiles: Sequence[Tile]) -> None:
        self.column_width = max(_MIN_COLUMN_WIDTH, *(tile.width for tile in tiles))
        if len(tiles) == 1:
            self.width, self.height = tiles[0].width, tiles[0].height
            self.placements = [Placement(tiles[0], 0, 0, [], 0, 0)]
            return
        column_count = min(len(tiles), max(6, isqrt(len(tiles))))
        self.width, self.height = _GAP + column_count * (self.column_width + _GAP), _GAP
        self.placements = []
        for row in batched(tiles, column_count, strict=False):
            self._add_row(row)

    def _add_row(self, tiles: Sequence[Tile]) -> None:
        bottom = self.height + max(tile.height for tile in tiles)
        caption_width = self.column_width // _CHARACTER_WIDTH
        captions = [wrap_caption(tile.name, caption_width) for tile in tiles]
        for index, (tile, caption) in enumerate(zip(tiles, captions, strict=True)):
            left = _GAP + index * (self.column_width + _GAP)
            x, y = left + (self.column_width - tile.width) // 2, bottom - tile.height
            self.placements.append(Placement(tile, x, y, caption, left, bottom + 4))
        self.height = bottom + 4 + LINE_HEIGHT * max(map(len, captions)) + _GAP
