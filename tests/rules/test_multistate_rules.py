"""Generations, History, Super and Investigator rules, and their shared byte-tile engine."""

import random
from base64 import b64encode
from functools import partial

import pytest
from rules.golly import needs_golly
from rules.multistate import assert_matches_golly, create_soup, get_states, simulate
from support import COMPILED, get_error_message, run_interpreted

from lifecodec import Pattern, dumps, loads
from lifecodec.engines.selection import create_engine
from lifecodec.engines.wide_planes import WidePlanes
from lifecodec.rules import parse_rule
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.history import ESSENTIAL_STATE_MAPS, compile_essential_rule

STATE_COUNTS = {"History": 7, "Super": 26, "Investigator": 21}
FIVE_STATE_TABLE = (
    "@RULE Sample\n@TABLE\nn_states:5\nneighborhood:oneDimensional\nsymmetries:none\n"
    "var a={1,2,3,4}\nvar b={0,1,2,3,4}\nvar c={b}\nb,a,c,a"
)
NEIGHBORHOODS = [("", "Moore"), ("H", "hexagonal"), ("V", "vonNeumann")]


def create_map_rule(rng, byte_count):
    table = bytes([rng.randrange(128)]) + rng.randbytes(byte_count - 1)
    return "MAP" + b64encode(table).decode().rstrip("=")


def create_variant_soup(rng, base_rule, variant):
    extra_states = rng.choices(range(STATE_COUNTS[variant]), k=rng.choice([2, 4, 20]))
    return create_soup(rng, base_rule + variant, [0, 0, 0, 0, 1, 1, *extra_states], 16)


def is_alive_next(is_alive, live_count):
    """B24/S23, which is active in all three neighborhoods."""
    return live_count in ((2, 3) if is_alive else (2, 4))


def compute_generations_state(state_count, state, neighbors):
    if state < 2 and is_alive_next(state, neighbors.count(1)):
        return 1
    return state and (state + 1) % state_count


def compute_super_state(state, neighbors):
    live_states = {neighbor for neighbor in neighbors if neighbor % 2}
    is_alive = is_alive_next(state % 2, sum(neighbor % 2 for neighbor in neighbors))
    if 6 in neighbors and (state in (7, 8) or state >= 13):
        return 0
    if state % 2:
        dead_state = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}.get(state, 0)
        return state if is_alive and 6 not in neighbors else dead_state
    if not is_alive:
        triggers = {
            16: {14, *live_states},
            24: {14, 18, *live_states},
            18: {22},
            20: {18},
            22: {20},
        }
        if triggers.get(state, set()) & set(neighbors):
            return {16: 14, 24: 18, 18: 22, 20: 18, 22: 20}[state]
        return 0 if state == 14 else state
    if state in (4, 6, 8):
        return {4: 3, 6: 6, 8: 7}[state]
    color = max(live_states)
    if color >= 9 and live_states <= {color, 7 if color < 13 else 3}:
        return color
    return 1 if live_states & {1, 3, 5, 9, 11} else 13


def compute_investigator_state(state, neighbors):
    if state >= 2:
        return {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}.get(state, state)
    if set(neighbors) & ({2, 3, 6, 7, 14, 16} if state else {8, 9, 12, 13, 14}):
        return 1 - state
    if not state and set(neighbors) & {15, 16} and 1 not in neighbors:
        return 0
    live_states = {1, 2, 4, 6, 8, 10, 12, 15, 16, *((18, 20) if state else (17, 19))}
    return int(is_alive_next(state, sum(neighbor in live_states for neighbor in neighbors)))


@pytest.mark.parametrize(("code", "neighborhood"), NEIGHBORHOODS)
@pytest.mark.parametrize("state_count", [3, 5, 129, 256])
def test_generations_rule_matches_reference(code, neighborhood, state_count):
    states = [0, 0, 0, 1, 1, 2, state_count // 2, state_count - 2, state_count - 1]
    soup = create_soup(random.Random(state_count), f"23/24/{state_count}{code}", states)
    expected = simulate(soup, partial(compute_generations_state, state_count), neighborhood, 4)
    assert expected
    assert get_states(soup.advance(4)) == expected


@pytest.mark.parametrize(("code", "neighborhood"), NEIGHBORHOODS)
@pytest.mark.parametrize("variant", STATE_COUNTS)
def test_variant_matches_reference(code, neighborhood, variant):
    compute_state = compute_investigator_state if variant == "Investigator" else compute_super_state
    rng = random.Random(1)
    for generations in (1, 2, 3, 6):
        soup = create_variant_soup(rng, f"B24/S23{code}", variant)
        expected = simulate(soup, compute_state, neighborhood, generations)
        assert get_states(soup.advance(generations)) == expected


@needs_golly
def test_random_generations_rules_match_golly():
    rng = random.Random(2)
    for _ in range(10):
        state_count = rng.choice([3, 4, 20, 256])
        rules = [f"{create_map_rule(rng, size)}/{state_count}" for size in (4, 16, 64)]
        for rule in (*rules, f"2-a3ij/2ek34w/{state_count}", f"34/2/{state_count}H"):
            assert_matches_golly(create_soup(rng, rule, [0, 0, 1, 1, 2, state_count - 1]), 20)


@needs_golly
@pytest.mark.parametrize("variant", STATE_COUNTS)
def test_random_variant_rules_match_golly(variant):
    rng = random.Random(3)
    base_rules = ["Life", "LifeH", "LifeV", "B2-a3/S12", "B0123478/S01234678", "B02/S1234V"]
    for generations in (1, 2, 12):
        for base_rule in (*base_rules, *(create_map_rule(rng, size) for size in (4, 16, 64))):
            assert_matches_golly(create_variant_soup(rng, base_rule, variant), generations)


@pytest.mark.parametrize("base_rule", ["Life", "B2/S34H", "MAPC/Fm0eAh8mm1CvmmPrhoOg"])
def test_flatten_commutes_with_advance(base_rule):
    soup = create_soup(random.Random(4), base_rule + "Super", [0, 0, 0, 1, 2, 3, 4, 9, 13, 16])
    assert soup.advance(5).flatten() == soup.flatten().advance(5)


def test_flatten_uses_live_states_of_investigator():
    pattern = Pattern.from_cells([(x, 0, x) for x in range(1, 6)], "LifeInvestigator").flatten()
    assert (pattern.rule, list(get_states(pattern))) == ("B3/S23", [(1, 0), (2, 0), (4, 0)])


def test_investigator_suffix_requires_a_known_base_rule():
    assert parse_rule("B36/S23investigator").variant == "investigator"
    assert not parse_rule("StateInvestigator").is_known


@pytest.mark.parametrize("variant", STATE_COUNTS)
def test_essential_rule_runs_reduced_states(variant):
    soup = create_soup(random.Random(5), "Life" + variant, [0] * 12 + [1] * 6 + [2, 3, 4, 5, 6])
    state_map = ESSENTIAL_STATE_MAPS[variant.lower()]
    rule = compile_essential_rule(soup.rule)
    engine = create_engine(rule)
    engine.load_runs(soup._runs.map_states(state_map)[0], rule, None)
    engine.advance(6)
    expected = soup.advance(6)._runs.map_states(state_map)[0]
    assert engine.to_runs()[0].to_table() == expected.to_table()


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("23/03/3", "B0 requires 2 states, got 3"),
        ("B03/S23History", "History supports B0 only if a cell with all neighbors alive survives"),
    ],
)
def test_unsupported_b0_rule_is_refused(rule, cause):
    assert get_error_message(compile_rule, rule) == f"cannot run rule {rule}: {cause}"


def test_distant_objects_keep_their_coordinates():
    ship = [(0, 0, 2), (1, 0, 1), (0, 1, 2), (1, 1, 1)]
    cells = [(x + offset, y - offset, state) for offset in (0, 2**40) for x, y, state in ship]
    pattern = Pattern.from_cells(cells, "/2/3")
    assert get_states(pattern.advance(100)) == get_states(pattern.translate(100, 0))


def test_engine_counts_cells_and_state_changes_after_reset():
    rule = compile_rule("/2/3")
    engine = create_engine(rule)
    engine.load_runs(create_soup(random.Random(6), "/2/3", [0, 1, 2])._runs, rule, None)
    engine.advance(5)
    engine.load_runs(loads("x = 2, y = 2, rule = /2/3\nBA$BA!")._runs, rule, None)
    engine.advance(10)
    assert (engine.population, engine.flip_count, engine.to_runs()[1:]) == (4, 60, (10, 0))


def test_interpreted_kernels_give_the_same_cells():
    rng = random.Random(7)
    soups = [create_variant_soup(rng, "Life", variant) for variant in STATE_COUNTS]
    soups += (
        create_soup(rng, "23/24/256", [0, 1, 1, 255], 16),
        create_soup(rng, "WireWorld", range(4)),
    )
    soups += create_soup(rng, "LifeHistory", range(6), 16), create_soup(rng, "Sample", range(5))
    soups[-1] = soups[-1].replace(rule_definition=FIVE_STATE_TABLE)
    code = (
        "import sys, lifecodec\n"
        "for soup in lifecodec.read_all(sys.stdin.buffer): print(list(soup.advance(41).cells()))"
    )
    output = run_interpreted(code, "".join(dumps(soup, "rle") for soup in soups).encode())
    assert output.decode().splitlines() == [str(list(soup.advance(41).cells())) for soup in soups]


@pytest.mark.parametrize(
    ("rule", "state_count"),
    [
        *((f"345/2/{count}", count) for count in (3, 4, 7, 256)),
        ("2-a3ij/2ek34w/5", 5),
        ("34/2/6H", 6),
        *(("LifeHistory", count) for count in (2, 3, 5, 6)),
        ("B24/S23VSuper", 6),
        ("B0123478/S01234678History", 6),
    ],
)
def test_bit_planes_match_byte_tiles(rule, state_count):
    states = [0, 0, 0, 0, 1, 1, 1, *range(state_count)[-5:]]
    soup = create_soup(random.Random(8), rule, states, 60 if COMPILED else 16)
    soup |= Pattern.from_cells([(300, -300, state_count - 1)], rule)
    for batch_lengths in [(1,), (3, 4, 2, 8), (150 if COMPILED else 9,)]:
        results = []
        for engine in WidePlanes(), create_engine(compile_rule(rule)):
            engine.load_runs(soup._runs, compile_rule(rule), None)
            for batch_length in batch_lengths:
                engine.advance(batch_length)
            runs, *position = engine.to_runs()
            results.append((runs.to_table(), position))
        assert results[0] == results[1]
