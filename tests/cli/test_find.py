import json
import os
import pickle
from pathlib import Path

import pytest
from support import GLIDER, GLIDER_RLE, run_cli

import lifecodec
from lifecodec.cli import scheduling
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.life.matching import Query
from lifecodec.life.search import Search

EXPECTED_MATCHES = "all.sof:2: Glider\nall.sof:4:\n"


@pytest.fixture(autouse=True)
def collection(working_directory):
    lines = ["2-2. (Block)", "3-12-0111. (Glider)", "012-21-0111. (R)", "21-012-12."]
    Path("all.sof").write_text("\n".join(lines))


@pytest.mark.parametrize("name", [name for name in WRITABLE_FORMATS if not FORMATS[name].is_binary])
def test_query_accepts_text_in_every_format(name):
    result = run_cli("find", lifecodec.dumps(GLIDER, name), "all.sof")
    assert (result.exit_code, result.stdout, result.stderr) == (0, EXPECTED_MATCHES, "")


def test_query_accepts_file_and_stdin():
    Path("glider.rle").write_text(GLIDER_RLE)
    assert run_cli("find", "glider.rle", "all.sof").stdout == EXPECTED_MATCHES
    assert run_cli("find", "-", "all.sof", input=GLIDER_RLE).stdout == EXPECTED_MATCHES


def test_json_output_has_location_name_and_position():
    match = json.loads(run_cli("find", "xs4_33", "all.sof", "--json").stdout)
    assert match == {"file": "all.sof", "line": 1, "name": "Block", "position": [0, 0]}


def test_non_periodic_query_warns_of_single_phase_search():
    result = run_cli("find", "bo$3o$o!", "all.sof")
    assert (result.exit_code, result.stdout) == (0, "all.sof:3: R\n")
    assert "searching for this phase only" in result.stderr


def test_exit_status_matches_grep():
    result = run_cli("find", "xp2_7", "all.sof")
    assert (result.exit_code, result.output) == (1, "")
    result = run_cli("find", "xq4_153", "absent.sof", "all.sof")
    assert (result.exit_code, result.stdout) == (2, EXPECTED_MATCHES)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("glider.rle", "glider.rle: no such file"), ("all.sof", "got 2 or more"), ("", "empty")],
)
def test_invalid_query_exits_with_status_2(pattern, message):
    result = run_cli("find", pattern, "all.sof")
    assert result.exit_code == 2
    assert message in result.stderr


def test_query_is_picklable():
    query = Query(lifecodec.loads("xq4_153"), lifecodec.Limits(), {})
    assert pickle.loads(pickle.dumps(query)).matches(GLIDER)


def test_matches_are_printed_as_they_are_found(monkeypatch):
    printed_counts = []

    def find_positions(search, pattern):
        yield from ((x, 0) for x in range(150_000))
        assert sum(printed_counts) >= 149_000
        raise lifecodec.Error("stopped")

    monkeypatch.setattr(Search, "find_positions", find_positions)
    monkeypatch.setattr(
        "lifecodec.cli.find.print_result", lambda text: printed_counts.append(text.count("\n") + 1)
    )
    result = run_cli("find", "xs4_33", "3o!")
    assert (result.exit_code, sum(printed_counts), "stopped" in result.stderr) == (2, 150_000, True)


def test_document_with_many_matches_is_streamed_in_order_with_process_pool(monkeypatch):
    Path("many.rle").write_text(f"x = 0, y = 0\n{'2o2b' * 10_200}${'2o2b' * 10_200}!")
    arguments = "find", "xs4_33", "all.sof", "all.sof", "many.rle", "all.sof"
    expected = run_cli(*arguments).stdout
    monkeypatch.setattr(scheduling, "_POOL_STARTUP_SECONDS", 0)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    assert (run_cli(*arguments).stdout, expected.count("\n")) == (expected, 10_203)
