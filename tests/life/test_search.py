import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from life.helpers import needs_compiled
from support import (
    BLOCK,
    GLIDER,
    GUN,
    OBJECTS,
    ROOT,
    get_error_message,
    merge_patterns,
    move_to,
    parse_picture,
)

from lifecodec import Limits, Pattern, find, loads
from lifecodec.life.search import Search

BLINKER, EATER = OBJECTS["Blinker"].bare(), OBJECTS["Eater 1"].bare()


def find_positions(query, *parts, **options):
    target = merge_patterns(*parts) if len(parts) > 1 else parts[0]
    return [match.position for match in find(query, [target], **options)]


def test_object_matches_only_if_it_evolves_undisturbed():
    assert find_positions(BLINKER, OBJECTS["Pulsar"]) == []
    assert find_positions(BLOCK, GUN) == [(34, 2), (0, 4)]
    assert find_positions(BLOCK, parse_picture("oo.oo", "oo.oo")) == [(0, 0), (3, 0)]
    assert find_positions(BLOCK, parse_picture("oo..", "oo..", "..oo", "..oo")) == []
    assert find_positions(GLIDER, GLIDER, move_to(BLOCK, 2, 4)) == []  # collides within a period
    assert find_positions(GLIDER, GLIDER, move_to(BLOCK, 8, 8)) == [(0, 0)]


@given(st.sampled_from(list(OBJECTS.values())), st.integers(0, 14), st.integers(0, 7))
def test_object_matches_in_any_phase_and_orientation(query, generations, orientation):
    occurrence = move_to(query.advance(generations).orientations()[orientation], -70, 2**40)
    decoys = [move_to(part, 30 * i, 0) for i, part in enumerate(OBJECTS.values()) if part != query]
    assert find_positions(query, occurrence, *decoys) == [(-70, 2**40)]


def find_by_brute_force(query, period, target):
    def is_isolated(part, generation):
        cells = set(part.advance(generation).cells())
        region = {(x + i, y + j, 1) for x, y, _ in cells for i in (-1, 0, 1) for j in (-1, 0, 1)}
        return set(target.advance(generation).cells()) & region == cells

    variants = {image.bare() for i in range(period) for image in query.advance(i).orientations()}
    candidates = [move_to(image, x, y) for image in variants for x in range(14) for y in range(14)]
    live_cells = set(target.cells())
    subsets = [part for part in candidates if live_cells.issuperset(part.cells())]
    return [
        part.position for part in subsets if all(is_isolated(part, i) for i in range(period + 1))
    ]


@given(
    st.sampled_from([(BLOCK, 1), (BLINKER, 2), (GLIDER, 4)]),
    st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10), st.integers(0, 7)), max_size=4),
)
def test_find_matches_brute_force_search(query_and_period, placements):
    query, period = query_and_period
    copies = [move_to(query.orientations()[i], x, y) for x, y, i in placements]
    target = merge_patterns(move_to(query, 5, 5), *copies)
    expected = find_by_brute_force(query, period, target)
    assert sorted(find_positions(query, target)) == sorted(expected)


def test_aperiodic_query_requires_same_phase_and_dead_border():
    pentomino = loads("b2o$2o$bo!")
    assert find_positions(pentomino, move_to(pentomino.rotate(), 5, 5), BLOCK) == [(5, 5)]
    assert find_positions(pentomino, pentomino, parse_picture("o").replace(position=(3, 1))) == []
    assert find_positions(pentomino, pentomino.advance(1)) == []


def test_match_requires_equal_states_and_rules():
    wire = loads("x = 3, y = 1, rule = WireWorld\nABC!")
    circuit = loads("x = 7, y = 3, rule = WireWorld\nACB3.C$6.B$6.A!")
    assert find_positions(wire, circuit) == [(6, 0)]
    assert find_positions(BLOCK, BLOCK.replace(rule="B36/S23")) == []
    history_pattern = loads("x = 8, y = 2, rule = LifeHistory\nB2C2B2.F$B2A2B!")
    assert find_positions(BLOCK, history_pattern) == [(1, 0)]


def test_whole_option_matches_only_entire_pattern():
    assert find_positions(BLOCK, GUN, whole=True) == []
    assert find_positions(GLIDER, move_to(GLIDER.advance(1), 3, 4), whole=True) == [(3, 4)]


@pytest.mark.parametrize("make_source", [str, lambda path: path, lambda path: path.open("rb")])
def test_match_from_file_has_path_line_and_name(make_source):
    path = ROOT / "examples" / "objects.sof"
    matches = find(EATER, make_source(path))
    assert [match[:4] for match in matches] == [(str(path), 4, "Eater 1", (0, 0))]


def test_oversized_target_raises_and_empty_query_has_no_match():
    nodes = "".join(f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, 31))
    lattice = loads("[M2]\n**$**$\n" + nodes)
    assert "not searched" in get_error_message(find_positions, BLOCK, lattice)
    assert find_positions(Pattern.from_cells([]), BLOCK) == []


def test_matches_of_all_phases_and_orientations_are_in_row_major_order():
    images = [
        image for generation in range(4) for image in GLIDER.advance(generation).orientations()
    ]
    expected = [(20 * (i % 5), 20 * (i // 5)) for i in range(len(images))]
    parts = [move_to(image, *position) for image, position in zip(images, expected, strict=True)]
    assert find_positions(GLIDER, *parts) == expected


@needs_compiled
def test_positions_are_stored_compactly():
    target = loads(("2o2b" * 300 + "$" + "2o2b" * 300 + "3$") * 300 + "!", "rle")
    search = Search(BLOCK, False, Limits(), {})
    tracemalloc.start()
    positions = search.find_positions(target)
    size, peak_size = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert positions and sum(1 for _ in positions) == 90_000
    assert size < 40 * 90_000 and peak_size < 300 * 90_000
    assert not search.find_positions(parse_picture("oo..", "oo..", "..oo", "..oo"))
