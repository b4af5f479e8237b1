"""5S lists, the Life Lexicon and censuses."""

import pytest
from support import (
    BLOCK,
    GLIDER,
    OBJECTS,
    get_error_message,
    needs_corpus,
    read_corpus_archive,
    read_text,
    run_cli,
    write_to_string,
)

from lifecodec import dedupe, dumps, identify, loads

SSS_TEXT = """\
5, B3/S23, 1, 1, 4, bo$2bo$3o!, Glider, found by Guy, in 1969
4, /2/3, 1, 0, 1, BA$BA!
9, R2,C2,S4,6,8,B3,5,7,NZ, 3, 0, 7, 2o$2b2o!
99, B3/S23, 31, 0, 240, https://example.org/huge.rle, Huge
5, B0236/S2345, 2, 0, 2, 3o$2o!, , Name: a, b
7, B3/S23, 9, 9, 9, https://example.org/last.rle
"""


@pytest.mark.parametrize("intermediate_format", ["sss", "rle", "pack-text"])
def test_sss_fields_round_trip_in_any_rule(intermediate_format):
    ships = read_text(SSS_TEXT)
    assert [ship.name for ship in ships] == ["Glider", None, None, "a, b"]
    assert ships[2].rule == "R2,C2,S4,6,8,B3,5,7,NZ"
    text = write_to_string(ships, intermediate_format)
    assert write_to_string(read_text(text), "sss") == SSS_TEXT


def test_sss_serializer_measures_and_normalizes_spaceship():
    spaceship = OBJECTS["Lightweight spaceship"].bare()
    for generation in range(4):
        for orientation in spaceship.advance(generation).orientations():
            row = dumps(orientation, "sss", bare=True)
            assert row.startswith("9, B3/S23, 2, 0, 4, ")
            assert (loads(row).population, identify(loads(row)).displacement) == (9, (2, 0))
    assert "does not repeat" in get_error_message(dumps, loads("2o!"), "sss")


def test_malformed_sss_rows_are_repaired_or_rejected():
    assert loads("5, B3/S23, 1, 1, 4,xbo$2bo$3o!") == GLIDER
    assert "column 21: unexpected character 'x'" in get_error_message(
        loads, "6, B3/S23, 1, 1, 4, xbo$2bo$3o!"
    )
    assert "may be truncated" in get_error_message(
        read_text, "5, B3/S23, 1, 1, 4, bo$2bo$", "a.sss"
    )
    assert "line 2, column 1: expected a row" in get_error_message(
        read_text, SSS_TEXT.replace("4, /2/3", "/2/3")
    )


LEXICON = ":ash: Junk.\n\n:block: (p1)  A {still life},\n  small.\n\t**\n\t**\n  Or:\n\t....a**\n"
LEXICON_HTML = (
    "<html>\n<title>Life Lexicon (B)</title>\n<p><a name=b>:</a><b>block</b> (p1)  A &amp;\n"
    '<pre><a href="lexpatt:">\nOO$\nOO$\n</a></pre>\n<hr>\nIndex</html>'
)


@pytest.mark.parametrize("preface", ["", "LIFE LEXICON\n  Release 1\n\n"])
def test_lexicon_text_yields_named_patterns(preface):
    block, blinker = read_text(preface + LEXICON)
    assert (block, block.name, blinker.name, blinker.population) == (BLOCK, "block", "block", 3)
    assert block.comments == ("(p1)  A {still life},", "small.", "Or:")


def test_lexicon_html_yields_named_pattern():
    pattern = loads(LEXICON_HTML)
    assert (pattern, pattern.name, pattern.comments) == (BLOCK, "block", ("(p1)  A &",))


CENSUS_CSV = '"apgcode","occurrences"\n"xs4_33","10"\n"ov_p46","3"\n"b36s23/xp2_7","2"\n'


def test_census_round_trips():
    assert write_to_string(read_text(CENSUS_CSV), "census") == CENSUS_CSV


def test_census_serializer_counts_objects_and_escapes_names():
    text = write_to_string([GLIDER, BLOCK.replace(name="=cmd"), GLIDER.flip()], "census")
    assert text.splitlines()[1:] == ['"xq4_153","2",""', '"xs4_33","1","\'=cmd"']
    assert [pattern.name for pattern in read_text(text)] == [None, "=cmd"]


def test_dedupe_sums_occurrence_counts(tmp_path):
    block, *_ = dedupe([*read_text(CENSUS_CSV), *read_text('xs4_33,"1,000"\nxs4_33,2E+3'), BLOCK])
    assert block.comments == ("Occurrences: 3011",)
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(CENSUS_CSV)
    run_cli("dedupe", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "sum.csv")
    expected = CENSUS_CSV.replace('"10"', '"20"').replace('"3"', '"6"').replace('"2"', '"4"')
    assert (tmp_path / "sum.csv").read_text() == expected


def test_file_stem_names_only_single_pattern_files(tmp_path):
    (tmp_path / "list.sof").write_text("3.\n2-2.\n")
    (tmp_path / "lone.sof").write_text("3.\n")
    assert run_cli("convert", tmp_path, "--to", "sof").stdout == "3.\n2-2.\n3. (lone)\n"


@needs_corpus
def test_corpus_lexicon_loads_and_sss_lists_round_trip():
    files = read_corpus_archive("lists.zip")
    lexicon_patterns = read_text(files.pop("lexicon.txt"))
    assert len(lexicon_patterns) > 700 and all(pattern.name for pattern in lexicon_patterns)
    for name, data in files.items():
        expected_rows = [line.split(", ")[:4] for line in data.decode().splitlines()]
        output_lines = write_to_string(read_text(data), "sss").splitlines()
        assert [line.split(", ")[:4] for line in output_lines] == expected_rows, name


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_census_columns_are_accepted_in_any_order(separator):
    rows = ['name,"occurrences",apgcode', '"A; b",12,xs4_33', ",3,ov_p46", ",2,xp2_7"]
    patterns = read_text("\n".join(rows).replace(",", separator))
    assert write_to_string(patterns, "census").splitlines()[1:] == [
        '"xs4_33","12","A; b"',
        '"ov_p46","3",""',
        '"xp2_7","2",""',
    ]
