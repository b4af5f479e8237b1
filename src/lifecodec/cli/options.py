"""The options that several commands share, and their sections in the help."""

__lazy_modules__ = [
    "lifecodec.life.filtering",
    "lifecodec.life.speeds",
    "lifecodec.rules.tables.search_path",
]

import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

from lifecodec.cli.records import InputPipeline
from lifecodec.errors import Error
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.life.filtering import Selection
from lifecodec.life.speeds import Speed, parse_speed
from lifecodec.limits import DEFAULT_LIMITS, MAX_GENERATIONS, MAX_GROWTH, MAX_SIZE, Limits
from lifecodec.reader.options import ReadOptions
from lifecodec.rules.tables.search_path import prepend_rule_path

type Callback = Callable[..., None]
# Maps a parameter name to its default and its help text.
type _LimitTable = dict[str, tuple[int | None, str]]

_KINDS = ("still-life", "oscillator", "spaceship", "gun", "puffer", "rake", "unidentified")
_RESOURCE_LIMITS: _LimitTable = {
    "max_runs": (DEFAULT_LIMITS.runs, "Maximum runs of live cells per pattern."),
    "max_output": (DEFAULT_LIMITS.output, "Maximum output bytes per pattern."),
    "max_unpacked": (DEFAULT_LIMITS.unpacked, "Maximum decompressed bytes per file."),
}
_MAX_GENERATIONS_HELP = f"Default: {MAX_GENERATIONS:,}, less for large patterns."
_SIMULATION_LIMITS: _LimitTable = {
    "max_generations": (None, f"Maximum generations to simulate. {_MAX_GENERATIONS_HELP}"),
    "max_size": (MAX_SIZE, "Maximum population, width and height to simulate."),
    "max_growth": (MAX_GROWTH, "Maximum growth of the bounding box, in cells."),
}
FILTER_PARAMETERS = (
    "kind",
    "period",
    "population",
    "speed",
    "name",
    "author",
    "in_rule",
    "smallest_per",
)
# Only --help-limits prints the section "Limits".
_HELP_SECTIONS = dict.fromkeys(_RESOURCE_LIMITS | _SIMULATION_LIMITS, "Limits")
_HELP_SECTIONS |= dict.fromkeys([*FILTER_PARAMETERS, "sort"], "Filtering and sorting")

INPUT_PATH = click.Path(allow_dash=True, readable=False)
OUTPUT_PATH = click.Path(allow_dash=True)
inputs_argument = click.argument(
    "inputs", metavar="INPUT...", nargs=-1, required=True, type=INPUT_PATH
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
force_flag = click.option("--force", is_flag=True, help="Overwrite existing files.")
canonical_flag = click.option(
    "--canonical", is_flag=True, help="Use each object's canonical phase and orientation."
)
flatten_flag = click.option(
    "--flatten", is_flag=True, help="Reduce a multi-state pattern to its live cells."
)
_bare_flag = click.option(
    "--bare",
    is_flag=True,
    help="Omit name, author, comments, position and generation. Implied by apgcode and life106, "
    "although life106 preserves coordinates.",
)
_output_option = click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    default="-",
    help="Output file, or a directory (DIR/) for one file per pattern. Default: standard output.",
)
_source_format_option = click.option(
    "--from",
    "source_format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="FORMAT",
    help="Input format. Default: detected.",
)
_rule_option = click.option(
    "--rule", metavar="RULE", help="Rule of input that states none. Default: B3/S23."
)


def _apply_rule_path(context: click.Context, _: click.Parameter, paths: tuple[str, ...]) -> None:
    if paths:
        context.with_resource(prepend_rule_path(paths))


_rule_path_option = click.option(
    "--rule-path",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    multiple=True,
    expose_value=False,
    callback=_apply_rule_path,
    help="Directory of .rule files, searched before LIFECODEC_RULE_PATH.",
)
_encoding_option = click.option(
    "--encoding", metavar="NAME", help="Input text encoding, such as cp1251. Default: UTF-8."
)
target_format_option = click.option(
    "--to",
    "target_format",
    type=click.Choice(WRITABLE_FORMATS, case_sensitive=False),
    metavar="FORMAT",
    help=f"One of {', '.join(WRITABLE_FORMATS)}. Default: from the output's extension, or rle.",
)


class _RangeSet:
    def __init__(self, expression: str) -> None:
        """Parse a comma-separated list of integers and inclusive ranges."""
        self._ranges = []
        for text in expression.split(","):
            match = re.fullmatch(r"(\d{1,30})|(\d{0,30})(?:\.\.|-)(\d{0,30})", text.strip())
            if match is None or not any(match.groups()):
                raise click.BadParameter(f"expected 46, 10..20, ..99 or 100.., got {text!r}")
            minimum, maximum = match[1] or match[2] or 0, match[1] or match[3] or 10**4000
            self._ranges.append(range(int(minimum), int(maximum) + 1))

    def __contains__(self, number: object) -> bool:
        return any(number in interval for interval in self._ranges)


class _SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, help_records in _group_help_records(ctx).items():
            if heading != "Limits":
                with formatter.section(heading):
                    formatter.write_dl(help_records)


def _group_help_records(context: click.Context) -> dict[str, list[tuple[str, str]]]:
    sections: dict[str, list[tuple[str, str]]] = {"Options": []}
    for option in context.command.get_params(context):
        if isinstance(option, click.Option) and (help_record := option.get_help_record(context)):
            sections.setdefault(_HELP_SECTIONS.get(option.name, "Options"), []).append(help_record)
    return sections


def _print_limits_help(context: click.Context, _: click.Parameter, is_requested: bool) -> None:
    if is_requested:
        formatter = context.make_formatter()
        help_records = _group_help_records(context)["Limits"]
        with formatter.section("Limits"):
            formatter.write_dl([(f"{flag.split()[0]} N", text) for flag, text in help_records])
        click.echo(formatter.getvalue().rstrip())
        context.exit()


def define_command(name: str, *example_arguments: str) -> Callable[[Callback], click.Command]:
    examples = (f"  lifecodec {name} {arguments}".rstrip() for arguments in example_arguments)
    return click.command(name, _SectionedCommand, epilog="\b\nExample:\n" + "\n".join(examples))


def add_output_options(callback: Callback) -> Callback:
    return _output_option(target_format_option(_bare_flag(callback)))


def add_pipeline_options(
    has_filters: bool = True, has_simulation_limits: bool = True
) -> Callable[[Callback], Callback]:
    """Add the filters, the limits and the input options. The command gets a `pipeline`."""
    simulation_table = _SIMULATION_LIMITS if has_simulation_limits else {}

    def decorate_callback(callback: Callback) -> Callback:
        @wraps(callback)
        def wrapper(
            source_format: str | None, rule: str | None, encoding: str | None, **kwargs: Any
        ) -> None:
            limits = Limits(*map(kwargs.pop, _RESOURCE_LIMITS))
            simulation_limits: Any = {name: kwargs.pop(name) for name in simulation_table}
            selection = _pop_selection(kwargs, simulation_limits) if has_filters else None
            read_options = ReadOptions(source_format, limits, rule, encoding)
            pipeline = InputPipeline(read_options, simulation_limits, selection)
            callback(pipeline=pipeline, **kwargs)

        # The help lists the options in reverse order of application.
        _add_limit_options(wrapper, _RESOURCE_LIMITS)
        click.help_option(
            "--help-limits",
            callback=_print_limits_help,
            help="Show the --max-* options, which limit resource use.",
        )(wrapper)
        _source_format_option(_rule_option(_rule_path_option(_encoding_option(wrapper))))
        _add_limit_options(wrapper, simulation_table)
        return _add_filter_options(wrapper) if has_filters else wrapper

    return decorate_callback


def _pop_selection(kwargs: dict[str, Any], simulation_limits: Any) -> Selection | None:
    values = {name: kwargs.pop(name) or None for name in FILTER_PARAMETERS}
    group_keys, sort_keys = values.pop("smallest_per") or (), kwargs.pop("sort")
    if not (any(values.values()) or group_keys or sort_keys):
        return None
    values["kind"] = values["kind"] and [name.replace("-", " ") for name in values["kind"]]
    return Selection._make([*values.values(), group_keys, sort_keys, simulation_limits, True])


def _convert_speed(text: str) -> Speed:
    try:
        return parse_speed(text)
    except Error as error:
        raise click.BadParameter(error.cause) from None


def _add_limit_options(callback: Callback, table: _LimitTable) -> None:
    for name, (default, description) in reversed(table.items()):
        flag = "--" + name.replace("_", "-")
        help_text = f"{description} Default: {default:,}." if default else description
        click.option(flag, type=click.IntRange(0), default=default, help=help_text)(callback)


def _add_filter_options(callback: Callback) -> Callback:
    range_option = partial(click.option, type=_RangeSet, metavar="RANGE")
    list_option = partial(click.option, multiple=True)
    key_type = click.Choice(["population", "period", "name"], case_sensitive=False)
    kind_type = click.Choice(_KINDS, case_sensitive=False)
    key_help = "Sort by population, period or name."
    list_option("--sort", help=key_help, type=key_type, metavar="KEY")(callback)
    group_type = click.Choice(["period", "speed"], case_sensitive=False)
    group_help = "Keep only the smallest pattern of each period or speed."
    list_option("--smallest-per", help=group_help, type=group_type, metavar="KEY")(callback)
    list_option("--in-rule", help="The pattern's rule, in any notation.", metavar="RULE")(callback)
    list_option("--author", help="Any part of the author's name.", metavar="TEXT")(callback)
    list_option("--name", help="Any part of the pattern's name.", metavar="TEXT")(callback)
    speed_help = "Such as c/5, '2c/5 orthogonal' or '(2,1)c/6'."
    list_option("--speed", help=speed_help, type=_convert_speed, metavar="SPEED")(callback)
    range_option("--population", help="Such as ..99. Tests an object's minimum.")(callback)
    range_option("--period", help="Such as 46, 10..20 or 2,3,15.")(callback)
    list_option("--kind", help=f"{', '.join(_KINDS)}.", type=kind_type, metavar="KIND")(callback)
    return callback
