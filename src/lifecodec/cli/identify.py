"""`lifecodec identify`."""

__lazy_modules__ = [
    "json",
    "lifecodec.cli.infobox",
    "lifecodec.life.analysis.summary",
    "lifecodec.life.separation.splitting",
]

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import click

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch
from lifecodec.cli.infobox import format_infobox
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.cli.terminal import escape_controls, print_result
from lifecodec.errors import LimitError
from lifecodec.life.analysis.summary import Analysis, analyze
from lifecodec.life.identification import Identity, identify
from lifecodec.life.separation.splitting import split
from lifecodec.limits import SimulationLimits
from lifecodec.rules import LIFE
from lifecodec.text.csv_rows import format_csv_row

_CSV_COLUMNS = [
    *("file", "line", "name", "rule", "kind", "period", "dx", "dy", "speed", "least_population"),
    *("heat", "symmetry", "apgcode", "reason", "author"),
]


@options.define_command("identify", "glider.rle")
@options.inputs_argument
@options.json_flag
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with spreadsheet formulas escaped.")
@click.option(
    "--full",
    is_flag=True,
    help="Add mod, volatility, rule range, emissions, lifespan, the number of objects and more.",
)
@click.option("--infobox", is_flag=True, help="Print LifeWiki's infobox template.")
@options.add_pipeline_options()
def identify_patterns(
    inputs: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    full: bool,
    infobox: bool,
    pipeline: InputPipeline,
) -> None:
    """Print each object's kind, period, speed, apgcode, minimum population, heat and symmetry.

    A gun, a puffer or a rake is listed with its period. Any other pattern that is not periodic
    within the limits, or whose rule is unsupported, is listed with the reason.
    """
    if as_json + as_csv + infobox > 1:
        raise click.UsageError("--json, --csv and --infobox are mutually exclusive.")
    columns = None
    if as_csv:
        columns = [*_CSV_COLUMNS, "objects", *_get_analysis_fields()] if full else _CSV_COLUMNS
        print_result(format_csv_row(columns))
    batch, limits = Batch(inputs, pipeline), pipeline.simulation_limits
    task = partial(_format_record, as_json, columns, full, limits)
    for _, text in batch.map_records(partial(_create_infobox, limits) if infobox else task):
        print_result(text)
    batch.exit_on_failure()


def _get_analysis_fields() -> tuple[str, ...]:
    return Analysis._fields[len(Identity._fields) :]


def _create_infobox(limits: SimulationLimits, record: PatternRecord) -> str:
    return format_infobox(record.pattern, analyze(record.pattern, **limits))


def _format_record(
    as_json: bool,
    csv_columns: list[str] | None,
    full: bool,
    limits: SimulationLimits,
    record: PatternRecord,
) -> str:
    pattern = record.pattern
    identity = analyze(pattern, **limits) if full else identify(pattern, **limits)
    if not (full or as_json or csv_columns):
        return _format_text(record, identity, None)
    fields: dict[str, Any] = {"file": record.document.label, "line": record.line}
    fields |= {"name": pattern.name, "author": pattern.author, "rule": pattern.rule}
    fields |= identity._asdict()
    if full:
        fields["objects"] = None
        with suppress(LimitError):
            is_emitter = fields["emissions"] is not None
            fields["objects"] = 1 if is_emitter else len(split(pattern.bare(), **limits))
    if as_json:
        return json.dumps(fields)
    if csv_columns is None:
        summary = _format_text(record, identity, fields["objects"])
        return "\n".join([summary, *map(escape_controls, _iter_detail_lines(fields))])
    fields["dx"], fields["dy"] = identity.displacement or (None, None)
    fields["heat"] = identity.heat and round(identity.heat, 2)
    row = (_simplify_value(fields[column]) for column in csv_columns)
    return format_csv_row(escape_controls(item) if isinstance(item, str) else item for item in row)


def _simplify_value(value: object) -> object:
    """Convert a box, a census or the reasons to text, and round a fraction."""
    if isinstance(value, tuple):
        return "{} x {}".format(*value)
    if isinstance(value, dict):
        return "; ".join(f"{key}: {item}" for key, item in value.items())
    return round(value, 4) if isinstance(value, float) else value


def _iter_detail_lines(fields: dict[str, Any]) -> Iterator[str]:
    for name in ("author", *_get_analysis_fields()):
        if name != "undecided" and fields[name] is not None:
            value = _simplify_value(fields[name])
            yield f"  {name.replace('_', ' ') + ':':<20}{'empty' if value == '' else value}"
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in (fields["undecided"] or {}).items():
        names_by_reason.setdefault(reason, []).append(name.replace("_", " "))
    for reason, names in names_by_reason.items():
        yield f"  {'undecided:':<20}{', '.join(names)}: {reason}"


def _format_text(
    record: PatternRecord, identity: Identity | Analysis, object_count: int | None
) -> str:
    pattern, kind, population = record.pattern, identity.kind, identity.least_population
    count_text = f"{object_count:,} separate objects" if (object_count or 1) > 1 else ""
    if kind == "unidentified":
        text = f"{count_text or kind}{', and as a whole' if count_text else ':'} {identity.reason}"
    else:
        text = kind + (f" in {pattern.rule}" if pattern.rule != LIFE else "")
        text += f", period {identity.period}" if kind != "still life" else ""
        text += f", {identity.speed}, moves {identity.displacement}" if identity.speed else ""
    if identity.apgcode:
        statistics = f"population {population}"
        if kind != "still life":
            statistics = f"least {statistics}, heat {round(identity.heat or 0, 2):g}"
        details = ", ".join(filter(None, [count_text, statistics, f"symmetry {identity.symmetry}"]))
        text += f", {_truncate_apgcode(identity.apgcode)} ({details})"
    name = f" {pattern.name}:" if pattern.name else ""
    return escape_controls(f"{record.document.label}:{record.line}:{name} {text}")


def _truncate_apgcode(apgcode: str) -> str:
    """The apgcode of a large spaceship can be several megabytes long."""
    if len(apgcode) <= 10_000:
        return apgcode
    return f"{apgcode[:40]}... ({len(apgcode):,} characters; --json gives them all)"
