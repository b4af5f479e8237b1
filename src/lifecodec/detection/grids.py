"""Signatures of character grids and coordinate lists: plaintext, dblife, Life 1.0x and Xlife."""

from lifecodec.detection import CERTAIN, LIKELY, MALFORMED, NONE, POSSIBLE, Confidence, sof
from lifecodec.detection.signature import Sample, Signature, is_truncated_row
from lifecodec.text.regex import AT_LINE_END, NEXT_LINE, any_of, compile_regex

# The dead and live characters of a grid.
_ALPHABETS = ("[.Oo*]+", "[.xX]+", "[-xX]+", "[-Oo*]+")
_FIELD_LINE = "!(?:Name|Author|Rule|Position|Generation):"
# The first line of LifeWiki's and dblife's files, which separates concatenated files.
PLAINTEXT_FILE_START = r'[ \t]*!\s*(?:Name:|\S+\.cells\s|"\w+" \(cells )'


def _score_cells(sample: Sample) -> Confidence:
    if not sample.rows:
        return _score_empty_cells(sample)
    rows = max(map(sample.match_leading_rows, _ALPHABETS), key=len)
    cells = b"".join(rows)
    if len(rows) == 1 and compile_regex(sof.ROW).fullmatch(cells):
        return POSSIBLE if cells.startswith((b"O", b"o")) else MALFORMED
    if cells.strip(b"-") and sample.comments.startswith(b"!"):
        return LIKELY
    # The sample of a wide grid, or of one with a blank margin, has few live cells.
    is_large = rows and (is_truncated_row(rows[-1]) or (len(rows) > 8 and len(rows[0]) > 1))
    if is_large and b"-" not in cells:
        return LIKELY
    if not cells.strip(b".-"):
        is_near_match = compile_regex("[.Oo*#]{2,}|[.Oo* ]{2,}[Oo]").fullmatch(sample.first_row)
        is_expected = sample.extension == ".cells" or sample.comments.startswith(b"!Name:")
        return MALFORMED if is_near_match or is_expected else NONE
    widths = set(map(len, rows))
    if compile_regex("[-xX]").search(cells):  # also used in rules, sign-offs and test output
        has_mixed_row = any(row.strip(b"-.") and row.strip(b"xXOo*") for row in rows)
        is_distinctive = len(widths) == 1 and has_mixed_row
    else:  # also used as bullets
        is_distinctive = b"." in cells or b"O" in cells
    return LIKELY if is_distinctive and len(rows) > 1 and max(widths) > 1 else POSSIBLE


def _score_empty_cells(sample: Sample) -> Confidence:
    """The empty pattern has only comments, but so has a file whose first byte became `!`."""
    if sample.extension == ".cells" and sample.comments:
        return POSSIBLE if sample.comments.startswith(b"!") else MALFORMED
    has_field = compile_regex(_FIELD_LINE).match(sample.comments)
    return POSSIBLE if has_field and sample.extension in ("", ".txt") else NONE


_CELL_ROW = any_of("[.Oo*]++", "[.xX]++", r"(?=-*+[^-\s])[-xXOo*]++") + AT_LINE_END
_DEAD_ROW = rf"\.++{AT_LINE_END}"
# A malformed row has a dot or two live cells, and no word.
_MALFORMED_ROW = r"(?=\S*?\.|[O*]{2})(?=[.Oo*]|\S[.O*])(?!.*?[a-z]{2}|\*+ |\d+\. ).*+"
# Only dashes, or cells followed by text, are a row only between other rows.
_INNER_ROW = rf"(?:-++|[.O*]++ .*+)(?={NEXT_LINE}{_CELL_ROW})"
_ROW_AFTER_GAP = rf"\s*+(?!\*\*\*\s)(?=[-.\s]{{0,9999}}+[Oo*xX]){_CELL_ROW}"

CELLS = Signature(
    _score_cells,
    fast_path_prefix=r"(?:!.*+\n)*+(?:(?:[.O]{1,200}+\r?\n){2}|[.O]{200}|[.O]*O\r?\n\Z)",
    row_prefix=rf"(?=[-.Oo*xX]++{AT_LINE_END})(?:[-.]++\s++){{0,16}}+[-.]*+[Oo*xX]",
    extent=rf".*+(?:{NEXT_LINE}{any_of(_DEAD_ROW, _INNER_ROW, _MALFORMED_ROW, _ROW_AFTER_GAP)})*+",
    inline_prefix=rf"(?<!\*)(?=\.*+[Oo*])[.Oo*]{{2,}}+{NEXT_LINE}[.Oo*]++{AT_LINE_END}",
)

_CURSOR_MOVE = r"(?:\d*+[hjkl])*+@!?"
_COUNTED_ROW = r"(?:(?:[1-9]\d*+)?+[.Oo*])++"


def _score_dblife(sample: Sample) -> Confidence:
    if compile_regex(_CURSOR_MOVE).fullmatch(sample.first_row):
        return CERTAIN if len(sample.first_row) > 1 or sample.comments else MALFORMED
    rows = sample.match_leading_rows(_COUNTED_ROW)
    cells = b"".join(rows)
    if sample.extension == ".l" and compile_regex("[Oo*]").search(cells):
        return LIKELY
    # Counts and `o` alone are RLE, and a count in a `.cells` file is an error.
    has_counts = compile_regex(r"\d").search(cells) and compile_regex("[O*]").search(cells)
    if not has_counts or sample.extension == ".cells" or rows == sample.match_leading_rows(sof.ROW):
        return NONE
    if sample.comments.startswith(b"!"):
        return CERTAIN
    return LIKELY if len(rows) > 1 and compile_regex("[O*]").search(rows[0]) else NONE


DBLIFE = Signature(
    _score_dblife,
    row_prefix=any_of(_CURSOR_MOVE, rf"(?=[\d.]*+[Oo*]){_COUNTED_ROW}") + AT_LINE_END,
    extent=rf".*+(?:{NEXT_LINE}\s*+{_COUNTED_ROW}{AT_LINE_END})*+",
)

_COORDINATES = r"[-+]?\d++[ \t]++[-+]?\d++"
_XLIFE_ROW = any_of("[.Oo*]++", r"[-+]?\d++[ \t,]++[-+]?\d++")
_ORIGIN_LINE = r"#(?:[Pp][-+\d \t,]*+|[AR](?:[ \t]++[-+]?\d++)*+)"
_VALID_LINE = any_of(_ORIGIN_LINE, _XLIFE_ROW) + AT_LINE_END
_MALFORMED_LINE = any_of(_MALFORMED_ROW, rf"-?\d++{AT_LINE_END}")
_XLIFE_EXTENT = rf"(?:\s*+{_VALID_LINE}|{NEXT_LINE}{_MALFORMED_LINE})*+"


def _score_version_line(sample: Sample, version: str) -> Confidence:
    has_version = compile_regex(rf"(?im)^[ \t]*#[ \t]*Life[ \t]*{version}").search(sample.comments)
    return CERTAIN if has_version else NONE


def _score_xlife(sample: Sample) -> Confidence:
    has_origin = compile_regex(rf"(?m)^[ \t]*{_ORIGIN_LINE}{AT_LINE_END}").search(sample.comments)
    if has_origin and compile_regex(_XLIFE_ROW).fullmatch(sample.first_row):
        return CERTAIN
    pairs = sample.match_leading_rows(_COORDINATES)
    is_expected = sample.extension in (".lif", ".life")
    if pairs and (is_expected or compile_regex("#[CDNOR] ").match(sample.comments)):
        return LIKELY
    return POSSIBLE if len(pairs) == len(sample.rows) > 1 else MALFORMED if pairs else NONE


LIFE105 = Signature(
    lambda sample: _score_version_line(sample, r"1\.0(?!6)"),
    fast_path_prefix=r"#Life 1\.05\s(?:\s*+#.*+)*+\s*+[.*]",
    extent=_XLIFE_EXTENT,
)
LIFE106 = Signature(
    lambda sample: _score_version_line(sample, r"1\.06"),
    fast_path_prefix=r"#Life 1\.06\s++-?\d++ ",
    extent=_XLIFE_EXTENT,
)
XLIFE = Signature(_score_xlife, extent=_XLIFE_EXTENT)
