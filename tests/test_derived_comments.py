"""Comments that store measurements are dropped or recomputed when they become invalid."""

import pytest
from support import BLOCK, GLIDER, get_error_message

from lifecodec import canonical, dedupe, dumps, identify, loads

ROW = "5, B3/S23, 1, 1, 4, bo$2bo$3o!"
COMMENTS = (*loads(ROW).comments, "GliderDB: period 4", "Rule range: B3/S23 to B38/S238", "Text")
SHIP = GLIDER.replace(comments=COMMENTS)


@pytest.mark.parametrize(
    ("operation", "dropped_count"),
    [
        (lambda ship: ship.replace(rule="23/3", name="Glider", generation=3), 0),
        (lambda ship: ship.replace(rule="B36/S23", comments=COMMENTS), 0),
        (lambda ship: ship.translate(5, 5).advance(0).rotate(4).flatten(), 0),
        (lambda ship: ship.crop(-1, -1, 9, 9) | ship, 0),
        (lambda ship: ship.advance(1), 2),
        (lambda ship: ship.rotate(), 2),
        (lambda ship: ship.flip(), 2),
        (lambda ship: ship.replace(rule="B36/S23"), 3),
        (lambda ship: ship.replace(rule="B2/S34H", comments=COMMENTS).flip(), 2),
        (lambda ship: ship.replace(rule="W110", comments=COMMENTS).rotate(), 3),
        (lambda ship: ship.replace(rule="B4/S23L", comments=COMMENTS).translate(1, 0), 3),
        (lambda ship: ship.replace(rule="LifeHistory", comments=COMMENTS).flatten(), 3),
        (lambda ship: ship.crop(0, 0, 2, 3), 3),
        (lambda ship: ship | BLOCK.translate(9, 9), 3),
        (lambda ship: ship - BLOCK, 3),
        (lambda ship: ship & BLOCK, 3),
        (lambda ship: ship ^ BLOCK, 3),
    ],
)
def test_operation_drops_only_invalidated_comments(operation, dropped_count):
    assert operation(SHIP).comments == COMMENTS[dropped_count:]
    assert SHIP.comments == COMMENTS


def test_dedupe_omits_measurements_of_another_phase():
    assert dedupe([GLIDER.rotate(), SHIP])[0].comments == COMMENTS[2:]
    assert dedupe([GLIDER, SHIP])[0].comments == COMMENTS


@pytest.mark.parametrize(
    "row",
    [
        "6, B3/S23, 1, 1, 4, bo$2bo$3o!",
        "5, B3/S23, 2, 0, 4, bo$2bo$3o!",
        "5, B3/S23, 1, 1, 8, bo$2bo$3o!",
        "5, B3/S23, 1, 1, 4, 3o$o$bo!",
    ],
)
def test_sss_recomputes_fields_that_cells_contradict(row):
    output = dumps(loads(row), "sss")
    assert output.startswith("5, B3/S23, 1, 1, 4, ")
    assert identify(loads(output)).displacement == (1, 1)


def test_sss_of_canonical_form_moves_as_stated():
    assert identify(loads(dumps(canonical(loads(ROW)), "sss"))).displacement == (1, 1)


@pytest.mark.parametrize(
    "pattern",
    [
        loads(ROW).replace(rule="B2/S"),
        loads(ROW).replace(rule="/2/3"),
        loads(ROW) | BLOCK.translate(-9, 9),
        loads("5, B3/S23, 1, 1, 4, b2o$2o$bo!"),
    ],
)
def test_sss_refuses_fields_that_it_cannot_recompute(pattern):
    assert "cannot write sss" in get_error_message(dumps, pattern, "sss")
