import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    get_fields,
    needs_bgolly,
    patterns,
    read_populations,
    read_text,
    run_bgolly,
)

from lifecodec import Pattern, dumps, loads
from lifecodec.limits import CHUNK_SIZE

BODY = "bo$2bo$3o!"


def test_serializer_writes_metadata_header_and_body():
    annotated = GLIDER.replace(
        name="G", author="A", comments=["c", ""], position=(1, -2), generation=4
    )
    assert dumps(GLIDER, "rle") == GLIDER_RLE
    assert dumps(annotated, "rle") == "#CXRLE Pos=1,-2 Gen=4\n#N G\n#O A\n#C c\n#C\n" + GLIDER_RLE
    assert dumps(Pattern.from_cells([]), "rle") == "x = 0, y = 0, rule = B3/S23\n!\n"


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "x=3,y=3\n" + BODY,
        "X = 3, Y = 3, Rule = b3/s23 " + BODY,
        "x = 3, y = 3 " + BODY,
        "x = 3 y = 3 rule = 23/3\n" + BODY,
        "x = 0, y = 0, rule = Life,\n" + BODY,
        "x = 3, y = 3, rule = B3/S23, skip = 10\n" + BODY,
        "x = 3, y = 3, rule =\n" + BODY,
        "x = 3, y = 3\nbob$ 2b\no$\n#C in cell data\n3o$$!",
        "x = 3, y = 3\nbo$bbo$ooo",
        "x = 3, y = 3\nbx$2by$3z!",
        "x = 3, y = 3\n.A$2.A$3A!",
        "Look at my ship:\n\nCode: Select all\n" + GLIDER_RLE + "Nice, no?",
        "Look: " + GLIDER_RLE,
        GLIDER_RLE.rstrip() + "[/code]",
        "Look: [code]" + GLIDER_RLE + "[/code] Nice.",
        "Ann wrote:\n> x = 3, y = 3\n> " + BODY,
        "x\u00a0= 3, y = 3\nbo$2\u200bbo$3o!",
    ],
)
def test_syntax_variants_parse_as_glider(text):
    assert loads(text) == GLIDER


@pytest.mark.parametrize(
    ("header", "rule"),
    [
        ("x = 1, y = 1, rule = R5,C0,M1,S34..58,B34..45,NM", "R5,C0,M1,S34..58,B34..45,NM"),
        ("x = 1, y = 1, rule = B3/S23:T30, 20", "B3/S23:T30,20"),
        ("x = 1, y = 1, rule = Day & Night", "B3678/S34678"),
        ("x = 1, y = 1, rule = My own rule", "My own rule"),
        ("#r 23/36\nx = 1, y = 1", "B36/S23"),
        ("x = 1, y = 1, rule = R2,C2,S3,B3,skip=10", "R2,C2,S3,B3"),
        ("x = 1, y = 1, rule = B36/S23,", "B36/S23"),
        ("#R WireWorld\nx = 1, y = 1", "WireWorld"),
    ],
)
def test_rule_is_parsed_from_header_or_comment(header, rule):
    assert loads(header + "\no!").rule == rule


@pytest.mark.parametrize(
    ("header", "position"),
    [
        ("#P 5 -5\nx = 4, y = 4", (6, -4)),
        ("#R -1 -1\nx = 4, y = 4", (0, 0)),
        ("#CXRLE Pos=-10,20\nx = 4, y = 4, rule = B3/S23:T80,80", (-9, 21)),
        ("x = 4, y = 4, rule = B3/S23:T8,8", (-1, -1)),
        ("x = 0, y = 0, rule = B3/S23:T8,8", (-3, -3)),
        ("x = 9, y = 4, rule = B3/S23:P8,6", (-3, -2)),
    ],
)
def test_position_is_derived_from_comments_or_bounded_grid(header, position):
    assert loads(header + "\n$b2o!").position == position


def test_all_255_states_round_trip():
    pattern = Pattern.from_cells([(state, 0, state) for state in range(1, 256)], "/2/256")
    text = dumps(pattern, "rle").replace("\n", "")
    assert all(part in text for part in ("ABC", "WXpApB", "pXqA", "yNyO!"))
    assert loads(dumps(pattern, "rle")) == pattern
    assert list(loads("x = 2, y = 1, rule = /2/49\n2p\nA!").cells()) == [(0, 0, 25), (1, 0, 25)]


def test_states_encoded_as_uppercase_b_and_o_round_trip():
    pattern = Pattern.from_cells([(0, 0, 2), (1, 0, 15)])
    assert loads(dumps(pattern, "rle")) == pattern


def test_rule_selects_state_alphabet():
    assert dumps(GLIDER.replace(rule="LifeHistory"), "rle").endswith("\n.A$2.A$3A!\n")


@given(patterns(255, spread=10**12, with_metadata=False))
def test_lines_wrap_at_70_columns_between_tokens(pattern):
    for line in dumps(pattern, "rle", bare=True).splitlines()[1:]:
        assert len(line) <= 70
        assert line[-1] in ".$!ABCDEFGHIJKLMNOPQRSTUVWX"


def test_metadata_is_attached_to_corresponding_pattern():
    text = (
        f"#N one\n{GLIDER_RLE}#C [[ ZOOM 4 ]]\nprose\n#N two\n#N again\nx = 1, y = 1\no\n"
        "#C third\n\nx = 1, y = 1\no!x = 2, y = 1\n2o! end"
    )
    actual = [(pattern.name, pattern.comments, pattern.population) for pattern in read_text(text)]
    assert actual == [
        ("one", ("[[ ZOOM 4 ]]", "prose"), 5),
        ("two", ("again", "third"), 1),
        (None, (), 1),
        (None, ("end",), 2),
    ]


def test_headerless_bodies_are_separate_patterns():
    assert read_populations(f"{BODY}\n2o$2o!\n\n3o!") == [5, 4, 3]


def test_loads_rejects_multiple_patterns():
    assert "several patterns" in get_error_message(loads, GLIDER_RLE * 2)


def test_rule_definition_is_written_after_body():
    text = "#C c\nx = 1, y = 1, rule = Mine\nA!\n@RULE Mine\n\n@TABLE\n# note\n  0,1\n"
    assert dumps(loads(text), "rle") == text + "\n"


def test_comments_in_legacy_encodings_are_preserved():
    pattern = loads(b"#O W\xf3jtowicz\n#C \xe2\x80\x94 \xc3\xa9\n" + GLIDER_RLE.encode())
    assert (pattern.author, pattern.comments) == ("Wójtowicz", ("\u2014 é",))
    assert get_fields(loads(dumps(pattern, "rle"))) == get_fields(pattern)


@pytest.mark.parametrize("boundary_offset", range(-3, 3))
def test_token_spanning_chunk_boundary_is_parsed(boundary_offset):
    prefix = "x = 0, y = 0, rule = /2/49\n"
    text = prefix + " " * (CHUNK_SIZE - len(prefix) + boundary_offset) + "1\n2p\n\nA!"
    assert list(read_text(text)[0].cells()) == [(x, 0, 25) for x in range(12)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = 3, y = 1\no?o!", "line 2, column 2: unexpected character '?' in cell data"),
        ("x = 3, y = 1\n" + "o$\n" * 10**5 + " é", "line 100002, column 2: unexpected character"),
        (
            "x = 3, y = 3\nbo$2b",
            "line 2, column 6: the header declares 3 rows, but the cells end in",
        ),
        ("x = 3, y = 3\n", "line 1, column 13: the header declares 3 rows"),
        ("x = 3, y = 1\no12", "line 2, column 4: cell data ends with count 12"),
        ("x = three\no!", "line 1, column 1: expected a header such as"),
        ("x = 1, y = 1\nyP!", "line 2, column 1: state must be at most 255, got 256"),
        (f"x = 1, y = 1\n{10**30}o!", "line 2, column 20: count or coordinate exceeds the limit"),
        ("x = 1, y = 1\n" + f"{10**18}b" * 10 + "o!", "line 2, column"),
        ("x = 1, y = 1\n" + f"{10**18}o$" * 10 + "!", "line 2, column"),
        ("x = 3, y = 3, rule = B3/S23" + BODY, "line 1, column 22: the rule contains cells"),
        ("x = 3, y = 3, rule = B3/S23\nBO$2BO$3O!", "line 1, column 28: upper-case B and O"),
        ("#C x = 3, y = 3 " + BODY, "line 1, column 1: the pattern is inside a comment"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_input_reports_position_and_cause(text, expected):
    assert get_error_message(loads, text).startswith(expected)


def test_serializer_rejects_rule_not_representable_in_header():
    assert "cannot represent the rule" in get_error_message(
        dumps, GLIDER.replace(rule="a 3o"), "rle"
    )


@needs_bgolly
def test_serializer_output_matches_golly():
    pattern = Pattern.from_cells((i * i % 40009, i * 7 % 31) for i in range(3000)).bare()
    text = dumps(pattern, "rle")
    assert run_bgolly(text).decode() == text


counts = st.sampled_from(["", "", "1", "2", "12", "255", "256", "1\n0", "65536", "4294967296"])


@given(
    st.lists(st.tuples(counts, st.sampled_from("bbo.AB$"), st.sampled_from(["", "", " ", "\n"])))
)
def test_random_token_sequence_matches_reference_cells(tokens):
    body, expected_cells, x, y = "", [], 0, 0
    for digits, symbol, separator in tokens:
        digits = digits[:3] if symbol in "oAB" else digits
        body += digits + symbol + separator
        count = int(digits.replace("\n", "") or 1)
        if symbol in "oAB":
            expected_cells += [(x + i, y, 1 + (symbol == "B")) for i in range(count)]
        x, y = (0, y + count) if symbol == "$" else (x + count, y)
    assert list(loads(f"x = 0, y = 0, rule = WireWorld\n{body}!").cells()) == expected_cells


@pytest.mark.parametrize("gap_count", [1, 254, 255, 256, 511])
def test_adjacent_runs_are_merged_throughout_long_row(gap_count):
    repeat_count = 20_000 // gap_count
    expected = loads(("bo" * (gap_count - 1) + "b2o") * repeat_count + "!", "rle")
    assert (
        loads(("bo" * gap_count + "o") * repeat_count + "!", "rle")
        == expected
        == loads(("bo" * (gap_count - 1) + "b2o") * repeat_count + "!", "rle")
    )


@pytest.mark.parametrize("prefix", ["", " "])
def test_maximum_width_is_accepted_and_overflow_rejected(prefix):
    assert loads(f"{prefix}o{2**62 - 3}bo!", "rle").width == 2**62 - 1
    assert "2^62" in get_error_message(loads, f"{prefix}{2**62}bo!", "rle")


def test_headerless_body_with_long_first_row_is_not_detected_as_sof():
    assert loads("2o2b" * 300 + "$o!").population == 601
