"""The encoder's search for bodies of cells and their layouts. No decoder depends on it."""

import re
from collections import Counter
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.formats.archive.cell_text import (
    COORDINATE_LIST,
    FIRST_PLAINTEXT_SYNTAX,
    MACROCELL,
    MAX_COUNT,
    MULTISTATE_RLE,
    RLE,
    scan_cells,
)
from lifecodec.formats.archive.coordinate_lists import scan_coordinates
from lifecodec.formats.archive.layout import (
    Directive,
    Layout,
    make_line_predictor,
    render_flat_text,
    serialize_directive,
)
from lifecodec.formats.archive.macrocell_text import render_nodes, scan_nodes
from lifecodec.formats.archive.templates import DIRECTIVE_DELIMITER, SIZE_PLACEHOLDER, format_size
from lifecodec.pattern import Pattern, Shape
from lifecodec.shapes.runs import Runs

_LINE_SEPARATOR = rb"[ \t]{0,4}+(?:\r{0,2}\n|\r)(?:\#L[ ]|[ \t]{0,8}+)"
_COORDINATES = rb"(?:0|-?[1-9][0-9]{0,9}+)[ ](?:0|-?[1-9][0-9]{0,9}+)(?![^\r\n])"
_NODE = rb"(?:(?:[.*]{0,8}+\$){1,8}+|[0-9]{1,4}+(?:[ ][0-9]{1,7}+){4})(?![^\r\n])"
_BODY_REGEX = re.compile(
    rb"""(?mx)(?<![\w$.*])(?:
        ^(?P<plaintext>[.O*o]++(?![^\r\n])(?:(?:\r?\n)++[.O*o]++(?![^\r\n]))*+)
      | ^(?P<macrocell>%b(?:\r?\n%b){7,}+)
      | ^(?P<coordinates>%b(?:\r?\n%b){3,}+)
      | (?=[0-9boxyz]*+[$!]|[0-9boxyz]{30})
        (?P<rle>[0-9boxyz$]++(?:%b(?!x[ ]?=)[0-9boxyz$]++)*+(?:(?:%b)?!)?)
      | (?=[0-9.A-Xp-y]*+\$|[0-9.A-Xp-y]{30})
        (?P<multistate>[0-9.A-Xp-y$]++(?:%b[0-9.A-Xp-y$]++)*+(?:(?:%b)?!)?)
    )"""
    % ((_NODE,) * 2 + (_COORDINATES,) * 2 + (_LINE_SEPARATOR,) * 4)
)
# The blank rows before a row with live cells, and that row.
_ROW_REGEX = re.compile(rb"[0-9b.$]*+[^$]*+")
_COMMON_LINE_WIDTH = 70
# A shorter body is smaller as text, unless it has a header or is plaintext of known cells.
_MIN_BODY_SIZE = 12


class Template(NamedTuple):
    text: bytes
    new_patterns: list[Pattern]


class Analyzer:
    """Creates the templates of one block, in order."""

    def __init__(self) -> None:
        self._indices_by_key: dict[bytes | tuple[bytes], int] = {}

    def create_template(self, content: bytes) -> Template | None:
        """Return None if `content` has a byte that templates reserve."""
        if any(byte in content for byte in range(4)):
            return None
        parts, new_patterns, offset = [], [], 0
        for match in _BODY_REGEX.finditer(content):
            start = match.start()
            has_header = b"=" in content[max(offset, start - 40) : start]
            is_short = len(match[0]) < _MIN_BODY_SIZE and not has_header
            if is_short and match.lastgroup != "plaintext":
                continue
            try:
                directive, shape = _analyze_body(match[0], match.lastgroup)
            except Error:  # such as a count or a state that is out of range
                continue
            key = shape.records if isinstance(shape, Runs) else (shape.nodes.tobytes(),)
            index = self._indices_by_key.get(key)
            residual_size = sum(len(edit[2]) + 2 for edit in directive.edits)
            is_irregular = residual_size > len(match[0]) * 0.7
            if (is_short and index is None) or is_irregular or not shape.width:
                continue
            text, pattern_count = content[offset:start], len(self._indices_by_key)
            if index is None:
                self._indices_by_key[key] = pattern_count
                new_patterns.append(_create_pattern(shape, text))
            else:
                layout = directive.layout._replace(reference=pattern_count - index)
                directive = directive._replace(layout=layout)
            if isinstance(shape, Runs):
                text = text.replace(format_size(directive.layout, shape), SIZE_PLACEHOLDER, 1)
            parts += [text, serialize_directive(directive)]
            offset = match.end()
        return Template(DIRECTIVE_DELIMITER.join([*parts, content[offset:]]), new_patterns)


def _create_pattern(shape: Shape, preceding_text: bytes) -> Pattern:
    """The rule of a multi-state pattern guides the selection of its coding mode."""
    if isinstance(shape, Runs) and shape.max_state > 1:
        with suppress(Error):
            match = re.search(rb"(?i)rule[ =]+([!-~]{1,40})", preceding_text[-200:])
            return Pattern(shape, rule=match[1].decode() if match else "Unknown")
    return Pattern(shape)


def _analyze_body(body: bytes, kind: str | None) -> tuple[Directive, Shape]:
    match = re.search(_LINE_SEPARATOR, body)
    separator = match[0] if match else b"\n"
    lines = body.split(separator)
    if kind == "macrocell":
        return _analyze_macrocell(body, separator)
    if kind == "coordinates":
        return _analyze_coordinates(body, separator)
    if kind == "plaintext":
        syntax = FIRST_PLAINTEXT_SYNTAX + (1 if b"*" in body else 2 if b"o" in body else 0)
        flat_text = b"$".join(lines)
    else:
        syntax, flat_text = RLE if kind == "rle" else MULTISTATE_RLE, b"".join(lines)
    # Irregular separators remain in `flat_text`, and become edits.
    runs, left, top, max_x = scan_cells(flat_text.translate(None, b" \t\r\n#"), syntax)
    layout = Layout(syntax, left=left, top=top)
    candidates = [layout, layout._replace(padding=1 + max(0, max_x - left - runs.width))]
    if kind == "plaintext":
        candidates += [layout._replace(variant=length) for length in (1, 2)]
    else:
        counts = [count for count in (2, 3, MAX_COUNT) if b"o" * min(count, 4) in flat_text]
        counts = counts[-1:] or [2] * (b"bb" in flat_text or b"$$" in flat_text)
        candidates[:0] = [c._replace(max_repeat_count=n) for n in counts for c in candidates]
    layout, edits = _select_padding(candidates, runs, flat_text)
    corrections: dict[int, int] = {}
    if kind != "plaintext":
        layout, corrections = _select_wrapping(layout, flat_text, list(map(len, lines)))
    return Directive(layout, separator, corrections, edits), runs


def _analyze_macrocell(body: bytes, separator: bytes) -> tuple[Directive, Shape]:
    tree, has_bitmaps = scan_nodes(body.splitlines()), b"$" in body
    if separator.join(render_nodes(tree, has_bitmaps)) != body:
        raise Error("the nodes are not in canonical form")
    return Directive(Layout(MACROCELL, variant=has_bitmaps), separator, {}, []), tree


def _analyze_coordinates(body: bytes, separator: bytes) -> tuple[Directive, Runs]:
    lines = body.splitlines()
    if separator.join(lines) != body:
        raise Error("the line separators differ")
    runs, x_code, y_code = scan_coordinates(lines)
    return Directive(Layout(COORDINATE_LIST, left=x_code, top=y_code), separator, {}, []), runs


def _select_padding(
    layouts: list[Layout], runs: Runs, flat_text: bytes
) -> tuple[Layout, list[tuple[int, int, bytes]]]:
    renderings = []
    for layout in layouts:
        with suppress(Error):  # padding can exceed the maximum size
            if (rendering := render_flat_text(layout, runs)) == flat_text:
                return layout, []
            renderings.append((layout, rendering))
    if not renderings:
        raise Error("the rendered body exceeds the maximum size")
    results = [(layout, _compute_edits(rendering, flat_text)) for layout, rendering in renderings]
    return min(results, key=lambda result: len(result[1]))


def _compute_edits(source: bytes, target: bytes) -> list[tuple[int, int, bytes]]:
    """Compare row by row: both texts have the same live rows, in the same order."""
    source_rows, target_rows = _ROW_REGEX.findall(source), _ROW_REGEX.findall(target)
    last_index = min(len(source_rows), len(target_rows)) - 1
    for rows in (source_rows, target_rows):
        rows[last_index:] = [b"".join(rows[last_index:])]
    edits, copy_count = [], 0
    for source_row, target_row in zip(source_rows, target_rows, strict=True):
        if source_row == target_row:
            copy_count += len(source_row)
            continue
        prefix_size = _measure_common_prefix(source_row, target_row)
        removed, added = source_row[prefix_size:], target_row[prefix_size:]
        suffix_size = _measure_common_prefix(removed[::-1], added[::-1])
        insertion = added[: len(added) - suffix_size]
        edits.append((copy_count + prefix_size, len(removed) - suffix_size, insertion))
        copy_count = suffix_size
    return edits


def _measure_common_prefix(first: bytes, second: bytes) -> int:
    return sum(takewhile(bool, map(eq, first, second, strict=False)))


def _select_wrapping(
    layout: Layout, flat_text: bytes, line_lengths: list[int]
) -> tuple[Layout, dict[int, int]]:
    widths = [_COMMON_LINE_WIDTH, max(line_lengths) if len(line_lengths) > 1 else 0]
    widths += [length for length, _ in Counter(line_lengths).most_common(3)]
    results = []
    for width in dict.fromkeys(widths):
        for variant in (0, 1):
            candidate = layout._replace(line_width=width, variant=variant)
            predict_end, corrections, end = make_line_predictor(candidate, flat_text), {}, 0
            for index, length in enumerate(line_lengths):
                predicted_end, end = predict_end(end), end + length
                if end != predicted_end:
                    corrections[index] = end - predicted_end
            if not corrections:
                return candidate, corrections
            results.append((candidate, corrections))
    return min(results, key=lambda result: len(result[1]))
