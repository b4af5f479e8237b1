"""Pattern equivalence, as used by `find` and `dedupe`."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st
from life.helpers import apply_transform
from support import GLIDER, needs_bgolly, parse_picture, run_bgolly

from lifecodec import Limits, Pattern, dumps, loads
from lifecodec.life import phases
from lifecodec.life.deduplication import Deduplicator, simulate_with_budget
from lifecodec.life.matching import Query
from lifecodec.rules.comparison import get_rule_symmetries
from lifecodec.shapes.lattices import HEXAGONAL_TRANSFORMS
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS

ASYMMETRIC_PATTERN = parse_picture("oooo", "o...", "..o.", "..o.", "..o.")


def is_match(query, pattern):
    return Query(query, Limits(), {}).matches(pattern)


def compute_group_ids(*patterns):
    """Return, for each pattern, the index of the first pattern in its group of duplicates."""
    deduplicator = Deduplicator(Limits(), {})
    for pattern in patterns:
        deduplicator.add(pattern, simulate_with_budget(pattern, {}))
    group_ids = {index: group[0] for group in deduplicator.get_groups() for index in group}
    return [group_ids[index] for index in range(len(patterns))]


def are_equivalent(pattern_a, pattern_b):
    """Also assert that `Query` and `Deduplicator` give the same result."""
    is_duplicate = compute_group_ids(pattern_a, pattern_b) == [0, 0]
    assert is_match(pattern_a, pattern_b) == is_match(pattern_b, pattern_a) == is_duplicate
    return is_duplicate


@pytest.mark.parametrize("apgcode", ["xq4_6frc", "xp15_4r4z4r4", "xs7_2596"])
def test_objects_match_in_any_phase_and_orientation(apgcode):
    query = loads(apgcode)
    for phase in phases(query):
        for transform in SQUARE_TRANSFORMS:
            assert are_equivalent(query, apply_transform(phase, transform))


@pytest.mark.parametrize("work_budget", [0, 100, 200, 600])
def test_objects_exceeding_brief_work_budget_are_deduplicated(monkeypatch, work_budget):
    monkeypatch.setattr("lifecodec.life.deduplication._BRIEF_WORK_BUDGET", work_budget)
    phase, *later_phases = phases(loads("xp15_4r4z4r4"))
    pair = phase | phase.replace(position=(phase.position[0] + 400, 0))
    group_ids = compute_group_ids(phase, ASYMMETRIC_PATTERN, pair, *later_phases, pair.advance(7))
    assert group_ids == [0, 1, 2, *[0] * 14, 2]


def test_similar_patterns_are_not_equivalent():
    assert not are_equivalent(GLIDER, parse_picture(".oo", "oo.", ".o."))
    assert not are_equivalent(GLIDER, parse_picture("oo.", "o.o", ".o."))
    assert not are_equivalent(GLIDER, GLIDER.replace(rule="B36/S23"))
    assert not are_equivalent(parse_picture("oo", "oo"), parse_picture("oo", "o."))  # a predecessor


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.integers(1, 3)))
def test_multistate_patterns_match_in_any_orientation(states):
    pattern = Pattern.from_cells([(*cell, state) for cell, state in states.items()], "345/2/4")
    for transform in SQUARE_TRANSFORMS:
        assert are_equivalent(pattern, apply_transform(pattern, transform))


def test_patterns_with_different_states_are_not_equivalent():
    original = Pattern.from_cells([(0, 0, 1), (1, 0, 2), (3, 0, 2)], "/2/3")
    swapped = Pattern.from_cells([(0, 0, 2), (1, 0, 1), (3, 0, 2)], "/2/3")
    assert not are_equivalent(original, swapped)


def test_deduplicator_distinguishes_patterns_with_equal_signatures():
    v_pentomino, t_pentomino = (
        parse_picture("ooo", "o..", "o.."),
        parse_picture("ooo", ".o.", ".o."),
    )
    t_image = apply_transform(t_pentomino, SQUARE_TRANSFORMS[3])
    v_image = apply_transform(v_pentomino, SQUARE_TRANSFORMS[5])
    assert compute_group_ids(v_pentomino, t_pentomino, t_image, v_image) == [0, 1, 1, 0]


def test_history_pattern_is_matched_by_live_cells_and_deduplicated_by_states():
    with_state_2 = Pattern.from_cells([*GLIDER.cells(), (0, 0, 2)], "LifeHistory")
    with_state_6 = Pattern.from_cells([*GLIDER.cells(), (9, 9, 6)], "LifeHistory")
    assert is_match(GLIDER, with_state_2)
    assert is_match(with_state_2, loads("xq4_153"))
    assert not are_equivalent(GLIDER, with_state_6)
    assert are_equivalent(with_state_6, apply_transform(with_state_6, SQUARE_TRANSFORMS[3]))
    assert are_equivalent(ASYMMETRIC_PATTERN, ASYMMETRIC_PATTERN.replace(rule="LifeHistory"))
    image = apply_transform(with_state_2, SQUARE_TRANSFORMS[3])
    history_glider = GLIDER.replace(rule="LifeHistory")
    assert compute_group_ids(GLIDER, with_state_2, image, history_glider) == [0, 1, 1, 0]


def build_map_rule(get_next_state):
    table = "".join(str(get_next_state(bits)) for bits in range(512))
    return "MAP" + base64.b64encode(int(table, 2).to_bytes(64)).decode().rstrip("=")


@pytest.mark.parametrize(
    ("rule", "symmetry_count"),
    [
        ("B03/S23", 8),
        ("B2/S013V", 8),
        ("B2-a/S12/G4", 8),
        ("R5,C0,M1,S34..58,B34..45,NM", 8),
        ("R2,C2,S5-9,B7-8", 8),
        ("WireWorld", 8),
        ("B2/S34H", 12),
        ("B2o/S2m34H", 12),
        ("B3/S23:T30,30", 8),
        ("B3/S23:T30,20", 4),
        ("B3/S23:T30+1,20", 2),
        ("JvN29", 1),
        ("W110", 1),
        (build_map_rule(lambda bits: bits >> 7 & 1), 2),
        (build_map_rule(lambda bits: bits.bit_count() % 2), 8),
    ],
)
def test_equivalence_uses_only_symmetries_of_rule(rule, symmetry_count):
    pattern, symmetries = ASYMMETRIC_PATTERN.replace(rule=rule), get_rule_symmetries(rule, None)
    assert len(symmetries) == symmetry_count
    for transform in {*SQUARE_TRANSFORMS, *HEXAGONAL_TRANSFORMS}:
        image = apply_transform(pattern, transform)
        assert are_equivalent(pattern, image) == (transform in symmetries)


@needs_bgolly
def test_hexagonal_transforms_commute_with_golly_steps():
    def advance_with_golly(pattern):
        return loads(run_bgolly(dumps(pattern, "rle"), ".rle", "-m", 3)).bare()

    pattern = ASYMMETRIC_PATTERN.replace(rule="B2/S34H")
    successor = advance_with_golly(pattern)
    assert successor.population
    for transform in HEXAGONAL_TRANSFORMS:
        expected = apply_transform(successor, transform).bare()
        assert advance_with_golly(apply_transform(pattern, transform)) == expected


def test_position_affects_equivalence_on_bounded_plane_but_not_on_torus():
    pattern = ASYMMETRIC_PATTERN.replace(rule="B3/S23:P20,11", position=(-10, -5))
    assert not are_equivalent(pattern, pattern.replace(position=(-9, -5)))
    rotated = apply_transform(pattern, (-1, 0, 0, -1))
    assert are_equivalent(pattern, rotated.replace(position=(6, 1)))
    torus_pattern = pattern.replace(rule="B3/S23:T20,11")
    assert are_equivalent(torus_pattern, torus_pattern.replace(position=(0, 0)))


def test_pattern_exceeding_max_size_matches_its_rotation():
    pattern = Pattern.from_cells([(0, 0), (1, 0), (2**50, 7)])
    assert are_equivalent(pattern, apply_transform(pattern, (0, -1, 1, 0)))
