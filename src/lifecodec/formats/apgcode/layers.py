"""Parse the apgcodes of multi-state objects, which have one code for each bit of the states."""

from collections import Counter
from collections.abc import Iterable

from lifecodec.engines.layered_encoder import encode_state
from lifecodec.errors import Error
from lifecodec.pattern import Pattern
from lifecodec.rules import get_variant, parse_rule

# By layers: live, ever live, initially live and marked.
_HISTORY_STATES = {1: 1, 2: 2, 3: 1, 10: 4, 11: 3, 15: 5}


def combine_layers(layers: Iterable[Pattern], rule: str) -> Pattern:
    """Return the cells that `layers` encode in `rule`."""
    if not rule:
        raise Error(
            "the states of a multi-state apgcode depend on its rule; write it as in "
            "g3b2s/xq1_03_3, or specify the rule with --rule, or rule="
        )
    codes: Counter[tuple[int, int]] = Counter()
    for index, layer in enumerate(layers):
        codes.update({(x, y): 1 << index for x, y, _ in layer.cells()})
    notation = parse_rule(rule)
    state_count, generations_state_count = (
        notation.state_count or 256,
        notation.generations_state_count,
    )
    states = {encode_state(state, generations_state_count): state for state in range(state_count)}
    states = _HISTORY_STATES if get_variant(rule, None) else states
    for (x, y), code in codes.items():
        if code not in states:
            raise Error(
                f"the apgcode's layers give {code} at ({x}, {y}), which is no state of {rule}; "
                "it may be truncated, or be in another rule"
            )
    return Pattern.from_cells(((x, y, states[code]) for (x, y), code in codes.items()), "")
