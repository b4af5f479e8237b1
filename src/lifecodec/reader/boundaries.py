"""Decide where a parser's segment ends, in text that started as a well-formed file."""

__lazy_modules__ = ["lifecodec.segments", "lifecodec.segments.extents"]

from lifecodec.detection.detectors import PATTERN_EXTENSIONS
from lifecodec.detection.grids import PLAINTEXT_FILE_START
from lifecodec.detection.rle import HEADER_START
from lifecodec.formats.protocol import Boundary, Stop
from lifecodec.formats.registry import FORMATS, Format
from lifecodec.segments import Segment, find_first_segment
from lifecodec.segments.extents import find_start_token, skip_trailing_comments
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.regex import any_of, compile_regex
from lifecodec.text.scans import skip_comments

# The prose allowed between a file's last pattern and a segment that makes the file a page.
_MAX_PROSE_SIZE = 2**14
_COORDINATES_OR_CELLS = r"[-+.*\d \t]++\n"
_WORD = r"""["(*_]*[A-Za-z']++[\s,:;.!?*_)]"""
_PROSE_START = any_of(r"\s*\Z", _WORD, r"[\x80-\xff@\[<>`]", r"[-=_]{3,}\s", ":[-)D(]")
_PARAGRAPH_START = r"\n[ \t]*\n[ \t]*[^\s\d]++ ++\S"
_FILE_START = "(?m)^" + any_of(
    PLAINTEXT_FILE_START,
    r"#Life 1\.0|\[M2\]|#MCell|(?<=\n\n)!",
    rf"(?:#[A-Z].*+\n){{0,99}}+{HEADER_START}",
)


def find_boundary(
    stop: Stop, buffer: LineBuffer, format: str, extension: str, is_single_segment: bool
) -> Boundary | None:
    """Answer the `stop` of the parser for `format`."""
    if is_single_segment:
        if stop is not Stop.TRAILING_TEXT:
            return None
        buffer.read_to_end()
        return Boundary(len(buffer.data), ends_segment=False)
    if stop is Stop.UNRECOGNIZED_TEXT:
        return _find_segment_end(buffer, FORMATS[format], extension)
    segment = find_first_segment(buffer, extension, match_names=False)
    if segment and segment.is_undelimited and segment.format == format:
        return Boundary(skip_comments(buffer.data, buffer.pos + segment.start), ends_segment=False)
    return _find_trailing_text_end(buffer, segment) if stop is Stop.TRAILING_TEXT else None


def skip_to_next_file(buffer: LineBuffer) -> bool:
    """After an error, move `pos` to the next of the concatenated files. Return False if none."""
    while buffer.data and buffer.has_data():
        if match := compile_regex(_FILE_START).search(buffer.data, buffer.pos):
            buffer.pos = match.start()
            return True
        buffer.pos = len(buffer.data)
    return False


def _find_trailing_text_end(buffer: LineBuffer, segment: Segment | None) -> Boundary:
    """Free text is a comment in a file. In a page, only the adjoining comment lines are."""
    data, start = buffer.data, buffer.pos
    if segment is None:
        return Boundary(len(data), ends_segment=False)
    if segment.is_undelimited or segment.is_inline:
        return Boundary(max(start, data.rfind(b"\n", start, start + segment.start) + 1))
    end = min(skip_trailing_comments(data, start), start + segment.markup_start)
    return Boundary(end, is_page=True)


def _find_segment_end(buffer: LineBuffer, format: Format, extension: str) -> Boundary | None:
    """Return None if the comments at `pos` belong to the parser, or the line is an error."""
    row_offset = buffer.find_first_row()
    row_regex = format.detector.load_signature().row_prefix or _COORDINATES_OR_CELLS
    if row_offset == len(buffer.data):
        return None
    max_distance = _MAX_PROSE_SIZE
    if format.is_single_line:
        if compile_regex(row_regex).match(buffer.data, row_offset):
            return None
        max_distance = _get_list_search_distance(buffer, row_offset, row_regex)
    segment = find_first_segment(buffer, extension, True, max_distance) if max_distance else None
    data, start = buffer.data, buffer.pos
    row_offset = skip_comments(data, start)
    is_pattern_file = extension in PATTERN_EXTENSIONS
    if segment is None:
        # A paragraph after a paste is prose. In a file it could be a comment with no prefix.
        if is_pattern_file or not _is_final_paragraph(data, row_offset):
            return None
        return Boundary(row_offset) if _is_prose(data[row_offset:], row_regex) else None
    is_same_format = segment.format and FORMATS[segment.format].shares_parser_with(format)
    if segment.is_undelimited and start + segment.start <= row_offset:
        return None if is_same_format else Boundary(start + segment.start)
    prose = data[row_offset : start + segment.markup_start]
    # Other text after a line of a list, or between two of its lines, is an error.
    is_strict = is_same_format and (is_pattern_file or format.is_single_line)
    if is_strict and (segment.is_undelimited or (is_pattern_file and not prose)):
        return None
    return Boundary(row_offset) if _is_prose(prose, row_regex) else None


def _get_list_search_distance(buffer: LineBuffer, row_offset: int, row_regex: str) -> int:
    """Prose contains no row of the list, so the search for a segment ends at the next one."""
    next_row_regex = compile_regex(rf"\n[ \t]*+{row_regex}")
    next_row = next_row_regex.search(buffer.data, row_offset, row_offset + _MAX_PROSE_SIZE)
    if next_row is None:
        return _MAX_PROSE_SIZE
    text = buffer.data[buffer.pos : next_row.start() + 1]
    may_have_segment = b"<" in text or b">" in text or find_start_token(text, 0)
    return next_row.end() - buffer.pos if may_have_segment else 0


def _is_final_paragraph(data: bytes, offset: int) -> bool:
    match = compile_regex(_PARAGRAPH_START).search(data, max(0, offset - 200), offset + 200)
    is_paragraph = match is not None and match.start() < offset < match.end()
    return is_paragraph and len(data) - offset < _MAX_PROSE_SIZE


def _is_prose(text: bytes, row_regex: str) -> bool:
    """Return True if `text` starts with a word or markup, and has no row that would be lost."""
    has_row = compile_regex(rf"(?m)^[ \t]*+{row_regex}").search(text)
    return bool(compile_regex(_PROSE_START).match(text)) and not has_row
