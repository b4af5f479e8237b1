"""Render patterns. Cells become a `Raster`, and then terminal text or a `Tile` of a `Sheet`."""

__lazy_modules__ = ["lifecodec.render.sheet", "lifecodec.render.svg"]

from lifecodec.pattern import Pattern
from lifecodec.render.sheet import Sheet, build_tile
from lifecodec.render.svg import encode_svg

_NOTEBOOK_IMAGE_SIZE = 400


def render_notebook_svg(pattern: Pattern) -> str:
    return encode_svg(Sheet([build_tile([pattern], pattern.name or "", _NOTEBOOK_IMAGE_SIZE)]))
