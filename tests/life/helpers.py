"""Helpers shared by the analysis tests."""

import pytest
from hypothesis import strategies as st
from support import COMPILED, OBJECTS

from lifecodec import Pattern

needs_compiled = pytest.mark.skipif(not COMPILED, reason="requires the compiled modules")

object_variants = st.builds(
    lambda pattern, generations, index: pattern.advance(generations).orientations()[index],
    st.sampled_from(list(OBJECTS.values())),
    st.integers(0, 14),
    st.integers(0, 7),
)


def apply_transform(pattern, transform):
    a, b, c, d = transform
    cells = [(a * x + b * y, c * x + d * y, state) for x, y, state in pattern.cells()]
    return Pattern.from_cells(cells, pattern.rule)
