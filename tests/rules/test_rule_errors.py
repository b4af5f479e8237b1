"""Rules that cannot be run: the error names the cause, and conversion keeps the string."""

import pytest
from support import GLIDER, get_error_message

from lifecodec import dumps, identify, loads

CAUSES = {
    "B9/S23": "a Moore neighbor count from 0 to 8 at character 2, got '9'",
    "B3z/S23": "one of the Moore letters aceijknqry for count 3 at character 3, got 'z'",
    "B2k/S2H": "one of the hexagonal letters omp for count 2 at character 3, got 'k'",
    "B2/S25V": "a von Neumann neighbor count from 0 to 4 at character 6, got '5'",
    "7/2/4H": "a hexagonal neighbor count from 0 to 6 at character 1, got '7'",
    "B3/S29:T20,20": "at character 6, got '9'",
    "B3/S2xHistory": "at character 6, got 'x'",
    "B3/B23": "'B' is repeated at character 4",
    "345/2/1": "2 to 256 states at character 7, got 1",
    "g300b2s": "2 to 256 states at character 2, got 300",
    "B2-a/2S1": "expected the form B3/S23 or 345/2/4",
    "MAPARYXfhZ": "6, 22 or 86 base64 digits after MAP, got 7",
    "MAPARY?fh": "a base64 digit at character 7, got '?'",
    "MAPARYXfh/300": "2 to 256 states, got 300",
    "W255": "an even Wolfram number from 0 to 254, got 255",
    "W256": "an even Wolfram number from 0 to 254, got 256",
    "Bacteria": "unknown rule name; put its @RULE definition",
    "JvN29": "JvN rules are not supported",
    "B3/S23|B36/S23": "alternating rules are not supported",
    "B4/S345L": "range-1 triangular rules are not supported",
    "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15": "Margolus rules are not supported",
}


@pytest.mark.parametrize(("rule", "cause"), CAUSES.items())
def test_error_names_the_cause(rule, cause):
    pattern = GLIDER.replace(rule=rule)
    message = get_error_message(pattern.advance, 1)
    assert message.startswith(f"cannot run rule {rule}: ")
    assert cause in message
    assert cause in identify(pattern).reason
    assert loads(dumps(pattern, "rle")).rule == rule


def test_history_of_a_generations_rule_cannot_advance():
    message = get_error_message(GLIDER.replace(rule="345/2/4History").advance, 1)
    assert "History requires a two-state birth/survival or MAP rule" in message
