"""Compatibility warnings, and the options and formats that messages suggest."""

import re

import pytest
from support import BLOCK_RLE, GLIDER, GLIDER_RLE, run_cli

import lifecodec
from lifecodec import Pattern

DEFINED = GLIDER.replace(rule="Flip", rule_definition="@RULE Flip\n@TABLE\nn_states:2")
WIDE = Pattern.from_cells([(0, 0), (2**32, 0)])
GENERATIONS_RLE = "x = 2, y = 2, rule = /2/3\n2B$2A!\n"
HISTORY_RLE = "x = 4, y = 2, rule = LifeHistory\n2A.B$2A!\n"
R_PENTOMINO_RLE = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n"


def convert_pattern(pattern, *options):
    result = run_cli("convert", "-", *options, input=lifecodec.dumps(pattern, "rle"))
    assert result.exit_code == 0
    return result.stderr


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        (GLIDER.replace(rule="B36/S23"), "--to cells", "run it as Life; use rle"),
        (GLIDER.replace(rule="B3/S23:T20,20"), "--to cells", "run it as Life; use rle"),
        (WIDE, "--to rle", "beyond 2^31; use mc"),
        (WIDE.flip("diagonal"), "--to life105", "beyond 2^31; use mc"),
        (WIDE, "--to life106", "beyond 2^31; use mc"),
        (GLIDER.replace(position=(0, -(2**31) - 1)), "-o out/", "beyond 2^31; use mc"),
        (WIDE.replace(rule="B03/S23"), "--to rle", "beyond 2^31"),
        (DEFINED, "--to mc", "uncompressed RLE file; use rle"),
        (DEFINED, "--to life105", "uncompressed RLE file; use rle"),
        (DEFINED, "-o a.rle.gz", "uncompressed RLE file; use rle"),
        (GLIDER.replace(rule="MAPg" + "A" * 85), "--to mc", "B0 rule; use rle"),
        (GLIDER.replace(rule="MAPg" + "A" * 21), "--to mc", "B0 rule; use rle"),
        (GLIDER.replace(rule="MAPgAAAAA"), "--to mc", "B0 rule; use rle"),
    ],
)
def test_output_that_golly_misreads_prints_one_warning(pattern, options, message):
    (line,) = convert_pattern(pattern, *options.split()).splitlines()
    assert line.endswith(message)
    for format in re.findall(r"; use (\w+)", line):
        assert convert_pattern(pattern, "--to", format) == ""


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        (GLIDER, "--to cells"),
        (GLIDER, "-o a.rle.gz"),
        (GLIDER.replace(position=(2**31 - 3, -(2**31))), "--to rle"),
        (GLIDER.replace(position=(2**40, 0)), "--bare"),
        (GLIDER.replace(rule="MAPg" + "A" * 84 + "Q"), "--to mc"),
        (GLIDER.replace(rule="MAPgAAAAQ"), "--to mc"),
    ],
)
def test_output_that_golly_reads_prints_no_warning(pattern, options):
    assert convert_pattern(pattern, *options.split()) == ""


@pytest.mark.parametrize(
    ("command", "text", "suggestion"),
    [
        ("convert --to sof", HISTORY_RLE, "--flatten"),
        ("convert --to apgcode", HISTORY_RLE, "--flatten"),
        ("convert --canonical", HISTORY_RLE, "--flatten"),
        ("dedupe --to sof", HISTORY_RLE, "--flatten"),
        ("split --to sof", "x = 2, y = 1, rule = B2/S34H\nAB!", "--flatten"),
        ("convert --canonical --max-generations 2", GLIDER_RLE, "--max-generations 9"),
        ("split --canonical --max-size 4", GLIDER_RLE, "--max-size 9"),
        ("show -o a.gif", R_PENTOMINO_RLE, "--generations 2"),
        ("show -o a.png --size 8192", GLIDER_RLE * 100, "--size 80"),
        ("convert --to mc", HISTORY_RLE * 2, "-o out/"),
        ("convert -o a.csv", GLIDER_RLE, "--to rle"),
    ],
)
def test_suggested_option_succeeds(command, text, suggestion):
    result = run_cli(*command.split(), "-", input=text)
    assert (result.exit_code, suggestion.split()[0] in result.stderr) == (1, True)
    assert run_cli(*command.split(), "-", *suggestion.split(), input=text).exit_code == 0


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("show -o a.gif", "x = 2, y = 1, rule = JvN29\nAB!"),
        ("convert --to apgcode", "x = 2, y = 1, rule = JvN29\nAB!"),
        ("convert --to apgcode", "x = 3, y = 1, rule = B2/S34HHistory\nABA!"),
        ("convert --to apgcode", R_PENTOMINO_RLE),
        ("dedupe --to sof", GENERATIONS_RLE),
        ("stamp --to apgcode", GLIDER_RLE + BLOCK_RLE),
    ],
)
def test_error_suggests_no_option_that_would_fail(command, text):
    result = run_cli(*command.split(), "-", input=text)
    assert (result.exit_code, "--" in result.stderr) == (1, False)


def test_dedupe_compares_flattened_patterns():
    text = HISTORY_RLE + "x = 2, y = 2\n2o$2o!"
    assert run_cli("dedupe", "-", "--flatten", "--to", "sof", input=text).stdout == "2-2.\n"
