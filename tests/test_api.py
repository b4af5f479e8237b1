import gzip
import itertools
import subprocess
import sys
import tracemalloc
from importlib.util import find_spec
from typing import get_args

import pytest
from support import (
    COMPILED,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    SOURCE_DIRECTORY,
    get_error_message,
    parse_picture,
    read_text,
)

import lifecodec
from lifecodec import Limits, dumps, loads, read, read_all, write
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS, BinaryFormatName, TextFormatName

BLINKER = parse_picture("ooo")


@pytest.mark.parametrize("suffix", ["", ".gz", ".xz", ".bz2", ".zst"])
def test_file_name_selects_format_and_compression(tmp_path, suffix):
    path = tmp_path / f"two.SOF{suffix}"
    write(path, iter([GLIDER, BLINKER]))
    assert list(read_all(path)) == read_text(path.read_bytes()) == [GLIDER, BLINKER]
    assert (path.read_bytes() == b"0111-021-3.\n3.\n") == (not suffix)


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2", ".zst"])
def test_truncated_compressed_file_is_rejected(tmp_path, suffix):
    path = tmp_path / f"a.rle{suffix}"
    write(path, GLIDER)
    path.write_bytes(path.read_bytes()[:-6])
    assert get_error_message(read, path).startswith(f"{path}: cannot decompress")


def test_decompressed_size_limit_is_enforced():
    data = gzip.compress(GLIDER_RLE.encode() + b"\n" * 1000)
    assert loads(data) == GLIDER
    assert "exceeds Limits.unpacked=999" in get_error_message(
        loads, data, limits=Limits(unpacked=999)
    )


def test_loads_accepts_bytes_like_objects():
    assert loads(bytearray(b"3.")) == loads(memoryview(b"3.")) == BLINKER


def test_failed_write_preserves_existing_file(tmp_path):
    path = tmp_path / "a.sof"
    write(path, GLIDER)
    assert "store every state" in get_error_message(
        write, path, [BLINKER, loads("x = 1, y = 1, rule = /2/3\nB!")]
    )
    assert "stores one pattern" in get_error_message(write, path, [GLIDER, BLINKER], "nyb-bin")
    assert "requires one pattern, got 0" in get_error_message(write, path, [], "nyb-bin")
    assert [read(file) for file in tmp_path.iterdir()] == [GLIDER]


def test_dumps_rejects_list_of_patterns():
    with pytest.raises(TypeError, match=r"write\(\) takes several"):
        dumps([GLIDER, BLINKER], "sof")


def test_life_subpackage_is_attribute_of_package():
    code = "import lifecodec; print(lifecodec.life.canonical.__name__)"
    output = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT)
    assert output.strip() == b"canonical"


def test_errors_report_position_and_cause(tmp_path):
    (tmp_path / "a.rle").write_text("x = 1, y = 1\n o?")
    with pytest.raises(lifecodec.ParseError) as exception_info:
        read(tmp_path / "a.rle")
    error = exception_info.value
    assert (error.file, error.line, error.column) == (str(tmp_path / "a.rle"), 2, 3)
    assert "unknown format 'gif'" in get_error_message(dumps, GLIDER, "gif")
    assert "read but not written" in get_error_message(dumps, GLIDER, "mcl")
    assert "read()" in get_error_message(loads, str(tmp_path / "a.rle"))
    assert "read()" in get_error_message(loads, r"C:\a.rle")
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "absent.rle")


@pytest.mark.parametrize("format", ["rle", "sof", "nyb"])
def test_read_all_streams_in_bounded_memory(format):
    class InfiniteStream:
        def read(self, size):
            return chunk

    chunk = (dumps(GLIDER.replace(name="g" * 900), format).rstrip() + "\n").encode() * 50
    tracemalloc.start()
    patterns = itertools.islice(read_all(InfiniteStream()), 5000)
    glider_count = sum(pattern == GLIDER for pattern in patterns)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert glider_count == 5000
    assert peak_bytes < 1_500_000


def test_unknown_format_error_diagnoses_ansi_escapes_and_utf16():
    assert "terminal escape sequence" in get_error_message(loads, "\x1b[32mlp1zBZS\x1b[0m")
    assert "UTF-16" in get_error_message(loads, GLIDER_RLE.encode("utf-16-le"))


def test_dumps_literal_types_match_format_registry():
    binary_formats = {name for name in WRITABLE_FORMATS if FORMATS[name].is_binary}
    assert set(get_args(BinaryFormatName.__value__)) == binary_formats
    assert set(get_args(TextFormatName.__value__)) == set(FORMATS) - binary_formats


def test_missing_numpy_fails_only_array_conversion_with_install_hint():
    code = """
import sys
class NumpyBlocker:
    def find_spec(name, *_):
        if name == "numpy":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NumpyBlocker)
import lifecodec
glider = lifecodec.loads("lp1zBZS")
assert lifecodec.draw(lifecodec.split(glider), "png")
glider.to_numpy()
"""
    result = subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT, capture_output=True)
    assert result.stderr.splitlines()[-1].endswith(b"need NumPy: python -m pip install numpy")


@pytest.mark.skipif(not COMPILED, reason="nothing is compiled")
def test_every_cython_module_is_compiled():
    for path in (SOURCE_DIRECTORY / "lifecodec").rglob("*.py"):
        if path.with_suffix(".pxd").exists() or "\nimport cython" in path.read_text("utf-8"):
            module_name = ".".join(path.relative_to(SOURCE_DIRECTORY).with_suffix("").parts)
            assert not find_spec(module_name).origin.endswith(".py"), module_name
