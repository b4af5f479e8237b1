import tracemalloc

import pytest
from hypothesis import given
from support import GLIDER, GLIDER_RLE, get_error_message, patterns, read_text, read_with_errors

import lifecodec
from lifecodec import Limits, Pattern, dumps, loads
from lifecodec.shapes.tree import Tree


def build_lattice(level):
    """Return macrocell text with one live cell per 8 x 8 leaf, and a root of level `level`."""
    nodes = [f"{n + 3} {n} {n} {n} {n}\n" for n in range(1, level - 2)]
    return "[M2]\n*$\n" + "".join(nodes)


def test_serializer_writes_header_metadata_and_nodes():
    pattern = GLIDER.replace(name="Glider", position=(0, 1), generation=4)
    assert dumps(pattern, "mc") == (
        "[M2] (lifecodec)\n#R B3/S23\n#G 4\n#C Name: Glider\n.*$..*$***$\n4 0 0 0 1\n"
    )


def test_rule_selects_leaf_encoding():
    pattern = Pattern.from_cells([(0, 1)], "LifeHistory")
    assert dumps(pattern, "mc").endswith("\n1 1 0 0 0\n2 1 0 0 0\n3 2 0 0 0\n4 0 0 0 3\n")
    assert dumps(pattern.replace(rule="w22"), "mc").endswith("\n*$\n4 0 0 0 1\n")


def test_identical_nodes_are_written_once():
    lattice = Pattern.from_cells((8 * x, 8 * y + 1) for x in range(64) for y in range(64))
    assert len(dumps(lattice, "mc").splitlines()) == 2 + 1 + 6 + 1


def test_large_tree_is_read_and_written_without_expansion():
    pattern = loads(build_lattice(80))
    assert (pattern.population, pattern.width) == (4**77, 2**80 - 7)
    assert pattern.position == (-(2**79), 1 - 2**79)
    assert dumps(pattern, "mc").endswith(build_lattice(80)[5:])
    assert "runs=250,000,000 " in get_error_message(dumps, loads(build_lattice(33)), "rle")


@pytest.mark.parametrize("position", [(0, 0), (3, -5), (10**40, -(7**50))])
def test_large_tree_is_translated_without_expansion(position):
    pattern = loads(build_lattice(80)).replace(position=position)
    text = dumps(pattern, "mc")
    assert len(text) < 50_000
    assert loads(text) == pattern
    assert loads(dumps(pattern, "mc", bare=True)) == pattern.bare()


def test_position_beyond_64_bits_round_trips():
    pattern = GLIDER.replace(position=(2**200 - 1, -(2**63)))
    reloaded = loads(dumps(pattern, "mc"))
    assert isinstance(reloaded._shape, Tree)
    assert list(reloaded.cells()) == list(pattern.cells())
    assert "level 7,002 exceeds the limit of 7,000" in get_error_message(
        dumps, GLIDER.replace(position=(2**7000, 0)), "mc"
    )


def test_duplicate_empty_and_unreachable_nodes_are_accepted():
    text = "[M2]\n$$\n*$\n*$\n**$\n4 1 2 0 3\n"
    assert list(loads(text).cells()) == [(0, -7, 1), (0, 1, 1)]


TIMELINE = (
    "[M2]\n#G 7\n#FRAMES 2 1,000 2^3\n*$\n4 0 0 0 1\n#FRAME 0 2\n**$\n4 0 0 0 3\n#FRAME 1 4\n"
)


def test_timeline_yields_frames_with_generations():
    frames = [(frame.population, frame.generation, frame.comments) for frame in read_text(TIMELINE)]
    assert frames == [(1, 1000, ()), (2, 1008, ())]
    current_frame = read_text(TIMELINE + "4 0 0 3 1\n")[-1]
    assert (current_frame.population, current_frame.generation) == (3, 7)
    assert "has 1 of its 2 frames" in get_error_message(
        read_text, TIMELINE.removesuffix("#FRAME 1 4\n")
    )


@pytest.mark.parametrize("rule", ["LifeHistory", "345/2/6"])
def test_state_numbering_is_compatible_with_lifelib(rule, tmp_path):
    lifelib = pytest.importorskip("lifelib")
    text = f"x = 5, y = 1, rule = {rule}\nABCDE!"
    tree = lifelib.load_rules("b3s23").lifetree(n_layers=8)
    tree.pattern(text).save(str(tmp_path / "lifelib.mc"))
    assert "numbering lifelib" in (tmp_path / "lifelib.mc").read_text()
    lifelib_pattern = lifecodec.read(tmp_path / "lifelib.mc")
    assert (lifelib_pattern.bare(), lifelib_pattern.comments) == (loads(text), ())
    lifecodec.write(tmp_path / "lifecodec.mc", loads(text))
    reloaded = loads(tree.load(str(tmp_path / "lifecodec.mc")).rle_string())
    assert (reloaded.bare(), reloaded.comments) == (loads(text), ())


@pytest.mark.parametrize("format", ["life105", "life106"])
def test_output_limit_is_checked_before_tree_expansion(format):
    pattern = loads(build_lattice(16).replace("*$", "**$**$"))
    tracemalloc.start()
    assert "grows with the population" in get_error_message(dumps, pattern, format)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 10**7


@pytest.mark.parametrize("format", ["life105", "life106"])
@given(pattern=patterns(spread=1200, with_metadata=False))
def test_tree_output_exactly_at_limit_is_accepted(format, pattern):
    tree = loads(dumps(pattern.replace(rule="Life"), "mc"))
    text = dumps(pattern.replace(rule="Life"), format)
    assert dumps(tree, format, limits=Limits(output=len(text))) == text


def test_limit_error_reports_exact_life106_size_of_tree():
    pattern = loads(build_lattice(9)).replace(position=(-130, -7))
    output_size = len(dumps(pattern, "life106")) - len("#Life 1.06\n")
    assert f" {output_size:,} bytes" in get_error_message(
        dumps, pattern, "life106", limits=Limits(output=output_size - 1)
    )


def test_concatenated_files_yield_all_patterns(tmp_path):
    (tmp_path / "two.mc").write_text(dumps(GLIDER, "mc") + build_lattice(5))
    assert [pattern.population for pattern in lifecodec.read_all(tmp_path / "two.mc")] == [5, 16]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*$\n4 0 0 0 2", "line 3, column 9: node 2 is used before it is defined"),
        ("*$\n5 0 1 0 0", "line 3, column 5: node 1 has level 3, expected 4"),
        ("*$\n4 0 0", "line 3, column 6: expected 5 numbers in a node, got 3"),
        ("*$\n4 0 0 0 1 1", "line 3, column 11: unexpected character '1'"),
        (
            "*$\n4 0 0 0 99999999999",
            "line 3, column 9: a number in a node exceeds the limit of 9 digits",
        ),
        ("........*$", "line 2, column 9: cell (8, 0) is outside the 8 x 8 leaf"),
        ("$$$$$$$$*$", "line 2, column 9: cell (0, 8) is outside the 8 x 8 leaf"),
        ("*o$", "line 2, column 2: unexpected character 'o'"),
        ("1 0 0 0 256", "line 2, column 1: state must be from 0 to 255, got 256"),
        ("7001 0 0 0 0", "line 2, column 1: node level must be from 1 to 7,000, got 7,001"),
        ("*$\n4 0 0 0 1\n**$", "line 4, column 4: the last node is not the root of the others"),
    ],
)
def test_invalid_input_reports_position_and_cause(body, expected):
    assert get_error_message(loads, f"[M2]\n{body}\n").startswith(expected)


@pytest.mark.parametrize("writer", ["lifecodec", "golly 4.0"])
@pytest.mark.parametrize("rule", ["B3/S23", "/2/3"])
def test_file_truncated_in_mid_line_is_error(writer, rule):
    cells = [(i * 7 % 61, i * i % 53) for i in range(60)]
    pattern = Pattern.from_cells(cells, rule, comments="A big pattern")
    text = dumps(pattern, "mc").replace("lifecodec", writer)
    # A prefix that ends with the last digit of a node may be a complete tree.
    lengths = [size for size in range(4, len(text)) if "\n" not in text[size - 1 : size + 1]]
    for length in lengths:
        assert get_error_message(loads, text[:length]).startswith("line "), text[:length]
    assert "truncated" in get_error_message(loads, text[: text.index("pattern")])


def test_leaf_is_not_root_in_file_from_golly():
    assert "truncated" in get_error_message(loads, "[M2] (golly 4.0)\n#R B3/S23\n.*$..*$***$\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("template", ["{}", "Empty:\n{}\nIs it?", "[code]{}[/code]"])
def test_empty_pattern_is_not_truncated(template, encoding):
    text = template.format("[M2] (golly 4.0)\r\n#R B36/S23\r\n#C Nothing\r\n")
    assert loads(text.encode(encoding)) == Pattern.from_cells([], "B36/S23")


@pytest.mark.parametrize(
    "bad_file",
    [
        "[M2]\n*$\n4 0 0 0 2\n5 0 0 0 2\n#C end\n",
        "[M2]\n*?$\n**$\n4 0 0 1 2\n",
        "[M2]\n*$\n**$\n",
        "[M2]\n*$\n4 0 0",
        "[M2] (golly 4.0)\n#R B36/S23\n#C A big patt",
    ],
)
def test_bad_file_among_concatenated_files_affects_only_itself(bad_file):
    good_file = dumps(GLIDER, "mc")
    actual, errors = read_with_errors(good_file + bad_file + good_file + GLIDER_RLE)
    assert (actual, len(errors)) == ([GLIDER] * 3, 1)


def test_other_format_after_bad_file_is_read():
    actual, errors = read_with_errors("[M2]\n*$\n4 0 0 0 2\n5 0 0 0 2\n#N Next\n" + GLIDER_RLE)
    assert ([pattern.name for pattern in actual], len(errors)) == (["Next"], 1)
