"""Quadtrees: equivalence with runs, and exact results beyond the range of runs."""

import pickle
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GLIDER, get_error_message, patterns

from lifecodec import Limits, Pattern
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.tree import Tree

offsets = st.integers(0, 40) | st.integers(0, 2**70)
any_patterns = (
    patterns(with_metadata=False)
    | patterns(5, with_metadata=False)
    | patterns(spread=2**60, with_metadata=False)
)


def build_tiled_tree(level, *cells):
    """Return a tree of `level` that repeats the 2 x 2 tile `cells`."""
    table = NodeTable()
    node = table.add_node(1, *cells)
    for parent_level in range(2, level + 1):
        node = table.add_node(parent_level, node, node, node, node)
    return Tree(table, node)


def get_shape_data(shape):
    return shape.width, shape.height, shape.population, shape.max_state, shape.expand().records


@given(any_patterns, offsets, offsets, offsets, offsets)
def test_translation_preserves_cells(pattern, x, y, new_x, new_y):
    tree = Tree.from_shape(pattern._runs, x, y)
    new_tree = Tree.from_shape(tree, new_x, new_y)
    assert get_shape_data(tree) == get_shape_data(new_tree) == get_shape_data(pattern._runs)
    assert tree == new_tree == pickle.loads(pickle.dumps(tree))
    assert len(new_tree.nodes) == len(Tree.from_shape(pattern._runs, new_x, new_y).nodes)
    assert tree.get_node_populations()[tree.root] == pattern.population
    if pattern.population:
        assert (tree.left, tree.top, new_tree.left, new_tree.top) == (x, y, new_x, new_y)


@given(any_patterns, offsets)
def test_expand_enforces_exact_run_limit(pattern, x):
    tree, run_count = Tree.from_shape(pattern._runs, x), pattern._runs.count
    assert Tree(tree.nodes, tree.root, Limits(runs=run_count)).expand().count == run_count
    if run_count:
        message = get_error_message(Tree(tree.nodes, tree.root, Limits(runs=run_count - 1)).expand)
        assert f"run count {run_count:,} exceeds Limits.runs={run_count - 1:,} " in message


@given(patterns(6, with_metadata=False))
def test_map_states_matches_runs(pattern):
    pattern = pattern.replace(rule="LifeHistory")
    tree_pattern = Pattern(Tree.from_shape(pattern._runs, 5, 3), pattern.position, pattern.rule)
    assert tree_pattern.flatten() == pattern.flatten()
    assert hash(tree_pattern) == hash(pattern)


def test_equality_compares_cells_when_invariants_are_equal():
    tree = build_tiled_tree(90, 1, 0, 0, 1)
    assert tree != build_tiled_tree(90, 0, 1, 1, 0)
    assert tree == Tree.from_shape(build_tiled_tree(90, 1, 0, 0, 1), 3**50, 7)


def test_huge_tree_has_exact_dimensions_and_rejects_expansion():
    tree = build_tiled_tree(3000, 0, 2, 0, 0)
    assert (tree.left, tree.top, tree.max_state) == (1, 0, 2)
    assert (tree.width, tree.height, tree.population) == (2**3000 - 1, 2**3000 - 1, 4**2999)
    assert "2^128+ exceeds Limits.runs=250,000,000" in get_error_message(tree.expand)
    assert "Limits.runs=250,000,000" in get_error_message(build_tiled_tree(30, 1, 1, 1, 1).expand)


def test_conversion_cost_is_independent_of_run_length():
    table = NodeTable()
    node = table.add_node(1, 1, 1, 0, 0)
    for level in range(2, 61):
        node = table.add_node(level, node, node, 0, 0)
    runs = Tree(table, node).expand()
    assert list(runs.to_table()) == [0, 0, 2**60, 1]
    assert Tree.from_shape(runs, 3, 3).population == 2**60


def test_node_indices_are_stable_across_resizing():
    table, random, indices = NodeTable(), Random(1), {}
    children = range(256)
    for level in range(1, 7):
        pools = [random.sample(children, 6), children]  # the small pool produces duplicates
        nodes = [(level, *random.choices(random.choice(pools), k=4)) for _ in range(3000)]
        for node in nodes * 2:
            expected = indices.setdefault(node, len(indices) + 1) if any(node[1:]) else 0
            assert table.add_node(*node) == expected
        children = [indices[node] for node in nodes if any(node[1:])]
    tree = Tree(table, table.add_node(7, *children[-4:]))
    assert Tree.from_shape(tree, 5, 3) == tree


def test_unreachable_nodes_are_pruned():
    table = NodeTable()
    table.add_node(1, 9, 0, 0, 0)
    tree = Tree(table, table.add_node(2, 0, 0, 0, table.add_node(1, 0, 1, 0, 0)))
    assert list(tree.nodes) == [0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 0, 0, 0, 1]
    assert tree.max_state == 1


def test_bitmap_round_trip():
    table, bits = NodeTable(), 0x07_04_02
    tree = Tree(table, table.add_bitmap(bits))
    assert get_shape_data(tree) == get_shape_data(GLIDER._runs)
    assert tree.get_bitmaps()[tree.root] == bits


@pytest.mark.parametrize(
    "node", [(0, 1, 0, 0, 0), (1, 256, 0, 0, 0), (2, 2, 0, 0, 0), (3, 1, 0, 0, 0)]
)
def test_add_node_rejects_invalid_fields(node):
    table = NodeTable()
    table.add_node(1, 1, 0, 0, 0)
    assert get_error_message(table.add_node, *node)
