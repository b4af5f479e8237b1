"""Pickles written by past releases must always load. Add files, but never modify one."""

import inspect
import pickle
from ast import literal_eval
from pathlib import Path

import pytest
from support import run_interpreted

from lifecodec import LimitError, Limits, Pattern, dumps, loads

PICKLE_DIRECTORY = Path(__file__).parent / "golden" / "pickles"

DEFAULT_FIELDS = {
    "position": (0, 0),
    "rule": "B3/S23",
    "rule_definition": None,
    "name": None,
    "author": None,
    "comments": (),
    "generation": 0,
}
# case -> ((width, height, population, max_state), cells or the exception's name, other fields)
EXPECTED = {
    "runs-empty": ((0, 0, 0, 0), [], {}),
    "runs-near": ((301, 1, 4, 1), [(0, 0, 1), (1, 0, 1), (5, 0, 1), (300, 0, 1)], {}),
    "runs-medium": ((100_001, 4, 4, 1), [(1, 0, 1), (100_000, 0, 1), (0, 3, 1), (1, 3, 1)], {}),
    "runs-far": (
        (2**40 + 1, 2**50 + 1, 4, 1),
        [(2**40, 0, 1), (0, 1, 1), (1, 1, 1), (7, 2**50, 1)],
        {},
    ),
    "runs-multi-state": (
        (3, 2, 4, 255),
        [(0, 0, 1), (1, 0, 2), (2, 0, 2), (1, 1, 255)],
        {"rule": "/2/256"},
    ),
    "runs-metadata": (
        (3, 1, 3, 1),
        [(-7, 12, 1), (-6, 12, 1), (-5, 12, 1)],
        {
            "position": (-7, 12),
            "rule": "B36/S23:T40,40",
            "name": "Blinker (é)",
            "author": "A. Author",
            "comments": ("first", "", " 漢"),
            "generation": 10**30,
        },
    ),
    "runs-rule-definition": (
        (2, 2, 2, 2),
        [(0, 0, 1), (1, 1, 2)],
        {"rule": "Custom", "rule_definition": "@RULE Custom\n@TABLE\nn_states:3"},
    ),
    "tree-two-state": (
        (3, 3, 5, 1),
        [(1, 1, 1), (2, 2, 1), (0, 3, 1), (1, 3, 1), (2, 3, 1)],
        {"position": (0, 1), "rule": "B36/S23", "name": "Glider", "generation": 4},
    ),
    "tree-multi-state": (
        (4, 4, 6, 255),
        [(-2, -1, 1), (-1, -1, 2), (-1, 0, 255), (0, 1, 1), (1, 1, 2), (1, 2, 255)],
        {"position": (-2, -1), "rule": "/2/256"},
    ),
    "tree-unexpandable": (
        (2**40 - 7, 2**40 - 7, 4**37, 1),
        "LimitError",
        {"position": (-(2**39), 1 - 2**39)},
    ),
    "tree-limits": ((5, 1, 3, 1), "LimitError", {"position": (0, 1)}),
}
PROTOCOLS = [2, 5]


def get_pickle_path(case, protocol):
    return PICKLE_DIRECTORY / f"0.2.0-{case}-protocol{protocol}.pickle"


def describe_pickle(data, field_names):
    """Return the pattern's public state as literals. This also runs in an uncompiled subprocess."""
    pattern = pickle.loads(data)
    try:
        cells = list(pattern.cells())
    except LimitError as error:
        cells = type(error).__name__
    dimensions = pattern.width, pattern.height, pattern.population, pattern.max_state
    return dimensions, cells, {name: getattr(pattern, name) for name in field_names}


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("case", EXPECTED)
def test_pickle_yields_expected_cells_and_metadata(case, protocol):
    data = get_pickle_path(case, protocol).read_bytes()
    dimensions, cells, fields = EXPECTED[case]
    assert describe_pickle(data, DEFAULT_FIELDS) == (dimensions, cells, DEFAULT_FIELDS | fields)
    if cells != "LimitError":
        expected = Pattern.from_cells(cells, **fields)
        assert pickle.loads(data) == expected
        assert hash(pickle.loads(data)) == hash(expected)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_unexpandable_tree_retains_all_nodes(protocol):
    pattern = pickle.loads(get_pickle_path("tree-unexpandable", protocol).read_bytes())
    nodes = "*$\n" + "".join(f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, 38))
    assert dumps(pattern, "mc").endswith("\n" + nodes)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_tree_retains_custom_limits(protocol):
    pattern = pickle.loads(get_pickle_path("tree-limits", protocol).read_bytes())
    assert pattern._shape.limits == Limits(runs=2, output=1000, unpacked=2000)
    assert list(loads(dumps(pattern, "mc")).cells()) == [(0, 1, 1), (2, 1, 1), (4, 1, 1)]


def test_uncompiled_package_loads_all_pickles():
    inputs = {path.name: path.read_bytes() for path in PICKLE_DIRECTORY.iterdir()}
    code = f"""
import pickle, sys
from lifecodec import LimitError
{inspect.getsource(describe_pickle)}
inputs, field_names = pickle.load(sys.stdin.buffer)
print(ascii({{name: describe_pickle(data, field_names) for name, data in inputs.items()}}))
"""
    output = run_interpreted(code, pickle.dumps((inputs, DEFAULT_FIELDS)))
    assert literal_eval(output.decode()) == {
        get_pickle_path(case, protocol).name: (dimensions, cells, DEFAULT_FIELDS | fields)
        for case, (dimensions, cells, fields) in EXPECTED.items()
        for protocol in PROTOCOLS
    }
