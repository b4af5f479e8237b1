"""`identify`, `phases` and `canonical`."""

import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from life.helpers import apply_transform, needs_compiled
from support import (
    CORPUS,
    ENVIRONMENT,
    GLIDER,
    get_error_message,
    get_fields,
    needs_corpus,
    parse_picture,
    run_interpreted,
)

import lifecodec
from lifecodec import Identity, Pattern, dumps, identify, loads
from lifecodec.life import canonical, phases
from lifecodec.life.identification import _format_speed
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS

R_PENTOMINO = parse_picture(".oo", "oo.", ".o.")
DIEHARD = parse_picture("......o.", "oo......", ".o...ooo")
PENTADECATHLON = loads("xp15_4r4z4r4")
APGCODES = [
    "xs4_33",
    "xs7_2596",
    "xp2_7",
    "xp2_318c",
    "xp15_4r4z4r4",
    "xq4_153",
    "xq4_6frc",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401",
    "b36s23/xs6_696",
]


def test_identify_classifies_still_life_oscillator_and_spaceship():
    assert identify(parse_picture("oo", "oo"))[:5] == ("still life", 1, (0, 0), None, "xs4_33")
    assert identify(parse_picture("ooo"))[:5] == ("oscillator", 2, (0, 0), None, "xp2_7")
    assert identify(GLIDER)[:5] == ("spaceship", 4, (1, 1), "c/4 diagonal", "xq4_153")
    lwss = parse_picture(".o..o", "o....", "o...o", "oooo.")
    assert identify(lwss)[:5] == ("spaceship", 4, (-2, 0), "c/2 orthogonal", "xq4_6frc")


def test_empty_pattern_has_apgcode_xs0_0():
    assert identify(parse_picture())[:5] == ("still life", 1, (0, 0), None, "xs0_0")
    assert canonical(parse_picture()) == parse_picture()


def test_identify_detects_period_1_spaceship():
    moon = parse_picture("o.", ".o", ".o", "o.", rule="B2/S")
    assert identify(moon)[:5] == ("spaceship", 1, (1, 0), "c orthogonal", "xq1_69")


@pytest.mark.parametrize(
    ("dx", "dy", "period", "expected"),
    [
        (0, -2, 5, "2c/5 orthogonal"),
        (8, -8, 96, "c/12 diagonal"),
        (-1, -2, 6, "(2,1)c/6 oblique"),
        (10, 46, 158, "(23,5)c/79 oblique"),
        (2, 2, 2, "c diagonal"),
    ],
)
def test_format_speed_reduces_to_lowest_terms(dx, dy, period, expected):
    assert _format_speed(dx, dy, period, "square") == expected


@pytest.mark.parametrize("apgcode", APGCODES)
def test_apgcode_and_canonical_form_are_invariant_under_phase_and_orientation(apgcode):
    variants = [
        apply_transform(phase, transform)
        for phase in phases(loads(apgcode))
        for transform in SQUARE_TRANSFORMS
    ]
    assert {dumps(variant, "apgcode") for variant in variants} == {apgcode}
    assert len(set(map(canonical, variants))) == 1


def encode_wechsler(pattern):
    """A reference implementation of the extended Wechsler format."""
    cells = {(x, y) for x, y, _ in pattern.bare().cells()}
    digits, strips = "0123456789abcdefghijklmnopqrstuvwxyz", []
    for top in range(0, pattern.height, 5):
        text, gap = "", 0
        for x in range(pattern.width):
            if column := sum(1 << row for row in range(5) if (x, top + row) in cells):
                text, gap = text + "yz" * (gap // 39), gap % 39
                text += "y" + digits[gap - 4] if gap > 3 else "0wx"[gap - 1] if gap else ""
                text, gap = text + digits[column], 0
            else:
                gap += 1
        strips.append(text)
    return "z".join(strips)


coordinates = st.integers(0, 6) | st.integers(37, 46) | st.integers(77, 84)


@given(st.sets(st.tuples(coordinates, coordinates), min_size=1, max_size=12))
def test_apgcode_is_shortest_then_lexicographically_smallest_encoding(cells):
    pattern = Pattern.from_cells(cells, "B/S012345678")
    codes = [encode_wechsler(apply_transform(pattern, matrix)) for matrix in SQUARE_TRANSFORMS]
    expected = f"xs{len(cells)}_{min(codes, key=lambda code: (len(code), code))}"
    assert identify(pattern).apgcode == expected
    assert identify(loads("bs012345678/" + expected)).apgcode == expected


@needs_corpus
def test_census_apgcodes_round_trip():
    rng = random.Random(1)
    for apgcode in rng.sample((CORPUS / "census.txt").read_text().split(), 2000):
        phase = rng.choice(list(phases(loads(apgcode))))
        assert identify(apply_transform(phase, rng.choice(SQUARE_TRANSFORMS))).apgcode == apgcode


APERIODIC = "pattern does not repeat"
TRANSIENT_REASON = f"{APERIODIC}: it enters a cycle that excludes its initial phase"
GROWTH_REASON = APERIODIC + ": bounding box growth {} exceeds max_growth={} (--max-growth)"


@pytest.mark.parametrize(
    ("pattern", "limits", "reason"),
    [
        (DIEHARD, {}, f"{APERIODIC}: population is 0 at generation 130"),
        (parse_picture("oo", "o."), {}, TRANSIENT_REASON),
        (parse_picture("oooooooooo"), {}, TRANSIENT_REASON),
        (R_PENTOMINO, {}, GROWTH_REASON.format(258, 256)),
        (R_PENTOMINO, {"max_growth": 9}, GROWTH_REASON.format(14, 9)),
        (R_PENTOMINO, {"max_size": 50}, f"{APERIODIC}: size 69 exceeds max_size=50 (--max-size)"),
        (
            PENTADECATHLON,
            {"max_generations": 14},
            f"{APERIODIC} within 14 generations (--max-generations)",
        ),
        (GLIDER, {"max_size": 4}, "population 5 exceeds max_size=4 (--max-size)"),
        (
            Pattern.from_cells([(0, 0), (0, 2**60)]),
            {},
            f"height {2**60 + 1:,} exceeds max_size=1,000,000 (--max-size)",
        ),
    ],
)
def test_aperiodic_pattern_is_unidentified_with_reason(pattern, limits, reason):
    assert identify(pattern, **limits) == Identity("unidentified", reason=reason)
    assert get_error_message(phases, pattern, **limits) == f"no period: {reason}"
    assert get_error_message(canonical, pattern, **limits) == f"no canonical form: {reason}"


def test_identify_enforces_apgcode_length_limit():
    diagonal = Pattern.from_cells([(i, i) for i in range(0, 10**6, 200)], "B/S0")
    assert "exceeds the limit of 50,000,000 characters" in identify(diagonal).reason


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="requires a timer signal")
def test_signal_interrupts_cycle_detection():
    pattern = Pattern.from_cells([*GLIDER.cells(), (-9, 0), (-9, 1), (-9, 2)])
    previous_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt) as exception_info:
            identify(pattern, max_generations=3_000_000, max_growth=10**6)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
    assert any("_simulate_until_cycle" in frame.name for frame in exception_info.traceback)


def test_limits_are_inclusive_and_accept_large_values():
    assert identify(PENTADECATHLON, max_generations=15).period == 15
    assert identify(GLIDER, max_size=5).period == 4
    assert identify(GLIDER, max_generations=10**30, max_size=10**30, max_growth=10**30).period == 4


@needs_compiled
def test_work_budget_applies_only_without_max_generations():
    cells = [*GLIDER.cells(), (900, 0), (901, 0), (902, 0), (0, 900), (1, 900), (2, 900)]
    pattern = Pattern.from_cells([*cells, (-499_000, 0), (-499_000, 1), (-499_000, 2)])
    assert identify(pattern).reason == f"{APERIODIC} within 208 generations (--max-generations)"
    assert "within 999 generations" in identify(pattern, max_generations=999).reason


@pytest.mark.parametrize(
    ("rule", "expected_reason"),
    [
        ("JvN29", "JvN29"),
        ("B456/S34L", "triangular"),
        ("Bacteria", "unknown rule name"),
    ],
)
def test_unsupported_rule_is_unidentified_with_reason(rule, expected_reason):
    identity = identify(parse_picture("oo", "oo", rule=rule))
    assert identity.kind == "unidentified"
    assert identity.reason.startswith("cannot run rule ")
    assert expected_reason in identity.reason


def test_identify_rejects_state_2_in_two_state_rule():
    assert "state 2" in identify(Pattern.from_cells([*GLIDER.cells(), (9, 9, 2)])).reason


def test_history_pattern_is_identified_by_live_cells_unless_it_has_state_6():
    cells = [(x, y, 3 if x else 5) for x, y, _ in GLIDER.cells()] + [(0, 0, 2), (-4, 0, 4)]
    assert identify(Pattern.from_cells(cells, "LifeHistory")) == identify(GLIDER)
    assert next(phases(Pattern.from_cells(cells, "LifeHistory"))) == GLIDER
    assert "--flatten" in get_error_message(canonical, Pattern.from_cells(cells, "LifeHistory"))
    assert identify(Pattern.from_cells([*cells, (9, 9, 6)], "LifeHistory")).apgcode is None
    assert identify(Pattern.from_cells([*cells, (9, 9, 8)], "LifeSuper")) == identify(GLIDER)


def test_phases_have_absolute_positions_and_generations():
    blinker = parse_picture("ooo").replace(position=(10**20, -7), generation=5)
    assert [(phase.position, phase.width, phase.generation) for phase in phases(blinker)] == [
        ((10**20, -7), 3, 5),
        ((10**20 + 1, -8), 1, 6),
    ]


@pytest.mark.parametrize(
    ("apgcode", "expected_sof"),
    [("xq4_153", "3-12-0111."), ("xp2_7", "3."), ("xp2_318c", "22-13-031-022.")],
)
def test_canonical_matches_sof_convention(apgcode, expected_sof):
    assert dumps(canonical(loads(apgcode)), "sof") == expected_sof


def test_canonical_spaceship_moves_north_and_has_minimum_population():
    ship = canonical(loads("xq4_6frc"))
    assert (identify(ship).displacement, ship.population) == ((0, -2), 9)


def test_canonical_preserves_metadata():
    pattern = GLIDER.replace(name="n", author="a", comments="c", generation=3, position=(5, 5))
    assert get_fields(canonical(pattern))[1:] == get_fields(pattern)[1:]
    assert canonical(pattern).position == (0, 0)


def test_identify_is_thread_safe():
    patterns = [loads(apgcode) for apgcode in APGCODES] * 50
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(identify, patterns)) == list(map(identify, patterns))


@pytest.mark.skipif(sys.version_info < (3, 15), reason="requires lazy imports")
@pytest.mark.parametrize("package", ["lifecodec.life", "lifecodec.engines"])
def test_convert_command_does_not_import_analysis_packages(package):
    code = f"import sys, lifecodec.cli.convert; sys.exit({package!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT).returncode == 0


IDENTIFY_SCRIPT = """
from lifecodec import dumps, identify, loads
from lifecodec.life import canonical
def iter_results(texts):
    for pattern in map(loads, texts):
        identity = identify(pattern, max_generations=60)
        yield identity, identity.period and dumps(canonical(pattern), "sof")
"""


@needs_compiled
def test_compiled_and_interpreted_identification_are_equal():
    texts = [*APGCODES, "b2o$2o$bo!", "b3s2-i34q/xq4_153", "b2-as12/xp2_7", "xs8_33yzyz033"]
    exec(IDENTIFY_SCRIPT, namespace := {})
    output = run_interpreted(f"{IDENTIFY_SCRIPT}print(list(iter_results({texts})))").decode()
    assert output.strip() == str(list(namespace["iter_results"](texts)))


@pytest.mark.parametrize("name", ["identify", "canonical", "phases", "draw"])
def test_text_argument_raises_type_error_that_names_loads(name):
    with pytest.raises(TypeError, match=r"got str; loads\(\)"):
        getattr(lifecodec, name)("bo$2bo$3o!")


@pytest.mark.parametrize("keyword", ["limits", "max_generation"])
@pytest.mark.parametrize("name", ["identify", "canonical", "phases", "draw"])
def test_unknown_keyword_raises_type_error_that_names_the_function(name, keyword):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword"):
        getattr(lifecodec, name)(lifecodec.loads("3o!"), **{keyword: 3})


@pytest.mark.parametrize("header", ["x = 1, y = 1", "x = 1, y = 1, rule = B3/S23"])
def test_pattern_whose_script_places_cells_is_unidentified(header):
    pattern = lifecodec.loads(f"{header}\nb!\n#C [[ RLE g bo$2bo$3o! PASTE g 0 0 ]]")
    identity = lifecodec.identify(pattern)
    assert (identity.kind, "script places its cells" in identity.reason) == ("unidentified", True)
