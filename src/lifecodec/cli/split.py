"""`lifecodec split`."""

__lazy_modules__ = ["lifecodec.life.emitters.detection", "lifecodec.life.emitters.growth_labels"]

import os
from collections.abc import Iterator
from functools import partial

import click

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch, open_policy
from lifecodec.cli.converter import Converter
from lifecodec.cli.edits import PatternEdits
from lifecodec.cli.output_target import write_file
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.cli.terminal import escape_controls
from lifecodec.cli.warnings import ResultWithWarnings
from lifecodec.containers.atomic_write import is_directory_path
from lifecodec.containers.file_names import strip_path_root
from lifecodec.formats.apgcode.serializer import prefix_with_rule
from lifecodec.formats.census import Census
from lifecodec.formats.registry import FORMATS
from lifecodec.life.emitters.detection import EMITTER_KINDS, find_emitter
from lifecodec.life.emitters.growth_labels import compute_growth_label
from lifecodec.life.filtering import identify_cached
from lifecodec.life.separation.splitting import (
    flatten_history,
    get_unsupported_reason,
    has_marks,
    split,
    split_live_cells,
)
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.writer.output_format import resolve_output_format
from lifecodec.writer.policy import Loss


@options.define_command("split", "collections/ -o known.sof", "ash.rle --count --names objects.sof")
@options.inputs_argument
@options.add_output_options
@options.flatten_flag
@options.canonical_flag
@click.option("--count", "as_census", is_flag=True, help="Write a census, as Catagolue's CSV.")
@click.option(
    "--names",
    "name_inputs",
    multiple=True,
    type=options.INPUT_PATH,
    metavar="COLLECTION",
    help="With --count, look up object names in this collection.",
)
@options.force_flag
@options.add_pipeline_options()
def split_patterns(
    inputs: tuple[str, ...],
    output: str,
    target_format: str | None,
    bare: bool,
    flatten: bool,
    canonical: bool,
    as_census: bool,
    name_inputs: tuple[str, ...],
    force: bool,
    pipeline: InputPipeline,
) -> None:
    """Split patterns into their objects.

    A comment on each part records its source and position. Non-periodic parts are written too, so
    the output contains every live cell.
    """
    as_census = as_census or target_format == "census"
    if name_inputs and not as_census:
        raise click.UsageError("--names requires --count.")
    if as_census and (target_format not in (None, "census") or is_directory_path(output)):
        raise click.UsageError("--count requires a single output file in census format.")
    needs_marks = not (as_census or flatten or canonical)
    keeps_marks = needs_marks and _stores_marks(output, target_format)
    splitter = partial(
        _split_record, pipeline.simulation_limits, as_census, keeps_marks, needs_marks
    )
    policy = open_policy(pipeline, output, force, Loss.NONE if as_census else Loss.ARRANGEMENT)
    batch = Batch(inputs, pipeline._replace(splitter=splitter), policy)
    if as_census:
        read_options = pipeline.read_options._replace(format=None)
        name_batch = Batch(
            name_inputs, pipeline._replace(read_options=read_options, selection=None), policy
        )
        chunks = _encode_census(batch, name_batch if name_inputs else None)
        write_file(output, chunks, FORMATS["census"], batch)
        batch.warnings.print_warnings("census")
    else:
        converter = Converter(
            batch, output, target_format, bare, PatternEdits(flatten, None, canonical)
        )
        converter.write_output(batch)
    batch.exit_on_failure()


def _stores_marks(output: str, target_format: str | None) -> bool:
    name = resolve_output_format("" if is_directory_path(output) else output, target_format)
    return FORMATS[name].is_multi_state


def _split_record(
    limits: SimulationLimits,
    as_census: bool,
    keeps_marks: bool,
    needs_marks: bool,
    record: PatternRecord,
) -> Iterator[PatternRecord | ResultWithWarnings[None]]:
    if reason := get_unsupported_reason(record.pattern):
        yield ResultWithWarnings(None, [], f"not split: {reason}")
    path = strip_path_root(record.document.relative_path or os.path.basename(record.document.label))
    source = escape_controls(f"Source: {path}:{record.line}")
    if keeps_marks:
        parts = split(record.pattern, **limits)
    else:
        parts = split_live_cells(record.pattern, limits, merges_parts=not as_census)
        if needs_marks and has_marks(record.pattern):
            yield ResultWithWarnings(None, ["History marks"])
    for part in parts:
        if not as_census:
            # The constructor is much faster than `replace`, which normalizes every comment.
            shape, position, rule, name, author, comments, *_ = part._get_arguments()
            comments = *comments, f"{source} at {part.position}"
            part = Pattern(
                shape, position, rule, name, author, comments, part.generation, part.rule_definition
            )
        yield PatternRecord(part, record.document, record.line, record.format, False)


def _classify_record(limits: SimulationLimits, record: PatternRecord) -> tuple[str, str | None]:
    """Return the apgcode or label, and the name of the pattern."""
    identity = identify_cached(record.pattern, limits)
    apgcode = identity.apgcode
    if (
        apgcode is None
        and identity.kind in EMITTER_KINDS
        and (emitter := find_emitter(record.pattern, limits))
    ):
        apgcode = compute_growth_label(emitter)
    if apgcode is None:
        return "UNIDENTIFIED", None
    apgcode = prefix_with_rule(apgcode, flatten_history(record.pattern).rule)
    return apgcode, record.get_named_pattern().name


def _encode_census(batch: Batch, name_batch: Batch | None) -> Iterator[bytes]:
    census = Census(batch.pipeline.limits)
    task = partial(_classify_record, batch.pipeline.simulation_limits)
    if name_batch:
        for _, (apgcode, name) in name_batch.map_records(task):
            census.set_default_name(apgcode, name)
    batch.policy.is_result_empty = True
    for _, (apgcode, name) in batch.map_records(task):
        batch.policy.is_result_empty = False
        census.add_occurrences(apgcode, 1)
        census.set_default_name(apgcode, name)
    yield census.finish()
