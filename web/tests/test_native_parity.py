"""The WebAssembly build, with 32-bit sizes and another compiler, must match the native build."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
from base64 import b64decode, b64encode

import pytest
from browser import WEB_DIRECTORY
from xopen import xopen

import lifecodec
from lifecodec.formats.registry import WRITABLE_FORMATS
from page import create_dispatcher

GOLDEN_PATHS = sorted((WEB_DIRECTORY.parent / "tests").glob("**/golden/*.*"))
GLIDER_RLE = b"#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"

_LOAD_SCRIPT = """([path, text]) => {
    const file = new File([Uint8Array.fromBase64(text)], path);
    return callPython("load_source", { files: [{ path, file }], format: "" });
}"""
_EXPORT_SCRIPT = """async ([format, bare]) => {
    const { data, error } = await callPython("export_selection", format, bare);
    return [data?.toBase64(), error];
}"""


def assert_builds_agree(worker_page, name, data, formats=WRITABLE_FORMATS, error_count=0):
    """Load `data` in both builds, and compare the export in each format. Return the RLE."""
    call_native = create_dispatcher(lambda _: None)
    source = {"files": [{"path": name, "data": data}]}
    summary = call_native("load_source", [source])["result"]
    assert worker_page.evaluate(_LOAD_SCRIPT, [name, b64encode(data).decode()]) == summary
    assert len(summary["errors"]) == error_count
    if not summary["entryCount"]:
        return b""
    call_native("select_entries", [])
    worker_page.evaluate("callPython('select_entries')")
    for format in formats:
        for bare in (False, True):
            expected = call_native("export_selection", [format, bare])["result"]
            text, error = worker_page.evaluate(_EXPORT_SCRIPT, [format, bare])
            assert (text and b64decode(text)) == expected.get("data")
            assert error == expected.get("error")
    return call_native("export_selection", ["rle", False])["result"].get("data")


def test_golden_files_exist():
    assert len(GOLDEN_PATHS) >= 17


@pytest.mark.parametrize("path", GOLDEN_PATHS, ids=lambda path: path.name)
def test_golden_file_exports_match_native(worker_page, path):
    # This archive stores malformed files, to show that they are restored byte for byte.
    error_count = 5 if path.name == "files.lpk" else 0
    assert_builds_agree(worker_page, path.name, path.read_bytes(), error_count=error_count)


def _generate_pattern(seed, width, height, density, max_state=1, rule="B3/S23"):
    rng = random.Random(seed)
    cell_count = int(width * height * density)
    cells = {(rng.randrange(width), rng.randrange(height)) for _ in range(cell_count)}
    return lifecodec.Pattern.from_cells(
        [(*cell, rng.randint(1, max_state)) for cell in cells], rule
    )


@pytest.mark.parametrize(
    "pattern",
    [
        lifecodec.loads(GLIDER_RLE),
        _generate_pattern(1, 200, 200, 0.7),
        _generate_pattern(2, 300, 300, 0.5).advance(2000),
        _generate_pattern(3, 90, 70, 0.4, 255, "/2/256"),
        _generate_pattern(4, 2**40, 2**50, 2.0**-85),
        lifecodec.Pattern.from_cells([(0, 0), (2**32 + 5, 0)]),
        lifecodec.Pattern.from_cells([(0, 0), (0, 2**32 + 5)], position=(-(2**45), 2**33)),
        lifecodec.loads("x = 0, y = 0\n4294967299o!"),
        lifecodec.Pattern.from_cells([(0, 0), (65536, 65536)]),
    ],
    ids=["glider", "soup", "ash", "states", "sparse", "wide", "tall", "long run", "large box"],
)
def test_generated_pattern_exports_match_native(worker_page, pattern):
    rle = lifecodec.dumps(pattern, "rle").encode()
    assert assert_builds_agree(worker_page, "a.rle", rle) == rle


def _write_container(open_container):
    with open_container(buffer := io.BytesIO()) as file:
        if isinstance(file, zipfile.ZipFile):
            file.writestr("é/a.rle", GLIDER_RLE)
        elif isinstance(file, tarfile.TarFile):
            member = tarfile.TarInfo("a.rle")
            member.size = len(GLIDER_RLE)
            file.addfile(member, io.BytesIO(GLIDER_RLE))
        else:
            file.write(GLIDER_RLE)
    return buffer.getvalue()


def _create_pack_archive():
    lifecodec.create_archive(target := io.BytesIO(), io.BytesIO(_write_container(_open_zip)))
    return target.getvalue()


def _open_zip(file):
    return zipfile.ZipFile(file, "w", zipfile.ZIP_LZMA)


# These inputs exercise standard library modules, of which the page ships a subset.
SAMPLE_FILES = {
    "a.rle.gz": gzip.compress(GLIDER_RLE),
    "a.rle.xz": lzma.compress(GLIDER_RLE),
    "a.rle.bz2": bz2.compress(GLIDER_RLE),
    "a.rle.zst": _write_container(lambda file: xopen(file, "wb", format="zst", threads=0)),
    "a.zip": _write_container(_open_zip),
    "a.lpk": _create_pack_archive(),
    "a.tgz": _write_container(lambda file: tarfile.open(fileobj=file, mode="w:gz")),  # noqa: SIM115
    "powershell.rle": GLIDER_RLE.decode().encode("utf-16"),
    "windows.rle": b"#O Jos\xe9\r\n" + GLIDER_RLE,
    "mac.rle": b"#O Jos\x8e\r" + GLIDER_RLE.replace(b"\n", b"\r"),
    "a.html": b"<html><p>It&rsquo;s</p><pre>" + GLIDER_RLE + b"</pre></html>",
    "thread.txt": b"Look:\n[code]" + GLIDER_RLE + b"[/code] and lp1zBZS%20%28Two%29.",
    "a.mcl": b"#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..A$3A\n",
    "a.csv": b'"apgcode","occurrences"\n"xq4_153","7"\n',
    "a.sss": b"5, B3/S23, 1, 1, 4, bo$2bo$3o!\n",
    "a.db.txt": b"Glider:Guy:B3/S23:B38/S238:4/2:1:1:3:3:bo$2bo$3o!\n",
    "a.json": b'[{"name": "Glider", "rle": "bo$2bo$3o!", "tags": ["small"]}]',
    "log.txt": b"@RULE b3s23\n@CENSUS TABLE\nxq4_153 7\n@SAMPLE_SOUPIDS\nxq4_153 1\n",
    "a.lexicon": b":glider: The smallest.\n\t.*.\n\t..*\n\t***\n",
    "a.l": b"!A\n.O\n2.O\n3O\n",
}


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_input_file_type_loads_as_in_native(worker_page, name):
    rle = assert_builds_agree(worker_page, name, SAMPLE_FILES[name], ["rle", "pack"])
    assert {pattern.population for pattern in lifecodec.read_all(io.BytesIO(rle))} == {5}


def test_image_is_refused_with_hint(worker_page):
    data = lifecodec.draw(lifecodec.loads(GLIDER_RLE), "png")
    summary = worker_page.evaluate(_LOAD_SCRIPT, ["a.png", b64encode(data).decode()])
    assert "PNG image is not supported in a browser" in summary["errors"][0]["message"]
