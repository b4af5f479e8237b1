"""Warnings about valid output that omits metadata, or that other programs cannot read."""

from lifecodec.cli.records import Event
from lifecodec.cli.terminal import print_diagnostic
from lifecodec.containers.documents import Document
from lifecodec.pattern import Pattern
from lifecodec.writer.compatibility import COMPATIBILITY_CHECKS
from lifecodec.writer.encoder import Encoder

type TaskResult[T] = T | ResultWithWarnings[T]


class ResultWithWarnings[T](Event):
    def __init__(self, value: T, dropped_fields: list[str], message: str | None = None) -> None:
        self.value, self.dropped_fields, self.message = value, dropped_fields, message


def attach_warnings[T](
    value: T, encoder: Encoder, pattern: Pattern, is_compressed: bool = False
) -> TaskResult[T]:
    format = encoder.format
    if not (format.is_bare or is_compressed):  # the fast path
        check = COMPATIBILITY_CHECKS.get(format.name)
        if check is None or check(pattern) is None:
            return value
    fields = encoder.get_dropped_fields(pattern)
    message = encoder.get_compatibility_warning(pattern, is_compressed)
    return ResultWithWarnings(value, fields, message) if fields or message else value


class WarningCollector:
    """Deduplicates warnings, in order of first occurrence."""

    def __init__(self) -> None:
        self.documents_with_dropped_fields: set[Document] = set()
        self.dropped_fields: dict[str, None] = {}
        self._messages: dict[str, None] = {}

    def unwrap_result[T](self, document: Document, result: TaskResult[T]) -> T:
        """Record the warnings of `result`, if any, and return its value."""
        if not isinstance(result, ResultWithWarnings):
            return result
        if result.dropped_fields:
            self.documents_with_dropped_fields.add(document)
        self.add_warnings(result.dropped_fields, result.message)
        return result.value

    def add_warnings(self, dropped_fields: list[str], message: str | None) -> None:
        self.dropped_fields |= dict.fromkeys(dropped_fields)
        if message:
            self._messages[message] = None

    def print_warnings(self, format_name: str) -> None:
        if field_list := ", ".join(self.dropped_fields):
            print_diagnostic(f"dropped {field_list}: {format_name} cannot store them")
        for message in self._messages:
            print_diagnostic(message)
