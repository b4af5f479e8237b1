"""Where a segment may start, and where one with no closing delimiter or an `@RULE` block ends."""

import re
from functools import cache
from typing import NamedTuple

from lifecodec.detection import LIKELY, POSSIBLE, Confidence
from lifecodec.detection.detect import detect_format_in_prose, detect_text_format, load_signatures
from lifecodec.detection.signature import Sample
from lifecodec.detection.strings import LOG_START
from lifecodec.segments import markup
from lifecodec.text.regex import AT_LINE_END, NEXT_LINE, any_of, compile_regex, skip_match

_VIEWER_SCRIPT = r"\[\[[^\]]{0,9999}+\]\]"
_TRAILING_COMMENTS = rf"(?:[ \t]*+\n?[ \t]*+(?:[#!].*+|{_VIEWER_SCRIPT}))*+"
# "2. (Block)" is valid SOF, but above a pattern in any other format it is a title.
_NUMBERED_TITLE = r"\d+\. *(?:\(.*\))? *\n"
# Rejects most offsets at once: those inside a word or indentation.
_NOT_IN_WORD = r"(?:(?<![A-Za-z])(?:^|(?! ))|(?=[\[`<]))"
_AFTER_SEPARATOR = r"""(?<![^\s"'(\[\]<>:;,*=|#\x80-\xff])"""
# Each token that starts in mid-line has one of these in its line: a character, and what follows.
_INLINE_ANCHORS = {
    "`$": "",
    "~\"'": "[~\"']{2}",
    r"\[<": r"(?:\[|(?i:code|pre|tt|icode|textarea))",
    ":": r"\s{0,9}(?i:select all)",
    "=": r" *\d++[ ,;]*+(?i:y|rule|skip) *=",
    "bo": r"(?<=\d.)[\dbo ]*+[!\n]",
    ".Oo*": r"[.Oo*][ \t]*+\n",
    "xX": r"(?:\d++y\d|(?i:[spq])\d++_)",
    "l": r"p\d",
    "{": r'\s*+"',
}
# The `POSSIBLE` texts that count as patterns in a sentence or a numbered list.
_SMALL_PATTERN = r"\s*(?:\d[-+0-~]*\.|[.O]{3,}|\d*o!)\s*"

# The parts of an `@RULE` block. The limit applies to its description and all sections but a table.
MAX_SECTION_SIZE = 2**16
# An apgsearch log has an `@RULE` line too.
DEFINITION_START = rf"(?=@RULE\b)(?!{LOG_START})@RULE"
_KNOWN_SECTIONS = (b"TABLE", b"TREE", b"COLORS", b"ICONS", b"NAMES")
_HEADING = rf"\n[ \t]*+@([A-Z]++)(?:(?<=RULE)\b.*+|{AT_LINE_END})"
_PARAGRAPH = r"\s*+(?:\n?[ \t]*+\S.*+)*+"
_COMMENT = "#(?![CNO] |CXRLE|Life|MCell).*"
_TRANSITION = any_of(r"[\w{]+,.*[\w}](?<![a-z]{3})", r"\d[\d ]*(?:[ \t#].*)?")
_SETTING = any_of("var .*", r"[a-z_]+ *[:=] *(?!\d+ *, *y)\S+")
_ICON = any_of('".*', r"/\*.*", "XPM|circles|diamonds|hexagons|triangles")
_TABLE_ROW = rf"{any_of(_COMMENT, _TRANSITION, _SETTING, _ICON)}(?:[ \t]*#.*)?{AT_LINE_END}"


class Segment(NamedTuple):
    text: bytes
    start: int
    """The offset of `text`, or of the HTML that it was extracted from."""
    markup_start: int
    """The offset of the opening delimiter, or `start` if there is none."""
    confidence: Confidence
    """Below `POSSIBLE` for code that is not a pattern."""
    format: str | None = None
    """Set if the format's extent determined the end."""
    is_undelimited: bool = False
    """It occupies whole lines and has no markup, as in concatenated files."""
    is_inline: bool = False
    line_offsets: list[tuple[int, int]] | None = None
    """In HTML, the line and column of each line of `text`, relative to `start`."""

    @property
    def has_content(self) -> bool:
        """It is a pattern, or a code block with a rule definition."""
        return self.confidence >= POSSIBLE or self.text.lstrip().startswith(b"@RULE")

    @property
    def is_plausible(self) -> bool:
        """Inline code is usually a symbol or a name, which may be a valid pattern by chance."""
        if self.confidence == POSSIBLE:
            return bool(compile_regex(_SMALL_PATTERN).fullmatch(self.text))
        return self.confidence >= LIKELY


def find_start_token(text: bytes, offset: int, match_names: bool = True) -> re.Match[bytes] | None:
    """Find the first match of `compile_start_regex`, skipping the lines that cannot have one."""
    start_regex = compile_start_regex(match_names)
    while (token := start_regex.search(text, offset)) and token.lastgroup == "line_end":
        if not (candidate := _compile_candidate_regex().search(text, token.start())):
            return None
        offset = text.rfind(b"\n", 0, candidate.start() + 1) + 1
    return token


@cache
def _compile_candidate_regex() -> re.Pattern[bytes]:
    """Match in each line that may have a token, or at the line end before it.

    The expression starts with a character set, which `re` searches for ten times as fast.
    """
    anchors = {r"\n": rf"[ \t]*+(?=\S){_make_line_tokens(True)}"} | _INLINE_ANCHORS
    alternatives = (f"(?<=[{first}]){rest}" for first, rest in anchors.items())
    return compile_regex(f"(?m)[{''.join(anchors)}](?!(?<=\\n)\\n){any_of(*alternatives)}")


def _make_line_tokens(match_rows: bool) -> str:
    signatures = load_signatures().values()
    row_prefixes = [signature.row_prefix for signature in signatures if signature.row_prefix]
    return any_of(
        f"(?P<definition>{DEFINITION_START})",
        "(?P<comment>#(?!(?i:MCell))|!)",
        f"(?P<row>(?={any_of(*row_prefixes) if match_rows else '(?!)'}))",
        f"(?P<number>{markup.ITEM_NUMBER})",
        f"(?P<bullet>{markup.BULLET})",
    )


@cache
def compile_start_regex(match_names: bool = True, match_rows: bool = True) -> re.Pattern[bytes]:
    """Match anything that may start a segment, or a line end. `lastgroup` gives the token type."""
    inline_patterns = (
        f"(?P<inline{index}>{signature.inline_prefix})"
        for index, signature in enumerate(load_signatures().values())
        if signature.inline_prefix and (match_names or not signature.is_object_name)
    )
    tokens = any_of(
        rf"^[ \t]*+{_make_line_tokens(match_rows)}",
        f"(?P<delimiter>{markup.OPENING_DELIMITER})",
        f"(?P<string>{markup.STRING_LITERAL})",
        f"(?P<select>{markup.SELECT_ALL})",
        _AFTER_SEPARATOR + any_of(*inline_patterns),
    )
    return compile_regex(rf"(?m)(?P<line_end>\n)|{_NOT_IN_WORD}{tokens}")


def match_undelimited(
    text: bytes, start: int, extension: str, min_confidence: Confidence
) -> Segment | None:
    """Match the comments and rows of one format that begin at `start`."""
    sample = Sample(text, start, extension)
    format, confidence = detect_format_in_prose(sample)
    if format is None or confidence < min_confidence:
        return None
    if title := compile_regex(_NUMBERED_TITLE).match(text, sample.row_offset):
        next_format, next_confidence = detect_text_format(Sample(text, title.end()))
        if next_format != format and next_confidence >= LIKELY:
            return None
    end = skip_match(load_signatures()[format].extent, text, sample.row_offset)
    if not _has_leading_comments(text, end):
        end = skip_trailing_comments(text, end)
    return Segment(text[start:end], start, start, confidence, format, is_undelimited=True)


def skip_trailing_comments(text: bytes, offset: int) -> int:
    """Skip the comments, viewer scripts and rule definition that directly follow cells."""
    offset = skip_match(_TRAILING_COMMENTS, text, offset)
    definition = compile_regex(rf"\s*+(?={DEFINITION_START})").match(text, offset)
    if not definition:
        return offset
    # In a page, the last section continues while its lines are valid in a rule table.
    offset = find_last_section(text, definition.end())
    return skip_match(rf"(?:{NEXT_LINE}\s*+{_TABLE_ROW})*+", text, offset)


def find_last_section(text: bytes, start: int) -> int:
    """Return the offset up to which the block at `start` certainly extends, examples included."""
    end, name = text.find(b"\n", start), b"TABLE"
    while match := compile_regex(_HEADING).search(text, end, end + MAX_SECTION_SIZE):
        if match[1] == b"RULE":
            break
        end, name = match.end(), match[1]
    # Golly ignores an unknown section, so it may contain anything.
    return end if name in _KNOWN_SECTIONS else skip_match(_PARAGRAPH, text, end)


def _has_leading_comments(text: bytes, offset: int) -> bool:
    """Return True if the comments at `offset` adjoin the rows below them, or name their format."""
    if not compile_regex(NEXT_LINE + "[#!]").match(text, offset):
        return False
    sample = Sample(text, offset)
    is_separated = compile_regex(r"\n[ \t]*\n").search(sample.comments)
    is_attached = not is_separated or b"#Life" in sample.comments
    return is_attached and detect_text_format(sample)[1] >= LIKELY
