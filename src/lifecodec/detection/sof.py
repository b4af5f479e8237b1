"""The signature of SOF. Most characters are run lengths, so most sentence endings are valid."""

from lifecodec.detection import CERTAIN, LIKELY, MALFORMED, NONE, POSSIBLE, Confidence
from lifecodec.detection.signature import Sample, Signature, is_truncated_row, repeat_rows
from lifecodec.text.regex import AT_LINE_END, any_of, compile_regex

_RUN_CHARACTER = "[-+0-~]"
ROW = rf"{_RUN_CHARACTER}*+[ \t]*+\.[ \t]*+(?:\([^!\n]*\)[ \t]*+)?(?:!.*+)?"
_OPENING_DELIMITER = any_of(r"\[(?i:code|pre)[\]=]", "<(?i:code|pre|textarea|p|div)>", "```")
MARKUP = any_of(f"{_RUN_CHARACTER}*?{_OPENING_DELIMITER}", r"`[^`\n]*`[ \t]*(?:\n|\Z)")
OTHER_FORMAT_PREFIX = any_of(r"lp[123][\w-]{3}", r"x[spq]\d+_")
_WORD = r"(?![Oo]*\.)[A-Za-z][A-Za-z_-]+\."
_TRUNCATED_ROW = rf"{_RUN_CHARACTER}*+(?:\. *\(.*)?"
_NEAR_MATCH = rf"{_RUN_CHARACTER}*?\d{_RUN_CHARACTER}*+(?:\.|\Z| [(!])"
# Matches two rows: the first item of a numbered list, or any item that is commented plaintext.
_LIST_ITEM = any_of(r"1\.[^!\n]*\n", r"\d+\. !.*\n[.Oo*]+\Z")


def _score_sof(sample: Sample) -> Confidence:
    rows = sample.match_leading_rows(ROW)
    next_row = sample.rows[len(rows)] if len(rows) < len(sample.rows) else b""
    if is_truncated_row(next_row) and compile_regex(_TRUNCATED_ROW).fullmatch(next_row):
        rows.append(next_row)
    if not rows:
        is_list = sample.is_list_with_bad_first_row(ROW + r"\Z")
        if is_list and any(map(_is_typical_line, sample.rows[1:])):
            return LIKELY
        is_near_match = compile_regex(_NEAR_MATCH).match(sample.first_row)
        return MALFORMED if is_near_match or sample.extension == ".sof" else NONE
    if compile_regex(OTHER_FORMAT_PREFIX).match(rows[0]):  # at the end of a sentence
        return CERTAIN if sample.extension == ".sof" else MALFORMED
    is_single_row = len(rows) == 1 or not rows[1].strip(b"Oo.")
    is_list_item = is_single_row and compile_regex(_LIST_ITEM).match(b"\n".join(sample.rows[:2]))
    if is_list_item or compile_regex(any_of(_WORD, MARKUP)).match(rows[0]):
        return MALFORMED
    return LIKELY if any(map(_is_typical_line, rows)) else POSSIBLE


def _is_typical_line(line: bytes) -> bool:
    """Return True for typical serializer output, unlike a word, a date or "3-4."."""
    body, terminator, trailer = line.partition(b".")
    digit_count = len(body) - len(body.translate(None, b"0123456789~"))
    if not terminator:
        return 8 * digit_count > len(body)
    # Long runs are letters and signs. In a named object of several rows they form no word.
    is_named = trailer.startswith(b" (") and b"-" in body
    has_few_digits = 3 * digit_count < len(body)
    if has_few_digits and (not is_named or compile_regex("[a-zA-Z]{2}").search(body)):
        return False
    if compile_regex(r"\+(?![1-~])|\A-|\A\Z").search(body):
        return False
    rows = [row for row in compile_regex(r"-|\+.").split(body) if row]
    # A row ends in a live run, or is padded to the width of the bounding box.
    is_unpadded = all(len(row) % 2 for row in rows)
    is_padded = len(rows) > 1 and len({sum(row) - len(row) * ord("0") for row in rows}) == 1
    is_long = b"~" in body or (len(rows) > 1 and len(body) > 4)
    return is_padded or (is_unpadded and (is_long or bool(trailer.strip())))


_OTHER_FORMAT_ROW = any_of(MARKUP, OTHER_FORMAT_PREFIX, r"x\d+y\d", r"1\.\s*+[xX] *=")
_NOT_A_WORD = r"(?=[-+:-~]*+\d|\S++ [(!])"
_VALID_ROW = rf"{_NOT_A_WORD}{ROW}(?=\n)"
_MALFORMED_ROW = rf"(?=\d[0-~]*+[-+])\S++(?: *[(!].*+|{AT_LINE_END})"

_MULTI_ROW_OBJECT = (
    rf"\d[0-Z]{{0,999}}+[-+](?:{_RUN_CHARACTER}{{0,999}}+(?:{_RUN_CHARACTER}|\.(?: [(!]|\r?\n|\Z)))"
)
_SINGLE_ROW_OBJECT = rf"\d++\.(?: \(.*\))?(?:\s*\Z|\r?\n\d{_RUN_CHARACTER}*+\.(?: [(!]|\r?\n))"

SOF = Signature(
    _score_sof,
    fast_path_prefix=any_of(_MULTI_ROW_OBJECT, _SINGLE_ROW_OBJECT),
    row_prefix=f"(?!{MARKUP}|{OTHER_FORMAT_PREFIX}){_VALID_ROW}",
    extent=".*+" + repeat_rows(f"(?!{_OTHER_FORMAT_ROW}){any_of(_VALID_ROW, _MALFORMED_ROW)}"),
)
