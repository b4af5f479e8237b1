"""Distribute the name, author, comments, labels and index of a sheet over its parts."""

__lazy_modules__ = ["lifecodec.life.sheets.index_matching"]

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lifecodec.life.sheets.geometry import get_box, get_first_cell, merge_parts
from lifecodec.life.sheets.index import parse_index
from lifecodec.life.sheets.index_matching import IndexMatcher
from lifecodec.life.sheets.labels import (
    Label,
    group_labelled_parts,
    join_words,
    locate_labels,
    parse_labels,
    remove_generated_labels,
)
from lifecodec.limits import SimulationLimits
from lifecodec.metadata.viewer_scripts import disable_scripts
from lifecodec.pattern import Pattern

_CREDIT_REGEX = r"\[.*\]|(?i:(?:found |discovered )?by .*)"
# The start of a paragraph about one object, such as `1.4.7 Eater 3 [DJB 6/22/77]`.
_ITEM_REGEX = r"\s*\d+(?:\.\d+)*[.:]?(?:\s+(.*))?"
_NUMBERED_LINE_REGEX = r"\s*\w?\d[-\d\w.,]*[.:)](?:\s|$)"
_DATED_CREDIT_REGEX = r"(?i)\bby\s|\b(?:19[6-9]|20\d)\d\b"
_MAX_CREDIT_COUNT = 4
_UNMATCHED_HEADING = "Unmatched index entry"


class SheetText:
    def __init__(self, sheet: Pattern) -> None:
        self._sheet = sheet
        self.entries, comments = parse_index(sheet.comments)
        self.labels, self.other_lines = parse_labels(comments)
        if self.entries:
            names = [entry.name for entry in self.entries if entry.name]
            self.labels = remove_generated_labels(self.labels, names)

    def match_entries(self, parts: list[Pattern], limits: SimulationLimits) -> dict[int, list[int]]:
        return IndexMatcher(parts, self.entries).match_entries(limits) if self.entries else {}

    def describes_any(self, parts: list[Pattern]) -> bool:
        """Return False if the index belongs to other cells, according to `annotate_parts`."""
        unmatched_count = (
            sum(line == _UNMATCHED_HEADING for line in parts[0].comments) if parts else 0
        )
        return len(parts) > 1 or unmatched_count < len(self.entries)

    def annotate_parts(
        self, parts: list[Pattern], entry_groups: dict[int, list[int]], merges_parts: bool = True
    ) -> list[Pattern]:
        """`entry_groups` has the indices into `parts` of each entry that was found."""
        sheet, indexed_parts, claimed_indices = self._sheet, [], set()
        for entry_index, group in entry_groups.items():
            if merges_parts or len(group) == 1:
                *_, name, author, comments = self.entries[entry_index]
                part = merge_parts([parts[index] for index in group])
                indexed_parts.append(part.replace(name=name, author=author, comments=comments))
                claimed_indices.update(group)
        parts = [part for index, part in enumerate(parts) if index not in claimed_indices]
        credit_lines = [] if self.entries or self.labels else _find_credits(self.other_lines)
        if sheet.name or sheet.author or credit_lines:
            lines = [f"Part of: {sheet.name}"] if sheet.name else []
            lines += [f"Sheet credit: {line.strip()}" for line in credit_lines]
            parent = tuple(map(disable_scripts, lines))
            for part in parts:  # they have no other references yet
                part._author, part._comments = sheet.author, parent + part._comments
        sheet_lines, headings = self.other_lines, list[Label]()
        sheet_lines = [line for line in sheet_lines if line not in credit_lines]
        parts = indexed_parts + parts
        if self.labels:
            parts, headings, sheet_lines = self._apply_labels(
                parts, len(indexed_parts), merges_parts
            )
        if self.labels or indexed_parts:
            parts.sort(key=get_first_cell)
        lines = list(self._iter_sheet_lines(sheet_lines, headings, entry_groups))
        if lines:
            parts[0] = parts[0].replace(comments=(*parts[0].comments, *map(disable_scripts, lines)))
        return parts

    def _apply_labels(
        self, parts: list[Pattern], min_merge_index: int, merges_parts: bool
    ) -> tuple[list[Pattern], list[Label], list[str]]:
        """Return the parts, the labels of no part, and the comment lines about no part."""
        boxes = [get_box(part, self._sheet.position) for part in parts]
        labels_by_part, headings = locate_labels(self.labels, boxes, self._sheet.position)
        groups = group_labelled_parts(boxes, labels_by_part, min_merge_index)
        texts = [join_words(label.lines) for labels in labels_by_part.values() for label in labels]
        paragraphs, sheet_lines = _extract_paragraphs(self.other_lines, Counter(texts))
        result = []
        for index, group in groups.items():
            if len(group) > 1 and not merges_parts:
                result += [parts[member] for member in group]
                continue
            part = merge_parts([parts[member] for member in group])
            if labels := labels_by_part.get(index):
                lines = [line for label in labels for line in label.lines]
                has_name = lines and not part.name and not re.fullmatch(_CREDIT_REGEX, lines[0])
                name = lines.pop(0) if has_name else part.name
                for label in labels:
                    lines += paragraphs.get(join_words(label.lines), ())
                comments = *map(disable_scripts, lines), *part.comments
                part = part.replace(name=name, comments=comments)
            result.append(part)
        return result, headings, sheet_lines

    def _iter_sheet_lines(
        self,
        comments: Sequence[str],
        headings: list[Label],
        entry_groups: dict[int, list[int]],
    ) -> Iterator[str]:
        """Yield the text that belongs to no part. The prefixes keep it from describing one."""
        sheet = self._sheet
        if self.entries:
            fields = ("name", sheet.name), ("author", sheet.author)
            yield from (f"Sheet {field}: {text}" for field, text in fields if text)
        yield from (f"Sheet comment: {line}" for line in comments)
        yield from (f"Sheet label: {line}" for label in headings for line in label.lines)
        for index, (*_, name, author, entry_comments) in enumerate(self.entries):
            if index not in entry_groups:
                yield _UNMATCHED_HEADING
                fields = ("name", name), ("author", author)
                yield from (f"Unmatched {field}: {text}" for field, text in fields if text)
                yield from (f"Unmatched comment: {line}" for line in entry_comments)


def _find_credits(lines: Sequence[str]) -> list[str]:
    """Return the lines that credit the whole sheet. A list of credits describes single parts."""
    if any(re.match(_NUMBERED_LINE_REGEX, line) for line in lines):
        return []
    credit_lines = [line for line in lines if re.search(_DATED_CREDIT_REGEX, line)]
    return credit_lines if len(credit_lines) <= _MAX_CREDIT_COUNT else []


def _extract_paragraphs(
    lines: Sequence[str], label_counts: Counter[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """Return the numbered paragraphs that repeat the text of one label, and the other lines."""
    paragraphs: dict[str, list[str]] = {}
    other_lines: list[str] = []
    target = other_lines
    for line in lines:
        if line[:1].isspace() and target is not other_lines:
            target.append(line)
            continue
        text = join_words([match[1] or ""]) if (match := re.fullmatch(_ITEM_REGEX, line)) else ""
        is_reference = text and label_counts[text] == 1
        target = paragraphs.setdefault(text, []) if is_reference else other_lines
        target.append(line)
    return paragraphs, other_lines
