import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import pytest
from support import (
    COMMAND,
    COMPILED,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    parse_picture,
    posix_only,
    run_cli,
    spawn_cli,
)

import lifecodec
from lifecodec.cli import COMMAND_LOADERS, scheduling

HISTORY_RLE = "x = 3, y = 1, rule = LifeHistory\nABC!\n"


@pytest.fixture(autouse=True)
def input_files(working_directory):
    Path("glider.rle").write_text(GLIDER_RLE)
    Path("two.sof").write_text("3. (Blinker)\n2-2. (Block)\n")
    Path("bad.rle").write_text(GLIDER_RLE + "x = 1, y = 1\no?")


def list_files(directory="."):
    paths = Path(directory).rglob("*")
    return sorted(path.relative_to(directory).as_posix() for path in paths if path.is_file())


def test_convert_defaults_to_rle_on_stdout():
    assert run_cli("convert", "-", input="0111-021-3.").stdout == GLIDER_RLE
    assert run_cli("convert", "glider.rle", "--to", "nyb-hex").stdout == "x3y3rb3s23/b11b21c3\n"
    assert run_cli("convert", "-", "--from", "sof", input="OO.").stdout.endswith("31o!\n")


def test_multiple_inputs_are_written_as_one_collection():
    assert run_cli("convert", "glider.rle", "two.sof", "-o", "all.sof").exit_code == 0
    assert Path("all.sof").read_text() == "0111-021-3. (glider)\n3. (Blinker)\n2-2. (Block)\n"


def test_convert_expands_globs():
    Path("t[1].sof").write_text("1.")
    assert run_cli("convert", "t*.sof", "--to", "sof", "--bare").stdout == "1.\n3.\n2-2.\n"
    assert run_cli("convert", "t[1].s?f", "--to", "sof").stdout == "1.\n"
    assert "*.mc: " in run_cli("convert", "*.mc").stderr


def test_single_pattern_format_rejects_multiple_patterns():
    result = run_cli("convert", "two.sof", "--to", "nyb-bin")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "nyb-bin stores one pattern" in result.stderr


def test_overwriting_requires_force():
    result = run_cli("convert", "glider.rle", "-o", "two.sof")
    assert result.stderr == "lifecodec: two.sof: the file exists; --force replaces it\n"
    assert (result.exit_code, Path("two.sof").read_text()[:2]) == (1, "3.")
    assert run_cli("convert", "two.sof", "glider.rle", "-o", "two.sof", "--force").exit_code == 0
    assert len(list(lifecodec.read_all("two.sof"))) == 3


def test_convert_continues_after_invalid_input():
    result = run_cli("convert", "bad.rle", "absent.rle", "glider.rle", "-o", "all.sof")
    assert result.exit_code == 1
    assert result.stderr == (
        "lifecodec: bad.rle, line 4, column 2: unexpected character '?' in cell data\n"
        "lifecodec: absent.rle: No such file or directory\n"
    )
    assert Path("all.sof").read_text() == "0111-021-3.\n0111-021-3. (glider)\n"


def test_failed_conversion_leaves_files_unchanged():
    Path("long.rle").write_text(GLIDER_RLE * 5000 + "x = 1, y = 1\no?")
    expected_contents = {name: Path(name).read_text() for name in list_files()}
    assert run_cli("convert", "long.rle", "-o", "two.sof", "--force").exit_code == 1
    assert run_cli("convert", "absent.rle", "-o", "out.rle").exit_code == 1
    assert run_cli("convert", "bad.rle", "-o", "two.sof", "--force").exit_code == 1
    assert run_cli("convert", "bad.rle", "glider.rle", "-o", "bad.rle", "--force").exit_code == 1
    assert {name: Path(name).read_text() for name in list_files()} == expected_contents


def test_two_state_format_requires_flatten_for_multi_state_pattern():
    assert "--flatten" in run_cli("convert", "-", "--to", "sof", input=HISTORY_RLE).stderr
    assert run_cli("convert", "-", "--to", "sof", "--flatten", input=HISTORY_RLE).stdout == "111.\n"


def test_resource_limit_options_are_enforced():
    assert "Limits.runs=2 " in run_cli("convert", "glider.rle", "--max-runs", 2).stderr
    assert "Limits.output=9 " in run_cli("convert", "glider.rle", "--max-output", 9).stderr


def test_directory_output_preserves_paths_and_deduplicates_names():
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name in ("a/g.rle", "a/G.txt", "../../up.rle", "/root.rle", "C:\\w\\con.rle"):
            archive.writestr(name, GLIDER_RLE)
        archive.writestr("a/list.sof", "3. (c/4 ship?)\n3. (..)\n3. (x)\n3. (X)\n3.\n")
        archive.writestr("readme.txt", "Hello")
    result = run_cli("convert", "in.zip", "--to", "sof", "-o", "out/")
    assert (result.exit_code, result.stderr) == (0, "lifecodec: skipped 1 file with no pattern\n")
    assert list_files("out") == [
        "C_/w/con_.sof",
        "a/G-2.sof",
        "a/X-2.sof",
        "a/c_4 ship_.sof",
        "a/g.sof",
        "a/list.sof",
        "a/pattern.sof",
        "a/x.sof",
        "root.sof",
        "up.sof",
    ]
    assert run_cli("convert", "in.zip", "--to", "sof", "-o", "out/").exit_code == 1


def test_in_place_directory_conversion_preserves_every_input():
    os.mkdir("in")
    Path("in/a.nyb").write_text("x3y1/c3")
    Path("in/a.rle").write_text(GLIDER_RLE)
    assert run_cli("convert", "in", "-o", "in", "--force").exit_code == 0
    patterns = [lifecodec.read(f"in/{stem}.rle") for stem in ("a", "a-2")]
    assert patterns == [GLIDER, parse_picture("ooo")]


@posix_only
def test_directory_output_rejects_symlink_to_outside():
    for directory in ("in/sub", "out", "outside"):
        os.makedirs(directory)
    Path("in/sub/g.rle").write_text(GLIDER_RLE)
    os.symlink("../outside", "out/sub")
    assert "resolves outside" in run_cli("convert", "in", "-o", "out").stderr
    assert list_files("outside") == []


def test_process_pool_output_matches_serial_output(monkeypatch):
    os.mkdir("in")
    for length in range(1, 60):
        Path(f"in/{length:02}.rle").write_text(f"x = 0, y = 0\n{length}o{'!?'[length == 40]}")
    serial_result = run_cli("convert", "in", "--to", "nyb")
    monkeypatch.setattr(scheduling, "_POOL_STARTUP_SECONDS", 0)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    parallel_result = run_cli("convert", "in", "--to", "nyb")
    assert "lifecodec.cli.process_pool" in sys.modules
    assert parallel_result.stdout == serial_result.stdout
    assert parallel_result.stderr == serial_result.stderr
    assert (serial_result.stdout.count("\n"), serial_result.stderr.count("40.rle")) == (58, 1)


def test_info_prints_escaped_text_and_json():
    Path("odd.sof").write_text("3. (\x1b[2Jé)", encoding="utf-8")
    assert run_cli("info", "odd.sof").stdout == (
        "odd.sof:1: \\x1b[2Jé: sof, rule B3/S23, 3 x 1 at (0, 0), population 3\n"
    )
    rows = [json.loads(line) for line in run_cli("info", "two.sof", "--json").stdout.splitlines()]
    summaries = [(row["name"], row["line"], row["population"]) for row in rows]
    assert summaries == [("Blinker", 1, 3), ("Block", 2, 4)]


def test_info_sizes_match_bare_output():
    sizes = json.loads(run_cli("info", "glider.rle", "--json", "--sizes").stdout)["sizes"]
    assert sizes == {name: len(lifecodec.dumps(GLIDER, name, bare=True)) for name in sizes}
    sizes = json.loads(run_cli("info", "-", "--json", "--sizes", input=HISTORY_RLE).stdout)["sizes"]
    assert (sizes["rle"], sizes["sof"]) == (len(HISTORY_RLE), None)


@pytest.mark.parametrize("command", ["", *COMMAND_LOADERS])
def test_help_ends_with_example(command):
    assert run_cli(*command.split(), "--help").stdout.splitlines()[-1].startswith("    lifecodec ")


def test_version_reports_build_mode():
    expected_mode = b"(compiled)" if COMPILED else b"(interpreted)"
    assert spawn_cli("--version").stdout.split()[-1] == expected_mode


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports need Python 3.15")
def test_convert_does_not_import_unused_libraries_or_commands():
    result = spawn_cli("convert", "glider.rle", env=ENVIRONMENT | {"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert {"click", "lifecodec.cli.converter"} <= modules
    assert not modules & {"numpy", "PIL", "xopen", "tqdm", "ftfy", "multiprocessing"}
    assert not modules & {"pyperclip", "lifecodec.life", "lifecodec.cli.info", "lifecodec.cli.show"}


@posix_only
def test_write_error_leaves_no_output_file():
    resource = pytest.importorskip("resource")
    limit_file_size = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    initial_files = list_files()
    options = {"input": b"3.\n" * 999, "preexec_fn": limit_file_size}
    result = spawn_cli("convert", "-", "-o", "out.rle", **options)
    assert (result.returncode, result.stderr) == (1, b"lifecodec: out.rle: File too large\n")
    assert list_files() == initial_files


@posix_only
def test_broken_pipe_prints_no_error():
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    result = spawn_cli("convert", "glider.rle", stdout=write_fd)
    os.close(write_fd)
    assert (result.returncode, result.stderr) == (1, b"")


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_termination_signal_leaves_no_output_file(signal_name):
    initial_files = list_files()
    with subprocess.Popen(
        [*COMMAND, "convert", "-", "-o", "out.rle"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=ENVIRONMENT,
        preexec_fn=lambda: signal.signal(getattr(signal, signal_name), signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"3.\n" * 1000)
        process.stdin.flush()
        while list_files() == initial_files and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, signal_name))
        assert (process.stderr.read(), process.wait()) == (b"lifecodec: interrupted\n", 130)
    assert list_files() == initial_files


@posix_only
def test_terminal_output_has_progress_bar_and_escaped_controls():
    termios = pytest.importorskip("termios")
    master_fd, slave_fd = os.openpty()
    termios.tcsetwinsize(slave_fd, (24, 80))
    with subprocess.Popen(
        [*COMMAND, "convert", "-"],
        stdin=subprocess.PIPE,
        stdout=slave_fd,
        stderr=slave_fd,
        env=ENVIRONMENT,
    ) as process:
        process.stdin.write(b"3. (a\x1b]0;title)\n")
        process.stdin.flush()
        output = os.read(master_fd, 4096)
        process.stdin.close()
    os.close(slave_fd)
    while b"3o!" not in output:
        output += os.read(master_fd, 4096)
    os.close(master_fd)
    assert b"B/s" in output
    assert b"#N a\\x1b]0;title" in output
