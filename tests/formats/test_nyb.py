from functools import cache
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GLIDER, get_error_message, parse_picture, patterns, read_text

import lifecodec
from lifecodec import Limits, Pattern, dumps, loads

EXAMPLE_GLIDER = parse_picture(".oo", "o.o", "..o")


def decode_reference(encode_body):
    """Decode `body` by unoptimized recursive descent over the grammar in docs/nybble-rle.md."""
    symbols = list(encode_body)

    def read_number():
        digit_count = int(symbols.pop(0))
        return digit_count, int("".join(symbols.pop(0) for _ in range(digit_count)))

    def read_item():
        symbol = symbols.pop(0)
        if symbol == "a":
            digit_count, value = read_number()
            return [value + 10 if digit_count == 1 else value]
        if symbol == "d":
            return int(symbols.pop(0)) * read_item()
        if symbol == "e":
            return [chunk for _ in range(int(symbols.pop(0))) for chunk in read_item()]
        return [int(symbol)]

    cells, y = [], 0
    while symbols:
        row_symbol = symbols.pop(0)
        if row_symbol == "f":
            y += read_number()[1]
            continue
        x, is_live = 0, row_symbol == "c"
        while symbols and symbols[0] not in "bcf":
            for chunk in read_item():
                cells += [(x + i, y, 1) for i in range(chunk if is_live else 0)]
                x, is_live = x + chunk, not is_live
        y += 1
    return cells


def compute_min_symbol_count(chunks):
    """Return the length of the shortest encoding of a row, by exhaustive search."""

    def count_symbols(chunk):
        return 1 if chunk < 10 else 2 + len(str(chunk))

    @cache
    def compute_min_cost(suffix):
        if not suffix:
            return 0
        costs = [count_symbols(suffix[0]) + compute_min_cost(suffix[1:])]
        for period in range(1, 10):
            group = suffix[:period]
            for repeat_count in range(2, 10):
                is_repeated = suffix[: period * repeat_count] == group * repeat_count
                if is_repeated and (period == 1 or max(group) < 10):
                    cost = 2 + count_symbols(group[0]) if period == 1 else 4 + period
                    costs.append(cost + compute_min_cost(suffix[period * repeat_count :]))
        return min(costs)

    return 1 + compute_min_cost(tuple(chunks))


def build_row(chunks):
    """Return a one-row pattern from alternating live and dead run lengths, starting with live."""
    boundaries = [0, *accumulate(chunks)]
    return Pattern.from_cells(
        (x, 0) for i in range(0, len(chunks), 2) for x in range(boundaries[i], boundaries[i + 1])
    )


def encode_body(pattern):
    return dumps(pattern, "nyb-hex", bare=True).partition("/")[2]


def test_glider_round_trips_in_every_encoding():
    encodings = {
        "nyb": "x3y3rb3s23/sSwRGyE",
        "nyb-hex": "x3y3rb3s23/b12c111b21",
        "nyb-bin": b"x3y3rb3s23/\xb1\x2c\x11\x1b\x21",
    }
    for format, data in encodings.items():
        assert dumps(EXAMPLE_GLIDER, format) == data
        for input_format in (None, *encodings):
            assert loads(data, input_format) == EXAMPLE_GLIDER


@pytest.mark.parametrize(
    "text",
    [
        "x3y3rb3s23/b12$o111$b21",
        "x3y3rb3s23/b12$o111$b21!",
        "x3y3/B12C111B21",
        "x0y0/sSwRGyE=",
        "x3y3rb3s23/\nsSw\n RGy \nE",
        "x3y3rb3s23/\nb12c1\n11b21",
        "`x3y3rb3s23/sSwRGyE`",
        "x5y5/b122c111b21bb",
    ],
)
def test_syntax_variants_parse_as_glider(text):
    assert loads(text) == EXAMPLE_GLIDER


@pytest.mark.parametrize(
    ("symbols", "chunks"),
    [
        ("a217", [17]),
        ("d42", [2] * 4),
        ("d4e214", [1, 4] * 4),
        ("d4a14", [14] * 4),
        ("d4a214", [14] * 4),
        ("d2e2a2123", [12, 3] * 2),
        ("d2d31", [1] * 6),
    ],
)
def test_specification_examples_decode_to_expected_chunks(symbols, chunks):
    assert loads("c" + symbols, "nyb") == build_row(chunks)


def test_blank_rows_are_parsed_and_encoded_minimally():
    expected = parse_picture("ooo", *"...", "ooo")
    assert loads("c3f13c3", "nyb") == loads("o3$$$$o3", "nyb") == expected
    bodies = [encode_body(Pattern.from_cells([(0, 0), (0, y)])) for y in (2, 3, 4, 10**9 + 2)]
    assert bodies == ["c1bc1", "c1bbc1", "c1f13c1", "c1f9999999999bbc1"]


def test_ten_digit_run_length_is_split():
    sparse_pattern = Pattern.from_cells([(0, 0), (2 * 10**9, 0)])
    assert encode_body(sparse_pattern) == "c1a99999999990a9999999999011"
    assert loads(dumps(sparse_pattern, "nyb")) == sparse_pattern
    assert "exceeds" in get_error_message(dumps, Pattern.from_cells([(0, 0), (2**61, 0)]), "nyb")


def test_url_safe_base64_is_accepted():
    assert loads("x3y5rb3s23/w_E8M") == loads("x3y5rb3s23/w/E8M")


@pytest.mark.parametrize(
    ("rule", "encoded_rule"),
    [
        ("B2-a/S12", "b2-as12"),
        ("B3/S23:T20,20", "b3s23:T20,20"),
        ("345/2/4", "345%2F2%2F4"),
        ("My 100%", "My%20100%25"),
    ],
)
def test_rule_is_escaped_in_header(rule, encoded_rule):
    text = dumps(parse_picture("o", rule=rule), "nyb-hex")
    assert text == f"x1y1r{encoded_rule}/c1"
    assert loads(text).rule == rule


def test_binary_metadata_precedes_body_and_whitespace_bytes_are_data():
    pattern = build_row([1, 1, 2]).replace(name="é")
    assert dumps(pattern, "nyb-bin") == "(é)\n".encode() + b"x4y1rb3s23/\xc1\x12"
    assert loads(b"x4y1/\xc1\x11\x1b\x20").population == 2
    assert loads(b"x0y0/\xc1\x0d\x21").population == 2


def test_headerless_file_yields_one_pattern_per_line(tmp_path):
    (tmp_path / "list.nyb").write_text("sSwRGyE (a)\nc3\n")
    assert list(lifecodec.read_all(tmp_path / "list.nyb")) == [EXAMPLE_GLIDER, parse_picture("ooo")]


def test_trailer_or_blank_line_terminates_wrapped_body():
    text = b"x3y3/sSw\nRGyE (a)\nx3y1/c\n3\n\nc3\n"
    assert read_text(text) == [EXAMPLE_GLIDER, parse_picture("ooo"), parse_picture("ooo")]


def format_group(members):
    return f"e{len(members)}{''.join(members)}"


items = st.recursive(
    st.sampled_from("0123456789")
    | st.from_regex(r"a(1[0-9]|2[0-9]{2}|30[0-9]{2}|400[0-9]{2}|5000[0-9]{2})", fullmatch=True),
    lambda children: (
        st.builds("d{}{}".format, st.integers(1, 4), children)
        | st.lists(children, min_size=1, max_size=4).map(format_group)
    ),
    max_leaves=5,
)
rows = st.builds("{}{}".format, st.sampled_from("bc"), st.lists(items).map("".join))


@given(st.lists(rows | st.sampled_from(["f10", "f13", "f3120"]), min_size=1).map("".join))
def test_parser_matches_reference_decoder(text):
    assert list(loads(text, "nyb").cells()) == decode_reference(text)


@given(patterns(with_metadata=False))
def test_reference_decoder_reads_serializer_output(pattern):
    pattern = pattern.replace(rule="Life", position=(0, 0))
    assert decode_reference(encode_body(pattern)) == list(pattern.cells())


groups = st.lists(st.sampled_from([1, 1, 1, 2, 2, 3, 9, 10, 64, 140]), min_size=1, max_size=10)


@given(st.lists(st.tuples(groups, st.integers(1, 20)), min_size=1, max_size=3))
def test_serializer_output_has_minimum_length(repeated_groups):
    chunks = [chunk for group, count in repeated_groups for chunk in group * count][:301]
    chunks = chunks[: len(chunks) - 1 + len(chunks) % 2]
    text = encode_body(build_row(chunks))
    assert len(text) == compute_min_symbol_count(chunks)
    assert decode_reference(text) == list(build_row(chunks).cells())


def test_serializer_prefers_literals_at_equal_length():
    assert encode_body(build_row([1, 1, 1])) == "c111"
    assert encode_body(build_row([1] * 5)) == "cd51"


def test_row_longer_than_serializer_buffer_round_trips():
    pattern = build_row([1 + i * i % 11 for i in range(30001)])
    assert loads(dumps(pattern, "nyb")) == pattern


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x0y0/c3f131", "line 1, column 11: expected 'b' or 'c' to start a row"),
        ("x0y0/AAAA", "line 1, column 6: expected 'b' or 'c' to start a row"),
        ("x0y0/c1\n1a01", "line 2, column 3: expected a count from 1 to 9, got '0'"),
        ("x0y0/ba21c", "line 1, column 10: expected a digit, got 'c'"),
        ("x0y0/cd2c1", "line 1, column 9: expected a chunk inside a 'd' or 'e' item"),
        ("x0y0/ca21", "line 1, column 10: the body ends inside an item"),
        ("x0y0/c3g", "line 1, column 8: unexpected character 'g' in a hexadecimal body"),
        ("x3y3/sSwRGyF", "line 1, column 12: the padding bits are not zero"),
        (
            "x0y0/c" + "d1" * 33 + "1",
            "line 1, column 71: 'd' and 'e' nesting depth 33 exceeds the limit of 32",
        ),
        ("x0y0/c" + "d9" * 15 + "1", "line 1, column 7: run count 102,945,566,047,324 exceeds"),
        ("x0y0/c" + "d9" * 15 + "0", "line 1, column 7: run count 102,945,566,047,324 exceeds"),
        (b"x0y0/\xc3\xa0\x11", "line 1, column 7: expected a count from 1 to 9"),
        (
            "x3y3rb3s23/b12c1",
            "line 1, column 17: the header declares 3 x 3, but the body is 3 x 2; the text may be "
            "truncated. If the pattern is complete, correct the header or set it to x0y0",
        ),
    ],
)
def test_invalid_input_reports_position_and_cause(text, expected):
    assert get_error_message(loads, text).startswith(expected)


def test_run_limit_applies_to_sum_of_repeats():
    text = "x0y0/c" + "d9d9d90" * 100
    assert "column 7: run count 36,450 exceeds" in get_error_message(
        loads, text, limits=Limits(runs=1000)
    )


def test_truncated_input_raises_truncated_error():
    text = dumps(GLIDER, "nyb")
    with pytest.raises(lifecodec.TruncatedError):
        loads(text[:-3])
