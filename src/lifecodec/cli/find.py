"""`lifecodec find`."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched, chain, islice

import click

import lifecodec.cli.options as options
from lifecodec.api import read_all
from lifecodec.cli.batch import Batch
from lifecodec.cli.inputs import get_binary_stdin, open_pattern_text
from lifecodec.cli.records import InputPipeline, PatternRecord, TextBatch
from lifecodec.cli.terminal import escape_controls, format_count, print_diagnostic, print_result
from lifecodec.containers.traversal import File
from lifecodec.errors import Error
from lifecodec.life.search import Search
from lifecodec.pattern import Pattern
from lifecodec.reader.options import ReadOptions

_LINES_PER_BATCH = 100


@options.define_command("find", "glider.rle patterns.zip", "'bo$2bo$3o!' objects.sof")
@click.argument("pattern", type=options.INPUT_PATH)
@click.argument("inputs", metavar="COLLECTION...", nargs=-1, required=True, type=options.INPUT_PATH)
@click.option("--whole", "exact_match", is_flag=True, help="Match entire entries only.")
@options.json_flag
@options.add_pipeline_options(has_filters=False)
def find_pattern(
    pattern: str, inputs: tuple[str, ...], exact_match: bool, as_json: bool, pipeline: InputPipeline
) -> None:
    """List the occurrences of PATTERN that have a border of dead cells.

    PATTERN is a file, - for standard input, or pattern text in any format. An object matches in any
    phase and orientation, if the occurrence evolves undisturbed for one period. Any other pattern
    matches in every orientation that is a symmetry of its rule.

    The exit status is 0 for a match, 1 for no match, and 2 if any input could not be searched.
    """
    if pattern == "-" and "-" in inputs:
        raise click.UsageError("Standard input can be PATTERN or a COLLECTION, but not both.")
    query = _read_query(pattern, pipeline.read_options)
    search = Search(query, exact_match, pipeline.limits, pipeline.simulation_limits)
    if search.unresolved_reason:
        print_diagnostic(f"searching for this phase only: {search.unresolved_reason}")
    batch = Batch(inputs, pipeline._replace(has_generator_task=True))
    has_match, rule_mismatch_count = False, 0
    results: Iterable[tuple[object, object]] = batch.map_records(
        partial(_iter_results, search, as_json)
    )
    for _, text in results:
        if isinstance(text, str):
            has_match = True
            print_result(text)
        else:
            rule_mismatch_count += 1
    if rule_mismatch_count:
        print_diagnostic(f"skipped {format_count(rule_mismatch_count, 'pattern')} in other rules")
    raise click.exceptions.Exit(2 if batch.policy.failure_count else 0 if has_match else 1)


def _read_query(argument: str, read_options: ReadOptions) -> Pattern:
    _, limits, rule, encoding = read_options
    source: File = get_binary_stdin() if argument == "-" else argument
    if argument != "-" and not os.path.exists(argument):
        source = open_pattern_text(argument, None, limits)
    patterns = list(islice(read_all(source, rule=rule, encoding=encoding, limits=limits), 2))
    if len(patterns) != 1:
        message = f"PATTERN must contain 1 pattern, got {'2 or more' if patterns else 0}"
        raise Error(message).attach_location(argument)
    return patterns[0]


def _iter_results(search: Search, as_json: bool, record: PatternRecord) -> Iterator[str | None]:
    """Yield the matches as batches of lines, or None if the rule differs from the query's."""
    positions = iter(search.find_positions(record.pattern))
    if (first_position := next(positions, None)) is None:
        if not search.has_same_rule(record.pattern):
            yield None
        return
    lines = _format_matches(search, as_json, record, chain([first_position], positions))
    for batch in batched(lines, _LINES_PER_BATCH, strict=False):
        text = "\n".join(batch)
        yield TextBatch(text) if len(batch) == _LINES_PER_BATCH else text


def _format_matches(
    search: Search, as_json: bool, record: PatternRecord, positions: Iterable[tuple[int, int]]
) -> Iterable[str]:
    pattern, file = record.pattern, record.document.label
    # The provenance comment of `split` identifies a part better than its line number does.
    sources = [line[8:] for line in pattern.comments if line.startswith("Source: ")]
    if as_json:
        fields = {"file": file, "line": record.line, "name": pattern.name}
        source = {"source": sources[0]} if sources else {}
        rows = (fields | {"position": position} | source for position in positions)
        return map(json.dumps, rows)
    prefix = escape_controls(f"{file}:{record.line}:{f' {pattern.name}' if pattern.name else ''}")
    suffix = escape_controls(f", from {sources[0]}") if sources else ""
    if search.matches_whole(pattern):
        return [prefix + (suffix if pattern.name else suffix[1:])]
    return (f"{prefix} at {position}{suffix}" for position in positions)
