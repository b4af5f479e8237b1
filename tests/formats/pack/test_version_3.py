"""The matched run and extended grid modes, rule names, and selection by trial."""

import io
import lzma
from contextlib import suppress
from random import Random

import pytest
from formats.pack import samples
from formats.pack.samples import make_phrase_rows, make_tape, requires_compiler, round_trip_pattern
from hypothesis import assume, given
from hypothesis import strategies as st
from support import GLIDER, GUN, get_error_message, patterns, read_text, run_interpreted

import lifecodec
from lifecodec import Limits, dumps, loads
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.grid.header import GridHeader
from lifecodec.formats.pack.mode_selection import select_mode
from lifecodec.formats.pack.model import EXTENDED_GRID, MATCHED_RUNS, EncodingPlan, acquire_model

SPARSE_ROWS = make_phrase_rows(200, 20, 5000)


def encode_pattern(pattern, plan):
    acquire_model().encode_pattern(coder := ArithmeticCoder(), pattern, plan, 3)
    return coder.flush_codeword(8)[0]


@given(patterns(max_state=255, spread=2**60, with_metadata=False))
def test_matched_run_mode_round_trips(pattern):
    assert round_trip_pattern(pattern, EncodingPlan(MATCHED_RUNS)) == pattern


@given(patterns(max_state=255, spread=40, with_metadata=False), st.integers(1, 7))
def test_extended_grid_mode_round_trips(pattern, effort):
    assume(pattern.population)
    runs = (pattern := pattern.replace(position=(0, 0)))._runs
    header = GridHeader(runs.width, runs.height, runs.count, runs.max_state, effort, True)
    assert round_trip_pattern(pattern, EncodingPlan(EXTENDED_GRID, grid_header=header)) == pattern


@pytest.mark.parametrize(
    "rule", ["Particle-collider_emulated", "a" * 255, "a" * 256, "é" + "a" * 20]
)
def test_rule_name_round_trips(rule):
    assert round_trip_pattern(GLIDER.replace(rule=rule), EncodingPlan(MATCHED_RUNS)).rule == rule


def test_replayed_trial_equals_direct_encoding():
    plan = select_mode(acquire_model(), tape := make_tape(400))
    assert plan.recording
    assert encode_pattern(tape, plan) == encode_pattern(tape, plan._replace(recording=None))


@requires_compiler
@pytest.mark.parametrize(
    ("make_pattern", "arguments"),
    [
        pytest.param(make_phrase_rows, (20_000, 20_000, 4), id="one row"),
        pytest.param(make_phrase_rows, (20_000, 2000, 6), id="thin rows"),
        pytest.param(make_phrase_rows, (20_000, 150, 10_000), id="sparse"),
        pytest.param(make_phrase_rows, (100_000, 300, 10_000), id="sampled"),
        pytest.param(make_phrase_rows, (5000, 70, 10**12), id="huge box"),
        pytest.param(make_phrase_rows, (5000, 70, 2, 255), id="255 states"),
        pytest.param(samples.make_triangle, (5000,), id="triangle"),
    ],
)
def test_pack_is_smaller_than_xz(make_pattern, arguments):
    data = dumps(pattern := make_pattern(*arguments), "pack")
    assert loads(data) == pattern
    body = "".join(dumps(pattern, "rle").splitlines()[1:]).encode()
    assert 1.3 * len(data) < len(lzma.compress(body))


@requires_compiler
def test_repeated_noise_costs_the_entropy_of_one_copy():
    soup = samples.make_soup(520, 520)
    assert len(dumps(soup | soup.translate(0, 520), "pack")) < 1.02 * 520**2 / 8


@requires_compiler
@pytest.mark.parametrize("arguments", [(20_000, 2000, 6), (20_000, 150, 10_000)])
def test_later_pattern_of_collection_is_as_small_as_first(arguments):
    lifecodec.write(file := io.BytesIO(), [GLIDER, pattern := make_phrase_rows(*arguments)], "pack")
    assert len(file.getvalue()) < len(dumps(pattern, "pack")) + 20


def test_collection_stays_in_version_3_after_upgrade():
    expected = [GUN, SPARSE_ROWS, *[samples.make_soup(20, 20, 0.5, i) for i in range(3)], GLIDER]
    lifecodec.write(file := io.BytesIO(), expected, "pack")
    assert list(lifecodec.read_all(io.BytesIO(file.getvalue()))) == expected


def test_version_3_string_is_detected_in_text():
    assert (text := dumps(SPARSE_ROWS, "pack-text")).startswith("lp3")
    assert read_text(f"Try {text}, and then lp1zBZS.") == [SPARSE_ROWS, GLIDER]
    assert "checksum" in get_error_message(loads, "lp2" + text[3:])


@pytest.mark.parametrize("pattern", [SPARSE_ROWS, make_tape(400)], ids=["runs", "grid"])
def test_decoder_checks_run_limit(pattern):
    with pytest.raises(lifecodec.LimitError, match="runs=50"):
        loads(dumps(pattern, "pack"), limits=Limits(runs=50))


@requires_compiler
@pytest.mark.parametrize("pattern", [SPARSE_ROWS, make_tape(400)], ids=["runs", "grid"])
def test_corrupt_codeword_raises_only_library_errors(pattern):
    codeword, random = encode_pattern(pattern, select_mode(acquire_model(), pattern)), Random(1)
    decoded_patterns = []
    for _ in range(100):
        data = bytearray(codeword)
        data[random.randrange(len(data) // 2)] ^= random.randrange(1, 256)
        with suppress(lifecodec.Error):
            coder = ArithmeticCoder(bytes(data))
            decoded_patterns.append(acquire_model().decode_pattern(coder, Limits(runs=5000), 3))
    assert pattern not in decoded_patterns


@requires_compiler
def test_uncompiled_encoder_produces_identical_bytes():
    script = (
        "import sys, lifecodec as lc\n"
        "for pattern in lc.read_all(sys.stdin.buffer): print(lc.dumps(pattern, 'pack-text'))"
    )
    expected = [make_phrase_rows(400, 40, 10**12, 9), samples.make_triangle(100), SPARSE_ROWS]
    lifecodec.write(file := io.BytesIO(), expected, "pack")
    lines = run_interpreted(script, file.getvalue()).decode().splitlines()
    assert lines == [dumps(pattern, "pack-text") for pattern in expected]
