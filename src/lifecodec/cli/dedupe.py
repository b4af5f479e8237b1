"""`lifecodec dedupe`."""

from collections.abc import Iterator
from functools import partial

import lifecodec.cli.options as options
from lifecodec.cli.batch import Batch, open_policy
from lifecodec.cli.converter import Converter
from lifecodec.cli.output_target import write_directory, write_file
from lifecodec.cli.records import InputPipeline, PatternRecord
from lifecodec.cli.scheduling import map_in_parallel
from lifecodec.cli.terminal import escape_controls, format_count, print_diagnostic, print_result
from lifecodec.containers.atomic_write import is_directory_path
from lifecodec.containers.documents import Document
from lifecodec.errors import Error
from lifecodec.life.deduplication import Deduplicator, SimulationSummary, simulate_with_budget
from lifecodec.life.metadata_merge import merge_metadata
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.writer.encoder import encode_file
from lifecodec.writer.policy import Loss

# A pattern, its line, `is_only_pattern`, and its summary. A `Document` is not picklable.
type _SimulatedPattern = tuple[Pattern, int, bool, SimulationSummary]


@options.define_command("dedupe", "old.sof new/ -o all.sof")
@options.inputs_argument
@options.add_output_options
@options.flatten_flag
@options.force_flag
@options.add_pipeline_options()
def deduplicate_patterns(
    inputs: tuple[str, ...],
    output: str,
    target_format: str | None,
    bare: bool,
    flatten: bool,
    force: bool,
    pipeline: InputPipeline,
) -> None:
    """Remove duplicate objects, and merge their metadata into the first.

    Objects are compared as by find --whole, but multi-state patterns must also have equal states.
    Census counts are summed.
    """
    to_directory = is_directory_path(output)
    batch = Batch(inputs, pipeline, open_policy(pipeline, output, force, Loss.CELLS))
    converter = Converter(batch, output, target_format, bare)
    encoder = converter.create_encoder()
    format = encoder.format
    groups: list[list[PatternRecord]] = []

    def iter_merged_records() -> Iterator[tuple[Document, PatternRecord]]:
        # A generator, so that an unwritable output fails before the comparison starts.
        groups.extend(_group_duplicates(batch, flatten))
        for group in groups:
            _, document, line, _, is_only_pattern = group[0]
            stems = []
            if (len(batch.documents) > 1 or document.is_stored) and not format.is_bare:
                # The stem is the only name of an unnamed single-pattern file, so preserve it.
                single_records = [copy for copy in group[to_directory:] if copy.is_only_pattern]
                stems = [copy.document.stem for copy in single_records if not copy.pattern.name]
            patterns = [record.pattern for record in group]
            merged_pattern = merge_metadata(patterns, stems, format.name == "census")
            yield document, PatternRecord(merged_pattern, document, line, "", is_only_pattern)

    records = iter_merged_records()
    if to_directory:
        files = batch.map_results(converter.encode_single_file, records)
        write_directory(output, files, format, batch, bare)
    else:
        results = batch.map_results(
            lambda item: converter.encode_chunk(encoder, item.pattern), records
        )
        chunks = encode_file(encoder, (chunk for _, chunk in results))
        write_file(output, chunks, format, batch)
    batch.warnings.print_warnings(format.name)
    _print_merge_report(groups, to_stderr=output == "-")
    batch.exit_on_failure()


def _simulate_record(
    limits: SimulationLimits, flatten: bool, record: PatternRecord
) -> _SimulatedPattern:
    pattern = record.pattern.flatten() if flatten else record.pattern
    return pattern, record.line, record.is_only_pattern, simulate_with_budget(pattern, limits)


def _group_duplicates(batch: Batch, flatten: bool) -> list[list[PatternRecord]]:
    limits = batch.pipeline.simulation_limits
    deduplicator = Deduplicator(batch.pipeline.limits, limits)
    records: list[PatternRecord] = []
    results = batch.map_records(partial(_simulate_record, limits, flatten))
    for document, (pattern, line, is_only_pattern, summary) in results:
        records.append(PatternRecord(pattern, document, line, "", is_only_pattern))
        try:
            deduplicator.add(pattern, summary)
        except Error as error:
            print_diagnostic(f"not deduplicated: {_format_location(records[-1])}: {error}")
    return [[records[i] for i in group] for group in deduplicator.get_groups(map_in_parallel)]


def _format_location(record: PatternRecord) -> str:
    name = f" ({record.pattern.name})" if record.pattern.name else ""
    return f"{record.document.label}:{record.line}{name}"


def _print_merge_report(groups: list[list[PatternRecord]], to_stderr: bool) -> None:
    print_line = print_diagnostic if to_stderr else lambda line: print_result(escape_controls(line))
    for original, *duplicates in groups:
        for duplicate in duplicates:
            print_line(f"merged {_format_location(duplicate)} into {_format_location(original)}")
    pattern_count = sum(map(len, groups))
    counts_text = f"{len(groups):,} distinct, {pattern_count - len(groups):,} merged"
    print_line(f"{format_count(pattern_count, 'pattern')}: {counts_text}")
