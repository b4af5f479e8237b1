"""Segmentation of HTML, forum threads and concatenated files: patterns, lines and metadata."""

import json
import sys

import pytest
from support import (
    BLOCK,
    BLOCK_RLE,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    read_populations,
    read_text,
    run_cli,
    spawn_cli,
)

from lifecodec import dumps, loads

GLIDER_TEXT, BLOCK_TEXT = GLIDER_RLE.rstrip(), BLOCK_RLE.rstrip()
BLOCK_ENCODINGS = [
    "2o$2o!",
    "2o$\n2o!",
    "!Name: Block\nOO\nOO",
    "OO\nOO",
    "2-2. (Block)",
    "xs4_33",
    "x2y2rb3s23/wsI",
    "#Life 1.06\n0 0\n1 0\n0 1\n1 1",
    "#Life 1.05\n#P 0 0\n**\n**",
    "[M2]\n**$**$\n4 0 0 0 1",
    "#MCell 4.20\n#L 2A$2A",
    BLOCK_TEXT,
]
GLIDER_ENCODINGS = [
    GLIDER_TEXT,
    "bo$2bo$3o!",
    "!Name: Glider\n.O.\n..O\nOOO",
    "0111-021-3.",
    "lp1zBZS",
    "x3y3rb3s23/sRshww",
    "#Life 1.05\n#P 0 0\n.*\n..*\n***",
    "[M2]\n.*$..*$***$\n4 0 0 0 1",
    "#MCell 4.20\n#L .A$2.A$3A",
]


@pytest.mark.parametrize(
    "text",
    [
        f"One:[code]{GLIDER_TEXT}[/code]\nTwo:[code]{BLOCK_TEXT}[/code]",
        f"[code]{GLIDER_TEXT}[/code][code]{BLOCK_TEXT}[/code]",
        f"[quote][code]{GLIDER_TEXT}[/code][/quote]Mine: [code]{BLOCK_TEXT}",
        f"1. {GLIDER_TEXT}\n2. {BLOCK_TEXT}",
        f"1.\n{GLIDER_TEXT}\n2.\n{BLOCK_TEXT}",
        f"Two of them:\n1. (Glider)\n```\n{GLIDER_TEXT}\n```\n2.\n```\n{BLOCK_TEXT}",
        f"- {GLIDER_TEXT}\n- {BLOCK_TEXT}",
        f"{GLIDER_TEXT}\nCode: Select all {BLOCK_TEXT}",
        f"Ann wrote:\nCODE: SELECT ALL\n{GLIDER_TEXT}\nTop\n"
        "Bob wrote:\nCode: Select all\nOO\nOO\nTop",
        f"{GLIDER_TEXT}\nAnd mine:\n[code]{BLOCK_TEXT}[/code]",
        f"Ann wrote:\n> {GLIDER_TEXT.replace('\n', '\n> ')}\nMine is `2o$2o!`.",
        "either lp1zBZS or (xs4_33), I think",
        "lp1zBZS is a glider\nand 2o$2o! a block",
        "see: .O.\n..O\nOOO\nand this, with no marks:\n\nOO\nOO\n\nBye",
        ".O.\n..O\nOOO\nOh, and:\n```\n2-2.\n```",
        "0111-021-3.\nLook:[code]2-2.\n[/code]",
        f"<p>One</p><pre><code>{GLIDER_TEXT}</code></pre>"
        "<p>Two: <code>2o$2o!</code> and <code>o</code></p>",
        f"<html><textarea>{GLIDER_TEXT}</textarea><textarea>2-2.",
        "<div>x&nbsp;=&nbsp;3, y = 3, rule = B3&#x2F;S23<br />\nbo$2bo$3o!</div><p>OO<br>\nOO</p>",
        "<code><span>x = 3</span>, y = 3<br>bo&#36;2bo&#36;3o!</code>"
        "<pre><div>OO</div><div>OO</div></pre>",
        "x = 3, y = 3, rule = B3/S23<br>bo$2bo$3o!<br>2o$2o!",
    ],
)
def test_patterns_are_extracted_without_surrounding_text(text):
    patterns = read_text(text)
    assert [pattern.bare() for pattern in patterns] == [GLIDER, BLOCK]
    assert [(pattern.name, pattern.comments) for pattern in patterns] == [(None, ())] * 2


@pytest.mark.parametrize("block_text", BLOCK_ENCODINGS)
@pytest.mark.parametrize("glider_text", GLIDER_ENCODINGS)
def test_concatenated_files_yield_both_patterns(glider_text, block_text):
    patterns = [pattern.bare() for pattern in read_text(f"{glider_text}\n{block_text}")]
    if glider_text.startswith(("!", "#Life")) and block_text.startswith("O"):
        assert len(patterns) == 1  # adjacent plaintext rows form one pattern
    else:
        assert patterns == [GLIDER, BLOCK]


def test_thread_of_1000_posts_yields_every_pattern():
    thread = "".join(f"Post {n}:\n[code]x = 0, y = 0\n{n}o![/code]\n\n" for n in range(1, 1001))
    assert read_populations(thread) == list(range(1, 1001))


FORUM_THREAD = f"""First!
[code]#N one
{GLIDER_TEXT}
#C mine
[/code]
Second post
[code]2o$2o![/code]
Third post
```
!Name: three
OOO
```
```python
print("no pattern")
```
try this one: lp1zBZS
"""


def test_metadata_line_and_format_are_per_segment():
    metadata = [(pattern.name, pattern.comments) for pattern in read_text(FORUM_THREAD)]
    assert metadata == [("one", ("mine",)), (None, ()), ("three", ()), (None, ())]
    result = run_cli("info", "-", "--json", input=FORUM_THREAD)
    records = map(json.loads, result.stdout.splitlines())
    locations = [(record["line"], record["format"]) for record in records]
    assert locations == [(3, "rle"), (8, "rle"), (11, "cells"), (17, "pack-text")]
    assert result.stderr == "lifecodec: skipped 1 code block with no pattern\n"
    assert result.exit_code == 0


def test_on_skip_reports_code_block_without_pattern():
    skipped_locations = []
    read_text(FORUM_THREAD, "a.txt", on_skip=lambda *location: skipped_locations.append(location))
    assert skipped_locations == [("a.txt", 14)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi\n\nSee [code]x = 3, y = 1\no?o![/code]", "line 4, column 2: unexpected"),
        ("Hi\nSee [code]bo$2b?$3o![/code]", "line 2, column 16: unexpected"),
        ("<html>\n<p>Hi</p>\n<code>x = 3, y = 1<br>o?o!</code>", "line 3, column 24: unexpected"),
        ("> quoted\n> x = 3, y = 1\n> o?o!\nYes", "line 3, column 4: unexpected"),
        ("Hi\nit is lp1zBZT, I think", "line 2, column 7: checksum mismatch"),
        ("Hi\nit is xp2_7... and so on", "line 2, column 12: unexpected"),
    ],
)
def test_error_positions_refer_to_original_input(text, expected):
    assert get_error_message(read_text, text).startswith(f"<input>, {expected}")


def test_malformed_segment_does_not_affect_next_segment():
    text = f"[code]{GLIDER_TEXT[:-4]}[/code][code]{BLOCK_TEXT}[/code]"
    result = run_cli("convert", "-", "--to", "sof", input=text)
    assert (result.exit_code, result.stdout) == (1, "2-2.\n")
    assert "truncated" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "Found by Ann.",
        "[[ ZOOM 4 ]]",
        "See https://catagolue.hatsya.com/object/xq4_153/b3s23",
        "It is xq4_153, of course.",
        "Put it in [code] tags.",
        "1970.",
        "boo!",
        "#C lp1zBZS or [code]2o$2o![/code]",
    ],
)
def test_text_around_single_pattern_becomes_comment(text):
    comment = text.removeprefix("#C ")
    assert loads(f"{GLIDER_TEXT}\n{text}\n").comments == (comment,)
    assert loads(f"From a mail.\n{text}\n{GLIDER_TEXT}\n").comments == ("From a mail.", comment)


def test_free_text_in_plaintext_file_is_rejected():
    assert "line 2, column 1" in get_error_message(
        loads, "!Rule: B36/S23\nwrapped comment\n.O.\nOOO\n"
    )
    assert "line 4, column 1" in get_error_message(
        read_text, ".O.\nOOO\n\nwrapped comment\n", "a.cells"
    )
    assert loads(".O.\n..O\nOOO\n\nWhat is this?\n") == GLIDER


@pytest.mark.parametrize(
    "text",
    [
        'local glider = pattern("2o$b2o$o!", -16, 595)',
        "cells = [[\n2o$b2o$\no!]]",
        "local a = pattern([[\n  2o$b2o$\n  o!\n]], -5, 39)\nm.b = pattern([[\n.**\n**.\n]])",
        "Run `make`, then `echo $PATH`.\n```\n$ ls\n```",
        "/*\n *\n *\n */",
    ],
)
def test_source_code_is_not_detected_as_pattern(text):
    assert "not a known pattern format" in get_error_message(loads, text)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports require Python 3.15")
def test_well_formed_files_do_not_import_segmenter(tmp_path):
    files = {
        "a.rle": f"#N a\n{GLIDER_TEXT}\n#C b\n{BLOCK_TEXT}",
        "a.sof": "! a\n3. (a) !b\n2-2.",
        "a.cells": "!a\nOO\n!b",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = spawn_cli("info", tmp_path, env=ENVIRONMENT | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout.count(b"\n") == 5
    assert b"lifecodec.reader.driver" in result.stderr
    assert b"lifecodec.segments.segmenter" not in result.stderr


def test_sof_lines_are_not_parsed_as_list_markers():
    assert read_populations("3.\n1.\n2.\n3-3.\n" * 500) == [3, 1, 2, 6] * 500
    assert len(read_text("3.\n" * 30_000)) == 30_000


@pytest.mark.parametrize("opening_tag", ["<pre>", '<code class="rle">', "`"])
def test_long_code_block_is_parsed_as_one_segment(opening_tag):
    rows = "O" * 600 + "\n" + ("." * 600 + "\n") * 3 + "O"
    closing_tag = {"<pre>": "</pre>", "`": "`"}.get(opening_tag, "</code>")
    patterns = read_text(f"...\n{opening_tag}!Position: 0,-2\n{rows}{closing_tag}\n")
    assert [(pattern.population, pattern.position) for pattern in patterns] == [(601, (0, -2))]


def test_named_sof_without_digits_is_not_parsed_as_comment():
    assert read_populations(f"{GLIDER_TEXT}\n:-:. (Bar)\nA-A. (Long)\n") == [5, 20, 34]


def test_all_rle_bodies_on_one_line_are_parsed():
    assert read_populations("3o! " * 5000) == [3] * 5000


def test_malformed_html_declaration_is_ignored():
    assert loads(f"<html><![/><![if x]><pre>{GLIDER_TEXT}</pre></html>") == GLIDER


def test_rule_definition_containing_rle_body_round_trips():
    pattern = GLIDER.replace(comments=["@RULE other", "#2o!"])
    assert loads(dumps(pattern, "rle")).comments == pattern.comments


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/a/#lp1zBZS%20%28One%29%20%21a%20b%2E%0Alp1zBZS",
        "See [url=https://example.org/#lp1zBZS%20(One)%20!a%20b.%0Alp1zBZS]this[/url].",
        "(At https://example.org/#lp1zBZS%20%28One%29%20%21a%20b%2E). And lp1zBZS.",
    ],
)
def test_url_fragment_yields_all_patterns_with_metadata(text):
    actual = [(pattern.population, pattern.name, pattern.comments) for pattern in read_text(text)]
    assert actual == [(5, "One", ("a b.",)), (5, None, ())]


def test_binary_nyb_error_in_page_has_page_position_and_affects_only_its_segment():
    errors = []
    page = "A truncated string:\n\nx3y3rb3s23/\n\nand [code]2o$2o![/code]\n"
    assert [pattern.population for pattern in read_text(page, on_error=errors.append)] == [4]
    assert [error.line for error in errors] == [3]
