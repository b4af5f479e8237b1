"""Identification, canonical forms, search and deduplication beyond Life-like rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BLOCK, GLIDER, get_error_message, move_to, run_cli

from lifecodec import Pattern, canonical, dedupe, dumps, find, identify, loads, phases, select

LIFE_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)
BLINKER = loads("3o!")


def parse(rule, body):
    return loads(f"x = 0, y = 0, rule = {rule}\n{body}")


HEXAGONAL_SHIP = parse("B24/S24H", "o$3o$bo2bo$bo$2bo!")
BRAIN_SHIP = parse("/2/3", "BA$BA!")
B0_OSCILLATOR = parse("R2,C2,S8,10,13-15,18,20-21,B0-9,19-22", "4o$4o$4o$4o!")
OBJECTS = {
    "hexagonal": HEXAGONAL_SHIP,
    "generations": parse("135/3/3", ".A.A$.A.A$A3.A$BA.AB$.ABA$.3A$2.A!"),
    "range 2": parse("R2,C2,S6-10,B7-8,17", "2b2o$b3o$2o2bo$2o$2bo!"),
    "range 2 with B0": B0_OSCILLATOR,
    "triangular": parse("R1,C2,S3-4,B4-5,NL", "$bobob2o$2o5bo$3o3b2o$4bo!"),
    "table": parse("WireWorld", ".BA2C$C4.C$.4C!"),
}


def count_distinct(*patterns):
    return len(list(dedupe(patterns)))


def find_positions(query, target, **options):
    return [match.position for match in find(query, target, **options)]


def draw_image(data, pattern):
    """Draw a phase, an orientation and a translation that preserve the object."""
    image = pattern.advance(data.draw(st.integers(0, 12)))
    image = data.draw(st.sampled_from(image.orientations()))
    return image.translate(*(2 * data.draw(st.integers(-40, 40)) for _ in "xy"))


@pytest.mark.parametrize("pattern", OBJECTS.values(), ids=OBJECTS)
@settings(max_examples=min(20, settings().max_examples))
@given(data=st.data())
def test_object_is_recognized_in_any_phase_and_orientation(pattern, data):
    image, identity = draw_image(data, pattern), identify(pattern)
    assert identity.apgcode
    assert identify(image)._replace(displacement=None) == identity._replace(displacement=None)
    assert canonical(image).bare() == canonical(pattern).bare()
    assert identify(loads(dumps(image, "apgcode"))).apgcode == identity.apgcode
    assert count_distinct(pattern, image) == 1
    assert find_positions(pattern, image, whole=True) == [image.position]
    target = image | image.translate(100, 0)
    assert find_positions(pattern, target) == [image.position, image.translate(100, 0).position]


@pytest.mark.parametrize("pattern", OBJECTS.values(), ids=OBJECTS)
def test_phases_are_consecutive_generations(pattern):
    expected = [pattern.advance(generation) for generation in range(identify(pattern).period)]
    assert list(phases(pattern)) == expected


@pytest.mark.parametrize("pattern", OBJECTS.values(), ids=OBJECTS)
@pytest.mark.parametrize("format", ["sss", "gliderdb"])
def test_list_rows_are_computed(pattern, format):
    row = dumps(pattern.advance(1).bare(), format)
    result, identity = loads(row, format), identify(pattern)
    assert identify(result).apgcode == identity.apgcode
    dx, dy = identify(result).displacement
    period = identity.period
    assert (f", {dx}, {dy}, {period}, " if format == "sss" else f":{period}:{dx}:{dy}:") in row


@pytest.mark.parametrize(
    ("apgcode", "expected"),
    [
        ("g3b2s/xq1_03_3", BRAIN_SHIP),
        ("g4b2s345/xq1_003_33_03", parse("345/2/4", "CBA$CBA!")),
        ("WireWorld/xs2_3_3", parse("WireWorld", "C$C!")),
    ],
)
def test_multistate_apgcode_has_one_layer_per_bit(apgcode, expected):
    assert loads(apgcode) == expected
    rule, _, code = apgcode.partition("/")
    assert loads(code, rule=rule) == loads(f"{code}/{rule}") == expected


def test_hexagonal_transforms_preserve_object():
    pattern = parse("B2/S34H", "2o$bo!")
    assert len(pattern.orientations()) == 12
    assert len(set(HEXAGONAL_SHIP.orientations())) == 12
    images = [HEXAGONAL_SHIP.flip(axis) for axis in ("x", "y", "diagonal", "antidiagonal")]
    assert count_distinct(*images, HEXAGONAL_SHIP.rotate(2), HEXAGONAL_SHIP.rotate(degrees=60)) == 1
    assert "multiple of 60 degrees on the hexagonal grid" in get_error_message(pattern.rotate)
    assert "multiple of 90 degrees" in get_error_message(GLIDER.rotate, degrees=60)
    assert parse("B2/S34H", "2o!").rotate(degrees=60) == parse("B2/S34H", "o$bo!")
    assert identify(HEXAGONAL_SHIP).speed == "c/6 orthogonal"
    assert identify(parse("B/S2H", "2o$obo$b2o!")).symmetry == "D12"


def test_hexagonal_neighbors_exclude_north_east():
    cell = parse("B/S0H", "o!")
    assert find_positions(cell, parse("B/S0H", "bo$o!")) == [(1, 0), (0, 1)]
    assert find_positions(cell, parse("B/S0H", "o$bo!")) == []


def test_anisotropic_rule_allows_only_its_symmetries():
    assert len(parse("W110", "2o!").orientations()) == 1
    pattern = parse("R1,C2,S0-1,B,NW000101000", "2o$o$o!")  # only east and west are neighbors
    assert len(pattern.orientations()) == 4
    assert count_distinct(*pattern.orientations()) == 1
    assert count_distinct(pattern, pattern.rotate()) == 2


def test_rules_are_compared_by_behaviour():
    rules = "B3/S23", LIFE_MAP, "R1,C2,S2-3,B3", "R1,C0,M1,S3..4,B3..3,NM"
    gliders = [GLIDER.advance(index).replace(rule=rule) for index, rule in enumerate(rules)]
    assert count_distinct(*gliders) == 1
    assert len(list(find(GLIDER, gliders))) == 4
    weighted_rules = "R1,C0,M1,S3..4,B3..3,NW111111111", "R1,C0,M0,S2..3,B3..3,NW111111111"
    assert count_distinct(*(GLIDER.replace(rule=rule) for rule in weighted_rules)) == 2


def test_parity_is_part_of_pattern():
    triangles = OBJECTS["triangular"]
    assert count_distinct(triangles, triangles.translate(1, 0), triangles.translate(1, 1)) == 2
    assert find_positions(triangles, triangles.translate(1, 0)) == []
    later_copies = [B0_OSCILLATOR.replace(generation=generation) for generation in (1, 2)]
    assert count_distinct(B0_OSCILLATOR, *later_copies) == 2
    assert list(select(later_copies, period=6)) == later_copies[1:]
    assert [find_positions(B0_OSCILLATOR, copy) for copy in later_copies] == [[], [(0, 0)]]


@pytest.mark.parametrize("grid", ["T20,20", "T9,12", "T20+3,20", "T12,20-5", "T0,10"])
def test_glider_on_torus_is_one_spaceship_wherever_it_is(grid):
    gliders = [GLIDER.replace(rule=f"B3/S23:{grid}").advance(count) for count in range(0, 90, 3)]
    assert any(glider.height > 3 for glider in gliders)
    assert {identify(glider) for glider in gliders} == {identify(GLIDER)}
    assert count_distinct(*gliders) == len(set(map(canonical, gliders))) == 1
    for query in GLIDER, gliders[0]:
        assert len(list(find(query, gliders))) == len(gliders)
        assert len(list(find(query, gliders, whole=True))) == len(gliders)


@pytest.mark.parametrize("grid", ["K16*,16", "K16,16*+1", "C16,16", "S16"])
def test_glider_is_found_across_twisted_edges(grid):
    glider = move_to(GLIDER, 1, -7).replace(rule=f"B3/S23:{grid}")
    gliders = [glider.advance(count) for count in range(12, 40)]
    assert any(max(glider.width, glider.height) > 3 for glider in gliders)
    assert [len(find_positions(GLIDER, glider)) for glider in gliders] == [1] * len(gliders)


def test_object_that_needs_its_grid_has_no_apgcode():
    blinds = Pattern.from_cells(
        [(x, y) for x in range(-4, 4) for y in (-4, -3, 0, 1)], "B3/S23:T8,8"
    )
    identity = identify(blinds)
    assert (identity.kind, identity.period, identity.apgcode) == ("oscillator", 2, None)
    assert "without the bounded grid" in identity.reason
    assert count_distinct(blinds, blinds.advance(1), blinds.translate(0, 1), blinds.rotate()) == 1
    assert find_positions(blinds, blinds.advance(1)) == [blinds.advance(1).position]


def test_position_matters_on_bounded_plane():
    block = BLOCK.replace(rule="B3/S23:P10,10")
    assert identify(block).apgcode == "xs4_33"
    assert count_distinct(block, move_to(block, -2, 0), move_to(block, 2, 0)) == 2
    assert identify(GLIDER.replace(rule=block.rule)).kind == "unidentified"


def test_apgcode_on_bounded_grid_is_read_into_grid():
    assert identify(loads("b3s23:T8,8/xq4_6frc")).apgcode == "xq4_6frc"


@pytest.mark.parametrize("rule", ["B3/S23:T20,20", "LifeInvestigator", "LifeSuper:P20,20"])
@pytest.mark.parametrize("whole", [False, True])
def test_life_object_is_found_in_variants_of_life(rule, whole):
    assert find_positions(loads("xp2_7"), BLINKER.replace(rule=rule), whole=whole) == [(0, 0)]


def test_history_state_6_affects_search_and_identity():
    assert find_positions(BLOCK, parse("LifeHistory", "2AF$2AF!")) == []
    distant_boundary = parse("LifeHistory", "2C2BF$2A2.F!")
    assert find_positions(BLOCK, distant_boundary) == [(0, 0)]
    assert identify(distant_boundary) == identify(BLOCK)


def test_advance_keeps_history_states():
    result = parse("LifeHistory", "ACA!").advance(1)
    assert result == parse("LifeHistory", ".A$BCB$.A!").translate(0, -1)
    assert result.flatten() == BLINKER.advance(1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--advance", 5], GLIDER.advance(5)),
        (["--rotate", 90], GLIDER.rotate()),
        (["--rotate", -1], GLIDER.rotate(3)),
        (["--flip", "y"], GLIDER.flip("y")),
        (["--translate", "-3,7"], GLIDER.translate(-3, 7)),
        (["--flip", "x", "--rotate", 90, "--advance", 1], GLIDER.advance(1).rotate().flip()),
    ],
)
def test_convert_edits_each_pattern(options, expected):
    result = run_cli("convert", "-", *options, input=dumps(GLIDER, "rle"))
    assert (result.exit_code, loads(result.stdout)) == (0, expected)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--rotate", 45], "multiple of 90 or 60 degrees, got 45"),
        (["--rotate", 60], "multiple of 90 degrees on the square grid"),
        (["--translate", "3"], "expected two integers"),
        (["--advance", -1], "--advance"),
    ],
)
def test_convert_rejects_invalid_edit(options, expected):
    result = run_cli("convert", "-", *options, input=dumps(GLIDER, "rle"))
    assert result.exit_code
    assert not result.stdout
    assert expected in result.stderr


def test_convert_edits_file_in_place(tmp_path):
    (path := tmp_path / "glider.rle").write_text(dumps(GLIDER.replace(name="Glider"), "rle"))
    assert run_cli("convert", path, "--advance", 2, "-o", path, "--force").exit_code == 0
    result = loads(path.read_text())
    assert (result, result.name, result.generation) == (GLIDER.advance(2), "Glider", 2)


def test_super_state_that_prevents_birth_is_not_misidentified():
    blinker = BLINKER.replace(rule="LifeSuper") | parse("LifeSuper", "3$.F!").translate(0, -1)
    assert identify(blinker).apgcode == "xp2_7"
    pattern = blinker | Pattern.from_cells([(1, 1, 8)], "LifeSuper")
    assert "a dead state affects them" in identify(pattern).reason


def test_table_named_like_history_rule_is_analyzed_with_all_states(tmp_path, monkeypatch):
    definition = "@RULE MyHistory\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:permute"
    pattern = parse("MyHistory", "AB!")
    assert identify(pattern.replace(rule_definition=definition)).apgcode == "xs2_1_2"
    (tmp_path / "MyHistory.rule").write_text(definition)
    monkeypatch.setenv("LIFECODEC_RULE_PATH", str(tmp_path))
    assert dumps(pattern, "apgcode") == "MyHistory/xs2_1_2"
    assert "requires a two-state" in identify(parse("345/2/4History", "2A$2A!")).reason
