"""`split`, `stamp` and gun detection outside Life."""

import random

import pytest
from life.helpers import needs_compiled
from support import (
    BLOCK,
    COMPILED,
    GLIDER,
    GUN,
    OBJECTS,
    get_error_message,
    merge_patterns,
    move_to,
    run_cli,
)

from lifecodec import Pattern, dumps, identify, loads, split, stamp
from lifecodec.engines.generic_interactions import GenericTracker
from lifecodec.life.separation import joint_simulation

LWSS, PULSAR = OBJECTS["Lightweight spaceship"].bare(), OBJECTS["Pulsar"].bare()
# Life on the cells whose coordinates are even.
DILATED_LIFE = "R2,C2,S2-3,B3,NW1010100000100010000010101"
LIFE_TABLE = """@RULE Plain
@TABLE
n_states:3
neighborhood:Moore
symmetries:permute
0,1,1,1,0,0,0,0,0,1
1,0,0,0,0,0,0,0,0,0
1,1,0,0,0,0,0,0,0,0
1,1,1,1,1,0,0,0,0,0
1,1,1,1,1,1,0,0,0,0
1,1,1,1,1,1,1,0,0,0
1,1,1,1,1,1,1,1,0,0
1,1,1,1,1,1,1,1,1,0"""


def parse_cells(rule, body, x=0, y=0):
    return move_to(loads(f"x = 0, y = 0, rule = {rule}\n{body}"), x, y)


def dilate_pattern(pattern):
    return Pattern.from_cells([(2 * x, 2 * y) for x, y, _ in pattern.cells()], DILATED_LIFE)


def wrap_pattern(pattern, size):
    """Place `pattern` on a square torus."""
    half = size // 2
    cells = [((x + half) % size - half, (y + half) % size - half) for x, y, _ in pattern.cells()]
    return Pattern.from_cells(cells, f"B3/S23:T{size},{size}")


def generate_soup(rule, seed, size, density, max_state=1):
    rng, coordinates = random.Random(seed), range(-(size // 2), size // 2)
    positions = [(x, y) for x in coordinates for y in coordinates if rng.random() < density]
    cells = [(x, y, rng.randint(1, max_state)) for x, y in positions]
    return Pattern.from_cells(cells, rule, generation=seed)


def assert_independent(parts, pattern, generations):
    for generation in generations:
        cells = [cell for part in parts for cell in part.advance(generation).cells()]
        assert sorted(cells) == sorted(pattern.advance(generation).cells())


def get_apgcodes(patterns):
    return sorted(identify(pattern).apgcode for pattern in patterns)


B0_GUN = parse_cells(
    "MAP7Le2/rez/mnfPnigOmLg7aH+3+r++vjMSPrjkeqpsQTfcmqodjig7czgoICoBIB6SPi5o/rhgwRpgDISgJISyA",
    "4b2o2$5bo$4bobo$o2bo2bo$obo$3b2o3b2o$10bobo$6bo2bo2bo$6bobo$7bo2$7b2o!",
)
SHIPS = {
    "B0": parse_cells("B01267/S45", "obo2$obo$3o!"),
    "Generations": parse_cells("345/2/4", "CBA$CBA!"),
    "hexagonal": parse_cells("B24/S24H", "o$3o$bo2bo$bo$2bo!"),
    "triangular": parse_cells("R1,C2,S1,3,B3,5,7-8,NL", "b2o$3bo$3bo!", 1, 0),
    "range 2": parse_cells("R2,C2,S12,B5-7", "o2bo$2obo$o2bo!"),
    "weighted": dilate_pattern(LWSS),
    "table": GLIDER.replace(rule="Plain", rule_definition=LIFE_TABLE),
}


@pytest.mark.parametrize(
    ("rule", "max_state"),
    [
        ("B01245/S0125", 1),
        ("B2/S34H", 1),
        ("23/3/3", 2),
        ("WireWorld", 3),
        ("R2,C2,S6-9,B7-8", 1),
        ("R3,C3,S2-3,B3,N+", 2),
        ("R1,C2,S1,3,B3,5,7-8,NL", 1),
        ("R1,C2,S1,3,B3,5,7-8,NL:P22,20", 1),
        ("R2,C2,S3,B4,8-9:T20,20", 1),
        *(
            (f"B3/S23:{grid}", 1)
            for grid in ("P20,20", "T20+3,20", "T0,20", "K20*,20", "C20", "S20")
        ),
    ],
)
def test_parts_partition_soup_and_evolve_independently(rule, max_state):
    part_counts, undetermined_count = [], 0
    for seed in range(3 if COMPILED else 1):
        soup = generate_soup(rule, seed, 20 if COMPILED else 6, 0.06 + 0.04 * seed, max_state)
        parts = split(soup, max_generations=64 if COMPILED else 8)
        assert_independent(parts, soup, range(5))
        part_counts.append(len(parts))
        undetermined_count += any(part.comments for part in parts)
    assert max(part_counts) > COMPILED or undetermined_count


@needs_compiled
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S125", "B2-a/S12", "B2/S34H", "B3/S23-a4i"])
def test_generic_tracker_agrees_with_binary_tracker(rule, monkeypatch):
    patterns = [generate_soup(rule, seed, 64, 0.35).advance(4000) for seed in range(3)]
    if rule == "B3/S23":
        loop = merge_patterns(GUN, move_to(OBJECTS["Eater 1"], 64, 50)).advance(300)
        patterns += [GUN.advance(90), loop, stamp(OBJECTS.values()).bare().advance(7)]
    expected, rules = list(map(split, patterns)), []

    def create_tracker(compiled_rule):
        rules.append(compiled_rule)
        return GenericTracker(compiled_rule)

    monkeypatch.setattr(joint_simulation, "create_tracker", create_tracker)
    assert list(map(split, patterns)) == expected
    assert rules and sum(map(len, expected)) > len(patterns)


@needs_compiled
@pytest.mark.parametrize("family", SHIPS)
def test_stamp_and_split_round_trip_each_phase_and_orientation(family):
    ship = SHIPS[family]
    period = identify(ship).period
    images = [ship.advance(i) for i in range(period)]
    images += ship.advance(1).orientations()
    assert all(split(image) == [image] for image in images)
    objects = [image.replace(name=f"Ship {i}") for i, image in enumerate(images)]
    sheet = loads(dumps(stamp(objects), "rle"))
    parts = split(sheet)
    assert get_apgcodes(parts) == get_apgcodes(split(sheet.bare())) == get_apgcodes(objects)
    assert {part.name for part in parts} == {image.name for image in objects}
    assert len({identify(part).displacement for part in parts}) == 1
    assert_independent(parts, sheet, [3 * period + 1])


@needs_compiled
def test_objects_without_adjacent_cells_stay_whole_and_use_the_range():
    objects = [dilate_pattern(pattern) for pattern in OBJECTS.values()]
    assert get_apgcodes(split(stamp(objects).bare())) == get_apgcodes(objects)
    interleaved_blocks = [dilate_pattern(BLOCK), dilate_pattern(BLOCK).translate(5, 1)]
    assert split(merge_patterns(*interleaved_blocks)) == interleaved_blocks


@needs_compiled
def test_equal_cells_are_classified_by_parity_of_position():
    ship = SHIPS["triangular"]
    parts = split(ship | ship.translate(41, 0) | ship.translate(80, 0))
    assert [part for part in parts if identify(part).kind == "spaceship"] == [
        ship,
        ship.translate(80, 0),
    ]


def test_islands_follow_the_hexagonal_lattice():
    assert len(split(parse_cells("B/S0123456H", "bo$o!"))) == 2
    assert len(split(parse_cells("B/S0123456H", "o$bo!"))) == 1


def test_wireworld_circuits_are_separate_parts():
    clocks = [parse_cells("WireWorld", ".BA$C2.C$.2C!", x) for x in (0, 5)]
    assert split(merge_patterns(*clocks)) == clocks
    assert identify(clocks[0]).period == 6


def test_investigator_pattern_keeps_states_that_affect_live_cells():
    assert split(parse_cells("LifeInvestigator", "2A3.2A$2A3.2A!")) == [BLOCK, move_to(BLOCK, 5, 0)]
    pattern = parse_cells("LifeInvestigator", "2A8.B$2A8.A$10.B!")
    assert [part.max_state for part in split(pattern)] == [1, 2]


@needs_compiled
@pytest.mark.parametrize("name", ["Block", "Pulsar", "Lightweight spaceship", "Pentadecathlon"])
def test_object_that_straddles_torus_edges_is_one_part(name):
    pattern = OBJECTS[name].bare()
    for generation in range(4):
        for offset in range(-pattern.width - 1, 2):
            image = move_to(pattern.advance(generation), 30 + offset, 29 + offset // 2)
            parts = {wrap_pattern(image, 60), wrap_pattern(BLOCK, 60)}
            assert set(split(merge_patterns(*parts))) == parts


def test_cells_that_touch_across_an_edge_are_one_part_only_if_it_is_joined():
    cells = [(-5, 0), (4, 1), (0, 0)]
    assert len(split(Pattern.from_cells(cells, "B/S012:T10,10"))) == 2
    assert len(split(Pattern.from_cells(cells, "B/S012:P10,10"))) == 3


@needs_compiled
def test_spaceship_that_bounces_off_its_own_still_life_is_one_part():
    rule = "12ei3aekq4-eqry5aknqr6ci7e/2-an3jnr4in5cjkr6c/5"
    ship = parse_cells(rule, ".C$.DA$ABA4$2.3A4$ABA$.DA$.C!")
    assert identify(ship).period == 305
    ships = [ship, ship.translate(0, 400)]
    assert split(ship) == [ship]
    assert split(merge_patterns(*ships)) == ships


@needs_compiled
def test_spaceship_that_grows_far_beyond_its_initial_phase_is_one_part():
    ship = parse_cells("B013r4aetwz5ajn/S12ik3ay4ciy6n", "4bo4$2o$o2bo$bo!")
    assert get_apgcodes(split(stamp([ship, ship]).bare())) == get_apgcodes([ship, ship])


@needs_compiled
@pytest.mark.parametrize(
    ("gun", "period"),
    [
        (B0_GUN, 14),
        (B0_GUN.advance(1), 14),
        (dilate_pattern(GUN), 30),
        (GUN.replace(rule="Plain", rule_definition=LIFE_TABLE), 30),
    ],
)
def test_gun_is_detected_and_separated_from_its_stream(gun, period):
    assert identify(gun, max_generations=500)[:2] == ("gun", period)
    identities = [identify(part, max_generations=500) for part in split(gun.advance(6 * period))]
    kinds = [identity.kind for identity in identities]
    assert kinds.count("gun") == 1
    assert kinds.count("spaceship") == len(kinds) - 1 > 2


@needs_compiled
def test_gun_on_a_torus_is_separated_but_unidentified():
    gun = GUN.replace(rule="B3/S23:T4000,4000", position=(-900, 300))
    kinds = [identify(part, max_generations=500).kind for part in split(gun.advance(180))]
    assert kinds.count("unidentified") == 1
    assert kinds.count("spaceship") == len(kinds) - 1 > 2


def test_stamp_compares_rules_by_behaviour():
    sheet = stamp([BLOCK, GLIDER.replace(rule="R1,C2,S2-3,B3")])
    assert (sheet.rule, len(split(sheet))) == ("B3/S23", 2)
    table_block = BLOCK.replace(rule="Plain", rule_definition=LIFE_TABLE)
    other_block = table_block.replace(rule_definition=LIFE_TABLE.rpartition("\n")[0])
    assert "two definitions of Plain" in get_error_message(stamp, [table_block, other_block])


def test_stamp_keeps_history_rule_for_state_6():
    walled_block = parse_cells("LifeHistory", "2A2.F$2A2.F!")
    sheet = stamp([GLIDER.replace(rule="LifeHistory"), walled_block])
    assert (sheet.rule, sheet.population) == ("LifeHistory", 11)


def test_stamp_does_not_reorient_spaceships_in_anisotropic_rule():
    rule = "R1,C2,S1,B1,NW000000010"  # each cell moves one step along y
    ship = parse_cells(rule, "2o$o!")
    for image in (ship, ship.replace(rule=rule.replace("000000010", "010000000"))):
        sheet = stamp([image, image])
        assert {identify(part).displacement for part in split(sheet)} == {
            identify(image).displacement
        }


@pytest.mark.parametrize("grid", ["T70,70", "P70,70", "K70*,70", "S70", "T0,70"])
def test_stamp_fits_stationary_objects_into_bounded_grid(grid):
    objects = [pattern.replace(rule=f"B3/S23:{grid}") for pattern in (BLOCK, PULSAR, BLOCK)]
    sheet = loads(dumps(stamp(objects), "rle"))
    assert (sheet.rule, sheet.advance(3).position) == (objects[0].rule, sheet.position)
    assert get_apgcodes(split(sheet)) == get_apgcodes(objects)


def test_stamp_on_torus_accepts_one_velocity_and_objects_that_straddle_edges():
    gliders = [wrap_pattern(move_to(image, 19, 19), 40) for image in GLIDER.orientations()[:3]]
    assert get_apgcodes(split(stamp(gliders).advance(50))) == ["xq4_153"] * 3


def test_stamp_refuses_sheet_that_a_bounded_grid_would_change():
    glider, block = wrap_pattern(GLIDER, 40), wrap_pattern(BLOCK, 40)
    assert "spaceships would reach" in get_error_message(stamp, [glider, block])
    assert "it requires 34 x 94 cells" in get_error_message(stamp, [block] * 40)
    ring = Pattern.from_cells([(x, 0) for x in range(-4, 4)], "B/S2:T8,8")
    assert "depends on the edges" in get_error_message(stamp, [ring])


@needs_compiled
def test_census_counts_objects_in_other_rules():
    ship = SHIPS["Generations"]
    gun = parse_cells(ship.rule, ".B2A$C.A.BA$.4A$AB.A.C$2.2AB!", -40, 0)
    text = dumps(ship | ship.translate(0, 9) | gun, "rle")
    rows = run_cli("split", "-", "--count", input=text).stdout.splitlines()
    assert rows[1:-1] == [f'"{dumps(ship, "apgcode").strip()}","2"']
    assert rows[-1].startswith('"g4b2s345/yl4_1_18_')  # two ships of 9 cells
