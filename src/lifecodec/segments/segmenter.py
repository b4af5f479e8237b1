"""Split a page, thread or paste into segments, each of which holds patterns of one format.

Each step advances, and looks a bounded distance back or ahead, so the time is linear.
"""

__lazy_modules__ = ["lifecodec.segments.html"]

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from lifecodec.detection import LIKELY, NONE, POSSIBLE
from lifecodec.detection.detect import detect_format_in_prose, detect_text_format, load_signatures
from lifecodec.detection.signature import Sample
from lifecodec.segments import extents, markup
from lifecodec.segments.extents import (
    Segment,
    compile_start_regex,
    find_start_token,
    match_undelimited,
)
from lifecodec.segments.html import extract_text_spans
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.normalization import normalize_text
from lifecodec.text.regex import compile_regex, skip_match
from lifecodec.text.scans import skip_comments

_MAX_DEPTH = 4
# A pattern's comment contains no segments, whatever it quotes. A heading or an image link may.
_PATTERN_COMMENT = r"(?:#[A-Za-z]|!(?!\[)).*+"
_MARKDOWN_HEADINGS = r"(?:[ \t]*+#++ .*+\n[ \t]*+\n\s*+)*+"


def find_segments(text: bytes, extension: str = "", match_names: bool = True) -> Iterator[Segment]:
    """`match_names` includes strings that may only mention an object, such as inline apgcodes."""
    return _Segmenter(extension, match_names, 0).iter_segments(text)


def find_first_segment(
    buffer: LineBuffer, extension: str, match_names: bool = True, max_distance: float = inf
) -> Segment | None:
    """Find the first segment with content, possibly truncated. Offsets start at `buffer.pos`."""
    size = 1024
    while True:
        buffer.read_ahead(size + extents.MAX_SECTION_SIZE)
        data, start = buffer.data, buffer.pos
        text = data[start : data.find(b"\n", start + size) + 1 or None]
        segments = find_segments(text, extension, match_names)
        segment = next((segment for segment in segments if segment.has_content), None)
        if start + len(text) == len(data) or size >= max_distance:
            return segment
        # More text may change its format, or show that it is an example in a rule definition.
        if segment and skip_comments(text, segment.start) + 200 < len(text):
            rule_start = text.rfind(b"@RULE", 0, segment.markup_start)
            offset = start + segment.markup_start
            if rule_start < 0 or extents.find_last_section(data, start + rule_start) <= offset:
                return segment
        size = 4 * len(text)


class _Segmenter(NamedTuple):
    extension: str
    match_names: bool
    depth: int

    def iter_segments(self, raw_text: bytes, allow_html: bool = True) -> Iterator[Segment]:
        if allow_html and markup.is_html_page(raw_text):
            yield from self.iter_html_segments(raw_text, 0, is_inline=False)
            return
        text = markup.mask_quote_prefixes(raw_text)
        if text != raw_text and markup.is_fully_quoted(raw_text):
            yield self.make_delimited_segment(text, 0, 0)
            return
        offset = comments_end = 0
        retry_token = None
        while token := retry_token or find_start_token(text, offset, self.match_names):
            start, offset = token.start(), max(token.end(), token.start() + 1)
            segment = retry_token = None
            match token.lastgroup:
                case "delimiter":
                    segments, offset = self.match_delimited(text, token, allow_html)
                    yield from segments
                case "definition":
                    offset = extents.find_last_section(text, start)
                case "comment":
                    if start >= comments_end:
                        comments_end = skip_comments(text, start)
                        start = skip_match(_MARKDOWN_HEADINGS, text, start)
                        segment = match_undelimited(text, start, self.extension, LIKELY)
                    offset = max(offset, skip_match(_PATTERN_COMMENT, text, offset - 1))
                case "row":
                    segment = match_undelimited(text, start, self.extension, LIKELY)
                    if not segment:  # another token may start here, as with "1."
                        start_regex = compile_start_regex(self.match_names, match_rows=False)
                        retry_token = start_regex.match(text, start)
                case "number" | "bullet" | "select":
                    segment = self.match_prefixed(text, token)
                case token_type if token_type != "string":
                    segment, offset = self.match_inline(text, token)
            if segment:
                offset = segment.start + len(segment.text)
                if raw_text[segment.start : offset] != segment.text:  # it is quoted
                    segment = segment._replace(is_undelimited=False)
                yield _restore_indentation(text, segment)

    def match_prefixed(self, text: bytes, prefix: re.Match[bytes]) -> Segment | None:
        min_confidence = LIKELY if prefix.lastgroup == "bullet" else POSSIBLE
        start = skip_match(r"\s*+", text, prefix.end())
        # A number on its own line is valid SOF, and is not a prefix if more SOF follows.
        if prefix.lastgroup == "number" and b"\n" in text[prefix.end() : start]:
            min_confidence = LIKELY
            prefix_format = detect_format_in_prose(Sample(text, prefix.start()))[0]
            if prefix_format == detect_format_in_prose(Sample(text, start))[0]:
                return None
        segment = match_undelimited(text, start, self.extension, min_confidence)
        if segment is None or not (segment.is_plausible or prefix.lastgroup == "select"):
            return None
        return segment._replace(markup_start=prefix.start(), is_undelimited=False)

    def match_inline(self, text: bytes, token: re.Match[bytes]) -> tuple[Segment | None, int]:
        """Return the segment that starts in mid-line, and the offset to resume at if none does."""
        index = int(str(token.lastgroup).removeprefix("inline"))
        format, signature = list(load_signatures().items())[index]
        start = token.start()
        extent_regex = signature.inline_extent
        match = extent_regex and compile_regex(extent_regex).match(text, start)
        if not match:
            segment = match_undelimited(text, start, self.extension, LIKELY)
            return segment and segment._replace(is_undelimited=False, is_inline=True), start + 1
        confidence = detect_text_format(Sample(match[0] + b"\n"), [format])[1]
        if confidence < LIKELY or match.groupdict().get("terminator", True) is None:
            return None, max(match.end(), start + 1)
        if signature.is_object_name:  # a README that mentions objects is not a collection
            confidence = POSSIBLE
        return Segment(match[0], start, start, confidence, format, is_inline=True), start

    def match_delimited(
        self, text: bytes, opener: re.Match[bytes], allow_html: bool
    ) -> tuple[list[Segment], int]:
        """Return the segments between a pair of delimiters, and the offset to resume at."""
        start, content_end, end = markup.find_delimited_range(text, opener)
        content, markup_start = text[start:content_end] + b"\n", opener.start()
        previous_byte = text[markup_start - 1 : markup_start]
        if end is None:  # the format's extent determines the end
            tag_end = skip_match(markup.OPENING_TAG, content, 0)
            row_start = skip_match(r"\s*+", content, tag_end)
            if segment := match_undelimited(content, row_start, self.extension, LIKELY):
                rows, start = content[tag_end:row_start] + segment.text, start + tag_end
                segment = Segment(rows, start, markup_start, segment.confidence, segment.format)
                return [segment], start + len(rows)
        elif opener[0] == b"`":
            confidence = detect_format_in_prose(Sample(content))[1]
            segment = Segment(content, start, markup_start, confidence)
            is_whole_line = previous_byte in b"\n" and text[end] == ord("\n")
            if segment.is_plausible or (is_whole_line and confidence >= POSSIBLE):
                return [segment], end
        elif not opener[0].startswith(b"<"):
            return [self.make_delimited_segment(content, start, markup_start)], end
        elif allow_html:
            return list(self.iter_html_segments(content, start, previous_byte not in b"\n>")), end
        return [], opener.end()

    def make_delimited_segment(self, text: bytes, start: int, markup_start: int) -> Segment:
        confidence = detect_text_format(Sample(text, 0, self.extension))[1]
        if confidence < LIKELY and self.depth < _MAX_DEPTH:
            children = self._replace(depth=self.depth + 1).iter_segments(text)
            scores = (child.confidence for child in children if child.confidence >= POSSIBLE)
            confidence = max(confidence, next(scores, NONE))
        return Segment(text, start, markup_start, confidence)

    def iter_html_segments(self, page: bytes, start: int, is_inline: bool) -> Iterator[Segment]:
        for span in extract_text_spans(page):
            text = normalize_text(span.text)
            if span.is_code:
                segment = self.make_delimited_segment(text, start, start)
                is_inline_code = (is_inline or span.is_inline) and text.count(b"\n") == 1
                if segment.is_plausible or not is_inline_code:
                    yield segment._replace(line_offsets=span.line_offsets)
                continue
            line = previous_start = 0
            for segment in self.iter_segments(text, allow_html=False):
                line += text.count(b"\n", previous_start, segment.start)
                previous_start = segment.start
                line_offsets = span.line_offsets[line : line + segment.text.count(b"\n") + 1]
                yield segment._replace(
                    start=start, markup_start=start, is_undelimited=False, line_offsets=line_offsets
                )


def _restore_indentation(text: bytes, segment: Segment) -> Segment:
    """Replace a list item's prefix with spaces, if the second line is indented to match."""
    line_start = text.rfind(b"\n", max(0, segment.start - 80), segment.start) + 1
    indent = b" " * min(segment.start - line_start, 81)
    if 0 < len(indent) <= 80 and segment.text.partition(b"\n")[2].startswith(indent):
        markup_start = min(line_start, segment.markup_start)
        return segment._replace(
            text=indent + segment.text, start=line_start, markup_start=markup_start
        )
    return segment
