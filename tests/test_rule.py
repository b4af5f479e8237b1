"""Rule parsing, normalization and embedded rule definitions."""

import pytest
from support import (
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    get_fields,
    needs_bgolly,
    read_text,
    run_bgolly,
)

from lifecodec import Pattern, dumps, identify, loads, rules
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.rules.aliases import RULE_ALIASES

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"
EQUIVALENT_RULES = {
    "B3/S23": [
        "b3s23",
        "S23/B3",
        "23/3",
        "Life",
        "",
        "b3/s32",
        "s23b3",
        " B3/23 ",
        "23/3/2",
        "B3aceijknqry/S2ekacin3",
        "B3/S23:T0,0",
        "Conway's Life",
        '"B3/S23"',
        "B3 / S23",
    ],
    "B36/S23": ["HighLife", "highlife", "High Life", "36/S23", "23/B36"],
    "B2/S": ["/2", "b2s", "B2", "Seeds"],
    "B2a/S": ["B2a", "B2a2/S"],
    "B2-a/S12": ["b2-as12", "B2ceikn/S12", "12/2-a", "12_2-a", "B2-a2/S12"],
    "B23/S": ["B2-3/S", "B22a3/S"],
    "B3/S2-ei3": ["Conway--"],
    "B2-ac/S23": ["B2-a2-c/S23"],
    "B4aceijkn/S": ["b4-wyzqrts"],
    "B2/S34H": ["b2s34h", "34/2H"],
    "B2o/S2m34H": ["b2os2m34h"],
    "B3/S23:T30,20": ["life:t30,20", "23/3:T30, 20", "B3/S23:T30+0,20"],
    "B3/S23:T20,20": ["B3/S23:T20"],
    "B3/S23:K20,30*": ["B3/S23:K20,30"],
    "/2/3": ["B2/S/3", "B2/S/C3", "B2/S/G3", "g3b2s", "Brian's Brain"],
    "23/2/3": ["g3b2s23"],
    BOSCO: [BOSCO.replace("C0", "C2"), BOSCO.lower(), "r5b34t45s34t58", "5,34,45,34,58"],
    "R2,C2,S0,6-9,B7-8": ["R2,C0,S6-8,9,0,B7,8,NM", "r2b0000c0s0001e0z"],
    "MAPARYXfhZofugWaH7oaIDogA": ["MAPARYXfhZofugWaH7oaIDogA=="],
}


@pytest.mark.parametrize(("expected", "variants"), EQUIVALENT_RULES.items())
def test_equivalent_rules_normalize_to_same_string(expected, variants):
    assert {rules.normalize_rule(variant) for variant in [expected, *variants]} == {expected}
    assert rules.normalize_rule(rules.compact_rule(expected)) == expected


@pytest.mark.parametrize(
    "rule_strings",
    [
        (BOSCO, "R5,C0,M0,S33..57,B34..45,NM", "R5,C2,S33-57,B34-45"),
        ("LifeHistory", "B3/S23History"),
        ("Wolfram 30", "W30"),
    ],
)
def test_equivalent_rules_in_different_notations_compare_equal(rule_strings):
    assert len({GLIDER.replace(rule=text) for text in rule_strings}) == 1
    assert [GLIDER.replace(rule=text).rule for text in rule_strings] == list(rule_strings)


@pytest.mark.parametrize(
    "text", ["345/2/4", "MAPab/cD", "LifeHistory", "B1a/S", "Bob", "Sand", "Life-"]
)
def test_canonical_and_unknown_rules_are_unchanged(text):
    assert rules.normalize_rule(text) == rules.compact_rule(text) == text


def test_aliases_map_to_canonical_rules():
    assert all(rules.parse_rule(text).canonical_string == text for text in RULE_ALIASES.values())
    assert all(rules.parse_rule(text).is_known for text in RULE_ALIASES.values())


def test_alias_is_not_resolved_when_max_state_is_too_high():
    assert loads("x = 1, y = 1, rule = Replicator\nE!").rule == "Replicator"


def test_parse_rule_extracts_grid_dimensions():
    suffixes = "", ":T0,0", ":S9", ":K4*,5", ":T4+1,0"
    grids = [rules.parse_rule(f"B3/S23{suffix}").grid for suffix in suffixes]
    assert [grid and grid[1:3] for grid in grids] == [None, None, (9, 9), (4, 5), (4, 0)]


@needs_bgolly
@pytest.mark.parametrize(
    ("text", "algorithm"),
    [
        ("B2-a2-c/S23", "QuickLife"),
        ("b3/s23:t20", "QuickLife"),
        ("B3/S23:K20", "QuickLife"),
        ("B3/S23:S20", "QuickLife"),
        ("B2/S/3", "Generations"),
    ],
)
def test_normalize_rule_matches_golly(text, algorithm):
    golly_output = run_bgolly(f"x = 1, y = 1, rule = {text}\no!", ".rle", "-a", algorithm).decode()
    assert f"rule = {rules.normalize_rule(text)}\n" in golly_output


@pytest.mark.parametrize(
    "text",
    [
        "x = 3, y = 1, skip = 10, rule = B36/S23\n3o!",
        "rule = B36/S23, x = 3, y = 1\n3o!",
        "y = 1, x = 3, rule = B36/S23, skip = 10 3o!",
        "x = 3, y = 1, rule = B36/S23 (HighLife)\n3o!",
        "x = 3, y = 1, rule = HighLife (B36/S23) 3o!",
        "x = 3, y = 1, rule = B36/S23 HighLife\n3o!",
        "x = 3, y = 1, rule = B36/S23, 3o!",
        "#rB36/S23\nx = 3, y = 1\n3o!",
        "#Life 1.05\n#R23/36\n#P 0 0\n***",
        "[M2]\n#RB36/S23\n***$\n4 0 0 0 1",
        "#R B36/S23 (HighLife)\nx = 3, y = 1\n3o!",
        "!Rule: HighLife\nOOO",
    ],
)
def test_rule_is_parsed_from_header_variants(text):
    pattern = loads(text)
    assert (pattern.rule, pattern.population) == ("B36/S23", 3)
    assert dumps(pattern, "rle").endswith("\n3o!\n")


def test_comment_starting_with_r_is_not_parsed_as_rule():
    pattern = loads(f"#Random soup\n#README\n{GLIDER_RLE}")
    assert (pattern.rule, pattern.comments) == ("B3/S23", ("Random soup", "README"))


@pytest.mark.parametrize("name", ["Wolfram 30", "Life 34", "Gems 2 3"])
@pytest.mark.parametrize("separator", ["\n", " "])
def test_rule_name_with_numeric_suffix_round_trips(name, separator):
    pattern = loads(f"x = 1, y = 1, rule = {name}{separator}o!")
    assert (pattern.rule, pattern.population) == (name, 1)
    assert loads(dumps(pattern, "rle")) == pattern


@pytest.mark.parametrize("text", ["HighLife", "36/S23", "B2a", "B3/S23:T0,0"])
def test_identify_accepts_non_canonical_rules(text):
    assert "cannot run" not in (identify(loads(f"x = 3, y = 1, rule = {text}\n3o!")).reason or "")


def test_flatten_rejects_generations_map_rule():
    pattern = loads("x = 3, y = 1, rule = MAPARYXfhZofugWaH7oaIDogA/3\nABA!")
    assert "cannot flatten" in get_error_message(pattern.flatten)


@pytest.mark.parametrize(("path", "expected"), [("g3b2s23", "23/2/3"), ("r5b34t45s34t58", BOSCO)])
def test_catagolue_url_rule_is_normalized(path, expected):
    assert loads(f"https://catagolue.hatsya.com/object/xp2_7/{path}").rule == expected


EXAMPLE_RLE = "x = 3, y = 1, rule = Seeds\n3A!"
DEFINITION = f"@RULE Seeds\nFor example:\n\n{EXAMPLE_RLE}\n\n@TABLE\n# note\n  0,1"
RULE_PATTERN = Pattern.from_cells(
    [(0, 0), (1, 1)], "Seeds", rule_definition=DEFINITION, comments="c"
)


def test_rule_definition_is_bound_to_rule():
    assert (RULE_PATTERN.rule, RULE_PATTERN.comments) == ("Seeds", ("c",))
    assert RULE_PATTERN.bare() == RULE_PATTERN
    assert RULE_PATTERN.replace(rule_definition=DEFINITION + ",2") != RULE_PATTERN
    assert RULE_PATTERN.replace(comments=()).rule_definition == DEFINITION
    assert RULE_PATTERN.replace(rule="Life").comments == ("c", *DEFINITION.split("\n"))
    assert "cannot run rule Seeds: @RULE definition" in identify(RULE_PATTERN).reason
    message = get_error_message(GLIDER.replace, rule="Mine", rule_definition=DEFINITION)
    assert "start with '@RULE Mine'" in message


@pytest.mark.parametrize(
    "name", [name for name in WRITABLE_FORMATS if not FORMATS[name].is_periodic_only]
)
@pytest.mark.parametrize("bare", [False, True])
def test_rule_definition_round_trips_in_every_format(name, bare):
    result = loads(dumps(RULE_PATTERN, name, bare=bare))
    assert result == RULE_PATTERN
    assert result.comments == (() if bare or FORMATS[name].is_bare else ("c",))


def test_rle_inside_rule_definition_is_not_parsed_as_pattern():
    text = dumps(RULE_PATTERN, "rle")
    assert text.endswith(f"!\n{DEFINITION}\n\n")
    expected = list(map(get_fields, [RULE_PATTERN, GLIDER, RULE_PATTERN]))
    assert list(map(get_fields, read_text(text + GLIDER_RLE + text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{DEFINITION}\n\nx = 2, y = 2, rule = Seeds\nA$.A!",
        f"Code: Select all\nx = 2, y = 2, rule = Seeds\nA$.A!\n{DEFINITION}\n\nNice, no?",
        f"[code]x = 2, y = 2, rule = Seeds\nA$.A!\n{DEFINITION}[/code]",
    ],
)
def test_rule_definition_is_extracted_from_pasted_text(text):
    assert loads(text) == RULE_PATTERN
