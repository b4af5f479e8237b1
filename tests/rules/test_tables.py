"""`@TABLE` and `@TREE` rules: their simulation, errors, symmetries and fingerprints."""

import random
from collections import Counter
from functools import cache
from itertools import permutations, product
from pathlib import Path

import pytest
from rules.golly import GOLLY_DIRECTORY, needs_golly
from rules.multistate import NEIGHBORS, assert_matches_golly, create_soup, get_states, simulate
from support import COMPILED, get_error_message, needs_bgolly, run_bgolly

import lifecodec
from lifecodec import LimitError, dumps, loads
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.tables import decision_tree, diagram
from lifecodec.shapes.lattices import get_lattice_transforms

SYMMETRIES = {
    "vonNeumann": "none rotate4 rotate4reflect reflect_horizontal permute",
    "Moore": "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute",
    "hexagonal": "none rotate2 rotate3 rotate6 rotate6reflect permute",
    "oneDimensional": "none reflect permute",
}
LAYOUTS = [(name, symmetry) for name in SYMMETRIES for symmetry in SYMMETRIES[name].split()]
TREE_OFFSETS = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)]
DEBIAN_GOLLY = Path("/usr/share/golly")


def format_table(state_count, neighborhood, symmetry, variables, rows):
    lines = ["@RULE Sample", "@TABLE", f"n_states:{state_count}", f"neighborhood:{neighborhood}"]
    lines.append(f"symmetries:{symmetry}")
    lines += [f"var {name}={{{','.join(map(str, states))}}}" for name, states in variables.items()]
    return "\n".join(lines + [",".join(map(str, row)) for row in rows])


def create_random_table(rng, neighborhood, state_count=4):
    """Return variables and rows, with overlapping sets and bound variables."""
    states, length = range(state_count), len(NEIGHBORS[neighborhood]) + 1
    variables = {name: rng.sample(states, rng.randint(1, state_count)) for name in "abc"}
    variables |= {f"any{i}": list(states) for i in range(length)}
    rows = []
    for _ in range(10):
        row = [f"any{i}" for i in range(length)]
        for index in rng.sample(range(length), 3):
            row[index] = rng.choice(["a", "b", "c", *states])
        row[index] = rng.randrange(1, state_count)  # empty space stays empty
        rows.append([*row, rng.choice([rng.choice(row), rng.choice(states)])])
    return variables, rows


def iter_orders(symmetry, entries):
    if symmetry in ("permute", "reflect"):
        return set(permutations(entries))
    step = len(entries) // int(symmetry[6]) if "rotate" in symmetry else len(entries)
    orders = [entries[start:] + entries[:start] for start in range(0, len(entries), step)]
    return orders + [order[:1] + order[:0:-1] for order in orders if "reflect" in symmetry]


def create_reference(symmetry, variables, rows):
    """List every variant of every row, as Golly's manual describes it."""
    transitions, get_orders = [], cache(iter_orders)
    for row in rows:
        names = sorted((name for name in variables if row.count(name) > 1), reverse=True)
        for values in product(*map(variables.get, names)):
            bindings = dict(zip(names, values, strict=True))
            entries = [bindings.get(entry, entry) for entry in row]
            center, *neighbors, (output,) = (frozenset(variables.get(e, [e])) for e in entries)
            transitions.append((center, get_orders(symmetry, tuple(neighbors)), output))

    @cache
    def compute_state(state, neighbors):
        for center, orders, output in transitions:
            if state in center and any(
                all(map(frozenset.__contains__, order, neighbors, strict=True)) for order in orders
            ):
                return output
        return state

    return compute_state


def format_tree(state_count, neighborhood, compute_state):
    offsets, nodes = TREE_OFFSETS if neighborhood == "Moore" else TREE_OFFSETS[4:], {}

    def add_node(states):
        if len(states) == len(offsets):
            cells = dict(zip(offsets, states, strict=True))
            return compute_state(states[-1], tuple(map(cells.get, NEIGHBORS[neighborhood])))
        children = [add_node((*states, state)) for state in range(state_count)]
        return nodes.setdefault(
            " ".join(map(str, [len(offsets) - len(states), *children])), len(nodes)
        )

    add_node(())
    settings = f"num_states={state_count}\nnum_neighbors={len(offsets) - 1}\nnum_nodes={len(nodes)}"
    return "\n".join(["@RULE Sample", "@TREE", settings, *nodes])


def compile_table(*arguments):
    return compile_rule("Sample", format_table(*arguments))


@pytest.mark.parametrize(("neighborhood", "symmetry"), LAYOUTS)
def test_random_table_matches_reference(neighborhood, symmetry):
    rng = random.Random(neighborhood + symmetry)
    for state_count in (2, 4):
        variables, rows = create_random_table(rng, neighborhood, state_count)
        definition = format_table(state_count, neighborhood, symmetry, variables, rows)
        soup = create_soup(rng, "Sample", range(state_count), 9, definition)
        expected = simulate(soup, create_reference(symmetry, variables, rows), neighborhood, 2)
        assert get_states(soup.advance(2)) == expected


@needs_golly
@pytest.mark.parametrize(("neighborhood", "symmetry"), LAYOUTS)
def test_random_tables_match_golly(neighborhood, symmetry):
    rng = random.Random(1)
    for state_count in (2, 3, 5, 12):
        table = create_random_table(rng, neighborhood, state_count)
        definition = format_table(state_count, neighborhood, symmetry, *table)
        assert_matches_golly(create_soup(rng, "Sample", range(state_count), 12, definition), 10)


@needs_golly
def test_each_rule_file_of_golly_matches_golly(monkeypatch):
    monkeypatch.setenv("LIFECODEC_RULE_PATH", str(GOLLY_DIRECTORY / "Rules"))
    names = sorted(path.stem for path in GOLLY_DIRECTORY.glob("Rules/*.rule"))
    assert len(names) > 60
    for name in names:
        state_count = compile_rule(name).state_count
        states = [0, 0, 0, 1, *range(state_count)]
        assert_matches_golly(create_soup(random.Random(1), name, states), 5)


@needs_bgolly
@pytest.mark.parametrize(
    ("directory", "algorithm"),
    [("Generations", "Generations"), ("Loops", "RuleLoader"), ("WireWorld", "RuleLoader")],
)
def test_patterns_of_golly_match_bgolly(directory, algorithm):
    paths = sorted(DEBIAN_GOLLY.glob(f"Patterns/{directory}/*.[rm][lc][el]"))
    patterns = [pattern for pattern in map(lifecodec.read, paths) if pattern.population < 3000]
    assert patterns
    for pattern in patterns[: None if COMPILED else 2]:
        options = "-a", algorithm, "-s", f"{DEBIAN_GOLLY}/Rules/", "-m", 40
        expected = loads(run_bgolly(dumps(pattern, "rle", bare=True), ".rle", *options).decode())
        assert pattern.advance(40)._runs.to_table() == expected._runs.to_table(), pattern.rule


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_layout_does_not_change_the_rule(line_end):
    rows = [[0, 1, 0, 0, 0, 2], [2, 0, 0, 1, 0, 1]]
    lines = ["@RULE Other", "Prose.", "@TABLE", "# comment", "N_STATES: 3", ""]
    lines += ["neighborhood: vonNeumann # four", "symmetries:rotate4", "201001", "0, 0,1,0,0,\t2,9"]
    actual = compile_rule("Other", line_end.join([*lines, "@COLORS", "1 255 0 0"]))
    assert actual.fingerprint == compile_table(3, "vonNeumann", "rotate4", {}, rows).fingerprint
    assert actual.fingerprint != compile_table(3, "vonNeumann", "none", {}, rows).fingerprint


@pytest.mark.parametrize("symmetry", SYMMETRIES["vonNeumann"].split())
def test_table_and_its_tree_are_one_rule(symmetry):
    rng = random.Random(symmetry)
    variables, rows = create_random_table(rng, "vonNeumann")
    compute_state = create_reference(symmetry, variables, rows)
    table = compile_table(4, "vonNeumann", symmetry, variables, rows)
    tree = compile_rule("Sample", definition := format_tree(4, "vonNeumann", compute_state))
    assert (tree.fingerprint, tree.symmetries) == (table.fingerprint, table.symmetries)
    soup = create_soup(rng, "Sample", range(4), definition=definition)
    assert get_states(soup.advance(3)) == simulate(soup, compute_state, "vonNeumann", 3)


def test_moore_tree_that_ignores_cells_equals_hexagonal_table():
    variables, rows = create_random_table(random.Random(2), "hexagonal", 3)
    compute_state = create_reference("rotate3", variables, rows)
    definition = format_tree(3, "Moore", lambda c, n: compute_state(c, (n[0], *n[2:5], *n[6:])))
    tree = compile_rule("Sample", definition)
    table = compile_table(3, "hexagonal", "rotate3", variables, rows)
    assert tree.neighborhood.lattice == table.neighborhood.lattice == "hexagonal"
    assert (tree.fingerprint, tree.symmetries) == (table.fingerprint, table.symmetries)
    assert len(tree.symmetries) == 3


def test_table_equals_rule_string_with_the_same_behaviour():
    others = [f"other{i}" for i in range(6)]
    anything = [f"any{i}" for i in range(8)]
    variables = dict.fromkeys(others, (0, 2)) | dict.fromkeys(anything, (0, 1, 2))
    rows = [[0, 1, 1, *others, 1], [1, *anything, 2], [2, *anything, 0]]
    brain = compile_rule("/2/3").fingerprint
    assert compile_table(3, "Moore", "permute", variables, rows).fingerprint == brain
    exception = [2, 2, 1, 0, 0, 0, 0, 0, 0, 1]
    assert compile_table(3, "Moore", "permute", variables, [exception, *rows]).fingerprint != brain
    seeds = compile_table(
        2,
        "Moore",
        "permute",
        dict.fromkeys(anything, (0, 1)),
        [[0, 1, 1, *[0] * 6, 1], [1, *anything, 0]],
    )
    assert seeds.fingerprint == compile_rule("B2/S").fingerprint


@pytest.mark.parametrize("neighborhood", ["vonNeumann", "hexagonal", "oneDimensional"])
def test_symmetries_are_those_of_the_function(neighborhood):
    """Each variant of a row is written out, so that the table declares no symmetry."""
    offsets, symmetry_counts = NEIGHBORS[neighborhood], Counter()
    for symmetry in SYMMETRIES[neighborhood].split():
        entries = (1, 2, *[0] * (len(offsets) - 3), 3)[: len(offsets)]
        orders = set(iter_orders(symmetry, entries))
        rule = compile_table(4, neighborhood, "none", {}, [[0, *order, 1] for order in orders])
        births = {frozenset(zip(offsets, order, strict=True)) for order in orders}
        expected = tuple(
            (a, b, c, d)
            for a, b, c, d in get_lattice_transforms(rule.neighborhood.lattice)
            if all(
                frozenset(((a * x + b * y, c * x + d * y), state) for (x, y), state in cells)
                in births
                for cells in births
            )
        )
        assert rule.symmetries == expected
        assert (
            compile_table(4, neighborhood, symmetry, {}, [[0, *entries, 1]]).symmetries == expected
        )
        symmetry_counts[len(expected)] += 1
    assert len(symmetry_counts) > 1


def test_table_too_large_for_a_diagram_keeps_declared_symmetries(monkeypatch):
    monkeypatch.setattr(diagram, "_MAX_BUILD_COST", 0)
    first, second = (
        compile_table(7, "vonNeumann", "rotate4", {}, [[0, 1, 0, 0, 0, state]]) for state in (5, 6)
    )
    assert len(first.symmetries) == 4
    assert first.fingerprint != second.fingerprint


def test_simulation_continues_after_the_node_cache_is_cleared(monkeypatch):
    monkeypatch.setattr(decision_tree, "_MAX_CACHE_BYTES", 10_000)
    rng = random.Random(3)
    variables, rows = create_random_table(rng, "Moore")
    soup = create_soup(
        rng, "Sample", range(4), 12, format_table(4, "Moore", "none", variables, rows)
    )
    expected = simulate(soup, create_reference("none", variables, rows), "Moore", 3)
    assert get_states(soup.advance(3)) == expected


def test_large_permuted_table_runs():
    rng = random.Random(4)
    rows = [[rng.randrange(1, 256) for _ in range(10)] for _ in range(3000)]
    center, *neighbors, output = rows[-1]
    rng.shuffle(neighbors)
    cells = [(*offset, state) for offset, state in zip(NEIGHBORS["Moore"], neighbors, strict=True)]
    pattern = lifecodec.Pattern.from_cells([(0, 0, center), *cells], "Sample")
    pattern = pattern.replace(rule_definition=format_table(256, "Moore", "permute", {}, rows))
    assert get_states(pattern.advance(1)) == get_states(pattern) | {(0, 0): output}


def test_huge_table_is_refused():
    variables = dict.fromkeys("abcd", range(256))
    with pytest.raises(LimitError, match=r"4,294,967,296 transitions, .* limit of 2,000,000"):
        compile_table(256, "Moore", "none", variables, [[1, *"aabbccdd", 0]])


TABLE = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n"
TREE = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n"


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("@TABLE", 2, 1, "expected n_states: before any variable or transition"),
        ("@TABLE\nn_states: 257", 3, 11, "n_states must be from 2 to 256, got '257'"),
        ("@TABLE\nneighborhood:Margolus", 3, 14, "one of vonNeumann, Moore, hexagonal, one"),
        ("@TABLE\nsymmetries:none", 3, 1, "expected neighborhood: before symmetries:"),
        (TABLE + "symmetries:rotate8", 6, 12, "permute, got 'rotate8'"),
        (TABLE + "var a={0,3}", 6, 10, "state must be less than n_states=3, got 3"),
        (TABLE + "var a={}", 6, 9, "expected a variable such as var a={0,1}"),
        (TABLE + "0,1,b,0,0,1", 6, 5, "expected a state or a defined variable, got 'b'"),
        (TABLE + "0,1,0,0,1 # short", 6, 10, "expected 6 entries in a transition, got 5"),
        (TABLE + "  010071", 6, 7, "state must be less than n_states=3, got 7"),
        (TABLE + "var a={1,2}\n0,1,0,0,0,a", 7, 11, "output variable a must also be an input"),
        (TABLE + "010001\nn_states:2", 7, 1, "n_states is already 3"),
        ("@TREE\n1 0 1", 3, 1, "expected num_states= before any node"),
        ("@TREE\nnum_neighbors=6", 3, 15, "num_neighbors must be 4 or 8, got '6'"),
        (TREE + "1 0 2", 6, 5, "expected a state less than num_states=2, got 2"),
        (TREE + "1 0 x", 6, 5, "expected a number"),
        (TREE + "1 0", 6, 4, "expected num_states=2 values after the level, got 1"),
        (TREE + "6 0 0", 6, 1, "level must be from 1 to 5, got 6"),
        (TREE + "1 0 1\n3 0 0", 7, 3, "expected an earlier node of level 2, got 0"),
        (TREE + "1 0 1", 6, 1, "expected num_nodes=5 nodes, got 1"),
        (TREE + "1 0 1\n" * 5, 10, 1, "the last node must have level 5, got 1"),
    ],
)
def test_invalid_definition_is_reported_with_its_position(text, line, column, cause):
    message = get_error_message(compile_rule, "Sample", "@RULE Sample\n" + text)
    prefix = f"cannot run rule Sample: @RULE definition, line {line}, column {column}: "
    assert message.startswith(prefix)
    assert cause in message


def test_table_that_changes_empty_space_is_refused():
    message = get_error_message(compile_rule, "Sample", TABLE + "000002")
    assert message == "cannot run rule Sample: empty space must stay in state 0, got state 2"


def test_mutated_definitions_compile_or_raise_error():
    rng, outcomes = random.Random(5), Counter()
    table = format_table(4, "vonNeumann", "rotate4", *create_random_table(rng, "vonNeumann"))
    for text in [table, format_tree(3, "vonNeumann", lambda _, neighbors: max(neighbors))] * 200:
        index = rng.randrange(len(text))
        text = text[:index] + rng.choice("019a,{=:# \n@\u0663") + text[index + rng.randrange(3) :]
        try:
            outcomes[compile_rule("Sample", text).state_count > 1] += 1
        except lifecodec.Error:
            outcomes[False] += 1
    assert outcomes[True] and outcomes[False]
