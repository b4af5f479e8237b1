"""`install-golly`, and its scripts in the real Golly."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import GLIDER, run_cli

import lifecodec
from lifecodec.rules import LIFE

TORUS = "B3/S23:T20,20"
GLIDER_CELLS = [1, 0, 2, 1, 0, 2, 1, 2, 2, 2]
HISTORY_CELLS = [0, 0, 1, 1, 0, 2, 2, 0, 3]
HISTORY_RLE = "x = 3, y = 1, rule = LifeHistory\nABC!"
GLIDER_SOF = "0111-021-3."


class Case(NamedTuple):
    script: str
    rule: str = LIFE
    cells: list = []  # noqa: RUF012
    clipboard: str = "before"
    dialog_response: str | None = None


class Outcome(NamedTuple):
    message: str
    clipboard: str
    rule: str
    layer_count: int
    cells: list


CASES = {
    "sof": Case("copy", cells=GLIDER_CELLS),
    "nyb": Case("copy", "B36/S23", GLIDER_CELLS, dialog_response=" NYB "),
    "last format": Case("copy", "B36/S23", GLIDER_CELLS),
    "pack-text": Case("copy", "LifeHistory", HISTORY_CELLS, dialog_response="pack-text"),
    "states": Case("copy", "LifeHistory", HISTORY_CELLS, dialog_response="sof"),
    "flattened": Case("copy", "LifeHistory", HISTORY_CELLS, dialog_response="sof --flatten"),
    "from torus": Case("copy", TORUS, [-9, 4, -8, 4], dialog_response="sof"),
    "typo": Case("copy", cells=GLIDER_CELLS, dialog_response="sof >oops"),
    "no selection": Case("copy"),
    "empty layer": Case("paste", clipboard=f"{GLIDER_SOF} (é `x` $(y) \"z') !Rule: B36/S23"),
    "clicked": Case("paste", "LifeHistory", [0, 0, 2], "x = 2, y = 1\n2o!"),
    "live states": Case("paste", cells=[0, 0], clipboard="x = 2, y = 1, rule = LifeHistory\n2A!"),
    "outside": Case("paste", "B3/S23:T24,44", [0, 0], GLIDER_SOF),
    "torus origin": Case("paste", clipboard=f"#CXRLE Pos=0,0\nx = 3, y = 1, rule = {TORUS}\n3o!"),
    "torus center": Case("paste", clipboard=f"x = 3, y = 1, rule = {TORUS}\n3o!"),
    "more states": Case("paste", cells=GLIDER_CELLS, clipboard=HISTORY_RLE),
    "to torus": Case("paste", clipboard=f"#CXRLE Pos=-9,4\nx = 2, y = 1, rule = {TORUS}\n2o!"),
    "malformed": Case("paste", cells=GLIDER_CELLS, clipboard="x = 3, y = 3\nbo$2?bo!"),
    "multiple": Case("paste", clipboard=f"{GLIDER_SOF}\n2-2."),
    "unknown rule": Case("paste", cells=GLIDER_CELLS, clipboard="x = 1, y = 1, rule = Unknown\nC!"),
}
XCLIP_CASE = f"""
run_case("xclip", "paste", "{LIFE}", {{}}, function()
    os.execute("echo {GLIDER_SOF} | xclip -selection clipboard >/dev/null 2>&1")
    g.sleep(200)
end)
"""


def format_lua(value):
    if isinstance(value, list):
        return "{" + ", ".join(map(str, value)) + "}"
    return "nil" if value is None else f"[==[{value}]==]"


@pytest.fixture(scope="module")
def outcomes(x11_environment, tmp_path_factory):
    """The outcome of each case, from one run of Golly."""
    golly_path = shutil.which("golly", path=x11_environment["PATH"])
    if not golly_path:
        pytest.skip("Golly is not installed")
    home = tmp_path_factory.mktemp("home")
    # An interpreter that is not on PATH, and whose path needs every kind of quoting.
    interpreter = home / 'Zoë\'s "new" $HOME \\ python'
    interpreter.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    interpreter.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setattr(sys, "executable", str(interpreter))
        assert run_cli("install-golly").exit_code == 0
    (home / ".golly" / "GollyPrefs").write_text("show_tips=0\n")
    (home / "click.py").write_text("raise SystemExit('a script of the user was imported')")
    lua_arguments = (", ".join(map(format_lua, (name, *case))) for name, case in CASES.items())
    calls = [f"run_case({arguments})\n" for arguments in lua_arguments]
    calls += [XCLIP_CASE] if shutil.which("xclip") else []
    calls.append(f"os.remove({format_lua(interpreter)})\n")
    calls.append(f'run_case("moved", "paste", "{LIFE}", {{}}, "{GLIDER_SOF}")\n')
    script = home / "driver.lua"
    driver = Path(__file__).with_name("golly_driver.lua").read_text()
    script.write_text(driver + "".join(calls) + "os.exit()\n", "utf-8")
    environment = x11_environment | {"HOME": str(home), "TMPDIR": str(home)}
    subprocess.run([golly_path, script], env=environment, check=True, timeout=120)
    rows = [row.split("\0") for row in (home / "results.txt").read_text("utf-8").split("\1")[:-1]]
    return {
        name: Outcome(*text_fields, int(layer_count), list(map(int, cells.split())))
        for name, *text_fields, layer_count, cells in rows
    }


def test_copy_writes_requested_or_last_used_format(outcomes):
    assert outcomes["sof"][:2] == ("Copied 11 characters of sof.", GLIDER_SOF)
    assert outcomes["nyb"].clipboard == lifecodec.dumps(GLIDER.replace(rule="B36/S23"), "nyb")
    assert outcomes["last format"].clipboard == outcomes["nyb"].clipboard


def test_copy_preserves_or_flattens_states(outcomes):
    assert lifecodec.loads(outcomes["pack-text"].clipboard) == lifecodec.loads(HISTORY_RLE)
    assert outcomes["flattened"].clipboard == "111."


def test_copy_and_paste_preserve_position_in_bounded_grid(outcomes):
    pattern = lifecodec.loads(outcomes["from torus"].clipboard)
    assert (pattern.rule, pattern.position) == (TORUS, (-9, 4))
    assert outcomes["to torus"][2:] == (TORUS, 1, [-9, 4, -8, 4])
    assert outcomes["torus origin"].cells == [0, 0, 1, 0, 2, 0]
    assert outcomes["torus center"].cells == [-1, 0, 0, 0, 1, 0]


def test_paste_sets_rule_of_empty_layer(outcomes):
    assert outcomes["empty layer"][2:] == ("B36/S23", 1, GLIDER_CELLS)


def test_paste_inserts_at_clicked_position(outcomes):
    assert outcomes["clicked"][2:] == ("LifeHistory", 1, [0, 0, 2, 10, 20, 1, 11, 20, 1])
    assert outcomes["live states"][2:] == (LIFE, 1, [0, 0, 10, 20, 11, 20])


def test_paste_adds_layer_for_unsupported_states(outcomes):
    assert outcomes["more states"][2:] == ("LifeHistory", 2, HISTORY_CELLS)


@pytest.mark.skipif(not shutil.which("xclip"), reason="xclip is not installed")
def test_paste_reads_xclip_selection(outcomes):
    assert outcomes["xclip"].cells == GLIDER_CELLS


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("states", "lifecodec: the selection, line 2: sof supports two states"),
        ("typo", "Expected sof, nyb or pack-text"),
        ("no selection", "There is no selection"),
        ("malformed", "lifecodec: the clipboard, line 2, column 5"),
        ("outside", "The pattern would cross the edge"),
        ("multiple", "The clipboard must contain 1 pattern, got 2"),
        ("unknown rule", "Golly cannot load a pattern in rule Unknown"),
    ],
)
def test_failure_shows_message_and_leaves_state_unchanged(outcomes, name, message):
    case = CASES[name]
    assert outcomes[name].message.startswith(message)
    assert outcomes[name][1:] == (case.clipboard, case.rule, 1, case.cells)


def test_missing_interpreter_suggests_reinstall(outcomes):
    assert "install-golly --force" in outcomes["moved"].message


def test_install_overwrites_modified_script_only_with_force(tmp_path):
    directory = tmp_path / "new" / "scripts"
    for _ in range(2):
        assert run_cli("install-golly", directory).exit_code == 0
    assert sorted(os.listdir(directory)) == ["lifecodec-copy.lua", "lifecodec-paste.lua"]
    script = directory / "lifecodec-paste.lua"
    expected_bytes = script.read_bytes()
    script.write_text("-- modified")
    assert "--force" in run_cli("install-golly", directory).stderr
    assert script.read_text() == "-- modified"
    assert run_cli("install-golly", directory, "--force").exit_code == 0
    assert script.read_bytes() == expected_bytes
