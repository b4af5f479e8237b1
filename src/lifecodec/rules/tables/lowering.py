"""Lower a rule definition to a `Rule`, with the simplest transition that has its behaviour."""

from functools import lru_cache
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.rules.generations import lower_generations_table
from lifecodec.rules.model import Rule
from lifecodec.rules.tables.automata import CountingAutomaton, PositionalAutomaton
from lifecodec.rules.tables.decision_tree import DecisionTree
from lifecodec.rules.tables.diagram import (
    CELL_ORDER,
    CENTER,
    Automaton,
    build_diagram,
    evaluate_automaton,
    sort_cells,
)
from lifecodec.rules.tables.search_path import RuleSource, find_rule_source
from lifecodec.rules.tables.sections import find_section, iter_lines
from lifecodec.rules.tables.table_parser import parse_table
from lifecodec.rules.tables.tree_parser import parse_tree
from lifecodec.rules.transitions import create_neighborhood, lower_table


class _GenerationsAutomaton(NamedTuple):
    """A node is the state of the center, and the bits of the neighborhood read so far."""

    table: bytes
    state_count: int
    cells: tuple[int, ...] = CELL_ORDER
    root: tuple[int, int] = (0, 0)

    def read_state(self, depth: int, node: tuple[int, int], state: int) -> tuple[int, int] | int:
        center = node[0] if depth else state
        bits = node[1] | (state == 1 and center < 2) << self.cells[depth]
        if depth < 8:
            return center, bits
        return 1 if center < 2 and self.table[bits] else center and (center + 1) % self.state_count

    def estimate_cost(self, node: tuple[int, int]) -> int:
        return 1


def lower_named_rule(rule_string: str, definition: str | None) -> Rule | None:
    """Lower `definition` if it has transitions, or else that on the rule path, or return None."""
    source = RuleSource(definition or "")
    try:
        if rule := _lower_definition(source.definition):
            return rule
        source = find_rule_source(rule_string) or source
        return _lower_definition(source.definition)
    except Error as error:
        if error.line is not None:
            error.shift_line(source.first_line)
        if source.path or error.line is not None:
            error.attach_location(source.path or "@RULE definition")
        raise


@lru_cache(maxsize=16)
def _lower_definition(definition: str) -> Rule | None:
    if (section := find_section(definition)) is None:
        return None
    automaton: Automaton
    if section[1] == "TREE":
        table, automaton = None, (diagram := parse_tree(iter_lines(section)))
        state_count, cells = len(diagram.levels[0][0]), diagram.cells
    else:
        table = parse_table(iter_lines(section))
        permutations, state_count = table.permutations, table.state_count
        automaton = (
            PositionalAutomaton(table, permutations) if permutations else CountingAutomaton(table)
        )
        cells = table.neighbors if len(table.neighbors) == 6 else automaton.cells
    if state := evaluate_automaton(automaton, [0] * 9):
        raise Error(f"empty space must stay in state 0, got state {state}")
    if state_count == 2:
        return lower_table(_extract_two_state_table(automaton))
    neighborhood = create_neighborhood(tuple(int(i in (CENTER, *cells)) for i in range(9)))
    tree = DecisionTree(automaton, state_count, neighborhood.lattice, table)
    return _lower_to_generations(tree) or Rule(tree, state_count, neighborhood)


def _extract_two_state_table(automaton: Automaton) -> bytes:
    neighborhoods = ([index >> cell & 1 for cell in range(9)] for index in range(512))
    return bytes(evaluate_automaton(automaton, states) == 1 for states in neighborhoods)


def _lower_to_generations(tree: DecisionTree) -> Rule | None:
    state_count = tree.state_count
    for state in range(2, state_count):
        if evaluate_automaton(tree.automaton, [state] * 9) != (state + 1) % state_count:
            return None
    table = _extract_two_state_table(tree.automaton)
    diagram = tree.diagram and sort_cells(tree.diagram)
    if not diagram or diagram != build_diagram(
        _GenerationsAutomaton(table, state_count), state_count
    ):
        return None
    return lower_generations_table(table, state_count)
