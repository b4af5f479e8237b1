import pytest
from support import COMPILED, GLIDER, get_error_message, parse_picture, read_text

import lifecodec
from lifecodec import Limits, Pattern, dumps, loads


def build_run_cells(start_x, length, y=0):
    return [(x, y) for x in range(start_x, start_x + length)]


def test_lifewiki_example_round_trips_exactly():
    text = "3-12-0111. (Glider) !This is a glider"
    pattern = loads(text)
    assert pattern == parse_picture("ooo", "o..", ".o.")
    assert (pattern.name, pattern.comments) == ("Glider", ("This is a glider",))
    assert dumps(pattern, "sof") == text
    assert dumps(pattern, "sof-short", bare=True) == "3-1-011."


def test_counted_and_repeated_row_separators_are_equivalent():
    assert (
        loads("3+43.")
        == loads("3----3.")
        == loads("3+1+2-3-.")
        == parse_picture("ooo", *"...", "ooo")
    )


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ([], "."),
        (build_run_cells(0, 78), "~."),
        (build_run_cells(0, 80), "~02."),
        (build_run_cells(0, 156), "~0~."),
        (build_run_cells(0, 78 * 40 + 1), "~0" * 40 + "1."),
        ([(80, 0), (0, 1)], "0~021-1."),
        ([(0, 0), (0, 2)], "1--1."),
        ([(0, 0), (0, 3)], "1+31."),
        ([(0, 0), (0, 78)], "1+~1."),
        ([(0, 0), (0, 158)], "1+~+~--1."),
    ],
)
def test_long_runs_and_gaps_round_trip(cells, text):
    assert dumps(Pattern.from_cells(cells), "sof-short") == text
    assert loads(text) == Pattern.from_cells(cells)


def test_zero_length_run_merges_adjacent_runs():
    assert loads("1011001.") == parse_picture("oo.o")
    assert loads("~00~1.") == Pattern.from_cells(build_run_cells(0, 78) + build_run_cells(156, 1))


@pytest.mark.parametrize("text", ["[code]3.", "[M2].", "```.", "`3.", ">3.", "x=3.", "b."])
def test_counts_resembling_other_syntax_are_detected_as_sof(text):
    assert dumps(loads(text, "sof").bare(), "sof-short")[-1] == "."
    assert loads(text) == loads(text, "sof")
    assert loads(text).population == sum(ord(count) - 48 for count in text[:-1:2])


def test_trailer_yields_name_author_and_comments():
    pattern = loads(r"  3 .  ((13,1)c/31 climber)  ! Author: Me\nC:\temp\\n (x)!")
    assert (pattern.name, pattern.author) == ("(13,1)c/31 climber", "Me")
    assert pattern.comments == (r"C:\temp\n (x)!",)


def test_no_break_spaces_delimit_name_and_are_preserved_inside_fields():
    pattern = loads("3.\u00a0(a\u00a0b)\u00a0!c\u00a0d")
    assert (pattern.name, pattern.comments) == ("a\u00a0b", ("c\u00a0d",))


def test_fields_without_trailer_syntax_are_written_as_comments():
    pattern = GLIDER.replace(
        name="Wow!", rule="b36s23", position=(-1, 2), generation=30, comments="Rule: Life"
    )
    assert dumps(pattern, "sof-short") == (
        r"011-021-3. !Name: Wow!\nRule: B36/S23\nPosition: -1,2\nGeneration: 30\n\\Rule: Life"
    )
    assert loads("3. !Rule: see below").rule == "B3/S23"


def test_comment_only_lines_are_preserved():
    blinker, block = read_text(b"! My list\n3. (a)\n\n2-2. !b\n!The end\n")
    assert (blinker.comments, block.comments) == (("My list",), ("b", "The end"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.\n3. blinker", "line 2, column 4: unexpected text after the pattern"),
        ("3. (é) x !c", "line 1, column 8: unexpected text after the pattern"),
        ("3. (open", "line 1, column 4: the name has no closing ')'"),
        ("011-021-", "line 1, column 9: the object has no final '.'"),
        ("3+.", "line 1, column 2: expected a row count after '+'"),
        ("3*3.", "line 1, column 2: unexpected character '*' in an SOF object"),
    ],
)
def test_invalid_input_reports_position_and_cause(text, expected):
    assert get_error_message(loads, text, "sof").startswith(expected)


def test_row_ambiguous_with_plaintext_requires_extension(tmp_path):
    assert "both sof and cells" in get_error_message(loads, "OO.")
    (tmp_path / "a.sof").write_text("OO.")
    assert lifecodec.read(tmp_path / "a.sof").population == 31


@pytest.mark.parametrize("format", ["sof", "sof-short"])
def test_output_limit_is_checked_before_serializing(format):
    sparse_pattern = Pattern.from_cells([(0, 0), (2**50, 2**50)])
    assert "use nyb or pack" in get_error_message(dumps, sparse_pattern, format)


@pytest.mark.parametrize("format", ["sof", "sof-short"])
def test_output_exactly_at_limit_is_accepted(format):
    pattern = Pattern.from_cells([(0, 0), (7000, 1), (300, 5000), *build_run_cells(0, 400, 5001)])
    text = dumps(pattern, format)
    assert dumps(pattern, format, limits=Limits(output=len(text))) == text
    assert "Limits.output" in get_error_message(
        dumps, pattern, format, limits=Limits(output=len(text) - 1)
    )


@pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")
def test_run_length_beyond_32_bits_round_trips():
    pattern = loads("5000000000o!")
    assert loads(dumps(pattern, "sof")) == pattern


@pytest.mark.parametrize("name", ["\x1a", "a\x1ab", "a)\x1ab"])
@pytest.mark.parametrize("suffix", ["", "\x1a", "\n\x1a"])
def test_ctrl_z_in_name_is_not_treated_as_eof(name, suffix):
    assert lifecodec.loads(f"2-2. ({name}){suffix}").name == name


def test_long_malformed_line_does_not_leak_cells_into_next_pattern():
    errors = []
    data = b"11" * 5000 + b"\n3. (Blinker)\n"
    (blinker,) = read_text(data, format="sof", on_error=errors.append)
    assert len(errors) == 1
    assert list(blinker.cells()) == [(0, 0, 1), (1, 0, 1), (2, 0, 1)]
