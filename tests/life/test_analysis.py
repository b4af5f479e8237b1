from collections import defaultdict
from random import Random

import pytest
from support import GLIDER_RLE, GUN_RLE

import lifecodec
from lifecodec import Analysis, Identity, Pattern, analyze, identify

R_PENTOMINO = "b2o$2o$bo!"
BLINKER_PUFFER = "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!"
PULSAR = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"


def load_pattern(text, rule="B3/S23"):
    return lifecodec.loads(f"x = 0, y = 0, rule = {rule}\n{text}" if "!" in text else text)


def test_analysis_starts_with_the_identity():
    glider = lifecodec.loads(GLIDER_RLE)
    assert Analysis._fields[: len(Identity._fields)] == Identity._fields
    assert analyze(glider)[: len(Identity._fields)] == identify(glider)


@pytest.mark.parametrize(
    ("text", "mod", "max_population", "box", "symmetry"),
    [
        ("2o$2o!", 1, 4, (2, 2), "*k"),
        ("2o$obo$bo!", 1, 5, (3, 3), "/"),
        ("b2o$o2bo$b2o!", 1, 6, (4, 3), "+e"),
        ("3o!", 1, 3, (3, 3), "+c*c"),
        ("b3o$3o!", 2, 6, (4, 4), ".k"),
        ("xp2_2a54", 1, 6, (4, 4), ".kxk"),
        ("xp2_318c", 2, 8, (4, 4), "xk"),
        (PULSAR, 3, 72, (15, 15), "*c"),
        ("xp15_4r4z4r4", 15, 40, (16, 9), "+e"),
        ("bo$2bo$3o!", 2, 5, (3, 3), "n/e"),
        ("bo2bo$o$o3bo$4o!", 2, 12, (5, 4), "n-c"),
    ],
)
def test_geometry_is_the_same_in_any_phase_and_orientation(
    text, mod, max_population, box, symmetry
):
    for pattern in load_pattern(text).advance(1).orientations():
        analysis = analyze(pattern)
        assert (analysis.mod, analysis.max_population) == (mod, max_population)
        assert sorted(analysis.max_bounding_box) == sorted(box)
        assert analysis.kinetic_symmetry == symmetry


def test_rotor_of_known_objects():
    def get_rotor_fields(text):
        analysis = analyze(load_pattern(text))
        return analysis.rotor_size, analysis.stator_size, analysis.volatility, analysis.temperature

    assert get_rotor_fields("3o!") == (4, 1, 0.8, 1)
    assert get_rotor_fields(PULSAR) == pytest.approx((64, 24, 64 / 88, 2 / 3))
    assert get_rotor_fields("2o$2o!") == (0, 4, 0, None)
    assert get_rotor_fields("bo$2bo$3o!") == (None,) * 4
    assert analyze(load_pattern(PULSAR) | load_pattern("30b3o!")).strict_volatility == 0


@pytest.mark.parametrize(
    "rule", ["B3/S23", "B2/S", "B2/S34H", "B0135/S3", "01/2/3", "R1,C2,S2-3,B4,NL", "B3/S23:T6,6"]
)
def test_statistics_of_random_oscillators_match_their_phases(rule):
    random, oscillator_count = Random(1), 0
    for _ in range(100):
        cells = [(random.randrange(-2, 2), random.randrange(-2, 2)) for _ in range(7)]
        pattern = Pattern.from_cells(cells[: random.randrange(2, 8)], rule).advance(8)
        if pattern.advance(120) != pattern or identify(pattern).kind != "oscillator":
            continue
        analysis, phases = analyze(pattern), list(lifecodec.phases(pattern))
        histories = defaultdict(([0] * len(phases)).copy)
        for index, phase in enumerate(phases):
            for x, y, state in phase.cells():
                histories[x, y][index] = state
        periods = [
            next(i for i in range(1, len(states) + 1) if states[i:] + states[:i] == states)
            for states in histories.values()
        ]
        assert analysis.stator_size == periods.count(1)
        assert analysis.rotor_size == len(periods) - periods.count(1)
        assert analysis.strict_volatility == periods.count(len(phases)) / len(periods)
        assert analysis.max_population == max(phase.population for phase in phases)
        assert analysis.period % analysis.mod == 0
        oscillator_count += 1
    assert oscillator_count


def test_hexagonal_kinetic_symmetry_names_both_groups():
    analysis = analyze(load_pattern("2o!", "B2/SH"))
    assert (analysis.period, analysis.mod, analysis.kinetic_symmetry) == (2, 2, "D4")
    analysis = analyze(load_pattern("o$2o!", "B2/SH"))
    assert (analysis.period, analysis.mod, analysis.kinetic_symmetry) == (2, 2, "D6")


def test_object_across_the_edge_of_a_torus_is_measured_whole():
    blinker = Pattern.from_cells([(-5, 0), (4, 0), (3, 0)], "B3/S23:T10,10")
    analysis = analyze(blinker)
    assert (analysis.max_bounding_box, analysis.kinetic_symmetry) == ((3, 3), "+c*c")
    assert analysis.min_isotropic_rule == "B3i/S2i:T10,10"


@pytest.mark.parametrize(
    ("text", "lifespan", "final_population", "glider_count"),
    [
        (R_PENTOMINO, 1103, 116, 6),
        ("bo$3bo$2o2b3o!", 5206, 633, 13),
        ("6bo$2o$bo3b3o!", 130, 0, 0),
        ("2o$o!", 1, 4, 0),
        ("2o$2o3$7bo$8bo$6b3o!", 0, 9, 1),
    ],
)
def test_lifespan_of_known_patterns(text, lifespan, final_population, glider_count):
    analysis = analyze(load_pattern(text))
    assert (analysis.lifespan, analysis.final_population) == (lifespan, final_population)
    assert analysis.final_census.get("xq4_153", 0) == glider_count
    assert analysis.undecided is None


def test_pattern_has_not_settled_before_a_distant_collision():
    def analyze_collision(distance):
        block = load_pattern("2o$2o!").translate(distance, distance)
        return analyze(load_pattern("bo$2bo$3o!") | block | block.translate(-2000, 0))

    near, far = analyze_collision(10), analyze_collision(510)
    assert far.lifespan == near.lifespan + 2000
    assert far.final_census == near.final_census


def test_lifespan_on_a_bounded_grid_is_the_entry_into_the_cycle():
    pattern = load_pattern(R_PENTOMINO, "B3/S23:T20,20")
    lifespan = analyze(pattern).lifespan
    assert identify(pattern.advance(lifespan)).period
    assert not identify(pattern.advance(lifespan - 1)).period


def test_field_beyond_a_limit_is_undecided():
    analysis = analyze(load_pattern(R_PENTOMINO), max_generations=1000)
    assert analysis.lifespan is analysis.final_census is analysis.min_rule is None
    assert "within 1,000 generations" in analysis.undecided["lifespan"]
    assert "max_size=400" in analyze(load_pattern(R_PENTOMINO), max_size=400).undecided["lifespan"]
    assert "unknown rule" in analyze(load_pattern("o!", "Absent")).undecided["min_rule"]


def test_emissions_are_counted_per_period():
    gun = analyze(lifecodec.loads(GUN_RLE))
    assert (gun.emissions, gun.max_rule, gun.lifespan) == ({"xq4_153": 1}, "B38/S238", None)
    puffer = analyze(load_pattern(BLINKER_PUFFER))
    assert (puffer.kind, puffer.period, puffer.emissions) == ("puffer", 8, {"xp2_7": 1})


def test_boundary_cells_of_a_history_rule_are_not_population():
    analysis = analyze(load_pattern("2A$3.F!", "LifeHistory"))
    assert (analysis.lifespan, analysis.final_population, analysis.max_population) == (1, 0, 2)
