"""Rules whose behaviour depends on the parity of the position or the generation."""

from base64 import b64encode

import pytest
from support import GLIDER, LOSSLESS_FORMATS, needs_bgolly, run_bgolly

from lifecodec import dedupe, dumps, loads

MARGOLUS_RULE = "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15"
TRIANGULAR_RULES = ["R1,C2,S2-3,B4,NL", "R2,C3,S2,B3,N@0f0f0fL", "B4/S23L", "B4X/S2LE", "23/4/3LV"]


def format_map_rule(first_byte, last_byte, size):
    return "MAP" + b64encode(bytes([first_byte, *bytes(size - 2), last_byte])).decode()


@pytest.mark.parametrize("rule", [*TRIANGULAR_RULES, MARGOLUS_RULE, "Critters", "B4/S23LHistory"])
@pytest.mark.parametrize("position", [(1, 0), (0, 1), (1, 1), (-3, 8), (4, -7), (2, 2)])
@pytest.mark.parametrize("bare", [False, True])
def test_rle_keeps_position_parity_in_its_body(rule, position, bare):
    pattern = GLIDER.replace(rule=rule, position=position)
    text, parity = dumps(pattern, "rle", bare=bare), (position[0] % 2, position[1] % 2)
    assert loads(text) == (pattern.replace(position=parity) if bare else pattern)
    text_without_position = text[text.index("x = ") :]
    assert loads(text_without_position) == pattern.replace(position=parity)
    assert text_without_position.startswith(f"x = {3 + parity[0]}, y = {3 + parity[1]},")


def test_blank_column_of_triangular_pattern_is_written_back():
    text = "x = 6, y = 2, rule = R1,C2,S2-3,B4,NL\nb5o$b2ob2o!\n"
    assert dumps(loads(text), "rle") == dumps(loads(text), "rle", bare=True) == text


@pytest.mark.parametrize("rule", ["B3/S23", "B2/S34H", "R2,C2,S2-3,B3,NB", "WireWorld", "Bl"])
def test_other_rules_keep_no_parity(rule):
    pattern = GLIDER.replace(rule=rule, position=(1, 1), generation=1)
    assert dumps(pattern, "rle").startswith("#CXRLE Pos=1,1 Gen=1\nx = 3, y = 3,")
    assert (pattern.bare().position, pattern.bare().generation) == ((0, 0), 0)


@pytest.mark.parametrize(
    ("rule", "expected_generation"),
    [
        *(("B03/S23", 1), ("B03/S238", 0), ("B03/S23H", 1), ("B03/S236H", 0), ("B01/S4V", 0)),
        *(("B03/S23:T20,20", 1), ("R2,C2,S2-3,B0,3-5", 1), ("B03/S2L", 1), (MARGOLUS_RULE, 1)),
        *(("B3/S23|B36/S23", 1), ("B3/S23|B2/S|B36/S23", 2), ("AntiLife", 0)),
        *((format_map_rule(128, 0, size), 1) for size in (4, 16, 64)),
        *((format_map_rule(128, 1, size), 0) for size in (4, 16, 64)),
    ],
)
def test_bare_keeps_generation_modulo_rule_period(rule, expected_generation):
    assert GLIDER.replace(rule=rule, generation=11).bare().generation == expected_generation


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
def test_bare_output_keeps_parities_in_every_format(format):
    pattern = GLIDER.replace(rule="R1,C2,S2,B0,NL", position=(7, 4), generation=5)
    result = loads(dumps(pattern, format, bare=True))
    assert (result.position, result.generation) == ((1, 0), 1)


def test_dedupe_distinguishes_parities():
    pattern = GLIDER.replace(rule="B4/S23L")
    assert len(dedupe([pattern, pattern.translate(1, 0)])) == 2
    assert len(dedupe([pattern, pattern.translate(1, 1), pattern.translate(0, 2)])) == 1
    patterns = [GLIDER.replace(rule="B03/S23", generation=generation) for generation in range(4)]
    assert [pattern.generation for pattern in dedupe(patterns)] == [0, 1]


@needs_bgolly
def test_golly_runs_bare_b0_pattern_as_the_original():
    pattern = GLIDER.replace(rule="B03/S23", generation=1)
    original, bare, even = (
        loads(run_bgolly(text, ".rle", "-m", 6))._runs.records
        for text in (
            dumps(pattern, "rle"),
            dumps(pattern, "rle", bare=True),
            dumps(pattern.replace(generation=0), "rle"),
        )
    )
    assert original == bare != even
