"""Compare rasters with a per-cell reference implementation."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import patterns, run_interpreted

from lifecodec import Pattern
from lifecodec.render import render_notebook_svg
from lifecodec.render.raster import rasterize, rasterize_window
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.tree import Tree

dimensions = st.integers(1, 40) | st.just(600)
multistate_patterns = patterns(255, with_metadata=False)


def assert_samples(raster, pattern, left, top):
    """(`left`, `top`) is the position of the raster's first sample, in cells."""
    counts, states = Counter(), bytearray(raster.width * raster.height)
    for x, y, state in pattern.cells():
        sample = (y - top) // raster.zoom * raster.width + (x - left) // raster.zoom
        counts[sample] += 1
        states[sample] = min(states[sample] or state, state)
    assert raster.states == states
    if raster.zoom > 1:
        assert {i: count for i, count in enumerate(raster.populations) if count} == counts


@given(multistate_patterns, dimensions, dimensions)
def test_rasterize_runs_uses_minimum_zoom(pattern, max_width, max_height):
    (raster,) = rasterize([pattern], max_width, max_height)
    assert raster.width <= max_width
    assert raster.height <= max_height
    if lower_zoom := raster.zoom - 1:
        assert pattern.width > max_width * lower_zoom or pattern.height > max_height * lower_zoom
    assert_samples(raster, pattern, *pattern.position)


@given(multistate_patterns, dimensions, dimensions, st.integers(0, 99), st.integers(0, 99))
def test_rasterize_tree_matches_cell_counts(pattern, max_width, max_height, left, top):
    tree = Tree.from_shape(pattern._runs, left, top)
    (raster,) = rasterize([Pattern(tree)], max_width, max_height)
    assert raster.width <= max_width
    assert raster.height <= max_height
    assert raster.zoom == 1 or pattern.width > max_width or pattern.height > max_height
    assert_samples(raster, Pattern(pattern._runs), -(left % raster.zoom), -(top % raster.zoom))


@given(
    multistate_patterns,
    st.tuples(*[st.integers(-130, 130)] * 2, *[st.integers(0, 260)] * 2),
    st.integers(0, 12),
    st.booleans(),
)
def test_rasterize_window_covers_requested_box(pattern, box, level, use_tree):
    x, y, width, height = box
    shape = Tree.from_shape(pattern._runs, 5, 9) if use_tree else pattern._runs
    source = Pattern(shape, pattern.position, pattern.rule)
    raster, left, top = rasterize_window(source, x, y, x + width, y + height, level)
    visible_cells = pattern.crop(left, top, raster.width * raster.zoom, raster.height * raster.zoom)
    assert not (pattern.crop(*box) - visible_cells).population
    assert raster.width <= (width >> level) + 2
    assert_samples(raster, visible_cells, left, top)


def test_frames_share_union_box():
    frames = [Pattern.from_cells([(-5, 3)]), Pattern.from_cells([(4, 7), (5, 7)])]
    for max_width in (3, 20):
        for raster, frame in zip(rasterize(frames, max_width, 20), frames, strict=True):
            assert_samples(raster, frame, -5, 3)


def test_rasterize_runs_at_coordinate_limit():
    pattern = Pattern.from_cells([(0, 0), (2**62 - 2, 2**62 - 2)])
    for side in (1, 2, 7):
        assert_samples(next(rasterize([pattern], side, side)), pattern, 0, 0)


@pytest.mark.parametrize("level", [40, 2000])
def test_huge_tree_is_rasterized_without_expansion(level):
    table, node = NodeTable(), 1
    for node_level in range(1, level + 1):
        node = table.add_node(node_level, node, 0, node, node)
    sierpinski = Pattern(Tree(table, node))
    (raster,) = rasterize([sierpinski], 7, 7)
    assert (raster.zoom, raster.states) == (2 ** (level - 2), b"\1\0\0\0\1\1\0\0\1\0\1\0\1\1\1\1")
    assert len(render_notebook_svg(sierpinski)) < 20_000


def test_svg_is_identical_when_uncompiled():
    code = """
import lifecodec
from lifecodec.render import render_notebook_svg
pattern = lifecodec.loads("x = 0, y = 0\\n" + "900o3bo77bobo$5bo99$" * 5 + "!")
tree = lifecodec.loads(lifecodec.dumps(pattern, "mc"))
svg = render_notebook_svg(pattern) + render_notebook_svg(tree)
"""
    namespace = {}
    exec(code, namespace)
    assert run_interpreted(code + "print(svg)").decode().split() == namespace["svg"].split()
