"""A bad entry affects only itself, and corruption is reported and never becomes a comment."""

import gzip
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BLOCK, BLOCK_RLE, GLIDER, GLIDER_RLE, get_error_message, read_text, run_cli

from lifecodec import Limits, Pattern, dumps, loads, read
from lifecodec.text.line_buffer import MAX_COMMENT_COUNT


def read_with_errors(text, name=None):
    errors = []
    return read_text(text, name, on_error=errors.append), errors


def make_entries(format, count):
    patterns = [
        Pattern.from_cells(
            [(x, y) for x in range(0, 12, 2) for y in range(8 + index % 5)],
            "B36/S23",
            name=f"entry {index}",
            comments=["Wow! A comment"],
        )
        for index in range(count)
    ]
    return patterns, [dumps(pattern, format).rstrip("\n").encode() + b"\n" for pattern in patterns]


@pytest.mark.parametrize("name", [None, "a.rle"])
@pytest.mark.parametrize(
    ("entry", "position"),
    [
        ("x = q3, y = 3, rule = B36/S23\nbo$2bo$3o!", (5, 1)),
        ("x = 3, y = , rule = B36/S23\nbo$2bo$3o!", (5, 1)),
        ("= 3, y = 3, rule = B36/S23\nbo$2bo$3o!", (5, 1)),
        ("x  3, y = 3\nbo$2bo$3o!", (5, 1)),
        ("x = 3, y = 3, rale = B36/S23\nbo$2bo$3o!", (5, 1)),
        ("x = 3, y = 3, rule = B3/S23\nbo$2b?$\n#C Oh!\n3o!", (6, 6)),
        ("x = 3, y = 3, rule = B3/S23\nb0$2b0$30!", (6, 2)),
        ("x = 3, y = 3, rule = B3/S23\nbo$2b0$3o!", (6, 6)),
        ("x = 3, y = 3, rule = B3/S23\nbo$2bo$30!", (6, 9)),
        ("x = 3, y = 3, rule = B3/S23\nboS2bo$3o!", (6, 3)),
        ("x = 3, y = 3, rule = B3/S23\nbo$2b", (7, 1)),
        ("x = 3, y = 3, rule = B3/S23", (7, 29)),
        ("x = 3, y = 3, rule = B38/S23", (5, 29)),
        ("x = 3, y = 3, rule = B3/S23\nbo$2bo$3!", (6, 8)),
    ],
)
def test_bad_rle_entry_affects_only_itself(entry, position, name):
    text = f"#N first\n{BLOCK_RLE}#N bad\n{entry}\n#N last\n{GLIDER_RLE.replace('B3/', 'B38/')}"
    patterns, errors = read_with_errors(text, name)
    assert [(pattern.name, pattern.population, pattern.comments) for pattern in patterns] == [
        ("first", 4, ()),
        ("last", 5, ()),
    ]
    assert [(error.line, error.column) for error in errors] == [position]


def test_malformed_header_in_post_is_error():
    text = "Look:\nx = q3, y = 3, rule = B36/S23\nbo$2bo$3o!\nand [code]2o$2o![/code]"
    patterns, errors = read_with_errors(text)
    assert ([pattern.population for pattern in patterns], errors[0].line) == ([4], 2)


def test_collection_with_bad_entry_is_written_without_it(tmp_path):
    text = GLIDER_RLE * 4999 + GLIDER_RLE.replace("2bo", "2?o") + GLIDER_RLE * 5000
    result = run_cli("convert", "-", "-o", tmp_path / "one.sof", input=text)
    assert result.exit_code == 1
    assert "line 10000, column 5" in result.stderr
    assert (tmp_path / "one.sof").read_text() == "0111-021-3.\n" * 9999


@pytest.mark.parametrize("format", ["cells", "life105", "mc"])
def test_bad_file_among_concatenated_files_affects_only_itself(format):
    expected, entries = make_entries(format, 3)
    entries[1] = entries[1][:-4] + b"?" + entries[1][-3:]
    patterns, errors = read_with_errors(b"".join(entries))
    assert (patterns, len(errors)) == ([expected[0], expected[2]], 1)


@pytest.mark.parametrize("format", ["rle", "sof", "nyb", "pack-text", "cells"])
@given(st.integers(0, 5000), st.sampled_from([8, 100, 512, 4096, 10**6]))
def test_zero_filled_block_is_reported_and_other_entries_are_read(format, start, size):
    expected, entries = make_entries(format, 120)
    data = b"".join(entries)
    end = min(start + size, len(data))
    patterns, errors = read_with_errors(
        data[:start] + bytes(end - start) + data[end:], f"a.{format}"
    )
    lines = data[:start].split(b"\n")
    assert (len(lines), len(lines[-1]) + 1) in [(error.line, error.column) for error in errors]
    assert all(pattern in expected and "\0" not in repr(pattern.comments) for pattern in patterns)
    names, offset = {pattern.name for pattern in patterns}, 0
    for pattern, entry in zip(expected, entries, strict=True):
        # In plaintext, the first comment of one file may as well be the last of the previous one.
        margin = 20 if format == "cells" else 0
        if offset + len(entry) + margin <= start or offset > end:
            assert pattern.name in names
        offset += len(entry)


@pytest.mark.parametrize("seed", range(10))
def test_binary_block_is_reported(seed):
    expected, entries = make_entries("rle", 100)
    data = b"".join(entries)
    data = data[:4096] + random.Random(seed).randbytes(4096) + data[8192:]
    patterns, errors = read_with_errors(data, "a.rle")
    assert errors
    assert all(pattern in expected for pattern in patterns)
    assert patterns[-1].name == "entry 99"


def test_random_bytes_contain_no_pattern():
    patterns, errors = read_with_errors(random.Random(1).randbytes(5_000_000), "a.rle")
    assert (patterns, len(errors)) == ([], 1)


def test_zero_filled_part_of_post_is_reported():
    text = "One: [code]2o$2o![/code] and" + "\0" * 99 + "then\n[code]3o![/code]"
    patterns, errors = read_with_errors(text)
    assert (len(patterns), [error.column for error in errors]) == (2, [29])


@pytest.mark.parametrize("suffix", ["\0", "\n\0", "\n\x1a" + "\0" * 99])
def test_string_terminator_and_dos_padding_are_ignored(suffix):
    pattern = loads(GLIDER_RLE.rstrip() + suffix)
    assert (pattern, pattern.comments) == (GLIDER, ())


def test_unterminated_body_in_row_is_read():
    patterns = read_text("cat 2o$2o! 60 0 0 .\ncat 2o$obo$2bo$2b2o 10 -2 -2 *\n")
    assert [pattern.population for pattern in patterns] == [4, 7]
    assert "truncated" in get_error_message(read_text, "It starts with 2o$obo$2bo... and goes on")


def test_blank_lines_take_no_memory_each():
    text = b"#N a\n" + b"\n" * 3_000_000 + BLOCK_RLE.encode()
    tracemalloc.start()
    try:
        assert loads(text) == BLOCK
        assert tracemalloc.get_traced_memory()[1] < 4 * len(text)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("comment", "cells"), [("#C a\n", BLOCK_RLE), ("!a\n", "OO\nOO\n")])
def test_comment_count_is_limited(comment, cells):
    message = get_error_message(loads, comment * (MAX_COMMENT_COUNT + 2) + cells)
    assert "comment lines exceed the limit of 2,000,000" in message


def test_huge_body_is_refused_before_its_runs_are_stored(tmp_path):
    with gzip.open(path := tmp_path / "a.rle.gz", "wb", compresslevel=1) as file:
        file.writelines([b"x = 1, y = 1\n", *[b"o$" * 2**20] * 100, b"!"])
    tracemalloc.start()
    try:
        message = get_error_message(read, path, limits=Limits(runs=100_000_000))
        assert tracemalloc.get_traced_memory()[1] < 150_000_000
    finally:
        tracemalloc.stop()
    assert "exceeds Limits.runs=100,000,000" in message
