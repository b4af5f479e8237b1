"""`Universe`, compared with a reference implementation and with Golly."""

import random
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import needs_bgolly, run_bgolly

from lifecodec import Pattern, dumps, loads
from lifecodec.engines.cells import CellList, build_runs
from lifecodec.engines.universe import Universe
from lifecodec.rules import HENSEL_LETTERS
from lifecodec.rules.compiler import compile_rule

NEIGHBOR_OFFSETS = [(x, y) for x, y in product((-1, 0, 1), repeat=2) if x or y]


def advance_with_universe(pattern, generations):
    universe = Universe()
    universe.load_runs(pattern._runs, compile_rule(pattern.rule), None)
    for _ in range(generations):
        universe.step()
    cells = universe.copy_to(CellList())
    x, y = pattern.position
    position = x + cells.left - 1, y + cells.top - 1
    return Pattern(build_runs(cells.pack_cells()), position, pattern.rule)


def assert_matches_golly(pattern, generations):
    expected = loads(run_bgolly(dumps(pattern, "rle"), ".rle", "-m", generations))
    assert advance_with_universe(pattern, generations).bare() == expected.bare()


@given(
    st.sets(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=1, max_size=150),
    st.sets(st.integers(1, 8)),
    st.sets(st.integers(0, 8)),
)
def test_step_matches_reference_for_totalistic_rules(cells, birth, survival):
    rule = f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"
    actual = advance_with_universe(Pattern.from_cells(cells, rule), 5)
    for _ in range(5):
        counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in NEIGHBOR_OFFSETS)
        region = {*counts, *cells}
        cells = {cell for cell in region if counts[cell] in (survival if cell in cells else birth)}
    assert actual == Pattern.from_cells(cells, rule)


@needs_bgolly
@pytest.mark.parametrize(
    "rule",
    ["B3/S23", "B36/S23", "B3678/S34678", "B2-a/S12", "B3/S2-i34q", "B2/S", "B1e/S08", "B2/S013V"],
)
@pytest.mark.parametrize("seed", range(2))
def test_step_matches_golly_on_soups(rule, seed):
    rng = random.Random(seed)
    cells = [cell for cell in product(range(40), repeat=2) if rng.random() < 0.4]
    assert_matches_golly(Pattern.from_cells(cells, rule), 100)


@needs_bgolly
def test_step_matches_golly_for_every_hensel_condition():
    """Six rules distinguish any two of the 51 conditions, by the bits of their indices."""
    conditions = [
        f"{n}{letter}" for n, letters in enumerate(HENSEL_LETTERS) for letter in letters or [""]
    ]
    cells = [
        (5 * (neighborhood % 32) + bit % 3, 5 * (neighborhood // 32) + bit // 3)
        for neighborhood, bit in product(range(512), range(9))
        if neighborhood >> bit & 1
    ]
    for bit in range(6):
        birth = "".join(condition for i, condition in enumerate(conditions) if i >> bit & 1)
        survival = "".join(condition for i, condition in enumerate(conditions) if not i >> bit & 1)
        assert_matches_golly(Pattern.from_cells(cells, f"B{birth}/S{survival}"), 1)
