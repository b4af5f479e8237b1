"""Find the `@RULE` blocks of a text, whichever pattern they are next to."""

from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from lifecodec.detection import POSSIBLE
from lifecodec.segments.extents import DEFINITION_START, skip_trailing_comments
from lifecodec.segments.markup import is_html_page, mask_quote_prefixes
from lifecodec.segments.segmenter import find_segments
from lifecodec.text.regex import compile_regex

_DEFINITION_START = rf"(?m)^[ \t]*+{DEFINITION_START}[ \t]++\S"


def find_definitions(text: bytes) -> Iterator[str]:
    """A code block with no pattern is a definition up to its end. Elsewhere, prose may follow."""
    offset = 0
    is_html = is_html_page(text)
    for segment in find_segments(text):
        if segment.is_undelimited:
            continue
        if not is_html:
            yield from _find_undelimited(mask_quote_prefixes(text[offset : segment.start]))
            offset = segment.start + len(segment.text) - 1
        if segment.confidence >= POSSIBLE:
            yield from _find_undelimited(segment.text)
        else:
            yield from split_definitions(segment.text)
    yield from _find_undelimited(mask_quote_prefixes(text[offset:])) if not is_html else ()


def split_definitions(text: bytes) -> list[str]:
    """Return the blocks of a text that contains nothing else, apart from a preamble."""
    starts = [match.start() for match in compile_regex(_DEFINITION_START).finditer(text)]
    return [_decode_block(text[start:end]) for start, end in pairwise([*starts, len(text)])]


def get_definition_name(definition: str) -> str:
    return definition.partition("\n")[0].removeprefix("@RULE").strip()


def _find_undelimited(text: bytes) -> Iterator[str]:
    text += b"\n"
    for match in compile_regex(_DEFINITION_START).finditer(text):
        yield _decode_block(text[match.start() : skip_trailing_comments(text, match.start())])


def _decode_block(block: bytes) -> str:
    return "\n".join(map(str.rstrip, dedent(block.decode()).strip().split("\n")))
