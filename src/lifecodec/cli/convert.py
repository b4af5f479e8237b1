"""`lifecodec convert`."""

__lazy_modules__ = [
    "lifecodec.cli.archiving",
    "lifecodec.cli.clipboard",
    "lifecodec.containers.members",
]

import click

import lifecodec.cli.options as options
from lifecodec.cli.archiving import ArchiveCommand
from lifecodec.cli.batch import Batch, open_policy
from lifecodec.cli.clipboard import read_clipboard, write_clipboard
from lifecodec.cli.converter import Converter
from lifecodec.cli.edits import FLIP_AXES, PatternEdits, parse_angle, parse_offset
from lifecodec.cli.records import InputPipeline
from lifecodec.containers.atomic_write import is_directory_path
from lifecodec.containers.file_names import split_file_name
from lifecodec.containers.members import MemberFilter
from lifecodec.containers.signatures import PACK_EXTENSION
from lifecodec.containers.traversal import File
from lifecodec.errors import Error
from lifecodec.writer.output_format import resolve_output_format


@options.define_command(
    "convert",
    "glider.rle --to nyb --bare",
    "patterns.zip -o all.sof",
    "all.sof --to cells -o cells/",
    "patterns/ -o patterns.lpk",
)
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=options.INPUT_PATH)
@options.add_output_options
@click.option(
    "--member",
    "member_globs",
    multiple=True,
    metavar="GLOB",
    help="Read only the matching paths of a directory or an archive.",
)
@options.flatten_flag
@click.option(
    "--advance", "advance_count", type=click.IntRange(0), metavar="N", help="Run for N generations."
)
@options.canonical_flag
@click.option(
    "--rotate",
    "degrees",
    type=int,
    callback=parse_angle,
    metavar="DEGREES",
    help="Rotate clockwise by a multiple of 90, or of 60 on a hexagonal or triangular grid.",
)
@click.option(
    "--flip",
    "flip_axis",
    type=click.Choice(FLIP_AXES, case_sensitive=False),
    metavar="AXIS",
    help="Reflect: x swaps left and right, y top and bottom; or diagonal or antidiagonal.",
)
@click.option(
    "--translate", "offset", callback=parse_offset, metavar="DX,DY", help="Move right and down."
)
@click.option("--paste", "from_clipboard", is_flag=True, help="Read from the clipboard.")
@click.option("--copy", "to_clipboard", is_flag=True, help="Write to the clipboard.")
@options.force_flag
@options.add_pipeline_options()
def convert_patterns(
    inputs: tuple[str, ...],
    output: str,
    target_format: str | None,
    bare: bool,
    member_globs: tuple[str, ...],
    flatten: bool,
    advance_count: int | None,
    canonical: bool,
    degrees: int | None,
    flip_axis: str | None,
    offset: tuple[int, int] | None,
    from_clipboard: bool,
    to_clipboard: bool,
    force: bool,
    pipeline: InputPipeline,
) -> None:
    """Convert patterns between formats.

    An INPUT is a file, a directory, an archive, pattern text, or - for standard input. Multiple
    patterns are written as one collection, in which the only pattern of a file has the file's stem
    as its default name.

    --flatten, --advance, --canonical, --rotate, --flip and --translate apply in that order.

    A directory or an archive is stored byte for byte in a .lpk file, and -o DIR/ extracts it.
    """
    if not inputs and not from_clipboard:
        raise click.UsageError("Expected an INPUT, - for standard input, or --paste.")
    if to_clipboard and output != "-":
        raise click.UsageError("--copy and --output are mutually exclusive.")
    sources: list[File] = [*inputs, read_clipboard()] if from_clipboard else [*inputs]
    policy, has_error = open_policy(pipeline, output, force), False
    source_format, _, rule, encoding = pipeline.read_options
    has_read_options = source_format not in (None, "pack") or rule or encoding
    edits = PatternEdits(flatten, advance_count, canonical, degrees, flip_axis, offset)
    has_edits = edits != PatternEdits()
    changes_patterns = bare or has_edits or pipeline.selection or has_read_options
    if not (changes_patterns or from_clipboard or to_clipboard):
        is_directory = is_directory_path(output)
        if not target_format if is_directory else _is_pack_output(output, target_format):
            command = ArchiveCommand(inputs, member_globs, policy, pipeline.limits)
            (command.extract_archives if is_directory else command.create_archive)(output)
            sources, has_error = [*command.remaining_inputs], command.has_error
            if not sources:
                raise click.exceptions.Exit(int(has_error))
    batch = Batch(sources, pipeline, policy)
    batch.has_output_error = has_error
    if member_globs:
        batch.select_members(MemberFilter(member_globs))
    converter = Converter(
        batch, output, target_format, bare, edits if has_edits else None, use_origins=True
    )
    if to_clipboard:
        _copy_to_clipboard(batch, converter)
    else:
        converter.write_output(batch)
    batch.exit_on_failure()


def _is_pack_output(output: str, format: str | None) -> bool:
    is_candidate = format == "pack" or split_file_name(output)[1] == PACK_EXTENSION
    return is_candidate and resolve_output_format(output, format) == "pack"


def _copy_to_clipboard(batch: Batch, converter: Converter) -> None:
    format = converter.create_encoder().format
    if format.is_binary:
        raise Error(f"cannot write binary format {format.name} to the clipboard")
    if text := b"".join(converter.encode_collection(batch)).decode().removesuffix("\n"):
        write_clipboard(text)
    batch.warnings.print_warnings(format.name)
