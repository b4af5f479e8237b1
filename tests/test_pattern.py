import pickle
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GLIDER, get_error_message, get_fields, parse_picture, patterns

from lifecodec import Pattern, dumps, find, loads, split

coordinates = st.sampled_from([0, 255, 65536, 2**31, -(2**40), 2**60]).flatmap(
    lambda base: st.integers(base - 3, base + 3)
)


@given(st.dictionaries(st.tuples(coordinates, coordinates), st.sampled_from([0, 1, 1, 2, 255])))
def test_cells_are_yielded_in_row_major_order(states):
    pattern = Pattern.from_cells([(*cell, state) for cell, state in states.items()] * 2)
    live_cells = sorted((y, x, state) for (x, y), state in states.items() if state)
    assert list(pattern.cells()) == [(x, y, state) for y, x, state in live_cells]
    assert (pattern.population, pattern.max_state) == (len(live_cells), max([0, *states.values()]))
    if live_cells:
        ys, xs, _ = zip(*live_cells, strict=True)
        assert pattern.position == (min(xs), min(ys))
        assert (pattern.width, pattern.height) == (max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)


@given(patterns(255))
def test_pickle_preserves_fields_and_hash_ignores_metadata(pattern):
    copy = pickle.loads(pickle.dumps(pattern))
    assert get_fields(copy) == get_fields(pattern)
    assert {pattern: 1}[copy.replace(name="other", generation=9)] == 1


def test_equality_compares_cells_and_rule():
    assert loads("bob$bbo$oo1o!") == GLIDER
    assert GLIDER not in (GLIDER.replace(rule="B36/S23"), GLIDER.replace(position=(1, 0)), "text")
    assert parse_picture("o.", ".o") != parse_picture(".o", "o.")


def test_attribute_assignment_raises():
    with pytest.raises(AttributeError):
        GLIDER.name = "other"


def test_repr_includes_name_size_and_rule():
    assert repr(GLIDER.replace(name="Glider")) == "<Pattern 'Glider': 5 cells, 3 x 3, B3/S23>"


@given(patterns(255, with_metadata=False))
def test_numpy_conversion_round_trips(pattern):
    grid = pattern.to_numpy()
    left, top = pattern.position
    assert (grid.dtype, grid.shape) == (np.uint8, (pattern.height, pattern.width))
    assert [(x + left, y + top, grid[y, x]) for y, x in np.argwhere(grid)] == list(pattern.cells())
    assert Pattern.from_numpy(grid, pattern.rule, position=(left, top)) == pattern


def test_from_numpy_accepts_any_dtype_and_memory_order():
    grid = np.pad(GLIDER.to_numpy(), 2)
    for array in (grid.astype(bool), grid.astype(float), np.asfortranarray(grid), grid.tolist()):
        assert Pattern.from_numpy(array) == GLIDER.replace(position=(2, 2))
    assert Pattern.from_cells(np.argwhere(grid.T)) == GLIDER.replace(position=(2, 2))


@pytest.mark.parametrize("grid", [[1, 0], [[0.5]], [[256]], [[-1]], [["a"]], [[1], [1, 1]]])
def test_from_numpy_rejects_invalid_grid(grid):
    assert "grid" in get_error_message(Pattern.from_numpy, grid)


def test_to_numpy_enforces_output_limit():
    pattern = Pattern.from_cells([(0, 0), (10**6, 10**6)])
    assert "exceeds Limits.output" in get_error_message(pattern.to_numpy)


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [
        ([(0, 0, 1), (0, 0, 2)], "the cell at (0, 0) has two states"),
        ([(0, 0, 256)], "state must be from 0 to 255, got 256"),
        ([(0.5, 0)], "a cell must be integers (x, y) or (x, y, state)"),
        ([(1,)], "a cell must be integers (x, y) or (x, y, state)"),
        ([(10**30, 0)], "exceeds the limit"),
        ([(-(2**62) + 1, 0), (2**62 - 2, 1)], "exceeds the limit"),
        ([(0, -(2**62) + 1), (0, 2**62 - 2)], "exceeds the limit"),
    ],
)
def test_from_cells_rejects_invalid_cells(cells, expected_message):
    assert expected_message in get_error_message(Pattern.from_cells, cells)


@pytest.mark.parametrize(
    ("rule", "base_rule"),
    [("LifeHistory", "B3/S23"), ("B36/S23Super", "B36/S23"), ("LifeHistory:T9,9", "B3/S23:T9,9")],
)
def test_flatten_keeps_odd_states(rule, base_rule):
    pattern = Pattern.from_cells([(x, 0, x + 2) for x in range(5)], rule, name="n")
    expected = parse_picture(".o.o", rule=base_rule, name="n")
    assert get_fields(pattern.flatten()) == get_fields(expected)


def test_flatten_rejects_rule_with_undefined_live_states():
    assert "WireWorld" in get_error_message(Pattern.from_cells([(0, 0, 3)], "WireWorld").flatten)


def test_translate_moves_bounding_box():
    moved = GLIDER.replace(name="Glider").translate(-7, 2**70)
    assert (moved.bounding_box, moved.name) == ((-7, 2**70, 3, 3), "Glider")
    assert moved.crop(*moved.bounding_box).translate(7, -(2**70)) == GLIDER
    assert Pattern.from_cells([]).translate(1, 1).bounding_box == (0, 0, 0, 0)
    with pytest.raises(TypeError):
        GLIDER.translate(0.5, 0)


@given(patterns(5, spread=6), patterns(5, spread=6))
def test_symmetric_difference_keeps_cells_of_exactly_one_operand(lhs, rhs):
    rhs = rhs.replace(rule=lhs.rule)
    assert get_fields(lhs ^ rhs) == get_fields((lhs - rhs) | (rhs - lhs))


@pytest.mark.parametrize("format", ["rle", "mc"])
@pytest.mark.parametrize(("rule", "max_state"), [("B3/S23", 1), ("/2/4", 3)])
def test_membership_matches_cells(format, rule, max_state):
    rng, grid = random.Random(1), list(product(range(-40, 40), repeat=2))
    cells = [(x, y, rng.randint(1, max_state)) for x, y in rng.sample(grid, 3000)]
    pattern = loads(dumps(Pattern.from_cells(cells, rule), format))
    candidates = [*product(range(-42, 42), repeat=2), (10**30, 0)]
    assert {cell for cell in candidates if cell in pattern} == {cell[:2] for cell in cells}
    assert (0, 0) not in Pattern.from_cells([])
    with pytest.raises(TypeError, match=r"\(x, y\)"):
        _ = "3o!" in pattern


def load_tiled_tree(level):
    """Return a tree with a block at the top left of every 8 x 8 tile."""
    nodes = "".join(f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, level - 2))
    return loads(f"[M2] (golly 4.0)\n#R B3/S23\n**$**$\n{nodes}")


def test_membership_does_not_expand_tree():
    pattern = load_tiled_tree(200)
    x, y = pattern.position
    assert [(x + 2**150 + dx, y + 2**99) in pattern for dx in range(4)] == [True] * 2 + [False] * 2


def test_counts_of_huge_tree_are_abbreviated():
    pattern = load_tiled_tree(2000)
    assert repr(pattern) == "<Pattern: 2^128+ cells, 2^128+ x 2^128+, B3/S23>"
    assert "2^128+" in get_error_message(split, pattern)
    assert "2^128+" in get_error_message(list, find(GLIDER, pattern))
    assert "2^128+" in get_error_message(dumps, pattern, "cells")


def test_asarray_returns_grid():
    grid = np.asarray(GLIDER.translate(5, 5))
    assert (grid.dtype, grid.tolist()) == (np.uint8, [[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    assert np.array(GLIDER, dtype=bool).dtype == bool
    with pytest.raises(ValueError, match="copy=False"):
        np.asarray(GLIDER, copy=False)


@pytest.mark.parametrize(
    ("state", "fields"),
    [
        (255, {}),
        (2, {"rule": "HighLife"}),
        (3, {"rule": "/2/3"}),
        (4, {"rule": "Own", "rule_definition": "@RULE Own\n@TABLE\nn_states:4"}),
    ],
)
def test_from_numpy_rejects_state_that_rule_lacks(state, fields):
    grid = GLIDER.to_numpy()
    message = get_error_message(Pattern.from_numpy, grid * state, **fields)
    assert f"state {state}" in message and "grid > 0" in message
    assert Pattern.from_numpy(grid * state > 0, **fields).population == 5


def test_from_cells_rejects_state_that_multi_state_rule_lacks():
    assert "3 states, got state 3" in get_error_message(Pattern.from_cells, [(0, 0, 3)], "/2/3")
