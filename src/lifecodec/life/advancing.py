"""Iteration over consecutive generations of a pattern."""

from collections.abc import Iterator

from lifecodec.engines.stepping import iter_steps
from lifecodec.pattern import Pattern, prepare_simulation


def iter_generations(
    pattern: Pattern, count: int, live_cells_only: bool = False
) -> Iterator[Pattern]:
    """Yield `count` generations, starting with `pattern`, or with its `get_live_cells`."""
    if live_cells_only:
        pattern, rule = prepare_simulation(pattern)
    else:
        rule = pattern._prepare_stepping()
    for generation_offset, step in enumerate(
        iter_steps(pattern._shape, rule, pattern._placement, count)
    ):
        yield pattern._make_successor(generation_offset, *step)
