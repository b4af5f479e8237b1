"""`lifecodec stamp`."""

from collections.abc import Iterator
from functools import partial

import click

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch, open_policy
from lifecodec.cli.output_target import write_file
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.containers.atomic_write import is_directory_path
from lifecodec.life.separation.splitting import split_sheet
from lifecodec.life.stamp_layout import Stamp, build_sheet, measure_stamp
from lifecodec.limits import SimulationLimits
from lifecodec.writer.encoder import Encoder
from lifecodec.writer.output_format import resolve_output_format
from lifecodec.writer.policy import Loss


@options.define_command("stamp", "objects.sof -o sheet.rle")
@options.inputs_argument
@click.option("-o", "--output", type=options.OUTPUT_PATH, default="-", help="Default: stdout.")
@options.target_format_option
@options.force_flag
@options.add_pipeline_options()
def write_stamp_collection(
    inputs: tuple[str, ...],
    output: str,
    target_format: str | None,
    force: bool,
    pipeline: InputPipeline,
) -> None:
    """Arrange objects in one stamp collection, in which they never interact.

    Objects are grouped by speed or period. An index in the comments stores their names, authors
    and comments. An input sheet contributes its objects. Any pattern that is not an object, a gun,
    a puffer or a rake is reported and omitted.
    """
    if is_directory_path(output):
        raise click.UsageError(f"--output must be a file, got directory {output!r}.")
    encoder = Encoder(resolve_output_format(output, target_format), pipeline.limits)
    pipeline = pipeline._replace(splitter=partial(_expand_sheet, pipeline.simulation_limits))
    batch = Batch(inputs, pipeline, open_policy(pipeline, output, force, Loss.ARRANGEMENT))

    def encode_sheet() -> Iterator[bytes]:
        results = batch.map_records(partial(_measure_record, pipeline.simulation_limits))
        if stamps := [stamp for _, stamp in results]:
            sheet = build_sheet(stamps, batch.report_failure)
            yield encoder.encode_single_file(sheet)
            dropped_fields = (
                ["names", "authors", "comments"] if encoder.get_dropped_fields(sheet) else []
            )
            batch.warnings.add_warnings(dropped_fields, encoder.get_compatibility_warning(sheet))

    write_file(output, encode_sheet(), encoder.format, batch)
    format = encoder.format
    batch.warnings.print_warnings(format.name if format.is_bare else "a stamp collection")
    batch.exit_on_failure()


def _expand_sheet(limits: SimulationLimits, record: PatternRecord) -> list[PatternRecord]:
    parts = split_sheet(record.pattern, limits) or []
    return [record._replace(pattern=part, is_only_pattern=False) for part in parts] or [record]


def _measure_record(limits: SimulationLimits, record: PatternRecord) -> Stamp:
    return measure_stamp(record.get_named_pattern(), limits)
