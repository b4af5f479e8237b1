"""SVG output. It uses no IDs or style sheets, which would conflict between a notebook's images."""

__lazy_modules__ = ["base64", "lifecodec.render.bitmap", "lifecodec.render.projection"]

import re
from base64 import b64encode
from collections import defaultdict
from html import escape
from math import ceil, floor

from lifecodec.render.bitmap import encode_png
from lifecodec.render.palette import BACKGROUND, FOREGROUND, GRID, PALETTE, Color
from lifecodec.render.projection import Projection
from lifecodec.render.sheet import FONT_SIZE, LINE_HEIGHT, Placement, Sheet, Tile

_CAPTION_PADDING = 7
_RUN_REGEX = re.compile(rb"([^\0])\1*")
_INVALID_XML_REGEX = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


def encode_svg(sheet: Sheet) -> str:
    size = f'width="{sheet.width}" height="{sheet.height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {sheet.width} {sheet.height}"'
        f' font-family="sans-serif" font-size="{FONT_SIZE}" text-anchor="middle"'
        f' fill="{_format_color(PALETTE[FOREGROUND])}" shape-rendering="crispEdges">\n'
        f'<rect {size} fill="{_format_color(PALETTE[BACKGROUND])}"/>\n'
        + "".join(_encode_group(placement, sheet.column_width) for placement in sheet.placements)
        + "</svg>\n"
    )


def _encode_group(placement: Placement, column_width: int) -> str:
    tile, x, y, caption_lines, caption_x, caption_y = placement
    body = _embed_png(tile) if tile.is_downsampled else _encode_vectors(tile)
    # The viewer chooses the font, so a nested viewport clips each line to its column.
    caption = "".join(
        f'<svg x="{caption_x - _CAPTION_PADDING}" y="{caption_y + index * LINE_HEIGHT}" '
        f'width="{column_width + 2 * _CAPTION_PADDING}" height="{LINE_HEIGHT}">'
        f'<text x="50%" y="{FONT_SIZE}">{_escape_text(line)}</text></svg>'
        for index, line in enumerate(caption_lines)
    )
    return (
        f'<g><title>{_escape_text(tile.name)}</title><g transform="translate({x} {y})">'
        f"{body}</g>{caption}</g>\n"
    )


def _encode_vectors(tile: Tile) -> str:
    size, background = f'width="{tile.width}" height="{tile.height}"', tile.palette[BACKGROUND]
    body = ""
    if background != PALETTE[BACKGROUND]:
        body = f'<rect {size} fill="{_format_color(background)}"/>'
    if tile.projection:  # the viewport clips the grid
        polygons = _encode_polygons(tile, tile.projection)
        body += f'<svg {size} shape-rendering="geometricPrecision">{polygons}</svg>'
    else:
        body += _encode_cells(tile)
    return body + _encode_grid(tile)


def _encode_polygons(tile: Tile, projection: Projection) -> str:
    """Return one path per color, with one polygon per cell, and then the lattice's edges."""
    paths = defaultdict(list)
    for cell in re.finditer(rb"[^\0]", tile.frames[0]):
        y, x = divmod(cell.start(), tile.column_count)
        paths[cell[0][0]].append(f"M{_format_points(projection.get_vertices(x, y))}z")
    fills = "".join(
        f'<path fill="{_format_color(tile.palette[color])}" d="{"".join(polygons)}"/>'
        for color, polygons in paths.items()
    )
    stroke = _format_color(tile.palette[GRID])
    return f'{fills}<path fill="none" stroke="{stroke}" d="{_trace_lattice(projection)}"/>'


def _trace_lattice(projection: Projection) -> str:
    """Return path data that draws each edge once: a zigzag per row, and the lines between."""
    width, height = projection.cell_width, projection.row_height
    cell_count, rows = ceil(projection.width / width) + 3, []
    for y in range(-2, ceil(projection.height / height)):
        x = floor(-projection.get_center(0, y)[0] / projection.pitch) - 1
        if projection.is_hexagonal:
            dx, dy = width / 2, height / 3
            edges = f"l{dx:g} {-dy:.5g} {dx:g} {dy:.5g}v{2 * dy:.5g}m0 {-2 * dy:.5g}" * cell_count
        else:
            x -= not projection.is_pointing_down(x, y)
            zigzag = f"l{width / 2:g} {height:g} {width / 2:g} {-height:g}"
            edges = zigzag * cell_count + "H0"
        rows.append(f"M{_format_points(projection.get_vertices(x, y)[:1])}{edges}")
    return "".join(rows)


def _format_points(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x:g} {round(y, 2):g}" for x, y in points)


def _encode_cells(tile: Tile) -> str:
    """Return one path per color, with one rectangle per run."""
    paths, stride = defaultdict(list), tile.column_count
    for y in range(tile.row_count):
        for run in _RUN_REGEX.finditer(tile.frames[0][y * stride : (y + 1) * stride]):
            x, end = run.span()
            paths[run[1][0]].append(f"M{x + 1} {y + 1}H{end + 1}v1H{x + 1}z")
    return "".join(
        f'<path transform="scale({tile.scale})" fill="{_format_color(tile.palette[color])}" '
        f'd="{"".join(runs)}"/>'
        for color, runs in paths.items()
    )


def _encode_grid(tile: Tile) -> str:
    xs, ys = tile.grid_lines
    lines = [f"M{x}.5 0V{tile.height}" for x in xs] + [f"M0 {y}.5H{tile.width}" for y in ys]
    return f'<path stroke="{_format_color(tile.palette[GRID])}" d="{"".join(lines)}"/>'


def _embed_png(tile: Tile) -> str:
    """Embed a downsampled tile as a bitmap, because its paths would take many megabytes."""
    return (
        f'<image width="{tile.width}" height="{tile.height}" image-rendering="optimizeSpeed" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'xlink:href="data:image/png;base64,{b64encode(encode_png(Sheet([tile]))).decode()}"/>'
    )


def _format_color(color: Color) -> str:
    return "#" + bytes(color).hex()


def _escape_text(text: str) -> str:
    return escape(_INVALID_XML_REGEX.sub("\ufffd", text))
