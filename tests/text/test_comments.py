"""Comments round-trip regardless of their content, length and encoding."""

import pytest
from support import (
    GLIDER,
    GLIDER_RLE,
    LOSSLESS_FORMATS,
    get_error_message,
    get_fields,
    needs_bgolly,
    run_bgolly,
)

from lifecodec import dumps, loads

LONG_TEXT = "o$ \u6f22 " * 6000 + "end"


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
@pytest.mark.parametrize(
    "comment",
    [
        "```",
        "[/code]",
        "[code]3o![/code]",
        "\x1a",
        "> x",
        "<br>",
        "lp1zBZS",
        "p1zBZS",
        "a" * 1999 + "\\",
    ],
    ids=lambda comment: ascii(comment[:20]),
)
def test_comment_resembling_markup_or_pattern_round_trips(format, comment):
    for comments in ([comment], [comment, "b"]):
        pattern = GLIDER.replace(comments=comments)
        assert get_fields(loads(dumps(pattern, format))) == get_fields(pattern)


@needs_bgolly
@pytest.mark.parametrize("format", ["rle", "mc", "life105", "cells"])
def test_long_comment_round_trips_and_is_accepted_by_golly(format):
    pattern = GLIDER.replace(name=LONG_TEXT, comments=[LONG_TEXT, "b"])
    text = dumps(pattern, format)
    assert get_fields(loads(text)) == get_fields(pattern)
    assert loads(run_bgolly(text, ".txt", "-a", "HashLife")).bare() == GLIDER


@pytest.mark.parametrize("body", [GLIDER_RLE, "[M2]\n*$\n", "#P 0 0\n*\n", ".O\nO.\n"])
def test_hash_comments_parse_identically_in_all_formats(body):
    pattern = loads(f"#N one\n#N two\n#O Ann\n#G 5\n#rB36/S23\n#Ctight\n#Period 2\n{body}")
    assert (pattern.name, pattern.author, pattern.generation) == ("one", "Ann", 5)
    # The rule in an RLE header takes precedence, and the #r line becomes a comment.
    rule, extra_comments = ("B3/S23", ["rB36/S23"]) if "=" in body else ("B36/S23", [])
    assert (pattern.rule, pattern.comments) == (rule, ("two", *extra_comments, "tight", "Period 2"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_long_utf16_input_is_decoded(encoding):
    pattern = GLIDER.replace(comments=["\u4e0a\U0001f600"] * 30_000)
    text = "\ufeff" * (encoding != "utf-16") + dumps(pattern, "rle")
    assert get_fields(loads(text.encode(encoding))) == get_fields(pattern)


def test_utf16_appended_to_utf8_is_rejected():
    assert "UTF-16" in get_error_message(
        loads, GLIDER_RLE.encode() + GLIDER_RLE.encode("utf-16-le")
    )
