"""The contract that every registered format must satisfy."""

import io
import pickle

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import (
    COMPILED,
    GLIDER,
    LOSSLESS_FORMATS,
    get_error_message,
    get_fields,
    parse_picture,
    patterns,
    run_interpreted,
)

import lifecodec
from lifecodec import Limits, Pattern
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS

ANNOTATED_GLIDER = GLIDER.replace(
    name="Glider (é)", author="Guy", comments=["a", "", " b"], position=(-4, 9), generation=3
)


def round_trip_file(originals, format):
    """Write `originals`, and read them back with the format detected from content and extension."""
    file = io.BytesIO()
    file.name = "pattern" + FORMATS[format].extensions[0]
    lifecodec.write(file, originals, format)
    file.seek(0)
    return list(lifecodec.read_all(file))


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
@given(data=st.data())
def test_round_trip_preserves_all_fields(format, data):
    max_state = data.draw(st.sampled_from([1, 6, 255])) if FORMATS[format].is_multi_state else 1
    max_count = 3 if FORMATS[format].is_collection else 1
    originals = data.draw(st.lists(patterns(max_state), min_size=1, max_size=max_count))
    actual = round_trip_file(originals, format)
    assert list(map(get_fields, actual)) == list(map(get_fields, originals))


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
@given(pattern=patterns())
def test_format_is_detected_from_content(format, pattern):
    assume(pattern.height > 1)  # a single row is ambiguous between SOF and plaintext
    assert get_fields(lifecodec.loads(lifecodec.dumps(pattern, format))) == get_fields(pattern)


@pytest.mark.parametrize(
    "format", [name for name in WRITABLE_FORMATS if name not in ("census", "sss", "gliderdb")]
)
def test_bare_keeps_rule_and_drops_metadata(format):
    block = parse_picture("oo", "oo", rule="B36/S23")
    annotated = block.replace(name="Block", author="a", comments="c", generation=2)
    data = lifecodec.dumps(annotated, format, bare=True)
    assert get_fields(lifecodec.loads(data)) == get_fields(block)


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
def test_bare_keeps_position_only_in_bounded_grid(format):
    bounded_pattern = ANNOTATED_GLIDER.replace(rule="B3/S23:T40,40")
    assert lifecodec.loads(lifecodec.dumps(bounded_pattern, format, bare=True)) == bounded_pattern
    assert lifecodec.loads(lifecodec.dumps(ANNOTATED_GLIDER, format, bare=True)) == GLIDER


@pytest.mark.parametrize(
    "format", [name for name in WRITABLE_FORMATS if not FORMATS[name].is_multi_state]
)
def test_two_state_formats_reject_multi_state_patterns(format):
    block = Pattern.from_cells([(0, 0, 3), (1, 0), (0, 1), (1, 1)], "LifeHistory")
    assert "--flatten" in get_error_message(lifecodec.dumps, block, format)


@pytest.mark.parametrize("format", WRITABLE_FORMATS)
def test_run_and_output_limits_are_enforced(format):
    data = lifecodec.dumps(GLIDER, format)
    assert "Limits.runs=2 " in get_error_message(
        lambda: lifecodec.loads(data, limits=Limits(runs=2))._runs
    )
    assert "Limits.output=3 " in get_error_message(
        lifecodec.dumps, GLIDER, format, limits=Limits(output=3)
    )


TEXT_VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CRCRLF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text.rstrip("\n"),
    "surrounding blank lines": lambda text: f"\n \n{text}\n\n",
    "indented": lambda text: "".join(f"    {line}" for line in text.splitlines(True)),
    "trailing whitespace": lambda text: text.replace("\n", " \u00a0\n"),
    "code fence": lambda text: f"```text\n{text}```\n",
    "inline code fence": lambda text: f"```{text.rstrip()}```",
    "code tags": lambda text: f"[code]{text}[/code]",
    "quoted": lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
    "Ctrl-Z": lambda text: text + "\x1a",
}


@pytest.mark.parametrize(
    "format", [name for name in WRITABLE_FORMATS if not FORMATS[name].is_binary]
)
@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_encoding_whitespace_and_markup_do_not_change_result(format, variant):
    text = lifecodec.dumps(ANNOTATED_GLIDER, format).rstrip("\n") + "\n"
    actual = lifecodec.loads(TEXT_VARIANTS[variant](text))
    assert get_fields(actual) == get_fields(lifecodec.loads(text))


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
def test_short_reads_do_not_change_result(format):
    class ShortReadStream(io.BytesIO):
        def read(self, size=-1):
            return super().read(1 if self.tell() else 200)

    soup = Pattern.from_cells((i * 7 % 61, i * i % 53) for i in range(900)).replace(name="é")
    originals = [soup, ANNOTATED_GLIDER, soup] if FORMATS[format].is_collection else [soup]
    file = io.BytesIO()
    lifecodec.write(file, originals, format)
    data = file.getvalue().replace(b"\n", b"\n" if FORMATS[format].is_binary else b"\r\n")
    actual = lifecodec.read_all(ShortReadStream(data), format)
    assert list(map(get_fields, actual)) == list(map(get_fields, originals))


ROUND_TRIP_SOURCE = """
import pickle, sys, lifecodec
def iter_round_trips(patterns, formats):
    for pattern in patterns:
        for format in formats:
            try:
                data = lifecodec.dumps(pattern, format)
                yield data, lifecodec.dumps(lifecodec.loads(data, format), "rle")
            except lifecodec.Error as error:
                yield str(error)
"""


@pytest.mark.skipif(not COMPILED, reason="there is no compiled code to compare")
def test_compiled_and_interpreted_output_is_identical():
    soup = [(i * 7 % 41, i * i % 37) for i in range(600)]
    originals = [
        ANNOTATED_GLIDER,
        Pattern.from_cells([]),
        Pattern.from_cells(soup, "B36/S23"),
        Pattern.from_cells([(x, y, 1 + x * y % 255) for x, y in soup], "/2/256"),
        Pattern.from_cells([(0, 0), (2**40, 2**40), (-(2**33), 300)]).replace(name="far"),
        Pattern.from_cells((x, x % 2) for x in range(3000) if x % 5 and x % 7),
    ]
    arguments = originals, WRITABLE_FORMATS
    driver = "pickle.dump([*iter_round_trips(*pickle.load(sys.stdin.buffer))], sys.stdout.buffer)"
    output = run_interpreted(ROUND_TRIP_SOURCE + driver, pickle.dumps(arguments))
    exec(ROUND_TRIP_SOURCE, namespace := {})
    assert pickle.loads(output) == list(namespace["iter_round_trips"](*arguments))
