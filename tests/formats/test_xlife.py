"""Life 1.05, Life 1.06 and Xlife."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GLIDER, get_error_message, patterns, read_text

from lifecodec import Limits, Pattern, dumps, loads

NAMED_GLIDER = GLIDER.replace(name="Glider", position=(-1, -1), rule="B36/S23")


def test_serializers_write_header_metadata_and_cells():
    assert dumps(NAMED_GLIDER, "life105") == (
        "#Life 1.05\n#D Name: Glider\n#R 23/36\n#P -1 -1\n.*\n..*\n***\n"
    )
    assert dumps(NAMED_GLIDER, "life106") == "#Life 1.06\n#R B36/S23\n0 -1\n1 0\n-1 1\n0 1\n1 1\n"


def test_life105_splits_wide_and_sparse_patterns_into_blocks():
    assert max(map(len, dumps(loads("500o!"), "life105").splitlines())) <= 80
    sparse_pattern = Pattern.from_cells([(0, 0), (0, 2), (10**12, 10**12)])
    expected = f"#Life 1.05\n#N\n#P 0 0\n*\n.\n*\n#P {10**12} {10**12}\n*\n"
    assert dumps(sparse_pattern, "life105") == expected


@given(patterns(spread=2**60, with_metadata=False))
def test_coordinates_round_trip_and_life106_size_is_exact(pattern):
    text = dumps(pattern, "life106")
    assert loads(text) == loads(dumps(pattern, "life105")) == pattern
    byte_count = sum(len(f"{x} {y}\n") for x, y, _ in pattern.cells())
    if byte_count > 4 * pattern.population:
        limits = Limits(output=byte_count - 1)
        assert f" {byte_count:,} bytes" in get_error_message(
            dumps, pattern, "life106", limits=limits
        )


@pytest.mark.parametrize("format", ["life105", "life106"])
def test_excessive_population_or_coordinates_are_rejected(format):
    assert "grows with the population" in get_error_message(dumps, loads(f"{10**15}o!"), format)
    assert "2^62" in get_error_message(dumps, GLIDER.replace(position=(2**70, 0)), format)


positions = st.tuples(st.integers(-70, 70), st.integers(-4, 4))
block_rows = st.lists(st.text(".*", min_size=1, max_size=140), max_size=3)


@given(st.lists(positions, max_size=200))
def test_unordered_and_duplicate_coordinates_are_accepted(cells):
    text = "#Life 1.06\n" + "".join(f"{x} {y}\n" for x, y in cells)
    assert loads(text) == Pattern.from_cells(cells)


@given(st.lists(st.tuples(positions, block_rows)))
def test_unordered_and_overlapping_blocks_are_accepted(blocks):
    text, cells = "#Life 1.05\n", []
    for (left, top), rows in blocks:
        text += f"#P {left} {top}\n" + "".join(row + "\n" for row in rows)
        for y, row in enumerate(rows, top):
            cells += [(x, y) for x, cell in enumerate(row, left) if cell == "*"]
    assert loads(text) == Pattern.from_cells(cells)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("#Life 1.05\n#P 1 1\n*\n\n*\n.\n*\n", [(1, 1), (1, 2), (1, 4)]),
        ("#Life 1.05b\n#P\n*\n#P\n.O\n\x1a", [(0, 0), (1, 1)]),
        ("#Life 1.03\n#N\n0 1\n", [(0, 1)]),
        ("#Life 1.06\n+1,\t-2\n", [(1, -2)]),
        ("#P -2 -2\n.*\n", [(-1, -2)]),
        ("#R\n  0 -34\n", [(0, -34)]),
        ("#C old\n#R 10 10\n1 1\n#A\n1 1\n", [(1, 1), (11, 11)]),
        ("3 4\n5 6\n", [(3, 4), (5, 6)]),
    ],
)
def test_dialects_yield_expected_cells(text, cells):
    assert loads(text) == Pattern.from_cells(cells)


def test_hash_comments_yield_metadata():
    pattern = loads("#N Dot\n#O Ann\n#U 23/36\n#Cc\n#Period 1\n#P 0 0\n*\n")
    assert (pattern.name, pattern.author, pattern.rule) == ("Dot", "Ann", "B36/S23")
    assert pattern.comments == ("c", "Period 1")


def test_concatenated_files_yield_all_patterns():
    text = (dumps(NAMED_GLIDER, "life105") + dumps(GLIDER, "life106")).encode()
    assert read_text(text) == [NAMED_GLIDER, GLIDER]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("1 2\n3", "line 3, column 2: expected two coordinates"),
        ("1 2 3", "line 2, column 5: unexpected character '3' after a pair of coordinates"),
        ("1.5 2", "line 2, column 2: unexpected character '.' in a pair of coordinates"),
        ("#P 1\n*", "line 2, column 5: expected two coordinates"),
        (".*x", "line 2, column 3: unexpected character 'x' in a row of cells"),
        ("#I gun 1 2", "line 2, column 1: Xlife's #I includes another pattern"),
        (f"1 {10**30}", "line 2, column 3: count or coordinate exceeds the limit"),
    ],
)
def test_invalid_input_reports_position_and_cause(body, expected):
    assert get_error_message(loads, f"#Life 1.05\n{body}\n").startswith(expected)


@pytest.mark.parametrize("max_coordinate", [40, 3000, 2**60])
def test_large_unordered_coordinate_list_is_parsed(max_coordinate):
    rng = random.Random(max_coordinate)
    bounds = -max_coordinate, max_coordinate
    cells = [(rng.randint(*bounds), rng.randint(*bounds)) for _ in range(3000)]
    assert loads("".join(f"{x} {y}\n" for x, y in cells)) == Pattern.from_cells(cells)
