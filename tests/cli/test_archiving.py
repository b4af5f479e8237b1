"""Round trips of a directory's patterns through a pack collection, which stores their paths."""

import gzip
import os
from random import Random

import pytest
from support import (
    BLOCK,
    COMPILED,
    GLIDER,
    GLIDER_RLE,
    GUN,
    OBJECTS,
    get_fields,
    posix_only,
    run_cli,
)

import lifecodec
from lifecodec import Entry, Pattern, dumps
from lifecodec.formats.pack.container import Packer

FILES = {
    "glider.rle": GLIDER_RLE,
    "guns/old/gun.cells": dumps(GUN.replace(name="Gosper", author="Bill"), "cells"),
    "guns/gun.MC": dumps(GUN, "mc"),
    "guns/gun.nybb": dumps(GUN, "nyb-bin"),
    "guns/gun.rle.gz": gzip.compress(dumps(GUN, "rle").encode()),
    "lists/objects.sof": "".join(dumps(pattern, "sof") + "\n" for pattern in OBJECTS.values()),
    "lists/two.txt": GLIDER_RLE * 2,
    "lists/census.csv": '"apgcode","occurrences"\n"xs4_33","9"\n"xq4_153","7"\n',
    "lists/codes.apg": "xq4_153\nxs4_33\n",
    ".hidden/é 漢 (1).lif": dumps(BLOCK, "life106"),
}


def write_files(directory, files):
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data.encode() if isinstance(data, str) else data)


def read_files(directory):
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    decoders = {".gz": gzip.decompress}
    return {
        path.relative_to(directory).as_posix(): decoders.get(path.suffix, bytes)(path.read_bytes())
        for path in paths
    }


def run_round_trip(tmp_path, files):
    write_files(tmp_path / "in", files)
    pack_result = run_cli("convert", "in", "-o", "a.lpk", "--population", "0..")
    assert (pack_result.exit_code, run_cli("convert", "a.lpk", "-o", "out/").output) == (0, "")
    return pack_result.stderr, read_files(tmp_path / "out")


def test_pack_round_trip_preserves_paths_and_formats(tmp_path):
    assert run_round_trip(tmp_path, FILES) == ("", read_files(tmp_path / "in"))


def test_library_round_trip_matches_cli(tmp_path):
    write_files(tmp_path / "in", FILES)
    lifecodec.write("a.lpk", lifecodec.read_entries("in"))
    lifecodec.write("out/", lifecodec.read_entries("a.lpk"))
    assert read_files(tmp_path / "out") == read_files(tmp_path / "in")
    run_cli("convert", "a.lpk", "-o", "b.lpk")
    assert (tmp_path / "b.lpk").read_bytes() == (tmp_path / "a.lpk").read_bytes()


def test_extraction_falls_back_to_rle_without_name_collision(tmp_path):
    files = {
        "a.mcl": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#D Note\n#L AA$AA\n",
        "a.rle": GLIDER_RLE,
        "page.html": f"<html><pre>{GLIDER_RLE}</pre></html>",
        "commented.apg": "xq4_153 (Glider) !A note\n",
        "photo.png": b"\x89PNG\0\0",
        "read me.txt": "Hello there",
    }
    stderr, output_files = run_round_trip(tmp_path, files)
    assert stderr.splitlines() == [
        f"lifecodec: not stored: {os.path.join('in', name)} has no pattern"
        for name in ("photo.png", "read me.txt")
    ]
    output_names = {
        "a.mcl": "a-2.rle",
        "a.rle": "a.rle",
        "page.html": "page.rle",
        "commented.apg": "commented.rle",
    }
    assert set(output_files) == set(output_names.values())
    for input_name, output_name in output_names.items():
        expected_fields = get_fields(lifecodec.read(f"in/{input_name}"))
        assert get_fields(lifecodec.read(f"out/{output_name}")) == expected_fields


@posix_only
def test_round_trip_preserves_posix_only_file_names(tmp_path):
    names = "a.rle", "A.rle", "what?: con.rle", "back\\slash.rle", os.fsdecode(b"caf\xe9.rle")
    _, output_files = run_round_trip(tmp_path, dict.fromkeys(names, GLIDER_RLE))
    assert output_files == read_files(tmp_path / "in")


def test_commands_report_stored_path(tmp_path):
    run_round_trip(tmp_path, FILES)
    assert "a.lpk/guns/old/gun.cells:1: Gosper: cells," in run_cli("info", "a.lpk").stdout
    assert "a.lpk/lists/objects.sof:10: Glider\n" in run_cli("find", "xq4_153", "a.lpk").stdout
    assert "(glider)" in run_cli("convert", "a.lpk", "--to", "sof").stdout
    run_cli("convert", "a.lpk", "--to", "sof", "-o", "sof/")
    assert {"guns/old/gun.sof", "lists/Pulsar.sof"} < set(read_files(tmp_path / "sof"))


@pytest.mark.parametrize(
    "path",
    [
        "../up.rle",
        "a/../../up.rle",
        "/top.rle",
        "..\\up.rle",
        "C:/up.rle",
        "..",
        "a\0\x1b\ud800",
        "",
        "/",
    ],
    ids=range(9),
)
def test_extraction_prevents_path_traversal(tmp_path, path):
    packer = Packer(lifecodec.Limits())  # `write` would make the path relative
    write_files(tmp_path, {"a.lpk": packer.add(GLIDER, (path, "no such format")) + packer.finish()})
    assert run_cli("convert", "a.lpk", "-o", "deep/out/").exit_code == 0
    (output_path,) = set(read_files(tmp_path)) - {"a.lpk"}
    assert output_path.startswith("deep/out/")
    assert output_path.isprintable()


@posix_only
def test_extraction_rejects_symlink_outside_output_directory(tmp_path):
    lifecodec.write("a.lpk", Entry(GLIDER, "", 1, "rle", "link/a.rle"))
    write_files(tmp_path, {"out/existing": "", "outside/existing": ""})
    (tmp_path / "out" / "link").symlink_to(tmp_path / "outside")
    assert "resolves outside" in run_cli("convert", "a.lpk", "-o", "out/").stderr
    assert list(read_files(tmp_path / "outside")) == ["existing"]


def test_extraction_does_not_overwrite_existing_file(tmp_path):
    run_round_trip(tmp_path, {"a.rle": GLIDER_RLE})
    write_files(tmp_path, {"out/a.rle": "existing"})
    assert run_cli("convert", "a.lpk", "-o", "out/").exit_code == 1
    assert read_files(tmp_path / "out") == {"a.rle": b"existing"}


def make_soups(count):
    rng = Random(1)
    grid = [(x, y) for x in range(20) for y in range(20)]
    return [Pattern.from_cells(rng.sample(grid, 200)).bare() for _ in range(count)]


def test_packing_continues_after_pattern_exceeds_limit(tmp_path):
    files = {"a.rle": GLIDER_RLE, "b.rle": dumps(*make_soups(1), "rle"), "c.rle": "3o!"}
    write_files(tmp_path / "in", files)
    result = run_cli("convert", "in", "-o", "a.lpk", "--max-output", 40, "--population", "0..")
    assert (result.exit_code, result.stderr.count("\n"), "b.rle" in result.stderr) == (1, 1, True)
    assert [entry.path for entry in lifecodec.read_entries("a.lpk")] == ["a.rle", "c.rle"]


@pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")
@pytest.mark.parametrize("corrupt_tail", [lambda tail: b"", lambda tail: b"\0\0\0" + tail[3:]])
def test_corrupt_pack_yields_patterns_before_corrupt_block(tmp_path, corrupt_tail):
    soups = make_soups(500)
    entries = [Entry(soup, "", 1, "rle", f"{i:03}.rle") for i, soup in enumerate(soups)]
    lifecodec.write("a.lpk", entries)
    data = (tmp_path / "a.lpk").read_bytes()
    (tmp_path / "a.lpk").write_bytes(data[:20_000] + corrupt_tail(data[20_000:]))
    result = run_cli("convert", "a.lpk", "-o", "out/")
    assert (result.exit_code, "corrupt" in result.stderr) == (1, True)
    recovered_patterns = list(lifecodec.read_all("out"))
    assert recovered_patterns == soups[: len(recovered_patterns)]
    assert len(recovered_patterns) >= (20_000 - 4200) * len(soups) // len(data)


@pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")
def test_truncated_collection_writes_no_partial_file(tmp_path):
    entries = [Entry(soup, "", 1, "rle", "b.rle") for soup in make_soups(200)]
    lifecodec.write("a.lpk", [Entry(GLIDER, "", 1, "rle", "a.rle"), *entries])
    os.truncate("a.lpk", 6000)
    result = run_cli("convert", "a.lpk", "-o", "cli/")
    assert (result.exit_code, "b.rle: not extracted" in result.stderr) == (1, True)
    with pytest.raises(lifecodec.TruncatedError):
        lifecodec.write("api/", lifecodec.read_entries("a.lpk"))
    assert os.listdir("cli") == os.listdir("api") == ["a.rle"]
    write_files(tmp_path, {"cli/b.rle": "whole"})
    assert run_cli("convert", "a.lpk", "-o", "cli/", "--force").exit_code == 1
    assert (tmp_path / "cli/b.rle").read_text() == "whole"
