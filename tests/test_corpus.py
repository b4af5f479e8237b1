"""Compatibility with Golly: parsing of public collections, and Golly's parsing of our output."""

import gzip
import io
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CORPUS,
    compute_digest,
    get_error_message,
    get_fields,
    load_expected_results,
    needs_bgolly,
    needs_corpus,
    patterns,
    read_corpus_archive,
    run_bgolly,
)

import lifecodec
from lifecodec import dumps, loads
from lifecodec.rules import parse_rule

GOLLY_DIRECTORY = Path("/usr/share/golly")
needs_golly_patterns = pytest.mark.skipif(
    not (GOLLY_DIRECTORY / "Patterns").is_dir(), reason="Golly's patterns are absent"
)


def read_named_file(name, data):
    file = io.BytesIO(data)
    file.name = name
    return lifecodec.read(file)


def read_with_golly(data, rule="B3/S23"):
    """Parse `data` with Golly, and load its macrocell output, which preserves coordinates."""
    if parse_rule(rule).state_count == 2:
        algorithm = "HashLife"
    elif re.match(r"\d*/\d*/\d+", rule):
        algorithm = "Generations"
    else:
        algorithm = "JvN" if rule.startswith(("JvN", "Nobili", "Hutton")) else "RuleLoader"
    options = "-a", algorithm, "-s", f"{GOLLY_DIRECTORY}/Rules/"
    return loads(run_bgolly(data, ".txt", *options, output_extension=".mc"))


@needs_corpus
@pytest.mark.parametrize("archive", ["lifewiki.zip", "lifewiki-lif.zip", "mcell.zip"])
def test_corpus_files_match_expected_results(archive):
    patterns_by_name = {
        name: read_named_file(name, data) for name, data in read_corpus_archive(archive).items()
    }
    expected_rows = {
        name: expected
        for (row_archive, name), expected in load_expected_results().items()
        if row_archive == archive
    }
    assert len(expected_rows) > 500
    for name, expected in expected_rows.items():
        pattern = patterns_by_name[name]
        actual = pattern.population, pattern.width, pattern.height, compute_digest(pattern)
        assert actual == expected, name


def parse_reference_cells(text):
    """Return the cells of `text`. A minimal oracle for files that Golly cannot verify."""
    state_prefixes = " "
    if "\n#L " in text:
        body, state_prefixes = "".join(re.findall(r"(?m)^#L (.*)", text)), " abcdefghij"
    elif re.search(r"(?m)^ *-?\d+ +-?\d+$", text):
        return {(int(x), int(y), 1) for x, y in re.findall(r"(?m)^ *(-?\d+) +(-?\d+)$", text)}
    elif match := re.search(r"(?ms)^x = [^\n]*(.*?)!", text):
        body = match[1].replace("\n", "").translate(str.maketrans("bo", ".A"))
    else:
        body = re.sub("[O*]", "A", "$".join(re.findall(r"(?m)^[\d.O*]+$", text)))
    cells, x, y = set(), 0, 0
    for digits, prefix, symbol in re.findall(r"(\d*)([a-j]?)([.$A-X])", body):
        count = int(digits or 1)
        if symbol.isalpha():
            state = 24 * state_prefixes.index(prefix or " ") + ord(symbol) - ord("A") + 1
            cells |= {(x + i, y, state) for i in range(count)}
        x, y = (0, y + count) if symbol == "$" else (x + count, y)
    return cells


@needs_corpus
@pytest.mark.parametrize("archive", ["lifewiki.zip", "mcell.zip"])
def test_files_without_expected_results_match_reference_parser(archive):
    for name, data in read_corpus_archive(archive).items():
        if (archive, name) in load_expected_results():
            continue
        text, pattern = data.decode("latin-1").replace("\r", ""), read_named_file(name, data)
        reference = lifecodec.Pattern.from_cells(parse_reference_cells(text))
        assert pattern._runs.records == reference._runs.records, name
        assert get_fields(loads(dumps(pattern, "rle"))) == get_fields(pattern), name
        # The picture in eatguns.l has five cells fewer than its first line declares.
        declared_size = re.search(r"\(cells (\d+) length (\d+) width (\d+)", text)
        if declared_size and not name.endswith("eatguns.l"):
            expected = tuple(map(int, declared_size.groups()))
            assert (pattern.population, pattern.height, pattern.width) == expected, name
        if (game_match := re.search(r"#GAME (.*)", text)) and game_match[1] != "Vote for Life":
            assert not pattern.rule.startswith("B"), name


@needs_corpus
@needs_bgolly
@pytest.mark.parametrize("name", ["caterpillar", "centipede", "gemini", "pi", "waterbear"])
def test_large_patterns_match_golly(name):
    path = CORPUS / "large" / f"{name}.mc.gz"
    pattern = lifecodec.read(path)
    macrocell_text = dumps(lifecodec.Pattern(pattern._runs, pattern.position), "mc")
    assert read_with_golly(macrocell_text) == pattern
    if name == "waterbear":
        golly_rle = run_bgolly(path.read_bytes(), ".mc.gz", "-a", "HashLife")
        assert loads(golly_rle).bare() == pattern.bare()
    if name == "gemini":
        assert "plaintext grows with the bounding box" in get_error_message(dumps, pattern, "cells")


@needs_golly_patterns
def test_all_bundled_golly_patterns_load():
    paths = [path for path in (GOLLY_DIRECTORY / "Patterns").rglob("*.*") if path.suffix != ".lua"]
    patterns_by_name = {path.name: list(lifecodec.read_all(path)) for path in paths}
    assert len(patterns_by_name) > 300
    # This archive contains only a script that generates its pattern.
    empty_files = {
        name
        for name, file_patterns in patterns_by_name.items()
        if not any(pattern.population for pattern in file_patterns)
    }
    assert empty_files <= {"unit-fraction-orthogonal-spaceships.zip"}


@needs_bgolly
@needs_golly_patterns
@pytest.mark.parametrize("glob", ["*.lif", "*.mcl", "*.mc", "*.mc.gz"])
def test_bundled_golly_patterns_match_golly(glob):
    for path in (GOLLY_DIRECTORY / "Patterns").rglob(glob):
        pattern, data = lifecodec.read(path), path.read_bytes()
        if re.match(r"R\d", pattern.rule):  # Larger than Life, for which Golly writes no macrocell
            golly_pattern = loads(run_bgolly(data, ".mcl", "-a", "Larger than Life"))
            assert golly_pattern._runs.records == pattern._runs.records, path
            continue
        data = gzip.decompress(data) if path.suffix == ".gz" else data
        golly_pattern = read_with_golly(data, pattern.rule)
        assert golly_pattern.replace(rule=pattern.rule) == pattern, path
        assert golly_pattern.rule.upper() == pattern.rule.upper(), path
        assert read_with_golly(dumps(pattern, "mc"), pattern.rule) == golly_pattern, path


@needs_bgolly
@pytest.mark.parametrize("format", ["rle", "cells", "life105", "life106", "mc"])
@settings(max_examples=25)
@given(pattern=patterns(), rule=st.sampled_from(["B3/S23", "B36/S23", "B2-a/S12", "B2/S"]))
def test_golly_reads_serialized_patterns(format, pattern, rule):
    pattern = pattern.replace(rule=rule)
    golly_pattern = read_with_golly(dumps(pattern, format))
    if format == "cells":
        assert golly_pattern._runs.records == pattern._runs.records
    else:
        assert golly_pattern == pattern


@needs_bgolly
@settings(max_examples=25)
@given(pattern=patterns(255))
def test_golly_reads_multi_state_macrocell_output(pattern):
    pattern = pattern.replace(rule="/2/256")
    assert read_with_golly(dumps(pattern, "mc"), pattern.rule) == pattern
