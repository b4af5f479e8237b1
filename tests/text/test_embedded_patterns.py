"""Property tests: patterns embedded in any mix of markup and free text are all extracted."""

import html
import textwrap
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_fields, patterns, read_text

import lifecodec
from lifecodec import dumps
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.segments.extents import compile_start_regex, find_start_token

TEXT_FORMATS = [
    name
    for name in WRITABLE_FORMATS
    if not FORMATS[name].is_binary and not FORMATS[name].is_periodic_only
]
SELF_VALIDATING_FORMATS = ["pack-text", "nyb", "nyb-hex"]

FREE_TEXTS = [
    "",
    "Nice, no?",
    "Hello.",
    "Oh, and one more thing:",
    "Ooh! I found this in a soup (yesterday).",
    "Posted by Ann \u00bb 2021-03-04 12:03 pm",
    "\u8fd9\u662f\u4e0a\u4e00\u4e2a",
    "Use `make` and then `o`, if 2 < 3 & x = 5.",
    "---",
    "* a point\n* another",
    "[quote]It is p46, [b]not[/b] p23.[/quote]",
    "sorry",
    "...",
    "3 gliders suffice",
    "Top",
]

WRAPPERS = {
    "bbcode": lambda text: f"Look:[code]{text}[/code] so",
    "multiline bbcode": lambda text: f"[CODE=life]\n{text}\n[/CODE]",
    "fence": lambda text: f"```\n{text}\n```",
    "fence with a language": lambda text: f"```text\n{text}\n```",
    "inline fence": lambda text: f"Here: ```{text}```",
    "tildes": lambda text: f"~~~\n{text}\n~~~",
    "quoted fence": lambda text: textwrap.indent(f"```\n{text}\n```", "> ", lambda line: True),
    "pre": lambda text: f'<pre class="rle">{html.escape(text)}</pre>',
    "code": lambda text: "<code>{}</code>".format(html.escape(text).replace("\n", "<br>")),
    "textarea": lambda text: f"<textarea rows=9>{html.escape(text)}</textarea>",
    "list item": lambda text: f"7. {text}\n",
    "indented list item": lambda text: "12) " + text.replace("\n", "\n    ") + "\n",
    "select all": lambda text: f"Code: Select all\n{text}\n",
    "sentence": lambda text: f"try this one: {text}, and tell me",
    "end of a sentence": lambda text: f"It is {text}.",
    "start of a sentence": lambda text: f"{text} is what I found",
}
shapes = patterns(with_metadata=False).filter(lambda pattern: pattern.height > 1 < pattern.width)
metadata_texts = st.sampled_from(
    ["Glider", "p46 gun", "Ann (1970)", "\u00e9\u6f22", "a < b & c", "Wow!"]
)


@st.composite
def posts(draw, wrapper_names):
    pattern = draw(shapes)
    wrapper_name = draw(st.sampled_from(wrapper_names))
    if "sentence" in wrapper_name:
        format, pattern = draw(st.sampled_from(SELF_VALIDATING_FORMATS)), pattern.bare()
        pattern = pattern.replace(position=(0, 0))
    else:
        format = draw(st.sampled_from(TEXT_FORMATS))
        name = draw(st.none() | metadata_texts)
        pattern = pattern.replace(name=name, comments=draw(st.lists(metadata_texts, max_size=2)))
    text = dumps(pattern, format).rstrip("\n")
    free_text = draw(st.sampled_from(FREE_TEXTS))
    return lifecodec.loads(text, format), WRAPPERS[wrapper_name](text), free_text


def assert_document_patterns(document, expected):
    assert list(map(get_fields, read_text(document))) == list(map(get_fields, expected)), document


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(FREE_TEXTS), st.lists(posts(list(WRAPPERS)), min_size=1, max_size=5))
def test_forum_thread_yields_all_patterns(preamble, thread):
    document = preamble + "\n" + "".join(f"{text}\n{free_text}\n" for _, text, free_text in thread)
    assert_document_patterns(document, [pattern for pattern, _, _ in thread])


@given(posts(list(WRAPPERS)), st.sampled_from(["", "rule = x ", "see ", "B3/S23/", '"""', "[["]))
def test_line_filter_skips_no_token(post, prefix):
    text = f"Hello\n{prefix}{post[1]}\nsee 2o3o! and xS4_33, or .O.\nOOO\n".encode()
    tokens = compile_start_regex().finditer(text)
    expected = [token.span() for token in tokens if token.lastgroup != "line_end"]
    for (_, previous_end), span in pairwise([(0, 0), *expected]):
        if previous_end < span[0] and b"\n" in text[previous_end : span[0]]:
            offset = text.index(b"\n", previous_end)
            assert find_start_token(text, offset).span() == span


@given(st.lists(posts(["pre", "code", "textarea", "sentence"]), min_size=1, max_size=5))
def test_html_page_yields_all_patterns(thread):
    head = "<!DOCTYPE html><html><head><script>if (a<b) load('lp1zBZS')</script></head><body>"
    body = "".join(
        f"<div>{text}</div><p>{html.escape(free_text)}</p>" for _, text, free_text in thread
    )
    assert_document_patterns(f"{head}{body}</body></html>", [pattern for pattern, _, _ in thread])


@settings(max_examples=3 * settings().max_examples)
@given(st.data())
def test_concatenated_files_yield_all_patterns(data):
    """Every pattern is named, since two unnamed plaintext patterns would parse as one."""
    files = st.tuples(shapes, st.sampled_from(TEXT_FORMATS), metadata_texts)
    encoded_files = [
        (dumps(pattern.replace(name=name), format).rstrip("\n") + "\n", format)
        for pattern, format, name in data.draw(st.lists(files, min_size=2, max_size=5))
    ]
    document = "".join(text for text, _ in encoded_files)
    assert_document_patterns(document, [lifecodec.loads(*file) for file in encoded_files])
