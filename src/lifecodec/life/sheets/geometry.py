"""Boxes, unions and crops of the parts of a sheet."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import batched

from lifecodec.pattern import Pattern
from lifecodec.shapes.spatial_index import Box


def get_box(pattern: Pattern, origin: tuple[int, int] = (0, 0)) -> Box:
    """Return the bounding box, relative to `origin`."""
    x, y, width, height = pattern.bounding_box
    return x - origin[0], y - origin[1], x - origin[0] + width, y - origin[1] + height


def merge_boxes(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def get_first_cell(pattern: Pattern) -> tuple[int, int]:
    """Return the y and the x of the first cell, which is the key of row-major order."""
    x, y, _ = next(pattern.cells())
    return y, x


def merge_parts(parts: Sequence[Pattern]) -> Pattern:
    """Return the union, with the metadata of the first part."""
    while len(parts) > 1:
        parts = [reduce(Pattern.__or__, pair) for pair in batched(parts, 2, strict=False)]
    return parts[0]


def crop_boxes(pattern: Pattern, boxes: Sequence[Box]) -> list[Pattern]:
    """Return the cells in each box. Bisection is fast if consecutive boxes are close together."""
    if not boxes:
        return []
    left, top, right, bottom = merge_boxes(boxes)
    pattern = pattern.crop(left, top, right - left, bottom - top)
    if len(boxes) == 1:
        return [pattern]
    middle = len(boxes) // 2
    return crop_boxes(pattern, boxes[:middle]) + crop_boxes(pattern, boxes[middle:])
