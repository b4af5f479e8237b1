"""`lifecodec show`."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import click

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch, open_policy
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.cli.terminal import escape_controls, is_terminal, print_result
from lifecodec.containers.documents import Document
from lifecodec.errors import Error
from lifecodec.pattern import Pattern
from lifecodec.render.drawing import IMAGE_FORMATS, Renderer

type _CaptionedPattern = tuple[Pattern, int, str]  # A pattern, its line and its caption.
type _PatternStream = Iterator[tuple[Document, _CaptionedPattern]]

_FRAME_SECONDS = 0.1


@options.define_command(
    "show", "glider.rle", "objects.sof -o sheet.png", "acorn.rle --generations 99 -o a.gif"
)
@options.inputs_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    help="A .svg or .png file, or a .gif that animates one period. Default: the terminal.",
)
@click.option(
    "--size",
    type=click.IntRange(8, 8192),
    metavar="N",
    help="Fit each pattern into N x N pixels, or N terminal columns.",
)
@click.option(
    "--generations",
    type=click.IntRange(1),
    metavar="N",
    help="Animate N generations of any pattern. SVG and PNG show the frames side by side.",
)
@click.option(
    "--style",
    type=click.Choice(["blocks", "braille", "ascii"], case_sensitive=False),
    help="Character set for the terminal. Default: blocks, or braille if blocks do not fit.",
)
@options.force_flag
@options.add_pipeline_options()
def show_patterns(
    inputs: tuple[str, ...],
    output: str | None,
    size: int | None,
    generations: int | None,
    style: str | None,
    force: bool,
    pipeline: InputPipeline,
) -> None:
    """Render patterns in the terminal, or as SVG, PNG or GIF.

    Multiple patterns form a contact sheet. A pattern that does not fit is downsampled.
    """
    format = "text" if output is None else os.path.splitext(output)[1][1:].lower()
    if output is not None and format not in IMAGE_FORMATS:
        raise click.UsageError(f"--output must end in .svg, .png or .gif, got {output!r}.")
    if output and style:
        raise click.UsageError("--style and --output are mutually exclusive.")
    batch = Batch(inputs, pipeline, open_policy(pipeline, output or "-", force))
    patterns = _iter_captioned_patterns(batch)
    lookahead = list(islice(patterns, 2))
    patterns = chain(lookahead, patterns)
    renderer = Renderer(format, len(lookahead) == 1, size, generations, pipeline.simulation_limits)
    if output:
        tiles = list(_render_patterns(renderer.render_tiles, patterns, batch))
        if tiles or os.path.isfile(output):  # the policy refuses to empty a file
            batch.policy.write_file(output, [renderer.encode_image(tiles)] if tiles else [], None)
    elif lookahead:
        animate = bool(generations) and len(lookahead) == 1
        _print_patterns(renderer, patterns, batch, style, animate)
    batch.exit_on_failure()


def _caption_with_name(record: PatternRecord) -> _CaptionedPattern:
    return record.pattern, record.line, record.pattern.name or ""


def _iter_captioned_patterns(batch: Batch) -> _PatternStream:
    """The default caption is the file's stem, with the line number after the first pattern."""
    previous_document = None
    for document, (pattern, line, name) in batch.map_records(_caption_with_name):
        stem = document.stem
        location = f"{stem or 'line'}:{line}" if document is previous_document else stem
        previous_document = document
        yield document, (pattern, line, escape_controls(name or location or ""))


def _render_patterns[T](
    render_pattern: Callable[[Pattern, str], Iterable[T]], patterns: _PatternStream, batch: Batch
) -> Iterator[T]:
    def render_item(item: _CaptionedPattern) -> Iterable[T]:
        pattern, line, caption = item
        try:
            return render_pattern(pattern, caption)
        except Error as error:
            raise error.attach_location(None, line) from None

    return chain.from_iterable(output for _, output in batch.map_results(render_item, patterns))


def _print_patterns(
    renderer: Renderer, patterns: _PatternStream, batch: Batch, style: str | None, animate: bool
) -> None:
    is_tty = is_terminal(sys.stdout)
    encoding = sys.stdout.encoding if is_tty else "utf-8"
    supports_ansi = is_tty and os.environ.get("TERM") != "dumb"
    animate = animate and supports_ansi
    renderer.terminal_size = shutil.get_terminal_size()
    renderer.styles = [style] if style else _get_supported_styles(encoding, is_tty)
    renderer.use_color = supports_ansi and not os.environ.get("NO_COLOR")
    renderer.is_single_pattern |= animate
    text_blocks = _render_patterns(
        lambda pattern, caption: renderer.render_text_blocks(
            pattern, caption.encode(encoding, "backslashreplace").decode(encoding)
        ),
        patterns,
        batch,
    )
    if not animate:
        for row in renderer.arrange_text_rows(text_blocks):
            print_result(row)
        return
    erase_sequence = ""
    for text_block in text_blocks:
        (frame,) = renderer.arrange_text_rows([text_block])
        print_result(erase_sequence + frame)
        erase_sequence = f"\x1b[{len(frame.splitlines())}A\x1b[J"
        time.sleep(_FRAME_SECONDS)


def _get_supported_styles(encoding: str, is_tty: bool) -> list[str]:
    """Return the styles that standard output can display, in order of increasing resolution."""
    if "?" in "▀▄█".encode(encoding, "replace").decode(encoding):
        return ["ascii"]
    # The fonts of the Linux virtual console and the legacy Windows console have no braille.
    is_legacy_console = os.environ.get("TERM") == "linux" or (
        os.name == "nt" and not {"WT_SESSION", "TERM_PROGRAM"} & set(os.environ)
    )
    if (is_tty and is_legacy_console) or not "⣿".encode(encoding, "ignore"):
        return ["blocks"]
    return ["symbols", "blocks", "braille"]
