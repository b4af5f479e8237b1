"""Small saved or pasted inputs in every format, with their expected results."""

import json

import pytest
from support import run_cli

import lifecodec
from lifecodec.errors import UnknownFormatError

HEADER = "x = 3, y = 3, rule = B3/S23"
BODY = "bo$2bo$3o!"


def parse_rows(*rows, origin=(0, 0)):
    """Return the (x, y, state) cells of `rows`, where `A` is state 1, `B` state 2, and so on."""
    return {
        (x, y, ord(cell) - ord("A") + 1)
        for y, row in enumerate(rows, origin[1])
        for x, cell in enumerate(row, origin[0])
        if cell != "."
    }


GLIDER_CELLS = parse_rows(".A.", "..A", "AAA")
NYB_EXAMPLE_CELLS = parse_rows(".AA", "A.A", "..A")  # from the post that defines nybble RLE
BLINKER_PAIR_CELLS = parse_rows("AAA", "", "", "", "AAA")

# format -> [(input, expected cells, optional non-default fields)]
VALID_CASES = {
    "nyb": [
        ("x3y3rb3s23/b12$o111$b21", NYB_EXAMPLE_CELLS),
        ("x3y3rb3s23/b12c111b21", NYB_EXAMPLE_CELLS),
        ("x3y3rb3s23/B12C111B21", NYB_EXAMPLE_CELLS),
        ("x3y3rb3s23/sSwRGyE", NYB_EXAMPLE_CELLS),
        ("x3y3rb3s23/sSwRGyE=", NYB_EXAMPLE_CELLS),
        ("x3y3rb3s23/sSwR\nGyE", NYB_EXAMPLE_CELLS),
        ("x17y1rb3s23/ca217", parse_rows("A" * 17)),
        ("x8y1rb3s23/bd42", parse_rows("..AA" * 2)),
        ("x20y1rb3s23/bd4e214", parse_rows(".AAAA" * 4)),
        ("x56y1rb3s23/bd4a214", parse_rows(("." * 14 + "A" * 14) * 2)),
        ("x56y1rb3s23/bd4a14", parse_rows(("." * 14 + "A" * 14) * 2)),
        ("x3y5rb3s23/c3f13c3", BLINKER_PAIR_CELLS),
        ("x3y5rb3s23/w/E8M", BLINKER_PAIR_CELLS),
        ("x3y1rb3s23/ww", parse_rows("AAA")),
        ("x3y1rb36s23/c3", parse_rows("AAA"), {"rule": "B36/S23"}),
    ],
    "sof": [
        ("3-12-0111. (Glider) !This is a glider", parse_rows("AAA", "A", ".A"), {"name": "Glider"}),
        ("011-021-3. (Glider)", GLIDER_CELLS, {"name": "Glider"}),
        ("3+43.", BLINKER_PAIR_CELLS),
        ("3----3.", BLINKER_PAIR_CELLS),
        ("~02.", parse_rows("A" * 80)),
        ("x.", parse_rows("A" * 72)),
        ("3. ((2,1)c/6 part) !a (b)", parse_rows("AAA"), {"name": "(2,1)c/6 part"}),
    ],
    "rle": [
        (f"\ufeff{HEADER}\n{BODY}", GLIDER_CELLS),
        (f"  {HEADER}\n  {BODY}", GLIDER_CELLS),
        (f"{HEADER} {BODY}", GLIDER_CELLS),
        (BODY, GLIDER_CELLS),
        ("x=3,y=3,rule=b3/s23\nbob$2bo$3o!", GLIDER_CELLS),
        (f"X = 3, Y = 3, Rule = B3/S23\n{BODY}", GLIDER_CELLS),
        (f"{HEADER}\nbo$2bo$3o", GLIDER_CELLS),
        (f"x = 1, y = 1\n{BODY}", GLIDER_CELLS),
        (f"{HEADER}\rbo$2bo$\r3o!\r", GLIDER_CELLS),
        (f"{HEADER}\n{BODY}\n[[ ZOOM 4 ]]", GLIDER_CELLS),
        (
            f"x\u00a0=\u00a03,\u00a0y\u00a0=\u00a03,\u00a0rule\u00a0=\u00a0B3/S23\n{BODY}",
            GLIDER_CELLS,
        ),
        (f"[code]{HEADER}\n{BODY}\n[/code]", GLIDER_CELLS),
        (f"```\n{HEADER}\n{BODY}\n```", GLIDER_CELLS),
        ("x = 1, y = 4\no3$o!", parse_rows("A", "", "", "A")),
        ("x = 14, y = 1\no1\n2bo!", {(0, 0, 1), (13, 0, 1)}),
        ("o4294967297bo!", {(0, 0, 1), (2**32 + 2, 0, 1)}),
        ("#r 23/36\nx = 1, y = 1\no!", parse_rows("A"), {"rule": "B36/S23"}),
        ("#P 5 -5\nx = 2, y = 1\n2o!", parse_rows("AA", origin=(5, -5))),
        ("#CXRLE Pos=-1,-1 Gen=4\nx = 2, y = 1\n2o!", parse_rows("AA", origin=(-1, -1))),
        (
            "x = 3, y = 1, rule = /2/49\nXpApX!",
            {(0, 0, 24), (1, 0, 25), (2, 0, 48)},
            {"rule": "/2/49"},
        ),
        (
            "x = 4, y = 4, rule = B3/S23:T8,8\n$b2o!",
            parse_rows("AA", origin=(-1, -1)),
            {"rule": "B3/S23:T8,8"},
        ),
    ],
    "cells": [
        ("!Name: t\n.*\n\n**\n", parse_rows(".A", "", "AA"), {"name": "t"}),
        ("OO.\nOO.\n", parse_rows("AA", "AA")),
        (".O.\n..O\nOOO\n", GLIDER_CELLS),
    ],
    "life105": [
        (
            "#Life 1.05\n#N\n#P -1 -1\n.*\n..*\n***\n",
            parse_rows(".A", "..A", "AAA", origin=(-1, -1)),
        )
    ],
    "life106": [("#Life 1.06\n11 -7\n 10 -7\n", parse_rows("AA", origin=(10, -7)))],
    "mc": [("[M2]\n*$\n4 0 0 0 1\n", parse_rows("A", origin=(0, 1)))],
    "apgcode": [("xq4_153", parse_rows("AAA", "..A", ".A"))],
}

# (input, expected substring of the error message)
INVALID_CASES = [
    ("x3y3rb3s23/b12c1", "the header declares 3 x 3, but the body is 3 x 2"),
    ("x3y1rb3s23/ww\nBob", "the header declares 3 x 1"),
    ("x17y1rb3s23/ca21", "ends inside"),
    ("x1y1rb3s23/cd9d9d9d9d9d9d9d9d9d9d9d9d9d91", "exceeds Limits.runs"),
    ("3. blinker", "unexpected text after the pattern"),
    ("011-021-", "no final '.'"),
    ("x = 3, y = 1\no?o!", "unexpected character '?'"),
    (f"{HEADER}\nbo$2b", "the header declares 3 rows"),
    ("Here is my new gun.\nHave a look!\n", "not a known pattern format"),
    ("", "the input is empty"),
]


@pytest.mark.parametrize(
    ("format", "case"), [(format, case) for format, cases in VALID_CASES.items() for case in cases]
)
def test_valid_input_yields_expected_cells_and_format(format, case):
    text, expected, *fields = case
    pattern = lifecodec.loads(text)
    assert set(pattern.cells()) == expected
    defaults = {"name": None, "rule": "B3/S23"}
    assert {field: getattr(pattern, field) for field in defaults} == defaults | dict(*fields)
    result = run_cli("info", "-", "--json", input=text.encode())
    assert json.loads(result.stdout)["format"] == format


@pytest.mark.parametrize(("text", "expected"), INVALID_CASES)
def test_invalid_input_raises_error_with_position(text, expected):
    with pytest.raises(lifecodec.Error) as exception_info:
        lifecodec.loads(text)
    assert expected in exception_info.value.cause
    assert exception_info.value.line
    assert exception_info.value.column
    is_unknown_format = "known" in expected or "empty" in expected
    assert isinstance(exception_info.value, UnknownFormatError) == is_unknown_format
