"""Files that are related to patterns but are not read, so that an error can name their format."""

from lifecodec.detection.signature import Sample
from lifecodec.text.regex import AT_LINE_END, compile_regex

_SEARCH_SIZE = 2**12
# Commas are unspecified cells, and digits are cells that differ from the background.
DRIFTER_ROW = rf"(?=[,.o01?]*?(?:,[,.o]|[.o],))(?=[,01?]*+[.o])[,.o01?]{{4,}}+{AT_LINE_END}"
_JAVA_LIFE_SEARCH = (
    "this is a search state of JavaLifeSearch (.jdf), which is not supported; "
    "save its solution as RLE"
)
# Each expression matches at the start of a line.
_DESCRIPTIONS = {
    r"@RULE\b|n_states:|num_states=": (
        "this is a Golly rule file, which defines a rule and has no cells; "
        "read the directory that contains it and its patterns"
    ),
    r"#[ \t]*+JavaLifeSearch|cells\{\d++,\d++\}=": _JAVA_LIFE_SEARCH,
    DRIFTER_ROW: (
        "this is a grid of the drifter search program dr, which is not supported; "
        "to read it as plaintext, replace each cell with '.' or 'o'"
    ),
    r"(?=[.!]*+\*)[.*]*+![.*!]*+(?<=[.*!]{3})(?=\s)": (
        "this is a collision list of gencols, which is not supported; "
        "to read one as plaintext, replace each '!' with a line break"
    ),
}


def describe_unsupported_format(sample: Sample) -> tuple[str, int] | None:
    """Return a message that names the format, and the offset of the line that identifies it."""
    for regex, description in _DESCRIPTIONS.items():
        if (offset := find_line(sample, regex)) is not None:
            return description, offset
    return (_JAVA_LIFE_SEARCH, sample.start) if sample.extension == ".jdf" else None


def find_line(sample: Sample, regex: str) -> int | None:
    line_regex = compile_regex(rf"(?m)^[ \t]*+({regex})")
    match = line_regex.search(sample.data, sample.start, sample.row_offset + _SEARCH_SIZE)
    return match.start(1) if match else None
