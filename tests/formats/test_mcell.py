import pytest
from support import get_error_message, get_fields, needs_bgolly, read_with_errors, run_bgolly

from lifecodec import dumps, loads

HISTORICAL_LIFE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"


def load_mcell(*lines):
    return loads("\n".join(["#MCell 4.20", *lines]))


def test_multiline_body_with_state_prefixes_is_parsed():
    pattern = load_mcell(
        "#GAME Generations", "#RULE /2/256", "#L X2a", "#D a note", "#L A$1", "#L 0.jO"
    )
    assert list(pattern.cells()) == [(0, 0, 24), (1, 0, 25), (2, 0, 25), (10, 1, 255)]
    assert pattern.comments == ("a note",)


def test_board_becomes_bounded_grid_with_centered_pattern():
    pattern = load_mcell("#GAME Life", "#RULE 23/3", "#BOARD 20x10", "#WRAP 1", "#L 3A$A")
    assert (pattern.rule, pattern.position) == ("B3/S23:T20,10", (-1, -1))
    assert load_mcell("#BOARD 20x10", "#WRAP 0", "#L A").rule == "B3/S23:P20,10"


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (["#GAME Life", "#RULE 125/36"], "B36/S125"),
        (["#GAME Generations", "#RULE 345/2/4"], "345/2/4"),
        (["#GAME Larger than Life", "#RULE R2,C0,M1,S3..5,B4..6,NM"], "R2,C0,M1,S3..5,B4..6,NM"),
        (["#GAME Vote for Life", "#RULE 46789"], "B4678/S35678"),
        (["#GAME Rules table", "#RULE 1,0,", "#RULE 2", "#GOLLY WireWorld"], "WireWorld"),
        (["#GAME Rules table", "#RULE 1,0,", "#RULE 2"], "MCell-RulesTable-1,0,2"),
        (["#GAME Special rules", "#RULE 23/3"], "MCell-SpecialRules-23/3"),
        (["#GAME Generations"], "MCell-Generations"),
    ],
)
def test_game_and_rule_lines_map_to_rule_string(lines, rule):
    pattern = load_mcell(*lines, "#L A")
    assert pattern.rule == rule
    assert get_fields(loads(dumps(pattern, "rle"))) == get_fields(pattern)


def test_unsupported_settings_become_comments():
    pattern = load_mcell("#SPEED 20", "#DIV #SYSTEM,act=1", "#D Author: Ann", "#L A")
    assert (pattern.comments, pattern.author) == (("SPEED 20", "DIV #SYSTEM,act=1"), "Ann")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("#L 2Ao", "line 3, column 6: unexpected character 'o' in cell data"),
        ("#L 2b3A", "line 3, column 5: unexpected character 'b' in cell data"),
        ("#L jP", "line 3, column 4: state must be at most 255, got 256"),
        ("#L A12", "line 3, column 7: cell data ends with count 12"),
        ("3A$", "line 3, column 1: expected an MCell keyword"),
        ("#BOARD big", "line 3, column 1: expected a board size"),
    ],
)
def test_invalid_input_reports_position_and_cause(line, expected):
    assert get_error_message(load_mcell, "#L A", line).startswith(expected)


@needs_bgolly
@pytest.mark.parametrize(
    "lines",
    [
        ["#BOARD 5x5", "#WRAP 0", "#L AAAA"],
        ["#BOARD 6x7", "#WRAP 1", "#L AAA$A"],
        ["#BOARD 200x200", "#L 4$7.A.A$5.A"],
        ["#GAME Life", "#RULE 23/3", "#L AB$CD"],
        ["#GAME Rules table", "#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1", "#L 3A"],
        ["#GAME Rules table", f"#RULE {HISTORICAL_LIFE}", "#L AB"],
        ["#GAME Rules table", f"#RULE {HISTORICAL_LIFE},0,4", "#L ABCEH"],
    ],
)
def test_parser_matches_golly(lines):
    pattern = load_mcell(*lines)
    algorithm = "RuleLoader" if "History" in pattern.rule else "HashLife"
    options = "-a", algorithm, "-s", "/usr/share/golly/Rules/"
    for text in ("\n".join(["#MCell 4.20", *lines]), dumps(pattern, "rle")):
        assert loads(run_bgolly(text, ".txt", *options, output_extension=".mc")) == pattern


@pytest.mark.parametrize("template", ["{}", "Here is one:\n{}\nNice, no?\n"])
def test_wrapped_comment_is_comment_text(template):
    text = "#MCell 4.20\n#D Found by\nAnn in\n1999.\n#D More\ntext\n#L 3A\n"
    pattern = loads(template.format(text))
    assert pattern.comments == ("Found by", "Ann in", "1999.", "More", "text")
    assert pattern.population == 3


def test_long_description_may_wrap():
    assert len(load_mcell(*["#D a", "b"] * 300, "#L A").comments) == 600


def test_wrapped_comment_after_body_is_comment_text():
    assert load_mcell("#L 3A", "#D Found by", "Ann").comments == ("Found by", "Ann")


def test_cells_without_keyword_are_not_comment_text():
    assert "line 3, column 1" in get_error_message(load_mcell, "#D a", ".A$2.A$", "#L 3A")


@pytest.mark.parametrize(
    "lines", ["#L 2Ao\n#L A\n", "#BOARD big\n#D #MCell\n#L A\n", "?\n", "#L 2A$", "#D Cut he"]
)
def test_bad_file_among_concatenated_files_affects_only_itself(lines):
    good_file = "#MCell 4.20\n#GAME Life\n#L 3A\n"
    actual, errors = read_with_errors(f"{good_file}#MCell 4.20\n{lines}{good_file}")
    assert ([pattern.population for pattern in actual], len(errors)) == ([3, 3], 1)
