"""Parse an `@TABLE` section."""

import re
from collections.abc import Iterator
from itertools import chain, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

from lifecodec.errors import LimitError
from lifecodec.rules.tables.sections import Line

MAX_ROW_COUNT = 2_000_000
"""After the expansion of bound variables, and of symmetries other than permute."""

type Row = tuple[int, ...]
"""The center, the neighbors and the output. Each is a set, with bit s set for state s."""

# The neighbors in the order of a row. Cell (x, y) of the 3 x 3 square is 3y + x.
_NEIGHBORS = {
    "vonNeumann": (1, 5, 7, 3),
    "Moore": (1, 2, 5, 8, 7, 6, 3, 0),
    "hexagonal": (1, 5, 8, 7, 3, 0),
    "oneDimensional": (3, 5),
}
_SYMMETRIES = {
    "vonNeumann": "none rotate4 rotate4reflect reflect_horizontal permute",
    "Moore": "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute",
    "hexagonal": "none rotate2 rotate3 rotate6 rotate6reflect permute",
    "oneDimensional": "none reflect permute",
}
_SETTINGS = "n_states", "neighborhood", "symmetries"


class Table(NamedTuple):
    state_count: int
    neighbors: tuple[int, ...]
    permutations: list[tuple[int, ...]] | None
    """The orders in which each row also matches the `neighbors`. None stands for all orders."""
    rows: list[Row]
    """The first that matches applies. The last rows leave any cell unchanged."""


def parse_table(lines: Iterator[Line]) -> Table:
    parser, first_line = _TableParser(), next(lines)
    for line in lines:
        parser.parse_line(line)
    parser.require_settings(first_line)
    return parser.build_table()


class _TableParser:
    def __init__(self) -> None:
        self._settings: dict[str, str] = {}
        self._state_count = self._row_count = 0
        self._variables: dict[str, tuple[int, ...]] = {}
        self._sets: dict[str, int] = {}
        self._row_groups: list[Iterator[Row]] = []

    def parse_line(self, line: Line) -> None:
        text = line.text.strip()
        name, colon, value = text.partition(":")
        if colon and name.rstrip().lower() in _SETTINGS:
            self._parse_setting(line, name.rstrip().lower(), value.strip())
            return
        self.require_settings(line)
        if text[:4].lower() == "var ":
            self._parse_variable(line)
        else:
            self._parse_row(line)

    def require_settings(self, line: Line) -> None:
        if len(self._settings) < len(_SETTINGS):
            missing_name = next(name for name in _SETTINGS if name not in self._settings)
            raise line.make_error(f"expected {missing_name}: before any variable or transition")

    def build_table(self) -> Table:
        neighbors = _NEIGHBORS[self._settings["neighborhood"]]
        permutations = _list_permutations(self._settings["symmetries"], len(neighbors))
        if (row_count := self._row_count * len(permutations or [()])) > MAX_ROW_COUNT:
            raise LimitError(
                f"bound variables and symmetries expand to {row_count:,} transitions, "
                f"which exceeds the limit of {MAX_ROW_COUNT:,}"
            )
        wildcards = [(1 << self._state_count) - 1] * len(neighbors)
        defaults = [(1 << state, *wildcards, 1 << state) for state in range(self._state_count)]
        rows = list(chain(*self._row_groups, defaults))
        return Table(self._state_count, neighbors, permutations, rows)

    def _parse_setting(self, line: Line, name: str, value: str) -> None:
        if name == "n_states":
            self._state_count = line.parse_integer(name, value, 2, 256)
            value = str(self._state_count)
        elif name == "symmetries" and "neighborhood" not in self._settings:
            raise line.make_error("expected neighborhood: before symmetries:")
        else:
            choices = list(_NEIGHBORS)
            if name == "symmetries":
                choices = _SYMMETRIES[self._settings["neighborhood"]].split()
            if value not in choices:
                raise line.make_value_error(f"{name} must be one of {', '.join(choices)}", value)
        # As in Golly, the last symmetries apply to all rows.
        if name != "symmetries" and self._settings.get(name, value) != value:
            if self._sets or self._row_groups:
                raise line.make_error(f"{name} is already {self._settings[name]}")
            self._settings.pop("symmetries" if name == "neighborhood" else name, None)
        self._settings[name] = value

    def _parse_variable(self, line: Line) -> None:
        tokens = line.split_tokens()
        if len(tokens) < 3:
            raise line.make_error("expected a variable such as var a={0,1}", len(tokens))
        values: list[int] = []
        for index, token in enumerate(tokens[2:], 2):
            values += self._variables.get(token) or [self._parse_state(line, token, index)]
        self._variables[tokens[1]] = tuple(dict.fromkeys(values))
        self._sets[tokens[1]] = sum(self._variables[tokens[1]])

    def _parse_state(self, line: Line, token: str, token_index: int, offset: int = 0) -> int:
        """Return the set of one state. As in Golly, any text after its digits is ignored."""
        match = re.match(r"\+?[0-9]{1,18}", token)
        if match is None:
            cause = f"expected a state or a defined variable, got {token[:40]!r}"
        elif int(match[0]) >= self._state_count:
            cause = f"state must be less than n_states={self._state_count}, got {match[0]}"
        else:
            return 1 << int(match[0])
        raise line.make_error(cause, token_index, offset)

    def _parse_row(self, line: Line) -> None:
        length = len(_NEIGHBORS[self._settings["neighborhood"]]) + 2
        tokens = line.split_tokens()
        is_compact = self._state_count <= 10 and not self._variables and "," not in line.text
        is_compact = is_compact and 0 < len(tokens) < length
        tokens = list(tokens[0][:length]) if is_compact else tokens[:length]
        if len(tokens) < length:
            cause = f"expected {length} entries in a transition, got {len(tokens)}"
            raise line.make_error(cause, len(tokens))
        for index, token in enumerate(tokens):
            if token not in self._sets:
                position = (0, index) if is_compact else (index, 0)
                self._sets[token] = self._parse_state(line, token, *position)
        # A variable that occurs twice is bound. As in Golly, the first by name varies fastest.
        names = sorted(set(tokens), reverse=True)
        choices = [
            self._variables[name]
            if name in self._variables and tokens.count(name) > 1
            else (self._sets[name],)
            for name in names
        ]
        if tokens.count(tokens[-1]) == 1 and self._sets[tokens[-1]].bit_count() > 1:
            cause = f"the output variable {tokens[-1]} must also be an input, or have one state"
            raise line.make_error(cause, length - 1)
        self._row_count += prod(map(len, choices))
        self._row_groups.append(map(itemgetter(*map(names.index, tokens)), product(*choices)))


def _list_permutations(symmetries: str, length: int) -> list[tuple[int, ...]] | None:
    if symmetries == "permute" or symmetries == "reflect":  # the latter is of two neighbors
        return None
    rotation_count = int(symmetries[6]) if symmetries.startswith("rotate") else 1
    return [
        tuple((start + direction * i) % length for i in range(length))
        for direction in ((1, -1) if "reflect" in symmetries else (1,))
        for start in range(0, length, length // rotation_count)
    ]
