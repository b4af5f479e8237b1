"""Signatures of collections: 5S lists, the Life Lexicon, glider databases and JSON."""

from lifecodec.detection import CERTAIN, MALFORMED, NONE, Confidence
from lifecodec.detection.signature import Sample, Signature, repeat_rows, score_list
from lifecodec.text.regex import AT_LINE_END, any_of, compile_regex

_COMMA = r"[ \t]*+,[ \t]*+"
_NUMBER = r"(-?\d{1,30}+)"
# A rule may contain commas and numbers, so the fields are delimited by the RLE that follows them.
SSS_FIELDS = (
    rf'"?(\d{{1,30}}+){_COMMA}(\S.{{0,999}}?){_COMMA}{_NUMBER}{_COMMA}{_NUMBER}{_COMMA}{_NUMBER}'
    rf"{_COMMA}(?=https?://|[\d$.a-zA-X]*+(?:!|\n|\Z))"
)
_SSS_ROW = SSS_FIELDS + any_of(r"https?://", r"[\d$.a-zA-X]*+!", r"[\d$.a-zA-X]{99}")

SSS = Signature(
    lambda sample: score_list(sample, _SSS_ROW, ".sss"),
    row_prefix=SSS_FIELDS,
    extent=".*+" + repeat_rows(f"{SSS_FIELDS}.*+"),
)

LEXICON_ENTRY = r"[ \t]{0,4}:([^:\s][^:\n]{0,99}):(?=\s)"
# Letters mark the live cells that the text refers to.
LEXICON_CELLS = any_of("[.*Oo]++", r"(?=\S{0,99}?\.{4})[.*Oa-h]++")
LEXICON_ROW = rf"[ \t]++{LEXICON_CELLS}[ \t]*+\n"
_ENTRY_WITH_DIAGRAM = rf"(?m)^{LEXICON_ENTRY}.*+\n(?:(?!:).*+\n){{0,99}}?{LEXICON_ROW}"


def _score_lexicon(sample: Sample) -> Confidence:
    data, start = sample.data, sample.start
    if sample.first_row.startswith(b"<"):
        has_title = data.find(b"<title>Life Lexicon", start, start + 500) >= 0
        return CERTAIN if has_title and data.find(b"lexpatt:", start, start + 2**16) > 0 else NONE
    is_entry = compile_regex(LEXICON_ENTRY).match(sample.first_row + b"\n")
    if sample.first_row != b"LIFE LEXICON" and not is_entry:
        return NONE
    # The search range covers a few pasted entries, or the preface of the complete lexicon.
    has_diagram = compile_regex(_ENTRY_WITH_DIAGRAM).search(data, start, sample.row_offset + 2**14)
    return CERTAIN if has_diagram else NONE


LEXICON = Signature(_score_lexicon)

# A period such as 4/2 also gives the mod. Numbers may be unknown.
GLIDERDB_PERIOD = r"[^:,\n]{0,40}+"
GLIDERDB_NUMBER = r"[-+?\d]{0,30}+"
_RULE_FIELD = r"[^:\n]{0,999}+(?::[TPKCS]\d[-+*,\d]*+)?+"
# A name, and a rule with a bounded grid, may contain colons. The numbers delimit the fields.
GLIDERDB_FIELDS = (
    rf"((?:[^:\n]{{0,999}}+:){{0,4}}?[^:\n]{{0,999}}+):([^:\n]{{0,999}}+):((?! *+:){_RULE_FIELD}):"
    rf"({_RULE_FIELD}):({GLIDERDB_PERIOD}):"
    + rf" *+({GLIDERDB_NUMBER}) *+:" * 4
    + r"(?![-+?\d ]*+:)"
)
GLIDERDB_HEADING = r"(?i:name):(?:[^:\n\d]++:){8}[^:\n\d$]++(?=\n)"
GLIDERDB_MARKUP = r"\[(?i:code|pre|tt|icode)\b|`|<(?i:code|pre|textarea|html|p|div|br)\b"
_NO_MARKUP = rf"(?!>|[-*+] |\d++[.)] |(?:[^\n!]|!(?! #)){{0,500}}?(?:{GLIDERDB_MARKUP})[^\n!]*?:)"
# The first lookahead rejects a line with fewer than nine colons.
_GLIDERDB_ROW = rf"(?=(?:[^:\n]{{0,999}}+:){{9}}){_NO_MARKUP}" + any_of(
    GLIDERDB_FIELDS + r" *+(?:[\d.a-zA-X]*+[$!]|[\d.boA-X]{99})", GLIDERDB_HEADING
)
# It has several fields, or a rule in its third field, or cells after a field.
_MALFORMED_GLIDERDB_ROW = r"(?:[^:\n]{0,999}+:)" + any_of(
    r"(?:[^:\n]{0,999}+:){4}", r"[^:\n]{0,999}+:[BR]?[\d/]++[/,S]", r"[^\s$]{0,99}+\$"
)
# The segmenter skips a title, but malformed first rows must be reported.
_FIRST_GLIDERDB_ROW = (
    rf"(?:(?={_MALFORMED_GLIDERDB_ROW}){_NO_MARKUP}.*+\s++){{0,3}}?{_GLIDERDB_ROW}"
)
# Requires nine colons in one of four lines, since a log's timestamps also match as fields.
_NEARBY_FIELDS = r"(?:.*+\s++){0,3}?(?:[^:\n]*+:){9}"


def _score_gliderdb(sample: Sample) -> Confidence:
    has_fields = b":" in sample.first_row and any(row.count(b":") > 8 for row in sample.rows[:4])
    if has_fields and compile_regex(_FIRST_GLIDERDB_ROW).match(sample.data, sample.row_offset):
        return CERTAIN
    is_near_match = sample.first_row.count(b":") > 6 and b"$" in sample.first_row
    return MALFORMED if is_near_match or sample.extension == ".gliderdb" else NONE


GLIDERDB = Signature(
    _score_gliderdb,
    row_prefix=f"(?={_MALFORMED_GLIDERDB_ROW})(?={_NEARBY_FIELDS}){_FIRST_GLIDERDB_ROW}",
    extent=".*+" + repeat_rows(f"{_MALFORMED_GLIDERDB_ROW}.*+"),
)

JSON_RLE_KEY = r'"(?i:rle)"\s*+:'
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_SCALAR = any_of(_STRING, r"-?\d[-+.\deE]*+", "true|false|null")
_OBJECT_START = rf"\{{\s*+{_STRING}\s*+:"
_JSON_START = any_of(
    _OBJECT_START,
    rf"\[[\s\[]*+(?:(?:{_SCALAR}|\{{\s*+\}})[\s\]]*+,[\s\[]*+){{0,99}}{_OBJECT_START}",
    rf"\[[\s\[]*+{_STRING}\s*+[,\]]",
    r"(?:\{\s*+\}|\[\s*+\])\s*+(?:\Z|\{)",
)
_JSON_ROW = any_of(
    r'[\[\]},][\[\]{},\s]*?(?=["\n])',
    r'\{\s*+["}]',
    rf"{_STRING}\s*+[:,\]}}]",
    rf"{_SCALAR},?{AT_LINE_END}",
)
_MAX_KEY_DISTANCE = 2**15


def is_json(sample: Sample) -> bool:
    """Such text is never searched for patterns in other formats."""
    data, offset = sample.data, sample.row_offset
    return data.startswith((b"{", b"["), offset) and bool(
        compile_regex(_JSON_START).match(data, offset)
    )


def _score_json(sample: Sample) -> Confidence:
    if not is_json(sample):
        return NONE
    data, start = sample.data, sample.row_offset
    # A search for the usual spelling is faster, so it has a longer range.
    start = max(start, data.find(b'"rle":', start, start + _MAX_KEY_DISTANCE))
    return CERTAIN if compile_regex(JSON_RLE_KEY).search(data, start, start + 2**10) else MALFORMED


JSON = Signature(
    _score_json,
    row_prefix=rf"(?:\[\s*+)?{_OBJECT_START}",
    extent=rf".*+(?:\s*+{_JSON_ROW}.*+)*+",
    inline_prefix=_OBJECT_START,
    inline_extent=rf'\{{(?:{_STRING}|[^{{}}"]++){{1,999}}+\}}',
)
