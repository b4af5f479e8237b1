import pickle
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from life.helpers import needs_compiled, object_variants
from support import (
    BLOCK,
    COMPILED,
    GLIDER,
    GUN,
    OBJECTS,
    get_error_message,
    merge_patterns,
    move_to,
    needs_corpus,
    parse_picture,
    read_corpus_archive,
    read_text,
    run_interpreted,
)

from lifecodec import Pattern, dumps, identify, loads, split

SHUTTLE = loads("9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!")
EATER, LWSS = OBJECTS["Eater 1"].bare(), OBJECTS["Lightweight spaceship"]


def identify_parts(pattern):
    return [identify(part).apgcode or identify(part).kind for part in split(pattern)]


def test_split_matches_catagolue_separation():
    assert split(SHUTTLE) == [SHUTTLE]
    assert split(OBJECTS["Pulsar"])[0].name == "Pulsar"
    assert split(parse_picture("oo.oo", "oo.oo")) == [BLOCK, move_to(BLOCK, 3, 0)]
    assert identify_parts(loads("2b3o2$o5bo$o5bo$o5bo2$2b3o!")) == ["xp2_7"] * 4
    assert identify_parts(loads("xs12_raar")) == ["xs12_raar"]  # two mutually stabilizing tables
    assert split(parse_picture()) == []


@pytest.mark.parametrize("name", ["Lightweight spaceship", "Pentadecathlon", "Copperhead"])
def test_sparks_are_clustered_with_their_object_in_every_phase(name):
    for generation in range(identify(OBJECTS[name]).period):
        parts = [OBJECTS[name].advance(generation), move_to(BLOCK, 40, 40)]
        assert split(merge_patterns(*parts)) == parts


def test_spaceship_is_separated_from_collision_target():
    for distance in (6, 20, 100):
        target = move_to(OBJECTS["Pulsar"], distance, distance)
        assert split(merge_patterns(GLIDER, target)) == [GLIDER, target]


def test_gun_is_separated_from_objects_in_its_output_lane():
    targets = [move_to(SHUTTLE, 40, 30), move_to(OBJECTS["Pentadecathlon"], 90, 80)]
    assert split(merge_patterns(GUN, *targets)) == [GUN, *targets]
    assert sorted(identify_parts(GUN.advance(90))) == ["gun", "xq4_153", "xq4_153", "xq4_153"]


def test_gun_with_distant_eater_is_one_oscillator():
    oscillator = merge_patterns(GUN, move_to(EATER, 64, 50)).advance(300)
    assert identify(oscillator).period == 30
    parts = [oscillator, move_to(BLOCK, 0, 60)]
    assert split(merge_patterns(*parts)) == parts


def test_oscillators_are_separated_iff_independent_over_common_period():
    pentadecathlon = OBJECTS["Pentadecathlon"].bare()
    outcome_counts = Counter()
    for x in range(-8, 15):
        for y in (4, 5, 6, 7, 8) if COMPILED else (7,):
            toad = move_to(OBJECTS["Toad"], x, y)
            pair = merge_patterns(pentadecathlon, toad)
            are_independent = all(
                pair.advance(i) == pentadecathlon.advance(i) | toad.advance(i) for i in range(31)
            )
            assert (split(pair) == [pentadecathlon, toad]) == are_independent
            outcome_counts[are_independent] += 1
    assert outcome_counts[True] and outcome_counts[False]


def test_split_returns_aperiodic_parts():
    isolated_cells, pentomino = parse_picture("o.o.o"), move_to(loads("b2o$2o$bo!"), 30, 0)
    parts = split(merge_patterns(isolated_cells, pentomino, move_to(BLOCK, 500, 0)))
    assert [part.population for part in parts] == [1, 1, 1, 5, 4]


def test_history_pattern_is_split_by_live_cells():
    sheet = loads("x = 9, y = 2, rule = LifeHistory\n2A2BF2.2C$2A2BF2.2E!")
    assert [part.flatten() for part in split(sheet)[:2]] == [BLOCK, move_to(BLOCK, 7, 0)]


def test_pattern_with_unsupported_rule_is_returned_unsplit():
    sheet = loads("x = 9, y = 1, rule = JvN29\nAB5.AB!")
    assert split(sheet) == [sheet]


@pytest.mark.parametrize("position_line", ["", "#CXRLE Pos=-500,700\n"])
def test_labels_set_part_names_and_comments(position_line):
    script = '[[ LABEL 1 3 8 "Block\\nby "Ann", 1970" LABEL 20 0 8 "Bar" LABEL 99 99 8 "Title" ]]'
    parts = split(loads(f"{position_line}#C {script}\nx = 0, y = 0\n2o18b3o$2o!"))
    assert [(part.name, part.comments) for part in parts] == [
        ("Block", ('by "Ann", 1970', "Sheet label: Title")),
        ("Bar", ()),
    ]


def test_split_supports_sparse_pattern_with_large_bounding_box():
    parts = [move_to(OBJECTS["Pulsar"], 0, 0), move_to(GLIDER, 2**55, 2**50)]
    assert split(merge_patterns(*parts)) == parts


def test_population_limit_is_checked_before_tree_expansion():
    nodes = "".join(f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, 31))
    lattice = loads("[M2]\n**$**$\n" + nodes)
    assert "limit of 5,000,000 live cells" in get_error_message(split, lattice)


@given(st.lists(object_variants, min_size=2, max_size=9))
def test_split_recovers_grid_of_objects(objects):
    parts = [move_to(part, 40 * (i % 3), 40 * (i // 3)) for i, part in enumerate(objects)]
    assert set(split(merge_patterns(*parts))) == set(parts)


@given(
    st.sets(st.tuples(st.integers(0, 24), st.integers(0, 24)), min_size=1, max_size=120),
    st.sampled_from(
        ["B3/S23", "B36/S125", "B2-a/S12", "B2/S013V", "B2/S"] if COMPILED else ["B3/S"]
    ),
)
def test_parts_partition_soup_and_evolve_independently_for_4_generations(cells, rule):
    soup = Pattern.from_cells(cells, rule)
    parts = split(soup)
    assert sorted(cell for part in parts for cell in part.cells()) == sorted(soup.cells())
    for i in range(1, 5):
        assert merge_patterns(*(part.advance(i) for part in parts)) == soup.advance(i)


@needs_compiled
def test_ash_splits_into_independent_objects():
    rng = random.Random(4)
    cells = [(x, y) for x in range(128) for y in range(128) if rng.random() < 0.4]
    ash = Pattern.from_cells(cells).advance(8000)
    parts = split(ash)
    assert all(identify(part).apgcode and split(part) == [part] for part in parts)
    for i in range(7):
        assert merge_patterns(*(part.advance(i) for part in parts)) == ash.advance(i)


@needs_compiled
def test_compiled_and_interpreted_split_find_and_subtraction_are_equal():
    sheet = merge_patterns(GUN, move_to(SHUTTLE, 0, 30), move_to(LWSS, -30, 0))
    code = (
        "import pickle, sys; from lifecodec import *; sheet = loads(sys.stdin.read()); "
        "positions = [match.position for match in find(loads('2o$2o!'), sheet)]; "
        "pickle.dump((split(sheet), positions, sheet - sheet.flip()), sys.stdout.buffer)"
    )
    parts, positions, difference = pickle.loads(run_interpreted(code, dumps(sheet, "rle").encode()))
    assert (parts, difference) == (split(sheet), sheet - sheet.flip())
    assert positions == [(34, 2), (0, 4), (0, 33), (20, 33)]


@needs_compiled
@needs_corpus
def test_split_recovers_99_percent_of_oscillator_collection():
    files = read_corpus_archive("stamps.zip")
    sheet = loads(files["b3s23osc/oscillators.rle"])
    parts = split(sheet)
    actual = {identify(part).apgcode for part in parts}
    expected = [identify(part).apgcode for part in read_text(files["b3s23osc/oscillators.txt"])]
    assert sum(apgcode in actual for apgcode in expected) >= 0.99 * len(expected)
    assert sum(part.population for part in parts) == sheet.population


@needs_compiled
@needs_corpus
def test_hasslers_are_not_split_in_any_phase():
    """The spaceship makes the sheet aperiodic, which disables the single-object fallback."""
    ship = move_to(LWSS, -60, 100)
    for pattern in read_text(read_corpus_archive("stamps.zip")["b3s23osc/oscillators.txt"]):
        if identify(pattern).period in (24, 26, 32, 48, 154) and pattern.population > 150:
            for generation in range(48):
                parts = split(pattern.advance(generation).bare() | ship)
                assert all(identify(part).apgcode for part in parts), (pattern.name, generation)


@needs_compiled
def test_life_without_death_pattern_is_not_classified_as_gun():
    pattern = loads("x = 0, y = 0, rule = B3/S012345678\n3o$obo$bo2bo$2b3o$o3b2o20bo!")
    assert sum(part.population for part in split(pattern)) == pattern.population
    assert identify(pattern).kind == "unidentified"


@needs_compiled
@needs_corpus
@pytest.mark.parametrize("file_name", ["adjustablecorderlineship.rle", "silverfish.rle"])
def test_large_spaceship_is_not_split(file_name):
    ship = loads(read_corpus_archive("lifewiki.zip")[file_name])
    assert split(ship) == [ship]
