"""Render patterns as bitmaps of palette indices."""

from math import ceil, floor

from lifecodec import LimitError, Pattern
from lifecodec.frontend import Raster, rasterize, rasterize_window, to_palette_indices
from page.description import format_integer
from page.errors import BROWSER_LIMIT_HINT
from page.protocol import Payload

_THUMBNAIL_SIZE = 120


def render_thumbnail(pattern: Pattern) -> Payload:
    return _serialize_raster(next(rasterize([pattern], _THUMBNAIL_SIZE, _THUMBNAIL_SIZE)), pattern)


def get_bounding_box(pattern: Pattern, origin: tuple[int, int]) -> list[float]:
    """Return left, top, right and bottom relative to `origin`, as JavaScript's doubles."""
    if (extent := max(pattern.width, pattern.height)) > 2**1000:
        raise LimitError(
            f"extent of {format_integer(extent)} cells exceeds 2^1000, {BROWSER_LIMIT_HINT}"
        )
    x, y = pattern.position[0] - origin[0], pattern.position[1] - origin[1]
    return [float(edge) for edge in (x, y, x + pattern.width, y + pattern.height)]


def render_frame(
    pattern: Pattern, origin: tuple[int, int], viewport: list[float], zoom_level: int
) -> Payload:
    """Render `viewport`, which is relative to `origin`, at 2^`zoom_level` cells per pixel."""
    x, y = origin
    left, top, right, bottom = viewport
    window = x + floor(left), y + floor(top), x + ceil(right), y + ceil(bottom)
    raster, left, top = rasterize_window(pattern, *window, zoom_level)
    population_text = f"{format_integer(pattern.population)} cell{'s' * (pattern.population != 1)}"
    return _serialize_raster(raster, pattern) | {
        "left": float(left - x) if raster.width else 0,
        "top": float(top - y) if raster.width else 0,
        "cellsPerPixel": float(raster.zoom),
        "boundingBox": get_bounding_box(pattern, origin) if pattern.population else None,
        "caption": f"Generation {format_integer(pattern.generation)} · {population_text}",
    }


def _serialize_raster(raster: Raster, pattern: Pattern) -> Payload:
    pixels = to_palette_indices(raster, pattern)
    return {"pixels": pixels, "width": raster.width, "height": raster.height}
