"""`split`, `stamp`, subpattern search with `find`, and the filter options."""

import json
import shutil

import pytest
from PIL import Image
from support import GUN_RLE, ROOT, run_cli

import lifecodec


@pytest.fixture(autouse=True)
def input_files(tmp_path):
    shutil.copy(ROOT / "examples" / "objects.sof", tmp_path)
    (tmp_path / "sheet.rle").write_text("x = 0, y = 0\n2o4b3o4b2o4bo$2o11b2o!\n" + GUN_RLE)


def test_find_reports_provenance_written_by_split():
    assert run_cli("split", "sheet.rle", "-o", "known.sof").exit_code == 0
    blinker = list(lifecodec.read_all("known.sof"))[1]
    assert (blinker.position, blinker.comments) == ((6, 0), ("Source: sheet.rle:1 at (6, 0)",))
    result = run_cli("find", "xp2_7", "known.sof")
    assert result.stdout == "known.sof:2: from sheet.rle:1 at (6, 0)\n"


def test_count_writes_census_with_names():
    result = run_cli("split", "sheet.rle", "--count", "--names", "objects.sof")
    assert result.stdout.splitlines() == [
        '"apgcode","occurrences","name"',
        '"xs4_33","2","Block"',
        '"UNIDENTIFIED","1",""',
        '"xp2_7","1","Blinker"',
        '"yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03","1",""',
    ]


def test_split_warns_about_unsupported_rule():
    result = run_cli("split", "-", input="x = 9, y = 1, rule = JvN29\nAB5.AB!")
    assert (result.exit_code, "AB5.AB!" in result.stdout) == (0, True)
    assert "not split: cannot run rule JvN29" in result.stderr


def test_find_matches_subpatterns_unless_whole():
    matches = run_cli("find", "xs4_33", "sheet.rle").stdout.splitlines()
    assert matches[1:3] == ["sheet.rle:1: at (13, 0)", "sheet.rle:3: at (34, 2)"]
    json_output = run_cli("find", "xp2_7", "sheet.rle", "--json").stdout
    assert json.loads(json_output)["position"] == [6, 0]
    assert run_cli("find", "xs4_33", "sheet.rle", "--whole").exit_code == 1


def test_find_reports_skipped_patterns(tmp_path):
    nodes = "".join(f"{i + 3} {i} {i} {i} {i}\n" for i in range(1, 31))
    (tmp_path / "huge.mc").write_text("[M2]\n**$**$\n" + nodes)
    result = run_cli("find", "xq4_153", "huge.mc", "b36s23/xq4_153")
    assert result.exit_code == 2
    assert "huge.mc, line 1: not searched" in result.stderr
    assert "skipped 1 pattern in other rules" in result.stderr


def test_stamp_continues_after_non_periodic_pattern():
    result = run_cli("stamp", "objects.sof", "2o!", "-o", "all.rle")
    assert (result.exit_code, "population is 0" in result.stderr) == (1, True)
    assert "Eater 1" in run_cli("split", "all.rle", "--to", "sof", "--kind", "still-life").stdout


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--kind spaceship --population ..9 --sort name", "Glider Lightweight"),
        ("--period 2,5..15 --kind oscillator --sort population", "Blinker Toad Penta Octagon"),
        ("--population 28.. --sort period", "Pulsar Copperhead"),
        ("--population 7 --sort period --sort name", "Eater Loaf"),
    ],
)
@pytest.mark.parametrize("command", ["convert --to sof", "identify", "info", "split --to sof"])
def test_filter_options_select_and_sort_patterns(command, options, names):
    lines = run_cli(*command.split(), "objects.sof", *options.split()).stdout.splitlines()
    assert all(name in line for name, line in zip(names.split(), lines, strict=True))


def test_filtered_entry_is_written_under_its_name(tmp_path):
    run_cli("convert", "objects.sof", "--period", "15", "-o", "out/")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["Pentadecathlon.rle"]
    assert run_cli("convert", "objects.sof", "--period", "x").exit_code == 2


def test_limit_options_are_listed_only_by_help_limits():
    assert "--max-size" not in run_cli("split", "--help").stdout
    assert "--max-size N" in run_cli("split", "--help-limits").stdout


def test_show_animates_gun_for_requested_generation_count(tmp_path):
    assert run_cli("show", GUN_RLE, "--generations", 45, "-o", "gun.gif").exit_code == 0
    with Image.open(tmp_path / "gun.gif") as image:
        assert image.n_frames == 45
    assert "--generations" in run_cli("show", "b2o$2o$bo!", "-o", "none.gif").stderr
    output = run_cli("show", "3o!", "--generations", 2, "--style", "ascii").stdout
    assert output.split() == ["...", ".O.", "OOO", ".O.", "...", ".O.", "(0)", "(1)"]


def test_stamp_adds_to_a_sheet_and_keeps_credits(tmp_path):
    (tmp_path / "new.rle").write_text("#N Bi-block\n#O Ann\n#C Common\nx = 5, y = 2\n2ob2o$2ob2o!")
    assert run_cli("stamp", "new.rle", "-o", "old.rle").stderr == ""
    assert run_cli("stamp", "old.rle", "objects.sof", "-o", "all.rle").exit_code == 0
    run_cli("split", "all.rle", "-o", "known.sof")
    parts = {part.name: part for part in lifecodec.read_all("known.sof")}
    part = parts["Bi-block"]
    assert (len(parts), part.population, part.author, part.comments[0]) == (13, 8, "Ann", "Common")
    assert '"xs4_33","3","Block"' in run_cli("split", "all.rle", "--count").stdout


def test_split_keeps_history_marks_if_the_format_can():
    sheet = "x = 0, y = 0, rule = LifeHistory\nCA6.3A$2A!"
    assert "CA$2A!" in run_cli("split", "-", input=sheet).stdout
    result = run_cli("split", "-", "--to", "sof", input=sheet)
    assert (result.exit_code, "dropped History marks" in result.stderr) == (0, True)
