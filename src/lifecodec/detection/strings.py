"""Signatures of the self-identifying strings: nybble RLE, pack and apgcode."""

from lifecodec.detection import CERTAIN, LIKELY, MALFORMED, NONE, POSSIBLE, Confidence
from lifecodec.detection.signature import Sample, Signature, repeat_rows, score_list
from lifecodec.text.regex import AT_LINE_END, any_of, compile_regex

_TRAILER = rf"(?:[ \t]++\([^!\n]*\))?(?:[ \t]++!.*+)?{AT_LINE_END}"
# An ellipsis after a string with no checksum is included, so that the parser rejects the string.
_ELLIPSIS = r"\.\.\."
# Lines of a string that a mail client wrapped: each follows a long line, and is not a word.
_CONTINUATION_LINES = (
    r"(?:(?<=[\w+/-]{32})\n[ \t]*+(?!lp[123]|x\d+y\d|[A-Z]?[a-z]{2,}\b)"
    r"[\w+/=-]++(?=[ \t]*+[(!\n]))*+"
)


_NYB_HEADER = r"x\d++y\d++(?:r[^/\s]*+)?/"
_NYB_STRING = rf"{_NYB_HEADER}[\w+/=$-]*+{_CONTINUATION_LINES}"
# A trailer line, if any, the header, and then a byte that no text form starts with.
NYB_BINARY = rf"(?: *[(!].*\n)?{_NYB_HEADER}(?:[\xb0-\xcf\xf0-\xf9]|\Z)"
# No header, and a first byte that holds b, c or f. C2 A0 is a no-break space, not a body.
NYB_HEADERLESS_BINARY = r"(?!\xc2\xa0)[\xb0-\xcf\xf0-\xf9]"


def _score_nyb_binary(head: bytes, extension: str) -> Confidence:
    if head[:2] != b"x " and head[:1] in b"x(! " and compile_regex(NYB_BINARY).match(head):
        return CERTAIN
    is_expected = extension in (".nyb", ".nybb")
    return LIKELY if is_expected and compile_regex(NYB_HEADERLESS_BINARY).match(head) else NONE


def _score_nyb(sample: Sample) -> Confidence:
    confidence = score_list(sample, _NYB_HEADER, ".nyb")
    if sample.extension not in (".nyb", ".nybb"):
        return confidence
    has_no_header = compile_regex(r"[\w+/=$-]++(?:\Z| *[(!])").match(sample.first_row)
    return max(confidence, POSSIBLE if has_no_header else MALFORMED)


NYB = Signature(
    _score_nyb,
    _score_nyb_binary,
    fast_path_prefix=any_of(_NYB_HEADER, NYB_BINARY),
    row_prefix=f"{_NYB_STRING}!?{_TRAILER}",
    extent=f"{_NYB_STRING}.*+",
    inline_prefix=_NYB_HEADER,
    inline_extent=f"{_NYB_STRING}{any_of(_ELLIPSIS, _TRAILER)}?",
)


def _score_pack(head: bytes, extension: str) -> Confidence:
    if head.startswith((b"\x81", b"\x82\0")):
        return LIKELY
    # Text in Shift JIS or Windows-1252 can start as versions 2 and 3 do, but has no control bytes.
    if head.startswith((b"\x83", b"\x84", b"\x8b", b"\x8c")):
        is_text = len(head) > 40 and not compile_regex(r"[\0-\x08\x0e-\x19]").search(head, 0, 4096)
        return MALFORMED if is_text and extension != ".lpk" else LIKELY
    # Later versions start with the other bytes, and so does a pickle.
    return MALFORMED if b"\x80" <= head[:1] <= b"\x87" or extension == ".lpk" else NONE


PACK = Signature(score_binary=_score_pack, fast_path_prefix="\x81")

_PACK_STRING = rf"lp\d[\w-]*+(?:[+/][\w-]++)*+{_CONTINUATION_LINES}"
# In a link to the web page, the trailer and any further lines are percent-encoded.
PACK_LINK_SUFFIX = r"%(?:20|0A)(?:[\w%~-]++|\([\w%~.,:-]*+\)|[.,:!/=]++(?=[\w%]))*+"


def _score_pack_text(sample: Sample) -> Confidence:
    confidence = score_list(sample, r"lp\d[\w-]{3}", ".lpt")
    return confidence or (MALFORMED if compile_regex(r"lp\d").match(sample.first_row) else NONE)


PACK_TEXT = Signature(
    _score_pack_text,
    fast_path_prefix=r"lp[123][\w-]{3}",
    row_prefix=rf"{_PACK_STRING}\.?{_TRAILER}",
    extent=f"{_PACK_STRING}.*+",
    inline_prefix=r"lp[123](?!\d++\b)[\w-]{3}",
    inline_extent=f"{_PACK_STRING}{any_of(PACK_LINK_SUFFIX, _TRAILER)}?",
)

_APGCODE = r"(?i:x[spq])\d++_\w*+"
_LABEL = "(?i:yl[0-9]+|ov|zz)_|PATHOLOGICAL|UNIDENTIFIED"
_OTHER_HEADING = r"""["' \w]{0,40}+[,;\t]"""
_APGCODE_HEADING = r"""["' ]*+(?i:apgcode)["' ]*+(?![^,;\t\n])"""
REORDERED_HEADING = f"((?:{_OTHER_HEADING}){{1,9}}?){_APGCODE_HEADING}"
_FIRST_WORD = any_of(
    rf"""(?:\S{{0,500}}?[/"'=<])?(?:{_APGCODE}|{_LABEL})""", _APGCODE_HEADING, REORDERED_HEADING
)
_IN_MARKUP = any_of(r"[^/\s]*?[\[`(]\S*?x[spq]\d", "<(?!http|x)")
_RULE_PREFIX = r"(?:[bBgG]\d[\w/-]{0,200}?/)"
_URL_PREFIX = r"(?:https?://|catagolue\.)\S{1,200}?[/=]"
# A name has at most four words. Longer text is a sentence.
_NAME = rf"""(?:[ \t,;:"'-]++[^\s_`<\[,;"]{{1,30}}+){{1,4}}+"?{AT_LINE_END}"""
_NO_OTHER_FORMAT = r"(?!.{1,200}?(?:lp[123]|x\d+y\d|\$))"


# Columns before the apgcode, in a table with no headings: numbers, or delimited words.
LEADING_COLUMNS = (
    any_of(
        r"(?:\d{1,18}+(?:[ \t]*+[,;][ \t]*+|[ \t]++)){1,9}+",
        r"""(?:[\w"'./%-][\w"'./% -]{0,60}+[,;\t](?=[^ ])){1,9}?""",
        rf"[\w'-]{{1,60}}+ ++(?=\S++ ++\d++{AT_LINE_END})",
    )
    + rf"""(?=["']?{_RULE_PREFIX}?{_APGCODE})"""
)
_COLUMN_ROW = (
    rf"(?!\d++[.)]){LEADING_COLUMNS}\S*?{_APGCODE}{_NO_OTHER_FORMAT}"
    rf"""(?!.*?{_APGCODE})["']?(?:[,;\t][^`<\[\n]*+|{_NAME}|){AT_LINE_END}"""
)

LOG_FIELD_NAMES = "VERSION|MD5|ROOT|RULE|SYMMETRY|NUM_SOUPS|NUM_OBJECTS"
_LOG_COMMENTS = r"(?:\s*+#.*+)*+\s*+"
# The header of an apgsearch log, or a single `@RULE` line above a list.
LOG_START = (
    rf"(?:(?=@(?:{LOG_FIELD_NAMES})\b)(?:@(?!CENSUS|TABLE|TREE)[A-Z].*+{_LOG_COMMENTS}){{1,30}}+|)"
    rf"""(?:@CENSUS\b|(?<=\s)(?=["']?{any_of(_APGCODE, _LABEL, _APGCODE_HEADING)}))"""
)
_LOG_ROW = any_of(
    r"@(?!TABLE|TREE)[A-Z]",
    rf"""["']?{any_of(_APGCODE, _LABEL)}""",
    rf"\S++ [\d.]++{AT_LINE_END}",
    r"\w*_\w*+(?=\s)",
)


_NAMED_ROW = rf"""["']?{_RULE_PREFIX}?{_APGCODE}{_NO_OTHER_FORMAT}(?:/[\w-]++)?["']?""" + any_of(
    _TRAILER, _NAME
)
# In prose, a census extends over its headings and its rows with labels.
_CODE_OR_LABEL = rf"{_RULE_PREFIX}?{any_of(_APGCODE, _LABEL)}\w*+"
_COUNT_ROW = rf"""["']?{_CODE_OR_LABEL}{_NO_OTHER_FORMAT}["']?(?:[,;\t]\S| ++\d++{AT_LINE_END})"""
_TABLE_ROW = rf"""(?:[^\n`<\[]{{0,500}}?[,;\t] *+)?["']?{_CODE_OR_LABEL}"""
_TABLE_START = f"(?:{_OTHER_HEADING}){{0,9}}?{_APGCODE_HEADING}.*+"


def _score_apgcode(sample: Sample) -> Confidence:
    if sample.first_row.startswith(b"@"):
        return CERTAIN if compile_regex(LOG_START).match(sample.data, sample.row_offset) else NONE
    if sample.first_row.count(b":") > 8:  # the name in a row of a glider database
        return NONE
    confidence = score_list(sample, _FIRST_WORD, ".apg")
    if not confidence and b"_" in sample.first_row:
        return LIKELY if compile_regex(_COLUMN_ROW).match(sample.first_row + b"\n") else NONE
    # A label encodes no cells, and an apgcode inside markup is left to the segmenter.
    has_cells = confidence and any(map(compile_regex(_APGCODE).search, sample.rows))
    if has_cells and not compile_regex(_IN_MARKUP).match(sample.first_row):
        return confidence
    return min(confidence, MALFORMED)


APGCODE = Signature(
    _score_apgcode,
    fast_path_prefix=r"x[spq]\d+_\w(?![^:\n]*+:[^:\n]*+:)",
    # Each lookahead rejects most lines of prose faster than the expressions after it.
    row_prefix=any_of(
        f"(?=@){LOG_START}",
        r"(?=.{0,600}_(?<=[\dvz]_))" + any_of(_NAMED_ROW, _COUNT_ROW, _COLUMN_ROW),
        rf"(?=.{{0,400}}gcode|.?APG){_TABLE_START}\s++{_TABLE_ROW}",
    ),
    extent=any_of(
        "@.*+" + repeat_rows(f"{_LOG_ROW}.*+"),
        _TABLE_START + repeat_rows(f"{_TABLE_ROW}.*+"),
        ".*+" + repeat_rows(f"{_COUNT_ROW}.*+"),
    ),
    inline_prefix=rf"(?=[hcbBgGxX]){any_of(_URL_PREFIX, _RULE_PREFIX)}?(?i:x[spq])\d++_\w",
    inline_extent=rf"\S*?{_APGCODE}(?:[/&]\w[\w/&?=%-]*+|{_ELLIPSIS})?",
    is_object_name=True,
)
