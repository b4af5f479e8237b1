"""The default colors of each rule's states, as indices into one palette."""

from colorsys import hls_to_rgb
from functools import lru_cache

from lifecodec.pattern import Pattern
from lifecodec.render.downsampling import quantize_density
from lifecodec.render.raster import Raster
from lifecodec.rules import parse_rule

type Color = tuple[int, ...]

# Every palette starts with a gradient from the background to state 1.
BACKGROUND, GRID, FOREGROUND = 0, 2, 15
WHITE = 255, 255, 255
# A downsampled single cell must remain visible.
_MIN_DENSITY_LEVEL = 7
_DECAY_COLOR_COUNT = 64


def blend_colors(start: Color, end: Color, fraction: float) -> Color:
    return tuple(a - int((a - b) * fraction) for a, b in zip(start, end, strict=True))


def make_gradient(start: Color, end: Color, count: int) -> list[Color]:
    return [blend_colors(start, end, index / max(1, count - 1)) for index in range(count)]


def _generate_color(index: int) -> Color:
    """Advance the hue by the golden angle, so that consecutive states contrast."""
    lightness = 0.42 if index % 2 else 0.62
    return tuple(round(255 * value) for value in hls_to_rgb(0.58 + index * 0.382, lightness, 0.8))


PALETTE = make_gradient(WHITE, (22, 27, 38), FOREGROUND + 1)


def _add_colors(*colors: Color) -> range:
    PALETTE.extend(colors)
    return range(len(PALETTE) - len(colors), len(PALETTE))


# States from 2. Dead states are pale, and live states saturated.
_HISTORY = _add_colors(
    (176, 205, 245), (0, 140, 70), (245, 160, 160), (215, 140, 0), (140, 140, 140)
)
_WIREWORLD = _add_colors((0, 90, 230), (225, 45, 35), (245, 195, 80))
_DECAY = _add_colors(*make_gradient((205, 35, 35), (255, 228, 160), _DECAY_COLOR_COUNT))
_HEX_COLORS = "d01c8b 00998f 6a3dc4 7a9400 e0561b 47597a 8c510a 0098c8 b08f00 1565d8 b2182b"
_LIVE = _add_colors(*(tuple(bytes.fromhex(color)) for color in _HEX_COLORS.split()))
_DEAD = _add_colors(*(blend_colors(PALETTE[index], WHITE, 0.68) for index in _LIVE))
_HUES = _add_colors(*map(_generate_color, range(256 - len(PALETTE))))

_PAIRS = [index for pair in zip(_LIVE, _DEAD, strict=True) for index in pair]
_VARIANT_COLORS = {
    "history": [*_HISTORY],
    "super": [*_HISTORY, *_PAIRS[:19]],
    "investigator": [*_PAIRS[:12], *_LIVE[6:9], *_PAIRS[18:]],
}


@lru_cache(maxsize=256)
def get_color_map(rule_string: str) -> bytes:
    """Return the palette index of each state."""
    rule = parse_rule(rule_string)
    indices = [BACKGROUND, FOREGROUND, *_VARIANT_COLORS.get(rule.variant, ())]
    if rule.canonical_string.partition(":")[0].lower() == "wireworld":
        indices[1:] = _WIREWORLD
    elif rule.generations_state_count:
        count = min(rule.state_count, 256) - 2
        indices += [_DECAY[(2 * i + 1) * len(_DECAY) // (2 * count)] for i in range(count)]
    return bytes(indices + [_HUES[i % len(_HUES)] for i in range(len(indices) - 2, 254)])


def to_density_indices(raster: Raster) -> bytes:
    """Return the gradient's index for each sample of a downsampled two-state raster."""
    return quantize_density(raster.populations, _MIN_DENSITY_LEVEL, FOREGROUND)


def to_palette_indices(raster: Raster, pattern: Pattern) -> bytes:
    """Return the index in `PALETTE` of each sample."""
    if raster.zoom > 1 and pattern.max_state == 1:
        return to_density_indices(raster)
    return bytes(raster.states).translate(get_color_map(pattern.rule))
