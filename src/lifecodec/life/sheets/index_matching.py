"""Find the cells of each index entry, in a sheet that may have been edited."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from lifecodec.life.sheets.geometry import (
    crop_boxes,
    get_box,
    get_first_cell,
    merge_boxes,
    merge_parts,
)
from lifecodec.life.sheets.index import (
    CellKey,
    IndexEntry,
    compute_cell_key,
    compute_code_checksum,
)
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.shapes.spatial_index import BoxIndex

# The limits on the translations that are compared, and on the positions tried for moved objects.
_MAX_OFFSET_COUNT, _MAX_PROBE_COUNT = 8, 500_000


def crop_unedited_sheet(cells: Pattern, entries: list[IndexEntry]) -> list[Pattern] | None:
    """Return the cells of each entry, or None unless the entries describe all of `cells`."""
    left, top = cells.position
    boxes = [
        (left + x, top + y, left + x + key.width, top + y + key.height)
        for (x, y), key, *_ in entries
    ]
    if merge_boxes(boxes) != get_box(cells):
        return None
    parts = crop_boxes(cells, boxes)
    if list(map(compute_cell_key, parts)) != [entry.cell_key for entry in entries]:
        return None
    is_disjoint = sum(part.population for part in parts) == cells.population
    return parts if is_disjoint and merge_parts(parts) == cells else None


class IndexMatcher:
    """An entry matches only whole parts, and only if no other assignment is as plausible."""

    def __init__(self, parts: list[Pattern], entries: list[IndexEntry]) -> None:
        self._parts, self._entries = parts, entries
        self._origin = merge_boxes(map(get_box, parts))[:2]
        self._boxes = [get_box(part, self._origin) for part in parts]
        self._box_index = BoxIndex(self._boxes)
        self._part_keys = list(map(compute_cell_key, parts))
        self._unclaimed_parts = set(range(len(parts)))
        self._groups: dict[int, list[int]] = {}

    def match_entries(self, limits: SimulationLimits) -> dict[int, list[int]]:
        """Return the indices of the parts of each entry that has a match, by the entry's index."""
        self._match_by_position()
        self._match_by_cells()
        self._match_by_apgcode(limits)
        return self._groups

    def _claim_parts(self, entry_index: int, group: list[int]) -> None:
        if self._unclaimed_parts.issuperset(group):
            self._groups[entry_index] = group
            self._unclaimed_parts.difference_update(group)

    def _iter_unmatched_entries(self) -> Iterable[tuple[int, IndexEntry]]:
        return [item for item in enumerate(self._entries) if item[0] not in self._groups]

    def _find_group(self, key: CellKey, x: int, y: int) -> list[int]:
        """Return the parts in the box of `key` at (x, y), if they are exactly its cells."""
        box = x, y, x + key.width, y + key.height
        group = sorted(self._box_index.find_overlapping(box))
        if not group or merge_boxes(self._boxes[i] for i in group) != box:
            return []
        return (
            group if compute_cell_key(merge_parts([self._parts[i] for i in group])) == key else []
        )

    def _match_by_position(self) -> None:
        """Apply the translation of the index that matches more entries than any other."""
        boxes_by_key = defaultdict(list)
        for key, box in zip(self._part_keys, self._boxes, strict=True):
            boxes_by_key[key].append(box)
        max_copy_count = max(2, _MAX_PROBE_COUNT // len(self._entries))
        votes = Counter(
            (left - x, top - y)
            for (x, y), key, *_ in self._entries
            for left, top, _, _ in boxes_by_key[key][:max_copy_count]
        )
        offsets = {(0, 0), *(offset for offset, _ in votes.most_common(_MAX_OFFSET_COUNT))}
        assignments = [
            {
                index: group
                for index, ((x, y), key, *_) in enumerate(self._entries)
                if (group := self._find_group(key, x + dx, y + dy))
            }
            for dx, dy in offsets
        ]
        best, *others = sorted(assignments, key=len, reverse=True)
        if len(best) > max([1, *map(len, others)]):
            for index, group in best.items():
                self._claim_parts(index, group)

    def _match_by_cells(self) -> None:
        """Match moved objects. The largest are first, since they may contain the others."""
        indices_by_key = defaultdict(list)
        for index, entry in self._iter_unmatched_entries():
            indices_by_key[entry.cell_key].append(index)
        first_cells = {i: get_first_cell(self._parts[i]) for i in self._unclaimed_parts}
        (left, top), probe_count = self._origin, 0
        for key in sorted(indices_by_key, key=lambda key: -key.width * key.height):
            if (probe_count := probe_count + len(self._unclaimed_parts)) > _MAX_PROBE_COUNT:
                return
            candidates = [
                group
                for y, x in map(first_cells.__getitem__, self._unclaimed_parts)
                if (group := self._find_group(key, x - left - key.first_x, y - top))
                and self._unclaimed_parts.issuperset(group)
            ]
            if len(candidates) == len(indices_by_key[key]) == 1:
                self._claim_parts(indices_by_key[key][0], candidates[0])

    def _match_by_apgcode(self, limits: SimulationLimits) -> None:
        """Match objects that were rotated, reflected or advanced."""
        indices_by_code, parts_by_code = defaultdict(list), defaultdict(list)
        for index, entry in self._iter_unmatched_entries():
            if entry.code_checksum is not None:
                indices_by_code[entry.code_checksum].append(index)
        for index in self._unclaimed_parts if indices_by_code else ():
            parts_by_code[compute_code_checksum(self._parts[index], limits)].append(index)
        for code, indices in indices_by_code.items():
            if len(indices) == len(parts_by_code[code]) == 1:
                self._claim_parts(indices[0], parts_by_code[code])
