"""A directory, zip or tar comes back byte for byte, and reads as the directory that it holds."""

import errno
import io
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from random import Random

import pytest
from archive.samples import OTHER_FILES, PATTERN_FILES, read_contents, read_tree, write_tree
from hypothesis import given
from hypothesis import strategies as st
from support import COMPILED, ENVIRONMENT, GLIDER, GLIDER_RLE, posix_only, run_cli, spawn_cli

import lifecodec
from lifecodec import create_archive, extract_archive
from lifecodec.containers import members
from lifecodec.formats.archive import analysis, block_decoder, block_encoder, templates
from lifecodec.formats.archive.block_decoder import decode_block
from lifecodec.formats.archive.pieces import Piece, PieceHeader
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.prior import load_prior
from lifecodec.reader import pack_archive
from lifecodec.writer import archive_writer

FILES = PATTERN_FILES | OTHER_FILES | {"empty directory/nested/": ""}


def assert_succeeds(*arguments, **options):
    result = run_cli("convert", *arguments, **options)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout_bytes


def assert_round_trip(source="in"):
    assert_succeeds(source, "-o", "a.lpk")
    assert_succeeds("a.lpk", "-o", "out/")
    assert read_tree("out") == read_tree("in")


def make_piece(content):
    return Piece(PieceHeader("a.rle", 0o100644, 0, 0, True, len(content)), content)


def test_cli_and_library_restore_every_file_and_write_the_same_archive():
    write_tree("in", FILES)
    assert_round_trip()
    create_archive(stream := io.BytesIO(), "in")
    assert (
        stream.getvalue() == Path("a.lpk").read_bytes() == assert_succeeds("a.lpk", "--to", "pack")
    )
    stream.seek(0)
    extract_archive(stream, "api")
    assert read_tree("api") == read_tree("in")


@pytest.mark.parametrize("name", PATTERN_FILES)
def test_layout_is_coded_as_pattern_without_fallback(name):
    content = PATTERN_FILES[name].encode()
    template = analysis.Analyzer().create_template(content)
    (pattern,) = template.new_patterns
    assert templates.render_template(template.text, lambda _: pattern) == content


TOKENS = ["o", "b", "$", "2", "13", "0", "!", "\n", "\r\n", " ", ".", "O", "*", "A", "pB", "x", "y"]
TOKENS += ["x = 3, y = 3\n", "#L ", "2o$2o", "oo", "$$", "\n.O.O\nOO..\n", "9" * 13]
TOKENS += ["\n-1 0\n0 0\n5 0\n-7 2\n", "3 2\n", "\n.*$\n4 1 0 0 1\n5 0 2 0 0\n", "1 0 7 0 0\n" * 8]


@given(
    st.lists(st.lists(st.sampled_from(TOKENS), max_size=60).map("".join), min_size=1, max_size=3)
)
def test_any_text_is_decoded_exactly_without_fallback(texts):
    pieces = [make_piece(text.encode()) for text in texts]
    assert list(decode_block(block_encoder._encode_pieces(pieces, ()))) == pieces


@pytest.mark.parametrize("has_exception", [False, True])
def test_file_that_fails_verification_is_stored_as_plain_bytes(monkeypatch, has_exception):
    create_template = analysis.Analyzer.create_template

    def create_faulty_template(analyzer, content):
        if b"faulty" in content and has_exception:
            raise IndexError
        return create_template(analyzer, content.replace(b"faulty", b"FAULTY"))

    monkeypatch.setattr(analysis.Analyzer, "create_template", create_faulty_template)
    write_tree("in", {"a.rle": GLIDER_RLE, "b.rle": f"#C faulty\n{GLIDER_RLE}", "c.rle": "3o!"})
    assert_round_trip()


def test_pattern_that_the_decoder_reads_differently_is_stored_as_plain_bytes(monkeypatch):
    pieces = [make_piece(GLIDER_RLE.encode())]
    with monkeypatch.context() as patch:
        patch.setattr(block_decoder, "load_prior", lambda: load_prior()._replace(shapes=b""))
        block = block_encoder.encode_block(pieces)
    assert block != block_encoder.encode_block(pieces)
    assert list(decode_block(block)) == pieces


def test_codeword_that_decodes_differently_is_rejected(monkeypatch):
    def create_coder(codeword=None):
        return ArithmeticCoder(codeword and bytes([codeword[0] ^ 1]) + codeword[1:])

    monkeypatch.setattr(block_encoder, "ArithmeticCoder", create_coder)
    with pytest.raises(lifecodec.Error, match="does not match the original"):
        block_encoder.encode_block([make_piece(GLIDER_RLE.encode())])


@pytest.mark.parametrize(
    "content",
    [
        "#Life 1.06\n0 0\n0 1\n1 0\n1 1\n",
        "#Life 1.06\n0 0\n1 0\n1 0\n2 0\n",
        "#Life 1.06\n0 0\n1 0\r\n2 0\n3 0\n",
        "[M2]\n" + "*$\n" * 8 + "4 1 0 0 0\n",
        "[M2]\n" + "4 9 0 0 0\n" * 9,
        "[M2]\n" + "1 0 0 0 0\n" * 9,
        "[M2]\n" + "0 1 0 0 0\n1 999 0 0 0\n" * 5,
    ],
)
def test_noncanonical_cell_list_stays_text(content):
    assert analysis.Analyzer().create_template(content.encode()) == (content.encode(), [])


@posix_only
def test_links_modes_and_unusual_names_are_restored():
    names = "A", "a", "what?: con", "back\\slash", "line\nbreak", os.fsdecode(b"caf\xe9"), "n" * 255
    write_tree("in", dict.fromkeys([*names, "run.sh", "private/key"], GLIDER_RLE))
    os.chmod("in/run.sh", 0o755)
    os.chmod("in/private/key", 0o600)
    os.utime("in/a", ns=(0, -(10**15)))
    for index, target in enumerate(["a", "private", "missing", "..", os.path.abspath("in")]):
        os.symlink(target, f"in/link{index}")
    assert_round_trip()
    assert os.stat("out/private/key").st_mode & 0o777 == 0o600


@posix_only
def test_special_file_is_reported_and_not_opened():
    write_tree("in", {"a.rle": GLIDER_RLE})
    os.mkfifo("in/pipe")
    assert "skipped pipe: it is a device, a pipe" in run_cli("convert", "in", "-o", "a.lpk").stderr
    assert list(lifecodec.read_all("a.lpk")) == [GLIDER]


@pytest.mark.parametrize("fault", ["Input/output error", "its size changed"])
def test_unreadable_file_is_named_and_existing_archive_is_kept(monkeypatch, fault):
    def open_file(path, mode):
        if path.endswith("b.rle") and fault.startswith("Input"):
            raise OSError(errno.EIO, fault)
        return io.BytesIO(Path(path).read_bytes() + b"more" * path.endswith("b.rle"))

    write_tree("in", dict.fromkeys(["a.rle", "b.rle", "c.rle"], GLIDER_RLE))
    write_tree(".", {"old.lpk": "backup"})
    monkeypatch.setattr(members, "open", open_file, raising=False)
    for output in ("old.lpk", "new.lpk"):
        result = run_cli("convert", "in", "-o", output, "--force")
        assert (result.exit_code, f"b.rle: not stored: {fault}" in result.stderr) == (1, True)
    assert Path("old.lpk").read_text() == "backup"
    assert [entry.path for entry in lifecodec.read_entries("new.lpk")] == ["a.rle", "c.rle"]


def test_large_file_is_split_into_pieces(monkeypatch):
    monkeypatch.setattr(archive_writer, "_PIECE_SIZE", 50)
    write_tree("in", {"a.rle": GLIDER_RLE * 4, "b.bin": Random(1).randbytes(150), "c": "c"})
    assert_round_trip()
    assert list(lifecodec.read_all("a.lpk")) == [GLIDER] * 4


@pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")
def test_worker_processes_write_the_same_archive():
    write_tree("in", {f"{i}.rle": f"#C {i}\n" * 60_000 + GLIDER_RLE for i in range(3)})
    create_archive("serial.lpk", "in")
    create_archive("a.lpk", "in", workers=2)
    assert Path("a.lpk").read_bytes() == Path("serial.lpk").read_bytes()
    extract_archive("a.lpk", "out", workers=2)
    assert read_tree("out") == read_tree("in")


def test_empty_directory_round_trips():
    os.mkdir("in")
    assert_round_trip()
    assert os.listdir("out") == []


@pytest.mark.parametrize("archive_format", ["zip", "gztar"])
def test_zip_or_tar_is_stored_as_its_directory_but_nested_one_as_bytes(archive_format):
    write_tree("in", {"a/glider.rle": GLIDER_RLE, "empty/": "", "run": "#!/bin/sh\n"})
    shutil.make_archive("in/nested", archive_format, "in/a")
    create_archive("in/nested.lpk", "in/a")
    os.chmod("in/run", 0o755)
    for path in Path("in").rglob("*"):
        os.utime(path, (10**9, 10**9))
    assert_round_trip(shutil.make_archive("source", archive_format, "in"))


def test_archives_pass_through_standard_streams():
    write_tree("in", {"a.rle": GLIDER_RLE, "README": "text"})
    tar_data = Path(shutil.make_archive("source", "gztar", "in")).read_bytes()
    archive = spawn_cli("convert", "-", "--to", "pack", input=tar_data).stdout
    assert spawn_cli("convert", "-", "-o", "out/", input=archive).returncode == 0
    assert read_contents("out") == read_contents("in")


def test_format_pack_describes_the_archive_and_not_its_files():
    write_tree("in", {"a.rle": GLIDER_RLE, "README": "text"})
    create_archive("a.lpk", "in")
    assert lifecodec.read("a.lpk", "pack") == GLIDER
    assert_succeeds("a.lpk", "--from", "pack", "-o", "out/")
    assert read_tree("out") == read_tree("in")


def test_reading_needs_no_module_that_the_web_page_lacks():
    write_tree("in", {"a.rle": GLIDER_RLE})
    create_archive("a.lpk", "in")
    code = "import sys, lifecodec; lifecodec.read('a.lpk'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT).split()
    is_lazy = sys.version_info >= (3, 15)
    assert b"lifecodec.reader.pack_archive" in modules
    assert not is_lazy or not {b"multiprocessing", b"pathvalidate"} & set(modules)


def test_compressed_archive_is_extracted():
    write_tree("in", {"a.rle": GLIDER_RLE, "README": "text"})
    assert_succeeds("in", "-o", "a.lpk.gz")
    assert_succeeds("a.lpk.gz", "-o", "out/")
    assert read_tree("out") == read_tree("in")


def test_several_inputs_are_stored_under_their_names():
    write_tree(".", {"a/x.rle": GLIDER_RLE, "b/x.rle": "3o!", "c/": "", "README": "text"})
    assert_succeeds("a", "b/", "c", "README", "-o", "all.lpk")
    assert_succeeds("all.lpk", "-o", "out/")
    assert set(read_tree("out")) == {"a", "a/x.rle", "b", "b/x.rle", "c", "README"}


def test_tar_hard_link_and_repeated_path_lose_no_content():
    with tarfile.open("a.tar", "w") as archive:
        for content in (b"1st", b"newer"):
            (member := tarfile.TarInfo("a.txt")).size = len(content)
            archive.addfile(member, io.BytesIO(content))
        (member := tarfile.TarInfo("b.txt")).type, member.linkname = tarfile.LNKTYPE, "a.txt"
        archive.addfile(member)
    create_archive("a.lpk", "a.tar")
    extract_archive("a.lpk", "out", on_warning=(warnings := []).append)
    assert read_contents("out") == {"a.txt": b"newer", "a-2.txt": b"1st", "b.txt": b"newer"}
    assert warnings == [f"extracted a.txt as {os.path.join('out', 'a-2.txt')}"]


def test_corrupt_zip_member_is_not_stored():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("bad.txt", "original")
        archive.writestr("good.rle", GLIDER_RLE)
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"original", b"modified"))
    result = run_cli("convert", "a.zip", "-o", "a.lpk")
    assert (result.exit_code, "bad.txt: not stored" in result.stderr) == (1, True)
    extract_archive("a.lpk", "out")
    assert os.listdir("out") == ["good.rle"]


@pytest.mark.parametrize("arguments", [["info"], ["find", "xq4_153"], ["convert", "--to", "rle"]])
def test_commands_read_archive_as_its_directory(arguments):
    write_tree("in", FILES | {"flip.rle": "x = 1, y = 1, rule = Flip\no!"})
    create_archive("a.lpk", "in")
    expected, actual = run_cli(*arguments, "in"), run_cli(*arguments, "a.lpk")
    assert "glider" in actual.stdout
    assert actual.stdout.replace("a.lpk/", "in/") == expected.stdout.replace("\\", "/")
    assert actual.exit_code == expected.exit_code
    entries = lifecodec.read_entries("a.lpk", on_error=lambda _: None)
    assert next(entry for entry in entries if entry.path == "flip.rle").pattern.rule_definition


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        (["a/x.rle"], {"a/x.rle"}),
        (["*.rle"], {"a/x.rle", "a/b/[1].rle", "y.rle"}),
        (["**/y.rle", "a/b/[1].rle"], {"y.rle", "a/b/[1].rle"}),
        (["./a/"], {"a/x.rle", "a/b/[1].rle", "a/z.cells"}),
    ],
)
def test_member_option_selects_paths(globs, expected):
    write_tree("in", dict.fromkeys(["a/x.rle", "a/b/[1].rle", "a/z.cells", "y.rle"], GLIDER_RLE))
    create_archive("a.lpk", "in")
    options = [f"--member={glob}" for glob in globs]
    assert_succeeds("a.lpk", "-o", "out/", *options)
    assert set(read_contents("out")) == expected
    assert assert_succeeds("a.lpk", "--to", "sof", *options).count(b"\n") == len(expected)


@pytest.mark.parametrize("output", ["out/", "out.sof", "out.lpk"])
def test_member_option_without_match_is_an_error(output):
    write_tree("in", {"a.rle": GLIDER_RLE})
    create_archive("a.lpk", "in")
    result = run_cli("convert", "a.lpk", "-o", output, "--member", "b*")
    assert (result.exit_code, result.stderr) == (1, "lifecodec: no member matches 'b*'\n")
    assert not os.path.exists(output)


def test_member_extraction_decodes_only_its_block(monkeypatch):
    monkeypatch.setattr(archive_writer, "_MAX_BLOCK_SIZE", 1)
    write_tree("in", {f"{i}.rle": GLIDER_RLE for i in range(4)})
    create_archive("a.lpk", "in")
    blocks = []
    monkeypatch.setattr(pack_archive, "decode_block", lambda b: blocks.append(b) or decode_block(b))
    extract_archive("a.lpk", "out", members="2.rle")
    assert (len(blocks), os.listdir("out")) == (1, ["2.rle"])
