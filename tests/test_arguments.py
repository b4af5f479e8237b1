"""The public functions validate their arguments."""

import io

import pytest
from support import BLOCK, GLIDER, GUN, get_error_message

from lifecodec import Limits, Pattern, dedupe, dumps, find, loads, read, select, split, stamp, write

SHEET = GLIDER | BLOCK.translate(-20, 0)
ANALYSES = {
    "split": lambda **options: len(split(SHEET | GUN.translate(0, 40), **options)),
    "find": lambda **options: len(list(find(GLIDER, SHEET, **options))),
    "dedupe": lambda **options: len(dedupe([GLIDER, GLIDER.advance(1)], **options)),
    "select": lambda **options: len(list(select([GLIDER], period=4, **options))),
    "stamp": lambda **options: stamp([GLIDER], **options).population,
}


@pytest.mark.parametrize("name", ANALYSES)
def test_misspelled_keyword_names_the_function(name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword"):
        ANALYSES[name](max_generation=3)


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize("keyword", ["max_generations", "max_size", "max_growth"])
def test_simulation_limit_may_be_huge_but_not_negative(name, keyword):
    analysis = ANALYSES[name]
    assert analysis(**{keyword: 10**30}) == analysis()
    for value in (-1, -(10**30)):
        assert f"{keyword} must be at least 0" in get_error_message(analysis, **{keyword: value})
    with pytest.raises(TypeError, match=keyword):
        analysis(**{keyword: "9"})


@pytest.mark.parametrize(
    "function",
    [
        lambda limits: loads("3o!", limits=limits),
        lambda limits: read(io.BytesIO(b"3o!"), limits=limits),
        lambda limits: dumps(GLIDER, "rle", limits=limits),
        lambda limits: write(io.BytesIO(), GLIDER, limits=limits),
        lambda limits: list(find(GLIDER, SHEET, limits=limits)),
        lambda limits: dedupe([GLIDER], limits=limits),
    ],
)
def test_limits_must_be_valid_limits(function):
    assert function(Limits(10**30, 10**30, 10**30)) == function(Limits())
    assert "Limits.runs must be at least 0" in get_error_message(function, Limits(runs=-(10**30)))
    with pytest.raises(TypeError, match="limits must be a Limits"):
        function({"max_generations": 3})


@pytest.mark.parametrize("text", ["3o!", b"3o!"])
@pytest.mark.parametrize(
    "function",
    [
        *(Pattern, Pattern.from_cells, Pattern.from_numpy, split, dedupe, select, stamp),
        lambda text: dumps(text, "rle"),
        lambda text: write(io.BytesIO(), text),
        lambda text: write(io.BytesIO(), [text]),
        lambda text: find(text, GLIDER),
        lambda text: list(find(GLIDER, [text])),
        lambda text: dedupe([text]),
        lambda text: list(select([text])),
        lambda text: stamp([text]),
    ],
)
def test_text_in_place_of_pattern_names_loads(function, text):
    with pytest.raises(TypeError, match=r"loads\(\)"):
        function(text)


@pytest.mark.parametrize("kind", ["still-life", ["Still-Life"], {"still-life", "gun"}])
def test_select_accepts_command_line_spelling_of_kind(kind):
    assert list(select([GLIDER, BLOCK], kind=kind)) == [BLOCK]


def test_select_rejects_unknown_kind_in_list():
    assert "kind must be one of" in get_error_message(select, [BLOCK], kind=["stil life"])
