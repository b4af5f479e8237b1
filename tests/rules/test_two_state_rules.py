"""Two-state rules of range 1: tables, symmetries, and the two kernels."""

import base64
import itertools
import random
from pathlib import Path

import pytest
from life.helpers import needs_compiled
from rules.golly import needs_golly, run_golly

from lifecodec import LimitError, Pattern, loads, read_all
from lifecodec.engines.universe import Universe
from lifecodec.engines.wide_tiles import WideTiles
from lifecodec.rules import HENSEL_LETTERS, parse_rule
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.transitions import build_transition_table
from lifecodec.shapes.lattices import HEXAGONAL, HEXAGONAL_TRANSFORMS, SQUARE
from lifecodec.shapes.transforms import IDENTITY, REFLECTIONS, SQUARE_TRANSFORMS

ALPHABETS = {
    "totalistic": ("", [""] * 9),
    "isotropic": ("", HENSEL_LETTERS),
    "hexagonal": ("H", [""] * 7),
    "von Neumann": ("V", [""] * 5),
    "isotropic hexagonal": ("H", ["", "", "omp", "omp", "omp", "", ""]),
}
MAP_CELL_COUNTS = {"Moore MAP": 9, "hexagonal MAP": 7, "von Neumann MAP": 5}
FAMILIES = [*ALPHABETS, *MAP_CELL_COUNTS, "Wolfram"]
OFFSETS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]


def format_map_rule(states):
    data = int("".join(map(str, states)), 2).to_bytes(len(states) // 8)
    return "MAP" + base64.b64encode(data).decode().rstrip("=")


def convert_to_map_rule(rule):
    table = build_transition_table(parse_rule(rule))
    return format_map_rule([table[int(f"{i:09b}"[::-1], 2)] for i in range(512)])


def generate_rule(family, rng):
    if family == "Wolfram":
        return f"W{rng.randrange(0, 256, 2)}"
    if family in MAP_CELL_COUNTS:
        return format_map_rule(rng.choices((0, 1), k=2 ** MAP_CELL_COUNTS[family]))
    suffix, alphabet = ALPHABETS[family]
    names = [f"{count}{letter}" for count, text in enumerate(alphabet) for letter in text or [""]]
    birth, survival = ("".join(name for name in names if rng.random() < 0.4) for _ in range(2))
    return f"B{birth}/S{survival}{suffix}"


def generate_soup(rule, rng, width, height):
    cells = [(x, y) for x in range(width) for y in range(height) if rng.random() < 0.4]
    return Pattern.from_cells([(0, 0), *cells], rule).replace(generation=rng.randrange(2))


def run_kernel(kernel_type, pattern, *batch_lengths):
    engine = kernel_type()
    engine.load_runs(pattern._runs, compile_rule(pattern.rule), pattern._placement)
    for batch_length in batch_lengths:
        engine.advance(batch_length)
    result = engine.to_runs()
    assert engine.population == result[0].population
    return get_cell_set(pattern._make_successor(1, *result))


def get_cell_set(pattern):
    return {(x, y) for x, y, _ in pattern.cells()}


def run_reference(pattern, generations):
    """Simulate the actual rule, storing the cells that differ from the background."""
    table, cells = build_transition_table(parse_rule(pattern.rule)), get_cell_set(pattern)
    background = table[0] and (table[511] or pattern.generation % 2)
    for _ in range(generations):
        neighborhoods = {}
        for (x, y), (bit, (dx, dy)) in itertools.product(cells, enumerate(OFFSETS)):
            neighborhoods[x - dx, y - dy] = neighborhoods.get((x - dx, y - dy), 0) | 1 << bit
        inversion, background = 511 * background, table[511 * background]
        cells = {cell for cell, i in neighborhoods.items() if table[i ^ inversion] != background}
    return cells


@pytest.mark.parametrize("kernel_type", [Universe, WideTiles])
@pytest.mark.parametrize("family", FAMILIES)
def test_kernel_matches_reference(family, kernel_type):
    rng = random.Random(family)
    for width, height in [(54, 3), (2, 126), (5, 5)] * 2:
        pattern = generate_soup(generate_rule(family, rng), rng, width, height)
        batch_lengths = rng.randrange(4), rng.randrange(10)
        expected = run_reference(pattern, sum(batch_lengths))
        assert run_kernel(kernel_type, pattern, *batch_lengths) == expected, pattern.rule


@pytest.mark.parametrize("kernel_type", [Universe, WideTiles])
def test_cells_that_one_table_leaves_unchanged_are_stepped_by_the_other(kernel_type):
    block = loads("2o$2o!").replace(rule="B012/S")
    assert run_kernel(kernel_type, block, 1) == get_cell_set(block)
    assert run_kernel(kernel_type, block, 2) == run_reference(block, 2) != get_cell_set(block)


@needs_compiled
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B2/S34H", "B3/S2-i34q", "B0124/S012V"])
def test_kernels_agree_as_a_large_soup_settles(rule):
    pattern = generate_soup(rule, random.Random(1), 300, 280)
    assert run_kernel(WideTiles, pattern, 3, 600, 2) == run_kernel(Universe, pattern, 605)


def test_wide_tiles_load_long_runs_and_distant_cells():
    pattern = loads("300o200b2o$o400b3o300$55b58o!")
    assert run_kernel(WideTiles, pattern, 0) == get_cell_set(pattern)


@needs_golly
@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "isotropic hexagonal"])
def test_random_rules_match_golly(family):
    rng = random.Random(family)
    for _ in range(10):
        pattern = generate_soup(generate_rule(family, rng), rng, 20, 12).translate(-7, 3)
        expected = {(x, y) for x, y, _ in run_golly(pattern, 13)[1]}
        assert run_kernel(Universe, pattern, 13) == expected, pattern.rule
        assert run_kernel(WideTiles, pattern, 13) == expected, pattern.rule


@needs_golly
@needs_compiled
def test_patterns_of_golly_match_golly():
    compared_count = 0
    for path in sorted(Path("/usr/share/golly/Patterns").rglob("*.rle")):
        pattern, *_ = read_all(path)
        notation = parse_rule(pattern.rule)
        is_small = pattern.population < 20_000 and pattern.width * pattern.height < 10**7
        if notation.state_count == 2 and notation.family != "range" and is_small:
            expected = {(x, y) for x, y, _ in run_golly(pattern, 41)[1]}
            assert get_cell_set(pattern.advance(41)) == expected, path
            compared_count += 1
    assert compared_count > 50


def test_notations_of_one_rule_have_one_fingerprint():
    rules = "B3/S23", convert_to_map_rule("B3/S23"), "R1,C2,S2-3,B3", "B0123478/S01234678"
    assert len({compile_rule(rule).fingerprint for rule in rules}) == 1
    assert compile_rule("B36/S23").fingerprint != compile_rule("B3/S23").fingerprint


@pytest.mark.parametrize(
    ("rule", "lattice", "symmetries"),
    [
        ("B2/S34H", HEXAGONAL, HEXAGONAL_TRANSFORMS),
        ("B02o3m/S2m34pH", HEXAGONAL, HEXAGONAL_TRANSFORMS),
        ("B2-a/S12", SQUARE, SQUARE_TRANSFORMS),
        ("B013/S2V", SQUARE, SQUARE_TRANSFORMS),
        ("W30", SQUARE, (IDENTITY,)),
        ("W22", SQUARE, (IDENTITY, REFLECTIONS["x"])),
    ],
)
def test_map_string_has_the_lattice_and_symmetries_of_its_rule(rule, lattice, symmetries):
    original, converted = compile_rule(rule), compile_rule(convert_to_map_rule(rule))
    assert original.symmetries == converted.symmetries == symmetries
    assert original.neighborhood == converted.neighborhood
    assert (original.neighborhood.lattice, original.fingerprint) == (lattice, converted.fingerprint)


@pytest.mark.parametrize(
    ("condition", "expected_count"),
    [("2o", 6), ("2m", 6), ("2p", 3), ("3o", 6), ("3m", 12), ("3p", 2), ("4o", 6), ("4p", 3)],
)
def test_hexagonal_condition_has_its_configurations(condition, expected_count):
    table = build_transition_table(parse_rule(f"B{condition}/SH"))
    assert sum(table) == 4 * expected_count  # two cells have no effect


def test_advance_skips_periods_from_the_parity_of_the_generation():
    pattern = loads("3o!").replace(rule="B3/S23")
    assert get_cell_set(pattern.advance(10**12 + 1)) == run_reference(pattern, 1)
    for generation in (0, 1):
        cell = loads("o!").replace(rule="B0/S", generation=generation)
        assert get_cell_set(cell.advance(10**12 + 1)) == run_reference(cell, 5)


def test_dense_pattern_that_settles_at_period_2_advances_without_limit():
    pattern = loads("4o6b5o!")
    assert get_cell_set(pattern.advance(10**12 + 1)) == run_reference(pattern, 21)


@needs_compiled
def test_work_limit_counts_the_area_of_a_large_range(monkeypatch):
    monkeypatch.setattr("lifecodec.engines.stepping._WORK_BUDGET", 1_000_000)
    pattern = loads("o!").replace(rule="R200,C2,S,B0")
    with pytest.raises(LimitError, match="work limit"):
        pattern.advance(100)
