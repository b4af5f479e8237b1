"""The patterns in the golden files. The files are immutable, so these must not change either."""

from functools import cache
from random import Random

import pytest
from support import COMPILED, GLIDER, GUN

import lifecodec
from lifecodec import Limits, Pattern
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.model import acquire_model
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.runs import Builder
from lifecodec.shapes.tree import Tree

requires_compiler = pytest.mark.skipif(not COMPILED, reason="too slow without a compiler")

SYMMETRY_GROUPS = (
    (0, 1), (0, 2), (0, 3), (0, 4), (0, 7), (0, 1, 2, 3), (0, 3, 4, 7), (0, 3, 5, 6), range(8),
)  # fmt: skip
SOURCE_FILES = [("a/gun.rle", "rle"), ("a/g\u00e9.cells", "cells"), None, *[("b.sof", "sof")] * 2]


def round_trip_pattern(pattern, plan):
    acquire_model().encode_pattern(encoder := ArithmeticCoder(), pattern, plan, plan.version)
    decoder = ArithmeticCoder(encoder.flush_codeword(8)[0])
    return acquire_model().decode_pattern(decoder, Limits(), plan.version)


def generate_soup_cells(width, height, density=0.5, seed=1):
    random = Random(seed).random
    return [(x, y) for y in range(height) for x in range(width) if random() < density]


def transform_cells(cells, transform, dx=0, dy=0):
    cells = [(y, x) if transform & 4 else (x, y) for x, y, *_ in cells]
    return [
        ((-x if transform & 1 else x) + dx, (-y if transform & 2 else y) + dy) for x, y in cells
    ]


def symmetrize_cells(cells, group, parity):
    points = [(2 * x + parity, 2 * y + parity) for x, y in cells]
    return [(x >> 1, y >> 1) for transform in group for x, y in transform_cells(points, transform)]


def make_pattern(cells, *arguments):
    """Return a pattern of `cells` at position (0, 0)."""
    return Pattern.from_cells(cells, *arguments).replace(position=(0, 0))


def make_soup(*arguments):
    return make_pattern(generate_soup_cells(*arguments))


def make_guns(count):
    """Return `count` guns under all transforms, every seventh with an extra cell."""
    placements = [(i % 8, 90 * (i % 5), 90 * (i // 5)) for i in range(count)]
    cells = [cell for placement in placements for cell in transform_cells(GUN.cells(), *placement)]
    return make_pattern(cells + [(x + 7, y + 1) for _, x, y in placements[::7]])


def make_block_lattice(side):
    rows = "$".join(["2o3b" * side] * 2)
    return lifecodec.loads("4$".join([rows] * side) + "!", "rle")


def make_deep_tree(level_count):
    """Return a tree with too many cells to expand."""
    table, random = NodeTable(), Random(2).random
    nodes = [0, 1, 1, 2]
    for level in range(1, level_count + 1):
        child_lists = [[nodes[int(random() * len(nodes))] for _ in range(3)] for _ in range(5)]
        nodes = [0, *(table.add_node(level, nodes[-1], *children) for children in child_lists)]
    return Pattern(Tree(table, nodes[-1]), (-(2**70), 5), "/2/3")


def make_tape(length, seed=3):
    """Return a machine with an instruction tape, and a wire below the tape."""
    random = Random(seed).random
    words = [[12 * (random() < 0.5) for _ in range(7)] + [9] for _ in range(6)]
    row = [state for _ in range(length // 8) for state in words[int(random() * 6)]]
    cells = [(20 + x, 8, state) for x, state in enumerate(row) if state]
    cells += [(20 + x, 9, 11) for x in range(length)]
    cells += [(x, y, 1 + int(random() * 28)) for x, y in generate_soup_cells(16, 14, 0.7)]
    return make_pattern(cells, "JvN29")


def make_circuit(copy_count):
    """Return one component under all transforms, and a row of `copy_count` untransformed copies."""
    component = generate_soup_cells(14, 12, 0.6, 5)
    placements = [(i, 30 * i, 0) for i in range(8)] + [(0, 20 * i, 40) for i in range(copy_count)]
    states = [1 + (3 * x + y * y) % 3 for x, y in component] * len(placements)
    cells = [cell for placement in placements for cell in transform_cells(component, *placement)]
    return make_pattern([(*cell, states[i]) for i, cell in enumerate(cells)], "WireWorld")


def make_glider_lattice(side):
    """Return a skewed lattice with one extra cell."""
    positions = [(5 * x + y % 3, 5 * y) for y in range(side) for x in range(side)]
    cells = [(x + i, y + j) for x, y in positions for i, j, _ in GLIDER.cells()]
    return make_pattern([*cells, (44, 44)])


def make_evolved_soup(side):
    return make_soup(side, side).advance(150).bare()


def make_phrase_rows(run_count, row_length, max_gap, max_state=1):
    """Return rows of runs that repeat as a sequence, with mutations, and not in two dimensions."""
    random, builder = Random(5).random, Builder()

    def make_run():
        return [1 + int(random() * maximum) for maximum in (max_gap, 3, max_state)]

    phrases = [[make_run() for _ in range(5 + 9 * i)] for i in range(6)]
    runs = [run for _ in range(run_count) for run in phrases[int(random() * 6)]][:run_count]
    for i, run in enumerate(runs):
        gap, length, state = make_run() if random() < 0.01 else run
        if not i % row_length:
            x = 0
        builder.add_run(x + gap, i // row_length * max_gap, length, state)
        x += gap + length
    return Pattern(builder.finish())


def make_triangle(side):
    return lifecodec.loads("$".join(f"{length}o" for length in range(1, side + 1)) + "!", "rle")


@cache
def get_golden_patterns():
    """Map the name of each golden file to its patterns."""
    annotated_glider = GLIDER.replace(
        rule="B36/S23",
        position=(-4, 9),
        generation=30,
        name="Glider (é)",
        author="Richard K. Guy",
        comments=["The smallest spaceship.", "", "Position: 1,2"],
    )
    multistate_cells = [(x, y, 1 + (x * y + x) % 7 * 36) for x, y in generate_soup_cells(12, 9)]
    small_patterns = [
        GLIDER,
        Pattern.from_cells([]),
        annotated_glider,
        GUN,
        make_pattern(multistate_cells, "/2/256"),
        lifecodec.loads("1000000000000o5$3o2bo4000000000000$7b2o!", "rle"),
        make_deep_tree(90),
    ]
    cluster = generate_soup_cells(5, 4, 0.6)
    orbits = [symmetrize_cells(cluster, group, len(group) == 4) for group in SYMMETRY_GROUPS]
    cells = [*generate_soup_cells(3, 4, 0.7, 3), *transform_cells(GLIDER.cells(), 0, 9, 5), (20, 6)]
    orbits += [symmetrize_cells(cells, group, i % 2) for i, group in enumerate(SYMMETRY_GROUPS)]
    symmetric_soups = map(make_pattern, orbits)
    wick_unit = generate_soup_cells(5, 3, 0.5, 4)
    wick = make_pattern([(x + 5 * i, y + i % 2) for i in range(60) for x, y in wick_unit])
    ash = make_soup(200, 200, 0.008)
    grids = make_tape(1600), make_circuit(40), make_evolved_soup(40)
    lattice = make_glider_lattice(12)
    named_tape = make_tape(200).replace(rule="Tape-machine_emulated:T300,20")
    # The second is coded with a long match to the first.
    soup_cells = generate_soup_cells(20, 20, 0.5)
    similar_soups = make_pattern(soup_cells), make_pattern([*soup_cells, (20, 17)])
    sequences = make_phrase_rows(600, 40, 10**12), make_phrase_rows(900, 70, 900, 255)
    return {
        "glider.lpk": [GLIDER],
        "none.lpk": [],
        "lines.lpt": [*small_patterns, ash],
        "collection.lpk": [*small_patterns, *symmetric_soups, make_guns(30), wick, ash, GUN, wick],
        "blocks.lpk": [GUN, make_soup(512, 512, 0.12), GUN],
        "2-grids.lpk": [GUN, *grids, annotated_glider],
        "2-lines.lpt": [make_tape(200), lattice],
        "2-folder.lpk": [annotated_glider, GUN, GLIDER, make_deep_tree(40), lattice],
        # A pattern failed after each of the first two, and the soup needs a long length field.
        "2-restarts.lpk": [GUN, make_guns(3), make_soup(740, 740), GUN],
        "3-lines.lpt": [named_tape, make_phrase_rows(200, 20, 5000)],
        # The circuit has effort 3, and the other grids have effort 7.
        "3-grids.lpk": [
            GUN,
            *grids,
            named_tape,
            named_tape,
            annotated_glider,
            lattice,
            *similar_soups,
        ],
        # A pattern failed after each of the first two.
        "3-runs.lpk": [*sequences, make_triangle(300), make_deep_tree(40)],
        # The object count makes the model clear its history.
        "forgetting.lpk": [GUN, make_block_lattice(725), GUN],
    }
