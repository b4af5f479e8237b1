"""Ambiguous input yields the intended cells or an error, and is never silently misparsed."""

import pytest
from support import BLOCK, GLIDER, GLIDER_RLE, get_error_message, parse_picture, read_text, run_cli

from lifecodec import Pattern, dumps, loads
from lifecodec.formats.registry import FORMATS

HEADER = "x = 3, y = 3, rule = B3/S23\n"


@pytest.mark.parametrize(
    ("text", "expected_cells"),
    [
        ("#P -3,-2\n**\n#P 5,5\n*", [(-3, -2), (-2, -2), (5, 5)]),
        ("#p-3 -2\n*", [(-3, -2)]),
        (".x.\n..x\nxxx", GLIDER.cells()),
        ("-X-\n--X\nXXX", GLIDER.cells()),
        ("!Name: g\n-O\n--O\nOOO", GLIDER.cells()),
        ("X\n.X", [(0, 0), (1, 1)]),
        (".O\n    ..O\n    OOO", GLIDER.cells()),
        ("....\n" * 40 + ".O..", [(1, 40)]),
        ("." * 5000 + "O\nO", [(5000, 0), (0, 1)]),
        ("2$b2W!", [(1, 2, 23), (2, 2, 23)]),
        ("b2A$A!", [(1, 0), (2, 0), (0, 1)]),
        (HEADER + GLIDER_RLE, GLIDER.cells()),
        ("x = 0, y = 0\n#C twice\n" + GLIDER_RLE, GLIDER.cells()),
        # Incorrect header dimensions, as they occur in published files.
        ("x = 0, y = 0\nbo$2bo$3o", GLIDER.cells()),
        ("x = 9, y = 9\nbo$2bo$3o!", GLIDER.cells()),
        ("x = 2, y = 5\nbo$2bo$3o!", GLIDER.cells()),
        ("x = 3, y = 1, rule = B3/S23\nA.C!", [(0, 0), (2, 0, 3)]),
    ],
)
def test_ambiguous_input_yields_expected_cells(text, expected_cells):
    assert loads(text) == Pattern.from_cells(expected_cells)


@pytest.mark.parametrize(
    "text",
    [
        "!Glider\n.O.\n..O\nOOO\n!Block\nOO\nOO",
        "!Glider\n.O\n..O\nOOO\n\n!Block\nOO\nOO",
        "#N Glider\n.x.\n..x\nxxx\n#N Block\nxx\nxx",
    ],
)
def test_comment_lines_separate_plaintext_patterns(text):
    patterns = read_text(text)
    assert patterns == [GLIDER, BLOCK]
    assert [pattern.name or pattern.comments[0] for pattern in patterns] == ["Glider", "Block"]


@pytest.mark.parametrize(
    ("text", "extension", "expected"),
    [
        ("!Tub\n.O.\nO.O\n.O.\n!Blinker\nOOO", "", "line 5, column 1: a comment between rows"),
        ("!Name: g\n O.\n  O\nOOO", "", "line 3, column 3: the rows are indented unevenly"),
        ("##\n##", ".cells", "line 1, column 1: the pattern is empty, since '#' starts a comment"),
        (".O.\n.X.\n", "", "line 2, column 2: unexpected character 'X'"),
        ("x = 3, y = 3\nbo2bo3o!", "", "line 2, column 1: the header declares 3 x 3, but"),
        ("x = 2, y = 2\n2o2o!", "", "the '$' row separators may be missing"),
        ("x = 3, y = 3\nbo$2bo$", "", "line 2, column 8: the header declares 3 rows"),
        ("x = 5, y = 2\no$3o", "", "have no final '!'"),
        ("x = 3, y = 3\nbo$2bo$3o\nsorry", "", "line 3, column 1: unexpected word in cell data"),
        ("x = 3, y = 3\nbo$2bo$3o\nsorry!", "", "line 3, column 1: unexpected word in cell data"),
        ("x = 3, y = 3\nbo$2bo$3o\nboo", "", "have no final '!'"),
        ("bo$2bo$ " * 9 + "...", "", "the text may be truncated"),
        pytest.param("bo$2bo$ " * 20_000 + "...", "", "may be truncated", id="long"),
        (HEADER + "Bo$2bo$3o!", "", "line 2, column 1: upper-case B and O"),
        ("Ob2o$3o!", "", "line 1, column 1: upper-case B and O"),
        ("o?o!", "", "line 1, column 2: unexpected character '?'"),
        ("3D version=1 size=9\nx=1 y=1 z=1 rule=3D5/6\no!", "", "3D RLE is not supported"),
        ("x=1 y=1 z=2 rule=3D5/6\no/o!", "", "3D RLE is not supported"),
        ("x = 1, y = 1, rule = B36/S23\n" + GLIDER_RLE, "", "two consecutive headers"),
        ("!p1zBZS", ".lpt", "pack-text with a corrupt first 'l'"),
        ("!p1zBZS", "", "not a known pattern format"),
        ("lp1zBZS\n#p1zBZS\nlp1zBZS", "", "line 2, column 1: this comment is pack-text"),
        ("!just a comment", ".sof", "has comments but no pattern"),
        (b"!" + dumps(GLIDER, "pack")[1:], ".lpk", "not a pack file"),
        ("3-12-011 (Glider)\n3. (Blinker)", "", "line 1, column 9: the object has no final"),
        ("done.", "", "line 1, column 1: this line appears to be a word"),
        (
            "3. !It is the smallest in\nlife.",
            ".sof",
            "line 2, column 1: this line appears to continue the comment",
        ),
        (
            "3. !Found in\n1970.\n2-2.",
            ".sof",
            "line 2, column 1: this line appears to continue the comment",
        ),
        ("x3y1/ww !It is very\nsmall", ".nyb", "line 2, column 1: this line has no header"),
    ],
)
def test_ambiguous_input_is_rejected_with_cause(text, extension, expected):
    assert expected in get_error_message(read_text, text, "a" + extension)


def test_word_parses_as_sof_with_explicit_format_or_extension():
    assert loads("done.", "sof").population == 52 + 62
    assert read_text("abc.\n", "a.sof")[0].population == 49 + 51


@pytest.mark.parametrize("format", [name for name, spec in FORMATS.items() if spec.is_single_line])
@pytest.mark.parametrize("corruption", ["truncated", "oops", "not a pattern"])
@pytest.mark.parametrize("line_index", [0, 1500, 3000])
def test_malformed_line_does_not_affect_other_lines(format, corruption, line_index, tmp_path):
    tub = parse_picture(".o.", "o.o", ".o.")
    lines = [dumps(tub, format)] * 3000
    truncated_line = lines[0][: -4 if "hex" in format else -2]
    lines.insert(line_index, truncated_line if corruption == "truncated" else corruption)
    (tmp_path / "list.txt").write_text("\n".join(lines))
    result = run_cli("convert", tmp_path / "list.txt", "-o", tmp_path / "out.rle")
    assert read_text((tmp_path / "out.rle").read_bytes()) == [tub] * 3000
    if format in ("gliderdb", "jsonl") and not line_index and corruption != "truncated":
        assert (result.exit_code, result.stderr) == (0, "")  # these files may have a title
        return
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert f"line {line_index + 1}," in result.stderr


def test_on_error_resumes_after_malformed_lines():
    errors = []
    assert len(read_text("3.\nbad\nworse\n2-2.\n3", on_error=errors.append)) == 2
    assert [error.line for error in errors] == [2, 5]
    assert errors[0].cause.endswith("(the first of 2 consecutive bad lines)")


def test_format_signature_terminates_pattern_body():
    assert "truncated" in get_error_message(loads, "x = 3, y = 3\nbo$2b#MCell 4.00\n#L A\n")
    patterns = read_text("[code]#Life 1.06\n0 0\n#MCell\n#L 2A\n")
    assert [pattern.population for pattern in patterns] == [1, 2]
    assert "line 3" in get_error_message(loads, "[M2]\n#MCell\n?\n")


def test_tab_separates_rule_from_comment():
    pattern = loads("[M2]\n#R B36/S23\tas usual\n")
    assert (pattern.rule, pattern.comments) == ("B36/S23", ("as usual",))
