import io
import string
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from formats.pack.samples import (
    SYMMETRY_GROUPS,
    generate_soup_cells,
    make_block_lattice,
    make_deep_tree,
    make_guns,
    make_pattern,
    make_soup,
    make_tape,
    requires_compiler,
    symmetrize_cells,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    COMPILED,
    ENVIRONMENT,
    GLIDER,
    GUN,
    ROOT,
    get_error_message,
    needs_corpus,
    read_corpus_archive,
)

import lifecodec
from lifecodec import Error, Limits, Pattern, dumps, loads
from lifecodec.formats.pack import container
from lifecodec.formats.pack.blocks import BLOCK_TYPES, serialize_block
from lifecodec.formats.pack.container import Packer

BASE64_DIGITS = string.ascii_letters + string.digits + "-_"
CORRUPTION_MESSAGE = "the pack data is corrupt or truncated"


def pack_patterns(patterns):
    lifecodec.write(file := io.BytesIO(), patterns, "pack")
    return file.getvalue()


def unpack_patterns(data, **options):
    return list(lifecodec.read_all(io.BytesIO(data), **options))


def measure_size(pattern):
    data = dumps(pattern, "pack")
    assert loads(data) == pattern
    return len(data)


@settings(max_examples=60)
@given(
    st.sets(st.tuples(st.integers(-4, 14), st.integers(-4, 14)), min_size=1, max_size=25),
    st.sampled_from(SYMMETRY_GROUPS),
    st.booleans(),
)
def test_symmetric_pattern_round_trips(cells, group, parity):
    pattern = Pattern.from_cells(symmetrize_cells(cells, group, parity))
    assert loads(dumps(pattern, "pack-text")) == pattern


@requires_compiler
@pytest.mark.parametrize(
    "cells",
    [
        generate_soup_cells(300, 30),
        generate_soup_cells(30, 300),
        [(x, 0) for x in range(5000)],
        [(i, i) for i in range(2000)],
        [(-i, i) for i in range(256)],
        symmetrize_cells([(i, 127) for i in range(128)], range(8), True),
        [(0, 0), (2**27 - 1, 2**27 - 1)],
        [(0, 2**27 - 1), (2**27 - 1, 0), (5, 5)],
        [(0, 0), (2**27, 1)],
        [(-(2**61), 0), (2**61 - 2, 2**62 - 2)],
    ],
    ids=range(10),
)
def test_boundary_cluster_sizes_and_distances_round_trip(cells):
    pattern = Pattern.from_cells(cells)
    assert loads(dumps(pattern, "pack")) == pattern


def test_symmetry_and_repetition_add_few_bytes():
    symmetric_cells = symmetrize_cells(generate_soup_cells(12, 12), SYMMETRY_GROUPS[5], True)
    assert measure_size(make_pattern(symmetric_cells)) < measure_size(make_soup(12, 12)) + 10
    assert measure_size(make_guns(40)) < 10 * measure_size(GUN)
    assert measure_size(make_block_lattice(30)) < 40


@requires_compiler
@pytest.mark.parametrize(("width", "height"), [(512, 512), (2**18 + 50, 1), (3, 2**17)])
def test_soup_encodes_to_one_bit_per_cell(width, height):
    assert measure_size(make_soup(width, height)) < width * height / 8 + 20


@requires_compiler
def test_dense_periodic_pattern_does_not_select_bernoulli_mode():
    tile, offsets = generate_soup_cells(8, 8), range(0, 512, 8)
    cells = [(x + i, y + j) for x, y in tile for i in offsets for j in offsets]
    assert measure_size(make_pattern(cells)) < 500


def test_deep_tree_round_trips_without_expansion():
    pattern = make_deep_tree(3000 if COMPILED else 1100)
    assert measure_size(pattern) < 10 * pattern._shape.root
    assert "exceeds" in get_error_message(lambda: loads(dumps(pattern, "pack"))._runs)


def test_small_tree_encodes_identically_to_its_runs():
    assert dumps(loads(dumps(GUN, "mc")), "pack") == dumps(GUN, "pack")


def test_collection_compresses_repeated_pattern():
    pattern = make_soup(20, 20)
    assert len(pack_patterns([pattern] * 20)) < 2 * measure_size(pattern)


def test_pooled_models_are_independent_of_call_order_and_thread():
    patterns = [make_soup(9, 9, 0.4, seed) for seed in range(12)] + [make_guns(9)]
    expected = [dumps(pattern, "pack") for pattern in patterns]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(dumps, patterns[::-1], ["pack"] * 13)) == expected[::-1]
        assert list(pool.map(loads, expected)) == patterns


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(container, "BLOCK_SIZE", 10)
    patterns = [make_soup(10, 10, 0.5, seed) for seed in range(4)]
    packer = Packer(Limits())
    return patterns, [*map(packer.add, patterns), packer.finish()][1:]


def test_collection_is_encoded_and_decoded_incrementally(small_blocks):
    patterns, blocks = small_blocks
    assert all(blocks)
    assert unpack_patterns(b"".join(blocks)) == patterns
    reader = lifecodec.read_all(io.BytesIO(b"".join(blocks[:2])))
    assert [next(reader), next(reader)] == patterns[:2]
    with pytest.raises(lifecodec.TruncatedError):
        next(reader)


@pytest.mark.parametrize("order", [(1, 2, 3), (0, 2, 3), (0, 2, 1, 3), (0, 1, 2, 3, 3), (3,)])
def test_missing_or_reordered_block_raises(small_blocks, order):
    data = b"".join(small_blocks[1][i] for i in order)
    assert "corrupt" in get_error_message(unpack_patterns, data)


def generate_corruptions(data, replacements):
    """Yield each truncation, deletion, duplication, transposition and substitution."""
    for i in range(len(data)):
        head, digit, tail = data[:i], data[i : i + 1], data[i + 1 :]
        yield from (head, head + tail, head + 2 * digit + tail, head + tail[:1] + digit + tail[1:])
        yield from (head + replacement + tail for replacement in replacements)


@pytest.mark.parametrize("pattern", [GLIDER, GUN, GUN.replace(rule="B36/S23", position=(3, 4))])
def test_single_digit_corruption_raises(pattern):
    text, data = dumps(pattern, "pack-text"), dumps(pattern, "pack")
    corruptions = set(generate_corruptions(text, BASE64_DIGITS[::3] + ". !"))
    corruptions |= set(generate_corruptions(data, [bytes([byte]) for byte in range(0, 256, 13)]))
    for corruption in corruptions - {text, data}:
        with pytest.raises(Error):
            loads(corruption, "pack-text" if isinstance(corruption, str) else "pack")


def test_truncated_or_padded_codeword_with_valid_checksum_raises():
    codeword = dumps(make_guns(6), "pack")[1:-2]
    for variant in [*(codeword[:length] for length in range(len(codeword))), codeword + b"\0"]:
        data, _ = serialize_block(BLOCK_TYPES[0x81], b"", variant)
        with pytest.raises(Error):
            unpack_patterns(data, limits=Limits(runs=2000, unpacked=2000))


@pytest.mark.parametrize(
    "patterns",
    [
        (GUN, make_guns(6), make_deep_tree(9), GLIDER),
        pytest.param((make_tape(600), make_block_lattice(60)), marks=requires_compiler),
    ],
    ids=["version 1", "version 2"],
)
def test_random_codeword_with_valid_checksum_raises_only_library_errors(patterns):
    random, messages = Random(1), set()
    files = [dumps(pattern, "pack") for pattern in patterns]
    for _ in range(600 if COMPILED else 20):
        tag, *codeword = random.choice(files)[:-2]
        prefix = bytes(codeword[: random.randrange(len(codeword))])
        suffix = random.randbytes(random.randrange(1, 60))
        data, _ = serialize_block(BLOCK_TYPES[tag], b"", prefix + suffix)
        try:
            unpack_patterns(data, limits=Limits(8000, 0, 2000))
        except Error as error:
            messages.add(error.cause)
    assert CORRUPTION_MESSAGE in messages


@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param(make_block_lattice(40), id="objects"),
        pytest.param(make_pattern([(0, i * 2**30) for i in range(200)]), id="runs"),
        pytest.param(make_deep_tree(40), id="tree"),
        pytest.param(make_tape(600), id="grid"),
        pytest.param(make_block_lattice(60), id="lz77"),
    ],
)
def test_decoder_enforces_run_limit(pattern):
    data = dumps(pattern, "pack")
    message = get_error_message(lambda: loads(data, limits=Limits(runs=100))._runs)
    assert "exceeds Limits.runs=100 " in message


def test_decoder_accepts_run_count_equal_to_limit():
    row = make_pattern([(x, 0) for x in range(60000 if COMPILED else 600)])
    assert loads(dumps(row, "pack"), limits=Limits(runs=1)) == row


def test_decoder_enforces_metadata_size_limit():
    data = dumps(GLIDER.replace(comments="a" * 500), "pack")
    message = get_error_message(loads, data, limits=Limits(unpacked=100))
    assert "101 bytes exceeds Limits.unpacked=100 " in message


@pytest.mark.parametrize("outcomes", ["+", "-", "+-", "-+", "+-+", "++--++-+", "+-+-"])
def test_packer_continues_after_failed_pattern(outcomes):
    packer, data, expected = Packer(Limits(output=30)), b"", []
    for seed, outcome in enumerate(outcomes):
        if outcome == "-":
            message = get_error_message(packer.add, make_soup(20, 20, 0.5, seed))
            assert "exceeds Limits.output=30 " in message
        else:
            expected.append(make_soup(5, 5, 0.5, seed))
            data += packer.add(expected[-1], ("a", "rle") if seed % 3 else None)
    assert unpack_patterns(data + packer.finish()) == expected


def test_unsupported_version_is_reported():
    expected = "unsupported pack version (expected 1 to 3): "
    expected += "the data is corrupt or requires a newer lifecodec"
    assert get_error_message(loads, b"\x87abcdef") == expected
    assert get_error_message(loads, "lp4abcdef") == f"line 1, column 1: {expected}"


def test_pack_text_errors_report_line_and_column():
    text = dumps(GUN, "pack-text")
    assert get_error_message(unpack_patterns, f"{text}\n  {text[:-1]}\n".encode()) == (
        f"<input>, line 2, column 3: checksum mismatch: {CORRUPTION_MESSAGE}"
    )
    assert get_error_message(loads, f"{text[:6]}+{text[7:]}") == (
        "line 1, column 7: unexpected character '+' in a pack-text string"
    )


def test_line_wrapped_strings_are_joined():
    text = textwrap.fill(dumps(guns := make_guns(9), "pack-text"), 12, break_on_hyphens=False)
    patterns = unpack_patterns(f"{text} (Guns)\n{text}\n{dumps(GLIDER, 'pack-text')}".encode())
    assert patterns == [guns, guns, GLIDER]
    assert patterns[0].name == "Guns"


def test_string_with_trailing_period_is_not_detected_as_sof():
    text = dumps(GUN, "pack-text")
    assert loads(text + ".") == GUN
    assert "--from sof" in get_error_message(loads, text[:-1] + ".")


@pytest.mark.skipif(sys.version_info < (3, 15), reason="requires lazy imports")
def test_pack_package_and_optional_modes_are_imported_lazily():
    script = (
        "import sys, lifecodec; lifecodec.dumps(lifecodec.loads('3o!', 'rle'), 'sof');"
        "assert not any('formats.pack' in name for name in sys.modules);"
        "lifecodec.dumps(lifecodec.loads('3o!', 'rle'), 'pack'); assert 'numpy' not in sys.modules;"
        "assert not {f'lifecodec.formats.pack.{name}' for name in ('grid', 'lz77', 'quadtree')} "
        "& set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, check=True)


@requires_compiler
def test_prior_script_is_deterministic(tmp_path):
    for name in "ab":
        command = [sys.executable, ROOT / "scripts" / "pack_prior", tmp_path / name, "10", "60"]
        subprocess.run(command, env=ENVIRONMENT, check=True)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@needs_corpus
@requires_compiler
def test_corpus_patterns_round_trip_as_one_collection():
    files = [data for _, data in sorted(read_corpus_archive("lifewiki.zip").items())[::9]]
    expected = [
        pattern for data in files if len(data) < 50_000 for pattern in unpack_patterns(data)
    ]
    actual = unpack_patterns(pack_patterns(expected))
    assert actual == expected
    assert [pattern.comments for pattern in actual] == [pattern.comments for pattern in expected]
