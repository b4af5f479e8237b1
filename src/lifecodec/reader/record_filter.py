"""The driver's last step, which has the whole text as context: rules, corruption and reports.

A well-formed file needs none of it, so this module decides that quickly and loads the rest lazily.
"""

from collections.abc import Callable
from math import inf
from typing import Any

import cython

from lifecodec import reader
from lifecodec.errors import Error, UnknownFormatError
from lifecodec.formats.records import Record
from lifecodec.rules import LIFE, parse_rule
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.text.scans import has_only_rle_cells

_LIFE = cython.declare(str, LIFE)


@cython.freelist(4)
@cython.cclass
class RecordFilter:
    """All lines and errors are relative to the whole input.

    The driver sets `has_prose` once it meets text outside patterns, and `is_page` once it segments
    that text. `is_aborted` is set when an error is raised because there is no `on_error`.
    """

    _buffer: LineBuffer
    _default_rule: str | None
    _find_definitions: Callable[[str], list[str]] | None
    _on_skip: Callable[[int], None] | None
    _on_error: Callable[[Error], None] | None
    _resolver: Any
    _corruption: Any
    _previous_record: Record | None
    _known_rule: str | None
    _cells_only_window: bytes | None
    _skipped_definitions: list[tuple[int, bytes]] | None
    has_prose: bool
    is_page: bool
    is_aborted: bool

    def accept_record(self, record: Record) -> cython.bint:
        """Complete the rule of `record`. Return False if it is reported as an error instead."""
        if self._buffer.corrupt_ranges is None and record.header_rule is _LIFE:
            self._previous_record = record
            return True
        return self._complete_record(record)

    def _complete_record(self, record: Record) -> cython.bint:
        if self._buffer.corrupt_ranges is not None and not self._get_corruption().accepts_record(
            record
        ):
            return False
        rule = record.header_rule or record.pattern._rule
        try:
            if rule:
                self._previous_record = record
                if rule is _LIFE or not (self.has_prose or self._find_definitions):
                    return True
                if rule == self._known_rule or parse_rule(rule).is_known:
                    self._known_rule = rule
                    return True
                self._get_resolver().attach_definition(record, self.has_prose, self.is_page)
            elif (
                self._default_rule is not None
                or self.has_prose
                or (record.header_rule is None and not self._has_only_cells(record))
            ):
                resolver = self._get_resolver()
                resolver.resolve_rule(record, self._previous_record, self.has_prose, self.is_page)
        except Error as error:
            self.report_error(error)
            return False
        return True

    def accept_error(self, error: Error) -> cython.bint:
        """Return False if `error` is a result of corruption, which is reported instead."""
        if self._buffer.corrupt_ranges is None or isinstance(error, UnknownFormatError):
            return True
        return self._get_corruption().accepts_error(error)

    def report_error(self, error: Error) -> None:
        if self._on_error is None:
            self.is_aborted = True
            raise error from None
        self._on_error(error)

    def report_skip(self, line: int, block: bytes) -> None:
        """A code block with a rule definition is reported last, if no pattern has received it."""
        if b"@RULE" in block:
            self._skipped_definitions = self._skipped_definitions or []
            self._skipped_definitions.append((line, block))
        elif self._on_skip is not None:
            self._on_skip(line)

    def finish(self) -> cython.void:
        if self._buffer.corrupt_ranges is not None:
            self._get_corruption().report_ranges(inf)
        if self._skipped_definitions is not None and self._on_skip is not None:
            for line, block in self._skipped_definitions:
                if not self._get_resolver().is_attached(block):
                    self._on_skip(line)

    def _has_only_cells(self, record: Record) -> cython.bint:
        """Return True if the text so far has nothing that could state a rule."""
        buffer: LineBuffer = self._buffer
        if buffer.data is self._cells_only_window:
            return True
        if self._resolver is not None or self._previous_record is not None:
            return False
        if buffer.window_start and (record.pattern.comments or not has_only_rle_cells(buffer.head)):
            return False
        self._cells_only_window = buffer.data if has_only_rle_cells(buffer.data) else None
        return self._cells_only_window is not None

    def _get_resolver(self) -> Any:
        if self._resolver is None:
            self._resolver = reader.RuleResolver(
                self._buffer, self._default_rule, self._find_definitions
            )
        return self._resolver

    def _get_corruption(self) -> Any:
        if self._corruption is None:
            self._corruption = reader.CorruptionFilter(
                self._buffer.corrupt_ranges or [], self.report_error
            )
        return self._corruption


def make_record_filter(
    buffer: LineBuffer,
    default_rule: str | None,
    find_definitions: Callable[[str], list[str]] | None,
    on_skip: Callable[[int], None] | None,
    on_error: Callable[[Error], None] | None,
) -> RecordFilter:
    result: RecordFilter = RecordFilter.__new__(RecordFilter)
    result._buffer, result._default_rule = buffer, default_rule
    result._find_definitions, result._on_skip, result._on_error = (
        find_definitions,
        on_skip,
        on_error,
    )
    result._resolver = result._corruption = result._previous_record = None
    result._known_rule = result._cells_only_window = result._skipped_definitions = None
    result.has_prose = result.is_page = result.is_aborted = False
    return result
