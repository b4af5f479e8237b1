"""Decide which of the rules that a text states belongs to cells with no rule of their own."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import islice
from operator import attrgetter

from lifecodec.errors import ParseError
from lifecodec.formats.records import Record
from lifecodec.rules import parse_rule
from lifecodec.segments.rule_statements import Statement, StatementType, find_statements
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.normalization import normalize_text

# In any other format, only a statement in the record's line or the two above it applies.
_FORMATS_WITHOUT_HEADER = frozenset(("sof", "cells", "dblife", "xlife", "apgcode", "json"))
_get_line = attrgetter("line")


class RuleInference:
    """Call `infer_rule` for the records of one text, in order."""

    def __init__(self, buffer: LineBuffer) -> None:
        self._buffer = buffer
        self._statements: list[Statement] = []
        self._rules: dict[str, None] = {}
        self._has_prose_statement = False
        self._scanned_size, self._scanned_line = 0, 0
        self._previous_line = 0
        # The rule that introduced the previous record, which lasts until the next statement.
        self._section_rule: str | None = None
        # After an ambiguous record, a statement could as well be a caption below its pattern.
        self._has_ambiguous_record = False

    def infer_rule(self, record: Record, previous_record: Record | None) -> str | None:
        """Return None if no statement applies, and raise `ParseError` if several may.

        `previous_record` is the last one that had a rule of its own.
        """
        self._scan_window(record, previous_record)
        first_line = max(self._previous_line, previous_record.line if previous_record else 0) + 1
        self._previous_line = line = record.line
        is_headerless_rle, max_state = record.header_rule is None, record.pattern.max_state
        if not self._rules or not (is_headerless_rle or self._has_prose_statement):
            return None
        if not is_headerless_rle and record.format not in _FORMATS_WITHOUT_HEADER:
            rules = _merge_rules(self._get_prose_rules(max(first_line, line - 2), line), max_state)
            return self._get_single_rule(rules, line) if rules else None
        rules = _merge_rules(self._get_prose_rules(line, line), max_state)
        if rules:
            return self._get_single_rule(rules, line)
        rules = _merge_rules(self._rules, max_state)
        section_rule = self._update_section(first_line, line, is_headerless_rle, max_state)
        if len(rules) > 1 and section_rule and not self._has_ambiguous_record:
            return section_rule
        return self._get_single_rule(rules, line) if rules else None

    def _update_section(
        self, first_line: int, line: int, includes_comments: bool, max_state: int
    ) -> str | None:
        statements = self._get_statements(first_line, line - 1)
        previous_field = self._get_statements(first_line - 1, first_line - 1)
        if statements or any(item.type is StatementType.FIELD for item in previous_field):
            rules = _merge_rules(
                (
                    item.rule
                    for item in statements
                    if includes_comments or item.type is not StatementType.COMMENT
                ),
                max_state,
            )
            self._section_rule = rules[0] if len(rules) == 1 else None
        return self._section_rule

    def _get_single_rule(self, rules: list[str], line: int) -> str:
        if len(rules) == 1:
            return rules[0]
        self._has_ambiguous_record = True
        raise ParseError(
            f"these cells have no rule, and the text states both {rules[0]} and {rules[1]}; "
            "add a header, or specify the rule with --rule or rule="
        ).attach_location(None, line, 1)

    def _get_statements(self, first_line: int, last_line: int) -> list[Statement]:
        start = bisect_left(self._statements, first_line, key=_get_line)
        return self._statements[start : bisect_right(self._statements, last_line, key=_get_line)]

    def _get_prose_rules(self, first_line: int, last_line: int) -> list[str | None]:
        statements = self._get_statements(first_line, last_line)
        return [item.rule for item in statements if item.type is StatementType.PROSE]

    def _scan_window(self, record: Record, previous_record: Record | None) -> None:
        buffer = self._buffer
        if self._scanned_size == buffer.window_start + len(buffer.data):
            return
        start = max(0, self._scanned_size - buffer.window_start)
        first_line = buffer.get_line_number(start)
        if self._scanned_size < buffer.window_start:
            # Of the text that has left the window, only the first chunk and these records remain.
            statements: list[Statement] = []
            if not self._scanned_size:
                head = normalize_text(buffer.head[: buffer.head.rfind(b"\n") + 1])
                statements += find_statements(head, 1)
                self._scanned_line = head.count(b"\n")
            if previous_record and previous_record.line > self._scanned_line:
                rule = previous_record.pattern.rule
                statements.append(Statement(previous_record.line, rule, StatementType.FIELD))
            if record.line > self._scanned_line:
                comments = "\n".join([*record.pattern.comments, ""]).encode()
                statements += (
                    item._replace(line=record.line - 1) for item in find_statements(comments, 0)
                )
            self._add_statements(item for item in statements if item.line < first_line)
        self._add_statements(find_statements(buffer.data[start:], first_line))
        self._scanned_size = buffer.window_start + len(buffer.data)
        self._scanned_line = buffer.get_line_number(len(buffer.data)) - 1

    def _add_statements(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if statement.rule is None and self._statements:
                statement = statement._replace(rule=self._statements[-1].rule)
            if statement.rule is not None:
                self._statements.append(statement)
                self._rules[statement.rule] = None
                self._has_prose_statement |= statement.type is StatementType.PROSE


def _merge_rules(rules: Iterable[str | None], max_state: int) -> list[str]:
    """Return up to two rules that differ for cells whose highest state is `max_state`."""
    merged_rules: dict[object, str] = {}
    for text in islice(filter(None, rules), 1000):
        rule = parse_rule(text)
        if rule.state_count and rule.state_count <= max_state:
            continue
        # A History rule runs two-state cells as its base rule does.
        base_rule = rule.base_rule if max_state <= 1 else None
        key = parse_rule(base_rule).key if base_rule else rule.key
        if not base_rule or key not in merged_rules:
            merged_rules[key] = text
        if len(merged_rules) > 1:
            break
    return list(merged_rules.values())
