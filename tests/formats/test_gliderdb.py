"""Glider databases."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    GLIDER,
    GUN,
    LOSSLESS_FORMATS,
    get_error_message,
    get_fields,
    needs_corpus,
    patterns,
    read_corpus_archive,
    read_text,
    read_with_errors,
    write_to_string,
)

from lifecodec import dumps, loads, read, read_all, write
from lifecodec.formats.registry import FORMATS
from lifecodec.rules import normalize_rule

ROWS = [
    "Flake:A. Finder, 2020:B2/S:B2/S:1:0:-1:4:2:b2o$o2bo!",
    "::/2/3:2345678/2345678/3:1:1:0:2:2:BA$BA!",
    ":Ann; Bo (2020):R2,C0,S6-9,B7-8,NM:R2,C0,S0-2,6-10,B7-8,14-24,NM:14/2:-1:1:9:9:2bo$4o!",
    "xq4_153::B3/S23:B38/S238:?:::3:3:bo$2bo$3o!",
]
DATABASE = "".join(f"{row}\n" for row in ROWS)
FIELD_COMMENT = "GliderDB: period 1, moves (0, 0), size 1 x 1"


def test_row_gives_rule_name_author_and_field_comments():
    pattern = loads(ROWS[0])
    assert (pattern.rule, pattern.name, pattern.author) == ("B2/S", "Flake", "A. Finder, 2020")
    assert pattern == loads("x = 4, y = 2, rule = B2/S\nb2o$o2bo!")
    expected = ("GliderDB: period 1, moves (0, -1), size 4 x 2", "Rule range: B2/S to B2/S")
    assert pattern.comments == expected


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "Glider database\n\n{}",
        "name:discoverer:min rule:max rule:period:dx:dy:width:height:RLE\n{}",
        "Found these: enjoy.\n{}Thanks, all of you.\n",
        "Look:[code]{}[/code] so",
        "```\n{}```\n",
    ],
)
@pytest.mark.parametrize("text", [DATABASE, *(f"{row}\n" for row in ROWS)])
def test_rows_round_trip_from_any_surrounding_text(template, text):
    assert write_to_string(read_text(template.format(text)), "gliderdb") == text


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
def test_fields_round_trip_through_every_format(format):
    for row in ROWS:
        if "A$" not in row or FORMATS[format].is_multi_state:
            assert dumps(loads(dumps(loads(row), format)), "gliderdb") == row


@given(st.lists(patterns(3) | patterns(), min_size=1, max_size=3))
def test_all_metadata_round_trips_in_ten_fields(originals):
    originals = [item.replace(comments=(*item.comments, FIELD_COMMENT)) for item in originals]
    text = write_to_string(originals, "gliderdb")
    assert {row.count(":") for row in text.split("\n")[:-1]} == {9}
    actual = [item.replace(comments=item.comments[:-1]) for item in read_text(text)]
    assert list(map(get_fields, actual)) == list(map(get_fields, originals))


@pytest.mark.parametrize(
    "name", ["a:b", "#1", "2. Glider", "lp1zBZS", "x = 1, y = 1", "[code]", "a `b`", "Wow!", "3."]
)
def test_name_resembling_other_syntax_round_trips(name):
    pattern = loads(dumps(GLIDER.replace(name=name, author=name), "gliderdb"))
    assert (pattern, pattern.name, pattern.author) == (GLIDER, name, name)


def test_colons_in_name_and_bounded_grid_are_read():
    pattern = loads("p2: a blinker:Ann:B3/S23:T9,9:B38/S23:T9,9:2:0:0:3:1:3o!")
    assert (pattern.name, pattern.author, pattern.rule) == ("p2: a blinker", "Ann", "B3/S23:T9,9")


def test_serializer_simulates_pattern_without_field_comments():
    assert dumps(GLIDER.flip(), "gliderdb") == "::B3/S23:B3/S23:4:-1:1:3:3:bo$o$3o!"
    assert "cannot write gliderdb" in get_error_message(dumps, GUN, "gliderdb")


def test_fields_of_another_rule_are_recomputed():
    comments = [FIELD_COMMENT, "Rule range: B2/S to B2/S"]
    row = dumps(GLIDER.replace(comments=comments), "gliderdb")
    assert row.startswith("::B3/S23:B3/S23:4:1:1:3:3:")


@pytest.mark.parametrize("title", ["", "Ships\n"])
@pytest.mark.parametrize("index", [0, 2, 4])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("::B2/S:B2/S:1:0:1:4:2:b2o$o2", "column 29: the cells have no final '!'"),
        ("::B2/S:B2/S:1:0:1:4:2:b2o$o?!", "column 28: unexpected character '?'"),
        ("::B2/S:B2/S:1:0:1:4:2:b2o$0bo!", "column 27: a count cannot start with 0"),
        ("::B2/S:B2/S:1:0:1:4:2:b2oSo2bo!", "column 26: unexpected character 'S'"),
        ("::B2/S:1:0:1:4:2:b2o$o2bo!", "column 1: expected a row of 10 fields"),
        (":Ann:B2/S:B2", "column 1: expected a row of 10 fields"),
    ],
)
def test_malformed_row_affects_only_itself(title, index, row, message):
    ships, errors = read_with_errors(title + "\n".join([*ROWS[:index], row, *ROWS[index:]]))
    assert ships == read_text(DATABASE)
    assert len(errors) == 1
    assert errors[0].startswith(f"line {index + 1 + bool(title)}, {message}")


def test_golden_file_yields_expected_cells_and_metadata():
    pattern = read(Path(__file__).parent / "golden" / "gliderdb" / "0.3.0.db.txt")
    expected = read(Path(__file__).parent / "golden" / "0.1.0-rle.rle")
    assert get_fields(pattern.replace(comments=pattern.comments[:-2])) == get_fields(expected)
    assert pattern.comments[-2:] == (
        "GliderDB: period 4/2, moves (0, -1), size 104 x 6",
        "Rule range: B36/S23:T200,200 to B368/S238:T200,200",
    )


def test_output_extension_selects_format(tmp_path):
    write(tmp_path / "a.db.txt", read_text(DATABASE))
    assert (tmp_path / "a.db.txt").read_text() == DATABASE


def test_database_is_read_in_archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.db.txt", "# Ships\n" + DATABASE)
        archive.writestr("b.db.txt", "Ships\n" + ROWS[0])
        archive.writestr("hosts.txt", "1:2:3:4:5:6:7:8:9:10\n")
    file.seek(0)
    assert [ship.name for ship in read_all(file)] == ["Flake", None, None, "xq4_153", "Flake"]


@needs_corpus
def test_corpus_rows_keep_their_fields():
    files = read_corpus_archive("rules.zip")
    databases = [data.decode() for name, data in files.items() if name.endswith(".db.txt")]
    assert len(databases) == 7
    for text in databases:
        rows, ships = [row.split(":") for row in text.splitlines()], read_text(text)
        expected = [(row[0].strip(), row[1].strip(), normalize_rule(row[2])) for row in rows]
        assert [(ship.name or "", ship.author or "", ship.rule) for ship in ships] == expected
        assert [loads(row) for row in text.splitlines()] == ships
        output = write_to_string(read_text(write_to_string(ships, "rle")), "gliderdb")
        assert [row.split(":")[2:9] for row in output.splitlines()] == [row[2:9] for row in rows]
        assert list(map(get_fields, read_text(output))) == list(map(get_fields, ships))
