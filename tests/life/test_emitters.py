import random

import pytest

import lifecodec
from lifecodec import identify, loads
from lifecodec.life.emitters.detection import find_emitter
from lifecodec.life.emitters.growth_labels import compute_growth_label
from lifecodec.life.emitters.keys import compute_emitter_key

GOSPER_GUN = loads(
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo"
    "$12b2o!"
)
SIMKIN_GUN = loads(
    "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$2"
    "3bo!"
)
P184_GUN = loads(
    "19bo$17b3o$16bo$16b2o$30bo$28b3o$27bo$27b2o5$20b2o$19bobo$19bo$19b2obo$2b2o17b2o$bobo$bo$2o8"
    "$6b2o$5bobo$5bo$4b2o!"
)
P90_GUN = loads(
    "38bo$38b4o$32b2o5b4o7bo$27bo3bo2bo4bo2bo6bobo$26bobo3b2o5b4o4b2o3bo$9b2o15b2obo8b4o5b2o3bo9b"
    "2o$9bobo14b2ob2o7bo8b2o3bo9b2o$4b2o6bo13b2obo19bobo$2obo2bo2bo2bo13bobo21bo$2o2b2o6bo8bo5bo1"
    "1bobo$9bobo7bobo17b2o$9b2o9b2o18bo3$43b2o$43b2o7$40b2o$40bo$41b3o$43bo!"
)
SPACE_RAKE = loads(
    "11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$1"
    "1bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!"
)
BLINKER_PUFFER = loads("3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!")
PUFFERFISH = loads(
    "3bo7bo$2b3o5b3o$b2o2bo3bo2b2o$3b3o3b3o2$4bo5bo$2bo2bo3bo2bo$o5bobo5bo$2o4bobo4b2o$6bobo$3bob"
    "o3bobo$4bo5bo!"
)
SWITCH_ENGINE = loads(
    "18bo$b3o8bo5bo$o3bo6bo7bo$b2o9b4o2b2o$3b2ob2o9b3o$5b2o11bobo$19bo7b2o$19bo7b2o11$7b2o$7b2o7$"
    "15b2o$15b2o!"
)
NOAHS_ARK = loads("10bobo$9bo$10bo2bo$12b3o6$bo$obo2$o2bo$2b2o$3bo!")
BLOCK, GLIDER, SPARK = loads("2o$2o!"), loads("bo$2bo$3o!"), loads("o!")
EMITTERS = [GOSPER_GUN, SIMKIN_GUN, P184_GUN, SPACE_RAKE, BLINKER_PUFFER, PUFFERFISH]


def compute_key(pattern):
    emitter = find_emitter(pattern)
    return emitter and compute_emitter_key(emitter)


def count_distinct(*patterns):
    return len(lifecodec.dedupe(patterns))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (GOSPER_GUN, ("gun", 30, (0, 0), None)),
        (P184_GUN, ("gun", 184, (0, 0), None)),
        (P90_GUN, ("gun", 90, (0, 0), None)),
        (SPACE_RAKE, ("rake", 20, (10, 0), "c/2 orthogonal")),
        (BLINKER_PUFFER, ("puffer", 8, (-4, 0), "c/2 orthogonal")),
        (SWITCH_ENGINE, ("puffer", 288, (-24, -24), "c/12 diagonal")),
    ],
)
def test_identify_returns_kind_period_and_motion(pattern, expected):
    assert identify(pattern)[:4] == expected


@pytest.mark.parametrize("pattern", EMITTERS)
def test_mechanism_recurs_with_its_emission(pattern):
    emitter = find_emitter(pattern.advance(107))
    expected = emitter.mechanism.translate(*emitter.displacement) | emitter.emission
    assert emitter.mechanism.advance(emitter.period) == expected
    assert emitter.emission.population > 0


@pytest.mark.parametrize("pattern", EMITTERS)
def test_key_ignores_generation_and_orientation(pattern):
    rng, expected = random.Random(1), compute_key(pattern)
    assert expected
    for generation in 1, 7, rng.randrange(300), 1000:
        image = rng.choice(pattern.advance(generation).orientations())
        assert compute_key(image.translate(3, -8)) == expected


def test_key_covers_residue_of_irregular_start():
    assert compute_key(NOAHS_ARK) == compute_key(NOAHS_ARK.advance(1000).rotate()) is not None


def test_distinct_emitters_have_distinct_keys():
    assert len(set(map(compute_key, EMITTERS))) == len(EMITTERS)


@pytest.mark.parametrize("pattern", [GOSPER_GUN, SPACE_RAKE, PUFFERFISH])
def test_emitter_with_unrelated_cells_is_not_a_duplicate(pattern):
    additions = [(BLOCK, -20, 40), (BLOCK, -20, 41), (GLIDER, -60, 80), (SPARK, -30, 40)]
    variants = [pattern | cells.translate(x, y) for cells, x, y in additions]
    assert count_distinct(pattern, *variants) == 5
    assert count_distinct(variants[2], variants[2].advance(45).flip()) == 1


def test_object_that_the_stream_destroys_is_not_ignored():
    for x in range(56, 72):
        assert compute_key(GOSPER_GUN | BLOCK.translate(x, 50)) != compute_key(GOSPER_GUN)


def test_gun_whose_stream_is_eaten_far_away_is_unidentified():
    eater = loads("2o$obo$2bo$2b2o!")
    candidates = [GOSPER_GUN | eater.translate(x, 300) for x in range(312, 317)]
    blocked = [p for p in candidates if p.advance(1500) == p.advance(1530)]
    assert blocked
    assert {identify(pattern).kind for pattern in blocked} == {"unidentified"}


def test_gun_with_approaching_glider_is_unidentified():
    assert identify(GOSPER_GUN | GLIDER.translate(-590, -600)).kind == "unidentified"


def test_dedupe_merges_generations_of_a_gun():
    copies = GOSPER_GUN.advance(7).rotate(), GOSPER_GUN.advance(1000)
    assert count_distinct(GOSPER_GUN, SIMKIN_GUN, *copies) == 2


@pytest.mark.parametrize("pattern", [GOSPER_GUN, SPACE_RAKE, PUFFERFISH])
def test_find_matches_any_generation(pattern):
    for query, target in (pattern, pattern.advance(207)), (pattern.advance(207), pattern):
        target = target.rotate()
        sheet = target | BLOCK.translate(-300, -400)
        assert len(list(lifecodec.find(query, [target, sheet, SIMKIN_GUN], whole=True))) == 1
        matches = lifecodec.find(query, [target, sheet, SIMKIN_GUN])
        assert [match.pattern for match in matches] == [target, sheet]


@pytest.mark.parametrize(
    ("cells", "rule", "kind"),
    [
        (".C.A$B.2AC$5A$A.A$.BC!", "345/2/4", "gun"),
        (".B2A$C.A.BA$.4A$AB.A.C$2.2AB!", "345/2/4", "gun"),
        ("6.ABC$4.ABC$2.ABC$.A.A.2B$3ACA.CBA$3ACA.CBA$.A.A.2B$2.ABC$4.ABC!", "345/2/4", "rake"),
        (
            "10bo$9b3o$8b2ob2o$10bo$14bo$13b3o$2b3o8bob2o$14b2o4$o$3bo2$bo!",
            "B34kz5e7c8/S23-a4ityz5k",
            "puffer",
        ),
    ],
)
def test_emitters_in_other_rules(cells, rule, kind):
    pattern = loads(f"x = 0, y = 0, rule = {rule}\n{cells}")
    assert identify(pattern).kind == kind
    image = pattern.advance(37).orientations()[-1]
    assert compute_key(image) == compute_key(pattern)


def test_growth_label_equals_that_of_catagolue():
    expected = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
    assert compute_growth_label(find_emitter(SWITCH_ENGINE)) == expected


def test_gif_animates_a_gun_by_default():
    assert lifecodec.draw(GOSPER_GUN, "gif") == lifecodec.draw(GOSPER_GUN, "gif", generations=120)
