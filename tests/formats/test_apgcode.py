"""The apgcode parser and serializer."""

import pytest
from support import GLIDER, get_error_message, parse_picture, read_populations, read_text

from lifecodec import dumps, loads

GLIDER_CELLS = list(parse_picture("ooo", "..o", ".o.").cells())
BASE_URL = "https://catagolue.hatsya.com"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("xq4_153", "B3/S23"),
        ("XQ4_153", "B3/S23"),
        ("'xq4_153',", "B3/S23"),
        ("b36s23/xq4_153", "B36/S23"),
        ("xq4_153 b36s23", "B36/S23"),
        ('"xq4_153 ","B36/S23"', "B36/S23"),
        ("B36/S23/xq4_153", "B36/S23"),
        ("xq4_153/b3s2-i34q", "B3/S2-i34q"),
        (f"{BASE_URL}/object/xq4_153", "B3/S23"),
        (f"{BASE_URL}/object/xq4_153/b36s23", "B36/S23"),
        (f"<{BASE_URL}/object/xq4_153/b36s23/>", "B36/S23"),
        (f"{BASE_URL}/object/xq4_153/b36s23?committed=1#comments", "B36/S23"),
        (f"{BASE_URL}/attribute/xq4_153/b36s23/C1", "B36/S23"),
        (f"{BASE_URL}/object?apgcode=xq4_153&rule=b36s23", "B36/S23"),
        ("catagolue.hatsya.com/object/xq4_153/b36s23", "B36/S23"),
    ],
)
def test_apgcode_is_parsed_with_rule_quotes_or_url(text, rule):
    pattern = loads(text)
    assert (list(pattern.cells()), pattern.rule, pattern.name) == (GLIDER_CELLS, rule, None)


@pytest.mark.parametrize(
    ("suffix", "name", "comments"),
    [
        (" Glider, the ship", "Glider, the ship", ()),
        ("\tGlider", "Glider", ()),
        (": Glider", "Glider", ()),
        (" - Glider", "Glider", ()),
        (" (Glider) !small", "Glider", ("small",)),
        (" (2,1)c/6 ship", "(2,1)c/6 ship", ()),
        (',"a ""b"", c",12,small', 'a "b", c', ("Occurrences: 12", "small")),
        (";Glider;12;", "Glider", ("Occurrences: 12",)),
        (";1.234.567", None, ("Occurrences: 1.234.567",)),
        (' "Glider"', "Glider", ()),
        (" 1234", None, ("Occurrences: 1234",)),
    ],
)
def test_text_after_apgcode_becomes_metadata(suffix, name, comments):
    glider, block = read_text(f"xq4_153{suffix}\nxs4_33\n")
    assert (list(glider.cells()), glider.name, glider.comments) == (GLIDER_CELLS, name, comments)
    assert block == parse_picture("oo", "oo")


def test_apgcodes_on_one_line_are_separate_patterns():
    assert read_populations("xs4_33, xp2_7 xq4_153\n") == [4, 3, 5]


def test_census_rows_without_cells_become_comments():
    rows = [
        "apgcode,occurrences",
        "xs4_33,90",
        "yl144_1_16_afb5,7",
        ",",
        "xp2_7,5",
        "PATHOLOGICAL,1",
    ]
    block, blinker = read_text("\n".join('"' + row.replace(",", '","') + '"' for row in rows))
    assert block.comments == ("Occurrences: 90",)
    assert blinker.comments == (
        "Occurrences of yl144_1_16_afb5, which holds no cells: 7",
        "Occurrences: 5",
        "Occurrences of PATHOLOGICAL, which holds no cells: 1",
    )


@pytest.mark.parametrize(
    ("body", "expected_x"),
    [("101", 2), ("1w1", 3), ("1x1", 4), ("1y01", 5), ("1yy1", 39), ("1yz1", 40), ("1yz01", 41)],
)
def test_zero_run_symbols_advance_x(body, expected_x):
    assert list(loads(f"xs2_{body}").cells()) == [(0, 0, 1), (expected_x, 0, 1)]


def test_empty_strips_are_accepted():
    assert list(loads("xs2_1zz02").cells()) == [(0, 0, 1), (1, 11, 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ov_p46", "line 1, column 1: ov_p46 is a label that encodes no cells"),
        ('"zz_LINEAR","3"', "line 1, column 1: zz_LINEAR is a label that encodes no cells"),
        (f"{BASE_URL}/object/yl144_1_16_af/b3s23", "line 1, column 1: yl144_1_16_af is a label"),
        ("xs4_33\nyl144_1_16_af", "line 2, column 1: yl144_1_16_af is a label"),
        ("xs4_33\n8a52", "line 2, column 1: expected an apgcode"),
        ("xs6_69", "line 1, column 3: the apgcode declares population 6, but encodes 4"),
        ("xp2_7y", "line 1, column 7: the apgcode is truncated"),
        ("xp2_", "line 1, column 5: the apgcode is truncated"),
        ("xp2_7...", "line 1, column 6: unexpected character '.'"),
        ("g3b2s/xq1_33_03", "line 1, column 13: the apgcode's layers give 3 at (1, 0)"),
        ("g3b2s/xq1_03_", "line 1, column 14: the apgcode is truncated"),
        ("xq1_03_3", "line 1, column 7: the states of a multi-state apgcode depend on its rule"),
        (
            "WireWorld/xs3_1_3",
            "line 1, column 13: the apgcode declares population 3, but encodes 2",
        ),
    ],
)
def test_invalid_apgcode_reports_position_and_cause(text, expected):
    assert get_error_message(loads, text, "apgcode").startswith(expected)


def test_serializer_writes_only_canonical_apgcode_and_rule():
    assert dumps(GLIDER.replace(name="Glider", position=(3, 4)), "apgcode") == "xq4_153"
    for rule, prefix in (("B36/S23", "b36s23"), ("LifeHistory", "LifeHistory")):
        assert dumps(GLIDER.replace(rule=rule), "apgcode") == f"{prefix}/xq4_153"
        assert loads(f"{prefix}/xq4_153").rule == rule


def test_serializer_rejects_non_periodic_pattern():
    expected = "no apgcode: pattern does not repeat: population is 0 at generation 1"
    assert get_error_message(dumps, parse_picture("o"), "apgcode") == expected
