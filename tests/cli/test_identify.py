import csv
import json

from support import GLIDER_RLE, GUN_RLE, run_cli

INPUT_SOF = b"2-2. (Block)\n3. !Rule: B36/S23\n3-12-0111. (\x1b[2J)\n1.\n"


def test_identify_prints_one_line_per_pattern():
    result = run_cli("identify", "-", input=INPUT_SOF)
    assert result.exit_code == 0
    assert [line.partition(":")[2] for line in result.stdout.splitlines()] == [
        "1: Block: still life, xs4_33 (population 4, symmetry D8)",
        "2: oscillator in B36/S23, period 2, xp2_7 (least population 3, heat 4, symmetry D4_+)",
        r"3: \x1b[2J: spaceship, period 4, c/4 diagonal, moves (-1, -1), xq4_153 "
        "(least population 5, heat 4, symmetry C1)",
        "4: unidentified: pattern does not repeat: population is 0 at generation 1",
    ]


def test_json_output_has_every_field(tmp_path):
    (path := tmp_path / "glider.rle").write_text(GLIDER_RLE)
    assert json.loads(run_cli("identify", path, "--json").stdout) == {
        "file": str(path),
        "line": 1,
        "name": None,
        "author": None,
        "rule": "B3/S23",
        "kind": "spaceship",
        "period": 4,
        "displacement": [1, 1],
        "speed": "c/4 diagonal",
        "apgcode": "xq4_153",
        "reason": None,
        "least_population": 5,
        "heat": 4,
        "symmetry": "C1",
    }


def test_simulation_limit_options_are_enforced():
    def run_identify(*options):
        return run_cli("identify", "-", *options, input=b"b2o$2o$bo!").stdout

    assert "within 3 generations" in run_identify("--max-generations", 3)
    assert "exceeds max_size=4 " in run_identify("--max-size", 4)
    assert "exceeds max_growth=5 " in run_identify("--max-growth", 5)
    assert "within 3 generations" in run_identify("--max-generations", 3, "--max-runs", 9)


def test_long_apgcode_is_truncated_except_in_json():
    blocks_rle = b"x = 0, y = 0\n2o300000b2o$2o300000b2o!"
    assert "characters; --json gives" in run_cli("identify", "-", input=blocks_rle).stdout
    fields = json.loads(run_cli("identify", "-", "--json", input=blocks_rle).stdout)
    assert fields["apgcode"].endswith("33")


def test_missing_input_exits_with_status_1(tmp_path):
    assert run_cli("identify", tmp_path / "absent.rle").exit_code == 1


def test_convert_canonical_normalizes_phase_and_orientation():
    result = run_cli("convert", "-", "--canonical", "--to", "sof", input="#N Glider\n" + GLIDER_RLE)
    assert result.stdout == "3-12-0111. (Glider)\n"


def test_identify_reports_gun_period_and_object_count():
    assert run_cli("identify", "-", input=GUN_RLE).stdout == "<input>:1: gun, period 30\n"
    assert "(2 separate objects, " in run_cli("identify", "--full", "2ob2o$2ob2o!").stdout
    assert (
        ": 2 separate objects, and as a"
        in run_cli("identify", "--full", "bo9b2o$o10b2o$3o!").stdout
    )


def test_csv_escapes_formulas_and_quotes():
    lines = b'3-12-0111. (=1+2)\n2-2. (a, "b")\n'
    rows = list(csv.DictReader(run_cli("identify", "-", "--csv", input=lines).stdout.splitlines()))
    assert [(row["name"], row["dx"], row["apgcode"]) for row in rows] == [
        ("'=1+2", "-1", "xq4_153"),
        ('a, "b"', "0", "xs4_33"),
    ]
