"""Decode the golden files with the library, and with the specification's reference decoder."""

import ast
import hashlib
import os
import re
from pathlib import Path

import pytest
from formats.pack.samples import SOURCE_FILES, get_golden_patterns
from formats.pack.specification import (
    DECODER_SOURCE,
    SPECIFICATION,
    find_ambiguous_operands,
    load_decoder,
)
from support import COMPILED

import lifecodec
from lifecodec import Pattern
from lifecodec.formats.pack.prior import PRIOR_PATH
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.runs import Builder
from lifecodec.shapes.tree import Tree

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"
FILE_NAMES = sorted(path.name for path in GOLDEN_DIRECTORY.iterdir())
PRIOR = Path(PRIOR_PATH).read_bytes()
# The reference decoder needs about a minute for this file, so only `.ci/run` decodes it.
SLOW_FILE_NAMES = [] if os.environ.get("LIFECODEC_NO_SKIPS") else ["forgetting.lpk"]


def list_fields(patterns):
    fields = "generation", "name", "author", "comments"
    return [(pattern, *(getattr(pattern, field) for field in fields)) for pattern in patterns]


def build_pattern(fields, representation, cells):
    if representation == "tree":
        table, node_ids = NodeTable(), range(256)
        for level, nodes in enumerate(cells, 1):
            node_ids = [0, *(table.add_node(level, *(node_ids[i] for i in node)) for node in nodes)]
        shape = Tree(table, node_ids[1])
    elif any(length > 1 for _, _, length, _ in cells):
        builder = Builder()
        for run in cells:
            builder.add_run(*run)
        shape = builder.finish()
    else:
        shape = Pattern.from_cells((x, y, state) for x, y, _, state in cells)._runs
    rule, position, generation, name, author, comments = fields
    position = tuple(map(int, (position or "0,0").split(",")))
    comments = () if comments is None else tuple(comments.split("\n"))
    return Pattern(shape, position, rule or "B3/S23", name, author, comments, int(generation or 0))


def run_reference_decoder(path, check_c_semantics=False):
    data, decoder = path.read_bytes(), load_decoder(check_c_semantics)
    if path.suffix == ".lpk":
        return [build_pattern(*result) for _, result in decoder["read_file"](data, PRIOR)]
    strings = [line.split()[0] for line in data.decode().splitlines()]
    return [build_pattern(*decoder["read_line"](string, PRIOR)) for string in strings]


def test_prior_matches_specified_hash():
    assert len(PRIOR) <= 1_000_000
    assert hashlib.sha256(PRIOR).hexdigest().startswith("02ce441f3884b965fbe6b1ff295d7045")
    assert hashlib.sha256(PRIOR).hexdigest() in SPECIFICATION


@pytest.mark.parametrize("name", FILE_NAMES)
def test_read_all_decodes_golden_file(name):
    if name in ("forgetting.lpk", "2-grids.lpk", "2-restarts.lpk", "3-grids.lpk") and not COMPILED:
        pytest.skip("too slow without a compiler")
    patterns = lifecodec.read_all(GOLDEN_DIRECTORY / name)
    assert list_fields(patterns) == list_fields(get_golden_patterns()[name])


@pytest.mark.parametrize("name", [name for name in FILE_NAMES if name not in SLOW_FILE_NAMES])
def test_reference_decoder_decodes_golden_file(name):
    patterns = run_reference_decoder(GOLDEN_DIRECTORY / name)
    assert patterns == get_golden_patterns()[name]
    if name.endswith(".lpk"):
        assert list_fields(patterns) == list_fields(get_golden_patterns()[name])


@pytest.mark.parametrize("name", ["0.1.0-pack.lpk", "0.1.0-pack-text.lpt"])
def test_reference_decoder_decodes_shared_golden_file(name):
    path = GOLDEN_DIRECTORY.parent.parent / "golden" / name
    assert run_reference_decoder(path) == [lifecodec.read(path)]


def test_both_decoders_return_source_files():
    path = GOLDEN_DIRECTORY / "2-folder.lpk"
    entries = lifecodec.read_entries(path)
    assert [entry.path and (entry.path, entry.format) for entry in entries] == SOURCE_FILES
    actual = [file for file, _ in load_decoder()["read_file"](path.read_bytes(), PRIOR)]
    assert actual == [tuple(map(str.encode, file or ("", ""))) for file in SOURCE_FILES]


@pytest.mark.parametrize("name", ["collection.lpk", "2-lines.lpt", "2-folder.lpk", "3-runs.lpk"])
def test_reference_decoder_conforms_to_c_integer_semantics(name):
    assert run_reference_decoder(GOLDEN_DIRECTORY / name, True) == get_golden_patterns()[name]


def test_reference_decoder_does_not_depend_on_operator_precedence():
    examples = "a & 15 == 15; a + 1 << 2; not a & 1; (a | b | c) + 2 * d"
    assert len(list(find_ambiguous_operands(examples))) == 3
    assert [ast.unparse(node) for node in find_ambiguous_operands(DECODER_SOURCE)] == []
    nodes = ast.walk(ast.parse(DECODER_SOURCE))
    assert all(len(node.ops) == 1 for node in nodes if isinstance(node, ast.Compare))


def test_glider_trace_matches_reference_decoder(monkeypatch):
    decoder, rows = load_decoder(), []
    read_bit = decoder["read_bit"]

    def trace_bit(probability):
        coder_state = f"{decoder['interval_range']} | {decoder['offset']}"
        rows.append(f"| {probability} | {coder_state} | {(bit := read_bit(probability))} |")
        return bit

    monkeypatch.setitem(decoder, "read_bit", trace_bit)
    decoder["read_line"]("lp1zBZS", PRIOR)
    assert re.findall(r"(?m)\| \d+ \| \d+ \| \d+ \| [01] \|$", SPECIFICATION) == rows
