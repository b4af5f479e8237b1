"""Soups and a reference simulator for multistate rules of range 1."""

from itertools import product

from rules.golly import run_golly

from lifecodec import Pattern

# The offsets of the neighbors, in the order of a table's row.
NEIGHBORS = {
    "vonNeumann": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "Moore": [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
    "hexagonal": [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
    "oneDimensional": [(-1, 0), (1, 0)],
}


def create_soup(rng, rule, states, side=12, definition=None):
    """It spans several tiles, and has negative coordinates."""
    cells = [(x - 5, y - 7, rng.choice(states)) for x, y in product(range(side), repeat=2)]
    return Pattern.from_cells(cells, rule).replace(rule_definition=definition)


def get_states(pattern):
    return {(x, y): state for x, y, state in pattern.cells()}


def simulate(pattern, compute_state, neighborhood, generations):
    """`compute_state` receives the state of a cell and a tuple with those of its neighbors."""
    states, offsets = get_states(pattern), NEIGHBORS[neighborhood]
    for _ in range(generations):
        positions = {(x - dx, y - dy) for x, y in states for dx, dy in [(0, 0), *offsets]}
        next_states = {}
        for x, y in positions:
            neighbors = tuple(states.get((x + dx, y + dy), 0) for dx, dy in offsets)
            if state := compute_state(states.get((x, y), 0), neighbors):
                next_states[x, y] = state
        states = next_states
    return states


def assert_matches_golly(pattern, generations):
    _, expected = run_golly(pattern, generations)
    assert list(pattern.advance(generations).cells()) == expected, pattern.rule
