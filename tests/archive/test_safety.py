"""Damage costs only the blocks that it touches, and extraction obeys the write policy."""

import io
import os
import stat
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from archive.samples import PATTERN_FILES, read_contents, write_tree
from support import COMPILED, GLIDER_RLE, posix_only, run_cli

import lifecodec
from lifecodec import create_archive, extract_archive
from lifecodec.formats.archive.block_decoder import decode_block
from lifecodec.formats.archive.block_encoder import encode_block
from lifecodec.formats.archive.frames import HEADER_SIZE, iter_frames, serialize_frame
from lifecodec.formats.archive.index import serialize_index
from lifecodec.formats.archive.pieces import Piece, PieceHeader
from lifecodec.writer import archive_extraction, archive_writer

FILES = {f"{i}.rle": f"#N {i}\n{GLIDER_RLE}".encode() for i in range(4)}
FILE, LINK = stat.S_IFREG | 0o644, stat.S_IFLNK


@pytest.fixture
def archive(monkeypatch):
    """The bytes of `a.lpk`, in which each of `FILES` is a block."""
    monkeypatch.setattr(archive_writer, "_MAX_BLOCK_SIZE", 1)
    write_tree("in", FILES)
    create_archive("a.lpk", "in")
    return Path("a.lpk").read_bytes()


def get_frame_ranges(data):
    frames = iter_frames(io.BytesIO(data))
    return [
        range(f.payload_offset - HEADER_SIZE, f.payload_offset + f.payload_size) for f in frames
    ]


def extract_damaged(data, output="out"):
    """Return the names of the lost files, and the messages."""
    Path("a.lpk").write_bytes(data)
    result = run_cli("convert", "a.lpk", "-o", f"{output}/")
    assert result.exit_code == 1
    contents = read_contents(output)
    assert contents.items() <= FILES.items()
    return set(FILES) - set(contents), result.stderr


def write_raw_archive(*members):
    """Store `(path, mode, content)` without the normalization of `create_archive`."""
    pieces = [Piece(PieceHeader(p, mode, 0, 0, True, len(data)), data) for p, mode, data in members]
    index = serialize_index([[piece.header for piece in pieces]])
    Path("a.lpk").write_bytes(serialize_frame(0, index) + serialize_frame(1, encode_block(pieces)))


def test_changed_byte_loses_only_its_block(archive):
    for number, frame_range in enumerate(get_frame_ranges(archive)):
        for offset in frame_range[:: 5 if COMPILED else 200]:
            data = archive[:offset] + bytes([archive[offset] ^ 0x10]) + archive[offset + 1 :]
            lost_names, stderr = extract_damaged(data, f"out{offset}")
            assert lost_names == ({f"{number - 1}.rle"} if number else set())
            assert (f"{number - 1}.rle: not extracted" if number else "its index") in stderr


@pytest.mark.parametrize("replacement", [bytes(20), b"", b"inserted" * 9])
def test_zeroed_deleted_or_inserted_range_loses_only_its_blocks(archive, replacement):
    offset = get_frame_ranges(archive)[2].stop
    lost_names, stderr = extract_damaged(
        archive[: offset - 10] + replacement + archive[offset + 10 :]
    )
    assert lost_names == {"1.rle", "2.rle"}
    assert all(name in stderr for name in lost_names)


def test_truncation_names_every_lost_file(archive):
    index_range, *block_ranges = get_frame_ranges(archive)
    for size in range(1, len(archive), 13 if COMPILED else 200):
        lost_names, stderr = extract_damaged(archive[:size], f"out{size}")
        assert lost_names == {f"{i}.rle" for i in range(4) if block_ranges[i].stop > size}
        assert size < index_range.stop or all(name in stderr for name in lost_names)


def test_appended_data_is_reported(archive):
    lost_names, stderr = extract_damaged(archive + archive)
    assert (lost_names, "not part of the archive" in stderr) == (set(), True)


def test_damaged_archive_is_read_as_its_intact_files(archive):
    Path("a.lpk").write_bytes(archive[:-1])
    entries = lifecodec.read_entries("a.lpk", on_error=(errors := []).append)
    assert [entry.path for entry in entries] == ["0.rle", "1.rle", "2.rle"]
    assert [error.file for error in errors] == ["a.lpk/3.rle"]
    with pytest.raises(lifecodec.TruncatedError):
        extract_archive("a.lpk", "out")
    assert len(os.listdir("out")) == 3


@pytest.mark.parametrize("has_index", [False, True])
@pytest.mark.parametrize("lost_number", [1, 2, 3])
def test_file_with_lost_piece_is_not_written(monkeypatch, has_index, lost_number):
    monkeypatch.setattr(archive_writer, "_PIECE_SIZE", 10)
    write_tree("in", {"large": bytes(range(30))})
    create_archive(stream := io.BytesIO(), "in")
    data = bytearray(stream.getvalue())
    for number in [lost_number] if has_index else [0, lost_number]:
        data[get_frame_ranges(stream.getvalue())[number][-1]] ^= 1
    assert "large: not extracted" in extract_damaged(data)[1]


def test_nested_archive_is_not_mistaken_for_lost_frames(archive):
    write_tree("outer", {"nested.bin": Random(1).randbytes(5000) + archive})
    create_archive(stream := io.BytesIO(), "outer")
    data = stream.getvalue()
    offset = get_frame_ranges(data)[1].start + HEADER_SIZE
    assert extract_damaged(bytes(offset) + data[offset:])[0] == set(FILES)


@pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")
def test_invalid_block_with_valid_frame_raises_only_library_errors():
    contents = [text.encode() for text in PATTERN_FILES.values()]
    block = encode_block(
        [Piece(PieceHeader("a.rle", FILE, 0, 0, True, len(c)), c) for c in contents]
    )
    rng = Random(1)
    for _ in range(60):
        data = bytearray(block)
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        with suppress(lifecodec.Error):
            assert all(piece.content in contents for piece in decode_block(bytes(data)))


def test_existing_file_is_replaced_only_with_force_and_intact_input(archive):
    write_tree("out", {"0.rle": "first", "3.rle": "last"})
    expected = FILES | {"0.rle": b"first", "3.rle": b"last"}
    Path("truncated.lpk").write_bytes(archive[:-1])
    for arguments in (["a.lpk"], ["truncated.lpk", "--force"]):
        assert run_cli("convert", *arguments, "-o", "out/").exit_code == 1
        assert read_contents("out") == expected
    os.chmod("out/3.rle", 0o444)
    assert "read-only" in run_cli("convert", "a.lpk", "-o", "out/", "--force").stderr
    assert read_contents("out") == FILES | {"3.rle": b"last"}


@pytest.mark.parametrize(
    "options", [["-o", "./"], ["-o", "a.lpk", "--bare"], ["-o", "a.lpk", "--member", "b.rle"]]
)
def test_archive_is_never_replaced_with_its_content(options):
    write_raw_archive(("a.lpk", FILE, b"3o!"), ("b.rle", FILE, b"3o!"))
    expected = Path("a.lpk").read_bytes()
    result = run_cli("convert", "a.lpk", "--force", *options)
    assert (result.exit_code, Path("a.lpk").read_bytes()) == (1, expected)


@pytest.mark.parametrize("path", ["../up", "a/../../up", "/top", "..\\up", "C:/up", "..", "", "/"])
def test_extraction_stays_in_output_directory(path):
    write_raw_archive((path, FILE, b"data"))
    assert run_cli("convert", "a.lpk", "-o", "deep/out/").exit_code == 0
    (output_path,) = set(read_contents(".")) - {"a.lpk"}
    assert output_path.startswith("deep/out/")


@posix_only
@pytest.mark.parametrize("is_link_stored", [False, True])
def test_extraction_follows_no_link(is_link_stored):
    write_tree(".", {"outside/file": "original", "out/": ""})
    links = [("directory", LINK, b"../outside"), ("file", LINK, b"../outside/file")]
    for name, _, target in [] if is_link_stored else links:
        os.symlink(target, f"out/{name}")
    files = [(path, FILE, b"new") for path in ("directory/file", "directory/a/b", "file")]
    write_raw_archive(*links * is_link_stored, *files)
    result = run_cli("convert", "a.lpk", "-o", "out/", "--force")
    assert (result.exit_code, "it is a symbolic link" in result.stderr) == (1, True)
    assert (os.listdir("outside"), Path("outside/file").read_text()) == (["file"], "original")


def test_names_that_collide_on_this_file_system_are_numbered(monkeypatch):
    monkeypatch.setattr(archive_extraction, "make_native_name", str.lower)
    write_raw_archive(("A.txt", FILE, b"upper"), ("a.txt", FILE, b"lower"))
    assert run_cli("convert", "a.lpk", "-o", "out/", "--force").exit_code == 0
    assert read_contents("out") == {"a.txt": b"upper", "a-2.txt": b"lower"}


def test_names_that_windows_forbids_are_extracted():
    names = "con", "a:b", "what?", "dot."
    write_raw_archive(*((name, FILE, name.encode()) for name in names))
    extract_archive("a.lpk", "out")
    assert set(read_contents("out").values()) == {name.encode() for name in names}
