"""`Pattern` operations, and the library functions behind the CLI commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    BLOCK,
    GLIDER,
    GUN,
    OBJECTS,
    ROOT,
    get_error_message,
    move_to,
    needs_bgolly,
    parse_picture,
    patterns,
    run_bgolly,
)

import lifecodec
from lifecodec import dumps, identify, loads

multistate_patterns = patterns(3, with_metadata=False).map(
    lambda pattern: pattern.replace(rule="/2/256")
)


def get_cell_states(pattern):
    return {(x, y): state for x, y, state in pattern.cells()}


@given(multistate_patterns, multistate_patterns)
def test_set_operators_match_dict_semantics(lhs, rhs):
    a, b = get_cell_states(lhs), get_cell_states(rhs)
    assert get_cell_states(lhs | rhs) == a | b
    assert get_cell_states(lhs & rhs) == {cell: a[cell] for cell in a if cell in b}
    assert get_cell_states(lhs - rhs) == {cell: a[cell] for cell in a if cell not in b}


def test_set_operators_reject_incompatible_operands():
    assert "replace(rule=" in get_error_message(lambda: BLOCK | BLOCK.replace(rule="B36/S23"))
    with pytest.raises(TypeError):
        BLOCK | 3


@given(multistate_patterns, *[st.integers(-130, 130)] * 2, *[st.integers(-1, 200)] * 2)
def test_crop_keeps_cells_inside_box(pattern, x, y, width, height):
    expected = [c for c in pattern.cells() if 0 <= c[0] - x < width and 0 <= c[1] - y < height]
    assert list(pattern.crop(x, y, width, height).cells()) == expected


def test_rotate_and_flip_transform_cells():
    hook = move_to(parse_picture("ooo", "o.."), 5, 7).replace(name="Hook")
    assert hook.rotate() == move_to(parse_picture("oo", ".o", ".o"), 5, 7)
    assert hook.rotate().name == "Hook"
    assert hook.rotate(-1) == hook.rotate(2).rotate() == hook.flip("diagonal").flip("y")
    assert hook.flip() == move_to(parse_picture("ooo", "..o"), 5, 7)
    assert hook.flip("antidiagonal") == hook.flip("diagonal").rotate(2)
    assert len(set(hook.orientations())) == 8
    assert "axis must be one of" in get_error_message(hook.flip, "z")


def test_advance_skips_periods_and_validates_arguments():
    result = GLIDER.replace(name="g", generation=1).advance(4 * 10**15)
    assert (result, result.name) == (move_to(GLIDER, 10**15, 10**15), "g")
    assert result.generation == 4 * 10**15 + 1
    assert loads("2o!").advance(10**9).population == 0
    assert "cannot run rule JvN29" in get_error_message(BLOCK.replace(rule="JvN29").advance, 1)
    assert "must be at least 0, got -1" in get_error_message(BLOCK.advance, -1)


@needs_bgolly
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B3/S2-i34q"])
def test_advance_matches_golly(rule):
    initial_pattern = GUN.replace(rule=rule)
    expected = loads(run_bgolly(dumps(initial_pattern, "rle"), ".rle", "-m", 77))
    assert initial_pattern.advance(77).bare() == expected.bare()


def test_identify_reports_min_population_heat_and_symmetry():
    statistics = {name: identify(pattern)[6:] for name, pattern in OBJECTS.items()}
    assert statistics["Pentadecathlon"] == (12, 22.4, "D4_+")
    assert statistics["Lightweight spaceship"] == (9, 11, "C1")
    names = "Block", "Loaf", "Toad", "Copperhead"
    assert [statistics[name][2] for name in names] == ["D8", "D2_x", "C2", "D2_+"]
    assert identify(loads("xs6_356")).symmetry == "D4_x"
    assert identify(loads("xs20_3lkkl3z32w23")).symmetry == "D4_+"
    assert identify(loads("2o3bo$2o2bobo$5bo2$bo$obo2b2o$bo3b2o!")).symmetry == "D4_x"


def test_identify_reports_gun_period():
    assert identify(GUN.advance(7))[:2] == ("gun", 30)
    distant_glider = GUN.advance(150) - GUN.advance(120)
    assert identify(GUN | distant_glider)[:2] == ("gun", 30)
    assert identify(GUN | move_to(BLOCK, 60, 45)).kind == "unidentified"


def test_select_filters_and_sorts():
    matches = lifecodec.select(OBJECTS.values(), period=range(2, 5), kind="oscillator", sort="name")
    assert [pattern.name for pattern in matches] == ["Blinker", "Pulsar", "Toad"]
    assert "sort must be one of" in get_error_message(lifecodec.select, [], sort="size")


def test_read_entries_reports_source_location():
    entry = next(lifecodec.read_entries(ROOT / "examples"))
    assert entry == (GLIDER, str(ROOT / "examples" / "glider.rle"), 3, "rle", "glider.rle")


def test_write_to_directory_never_overwrites_files(tmp_path):
    lifecodec.write(f"{tmp_path}/new/", [BLOCK.replace(name="../a"), GLIDER], "cells")
    lifecodec.write(tmp_path / "new", BLOCK, "cells")
    names = sorted(path.name for path in (tmp_path / "new").iterdir())
    assert names == ["_a.cells", "pattern-2.cells", "pattern.cells"]
    assert lifecodec.read(tmp_path / "new" / "pattern.cells") == GLIDER


def test_draw_supports_each_format():
    assert lifecodec.draw(GLIDER.replace(name="g"), "text") == " ▀▄\n▀▀▀\ng"
    assert "Pulsar" in lifecodec.draw(OBJECTS.values())
    assert lifecodec.draw(GUN, "gif", generations=3).startswith(b"GIF")
    assert lifecodec.draw(loads("o!"), "png", generations=3).startswith(b"\x89PNG")
    assert "svg, png, gif or text, got" in get_error_message(lifecodec.draw, GLIDER, "jpeg")


def test_all_public_names_are_importable():
    assert all(getattr(lifecodec, name) for name in lifecodec.__all__)
    assert lifecodec.canonical is lifecodec.life.canonical
