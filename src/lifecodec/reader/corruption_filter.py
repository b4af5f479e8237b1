"""Report each corrupt range of a text once, in place of whatever was parsed from it."""

from collections.abc import Callable

from lifecodec.errors import Error
from lifecodec.formats.records import Record
from lifecodec.text.corruption import CORRUPT_BYTES, CorruptRange
from lifecodec.text.regex import compile_regex


class CorruptionFilter:
    """Receives records and errors in order. `ranges` grows while the text is read."""

    def __init__(self, ranges: list[CorruptRange], on_error: Callable[[Error], None]) -> None:
        self._ranges, self._on_error = ranges, on_error
        self._reported_count = 0

    def accepts_record(self, record: Record) -> bool:
        pattern = record.pattern
        last_range = self.report_ranges(record.line)
        if last_range and last_range.line < record.line < last_range.last_line:
            return False
        fields = pattern.rule, pattern.name or "", pattern.author or "", *pattern._stored_comments
        metadata = "#" + "\n#".join(fields)
        return not compile_regex(CORRUPT_BYTES).search(metadata.encode())

    def accepts_error(self, error: Error) -> bool:
        last_range = self.report_ranges(error.line or 0)
        return not (last_range and (error.line or 0) <= last_range.last_line)

    def report_ranges(self, last_line: float) -> CorruptRange | None:
        """Report the ranges that start by `last_line`, and return the last one reported."""
        ranges = self._ranges
        while self._reported_count < len(ranges) and ranges[self._reported_count].line <= last_line:
            self._reported_count += 1
            self._on_error(ranges[self._reported_count - 1].make_error())
        return ranges[self._reported_count - 1] if self._reported_count else None
