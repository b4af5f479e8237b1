"""Lower a rule string, in any notation, to a `Rule`."""

__lazy_modules__ = [
    "lifecodec.rules.diagnostics",
    "lifecodec.rules.generations",
    "lifecodec.rules.range_totalistic",
    "lifecodec.rules.tables.lowering",
    "lifecodec.rules.variants",
]

from functools import lru_cache

from lifecodec.errors import Error, LimitError
from lifecodec.rules.diagnostics import explain_named_rule
from lifecodec.rules.generations import lower_generations
from lifecodec.rules.model import Rule
from lifecodec.rules.parser import parse_rule
from lifecodec.rules.range_totalistic import lower_range_rule
from lifecodec.rules.tables.lowering import lower_named_rule
from lifecodec.rules.topology import compile_grid
from lifecodec.rules.transitions import lower_range_one
from lifecodec.rules.variants import has_runnable_base, lower_variant


def compile_rule(rule_string: str, definition: str | None = None) -> Rule:
    """`definition` is the rule's `@RULE` block. Raise `Error` if the rule cannot be run.

    Do not cache the result for a rule name: it depends on the files on the rule path.
    """
    if definition is None and (rule := _compile_notation(rule_string)):
        return rule
    try:
        rule = lower_named_rule(rule_string, definition)
    except Error as error:
        raise _name_rule_in_error(rule_string, error) from None
    if (rule := rule or _compile_notation(rule_string)) is None:
        raise _name_rule_in_error(rule_string, Error(explain_named_rule(rule_string)))
    return rule.with_grid(grid) if (grid := compile_grid(parse_rule(rule_string))) else rule


@lru_cache(maxsize=256)
def _compile_notation(rule_string: str) -> Rule | None:
    """Return None if `rule_string` is only a name."""
    notation = parse_rule(rule_string)
    try:
        if notation.variant and has_runnable_base(notation):
            rule = lower_variant(notation)
        elif notation.family == "named":
            return None
        elif notation.family == "range":
            rule = lower_range_rule(notation)
        elif notation.state_count == 2:
            rule = lower_range_one(notation)
        else:
            rule = lower_generations(notation)
    except Error as error:
        raise _name_rule_in_error(rule_string, error) from None
    return rule.with_grid(grid) if (grid := compile_grid(notation)) else rule


def _name_rule_in_error(rule_string: str, error: Error) -> Error:
    """The location of `error` is in the rule's definition, so it becomes part of the cause."""
    rule_string = rule_string if len(rule_string) <= 80 else f"{rule_string[:77]}..."
    error_type = LimitError if isinstance(error, LimitError) else Error
    return error_type(f"cannot run rule {rule_string}: {error}")
