from functools import cache

import pytest
from fuzz import build_seeds, check_round_trip, list_parser_formats
from hypothesis import given, settings
from hypothesis import strategies as st

TOKENS = [b"9" * 19, b"0", b"-", b"\n", b" ", b"!", b"#", b"$", b"\xff", b"\0", b"d9" * 9, b"~0"]
mutations = st.tuples(
    st.integers(0, 2000), st.integers(0, 3), st.binary(max_size=2) | st.sampled_from(TOKENS)
)
get_cached_seeds = cache(build_seeds)


@pytest.mark.parametrize("format", [None, *list_parser_formats()])
@settings(max_examples=3 * settings().max_examples)
@given(data=st.data())
def test_mutated_input_yields_patterns_or_raises_error(format, data):
    content = bytearray(data.draw(st.sampled_from(get_cached_seeds(format))))
    for offset, length, replacement in data.draw(st.lists(mutations, min_size=1, max_size=4)):
        offset %= len(content) + 1
        content[offset : offset + length] = replacement
    check_round_trip(bytes(content[: data.draw(st.none() | st.integers(0, len(content)))]), format)
