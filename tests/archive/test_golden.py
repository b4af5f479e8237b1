"""Stored archives stay readable, by the library and by the decoder in the specification."""

import re
import stat
from pathlib import Path

import pytest
from archive.samples import MTIME_NS, OTHER_FILES, PATTERN_FILES, read_contents, write_tree
from formats.pack.specification import DECODER_SOURCE
from support import COMPILED, ROOT, run_interpreted

from lifecodec import create_archive, extract_archive
from lifecodec.formats.pack.prior import PRIOR_PATH
from lifecodec.reader.pack_archive import PackArchive

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"
SPECIFICATION = (ROOT / "docs" / "archive-specification.md").read_text("utf-8")


def make_distant_copy():
    """Return text whose second list edits its first, at a distance that starts a local match."""
    names = [f"{i * i * 7919:x} hassler with eater number {i}" for i in range(30)]
    lines = [f"#C {name}\n" for name in names] + ["#C\n"] * 22_000
    return "".join(lines + [f'#N "{name}" again\n' for name in names]).encode()


GOLDEN_CONTENTS = {
    "files.lpk": {
        name: data.encode() if isinstance(data, str) else data
        for name, data in (PATTERN_FILES | OTHER_FILES).items()
        if not name.endswith(".gz")  # its bytes depend on the version of zlib
    },
    "pieces.lpk": {"large.bin": bytes(range(256)) * 2**15 + b"end", "link": b"large.bin"},
    "text.lpk": {"copy.txt": make_distant_copy()},
}
GOLDEN_NAMES = [name for name in GOLDEN_CONTENTS if COMPILED or name != "text.lpk"]


def read_members(path):
    with path.open("rb") as file:
        members = PackArchive(file).members
        return [(m.path.encode(), m.mode, m.mtime_ns, m.opener().read()) for m in members]


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_library_reads_golden_file(name):
    members = read_members(GOLDEN_DIRECTORY / name)
    contents = {path.decode(): data for path, mode, _, data in members if not stat.S_ISDIR(mode)}
    assert contents == GOLDEN_CONTENTS[name]
    assert {mtime_ns % 10**9 for _, _, mtime_ns, _ in members} == {MTIME_NS % 10**9}


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_specification_decodes_golden_file(name):
    namespace, path = {}, GOLDEN_DIRECTORY / name
    blocks = re.findall(r"(?ms)^```py\n(.*?)^```$", SPECIFICATION)
    exec("\n".join([DECODER_SOURCE, *blocks]), namespace)
    members = namespace["read_archive"](path.read_bytes(), Path(PRIOR_PATH).read_bytes())
    assert members == read_members(path)


@pytest.mark.skipif(not COMPILED, reason="there is no compiled build to compare")
def test_interpreted_build_writes_the_same_archive():
    write_tree("in", PATTERN_FILES)
    create_archive("a.lpk", "in")
    source = str(Path("in").resolve())
    code = f"import lifecodec, sys; lifecodec.create_archive(sys.stdout.buffer, {source!r})"
    assert run_interpreted(code) == Path("a.lpk").read_bytes()
    extract_archive("a.lpk", "out")
    assert read_contents("out") == read_contents("in")
