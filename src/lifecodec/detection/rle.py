"""The signature of RLE, with or without a header."""

from lifecodec.detection import CERTAIN, LIKELY, MALFORMED, NONE, POSSIBLE, Confidence
from lifecodec.detection.rle_header import parse_rle_header
from lifecodec.detection.rle_header_fast_path import has_standard_start
from lifecodec.detection.signature import Sample, Signature
from lifecodec.text.regex import AT_LINE_END, any_of, compile_regex

HEADER_START = r"(?:(?i:rule) *= *\S{1,200} +)?[xX] *= *\d+[ ,;]*(?:[yY]|(?i:rule|skip)) *="
_TWO_STATE_CHARACTER, _BODY_CHARACTER = r"[\dbo$]", r"[\dbo$.A-Xp-y]"
# Distinguishes a header with no rule from a line of algebra.
_BODY_FOLLOWS = r"\s*+" + any_of("#", "[xX] *=", r"\S{0,999}?[$!]", r"[\d.]*+[boA-X][\dbo.A-X]*+\s")
# A line that is no valid header, but has most of one, and is directly above a body.
MALFORMED_HEADER = (
    any_of(
        r"[xX] *=",
        rf"(?!.{{0,12}}?{HEADER_START})(?![#!])"
        + any_of(
            r"[^\n<>\[`]{0,12}?[yY] *= *\d++[ ,;]*+rule *=",
            r"[^\n<>\[`]{0,4}?\d++ *, *[yY] *= *\d++ *(?=\n)",
        ),
    )
    + rf"[^\n$!]*+\s++(?:#.*+\s++)*+(?=[\d.]*+[bo$A-X]){_BODY_CHARACTER}*+(?:!|(?<![p-y])[ \t]*+\n)"
)


def _score_rle(sample: Sample) -> Confidence:
    if header := parse_rle_header(sample.data, sample.row_offset):
        is_certain = header.rule or compile_regex(_BODY_FOLLOWS).match(sample.data, header.end)
        return CERTAIN if is_certain else POSSIBLE
    if sample.first_row.startswith(b"3D version"):
        return CERTAIN  # the parser reports that 3D is not supported
    if b"=" in sample.first_row and compile_regex(MALFORMED_HEADER).match(
        sample.data, sample.row_offset
    ):
        return LIKELY
    if not sample.rows and compile_regex(HEADER_START).search(sample.comments):
        return MALFORMED  # the parser reports the lost line breaks
    is_expected = sample.extension == ".rle" or compile_regex(r"[xX]\s*=").match(sample.first_row)
    confidence = _score_headerless(sample) or _score_malformed(sample.first_row)
    return confidence or (MALFORMED if is_expected else NONE)


def _score_headerless(sample: Sample) -> Confidence:
    starts_with_cell = compile_regex(_BODY_CHARACTER).match(sample.first_row)
    if not starts_with_cell or compile_regex(r"[.OoxX]*|\d+\.?").fullmatch(sample.first_row):
        return NONE  # such as a plaintext row, or the number of a list item
    rows = sample.match_leading_rows(rf"[\dbo$\s]++(?:!.*|\.*)|{_BODY_CHARACTER}++(?:!.*)?")
    body, terminator, _ = b"".join(rows).partition(b"!")
    is_valid_body = compile_regex(r"(?:[\dbo$\s.A-X]++|[p-y](?:[A-X]|\Z))++").fullmatch(body)
    if not is_valid_body or not compile_regex("[oA-X]").search(body):
        return NONE
    has_rows, has_counts = b"$" in body, compile_regex(r"\d[boA-X.]").search(body)
    # Capitals also spell words and $PATH. Final dots are an ellipsis.
    has_two_states = not compile_regex("[.A-X]").search(body.rstrip(b"."))
    is_multi_row = has_rows and (terminator or has_two_states or len(body) > 500)
    is_long = has_two_states and len(body) > 500
    if is_multi_row or ((terminator or is_long) and has_counts):
        return LIKELY
    if (has_two_states and terminator) or (has_counts and (has_two_states or has_rows)):
        return POSSIBLE
    return MALFORMED if terminator or has_rows else NONE


def _score_malformed(row: bytes) -> Confidence:
    """Score a body that has a few invalid characters."""
    body, terminator, _ = row.partition(b"!")
    if not compile_regex(rf"{_TWO_STATE_CHARACTER}(?!\S{{0,8}} )[^,<\[]*").fullmatch(body):
        return NONE
    invalid_count = len(body.translate(None, b"0123456789bo$ "))
    if b"$" in body and b"o" in body and 4 * invalid_count < len(body):
        return LIKELY
    is_near_match = terminator and 2 * invalid_count < len(body)
    return MALFORMED if is_near_match and compile_regex("[o$]").search(body) else NONE


# A body in a string literal has its rule, and perhaps its continuation, elsewhere in the program.
_END_OF_STRING = any_of(r"""["']\)""", r"""["'], *[-\d]""", r"\]\]", '"{3}', "'{3}")
_START_OF_STRING = r"""(?<=["'(])[^!\n]{0,200}?["'\\)]"""

_HEADERLESS_ROW = (
    r"(?=[\d.]*+[bo$A-Xp-y])"
    rf"(?![\dbo$\n]{{1,9999}}+!{_END_OF_STRING})"
    + any_of(rf"{_BODY_CHARACTER}++(?<![p-y])(?:!|{AT_LINE_END})", r"[\dbo]*+\$")
)
_MALFORMED_ROW = r"(?=[^\s!]*?(?:\$|\d[bo])|[\dbo][^\s!]*+!)[^\s!]*+"
_BODY_ROW = any_of(r"[\dbo$ \t]*+", r"[\d.A-Xp-y$ ]*+", _MALFORMED_ROW) + r"[ \t]*+(?=[!\n])"
_SECOND_HEADER = r"\n[ \t]*+[xX] *=[^!\n]*+"
_INLINE_CELLS = r"(?:[\dbo$ ]++|\n(?![ \t]*+\n))++"
# A body with no `!` that is one word, as in the configuration files of search programs.
_UNTERMINATED_WORD = (
    r"(?P<word>(?<![^\s])(?=[\db$]*+o[\db$]*+o)[\dbo]*+\$[\dbo$]*+(?<=o))"
    r"(?=\.\.\.|\s)(?![\dbo$\s]{0,999}+!)"
)

RLE = Signature(
    _score_rle,
    fast_path_prefix=has_standard_start,
    row_prefix=any_of(r"(?i:[xy]|rules?)[ \t]*=", "3D version", _HEADERLESS_ROW, MALFORMED_HEADER),
    extent=rf"[^!\n]*+(?:{_SECOND_HEADER})?(?:\n[ \t]*+(?:#.*+|{_BODY_ROW}))*+!?",
    inline_prefix=any_of(
        f"(?!{_START_OF_STRING}){HEADER_START}",
        rf"(?=[\dbo]*+\$|[bo]*+\d++[bo]){_TWO_STATE_CHARACTER}",
    ),
    inline_extent=(
        rf"(?={_TWO_STATE_CHARACTER})(?:{_UNTERMINATED_WORD}|{_INLINE_CELLS})"
        rf"(?P<terminator>!(?!{_END_OF_STRING})|(?<=o)(?(word)|(?!))(?:\.\.\.)?)?"
    ),
)
