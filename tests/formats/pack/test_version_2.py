"""The grid and LZ77 modes, and their selection."""

import lzma
from pathlib import Path

import pytest
from formats.pack import samples
from formats.pack.samples import (
    make_block_lattice,
    make_tape,
    requires_compiler,
    round_trip_pattern,
)
from hypothesis import assume, given
from hypothesis import strategies as st
from support import GLIDER, get_error_message, patterns, read_text, run_interpreted

from lifecodec import Pattern, dumps, loads
from lifecodec.formats.pack.grid.header import GridHeader
from lifecodec.formats.pack.lz77 import PhraseParser
from lifecodec.formats.pack.model import GRID, LZ77, EncodingPlan


@given(
    patterns(max_state=255, spread=40, with_metadata=False), st.integers(0, 7), st.integers(1, 9)
)
def test_grid_mode_round_trips(unit, effort, copy_count):
    assume(unit.population)
    offsets = [(50 * i, i // 3) for i in range(copy_count)]
    states = {(x + dx, y + dy): state for dx, dy in offsets for x, y, state in unit.cells()}
    pattern = samples.make_pattern([(*cell, state) for cell, state in states.items()], unit.rule)
    runs = pattern._runs
    header = GridHeader(runs.width, runs.height, runs.count, runs.max_state, effort)
    assert round_trip_pattern(pattern, EncodingPlan(GRID, grid_header=header)) == pattern


@given(patterns(max_state=255, spread=2**60, with_metadata=False))
def test_lz77_mode_round_trips(pattern):
    phrases = PhraseParser(pattern._runs).parse_phrases(10**6)
    assert round_trip_pattern(pattern, EncodingPlan(LZ77, phrases=phrases)) == pattern


def test_small_patterns_encode_to_version_1_golden_bytes():
    directory = Path(__file__).parent / "golden"
    lines = [dumps(pattern, "pack-text") for pattern in samples.get_golden_patterns()["lines.lpt"]]
    *expected_lines, ash_line = (directory / "lines.lpt").read_text("utf-8").splitlines()
    assert lines[:-1] == expected_lines
    assert len(lines[-1]) < len(ash_line)  # large enough for trials, which version 3 wins
    assert dumps(GLIDER, "pack") == (directory / "glider.lpk").read_bytes()


@requires_compiler
@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param(make_tape(20_000), id="tape"),
        pytest.param(samples.make_circuit(400), id="circuit"),
        pytest.param(make_block_lattice(300), id="blocks"),
        pytest.param(samples.make_glider_lattice(200), id="skewed"),
        pytest.param(samples.make_soup(200, 90, 0.97), id="dense"),
    ],
)
def test_repetitive_pattern_compresses_better_than_xz(pattern):
    text = dumps(pattern, "pack-text")
    assert loads(text) == pattern
    body = "".join(dumps(pattern, "rle").splitlines()[1:]).encode()
    assert 1.3 * len(dumps(pattern, "pack")) < len(lzma.compress(body))
    assert text.startswith(("lp2", "lp3")) or pattern.population < 20_000


@requires_compiler
def test_large_ash_selects_version_2():
    pattern = samples.make_evolved_soup(2200)
    assert dumps(pattern, "pack-text").startswith("lp2")
    assert loads(dumps(pattern, "pack")) == pattern


def test_lz77_decoder_checks_run_limit_before_expanding():
    fake_runs = type("FakeRuns", (), {"count": 2**50})
    pattern = type("FakePattern", (Pattern,), {"_runs": fake_runs})(GLIDER._shape)
    plan = EncodingPlan(LZ77, phrases=[(1, 0, 1, 1), (1, 2**50 - 1)])
    assert "exceeds Limits.runs=250,000,000" in get_error_message(round_trip_pattern, pattern, plan)


def test_version_2_string_is_detected_in_text_and_checksum_covers_version():
    text = dumps(lattice := make_block_lattice(60), "pack-text")
    assert read_text(f"Try {text}, and then lp1zBZS.") == [lattice, GLIDER]
    assert "checksum" in get_error_message(loads, "lp1" + text[3:])
    assert "checksum" in get_error_message(loads, b"\x81" + dumps(lattice, "pack")[1:])


@requires_compiler
def test_uncompiled_encoder_produces_identical_bytes():
    script = (
        "import sys; from lifecodec import dumps, loads; pattern = loads(sys.stdin.read())\n"
        "text = dumps(pattern, 'pack-text'); assert loads(text) == pattern; print(text)"
    )
    for pattern, prefix in (make_tape(1600), "lp3"), (make_block_lattice(50), "lp2"):
        text = run_interpreted(script, dumps(pattern, "rle").encode()).decode().strip()
        assert text == dumps(pattern, "pack-text")
        assert text.startswith(prefix)


@pytest.mark.parametrize(
    "prefix", ["„Schau mal“".encode("cp1252"), "グライダー".encode("shift_jis")]
)
def test_text_with_pack_magic_byte_is_detected_as_text(prefix):
    assert read_text(prefix + b"\n[code]x = 3, y = 3\nbo$2bo$3o![/code]\n") == [GLIDER]
