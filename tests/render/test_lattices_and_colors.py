"""Drawing in other rules: hexagons, triangles, `@COLORS` and animation with all states."""

import io
import random
import re
from itertools import combinations, product
from math import dist
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageSequence
from support import run_cli, run_interpreted

from lifecodec import Pattern, draw, dumps, loads
from lifecodec.render.appearance import get_lattice
from lifecodec.render.colors import parse_colors
from lifecodec.render.sheet import build_tile
from lifecodec.render.terminal import render_blocks

WHITE, INK = (255, 255, 255), (22, 27, 38)
HEXAGONAL_RULE, TRIANGULAR_RULE = "B2/S34H", "B4/S23L"
RING = Pattern.from_cells([(1, 0), (0, 1), (1, 1), (-1, 0), (0, -1), (-1, -1)], HEXAGONAL_RULE)
SIX_TRIANGLES = Pattern.from_cells(product((1, 2, 3), (0, 1)), TRIANGULAR_RULE)


def draw_image(patterns, **options):
    return Image.open(io.BytesIO(draw(patterns, "png", **options))).convert("RGB")


def get_colors(image):
    return {color for _, color in image.convert("RGB").getcolors(2**16)}


def make_soup(rule, side):
    rng = random.Random(side)
    cells = [cell for cell in product(range(side), repeat=2) if rng.random() < 0.5]
    return Pattern.from_cells([(0, 0), *cells], rule)


def make_state_row(rule, state_count, sections=None):
    """`sections` follow the table in the rule's definition."""
    pattern = Pattern.from_cells([(x, 0, x + 1) for x in range(state_count - 1)], rule)
    if sections is None:
        return pattern
    table = f"@TABLE\nn_states:{state_count}\nneighborhood:Moore\nsymmetries:none"
    return pattern.replace(rule_definition=f"@RULE {rule}\n{table}\n{sections}")


def get_state_colors(pattern):
    """Return the color of the background, and of each cell of `make_state_row`."""
    image = draw_image(pattern, size=4 * (pattern.width + 2) + 1)
    return [image.getpixel((4 * x + 2, 6)) for x in range(pattern.width + 1)]


@pytest.mark.parametrize(
    ("lattice", "rules"),
    [
        ("square", "B3/S23 B2/S3V R2,C2,S2,B3,NN LifeHistory WireWorld Unknown W30 Night"),
        (
            "hexagonal",
            "B2/S34H B2o/S2m34H:T9,9 /2/3H B2/S34HSuper B2/S3HT MAPFgFoF2gXgH5oF4B+gH4A6A",
        ),
        ("hexagonal", "R2,C2,S2,B3,NH R2,C2,S2,B3,N3 R2,C2,S2,B3,NA R1,C2,S2,B3,NW110101011H"),
        ("triangular", "B4/S23L B1/S2LE B456/S34LV R2,C2,S2,B3,NL R1,C2,S2,B3,NW111101010L"),
    ],
)
def test_lattice_is_derived_from_the_rule_string(lattice, rules):
    assert {get_lattice(RING.replace(rule=rule)) for rule in rules.split()} == {lattice}


@pytest.mark.parametrize("lattice", ["hexagonal", "triangular"])
def test_lattice_is_derived_from_the_table(lattice):
    definition = f"@RULE Own\n@TABLE\nn_states:2\nneighborhood:{lattice}\nsymmetries:none"
    assert get_lattice(RING.replace(rule="Own", rule_definition=definition)) == lattice


def test_neighbors_of_a_hexagon_are_equidistant():
    projection = build_tile([RING], "", 800).projection
    center = projection.get_center(1, 1)
    distances = [dist(center, projection.get_center(x + 1, y + 1)) for x, y, _ in RING.cells()]
    assert distances == pytest.approx([projection.pitch] * 6, rel=0.02)


@pytest.mark.parametrize(("dx", "dy", "vertex_count"), [(0, 0, 7), (1, 1, 7), (1, 0, 8)])
def test_orientation_of_triangles_depends_on_position(dx, dy, vertex_count):
    svg = draw(SIX_TRIANGLES.translate(dx, dy))
    (path,) = re.findall(r'<path fill="#\w+" d="([^"]*)"', svg)
    assert len(set(re.findall(r"([\d.]+ [\d.]+)[ z]", path))) == vertex_count


@pytest.mark.parametrize("rule", [HEXAGONAL_RULE, TRIANGULAR_RULE])
@pytest.mark.parametrize("size", [100, 400])
def test_pixels_match_cells(rule, size):
    pattern = make_soup(rule, 9)
    projection = build_tile([pattern], "", size, upscale=True).projection
    image, expected = draw_image(pattern, size=size), {(x, y) for x, y, _ in pattern.cells()}
    assert max(image.size) <= size
    for cell in expected | set(product(range(1, 8), repeat=2)):
        vertices = projection.get_vertices(*cell)
        centroid = [int(sum(values) / len(values)) for values in zip(*vertices, strict=True)]
        assert image.getpixel(centroid) == (INK if cell in expected else WHITE)


@pytest.mark.parametrize("rule", [HEXAGONAL_RULE, TRIANGULAR_RULE])
@pytest.mark.parametrize("extent", [0, 7, 90, 150, 10**4, 2**60])
@pytest.mark.parametrize("format", ["rle", "mc"])
def test_isolated_cells_survive_downsampling(rule, extent, format):
    pattern = Pattern.from_cells({(0, 0), (extent, 0), (0, extent), (extent, extent)}, rule)
    pattern = loads(dumps(pattern, format))
    image = draw_image(pattern, size=100).convert("L").point(lambda level: level < 200)
    assert max(image.size) <= 100
    halves = [((0, n // 2), (n // 2, n)) for n in image.size]
    for (left, right), (top, bottom) in product(*halves):
        assert image.crop((left, top, right, bottom)).getbbox()
    for size in (8, 9, 30):
        assert max(draw_image(pattern, size=size).size) <= size
        assert max(map(len, draw(pattern, "text", size=size).splitlines()[: size // 2 - 2])) <= size


@pytest.mark.parametrize("rule", [HEXAGONAL_RULE, TRIANGULAR_RULE])
def test_empty_pattern_is_drawn_on_any_lattice(rule):
    pattern = Pattern.from_cells([], rule)
    assert INK not in get_colors(draw_image(pattern))
    assert ElementTree.fromstring(pattern._repr_svg_()).get("width")
    assert draw(pattern, "text") == "(empty)"


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        (RING, [], " ● ●\n● · ●\n ● ●\n"),
        (RING, ["--style", "ascii"], " O O\nO . O\n O O\n"),
        (RING, ["--style", "blocks"], " ████\n██  ██\n ████\n"),
        (SIX_TRIANGLES, [], "▲▼▲\n▼▲▼\n"),
        (SIX_TRIANGLES.translate(1, 0), ["--style", "ascii"], "VAV\nAVA\n"),
        (SIX_TRIANGLES.replace(rule="R1,C2,S2,B3,NL:T10,8"), [], "▼▲▼\n▲▼▲\n"),
    ],
)
def test_terminal_shows_the_lattice(pattern, options, expected):
    assert run_cli("show", "-", *options, input=dumps(pattern, "rle")).stdout == expected


def test_lattice_pixels_are_identical_when_uncompiled():
    code = """
import lifecodec
from lifecodec.render.sheet import build_tile
patterns = [lifecodec.loads(f"x = 0, y = 0, rule = B2/S3{c}\\n3o$obo$9bo!") for c in "HL"]
tiles = [build_tile([pattern], "", size) for pattern in patterns for size in (12, 90)]
pixels = b"".join(tile.projection.paint(tile.frames[0], 2) for tile in tiles).hex()
"""
    namespace = {}
    exec(code, namespace)
    assert run_interpreted(code + "print(pixels)").decode().strip() == namespace["pixels"]


@pytest.mark.parametrize(
    ("rule", "state_count"),
    [("LifeSuper", 26), ("LifeInvestigator", 21), ("/2/6", 6), ("WireWorld", 4)],
)
def test_default_colors_are_distinct(rule, state_count):
    colors = get_state_colors(make_state_row(rule, state_count))
    assert min(dist(*pair) for pair in combinations(colors, 2)) > 12


def test_decaying_states_fade():
    brightness = list(map(sum, get_state_colors(make_state_row("/2/200", 200))[1:]))
    assert brightness == sorted(brightness)


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("0 1 2 3 black\n# 1 9 9 9\n\n 2  4 5 999\n7 1 1 1\n1 2", {0: (1, 2, 3), 2: (4, 5, 255)}),
        ("0 0 200 100 0 0 blue to red", {1: (0, 0, 200), 2: (50, 0, 100), 3: (100, 0, 0)}),
        ("1 7 7 7\n0 0 0 8 8 8\n3 1 1 1", {1: (0, 0, 0), 2: (4, 4, 4), 3: (1, 1, 1)}),
        ("1 1 1 1\r\n@ICONS\r\n2 2 2 2", {1: (1, 1, 1)}),
    ],
)
def test_parse_colors(section, expected):
    assert parse_colors(f"@RULE Own\n1 2 3 4\n@COLORS\n{section}", 4) == expected


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("0 0 0 40\n1 255 0 0\n2 0 255 0", [(0, 0, 40), (255, 0, 0), (0, 255, 0)]),
        ("1 255 0 0\n2 0 0 255", [WHITE, (255, 0, 0), (0, 0, 255)]),
        ("1 255 0 0\n2 255 255 255", [(48, 48, 48), (255, 0, 0), WHITE]),
        ("0 0 0 0\n2 0 255 0", [(0, 0, 0), WHITE, (0, 255, 0)]),
    ],
)
def test_rule_colors_are_used(section, expected):
    pattern = make_state_row("Own", 3, f"@COLORS\n{section}")
    assert get_state_colors(pattern) == expected
    assert all(f'fill="#{bytes(color).hex()}"' in draw(pattern) for color in expected)
    assert get_colors(draw_image([RING, pattern])) >= {*expected, INK, WHITE}


def test_colors_and_lattice_are_found_by_the_rule_name(tmp_path, monkeypatch):
    monkeypatch.setenv("LIFECODEC_RULE_PATH", str(tmp_path))
    table = "@TABLE\nn_states:2\nneighborhood:hexagonal\nsymmetries:none\n"
    files = {"Own": "@COLORS\n1 200 0 0", "Own-1": "", "Own-shared": "@COLORS\n1 0 0 200"}
    for name, colors in files.items():
        (tmp_path / f"{name}.rule").write_text(f"@RULE {name}\n{table}{colors}")
    assert (200, 0, 0) in get_colors(draw_image(RING.replace(rule="Own:T9,9")))
    assert (0, 0, 200) in get_colors(draw_image(RING.replace(rule="Own-1")))
    assert draw(RING.replace(rule="Own"), "text") == draw(RING, "text")


@pytest.mark.parametrize("level", [0, 127, 128, 255])
def test_state_with_the_background_color_remains_visible(level):
    section = "".join(f"{state} {level} {level} {level}\n" for state in (0, 1))
    background, color = get_state_colors(make_state_row("Own", 2, f"@COLORS\n{section}"))
    assert dist(background, color) >= 40


def test_colors_beyond_the_palette_size_are_approximated():
    pattern = make_state_row("Own", 256, "@COLORS\n0 0 255 255 0 0")
    assert dist(get_state_colors(pattern)[-1], (255, 0, 0)) < 30
    other = make_state_row("Other", 2, "@COLORS\n1 0 200 0")
    assert min(dist(c, (0, 200, 0)) for c in get_colors(draw_image([pattern, other]))) < 40


def test_text_in_a_colors_section_does_not_reach_the_image():
    pattern = make_state_row("Own", 2, '@COLORS\n1 255 0 0"/><script>\n1 "><script> 0 0')
    assert "script" not in draw(pattern)


def test_terminal_colors_are_neither_black_nor_white():
    pattern = make_state_row("Own", 4, "@COLORS\n1 0 0 0\n2 255 255 255\n3 255 0 0")
    (block,) = render_blocks([pattern], (80, 24), ["ascii"], use_color=True)
    assert re.findall(r"38;5;(\d+)", block.lines[0]) == ["16", "188", "196"]


def get_gif_frames(pattern, **options):
    image = Image.open(io.BytesIO(draw(pattern, "gif", **options)))
    return [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize(
    ("rule", "cells", "frame_count", "state_count"),
    [
        ("345/2/4", "CBA$CBA", 1, 3),
        ("LifeHistory", "ACA", 2, 3),
        ("B2/S34H", "2o", 2, 1),
        ("B3/S23:T6,6", "bo$2bo$3o", 4, 1),
    ],
)
def test_gif_shows_one_period_with_all_states(rule, cells, frame_count, state_count):
    frames = get_gif_frames(loads(f"x = 3, y = 3, rule = {rule}\n{cells}!"))
    assert len(frames) == frame_count
    assert len(get_colors(frames[-1])) == state_count + 2  # with the background and the grid
