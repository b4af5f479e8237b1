"""The write policy, in each command and in `write`."""

import codecs
import io
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from support import (
    BLOCK,
    BLOCK_RLE,
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    posix_only,
    run_cli,
    spawn_cli,
)

import lifecodec
from lifecodec import Entry, read_all, write

POST = f"I found this:\n[code]\n{GLIDER_RLE}[/code]\n"
TRUNCATED_RLE = "x = 3, y = 3\nbo$2b"


@pytest.fixture(autouse=True)
def input_files(working_directory):
    write_files({"lib/a.rle": GLIDER_RLE, "lib/b.rle": BLOCK_RLE, "list.sof": "3.\n2-2.\n"})


def write_files(files):
    for path, data in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data.encode() if isinstance(data, str) else data)


def read_files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(command, message):
    expected_files = read_files()
    result = run_cli(*command.split(), "--force")
    assert (result.exit_code, read_files()) == (1, expected_files)
    assert message in result.stderr
    return result.stderr


@pytest.mark.parametrize("command", ["convert", "dedupe", "split", "split --count", "stamp"])
@pytest.mark.parametrize("source", ["list.sof", "lib"])
def test_empty_result_replaces_no_file(command, source):
    assert_refused(f"{command} {source} --period 999 -o list.sof", "the result has no pattern")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("convert --sort name", "a.lpk"),
        ("dedupe", "a.sof"),
        ("split --count", "a.csv"),
        ("show", "a.svg"),
    ],
)
def test_failed_input_replaces_no_file_but_new_file_is_written(command, output):
    write_files({"lib/c.rle": TRUNCATED_RLE, output: "backup"})
    assert_refused(f"{command} lib -o {output}", f"{output}: not overwritten: an input failed")
    assert run_cli(*command.split(), "lib", "-o", f"new-{output}").exit_code == 1
    assert os.path.getsize(f"new-{output}") > 0


def test_failed_input_replaces_no_file_in_directory():
    write_files({"lib/c.rle": BLOCK_RLE, "lib/d.rle": TRUNCATED_RLE})
    write_files({"out/a.rle": "first", "out/c.rle": "second"})
    result = run_cli("convert", "lib", "-o", "out/", "--force")
    assert (result.exit_code, "not overwritten, nor 1 more" in result.stderr) == (1, True)
    contents = [path.read_text() for path in sorted(Path("out").iterdir())]
    assert contents == ["first", BLOCK_RLE, "second"]


@pytest.mark.parametrize("command", ["convert", "dedupe"])
def test_patterns_before_fatal_error_are_written(command):
    write_files({"tail.rle": GLIDER_RLE + TRUNCATED_RLE})
    assert run_cli(command, "tail.rle", "-o", "new.sof").exit_code == 1
    assert list(read_all("new.sof")) == [GLIDER]


@pytest.mark.parametrize(
    "text",
    [
        POST,
        POST.encode("utf-16"),
        f"[code]{GLIDER_RLE}[/code]\n[code]print(answer)[/code]\n",
        f"<html><p>Ann found it</p><pre>{GLIDER_RLE}</pre></html>",
        "Нашёл вот это: lp1zBZS\n",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#SPEED 20\n#L AA$AA\n",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("command", ["convert", "dedupe", "split"])
def test_input_with_unread_text_is_replaced_only_with_bare(command, text):
    write_files({"post.txt": text})
    arguments = f"{command} post.txt -o post.txt"
    assert_refused(arguments, "belongs to no pattern and would be lost; --bare allows that")
    assert_refused(f"{arguments} --population 1..", "belongs to no pattern")
    assert run_cli(*arguments.split(), "--force", "--bare").exit_code == 0
    assert Path("post.txt").read_text().startswith("x = ")


def test_post_in_input_directory_is_not_replaced():
    write_files({"lib/post.rle": POST})
    assert_refused("convert lib -o lib/post.rle", "belongs to no pattern")
    assert run_cli("convert", "lib", "-o", "lib/", "--force").exit_code == 0
    assert (Path("lib/post.rle").read_text(), lifecodec.read("lib/post-2.rle")) == (POST, GLIDER)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("convert --to apgcode", GLIDER_RLE, "phase, orientation or position"),
        ("split --count", "x = 9, y = 2\n2o4b3o$2o!", "phase, orientation or position"),
        ("split", "x = 4, y = 2, rule = LifeHistory\n2A.B$2A!", "cells would be dropped"),
        ("stamp --to life106", "#N Glider\n" + GLIDER_RLE, "metadata would be dropped"),
        ("convert --period 4 --to life106", "#O Ann\n" + GLIDER_RLE, "metadata would be dropped"),
    ],
)
def test_input_is_not_replaced_with_less(command, text, message):
    write_files({"file": text})
    stderr = assert_refused(f"{command} file -o file", message)
    assert ("--bare" in stderr) == (not command.startswith("stamp"))


def test_archive_and_stored_paths_are_not_replaced():
    with zipfile.ZipFile("archive", "w") as archive:
        archive.writestr("a.rle", GLIDER_RLE)
    assert_refused("convert archive -o archive --bare", "it is an archive")
    write("a.lpk", lifecodec.read_entries("lib"))
    assert_refused("convert a.lpk --to rle -o a.lpk", "stored paths would be dropped")
    assert run_cli("convert", "a.lpk", "-o", "a.lpk", "--force").exit_code == 0


def test_show_does_not_replace_its_input():
    write_files({"a.svg": GLIDER_RLE})
    assert_refused("show a.svg -o a.svg", "input file not overwritten")


@pytest.mark.parametrize(
    "format", ["rle", "sof", "nyb", "pack", "pack-text", "cells", "life105", "mc"]
)
def test_lossless_conversion_replaces_input(format):
    write_files(
        {"file": "#N Café\n#O Ann\n#CA note\n#CXRLE Pos=-4,7 Gen=3\nx=9,y=9\nb\no$2bo$3o! End"}
    )
    expected = lifecodec.read("file")
    for target_format in (format, "rle"):
        result = run_cli("convert", "file", "--to", target_format, "-o", "file", "--force")
        assert (result.exit_code, result.stderr) == (0, "")
    assert (lifecodec.read("file"), lifecodec.read("file").comments) == (
        expected,
        expected.comments,
    )


def test_census_is_deduplicated_in_place():
    header = '"apgcode","occurrences"\n'
    write_files({"a.csv": header + '"xs4_33","9"\n"xs4_33","3"\n'})
    assert run_cli("dedupe", "a.csv", "-o", "a.csv", "--force").exit_code == 0
    assert Path("a.csv").read_text() == header + '"xs4_33","12"\n'


def test_filter_may_remove_patterns_from_input():
    assert run_cli("convert", "list.sof", "--period", 2, "-o", "list.sof", "--force").exit_code == 0
    assert Path("list.sof").read_text() == "3.\n"


@posix_only
@pytest.mark.parametrize("create_link", [os.link, os.symlink])
def test_input_is_recognized_through_link(create_link):
    write_files({"post.txt": POST})
    create_link("post.txt", "link.txt")
    assert_refused("convert link.txt -o post.txt", "input file not overwritten")
    assert_refused("convert post.txt -o link.txt", "input file not overwritten")
    create_link(os.path.abspath("list.sof"), "lib/link.sof")
    assert run_cli("convert", "lib", "-o", "list.sof", "--force").exit_code == 0
    assert list(read_all("list.sof")) == [GLIDER, BLOCK]


@pytest.mark.parametrize("output", ["lib/all.lpk", "lib/all.sof.gz", "lib/out/", "lib/"])
def test_repeated_run_does_not_read_its_output(output):
    arguments = "convert", "lib", "list.sof", "-o", output, "--force"
    assert run_cli(*arguments).exit_code == 0
    expected_files = read_files()
    for _ in range(2):
        assert (run_cli(*arguments).exit_code, read_files()) == (0, expected_files)


def test_redirected_stdout_is_skipped_in_directory():
    write_files({"lib/z.sof": "3.\n"})
    with open("lib/z.sof", "ab") as file:
        result = spawn_cli("convert", "lib", "--to", "sof", "--bare", stdout=file, timeout=60)
    assert (result.returncode, Path("lib/z.sof").read_text()) == (0, "3.\n0111-021-3.\n2-2.\n")
    assert result.stderr.strip().endswith(b"z.sof: it is the output")


@pytest.mark.parametrize("command", ["convert list.sof", "convert -", "info list.sof"])
def test_redirected_stdout_is_refused_as_named_input(command):
    with open("list.sof", "rb") as stdin, open("list.sof", "ab") as stdout:
        result = spawn_cli(*command.split(), stdin=stdin, stdout=stdout, timeout=60)
    assert (result.returncode, Path("list.sof").read_text()) == (1, "3.\n2-2.\n")
    assert b"the input file is also the output" in result.stderr


@pytest.mark.parametrize("command", ["convert", "dedupe"])
def test_unwritable_file_in_directory_affects_only_itself(command):
    write_files({"lib/c.rle": "3o!", "out/b.rle/file": "", "out/c.rle": "old"})
    result = run_cli(command, "lib", "-o", "out/", "--force")
    assert (result.exit_code, result.stderr.count("\n"), "b.rle: " in result.stderr) == (1, 1, True)
    assert [lifecodec.read(f"out/{stem}.rle").population for stem in "ac"] == [5, 3]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("convert lib -o old.rle", "old.rle"),
        ("convert lib/a.rle -o out/", "out/a.rle"),
        ("show lib -o old.svg", "old.svg"),
    ],
)
def test_read_only_file_is_not_replaced(command, path):
    write_files({path: "old"})
    os.chmod(path, 0o444)
    assert_refused(command, "the file is read-only")
    assert "--force" not in run_cli(*command.split()).stderr


def test_install_golly_continues_after_read_only_script():
    write_files({"scripts/lifecodec-copy.lua": "old"})
    os.chmod("scripts/lifecodec-copy.lua", 0o444)
    assert run_cli("install-golly", "scripts", "--force").exit_code == 1
    assert Path("scripts/lifecodec-copy.lua").read_text() == "old"
    assert Path("scripts/lifecodec-paste.lua").exists()


def test_output_has_no_absolute_path():
    write_files({"lib/sub/c.rle": BLOCK_RLE})
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("/top/d.rle", BLOCK_RLE)
    run_cli("split", *map(os.path.abspath, ["lib/a.rle", "lib", "a.zip"]), "-o", "parts.rle")
    sources = [part.comments[-1].split(":")[1].strip() for part in read_all("parts.rle")]
    assert sources == ["a.rle", "a.rle", "b.rle", "sub/c.rle", "top/d.rle"]
    write("a.lpk", [Entry(BLOCK, "", 1, "rle", path) for path in ("/a/b.rle", "C:\\c.rle", "/")])
    assert [entry.path for entry in lifecodec.read_entries("a.lpk")] == ["a/b.rle", "c.rle", None]


def test_census_obeys_max_output():
    result = run_cli("split", "lib", "--count", "--max-output", 30)
    assert (result.exit_code, result.stdout, "--max-output" in result.stderr) == (1, "", True)


def test_write_does_not_replace_file_with_empty_result():
    assert "the result has no pattern" in get_error_message(write, "list.sof", [])
    assert Path("list.sof").read_text() == "3.\n2-2.\n"


def test_write_does_not_replace_read_only_file():
    os.chmod("list.sof", 0o444)
    with pytest.raises(PermissionError):
        write("list.sof", GLIDER)


@pytest.mark.parametrize("target", ["lib/all.sof", "lib/out/"])
def test_write_excludes_target_from_lazy_input(target):
    write(target, GLIDER)
    write(target, read_all("lib"))
    assert len(list(read_all(target))) == (3 if target.endswith("/") else 2)


def test_write_excludes_stream_from_lazy_input():
    with open("lib/z.sof", "wb", buffering=0) as file:
        write(file, read_all("lib"))
        assert "also the output" in get_error_message(write, file, read_all("lib/z.sof"))
    assert list(read_all("lib/z.sof")) == [GLIDER, BLOCK]


def test_write_does_not_replace_lazy_input_with_less():
    write_files({"post.txt": POST, "named.txt": "3. (Blinker)\n", "bad.sof": "3.\n2-2 (\n2-2.\n"})
    expected_files = read_files()
    assert "bare=True allows that" in get_error_message(write, "post.txt", read_all("post.txt"))
    assert "metadata" in get_error_message(write, "named.txt", read_all("named.txt"), "apgcode")
    valid_patterns = read_all("bad.sof", on_error=lambda error: None)
    assert "cannot be read completely" in get_error_message(write, "bad.sof", valid_patterns)
    assert read_files() == expected_files
    write("list.sof", (pattern.rotate() for pattern in read_all("list.sof") if pattern != BLOCK))
    assert Path("list.sof").read_text() == "1-1-1.\n"


def test_write_accepts_text_streams(capsys):
    patterns, expected = [GLIDER.replace(name="é"), BLOCK], f"#N é\n{GLIDER_RLE}{BLOCK_RLE}"
    write(buffer := io.StringIO(), patterns)
    write(sys.stdout, patterns)
    write(codecs.getwriter("utf-8")(raw_buffer := io.BytesIO()), patterns)
    with tempfile.NamedTemporaryFile("w+", encoding="utf-16") as file:
        write(file, patterns)
        file.seek(0)
        assert file.read() == buffer.getvalue() == capsys.readouterr().out == expected
    assert raw_buffer.getvalue().decode() == expected
    with open("a.sof", "w") as file:
        write(file, BLOCK)
    assert Path("a.sof").read_text() == "2-2.\n"


@pytest.mark.parametrize("format", ["pack", "nyb-bin"])
def test_write_rejects_binary_format_for_text_stream(format):
    message = get_error_message(write, buffer := io.StringIO(), GLIDER, format)
    assert (f"binary format {format} to a text stream" in message, buffer.getvalue()) == (True, "")
