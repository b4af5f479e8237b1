"""Render patterns as a complete image or as text."""

__lazy_modules__ = [
    "lifecodec.life.advancing",
    "lifecodec.life.emitters.detection",
    "lifecodec.life.identification",
    "lifecodec.render.bitmap",
    "lifecodec.render.terminal",
]

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, starmap

from lifecodec.errors import Error
from lifecodec.life.advancing import iter_generations
from lifecodec.life.emitters.detection import find_emitter
from lifecodec.life.identification import require_cycle
from lifecodec.limits import MAX_GROWTH, MAX_SIZE, SimulationLimits, make_simulation_limits
from lifecodec.pattern import Pattern, require_pattern
from lifecodec.render.bitmap import encode_gif, encode_png
from lifecodec.render.sheet import Sheet, Tile, build_tile, check_image_size
from lifecodec.render.svg import encode_svg
from lifecodec.render.terminal import TextBlock, arrange_blocks, render_blocks

IMAGE_FORMATS = ("svg", "png", "gif")
# Default sizes, in pixels.
_SINGLE_IMAGE_SIZE, _TILE_SIZE = 800, 128
# Default sizes of one of several text blocks, in terminal columns and rows.
_BLOCK_WIDTH, _BLOCK_HEIGHT, _CAPTION_WIDTH = 38, 12, 24

# A gun, puffer or rake is animated for whole periods that total at least this, to show its output.
_MIN_EMITTER_GENERATIONS = 120


def draw(
    patterns: Pattern | Iterable[Pattern],
    format: str = "svg",
    *,
    size: int | None = None,
    generations: int | None = None,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> str | bytes:
    """Render `patterns`. Return str for "svg" and "text", and bytes for "png" and "gif".

    Several patterns form a contact sheet, each within `size` pixels or columns. A GIF animates one
    period (or several, of a gun, puffer or rake), or `generations` generations, which the other
    formats show side by side. The `max_` keywords are those of `identify`.
    """
    if format not in (*IMAGE_FORMATS, "text"):
        raise Error(f"format must be {', '.join(IMAGE_FORMATS)} or text, got {format!r}")
    patterns = [patterns] if isinstance(patterns, Pattern | str | bytes) else list(patterns)
    for pattern in patterns:
        require_pattern(pattern, "each of patterns")
    if not patterns:
        raise Error("patterns must contain at least 1 pattern, got 0")
    if size is not None and size < 8:
        raise Error(f"size must be at least 8, got {size}")
    limits = make_simulation_limits(max_generations, max_size, max_growth)
    renderer = Renderer(format, len(patterns) == 1, size, generations, limits)
    arguments = [(pattern, pattern.name or "") for pattern in patterns]
    if format == "text":
        blocks = chain.from_iterable(starmap(renderer.render_text_blocks, arguments))
        return "\n".join(renderer.arrange_text_rows(blocks))
    data = renderer.encode_image([*chain.from_iterable(starmap(renderer.render_tiles, arguments))])
    return data.decode() if format == "svg" else data


class Renderer:
    """Renders one pattern at a time, so that the caller can continue after an error."""

    def __init__(
        self,
        format: str,
        is_single_pattern: bool,
        size: int | None,
        generations: int | None,
        limits: SimulationLimits,
    ) -> None:
        if generations is not None and generations < 1:
            raise Error(f"generations must be at least 1, got {generations}")
        check_image_size(1, 1, generations or 1)
        self._format, self._size, self._limits = format, size, limits
        self._generations = generations
        self.is_single_pattern = is_single_pattern and (format == "gif" or not generations)
        self.terminal_size = 80, 24
        self.styles: Sequence[str] = "symbols", "blocks", "braille"
        self.use_color = False

    def render_tiles(self, pattern: Pattern, name: str) -> list[Tile]:
        size = self._size or (_SINGLE_IMAGE_SIZE if self.is_single_pattern else _TILE_SIZE)
        tile = build_tile(self._compute_frames(pattern), name, size, upscale=bool(self._size))
        if self._format == "gif":
            return [tile]
        return [
            tile._replace(frames=[frame], name=self._format_caption(name, pattern, index))
            for index, frame in enumerate(tile.frames)
        ]

    def encode_image(self, tiles: list[Tile]) -> bytes:
        if self._format == "svg":
            return encode_svg(Sheet(tiles)).encode()
        return (encode_gif if self._format == "gif" else encode_png)(Sheet(tiles))

    def render_text_blocks(self, pattern: Pattern, name: str) -> list[TextBlock]:
        width, height = self.terminal_size
        if self._size:
            max_size = self._size, self._size // 2
        elif self.is_single_pattern:
            max_size = width, max(1, height - 3)  # reserve lines for the name, scale and prompt
        else:
            max_size = min(width, _BLOCK_WIDTH), _BLOCK_HEIGHT
        blocks = render_blocks(self._compute_frames(pattern), max_size, self.styles, self.use_color)
        return [
            block._replace(name=self._format_caption(name, pattern, index))
            for index, block in enumerate(blocks)
        ]

    def arrange_text_rows(self, blocks: Iterable[TextBlock]) -> Iterator[str]:
        width = self.terminal_size[0]
        caption_width = width if self.is_single_pattern else min(width, _CAPTION_WIDTH)
        return arrange_blocks(blocks, width, caption_width)

    def _format_caption(self, name: str, pattern: Pattern, frame_index: int) -> str:
        generation = pattern.generation + frame_index
        return f"{name} ({generation})".lstrip() if self._generations else name

    def _compute_frames(self, pattern: Pattern) -> list[Pattern]:
        if self._generations:
            return list(iter_generations(pattern, self._generations))
        if self._format != "gif":
            return [pattern]
        try:
            period = require_cycle(pattern, "no period", self._limits).period
        except Error as error:
            if emitter := find_emitter(pattern, self._limits):
                return _compute_emitter_frames(pattern, emitter.period)
            with suppress(Error):  # the hint applies only if the pattern can be simulated
                next(iter_generations(pattern, 1))
                error.cause += (
                    "; use --generations, or generations=, to animate a non-periodic pattern"
                )
            raise
        check_image_size(1, 1, period)
        return list(iter_generations(pattern, period))  # unlike `phases`, with all states


def _compute_emitter_frames(pattern: Pattern, period: int) -> list[Pattern]:
    frame_count = period * -(-_MIN_EMITTER_GENERATIONS // period)
    check_image_size(1, 1, frame_count)
    return list(iter_generations(pattern, frame_count))
