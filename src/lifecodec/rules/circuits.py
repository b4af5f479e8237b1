"""Two-state transition tables as Boolean functions, for branchless evaluation."""

from functools import lru_cache

CONSTANT_COUNT, VARIABLE_COUNT = 2, 9
"""Node 0 of a decision diagram is false, node 1 is true, and node 2 + i is cell i."""

# Edges, corners and then the center. It gives small diagrams for isotropic rules.
_VARIABLE_ORDER = (1, 3, 5, 7, 0, 2, 6, 8, 4)


@lru_cache(maxsize=16)
def find_polynomial(table: bytes, cell_mask: int) -> tuple[int, ...] | None:
    """Return `table` as a polynomial modulo 2, or None if it is not totalistic.

    The variables are the bits of the number of live cells in `cell_mask`. Item i is the coefficient
    of the product of the variables in the mask i. It is a function of the center: bit 0 is its
    value for a dead center, and bit 1 for a live one.
    """
    states: dict[int, int] = {}
    for bits, state in enumerate(table):
        if states.setdefault(2 * (bits & cell_mask).bit_count() + (bits >> 4 & 1), state) != state:
            return None
    coefficients = [states.get(2 * i, 0) + 2 * states.get(2 * i + 1, 0) for i in range(10)]
    for variable in (1, 2, 4, 8):
        for i in range(10):
            if i & variable:
                coefficients[i] ^= coefficients[i ^ variable]
    return tuple(coefficients)


@lru_cache(maxsize=16)
def build_decision_diagram(table: bytes) -> tuple[tuple[int, ...], int]:
    """Return the reduced ordered binary decision diagram of `table`, and its root node.

    Each node after the predefined ones has three items: the earlier nodes that are its condition,
    and its values if that is false and true.
    """
    nodes = {(CONSTANT_COUNT + cell, 0, 1): CONSTANT_COUNT + cell for cell in range(VARIABLE_COUNT)}
    indices = [0]
    for cell in reversed(_VARIABLE_ORDER):
        indices += [index | 1 << cell for index in indices]
    level = [table[index] for index in indices]
    for cell in reversed(_VARIABLE_ORDER):
        level = [
            nodes.setdefault((CONSTANT_COUNT + cell, low, high), CONSTANT_COUNT + len(nodes))
            if low != high
            else low
            for low, high in zip(level[::2], level[1::2], strict=True)
        ]
    return tuple(item for node in list(nodes)[VARIABLE_COUNT:] for item in node), level[0]
