"""Complete a record's rule, and the rule's definition, from outside the pattern's own text."""

__lazy_modules__ = ["lifecodec.reader.rule_inference", "lifecodec.segments.definitions"]

from collections import defaultdict
from collections.abc import Callable

from lifecodec.errors import Error, ParseError
from lifecodec.formats.records import Record
from lifecodec.pattern import fit_into_grid
from lifecodec.reader.rule_inference import RuleInference
from lifecodec.rules import LIFE, normalize_rule, parse_rule
from lifecodec.segments.definitions import find_definitions, get_definition_name
from lifecodec.text.line_buffer import LineBuffer

type DefinitionFinder = Callable[[str], list[str]]
"""Returns the definitions of a rule name in the `.rule` files beside the text."""


class RuleResolver:
    """Receives, in order, the records of one text whose rule is unstated or is a name."""

    def __init__(
        self, buffer: LineBuffer, default_rule: str | None, find_in_files: DefinitionFinder | None
    ) -> None:
        self._buffer, self._default_rule, self._find_in_files = buffer, default_rule, find_in_files
        self._inference: RuleInference | None = None
        self._definitions: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._last_definitions: dict[str, str] = {}
        self._scanned_size = 0
        self._attached_names: set[str] = set()

    def resolve_rule(
        self, record: Record, previous_record: Record | None, has_prose: bool, is_page: bool
    ) -> None:
        """Set the rule of a record that has none. `previous_record` is the last that had one."""
        rule = None
        if has_prose or record.header_rule is None:
            self._inference = self._inference or RuleInference(self._buffer)
            try:
                rule = self._inference.infer_rule(record, previous_record)
            except ParseError:
                if not self._default_rule:
                    raise
        if rule := rule or self._default_rule:
            record.pattern, record.header_rule = (
                fit_into_grid(record.pattern.replace(rule=rule)),
                rule,
            )
            self.attach_definition(record, has_prose, is_page)

    def attach_definition(self, record: Record, has_prose: bool, is_page: bool) -> None:
        """Set `rule_definition`, unless the rule is a rule string, Life, or History or Super."""
        pattern, rule = record.pattern, record.header_rule or record.pattern.rule
        name = rule.partition(":")[0].strip()
        if parse_rule(name).is_known or normalize_rule(name) == LIFE:
            return
        if pattern.rule_definition is not None:
            self._last_definitions[name.casefold()] = pattern.rule_definition
            return
        try:
            definitions = self._find_in_text(name) if has_prose else []
            if not is_page and name.casefold() in self._last_definitions:
                definitions = [self._last_definitions[name.casefold()]]
            if len(definitions) > 1:
                if not is_page:  # in a collection, each belongs to the pattern above it
                    return
                raise ParseError(f"the text has {len(definitions)} definitions of the rule {name}")
            if not definitions and self._find_in_files:
                definitions = list(dict.fromkeys(self._find_in_files(name)))
            if len(definitions) > 1:
                raise Error(f"{len(definitions)} files named {name}.rule define different rules")
        except Error as error:
            raise error.attach_location(None, record.line, 1) from None
        if definitions:
            record.pattern = pattern.replace(rule=rule, rule_definition=definitions[0])
            self._attached_names.add(name.casefold())

    def is_attached(self, block: bytes) -> bool:
        """Return True if a code block has a definition that some pattern received."""
        names = map(get_definition_name, find_definitions(block))
        return not self._attached_names.isdisjoint(map(str.casefold, names))

    def _find_in_text(self, name: str) -> list[str]:
        buffer = self._buffer
        start = max(0, self._scanned_size - buffer.window_start)
        self._scanned_size = buffer.window_start + len(buffer.data)
        if buffer.data.find(b"@RULE", start) >= 0:
            for definition in find_definitions(buffer.data[start:]):
                self._definitions[get_definition_name(definition).casefold()][definition] = None
        return list(self._definitions.get(name.casefold(), ()))
