"""Extract the visible text of an HTML page, with code separated from prose."""

from html.parser import HTMLParser
from typing import NamedTuple

_CODE_TAGS = {"code", "pre", "textarea"}
_BLOCK_TAGS = {
    *("blockquote", "body", "dd", "div", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li"),
    *("p", "section", "td", "th", "title", "tr"),
}


class TextSpan(NamedTuple):
    text: bytes
    is_code: bool
    is_inline: bool
    line_offsets: list[tuple[int, int]]
    """For each line of `text`, its line and column in the page, counted from 0."""


def extract_text_spans(page: bytes) -> list[TextSpan]:
    parser = _TextExtractor()
    parser.feed(page.decode() + "</textarea>")  # the parser drops the text of an unclosed one
    parser.close()
    parser.finish_span()
    return parser.spans


class _TextExtractor(HTMLParser):
    # The default also treats iframe, noframes and xmp as raw text, which would hide code in them.
    CDATA_CONTENT_ELEMENTS = ("script", "style")  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.spans: list[TextSpan] = []
        self._parts: list[str] = []
        self._line_offsets: list[tuple[int, int]] = []
        self._code_tags: list[str] = []
        self._is_hidden = self._is_after_break = self._line_has_text = self._is_inline = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden = tag in ("script", "style")
        if tag in _CODE_TAGS:
            if not self._code_tags:
                is_inline = tag == "code" and self._line_has_text
                self.finish_span()
                self._is_inline = is_inline
            self._code_tags.append(tag)
        elif tag == "br" or (tag in _BLOCK_TAGS and self._line_has_text):
            self._break_line()

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if self._code_tags and tag == self._code_tags[0]:
            self.finish_span()
            self._code_tags.clear()
        elif self._code_tags and tag == self._code_tags[-1]:
            self._code_tags.pop()
        elif tag in _BLOCK_TAGS and self._line_has_text:
            self._break_line()

    def handle_data(self, data: str) -> None:
        if self._is_hidden:
            return
        line, column = self.getpos()
        # An LF directly after <br> is not a second line break.
        if self._is_after_break and data.startswith("\n"):
            data, line, column = data[1:], line + 1, 0
        self._append_text(data, line, column)

    def _break_line(self) -> None:
        self._append_text("\n", *self.getpos())
        self._is_after_break = True

    def _append_text(self, text: str, line: int, column: int) -> None:
        self._is_after_break = False
        if not text:
            return
        if not self._parts or self._parts[-1].endswith("\n"):
            self._line_offsets.append((line - 1, column))
        self._line_offsets += [(line + i, 0) for i in range(text.count("\n", 0, -1))]
        self._parts.append(text)
        _, line_end, last_line = text.rpartition("\n")
        self._line_has_text = bool(last_line.strip()) or (self._line_has_text and not line_end)

    def finish_span(self) -> None:
        is_code = bool(self._code_tags)
        text = "".join(self._parts).replace("\u00a0", "\u00a0" if is_code else " ")
        if text.strip():
            data = text.encode(errors="replace") + b"\n"
            self.spans.append(TextSpan(data, is_code, self._is_inline, self._line_offsets))
        self._parts, self._line_offsets = [], []
        self._line_has_text = self._is_inline = False
