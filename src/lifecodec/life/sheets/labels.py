"""LifeViewer labels, `[[ LABEL x y zoom "text" ]]`, which name the objects of a sheet."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from lifecodec.life.sheets.geometry import merge_boxes
from lifecodec.metadata.viewer_scripts import disable_scripts, iter_script_tokens
from lifecodec.shapes.spatial_index import Box, BoxIndex

_NUMBER_PATTERN = r"(-?\d{1,15}(?:\.\d*)?)"
_ARGUMENTS_PATTERN = rf'(?s){_NUMBER_PATTERN} {_NUMBER_PATTERN} [-\d.]+ (?:FIXED )?"(.*)"'
_MAX_ARGUMENT_COUNT = 5
# A label has no escape sequence for a quote or a backslash, and `#` starts a variable.
_LABEL_SUBSTITUTIONS = str.maketrans({'"': "'", "\\": "/", "#": "##"})
# In a sheet without an index, this may follow a label that cannot spell its name.
_EXACT_NAME_PREFIX = "Exact name: "
# A label further than this from every part is a heading.
_MAX_LABEL_DISTANCE = 24
# Parts under one label are connected by gaps of fewer cells than this.
_MAX_GAP, _MAX_GROUP_SIZE = 4, 64
# With this many labels, their median offset from the centers of the parts is taken as intended.
_MIN_CALIBRATION_COUNT = 16


class Label(NamedTuple):
    x: int
    y: int
    lines: list[str]


def format_label(name: str, x: int, y: int, zoom: int) -> str:
    """Return the comment line that labels the cell (x, y) with an approximation of `name`."""
    return f'[[ LABEL {x} {y} {zoom} "{disable_scripts(name.translate(_LABEL_SUBSTITUTIONS))}" ]]'


def remove_generated_labels(labels: list[Label], names: Iterable[str]) -> list[Label]:
    """Remove the labels that `format_label` writes for `names`, ignoring white space."""
    generated_labels = parse_labels([format_label(name, 0, 0, 1) for name in names])[0]
    texts = {join_words(label.lines) for label in generated_labels}
    return [label for label in labels if join_words(label.lines) not in texts]


def join_words(lines: Iterable[str]) -> str:
    return " ".join(" ".join(lines).split())


def locate_labels(
    labels: list[Label], boxes: list[Box], position: tuple[int, int]
) -> tuple[dict[int, list[Label]], list[Label]]:
    """Return the labels of each box, nearest first, and the labels that are far from every box.

    The boxes are relative to `position`, which is that of the sheet.
    """
    box_index = BoxIndex(boxes)
    # Label coordinates are absolute or relative to the sheet. The lower total distance decides.
    origins = {(0, 0)} | ({position} if max(map(abs, position)) < 2**60 else set())
    candidates = [
        [Label(x - dx, y - dy, lines) for x, y, lines in labels] for dx, dy in sorted(origins)
    ]
    assignments = [
        [(_find_nearest_box(box_index, boxes, *label[:2]), label) for label in candidate]
        for candidate in candidates
    ]
    assignment = min(assignments, key=lambda pairs: sum(match[0] for match, _ in pairs))
    labels_by_box: dict[int, list[Label]] = {}
    headings = []
    for (distance, _, index), label in sorted(assignment):
        if distance <= _MAX_LABEL_DISTANCE:
            labels_by_box.setdefault(index, []).append(label)
        else:
            headings.append(label)
    return labels_by_box, headings


def group_labelled_parts(
    boxes: list[Box], labels_by_box: dict[int, list[Label]], min_index: int
) -> dict[int, list[int]]:
    """Return the indices in each group by its first. No box below `min_index` is grouped.

    A label covers the largest set of nearby unlabelled boxes on which it is centered. If the sheet
    does not center its labels, it covers the boxes that at most one cell separates from its own.
    """

    def measure_offset(index: int, box: Box) -> tuple[int, int]:
        x, y, _ = labels_by_box[index][0]
        return 2 * x - box[0] - box[2], 2 * y - box[1] - box[3]

    def is_centered(index: int, box: Box) -> bool:
        dx, dy = measure_offset(index, box)
        return abs(dx - expected_dx) <= 1 and abs(dy - expected_dy) <= 1

    def collect_neighbors(index: int, gap: int) -> list[int]:
        group = [index]
        for member in group:
            neighbors = box_index.find_overlapping(boxes[member], gap) & unlabelled_indices
            group += sorted(neighbors.difference(group))[: _MAX_GROUP_SIZE - len(group)]
        return group

    expected_dx = expected_dy = -1
    if len(labels_by_box) >= _MIN_CALIBRATION_COUNT:
        offsets = zip(*(measure_offset(i, boxes[i]) for i in labels_by_box), strict=True)
        expected_dx, expected_dy = (sorted(values)[len(values) // 2] for values in offsets)
    is_calibrated = 2 * sum(is_centered(i, boxes[i]) for i in labels_by_box) > len(labels_by_box)
    box_index = BoxIndex(boxes)
    unlabelled_indices = set(range(min_index, len(boxes))) - labels_by_box.keys()
    groups = {index: [index] for index in range(len(boxes))}
    for index in sorted(index for index in labels_by_box if index >= min_index):
        group = collect_neighbors(index, _MAX_GAP)
        hulls = accumulate(map(boxes.__getitem__, group), lambda *pair: merge_boxes(pair))
        sizes = [size for size, hull in enumerate(hulls, 1) if is_centered(index, hull)]
        if sizes or is_calibrated:
            groups[index] = group[: max(sizes, default=1)]
        else:
            groups[index] = collect_neighbors(index, 2)
        for member in groups[index][1:]:
            unlabelled_indices.remove(member)
            del groups[member]
    return groups


def parse_labels(comments: Sequence[str]) -> tuple[list[Label], Sequence[str]]:
    """Return the labels, and the text of `comments` without them."""
    if not any("LABEL" in line for line in comments):
        return [], comments
    labels = []
    other_lines = dict(enumerate(comments))
    label_line_indices = set()
    arguments: list[str] | None = None
    for line_index, token in iter_script_tokens(comments):
        if token in ("LABEL", "LABELTRACK"):
            arguments = [] if token == "LABEL" else None
            label_line_indices.add(line_index)
        elif arguments is not None:
            arguments.append(token)
            if token.startswith('"') or len(arguments) == _MAX_ARGUMENT_COUNT:
                match, arguments = re.fullmatch(_ARGUMENTS_PATTERN, " ".join(arguments)), None
                if not match:
                    label_line_indices.discard(line_index)
                    continue
                lines = _parse_label_text(match[3])
                if lines and (exact_name := _parse_exact_name(comments, line_index + 1)):
                    lines[0] = exact_name
                    other_lines.pop(line_index + 1, None)
                labels.append(Label(round(float(match[1])), round(float(match[2])), lines))
    for line_index in label_line_indices & other_lines.keys():
        line = comments[line_index]
        prefix = line.partition("[[")[0] if "[[" in line else ""
        suffix = line.rpartition("]]")[2] if "]]" in line else ""
        other_lines[line_index] = join_words((prefix, suffix))
        if not other_lines[line_index]:
            del other_lines[line_index]
    return labels, list(other_lines.values())


def _parse_exact_name(comments: Sequence[str], line_index: int) -> str | None:
    if line_index == len(comments) or not comments[line_index].startswith(_EXACT_NAME_PREFIX):
        return None
    text = comments[line_index].removeprefix(_EXACT_NAME_PREFIX)
    return text.replace("%5B", "[").replace("%25", "%")


def _parse_label_text(text: str) -> list[str]:
    text = text.replace("##", "#")
    unescaped_text = re.sub(r'\\([n"\\])', lambda match: match[1].replace("n", "\n"), text)
    return [line for line in map(str.strip, unescaped_text.split("\n")) if line]


def _find_nearest_box(box_index: BoxIndex, boxes: list[Box], x: int, y: int) -> tuple[int, ...]:
    """Return the distances to the nearest box and to its center, and its index."""

    def measure_distances(index: int) -> tuple[int, ...]:
        left, top, right, bottom = boxes[index]
        distance = max(0, left - x, x - right + 1, top - y, y - bottom + 1)
        return distance, abs(left + right - 1 - 2 * x) + abs(top + bottom - 1 - 2 * y), index

    candidates = box_index.find_overlapping((x, y, x + 1, y + 1), _MAX_LABEL_DISTANCE)
    return min(map(measure_distances, candidates), default=(_MAX_LABEL_DISTANCE + 1, 0, 0))
