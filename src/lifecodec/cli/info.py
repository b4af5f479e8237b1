"""`lifecodec info`."""

__lazy_modules__ = ["json"]

import json
from functools import partial

import click

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.cli.terminal import escape_controls, print_result
from lifecodec.errors import Error
from lifecodec.formats.registry import WRITABLE_FORMATS
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.writer.encoder import Encoder

# A census or 5S row encodes more than the cells, so its size is not comparable.
_MEASURED_FORMATS = [name for name in WRITABLE_FORMATS if name not in ("census", "sss")]
_JSON_FIELDS = ("name", "author", "rule", "width", "height", "position", "population", "generation")


@options.define_command("info", "glider.rle --sizes")
@options.inputs_argument
@options.json_flag
@click.option("--sizes", "with_sizes", is_flag=True, help="Add the bare byte size in each format.")
@options.add_pipeline_options(has_simulation_limits=False)
def print_pattern_info(
    inputs: tuple[str, ...], as_json: bool, with_sizes: bool, pipeline: InputPipeline
) -> None:
    """Print each pattern's format, name, rule, bounding box and population."""
    batch = Batch(inputs, pipeline)
    for _, text in batch.map_records(partial(_format_info, as_json, with_sizes, pipeline.limits)):
        print_result(text)
    batch.exit_on_failure()


def _format_info(as_json: bool, with_sizes: bool, limits: Limits, record: PatternRecord) -> str:
    pattern, sizes = record.pattern, None
    if with_sizes:
        sizes = {format: _measure_size(pattern, format, limits) for format in _MEASURED_FORMATS}
    if as_json:
        fields = {"file": record.document.label, "line": record.line, "format": record.format}
        fields |= {field: getattr(pattern, field) for field in _JSON_FIELDS}
        return json.dumps(fields | {"sizes": sizes} if sizes else fields)
    x, y = pattern.position
    name = f" {pattern.name}:" if pattern.name else ""
    text = escape_controls(
        f"{record.document.label}:{record.line}:{name} {record.format}, rule {pattern.rule}, "
        f"{pattern.width} x {pattern.height} at ({x}, {y}), population {pattern.population}"
    )
    return f"{text}\n{_format_size_table(sizes)}" if sizes else text


def _measure_size(pattern: Pattern, format: str, limits: Limits) -> int | None:
    """Return the byte length of `dumps(pattern, format, bare=True)`, or None if that fails."""
    try:
        encoder = Encoder(format, limits, bare=True)
        return len(encoder.encode(pattern)) + len(encoder.finish())
    except Error:
        return None


def _format_size_table(sizes: dict[str, int | None]) -> str:
    columns = [(format, "-" if size is None else str(size)) for format, size in sizes.items()]
    return "\n".join(
        "".join(column[row].rjust(max(map(len, column)) + 2) for column in columns)
        for row in (0, 1)
    )
