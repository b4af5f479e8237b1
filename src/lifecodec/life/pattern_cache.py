"""Cache the result of simulating a pattern."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, cast

from lifecodec.pattern import Pattern
from lifecodec.rules import parse_rule


def cache_by_pattern[F: Callable[..., Any]](max_size: int) -> Callable[[F], F]:
    """Decorate a function of a pattern and hashable keywords. It receives `pattern.bare()`."""

    def decorate_function(function: F) -> F:
        # Equal patterns may differ in their generation, on which a B0 rule depends.
        @lru_cache(max_size)
        def call_cached(pattern: Pattern, _generation: int, **options: Any) -> Any:
            return function(pattern, **options)

        @wraps(function)
        def wrapper(pattern: Pattern, **options: Any) -> Any:
            pattern = pattern.bare()
            if pattern.rule_definition is None and not parse_rule(pattern.rule).is_known:
                return function(pattern, **options)  # its file on the rule path may change
            return call_cached(pattern, pattern.generation, **options)

        return cast("F", wrapper)

    return decorate_function
