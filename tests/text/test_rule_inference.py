"""Cells with no rule take the rule that their text states, and never become Life against it."""

import io

import pytest
from support import BLOCK_RLE, GLIDER_RLE, get_error_message, read_text, run_cli

from lifecodec import dumps, loads, read_all
from lifecodec.limits import CHUNK_SIZE

LIFE, SEEDS, HIGHLIFE = "B3/S23", "B2/S", "B36/S23"
SEEDS_RLE = "x = 4, y = 2, rule = B2/S\nb2o$o2bo!\n"
HIGHLIFE_RLE = GLIDER_RLE.replace(LIFE, HIGHLIFE)
LLS_PHASES = "\nOther generations:\nbbb$\nbob$\nobb\n\nobb$\nbob$\nbbo\n"


def read_rules(text, name=None, **options):
    return [pattern.rule for pattern in read_text(text, name, **options)]


@pytest.mark.parametrize("name", [None, "a.rle", "a.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In B2/S this moves: b2o$o2bo!", [SEEDS]),
        ("b2o$o2bo! is a ship in b2s.", [SEEDS]),
        ("b2o$o2bo! B2/S\nbo$2bo$3o! B36/S23", [SEEDS, HIGHLIFE]),
        ("B36/S23, 1, 4, bo$2bo$3o!, Glider", [HIGHLIFE]),
        ("name,rule,rle\nSeed,B2/S,b2o$o2bo!\nGlider,B36/S23,bo$2bo$3o!", [SEEDS, HIGHLIFE]),
        ("| Seed | B2/S | b2o$o2bo! |\n| Glider | 23/36 | bo$2bo$3o! |", [SEEDS, HIGHLIFE]),
        ("gfind b36/s23/o2/l50\nbo$2bo$3o!", [HIGHLIFE]),
        ("#r 23/36\nbo$2bo$3o!\n2o$2o!", [HIGHLIFE] * 2),
        ("A B3-jk4e/S2-i34q ship:\n2o$2o!", ["B3-jk4e/S2-i34q"]),
        ("Rule: B2/S\nb2o$o2bo!\n2o$2o!", [SEEDS] * 2),
        ("rule = B2/S\nb2o$o2bo!", [SEEDS]),
        ("#C a ship in B2/S\nb2o$o2bo!", [SEEDS]),
        ("b2o$o2bo!\nThat one is in Seeds.", [SEEDS]),
        ("Found in HighLife:\n[code]bo$2bo$3o![/code]", [HIGHLIFE]),
        ("Found in HighLife:\n[code].O.\n..O\nOOO[/code]", [HIGHLIFE]),
        ("The rule is 23/36.\n```\n0111-021-3.\n```", [HIGHLIFE]),
        ("In B36/S23, xq4_153 is the same.", [HIGHLIFE]),
        ("In `B36/S23`:\n[code]x = 3, y = 3\nbo$2bo$3o![/code]", [HIGHLIFE]),
        ("<html><p>In <b>B2/S</b>:</p><code>b2o$o2bo!</code></html>", [SEEDS]),
        ("In R2,C2,S6-9,B7-8: [code]3o$3o![/code]", ["R2,C2,S6-9,B7-8"]),
        ("In Brian's Brain:\n[code]BA$BA![/code]", ["/2/3"]),
        ("In 345/2/4:\n[code]CBA$CBA![/code]", ["345/2/4"]),
        ("Rule: MyRule\n[code]CBA$CBA![/code]", ["MyRule"]),
        ("B2/S:\nb2o$o2bo!\n2o$2o!\n\nB36/S23:\nbo$2bo$3o!", [SEEDS, SEEDS, HIGHLIFE]),
        (f"[code]{SEEDS_RLE}[/code]\nand later\n[code]2o$2o![/code]", [SEEDS] * 2),
        (f"{SEEDS_RLE}2o$2o!\n", [SEEDS] * 2),
        (f"{SEEDS_RLE}In Life, this is stable: 2o$2o!\n", [SEEDS, LIFE]),
        (SEEDS_RLE + LLS_PHASES, [SEEDS] * 3),
        (SEEDS_RLE + LLS_PHASES + "Total solver time: 0.3\n", [SEEDS] * 3),
        (SEEDS_RLE + LLS_PHASES + HIGHLIFE_RLE + LLS_PHASES, [SEEDS] * 3 + [HIGHLIFE] * 3),
    ],
)
def test_cells_without_rule_take_stated_rule(text, expected, name, newline):
    assert read_rules(text.replace("\n", newline), name) == expected


def test_unterminated_phases_are_separate_patterns():
    patterns = read_text(SEEDS_RLE + LLS_PHASES + "Done\n")
    assert [pattern.population for pattern in patterns] == [4, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "On 3/4/12 I found bo$2bo$3o! in a soup, as a rule: it can move in a maze.",
        "Glider, 12/25/20, 1/4, bo$2bo$3o!",
        "Posted on ConwayLife, and viewed in LifeViewer:\n[code]bo$2bo$3o![/code]",
        "It moves 1/4 cell in 1/2 of the time, by the rule of thumb:\n[code]bo$2bo$3o![/code]",
        "#C also works in B36/S23\nx = 3, y = 3\nbo$2bo$3o!",
        "!also works in B36/S23\n.O.\n..O\nOOO",
        "0111-021-3. (B36/S23 glider) !rule B2/S",
        "<html><script>rule = B2/S</script><pre>!Rule: B36/S23\nOO</pre><pre>2-2.</pre></html>",
        "In HighLife too: lp1zBZS",
        "xq4_153,3,HighLife glider",
        f"[code]{HIGHLIFE_RLE}[/code][code]0111-021-3.[/code]",
        f"{HIGHLIFE_RLE}x = 3, y = 3\nbo$2bo$3o!",
        f"{HIGHLIFE_RLE}!Name: Glider\n.O.\n..O\nOOO",
        f"{BLOCK_RLE}{BLOCK_RLE.replace(LIFE, 'LifeHistory')}bo$2bo$3o!",
    ],
)
def test_unrelated_text_does_not_change_rule(text):
    assert read_rules(text)[-1] == LIFE


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Is it B2/S or B36/S23?\n[code]2o$2o![/code]", 2),
        ("In B2/S or B36/S23: 2o$2o!", 1),
        (f"{SEEDS_RLE}{HIGHLIFE_RLE}2o$2o!", 5),
        ("2o$2o!\nThat was B2/S.\n3o$o!\nThat was B36/S23.", 1),
    ],
)
def test_ambiguous_rule_is_error_unless_rule_is_specified(text, line):
    message = get_error_message(read_text, text)
    assert f"line {line}, column 1: these cells have no rule" in message
    assert "B2/S and B36/S23" in message
    errors = []
    assert LIFE not in read_rules(text, on_error=errors.append)
    assert errors
    assert read_rules(text, rule="B3/S12")[-1] == "B3/S12"


@pytest.mark.parametrize("row_count", range(CHUNK_SIZE // 7 - 12, CHUNK_SIZE // 7 + 2))
def test_rule_is_found_across_chunk_boundary(row_count):
    assert set(read_rules("Rule: B2/S\n" + "2o$2o!\n" * row_count * 3)) == {SEEDS}


def test_rule_is_found_above_body_longer_than_chunk():
    assert read_rules("#C B2/S\n" + "2o$\n" * CHUNK_SIZE + "o!") == [SEEDS]


@pytest.mark.parametrize("format", ["sof", "cells", "apgcode", "life106", "nyb"])
def test_rule_option_applies_to_format_without_rule(format):
    text = dumps(loads(BLOCK_RLE), format).replace("rb3s23", "")
    assert loads(text, rule="HighLife").rule == HIGHLIFE
    assert loads(text).rule == LIFE


def test_rule_option_does_not_replace_stated_rule():
    text = f"{GLIDER_RLE}x = 2, y = 2\n2o$2o!\n{SEEDS_RLE}"
    assert read_rules(text, rule=HIGHLIFE) == [LIFE, HIGHLIFE, SEEDS]


def test_cells_are_centered_in_specified_bounded_grid_if_necessary():
    assert loads("10o$o!", rule="B3/S23:T10,10").position == (-5, -1)


def test_flatten_of_cells_without_rule_requires_rule():
    result = run_cli("convert", "-", "--flatten", "--to", "sof", input=".A$2BC$3A!")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--rule" in result.stderr
    result = run_cli("convert", "-", "--flatten", "--rule", "LifeHistory", input=".A$2BC$3A!")
    assert result.stdout == GLIDER_RLE


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Планер"), ("shift_jis", "グライダー"), ("utf-16-le", "é")]
)
def test_encoding_option_decodes_names(encoding, name, tmp_path):
    text = f"#N {name}\n{GLIDER_RLE}"
    (tmp_path / "a.rle").write_bytes(text.encode(encoding))
    (tmp_path / "b.lpk").write_bytes(dumps(loads(text), "pack"))
    assert [pattern.name for pattern in read_all(tmp_path, encoding=encoding)] == [name] * 2
    assert loads(text.encode(encoding), encoding=encoding).name == name
    assert loads(f"{name}: 2o$2o!\n".encode(encoding), encoding=encoding).population == 4
    assert next(read_all(io.StringIO(text), encoding=encoding)).name == name
    result = run_cli("convert", tmp_path / "a.rle", text, "--encoding", encoding)
    assert result.stdout == text * 2


def test_invalid_encoding_is_error():
    assert "got 'klingon'" in get_error_message(loads, b"o!", encoding="klingon")
    message = get_error_message(loads, b"#N a\n#O b\xe9\no!", encoding="utf-8")
    assert "line 2, column 5: byte 0xe9 is not valid in encoding utf-8" in message
