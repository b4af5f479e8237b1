"""The command line never destroys an input, drops metadata silently or prints a traceback."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pyperclip
import pytest
from support import (
    COMMAND,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    posix_only,
    run_cli,
    run_interpreted,
    spawn_cli,
)

import lifecodec
from lifecodec.cli.terminal import is_terminal

COMMENTED_RLE = "#N Glider\n#C small\n" + GLIDER_RLE


@pytest.fixture(autouse=True)
def input_file(working_directory):
    Path("a.rle").write_text(COMMENTED_RLE)


def test_stdin_file_is_not_overwritten_after_failure():
    Path("a.rle").write_text(text := COMMENTED_RLE + "x = 1, y = 1, rule = /2/3\nB!\n")
    with open("a.rle") as file:
        result = spawn_cli("convert", "-", "--to", "sof", "-o", "a.rle", "--force", stdin=file)
    assert (result.returncode, Path("a.rle").read_text()) == (1, text)
    assert b"not overwritten" in result.stderr


@pytest.mark.parametrize("name", ["a.csv", "x.yaml", "x.md.gz", "x.HTML"])
def test_non_pattern_extension_requires_explicit_format(name):
    for command in ("convert", "dedupe"):
        result = run_cli(command, "a.rle", "-o", name)
        assert (result.exit_code, os.listdir()) == (1, ["a.rle"])
        assert "is not a pattern file extension" in result.stderr
    assert run_cli("convert", "a.rle", "-o", name, "--to", "sof").exit_code == 0
    assert run_cli("convert", "a.rle", "-o", "x.txt").exit_code == 0


@pytest.mark.parametrize("format", ["apgcode", "life106"])
@pytest.mark.parametrize("command", ["convert", "dedupe"])
def test_dropping_metadata_warns_and_does_not_overwrite_input(command, format):
    message = f"lifecodec: dropped names, comments: {format} cannot store them\n"
    result = run_cli(command, "a.rle", "--to", format, "-o", "out")
    assert (result.exit_code, result.stderr) == (0, message)
    in_place_arguments = command, "a.rle", "--to", format, "-o", "a.rle", "--force"
    assert "--bare allows that" in run_cli(*in_place_arguments).stderr
    assert Path("a.rle").read_text() == COMMENTED_RLE
    result = run_cli(*in_place_arguments, "--bare")
    assert (result.exit_code, result.stderr, lifecodec.read("a.rle").name) == (0, "", None)


def test_in_place_directory_conversion_preserves_file_with_metadata():
    lifecodec.write("b.lif", GLIDER.replace(name="Glider"))
    run_cli("convert", "b.lif", "--to", "life106", "-o", "./", "--force")
    assert (lifecodec.read("b.lif").name, lifecodec.read("b-2.lif")) == ("Glider", GLIDER)


@pytest.mark.parametrize(
    ("rule", "format", "message"),
    [
        ("R5,C0,M1,S34..58,B34..45,NM", "mc", "Golly cannot open mc in a Larger than Life rule"),
        ("B03/S23", "mc", "Golly cannot open mc in a B0 rule"),
        ("B36/S23", "life106", "LifeViewer reads the #R line"),
        ("B36/S23", "mc", ""),
    ],
)
def test_incompatible_output_prints_warning(rule, format, message):
    result = run_cli("convert", "-", "--to", format, input=f"x = 1, y = 1, rule = {rule}\no!")
    assert result.exit_code == 0
    assert message in result.stderr
    assert result.stderr.count("\n") == bool(message)


def test_input_accepts_pattern_text():
    assert run_cli("convert", "lp1zBZS").stdout == GLIDER_RLE
    assert run_cli("show", "xq4_153", "--style", "ascii").stdout == "OOO\n..O\n.O.\n"
    assert run_cli("convert", "bo$2bo$3o!", "1?1.", "--to", "sof").stdout == "0111-021-3.\n1?1.\n"
    assert "no such file, and not valid pattern text" in run_cli("convert", "lp1zBZT").stderr


@pytest.mark.parametrize("name", ["xq4_153.rle", "bo", "notes", "v2", "out/", "a1.b"])
def test_missing_path_is_not_parsed_as_pattern_text(name):
    assert run_cli("convert", name).stderr == f"lifecodec: {name}: No such file or directory\n"


def test_unmatched_glob_is_reported():
    assert run_cli("convert", "*.mc").stderr == "lifecodec: *.mc: no file matches\n"


@posix_only
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert - <&-", "standard input is closed"),
        ("find - a.rle <&-", "standard input is closed"),
        ("convert a.rle >&-", "standard output is closed"),
        ("info a.rle >&-", "standard output is closed"),
        ("show a.rle >&-", "standard output is closed"),
        ("--help >/dev/full", "No space left on device"),
        ("convert --help >/dev/full", "No space left on device"),
        ("convert absent 2>&-", None),
    ],
)
def test_closed_or_full_stream_fails_without_traceback(command, message):
    arguments = ["sh", "-c", f'"$@" {command}', "sh", *COMMAND]
    result = subprocess.run(arguments, capture_output=True, text=True, env=ENVIRONMENT, check=False)
    assert result.returncode in (1, 2)
    assert result.stdout + result.stderr == (f"lifecodec: {message}\n" if message else "")


def test_generic_clipboard_exception_is_reported(monkeypatch):
    error = Exception("Error pasting from clipboard")
    monkeypatch.setattr(pyperclip, "paste", Mock(side_effect=error))
    message = "lifecodec: cannot access the clipboard: Error pasting from clipboard\n"
    assert run_cli("convert", "--paste").stderr == message


def test_null_device_is_not_a_terminal():
    class WindowsNullDevice:
        """On Windows, `isatty` is true for NUL."""

        def isatty(self):
            return True

        def fileno(self):
            return file.fileno()

    with open(os.devnull, "w") as file:
        assert not is_terminal(WindowsNullDevice())
        assert spawn_cli("convert", "a.rle", "--to", "pack", stdout=file).returncode == 0


def test_redirected_stderr_is_utf8():
    result = spawn_cli("info", "\u6f22.rle", env=ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"})
    assert result.stderr.startswith("lifecodec: \u6f22.rle: ".encode())


PARENT_SCRIPT = """
import multiprocessing, sys, time
from lifecodec.cli.process_pool import map_documents_in_pool
from lifecodec.containers.documents import Document
for _ in map_documents_in_pool(repr, [Document("a", None)] * 4, 2, 1):
    print(len(multiprocessing.active_children()), flush=True)
    time.sleep(60)
"""


@posix_only
def test_workers_exit_when_parent_is_killed():
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "env": ENVIRONMENT}
    with subprocess.Popen([sys.executable, "-c", PARENT_SCRIPT], **options) as process:
        assert int(process.stdout.readline()) > 0
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=30)  # The pipe closes when the last worker exits.


@posix_only
def test_compile_hint_is_printed_once_for_slow_run_on_terminal():
    code = """
import os, pty, sys, time
import lifecodec.cli as cli

class SlowStdin:
    def read(self, size=-1):
        time.sleep(delay)
        return chunks.pop()
    buffer = property(lambda self: self)

for is_tty, delay in (True, 0.3), (True, 0), (False, 0.3):
    read_fd, write_fd = pty.openpty() if is_tty else os.pipe()
    cli._COMPILE_HINT_DELAY_SECONDS, chunks = 0.1 if delay else 60, [b"", b"", b"3o!"]
    sys.stdin, sys.stderr = SlowStdin(), open(write_fd, "w")
    cli.main(["convert", "-", "-o", os.devnull], standalone_mode=False)
    print("end", file=sys.stderr, flush=True)
    stderr = b""
    while b"end" not in stderr:
        stderr += os.read(read_fd, 9999)
    print(stderr.count(b"a compiled build is much faster"))
"""
    assert run_interpreted(code).split() == [b"1", b"0", b"0"]
