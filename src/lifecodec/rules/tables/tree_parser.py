"""Parse an `@TREE` section."""

import re
from collections.abc import Iterator

from lifecodec.rules.tables.diagram import Diagram, reduce_levels
from lifecodec.rules.tables.sections import Line

# The cells from the root to the leaves, by the number of neighbors.
_CELLS = {4: (1, 3, 5, 7, 4), 8: (0, 2, 6, 8, 1, 3, 5, 7, 4)}
_SETTING_RANGES = {"num_states": (2, 256), "num_neighbors": (4, 8), "num_nodes": (4, 10**8)}


def parse_tree(lines: Iterator[Line]) -> Diagram:
    settings: dict[str, int] = {}
    levels: list[list[tuple[int, ...]]] = [[] for _ in range(9)]
    # For each level from the leaves, the index within it of each node number.
    indices: list[dict[int, int]] = [{} for _ in range(10)]
    node_count = level = 0
    line = next(lines)
    for line in lines:
        name, _, value = map(str.strip, line.text.partition("="))
        if name in _SETTING_RANGES and not node_count:
            settings[name] = line.parse_integer(name, value, *_SETTING_RANGES[name])
            if name == "num_neighbors" and settings[name] not in _CELLS:
                raise line.make_value_error("num_neighbors must be 4 or 8", value)
            if name == "num_states":
                indices[0] = {state: state for state in range(settings[name])}
            continue
        if len(settings) < len(_SETTING_RANGES):
            missing_name = next(name for name in _SETTING_RANGES if name not in settings)
            raise line.make_error(f"expected {missing_name}= before any node")
        level, children = _parse_node(line, indices, settings["num_neighbors"] + 1)
        indices[level][node_count] = len(levels[level - 1])
        levels[level - 1].append(children)
        node_count += 1
    if not node_count or node_count != settings["num_nodes"]:
        expected = f"num_nodes={settings['num_nodes']}" if node_count else "at least 5"
        raise line.make_error(f"expected {expected} nodes, got {node_count}")
    cells = _CELLS[settings["num_neighbors"]]
    if level != len(cells):
        raise line.make_error(f"the last node must have level {len(cells)}, got {level}")
    return reduce_levels(cells, [levels[level - 1][-1:], *reversed(levels[: level - 1])])


def _parse_node(
    line: Line, indices: list[dict[int, int]], max_level: int
) -> tuple[int, tuple[int, ...]]:
    tokens = line.split_tokens()
    if not tokens or not re.fullmatch("[0-9]{1,18}(?: [0-9]{1,18})*", " ".join(tokens)):
        index = next(
            (i for i, token in enumerate(tokens) if not re.fullmatch("[0-9]{1,18}", token)), 0
        )
        raise line.make_error("expected a number", index)
    level, *values = map(int, tokens)
    if not 1 <= level <= max_level:
        raise line.make_error(f"level must be from 1 to {max_level}, got {level}")
    if len(values) != (state_count := len(indices[0])):
        cause = f"expected num_states={state_count} values after the level, got {len(values)}"
        raise line.make_error(cause, state_count + 1)
    try:
        return level, tuple(map(indices[level - 1].__getitem__, values))
    except KeyError as error:
        value = error.args[0]
        expected = f"an earlier node of level {level - 1}"
        expected = expected if level > 1 else f"a state less than num_states={state_count}"
        raise line.make_error(
            f"expected {expected}, got {value}", values.index(value) + 1
        ) from None
