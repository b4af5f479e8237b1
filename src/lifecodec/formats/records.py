"""The input and the output of a parser. Their factory functions are faster than `__init__`."""

import cython

from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Builder

_PATTERN_CLASS = cython.declare(object, Pattern)
_allocate = cython.declare(object, object.__new__)
_initialize = cython.declare(object, Pattern.__init__)


def make_pattern(
    shape: object,
    position: object,
    rule: object,
    name: object,
    author: object,
    comments: object,
    generation: object,
) -> Pattern:
    """Equivalent to `Pattern(...)`, whose call overhead is a tenth of reading a small pattern."""
    pattern = _allocate(_PATTERN_CLASS)
    _initialize(pattern, shape, position, rule, name, author, comments, generation)
    return pattern


@cython.freelist(4)
@cython.no_gc
@cython.cclass
class Record:
    """A pattern and its line. The driver sets `format`.

    In a pack, `line` is the pattern's number and `origin` the path and format of its stored file.
    In RLE, `header_rule` is the rule as the header spells it, or None if there is no header.
    """

    pattern: Pattern
    line: int
    format: str
    origin: tuple[str, str] | None
    header_rule: str | None


def make_record(pattern: Pattern, line: cython.longlong) -> Record:
    record: Record = Record.__new__(Record)
    record.pattern, record.line, record.origin, record.header_rule = pattern, line, None, ""
    return record


@cython.freelist(4)
@cython.no_gc
@cython.cclass
class ParseContext:
    limits: Limits
    extension: str
    default_rule: str | None
    is_format_explicit: bool
    recovers_from_errors: bool
    _builder: Builder

    def reset_builder(self) -> Builder:
        """Return the builder that all patterns of the input share, emptied."""
        self._builder.reset()
        return self._builder


def make_context(
    builder: Builder,
    extension: str,
    default_rule: str | None,
    is_format_explicit: cython.bint,
    recovers_from_errors: cython.bint,
) -> ParseContext:
    context: ParseContext = ParseContext.__new__(ParseContext)
    context._builder, context.limits, context.extension = builder, builder.limits, extension
    context.default_rule, context.is_format_explicit = default_rule, is_format_explicit
    context.recovers_from_errors = recovers_from_errors
    return context
