"""Serialize RLE as Golly does: the comment lines, the header and the body."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import cython

import lifecodec.limits
from lifecodec.detection.rle_header import parse_rle_header
from lifecodec.errors import Error
from lifecodec.formats.rle.body_writer import iter_body_chunks
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern, places_cells_by_script
from lifecodec.rules import LIFE, Notation, parse_rule
from lifecodec.shapes.runs import Runs
from lifecodec.text.hash_comments import format_comment_lines, format_field_lines
from lifecodec.text.normalization import normalize_text

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.formats.rle.body_writer import format_body

_MAX_SCRIPT_MARGIN = 2**14
# An upper bound. The worst case is a record of 8 bytes with three tokens of 29 characters in all.
_MAX_SIZE_PER_RECORD_BYTE = 5


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    return _serialize(pattern, limits, False)


def serialize_lazily(pattern: Pattern, limits: Limits) -> Iterator[bytes] | None:
    """Return the result of `serialize` as a lazy iterator of chunks of complete lines.

    Return None if `pattern` is small, or if its output may exceed `limits`.
    """
    runs: Runs = pattern._runs
    if len(runs.records) <= lifecodec.limits.PIECE_SIZE:
        return None
    return _serialize(pattern, limits, True)


@cython.cfunc
def _serialize(pattern: Pattern, limits: Limits, is_lazy: cython.bint) -> Any:
    runs: Runs = pattern._runs
    rule = parse_rule(pattern.rule)
    comments, definition = _split_rule_definition(pattern._stored_comments)
    lines = []
    x, y = pattern.position
    left, top = _get_margins(pattern, rule)
    # Without a position, Golly would center the pattern in a bounded grid.
    if x != left or y != top or pattern.generation or rule.grid:
        generation = f" Gen={pattern.generation}" if pattern.generation else ""
        lines.append(f"#CXRLE Pos={x - left},{y - top}{generation}")
    if pattern.name:
        lines += format_field_lines("#N", pattern.name)
    if pattern.author:
        lines += format_field_lines("#O", pattern.author)
    if comments:
        lines += format_comment_lines("#C", comments)
    lines.append(_format_header(left + runs.width, top + runs.height, pattern.rule, rule))
    header: bytes = "\n".join(lines).encode()
    if runs.max_state == 15 and rule.state_count == 2:
        header += b" "  # distinguishes the states B and O from an uppercased b and o
    is_multi_state: cython.bint = runs.max_state > 1 or rule.state_count != 2
    if not is_lazy:
        return format_body(header, runs, is_multi_state, left, top, limits) + definition
    if len(header + definition) + _MAX_SIZE_PER_RECORD_BYTE * len(runs.records) > limits.output:
        return None
    return chain(iter_body_chunks(header, runs, is_multi_state, left, top, limits), [definition])


def format_single_line_body(pattern: Pattern, limits: Limits) -> str:
    runs: Runs = pattern._runs
    is_multi_state: cython.bint = runs.max_state > 1 or parse_rule(pattern.rule).state_count != 2
    return format_body(b"", runs, is_multi_state, 0, 0, limits).decode().replace("\n", "")


@cython.cfunc
def _get_margins(pattern: Pattern, rule: Notation) -> tuple[int, int]:
    """Return the blank columns and rows to write before the cells, which `Pos` cannot replace.

    LifeViewer takes the parity of a position, and the origin of a script, from the header's box.
    """
    x, y = pattern.position
    if not x and not y:
        return 0, 0
    is_near_origin = 0 <= x <= _MAX_SCRIPT_MARGIN and 0 <= y <= _MAX_SCRIPT_MARGIN
    if is_near_origin and not rule.grid and places_cells_by_script(pattern):
        return x, y
    if rule.canonical_string == LIFE:
        return 0, 0
    space_period = pattern._rule_periods.space
    left, top = x % space_period, y % space_period
    if (grid := rule.grid) and (
        0 < grid.width < left + pattern.width or 0 < grid.height < top + pattern.height
    ):
        return 0, 0  # Golly drops the cells beyond the grid's size, counted from the header's box
    return left, top


@cython.cfunc
def _format_header(width: int, height: int, rule_text: str, rule: Notation) -> str:
    header = f"x = {width}, y = {height}, rule = {rule_text}\n"
    if rule_text != LIFE and (":" in rule_text or rule.family == "named"):
        fields = parse_rle_header(normalize_text(header.encode()), 0)
        if fields is None or fields.rule != rule_text or "$" in rule_text or "!" in rule_text:
            raise Error(f"an RLE header cannot represent the rule {rule_text!r}")
    return header


@cython.cfunc
def _split_rule_definition(comments: tuple[str, ...]) -> tuple[tuple[str, ...], bytes]:
    """Golly reads a rule definition only from an `@RULE` block after the `!`."""
    for index, comment in enumerate(comments):
        if comment.startswith("@RULE"):
            from lifecodec.formats.rle.free_text import is_valid_trailing_text

            definition = "\n".join([*comments[index:], "\n"]).encode()
            if comments[-1] and is_valid_trailing_text(definition):
                return comments[:index], definition
    return comments, b""
