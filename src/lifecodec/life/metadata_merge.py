"""Merge the metadata of duplicate patterns."""

from collections.abc import Iterable, Sequence

from lifecodec.life.census_counts import sum_count_comments
from lifecodec.life.deduplication import Deduplicator, simulate_with_budget
from lifecodec.limits import (
    DEFAULT_LIMITS,
    MAX_GROWTH,
    MAX_SIZE,
    Limits,
    check_limits,
    make_simulation_limits,
)
from lifecodec.metadata.derived_comments import PHASE_PREFIXES, drop_derived_comments
from lifecodec.metadata.names import ALIAS_PREFIX, COAUTHOR_PREFIX, strip_file_extension
from lifecodec.metadata.viewer_scripts import disable_scripts, has_unterminated_script
from lifecodec.pattern import Pattern, places_cells_by_script, require_patterns


def dedupe(
    patterns: Iterable[Pattern],
    *,
    limits: Limits = DEFAULT_LIMITS,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> list[Pattern]:
    """Return the first pattern of each group of duplicates, with their metadata and total count."""
    check_limits(limits)
    simulation_limits = make_simulation_limits(max_generations, max_size, max_growth)
    patterns = list(require_patterns(patterns, "patterns"))
    deduplicator = Deduplicator(limits, simulation_limits)
    for pattern in patterns:
        if places_cells_by_script(pattern):
            deduplicator.add_unique()
        else:
            deduplicator.add(pattern, simulate_with_budget(pattern, simulation_limits))
    return [merge_metadata([patterns[i] for i in group]) for group in deduplicator.get_groups()]


def merge_metadata(
    duplicates: list[Pattern], extra_names: Sequence[str | None] = (), always_count: bool = False
) -> Pattern:
    """Return `duplicates[0]` with every distinct name, author and comment line of `duplicates`.

    A file name is the last choice for its name.
    Only its own scripts remain active. With `always_count`, a count is added even if no duplicate
    comes from a census.
    """
    if len(duplicates) == 1 and not extra_names:
        return duplicates[0]
    all_names = [*(pattern.name for pattern in duplicates), *extra_names]
    names = list(dict.fromkeys(filter(None, all_names)))
    stated_names = {pattern.name for pattern in duplicates}
    names.sort(key=lambda name: name not in stated_names or name != strip_file_extension(name))
    authors = list(dict.fromkeys(pattern.author for pattern in duplicates if pattern.author))
    comments, (original_lines, *duplicate_lines) = sum_count_comments(
        [_get_valid_comments(pattern, duplicates[0]) for pattern in duplicates], always_count
    )
    comments += original_lines
    emitted_lines = set(original_lines)
    alias_lines = [ALIAS_PREFIX + name for name in names[1:]]
    alias_lines += [COAUTHOR_PREFIX + author for author in authors[1:]]
    added_lines: list[str] = []
    for lines in (alias_lines, *duplicate_lines):
        new_lines = [disable_scripts(line) for line in lines if line not in emitted_lines]
        added_lines += [line for line in new_lines if line not in emitted_lines]
        emitted_lines.update(new_lines)
    if added_lines and has_unterminated_script(original_lines):
        comments.append("]]")
    comments += added_lines
    name, author = next(iter(names), None), next(iter(authors), None)
    return duplicates[0].replace(name=name, author=author, comments=comments)


def _get_valid_comments(duplicate: Pattern, original: Pattern) -> tuple[str, ...]:
    """Omit the measurements of `duplicate` that do not apply to the phase of `original`."""
    comments = drop_derived_comments(duplicate.comments, PHASE_PREFIXES)
    if comments != duplicate.comments and duplicate.bare() == original.bare():
        return duplicate.comments
    return comments
