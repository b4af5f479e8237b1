"""The filters of `select`, and of the commands."""

import json

import pytest
from support import BLOCK, GLIDER, OBJECTS, ROOT, get_error_message, run_cli

from lifecodec import dedupe, dumps, loads, select, write

PATTERNS = {
    "glider": GLIDER.replace(name="Glider", author="Richard K. Guy"),
    "lwss": loads("xq4_6frc").replace(name="LWSS", author="John Conway"),
    "mwss": loads("xq4_27dee6").replace(name="MWSS", comments=["Also credited to: Nicolás"]),
    "brain": loads("x = 2, y = 2, rule = /2/3\nBA$BA!"),
    "knight": loads("x = 5, y = 5, rule = R2,C2,S2,4,6,8-9,11,13,15,B6,8,12\n3bo$5o3$2bo!"),
    "block": BLOCK.replace(rule="LifeHistory", comments=["Also named: Cube"]),
}


def select_keys(**filters):
    keys = {pattern: key for key, pattern in PATTERNS.items()}
    return " ".join(keys[pattern] for pattern in select(PATTERNS.values(), **filters))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"speed": "c/4"}, "glider"),
        ({"speed": "2c/4"}, "lwss mwss"),
        ({"speed": "C/2 Orthogonal"}, "lwss mwss"),
        ({"speed": "c/2d"}, ""),
        ({"speed": "(-1, 1)c/4"}, "glider"),
        ({"speed": ["c", "diagonal"]}, "glider brain"),
        ({"speed": "oblique"}, "knight"),
        ({"speed": "(2,1)c/12"}, "knight"),
        ({"speed": "2c/12"}, ""),
        ({"name": "wss"}, "lwss mwss"),
        ({"name": "cube"}, "block"),
        ({"author": ["guy", "NICOLAS"]}, "glider mwss"),
        ({"in_rule": "Life"}, "glider lwss mwss block"),
        ({"in_rule": "R1,C2,S2-3,B3", "kind": "still life"}, "block"),
        ({"in_rule": "LifeHistory"}, "block"),
        ({"in_rule": "Brian's Brain"}, "brain"),
        ({"smallest_per": "speed"}, "glider lwss brain knight"),
        ({"smallest_per": "period", "in_rule": "Life", "sort": "period"}, "block glider"),
        ({"smallest_per": "period", "speed": "c/2"}, "lwss"),
    ],
)
def test_select_filters(filters, expected):
    assert select_keys(**filters) == expected


@pytest.mark.parametrize("speed", ["", "fast", "c/0", "0c/5", "(0,0)c/5", "c/5 oblique", "2/5"])
def test_invalid_speed_is_rejected(speed):
    assert repr(speed) in get_error_message(select, [], speed=speed)
    assert run_cli("info", "xs4_33", "--speed", speed).exit_code == 2


@pytest.mark.parametrize("command", ["convert", "info", "identify", "split", "dedupe", "stamp"])
def test_each_command_has_filters(command, tmp_path):
    write(path := tmp_path / "ships.rle", [PATTERNS[key] for key in ("mwss", "lwss", "glider")])
    result = run_cli(command, path, "--speed", "c/2", "--smallest-per", "speed", "--name", "wss")
    assert result.exit_code == 0
    assert [name in result.stdout for name in ("MWSS", "LWSS", "Glider")] == [False, True, False]


def test_only_smallest_pattern_reaches_output_format(tmp_path):
    write(path := tmp_path / "all.rle", [BLOCK, PATTERNS["brain"], BLOCK.replace(name="Copy")])
    result = run_cli("convert", path, "--smallest-per", "period", "--to", "sof")
    assert (result.exit_code, result.stdout) == (0, "2-2.\n")


def test_name_filter_matches_file_of_unnamed_pattern(tmp_path):
    write(tmp_path / "block.rle", BLOCK)
    write(tmp_path / "glider.rle", GLIDER)
    assert loads(run_cli("convert", tmp_path, "--name", "glid").stdout) == GLIDER


def test_filters_use_limits_and_report_undecided_patterns():
    pentadecathlon, undecided = OBJECTS["Pentadecathlon"], []
    options = {"kind": "oscillator", "on_undecided": lambda *item: undecided.append(item)}
    assert list(select([pentadecathlon, BLOCK, loads("o!")], max_generations=10, **options)) == []
    assert [pattern for pattern, _ in undecided] == [pentadecathlon]
    text = dumps(pentadecathlon, "rle")
    result = run_cli(
        "identify", "-", "--kind", "oscillator", "--max-generations", 10, input=text * 5
    )
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.count("within 10 generations") == 3
    assert "2 more patterns" in result.stderr
    assert not run_cli("identify", ROOT / "examples/objects.sof", "--period", 2).stderr


def test_find_cites_source_of_kept_copy():
    copies = [BLOCK.replace(comments=[f"Source: {name}.rle:1"]) for name in "ab"]
    result = run_cli("find", "xs4_33", "-", "--json", input=dumps(dedupe(copies)[0], "sof"))
    assert json.loads(result.stdout)["source"] == "a.rle:1"


def test_file_name_is_last_choice_for_name(tmp_path):
    copies = [BLOCK.replace(name="block.rle"), BLOCK.replace(name="Block")]
    (merged,) = dedupe(copies)
    assert (merged.name, merged.comments) == ("Block", ("Also named: block.rle",))
    write(f"{tmp_path}/api/", copies[0], "sof")
    run_cli("convert", "-", "--to", "sof", "-o", f"{tmp_path}/cli/", input=dumps(copies[0], "rle"))
    assert [path.name for path in tmp_path.glob("*/*")] == ["block.sof"] * 2
