"""The notation, validation, symmetries and fingerprints of Larger than Life rules."""

import random
import re

import pytest
from rules.golly import needs_golly, run_golly
from rules.test_range_simulation import CODES, RandomRule, make_soup, to_dict
from support import get_error_message

from lifecodec import LimitError, Pattern, dedupe, dumps, loads
from lifecodec.rules import normalize_rule
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.range_totalistic import RangeTotalistic
from lifecodec.shapes.lattices import get_lattice_transforms, transform_cell

GLIDER = loads("bo$2bo$3o!")


def make_weights(outer, center="0", radius=2):
    half = outer * (2 * radius * (radius + 1))
    return f"NW{half}{center}{half}"


# The rules of a row have the same behaviour, and no two rows do.
BEHAVIOURS = [
    [
        "B3/S23",
        "R1,C2,S2-3,B3",
        "1,3,3,3,4",
        "R1,C0,M1,S3..4,B3..3,NW111111111",
        "R1,C0,M0,S3..4,B3..3,NW111111111",
        "R1,C2,S5-9,B7-10,NW333303333",
        "R2,C2,S2-3,B3,N@0399c0",
    ],
    ["B3/S12", "R1,C0,M0,S2..3,B3..3,NW111111111"],
    ["B2/S34H", "R1,C2,S3-4,B2,NH", "R1,C2,S3-4,B2,N@dbH"],
    ["B2/S3V", "R1,C2,S3,B2,NN", "R1,C2,S3,B2,N+"],
    ["B03/S23", "R1,C2,S2-3,B0,3"],
    ["B03/S238", "R1,C2,S2-3,8,B0,3"],
    ["345/2/4", "R1,C4,S3-5,B2", "R1,C4,S3-5,B2,NW111101111,0100"],
    ["R1,C4,S3-5,B2,NW111101111,0110", "R1,C4,S6-11,B3-4,NW111101111,0220"],
    [
        "R2,C2,S6-9,B7-8",
        "R2,C0,M1,S7..10,B7..8,NM",
        "R2,C2,S6-9,B7-8,N@ffffff",
        "R2,C2,S6-9,B7-8," + make_weights("1"),
        "R2,C2,S9-12,B7-8," + make_weights("1", "3"),
        "R2,C2,S11-19,21,B1,13-17," + make_weights("2"),
        "R2,C2,S18-27,B21-24," + make_weights("01", "00") + ",03",
        "R2,C2,S15-18,B16-17," + make_weights("1") + ",10",
        "R3,C2,S6-9,B7-8,NW" + "0" * 7 + "0111110" * 2 + "0110110" + "0111110" * 2 + "0" * 7,
    ],
    ["R2,C3,S6-9,B7-8"],
    ["R2,C2,S6-9,B7-9"],
    ["R2,C2,S6-9,B7-8,NN", "R2,C2,S6-9,B7-8,N2"],
    ["R2,C2,S6-9,B7-8,NG", "R2,C2,S6-9,B7-8,NW01020302010204060402030609060302040604020102030201"],
    ["R2,C2,S6-9,B0-3", "R2,C0,M0,S6..9,B0..3,NM"],
    ["R2,C0,M1,S7..10,B0..3,NM"],
    ["R2,C2,S15-24,B0-20", "R2,C2,S0-3,B10-24"],
    ["B/S", "R2,C2,S,B", "R7,C2,S,B,NC"],
    ["B/S012345678", "R2,C2,S0-24,B"],
    ["R1,C2,S2-3,B4,NL", "R2,C2,S2-3,B4,NW0000011111110110111000000L"],
]


def test_fingerprints_are_equal_only_for_equal_behaviour():
    soup = make_soup(random.Random(0), "B3/S23", 16)
    fingerprints = set()
    for rule_strings in BEHAVIOURS:
        fingerprint = compile_rule(rule_strings[0]).fingerprint
        expected = to_dict(soup.replace(rule=rule_strings[0]).advance(3))
        for rule_string in rule_strings:
            assert compile_rule(rule_string).fingerprint == fingerprint, rule_string
            assert to_dict(soup.replace(rule=rule_string).advance(3)) == expected, rule_string
        fingerprints.add(fingerprint)
    assert len(fingerprints) == len(BEHAVIOURS)


@pytest.mark.parametrize("rule", ["R1,C2,S2-3,B3", "R1,C3,S2,B2,NH", "R1,C2,S2,B0,3,NN"])
def test_range_one_uses_table_kernels(rule):
    assert not isinstance(compile_rule(rule).transition, RangeTotalistic)


def test_center_flag_does_not_shift_weighted_counts():
    life, other, same = (
        GLIDER.replace(rule=f"R1,C0,{fields},B3..3,NW111111111")
        for fields in ("M1,S3..4", "M0,S2..3", "M0,S3..4")
    )
    assert life != other
    assert life == same
    assert len(list(dedupe([life, other]))) == 2
    assert normalize_rule("R1,C0,M1,S3,5,B3,NW111111111") == "R1,C2,S3,5,B3,NW111111111"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5,34,45,34,58:P0,0", "R5,C0,M1,S34..58,B34..45,NM:P10,10"),
        ("R2,C2,S3,B3,NL:T30,0", "R2,C2,S3,B3,NL:T30,8"),
        ("R2,C2,S3,B3:T", "R2,C2,S3,B3"),
        ("R2,C2,S3-9,5-4,B3", "R2,C2,S3-9,5-4,B3"),
        ("R2,C2,S3,B12345678901", "R2,C2,S3,B12345678901"),
    ],
)
def test_canonical_string(text, expected):
    assert normalize_rule(text) == expected


@needs_golly
@pytest.mark.parametrize("code", CODES)
def test_canonical_string_runs_as_original_in_golly(code):
    rng = random.Random(code)
    for _ in range(3):
        text = RandomRule(rng, code, 1, rng.random() < 0.3).text
        original, canonical = (
            run_golly(f"x = 3, y = 3, rule = {rule}\nbo$2bo$3o!\n", 4)
            for rule in (text, normalize_rule(text))
        )
        assert original is not None
        assert canonical == original


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("R0,C2,S,B", "range R0 must be at least 1"),
        ("R2,C2,S25,B3", "survival count 25 must be from 0 to 24"),
        ("R2,C0,M1,S0..5,B3..3,NM", "survival count 0 must be from 1 to 25"),
        ("R2,C2,S3,B3-13,NN", "birth count 13 must be from 0 to 12"),
        ("R2,C2,S5-3,B3", "survival counts from 5 to 3 must be in ascending order"),
        ("R2,C3,S3,B0", "B0 requires 2 states, got 3"),
        ("R2,C2,S3,B3,NQ", "unknown neighborhood NQ"),
        ("R2,C2,S3,B3,NM2", "unknown neighborhood NM2"),
        ("R2,C2,S3,B3,N@fff", "expected 6 hexadecimal digits after N@ for range 2, got 3"),
        ("R1,C2,S3,B3,NW1111", "expected 9 or 18 hexadecimal digits after NW for range 1, got 4"),
        ("R1,C2,S3,B3,NW11x111111", "got 'X' at character 3 after NW"),
        ("R1,C3,S3,B3,NW111111111,01", "expected 3 state weights, got 2"),
        ("R1,C2,S3,B9,NW111111111,12", "empty space has a count of 9"),
        ("R2,S3,B3", "expected C, a state count of at most 256 and a comma at character 4"),
        ("R2,C2,B3", "expected S, or M0 or M1 and then S at character 7, got 'B3'"),
        ("R2,C2,S3,4-x,B3", "a survival count and a comma, or B at character 10, got '4-x,B3'"),
        ("R2,C2,S3,B3,x", "a birth count, or N and a neighborhood at character 13, got 'x'"),
        ("R1000000,C2,S3,B3", "a range of at most 500"),
    ],
)
def test_invalid_rule_converts_and_reports_cause_when_run(rule, expected):
    pattern = loads(dumps(GLIDER.replace(rule=rule), "rle"))
    assert pattern.rule == rule
    assert expected in get_error_message(pattern.advance, 1)


@pytest.mark.parametrize(
    ("rule", "limit"),
    [
        ("R501,C2,S3,B3", 500),
        ("R251,C2,S3,B3,NL", 250),
        ("R51,C2,S3,B3,NG", 50),
        ("R999,C2,S3,B3,NW1", 50),
        ("R2,C257,S3,B3", 256),
        (f"R40,C2,S,B{','.join(map(str, range(1, 2002, 2)))}", "1,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_rule_past_limit_is_refused(rule, limit):
    with pytest.raises(LimitError, match=re.escape(f"the limit of {limit}")):
        GLIDER.replace(rule=rule).advance(1)


@pytest.mark.parametrize(
    ("suffix", "symmetry_count"),
    [
        *((code, 8) for code in "MNC2BD+X*#G"),
        *[("H", 12), ("A", 12), ("3", 6), ("L", 12)],
        *[("@891891", 8), ("@800001", 4), ("@800001H", 4), ("@c00000", 1), ("@ffffffH", 4)],
        *[("@ffffffL", 4), ("W0000000100010100000000000L", 12)],
    ],
)
def test_symmetries_are_transforms_that_commute_with_step(suffix, symmetry_count):
    counts = "S12-30,B1,3,5,7,12" if suffix == "G" else "S2,B1"
    rule = compile_rule(rule_string := f"R2,C2,{counts},N{suffix}")
    lattice = rule.neighborhood.lattice

    def apply_transform(transform, pattern):
        cells = [transform_cell(lattice, transform, x, y) for x, y, _ in pattern.cells()]
        return Pattern.from_cells(cells, rule_string)

    soup = make_soup(random.Random(0), rule_string, 12)
    expected = tuple(
        transform
        for transform in get_lattice_transforms(lattice)
        if to_dict(apply_transform(transform, soup).advance(1))
        == to_dict(apply_transform(transform, soup.advance(1)))
    )
    assert rule.symmetries == expected
    assert len(expected) == symmetry_count
