"""Find the first row of a table that matches. A set of rows is an integer with a bit per row."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from lifecodec.errors import LimitError
from lifecodec.rules.tables.diagram import CELL_ORDER, CENTER
from lifecodec.rules.tables.table_parser import Table

MAX_COUNTER_COUNT = 20_000

type _CountingNode = tuple[int, tuple[tuple[int, int], ...]]


class PositionalAutomaton:
    """A node is the set of rows that can still match. Each row has a bit per permutation."""

    def __init__(self, table: Table, permutations: list[tuple[int, ...]]) -> None:
        self._rows, self._stride = table.rows, len(permutations)
        self.root = (1 << self._stride * len(table.rows)) - 1
        center, *columns = (
            _index_column(table, column, self._stride) for column in range(len(table.neighbors) + 1)
        )
        matches = {CENTER: [rows * ((1 << self._stride) - 1) for rows in center]}
        for index, cell in enumerate(table.neighbors):
            matches[cell] = [0] * table.state_count
            for shift, permutation in enumerate(permutations):
                for state, rows in enumerate(columns[permutation[index]]):
                    matches[cell][state] |= rows << shift
        self.cells = tuple(
            cell for cell in CELL_ORDER if any(rows != self.root for rows in matches.get(cell, ()))
        )
        self._matches = [matches[cell] for cell in self.cells]
        # By depth, the rows that accept any states in the later cells.
        self._decided_rows = [self.root]
        for state_rows in self._matches[:0:-1]:
            self._decided_rows.insert(0, self._decided_rows[0])
            for rows in state_rows:
                self._decided_rows[0] &= rows

    def read_state(self, depth: int, node: int, state: int) -> int:
        rows = node & self._matches[depth][state]
        rows = _drop_later_rows(rows, rows & self._decided_rows[depth])
        if depth + 1 < len(self.cells):
            return rows
        return self._rows[(rows.bit_length() - 1) // self._stride][-1].bit_length() - 1

    def estimate_cost(self, node: int) -> int:
        return 2 + node.bit_length() // 1024


class CountingAutomaton:
    """Matches the neighbors in any order, without listing their permutations.

    By Hall's theorem, a row matches if each union of its entries contains no fewer neighbors than
    entries. A counter counts the neighbors outside one union, which each row limits. A node is the
    set of rows that can still match, and the index and value of each counter that can fail one.
    """

    def __init__(self, table: Table) -> None:
        self._rows, self._center_rows = table.rows, _index_column(table, 0, 1)
        self.cells = tuple(cell for cell in CELL_ORDER if cell in (CENTER, *table.neighbors))
        limits: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for index, row in enumerate(table.rows):
            for union, limit in _list_limits(tuple(sorted(row[1:-1])), table.state_count):
                limits[union][limit].append(index)
            if len(limits) > MAX_COUNTER_COUNT:
                raise LimitError(
                    "the overlapping variables of its permuted transitions exceed the limit of "
                    f"{MAX_COUNTER_COUNT:,} distinct unions"
                )
        self._unions = list(limits)
        self._failed_rows = []  # by counter and value
        for indices_by_limit in limits.values():
            failed_rows = [0]
            for limit in range(len(table.neighbors)):
                indices, rows = indices_by_limit.get(limit), failed_rows[-1]
                failed_rows.append(rows | _pack_bits(indices) if indices else rows)
            self._failed_rows.append(failed_rows)
        self.root = 0, tuple((counter, 0) for counter in range(len(limits)))

    def read_state(self, depth: int, node: _CountingNode, state: int) -> _CountingNode | int:
        rows, counters = node
        failed_rows, remaining_count = self._failed_rows, len(self.cells) - 1 - depth
        if depth:
            counters = tuple(
                [(i, value + (~self._unions[i] >> state & 1)) for i, value in counters]
            )
            for i, value in counters:
                rows ^= rows & failed_rows[i][value]
        else:
            rows = self._center_rows[state]
        undecided_rows = 0
        for i, value in counters:
            undecided_rows |= failed_rows[i][value + remaining_count]
        rows = _drop_later_rows(rows, rows & ~undecided_rows)
        if not remaining_count:
            return self._rows[rows.bit_length() - 1][-1].bit_length() - 1
        return rows, tuple(
            [(i, value) for i, value in counters if rows & failed_rows[i][value + remaining_count]]
        )

    def estimate_cost(self, node: _CountingNode) -> int:
        return (4 + len(node[1])) * (1 + len(self._rows) // 4096)


def _drop_later_rows(rows: int, matching_rows: int) -> int:
    """Remove the `rows` after the first of `matching_rows`, if there is one."""
    return rows & (matching_rows ^ matching_rows - 1) if matching_rows else rows


def _pack_bits(indices: Sequence[int]) -> int:
    """`indices` is ascending."""
    data = bytearray(indices[-1] // 8 + 1)
    for index in indices:
        data[index >> 3] |= 1 << (index & 7)
    return int.from_bytes(data, "little")


def _index_column(table: Table, column: int, stride: int) -> list[int]:
    """Return for each state the rows that accept it in `column`. Row i is bit `stride * i`."""
    indices_by_entry = defaultdict(list)
    for index, row in enumerate(table.rows):
        indices_by_entry[row[column]].append(stride * index)
    matches = [0] * table.state_count
    for entry, indices in indices_by_entry.items():
        rows = _pack_bits(indices)
        for state in range(entry.bit_length()) if entry & entry - 1 else [entry.bit_length() - 1]:
            if entry >> state & 1:
                matches[state] |= rows
    return matches


@lru_cache(maxsize=1024)
def _list_limits(entries: tuple[int, ...], state_count: int) -> list[tuple[int, int]]:
    """Return each union of overlapping `entries`, and the number of entries that it excludes."""
    all_states = (1 << state_count) - 1
    unions = new_unions = distinct_entries = set(entries) - {all_states}
    while new_unions:
        pairs = ((union, entry) for union in new_unions for entry in distinct_entries)
        new_unions = {union | entry for union, entry in pairs if union & entry}
        new_unions -= unions | {all_states}
        unions = unions | new_unions
    return [(union, sum([entry & ~union != 0 for entry in entries])) for union in sorted(unions)]
