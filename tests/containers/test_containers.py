"""Directories, archives and compressed files."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import (
    BLOCK,
    BLOCK_RLE,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    posix_only,
    read_text,
    run_cli,
)

import lifecodec
from lifecodec import dumps, loads, read_all
from lifecodec.reader.documents import iter_documents, read_document
from lifecodec.reader.options import ReadOptions

MEMBERS = {"a.rle": GLIDER_RLE, "sub/b.sof": "2-2.", "c.cells": ".O\n..O\nOOO", "notes.txt": "Hi"}
CORRUPT_INPUT_MESSAGE = "corrupt, truncated or encrypted input"


@pytest.fixture(autouse=True)
def input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")


def write_input_files(files):
    for name, data in files.items():
        Path("in", name).write_bytes(data.encode() if isinstance(data, str) else data)


def build_tar(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def scan_source(source="in"):
    """Return the patterns of `source` without metadata, and the names of the skipped files."""
    skipped_names = []
    patterns = read_all(source, on_skip=lambda file, line: skipped_names.append(Path(file).name))
    return [pattern.bare() for pattern in patterns], skipped_names


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz", "w:bz2", "w:zst"])
def test_tar_archive_is_read_as_directory(mode):
    data = build_tar(MEMBERS, mode)
    write_input_files({"x.tgz": data})
    expected = [GLIDER, BLOCK, GLIDER], ["notes.txt"]
    assert scan_source() == scan_source("in/x.tgz") == scan_source(io.BytesIO(data)) == expected
    assert scan_source(io.BytesIO(build_zip({"inner": data}))) == expected
    assert not any(pattern.comments for pattern in read_all("in"))
    assert run_cli("convert", "in", "-o", "out/").exit_code == 0
    assert lifecodec.read("out/x/sub/b.rle") == BLOCK


@pytest.mark.parametrize(
    "corrupt_data", [lambda data: data[:1024], lambda data: data[:1100] + b"?" + data[1101:]]
)
def test_truncated_or_corrupt_tar_raises_error(corrupt_data):
    assert CORRUPT_INPUT_MESSAGE in get_error_message(read_text, corrupt_data(build_tar(MEMBERS)))


def test_pattern_files_are_detected_regardless_of_file_name():
    html = f"<html><style>{'p {} ' * 400_000}</style><code>{GLIDER_RLE}</code>"
    files = {"copying-machine.mc": dumps(GLIDER, "mc"), "desktop.lif": dumps(GLIDER, "life105")}
    files |= {"license-plate.sof": "0111-021-3.", "README": GLIDER_RLE, ".hidden.png": GLIDER_RLE}
    files |= {"page.html": html, "late.txt": "Some words.\n" * 20_000 + "it is lp1zBZS"}
    files["packed"] = dumps(GLIDER, "pack")
    files["wide.txt"] = (GLIDER_RLE + "#\n" * 10**5).encode("utf-16")
    write_input_files(files | {"all.docx": build_zip(files)})
    assert scan_source() == ([GLIDER] * 2 * len(files), [])


def test_non_pattern_files_are_skipped_and_reported():
    non_pattern_files = {
        "._a.rle": b"\0\5\x16\7\0\2",
        "VERSION": "1.0.2\n",
        "a.pickle": pickle.dumps([1, 2]),
        "a.rule": f"@RULE A\n{GLIDER_RLE}@TABLE\n0,1\n",
        "a.sh": "#!/bin/sh\n",
        "empty": "",
        "noise": b"\x81" + random.Random(1).randbytes(9000),
        "paths.txt": "C:\\Users\\ann\\a1.rle\nC:\\Users\\ann\\b2.rle\n",
        "status.txt": "done.\n",
        "two.dat": "1 2\n3 4\n",
    }
    write_input_files(non_pattern_files | {"z.rle": GLIDER_RLE})
    assert scan_source() == ([GLIDER], list(non_pattern_files))
    result = run_cli("info", "in")
    assert result.exit_code == 0
    assert result.stderr == "lifecodec: skipped 10 files with no pattern\n"


def test_malformed_pattern_file_is_an_error_regardless_of_extension():
    write_input_files({"a.txt": "x = 3, y = 1\no?o!", "b.rle": "Hello"})
    write_input_files({"c.rle": build_zip(MEMBERS), "d.zip": "PK"})
    errors = []
    assert not list(read_all("in", on_error=errors.append))
    assert [Path(error.file).name for error in errors] == ["a.txt", "b.rle", "c.rle", "d.zip"]


@pytest.mark.parametrize(
    ("block", "max_bytes_read"),
    [(random.Random(1).randbytes(5000), 5000), (b"a log line\n" * 500, 2**21)],
)
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_large_non_pattern_file_is_rejected_from_its_prefix(block, max_bytes_read, compress):
    write_input_files({"video": compress(block * 2000)})
    (document,) = iter_documents("in", lifecodec.Limits())
    assert not list(read_document(document, ReadOptions()))
    assert document.bytes_read <= max_bytes_read


@posix_only
def test_directory_symlink_is_skipped_and_reported():
    write_input_files({"a.rle": GLIDER_RLE})
    os.symlink("..", "in/up")
    assert scan_source() == ([GLIDER], ["up"])


@posix_only
def test_convert_supports_directory_depth_above_recursion_limit():
    path = "in"
    for _ in range(1100):
        os.mkdir(path := f"{path}/d")
    Path(path, "a.rle").write_text(GLIDER_RLE)
    try:
        assert run_cli("convert", "in", "-o", "out/").exit_code == 0
        assert scan_source("out") == ([GLIDER], [])
    finally:
        os.system("rm -r in out")  # independent of the recursion limit


def test_traversal_skips_temporary_output_file():
    write_input_files({"a.rle": GLIDER_RLE * 2000})
    lifecodec.write("in/b.rle", (pattern for _ in range(2) for pattern in read_all("in")))
    assert len(list(read_all("in/b.rle"))) == 4000


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress, gzip.compress])
def test_concatenated_streams_are_all_read_and_verified(compress):
    streams = [bytearray(compress(text.encode())) for text in (GLIDER_RLE, BLOCK_RLE, GLIDER_RLE)]
    assert read_text(b"".join(streams)) == [GLIDER, BLOCK, GLIDER]
    for index in (0, len(streams[1]) // 2):
        streams[1][index] ^= 4
        assert CORRUPT_INPUT_MESSAGE in get_error_message(read_text, b"".join(streams))
        streams[1][index] ^= 4


def test_xz_stream_padding_is_ignored():
    streams = [lzma.compress(text.encode()) + bytes(8) for text in (GLIDER_RLE, BLOCK_RLE)]
    assert read_text(b"".join(streams)) == [GLIDER, BLOCK]


def test_zstd_is_detected_after_skippable_frame():
    lifecodec.write("a.rle.zst", GLIDER)
    assert loads(b"P*M\x18\4\0\0\0size" + Path("a.rle.zst").read_bytes()) == GLIDER


def test_zstd_frame_with_large_window_is_read():
    frame = b"\x28\xb5\x2f\xfd\0\x90"  # no content size, a 256 MiB window
    frame += (len(GLIDER_RLE) << 3 | 1).to_bytes(3, "little") + GLIDER_RLE.encode()  # a raw block
    assert loads(frame) == GLIDER


def test_zip_member_names_are_decoded_as_utf8_without_the_flag():
    data = build_zip({"__.rle": GLIDER_RLE, "_a.rle": GLIDER_RLE})
    data = data.replace(b"__.rle", "é.rle".encode()).replace(b"_a.rle", b"\x82a.rle")
    write_input_files({"a.zip": data})
    assert [document.stem for document in iter_documents("in", lifecodec.Limits())] == ["é", "éa"]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="requires lazy imports")
def test_missing_codec_module_is_reported_as_unsupported():
    write_input_files({"a.rle.xz": lzma.compress(GLIDER_RLE.encode())})
    code = "import sys; sys.modules['lzma'] = None; import lifecodec; lifecodec.read('in/a.rle.xz')"
    result = subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT, capture_output=True)
    assert b"cannot decompress xz stream: not supported by this Python build" in result.stderr


@posix_only
def test_skipped_links_are_reported_with_their_reason():
    write_input_files({"a.rle": GLIDER_RLE})
    os.symlink("..", "in/up")
    os.symlink("absent", "in/broken.rle")
    result = run_cli("info", "in")
    assert (result.exit_code, "no pattern" in result.stderr) == (0, False)
    assert "in/up: it is a symbolic link to a directory" in result.stderr
    assert "in/broken.rle: it is a broken symbolic link" in result.stderr


def test_file_with_prefix_of_temporary_files_is_read():
    write_input_files({".lifecodec-mine.rle": GLIDER_RLE, ".lifecodec-mine.tmp": BLOCK_RLE})
    assert scan_source() == ([GLIDER, BLOCK], [])
