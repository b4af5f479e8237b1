"""Render patterns as terminal text."""

__lazy_modules__ = ["fractions", "lifecodec.render.projection"]

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain
from math import ceil, log2
from typing import NamedTuple

from lifecodec.pattern import Pattern
from lifecodec.render.appearance import get_color_scheme, get_lattice
from lifecodec.render.captions import get_display_width, wrap_caption
from lifecodec.render.colors import limit_luminance
from lifecodec.render.palette import FOREGROUND, PALETTE, Color
from lifecodec.render.projection import LatticeBox, Projection, get_max_raster_size
from lifecodec.render.raster import Raster, get_union_box, rasterize
from lifecodec.rules import parse_rule
from lifecodec.shapes.lattices import SQUARE

_GAP = 3
_MONOCHROME_MAP = bytes([0] + [FOREGROUND] * 255)
# The bit of each dot in a braille character, in row-major order.
_BRAILLE_BITS = (0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80)

# For a hexagonal or triangular lattice: a dead cell, a hexagon, and a triangle up and down.
_SYMBOLS = {"symbols": "·●▲▼", "ascii": ".OAV"}

# A character, and the xterm colors of its foreground and background. 0 and `FOREGROUND` stand
# for the terminal's default colors.
type Glyph = tuple[str, int, int]


def _get_min_color(samples: Sequence[int]) -> int:
    return min(filter(None, samples), default=0)


def _get_ascii_glyph(samples: Sequence[int]) -> Glyph:
    return "O" if any(samples) else ".", _get_min_color(samples), 0


def _get_block_glyph(samples: Sequence[int]) -> Glyph:
    upper, lower = samples
    if upper == lower:
        return "█" if upper else " ", upper, 0
    # `FOREGROUND` is the terminal's default text color, which cannot be set as a background.
    return ("▄", lower, upper) if lower == FOREGROUND or not upper else ("▀", upper, lower)


def _get_braille_glyph(samples: Sequence[int]) -> Glyph:
    bits = sum(bit for bit, sample in zip(_BRAILLE_BITS, samples, strict=True) if sample)
    return chr(0x2800 + bits) if bits else " ", _get_min_color(samples), 0


class Style(NamedTuple):
    """Each character represents `width` x `height` samples."""

    width: int
    height: int
    get_glyph: Callable[[Sequence[int]], Glyph]


STYLES = {
    "blocks": Style(1, 2, _get_block_glyph),
    "braille": Style(2, 4, _get_braille_glyph),
    "ascii": Style(1, 1, _get_ascii_glyph),
}


class TextBlock(NamedTuple):
    lines: list[str]
    width: int
    scale_label: str
    name: str = ""


def render_blocks(
    frames: list[Pattern], max_size: tuple[int, int], styles: Sequence[str], use_color: bool
) -> Iterator[TextBlock]:
    """Use the first of `styles` that fits `max_size` characters, or downsample in the last.

    A style is a key of `STYLES`, or "symbols", which does not apply to the square lattice.
    """
    color_map = _build_color_map(frames) if use_color else _MONOCHROME_MAP
    is_square = get_lattice(frames[0]) == SQUARE
    _, _, width, height = get_union_box(frames)
    if (
        not is_square
        and styles[0] in _SYMBOLS
        and 0 < width <= max_size[0]
        and height <= max_size[1]
    ):
        visible_frames = frames if use_color else _remove_dead_states(frames)
        if blocks := _render_symbols(visible_frames, max_size[0], _SYMBOLS[styles[0]], color_map):
            yield from blocks
            return
    for style in (STYLES[name] for name in styles if name in STYLES):
        max_width, max_height = max_size[0] * style.width, max_size[1] * style.height
        if is_square and width <= max_width and height <= max_height:
            break
    if not use_color or style.width > 1:
        frames = _remove_dead_states(frames)
    rasterize_frames = rasterize if is_square else _rasterize_lattice
    for raster in rasterize_frames(frames, max_width, max_height):
        yield _render_block(raster, style, color_map)


def _build_color_map(frames: list[Pattern]) -> bytes:
    """Return the xterm color of each state. The terminal's background may be dark or light."""
    palette, color_map = get_color_scheme(frames)
    colors = [
        FOREGROUND if color == PALETTE[FOREGROUND] else _to_xterm_color(limit_luminance(color))
        for color in palette
    ]
    return bytes([0, *(colors[index] for index in color_map[1:])])


def _remove_dead_states(frames: list[Pattern]) -> list[Pattern]:
    """Without a color per cell, they would be indistinguishable from live states."""
    has_dead_states = parse_rule(frames[0].rule).variant in ("history", "super")
    return [frame.flatten() for frame in frames] if has_dead_states else frames


def _render_symbols(
    frames: list[Pattern], max_width: int, symbols: str, color_map: bytes
) -> list[TextBlock]:
    """Draw one symbol per cell. Return no blocks if that exceeds `max_width` characters."""
    _, _, width, height = get_union_box(frames)
    rasters = list(rasterize(frames, max(width, 1), max(height, 1)))
    box = LatticeBox(frames, rasters[0], (raster.states for raster in rasters))
    projection = box.project(2 if box.is_hexagonal else 1, 1)
    if projection.width - 1 > max_width:
        return []
    return [
        TextBlock(
            [_format_symbols(raster, y, projection, symbols, color_map) for y in range(height)],
            projection.width - 1,
            "",
        )
        for raster in rasters
    ]


def _format_symbols(
    raster: Raster, y: int, projection: Projection, symbols: str, color_map: bytes
) -> str:
    characters = []
    for column in range(1, projection.width):
        x, is_gap = divmod(column - round(projection.get_center(0, y)[0]), int(projection.pitch))
        state = raster.states[y * raster.width + x] if 0 <= x < raster.width else 0
        symbol = symbols[1 if projection.is_hexagonal else 2 + projection.is_pointing_down(x, y)]
        glyph = symbol if state else symbols[0], color_map[state], 0
        characters.append(" " if is_gap else _apply_colors(glyph))
    return "".join(characters)


def _rasterize_lattice(frames: list[Pattern], max_width: int, max_height: int) -> Iterator[Raster]:
    """Paint hexagons or triangles that are at most two samples wide."""
    rasters = rasterize(frames, *get_max_raster_size(frames[0], max_width, max_height))
    raster = next(rasters)
    samples = [bytes(frame.states) for frame in chain([raster], rasters)]
    box = LatticeBox(frames, raster, samples)
    projection = box.project(2 if box.is_hexagonal else 1, 2)._replace(height=2 * raster.height)
    if projection.width > max_width or projection.height > max_height:
        projection = box.fit(max_width, max_height)
    zoom = ceil(raster.zoom / Fraction(projection.cell_width))  # it can overflow a float
    for frame in samples:
        result = Raster(projection.width, projection.height, zoom)
        result.states[:] = projection.paint(frame)
        yield result


def _render_block(raster: Raster, style: Style, color_map: bytes) -> TextBlock:
    samples = raster.states.translate(color_map)
    width = -(-raster.width // style.width)
    lines = []
    for top in range(0, raster.height, style.height):
        rows = [
            samples[y * raster.width : (y + 1) * raster.width].ljust(width * style.width, b"\0")
            for y in range(top, top + style.height)
        ]
        planes = [row[x :: style.width] for row in rows for x in range(style.width)]
        lines.append("".join(_format_glyph(style, group) for group in zip(*planes, strict=True)))
    return TextBlock(lines, width, _format_scale(raster.zoom) if lines else "(empty)")


def _format_scale(zoom: int) -> str:
    if zoom == 1:
        return ""
    return f"(1:{zoom})" if zoom < 10**9 else f"(1:2^{log2(zoom):.4g})"


@cache
def _format_glyph(style: Style, samples: tuple[int, ...]) -> str:
    return _apply_colors(style.get_glyph(samples))


def _apply_colors(glyph: Glyph) -> str:
    character, *colors = glyph
    sgr_codes = [
        f"{attribute};5;{color}"
        for attribute, color in zip((38, 48), colors, strict=True)
        if color > FOREGROUND
    ]
    return f"\x1b[{';'.join(sgr_codes)}m{character}\x1b[0m" if sgr_codes else character


def _to_xterm_color(color: Color) -> int:
    """Return the nearest color in xterm's 6 x 6 x 6 cube, whose levels are 0, 95, 135, ..."""
    red, green, blue = (max(0, round((level - 55) / 40)) for level in color)
    return 16 + 36 * red + 6 * green + blue


def arrange_blocks(
    blocks: Iterable[TextBlock], max_width: int, caption_width: int
) -> Iterator[str]:
    """Lay out `blocks` in rows above their captions, and yield each row as soon as it is full."""
    row: list[TextBlock] = []
    row_width = 0
    for block in blocks:
        name_width = min(get_display_width(block.name), caption_width)
        width = max(block.width, len(block.scale_label), name_width)
        if row and row_width + width > max_width:
            yield _format_row(row) + "\n"
            row, row_width = [], 0
        lines = [line + " " * (width - block.width) for line in block.lines]
        row.append(block._replace(lines=lines, width=width))
        row_width += width + _GAP
    if row:
        yield _format_row(row)


def _format_row(row: list[TextBlock]) -> str:
    captions = [wrap_caption(block.name, block.width) + block.scale_label.split() for block in row]
    block_height, caption_height = max(len(block.lines) for block in row), max(map(len, captions))
    columns = [
        [" " * block.width] * (block_height - len(block.lines))
        + block.lines
        + [line + " " * (block.width - get_display_width(line)) for line in caption]
        + [" " * block.width] * (caption_height - len(caption))
        for block, caption in zip(row, captions, strict=True)
    ]
    return "\n".join((" " * _GAP).join(parts).rstrip() for parts in zip(*columns, strict=True))
