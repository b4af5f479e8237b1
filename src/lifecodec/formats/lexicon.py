"""Parse the diagrams of the Life Lexicon, each with the name and text of its entry."""

__lazy_modules__ = ["html"]

import re
from html import unescape

from lifecodec.detection.lists import LEXICON_CELLS, LEXICON_ENTRY, LEXICON_ROW
from lifecodec.errors import Error
from lifecodec.formats.cells.parser import parse as parse_plaintext
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext, Record, make_record
from lifecodec.text.line_buffer import LineBuffer, make_buffer
from lifecodec.text.regex import compile_regex

_DIAGRAM = compile_regex(rf"(?m)^(?:{LEXICON_ROW})++")


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    buffer.read_to_end()
    data = buffer.data[buffer.pos :]
    data = _convert_html_to_text(data) if data.lstrip().startswith(b"<") else data
    line, counted_offset = buffer.get_line_number(buffer.pos), 0
    entries = list(compile_regex(f"(?m)^{LEXICON_ENTRY}").finditer(data))
    for entry, end in zip(entries, [*map(re.Match.start, entries[1:]), len(data)], strict=False):
        text = _DIAGRAM.sub(b"", data[entry.end() : end]).partition(b"\n-----")[0]
        comments = [comment.strip() for comment in text.decode().split("\n") if comment.strip()]
        for diagram in _DIAGRAM.finditer(data, entry.end(), end):
            line += data.count(b"\n", counted_offset, diagram.start())
            counted_offset = diagram.start()
            events = parse_plaintext(make_buffer(re.sub(b"[a-h]", b"*", diagram[0])), context)
            try:
                pattern = next(event.pattern for event in events if isinstance(event, Record))
            except Error as error:
                yield error.shift_line(line)
            else:
                yield make_record(pattern.replace(name=entry[1].decode(), comments=comments), line)
    buffer.pos = len(buffer.data)


def _convert_html_to_text(page: bytes) -> bytes:
    """Convert a page of the HTML edition to the text edition. Line numbers are preserved."""
    text = re.sub(r"<p><a name=[^>]*>:</a><b>(.{1,200}?)</b>", r":\1: ", page.decode())
    text = re.sub(rf"(?m)^(?={LEXICON_CELLS}\$?$)", "\t", text)
    text = text.replace("$\n", "\n").replace("<hr>", "-----")
    return unescape(re.sub(r"<[^<>]*>", lambda tag: "\n" * tag[0].count("\n"), text)).encode()
