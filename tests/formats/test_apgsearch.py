"""apgsearch's logs and hauls, the rule of a list, and the columns of a census."""

import pytest
from support import get_error_message, read_text, read_with_errors, write_to_string

from lifecodec import loads

SHORT_LOG = "@RULE b2s\n@SYMMETRY C1\n\n@CENSUS TABLE\nxq1_69 9\n\n@SAMPLE_SOUPIDS\nxq1_69 1 4\n"
LOG = """\
@VERSION v5.0
@ROOT k_abc
@RULE b3s23
@SYMMETRY C1
@NUM_SOUPS 100

@CENSUS TABLE
xs4_33 70
yl144_1_16_af 2
xp2_7 30
zz_LINEAR 1

@SAMPLE_SOUPIDS
xs4_33 0 1 2
yl144_1_16_af 7 9
"""


def get_census_rows(patterns):
    return write_to_string(patterns, "census").replace('"', "").splitlines()[1:]


@pytest.mark.parametrize("format", [None, "census"])
def test_log_is_census_in_its_rule(format):
    ship = loads(SHORT_LOG, format)
    assert ship.rule == "B2/S"
    assert ship.comments == ("@SYMMETRY C1", "Occurrences: 9", "Sample soups: 1 4")


def test_log_keeps_header_labels_and_samples():
    block, blinker = read_text(LOG + "\n@TOP 100\nk_abc7 50\n")
    assert block.comments == (
        *("@VERSION v5.0", "@ROOT k_abc", "@SYMMETRY C1", "@NUM_SOUPS 100"),
        *("Occurrences: 70", "Sample soups: 0 1 2"),
    )
    assert blinker.comments == (
        "Occurrences of yl144_1_16_af, which holds no cells: 2",
        "Sample soups of yl144_1_16_af: 7 9",
        "Occurrences: 30",
        "Occurrences of zz_LINEAR, which holds no cells: 1",
        *("@TOP 100", "k_abc7 50"),
    )


@pytest.mark.parametrize("log", [LOG.replace("b3s23", "b36s23"), SHORT_LOG])
@pytest.mark.parametrize(
    "template", ["My haul\n\n{}", "See:\n[code]{}[/code]", "Here it is:\n{}\nAny thoughts on it?\n"]
)
def test_log_is_read_in_surrounding_text(log, template):
    actual, expected = read_text(template.format(log)), read_text(log)
    assert (actual, get_census_rows(actual)) == (expected, get_census_rows(expected))


def test_rule_line_of_log_is_not_rule_definition():
    ship = loads(f"See [code]{SHORT_LOG.replace('b2s', 'Flip')}[/code]")
    assert (ship.rule, ship.rule_definition) == ("Flip", None)


def test_joined_logs_keep_their_rules_and_labels():
    text = LOG + LOG.replace("b3s23", "b36s23") + SHORT_LOG + LOG
    expected = [
        *("xs4_33,140", "b36s23/xs4_33,70", "xp2_7,60", "b36s23/xp2_7,30", "b2s/xq1_69,9"),
        *("yl144_1_16_af,4", "b36s23/yl144_1_16_af,2", "zz_LINEAR,2", "b36s23/zz_LINEAR,1"),
    ]
    assert get_census_rows(read_text(text)) == expected
    assert get_census_rows(read_text("\n".join(expected))) == expected


def test_long_log_spans_input_chunks():
    rows = [f"xs2_1{'0' * index}1" for index in range(900)]
    table, samples = ("".join(f"{row} {number}\n" for row in rows) for number in (5, 6))
    objects = read_text(f"@RULE b2s\n@CENSUS TABLE\n{table}\n@SAMPLE_SOUPIDS\n{samples}" * 2)
    assert len(objects) == 1800
    expected = {("B2/S", "Occurrences: 5", "Sample soups: 6")}
    assert {(item.rule, *item.comments) for item in objects} == expected


@pytest.mark.parametrize("row", ["xs9_33 4", "xs4_33 n/a", "s4_33 4"])
def test_bad_row_of_log_affects_only_itself(row):
    objects, errors = read_with_errors(LOG.replace("xp2_7 30", f"{row}\nxp2_7 30"))
    assert (objects, len(errors)) == (read_text(LOG), 1)
    assert errors[0].startswith("line 10, ")


@pytest.mark.parametrize(
    "line", ["# Rule: B2/S", "#rule = b2s", "! Rule B2/S", "#C Rule: Seeds", "#R B2/S", "@RULE b2s"]
)
def test_list_takes_rule_of_leading_line(line):
    objects = read_text(f"{line}\nxq1_69\nxq1_69 Ship\nxq1_69 (Ship)\nb36s23/xs4_33\nxq1_69,2\n")
    assert [item.rule for item in objects] == ["B2/S", "B2/S", "B2/S", "B36/S23", "B2/S"]


def test_joined_lists_keep_their_rules():
    text = "xs4_33\n# Rule: B2/S\nxq1_69\n# rule of thumb\nxq1_69\n# Rule: Mine\nxs4_33\n"
    assert [item.rule for item in read_text(text)] == ["B3/S23", "B2/S", "B2/S", "Mine"]


@pytest.mark.parametrize(
    ("text", "name", "comments"),
    [
        ("2 xp2_7 3 blinker", None, ("2 3 blinker",)),
        ("2,xp2_7,3,blinker", None, ("2,3,blinker",)),
        ("blinker\txp2_7\t3", None, ("blinker\t3",)),
        ("blinker xp2_7 3", None, ("blinker 3",)),
        ("xp2_7 3 blinker", None, ("3 blinker",)),
        ("xs4_33;xp2_7;0;3,-4", None, ("0;3,-4",)),
        ("xp2_7;5;3,-4", None, ("Occurrences: 5", "3,-4")),
        ("xp2_7,5,2,n/a", None, ("Occurrences: 5", "2", "n/a")),
        ("rank,apgcode,count,name\n2,xp2_7,5,101", "101", ("rank: 2", "Occurrences: 5")),
        ("apgcode,period,Anzahl\nxp2_7,2,5", None, ("period: 2", "Occurrences: 5")),
        ("apgcode,kind,name\nxp2_7,oscillator,", None, ("kind: oscillator",)),
    ],
)
def test_other_columns_are_kept_without_inventing_name_or_count(text, name, comments):
    blinker = read_text(text)[-1]
    assert (blinker.population, blinker.name, blinker.comments) == (3, name, comments)


@pytest.mark.parametrize("text", ["b2s xq1_69 3", "b2s,xq1_69,3", "1 xq1_69 B2/S"])
def test_rule_column_is_applied(text):
    assert loads(text).rule == "B2/S"


@pytest.mark.parametrize("heading", ["", "apgcode,occurrences\n"])
@pytest.mark.parametrize("count", ["n/a", "#DIV/0!", "#N/A", "#VALUE!", "NaN", "-3", "1.5", "###"])
@pytest.mark.parametrize("code", ["xp2_7", "ov_p46"])
def test_invalid_count_is_error_for_its_row(heading, count, code):
    objects, errors = read_with_errors(f"{heading}xs4_33,4\n{code},{count}\nxq4_153,2\n")
    assert (get_census_rows(objects), len(errors)) == (["xs4_33,4", "xq4_153,2"], 1)
    assert errors[0].endswith(f"the count must be a non-negative integer, got {count!r}")


def test_text_in_count_column_is_error():
    assert "line 2, column 8: the count" in get_error_message(loads, "apgcode,count\nxs4_33,many")


@pytest.mark.parametrize("title", ["Census of C1\n\n", "sep=,\n", "Object,Totals\n"])
@pytest.mark.parametrize(
    "table",
    [
        '" apgcode ","count","name"\n"xs4_33","9","101"\n"ov_p46","3",""\n"xp2_7","2",""\n',
        "rank,apgcode,count\n1,xs4_33,9\n2,ov_p46,3\n3,xp2_7,2\n",
        "ov_p46 3\nxs4_33 9\nxp2_7 2\nzz_LINEAR 1\n",
    ],
)
def test_title_does_not_change_census(title, table):
    rows = get_census_rows(read_text(title + table))
    assert rows == get_census_rows(read_text(table))
    assert rows[1].startswith("ov_p46,3")
