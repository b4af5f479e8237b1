"""Return the marks of a History or Super pattern to the parts of its live cells."""

from lifecodec.life.sheets.geometry import crop_boxes, get_box, merge_parts
from lifecodec.pattern import Pattern

# State 2 is a trail and no mark. State 6 would change the evolution of a part.
_MARK_STATE_MAP = bytes(state if state > 2 else 0 for state in range(256))
_DEAD_MARK_STATE_MAP = bytes(0 if state % 2 or state in (2, 6) else state for state in range(256))
_MAX_MARK_DISTANCE = 4


def restore_marks(parts: list[Pattern], sheet: Pattern) -> list[Pattern]:
    """A part that has marks gets the rule of `sheet`. Marks near no part form a last part."""
    marks, dead_marks = (
        _map_states(sheet, table) for table in (_MARK_STATE_MAP, _DEAD_MARK_STATE_MAP)
    )
    margin = _MAX_MARK_DISTANCE
    boxes = [
        (left - margin, top - margin, right + margin, bottom + margin)
        for left, top, right, bottom in map(get_box, parts)
    ]
    result, claimed_marks = [], []
    claimed_cells: set[tuple[int, int, int]] = set()
    crops = zip(parts, crop_boxes(marks, boxes), crop_boxes(dead_marks, boxes), strict=True)
    for part, nearby_marks, nearby_dead_marks in crops:
        own_cells = {cell for cell in nearby_marks.cells() if cell[:2] in part}
        own_cells |= set(nearby_dead_marks.cells()) - claimed_cells
        if own_cells:
            claimed_cells |= own_cells
            claimed_marks.append(own_marks := Pattern.from_cells(own_cells, marks.rule))
            cells = Pattern(part._shape, part.position, marks.rule) - own_marks | own_marks
            part = part._with_shape(cells._shape, cells.position).replace(rule=sheet.rule)
        result.append(part)
    remainder = marks - merge_parts(claimed_marks) if claimed_marks else marks
    if not parts:
        return [sheet]
    return [*result, remainder] if remainder.population else result


def _map_states(sheet: Pattern, state_map: bytes) -> Pattern:
    (x, y), (shape, dx, dy) = sheet.position, sheet._runs.map_states(state_map)
    return Pattern(shape, (x + dx, y + dy), sheet.rule, generation=sheet.generation)
