"""PNG and GIF output."""

from io import BytesIO
from itertools import batched, chain
from math import lcm

from PIL import Image, ImageDraw

from lifecodec.render.colors import index_colors
from lifecodec.render.fonts import render_text
from lifecodec.render.palette import BACKGROUND, FOREGROUND, GRID, PALETTE, Color
from lifecodec.render.sheet import LINE_HEIGHT, Sheet, Tile, check_image_size

type _IndexMaps = dict[tuple[Color, ...], bytes]
"""For each tile's palette, the corresponding indices in the image's palette."""


def encode_png(sheet: Sheet) -> bytes:
    check_image_size(sheet.width, sheet.height, 1)
    stream = BytesIO()
    background, index_maps = _render_background(sheet)
    _draw_tiles(background, sheet, index_maps, 0).save(stream, "PNG")
    return stream.getvalue()


def encode_gif(sheet: Sheet) -> bytes:
    """Encode a loop whose frame count is the least common multiple of the tiles' periods."""
    periods = [len(placement.tile.frames) for placement in sheet.placements]
    frame_count = lcm(*periods)
    check_image_size(sheet.width, sheet.height, frame_count)
    background, index_maps = _render_background(sheet)
    frames = (
        _draw_tiles(background.copy(), sheet, index_maps, index) for index in range(frame_count)
    )
    # The longest period takes about three seconds, at 4 to 25 frames per second.
    duration_ms = 10 * min(25, max(4, 300 // max(periods)))
    options = {"duration": duration_ms, "loop": 0, "optimize": False}
    stream = BytesIO()
    next(frames).save(stream, "GIF", save_all=True, append_images=frames, **options)
    return stream.getvalue()


def _render_background(sheet: Sheet) -> tuple[Image.Image, _IndexMaps]:
    """Render the captions. One palette serves all tiles, so that a pixel is one byte."""
    # A single tile has no caption, and may need every entry.
    palette = PALETTE[: FOREGROUND + 1] if len(sheet.placements) > 1 else []
    tile_palettes = dict.fromkeys(placement.tile.palette for placement in sheet.placements)
    if len(distinct_colors := dict.fromkeys(chain(palette, *tile_palettes))) > 256:
        swatch = Image.frombytes("RGB", (len(distinct_colors), 1), bytes(chain(*distinct_colors)))
        palette += batched(swatch.quantize(256 - len(palette)).getpalette() or (), 3, strict=True)
    index_maps = {colors: index_colors(palette, colors).ljust(256) for colors in tile_palettes}
    image = Image.new("P", (sheet.width, sheet.height), BACKGROUND)
    image.putpalette(bytes(chain.from_iterable(palette)))
    for placement in sheet.placements:
        for index, line in enumerate(placement.caption):
            line_image = render_text(line, sheet.column_width)
            x = placement.caption_x + (sheet.column_width - line_image.width) // 2
            image.paste(line_image, (x, placement.caption_y + index * LINE_HEIGHT))
    return image, index_maps


def _draw_tiles(
    image: Image.Image, sheet: Sheet, index_maps: _IndexMaps, frame_index: int
) -> Image.Image:
    for placement in sheet.placements:
        tile_image = _render_tile(placement.tile, frame_index, index_maps[placement.tile.palette])
        image.paste(tile_image, (placement.x, placement.y))
    return image


def _render_tile(tile: Tile, frame_index: int, index_map: bytes) -> Image.Image:
    image = Image.new("P", (tile.width, tile.height), index_map[BACKGROUND])
    samples = tile.frames[frame_index % len(tile.frames)]
    if projection := tile.projection:
        pixels = projection.paint(samples, GRID if projection.has_grid else 0)
        image.frombytes(pixels.translate(index_map))
    elif samples:
        samples = samples.translate(index_map)
        size = tile.column_count * tile.scale, tile.row_count * tile.scale
        frame = Image.frombytes("P", (tile.column_count, tile.row_count), samples)
        image.paste(frame.resize(size, Image.Resampling.NEAREST), (tile.scale, tile.scale))
    xs, ys = tile.grid_lines
    width, height = image.size
    context = ImageDraw.Draw(image)
    for line in [(x, 0, x, height) for x in xs] + [(0, y, width, y) for y in ys]:
        context.line(line, index_map[GRID])
    return image
