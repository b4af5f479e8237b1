import pytest
from support import GLIDER, get_error_message, parse_picture, read_populations

from lifecodec import Limits, Pattern, dumps, loads


def test_serializer_writes_metadata_and_rows():
    pattern = parse_picture("o..", "...", ".oo", name="Bits", comments=["a", " b"], rule="B36/S23")
    assert dumps(pattern, "cells") == "!Name: Bits\n!Rule: B36/S23\n!a\n!  b\nO..\n...\n.OO\n"


def test_empty_pattern_round_trips():
    assert loads(dumps(Pattern.from_cells([]), "cells")).population == 0


def test_output_limit_is_checked_before_serializing():
    sparse_pattern = Pattern.from_cells([(0, 0), (10**6 - 2, 10**6 - 1)])
    assert "1,000,000,000,000 bytes" in get_error_message(dumps, sparse_pattern, "cells")
    assert len(dumps(GLIDER, "cells", limits=Limits(output=12))) == 12


@pytest.mark.parametrize(
    "text",
    [
        ".o\n..*\nOOO",
        "\n\n.O\n..O\nOOO\n\n",
        ".O.\n  ..O\n OOO\n",
        "! a\n\n! b\n! c\n.O\n..O\nOOO\n! d\n",
        "#N Glider\n#C a\n.*\n..*\n***\n",
    ],
)
def test_syntax_variants_parse_as_glider(text):
    assert loads(text) == GLIDER


def test_rows_longer_than_parser_batch_are_parsed():
    row = "O" * 700 + "." * 513 + ".O" * 600
    assert loads(f"{row}\n{row[::-1]}\n") == parse_picture(row, row[::-1])


def test_concatenated_files_yield_all_patterns():
    text = b"!Name: a\nOO\nOO\n! b.cells\nOOO\n!Name: c\nO\n"
    assert read_populations(text) == [4, 3, 1]


def test_dblife_run_counts_and_offset_are_parsed():
    pattern = loads('! "main"\n5k100h@!\n2.3O\n\n.2O10.O\n')
    assert pattern == parse_picture("..ooo", "", ".oo..........o").replace(position=(-99, -5))
    assert pattern.comments == ('"main"',)
    assert loads("!\n" + "2O3." * 400 + "\n") == parse_picture("oo..." * 400)


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        (".O.\n.X.\n", None, "line 2, column 2: unexpected character 'X' in a row of cells"),
        ("!Name: a\n.00\n", None, "line 2, column 2: unexpected character '0' in a row of cells"),
        ("O O\nOOO\n", None, "line 1, column 2: unexpected character ' ' in a row of cells"),
        (" O\n  O\nOOO\n", None, "line 2, column 3: the rows are indented unevenly"),
        ("2O\n", "cells", "line 1, column 1: unexpected character '2'"),
        ("1k@!\nO3\n", None, "line 2, column 2: expected '.' or 'O' after a run count"),
        (f"1k@!\n{10**30}O\n", None, "line 2, column 1: count or coordinate exceeds the limit"),
    ],
)
def test_invalid_input_reports_position_and_cause(text, format, expected):
    assert get_error_message(loads, text, format).startswith(expected)
