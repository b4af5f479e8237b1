"""The colors of one pattern: those of its rule's `@COLORS` section, or else the defaults."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import dist
from typing import NamedTuple

from lifecodec.render.palette import (
    FOREGROUND,
    GRID,
    PALETTE,
    WHITE,
    Color,
    blend_colors,
    get_color_map,
    make_gradient,
)
from lifecodec.rules import get_state_count

_BLACK, _DARK_GRAY = (0, 0, 0), (48, 48, 48)
# The minimum distance in RGB space from a live state to the background.
_MIN_DISTANCE = 40
# Colors above this luminance are hard to see on white, and those below the next on black.
_MAX_LUMINANCE, _MIN_LUMINANCE = 200, 70


class ColorScheme(NamedTuple):
    palette: tuple[Color, ...]
    """It starts with a gradient from the background to state 1, except for `GRID`."""
    color_map: bytes
    """The palette index of each state."""


@lru_cache(maxsize=256)
def build_color_scheme(rule: str, definition: str | None, max_state: int) -> ColorScheme:
    """`definition` is the text of the rule's file. The palette has states up to `max_state`."""
    colors = [PALETTE[index] for index in get_color_map(rule)[: max(1, max_state) + 1]]
    if custom_colors := parse_colors(definition or "", get_state_count(rule, definition) or 256):
        # Rule files are written for Golly's dark background, which bright colors require.
        is_bright = max(map(get_luminance, custom_colors.values())) > _MAX_LUMINANCE
        background = custom_colors.get(0, _DARK_GRAY if is_bright else WHITE)
        if is_dark(background):
            colors[1] = WHITE
        live_colors = (custom_colors.get(state, colors[state]) for state in range(1, len(colors)))
        colors = [background, *(_ensure_contrast(color, background) for color in live_colors)]
    palette = make_gradient(colors[0], colors[1], FOREGROUND + 1)
    line_color = WHITE if is_dark(colors[0]) else PALETTE[FOREGROUND]
    palette[GRID] = blend_colors(colors[0], line_color, GRID / FOREGROUND)
    color_map = bytes([0, FOREGROUND]) + index_colors(palette, colors[2:])
    return ColorScheme(tuple(palette), color_map.ljust(256, b"\0"))


def parse_colors(definition: str, state_count: int) -> dict[int, Color]:
    """Parse lines of a state and its color, or of the two ends of a gradient over live states."""
    colors: dict[int, Color] = {}
    section = re.search(r"(?ms)^@COLORS\b[^\n]*(.*?)(?:^@|\Z)", definition)
    gradient = None
    for line in re.findall(r"(?m)^(?:[ \t]*\d{1,9}\b){4,6}", section[1] if section else ""):
        state, *numbers = map(int, line.split())
        if len(numbers) == 5:
            gradient = [min(number, 255) for number in (state, *numbers)]
            colors = {0: colors[0]} if 0 in colors else {}
        elif state < state_count:
            colors[state] = tuple(min(number, 255) for number in numbers[:3])
    if gradient is None:
        return colors
    live_colors = make_gradient(tuple(gradient[:3]), tuple(gradient[3:]), state_count - 1)
    return dict(enumerate(live_colors, 1)) | colors


def index_colors(palette: list[Color], colors: Iterable[Color]) -> bytes:
    """Return the index of each color. Append it to `palette`, or if that is full, approximate."""
    indices = bytearray()
    for color in colors:
        if color not in palette and len(palette) < 256:
            palette.append(color)
        distances = [] if color in palette else [dist(color, other) for other in palette]
        indices.append(distances.index(min(distances)) if distances else palette.index(color))
    return bytes(indices)


def get_luminance(color: Color) -> float:
    return 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]


def is_dark(color: Color) -> bool:
    return get_luminance(color) < 128


def limit_luminance(color: Color) -> Color:
    """Return a similar color that is visible on both black and white."""
    luminance = get_luminance(color)
    if luminance < _MIN_LUMINANCE:
        return blend_colors(color, WHITE, (_MIN_LUMINANCE - luminance) / (255 - luminance))
    return blend_colors(color, _BLACK, max(0, 1 - _MAX_LUMINANCE / luminance))


def _ensure_contrast(color: Color, background: Color) -> Color:
    while dist(color, background) < _MIN_DISTANCE:
        color = blend_colors(color, WHITE if is_dark(background) else _BLACK, 0.05)
    return color
