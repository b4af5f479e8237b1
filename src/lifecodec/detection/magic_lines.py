"""Signatures of the formats that start with a magic line or number: macrocell, MCell, images."""

from lifecodec.detection import CERTAIN, NONE
from lifecodec.detection.signature import Signature, repeat_rows
from lifecodec.text.regex import any_of, compile_regex


def _make_signature(magic_regex: str, extent: str) -> Signature:
    return Signature(
        lambda sample: CERTAIN if compile_regex(magic_regex).match(sample.first_row) else NONE,
        fast_path_prefix=magic_regex,
        row_prefix=magic_regex,
        extent=f".*+{extent}",
    )


_LEAF, _NODE = r"[.*$]*?\$.*+", r"\d++(?: ++\d++)++.*+"
# The empty pattern has only comments. Its final line end shows that it is not truncated.
_NO_NODES = rf"(?:\n[ \t]*+#.*+)*+\n(?!\s*+{any_of(_LEAF, _NODE, '#')})"
_NODES = repeat_rows(any_of(_LEAF, _NODE)) + r"(?:\s*+#FRAME.*+)*+"

# Followed by a full stop, `[M2]` is SOF.
MACROCELL_MAGIC = r"\[M2\](?!\S*\.)"
MACROCELL = _make_signature(MACROCELL_MAGIC, any_of(_NO_NODES, _NODES))

MCELL_MAGIC = r"(?i:#MCell)\b"
# A `#D` comment may wrap onto lines with no keyword.
_MCELL_LINE = any_of(r"#D.*+(?:\s*+[^#].*+){0,20}+", r"#(?!L |MCell).*+")
MCELL = _make_signature(MCELL_MAGIC, rf"(?:(?:\s*+{_MCELL_LINE})*+\s*+#L .*+)*+")

# Text may start with the letters of GIF and BMP, but has no control bytes after them.
_IMAGE_SIGNATURES = {
    "PNG": r"\x89PNG",
    "GIF": r"(?s)GIF8[79]a.{0,20}?[\0-\x08]",
    "BMP": r"(?s)BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
}


def get_image_type(head: bytes) -> str | None:
    """Return Pillow's name for the image format that `head` starts, if any."""
    if head.startswith((b"\x89", b"GIF", b"BM")):
        for image_type, regex in _IMAGE_SIGNATURES.items():
            if compile_regex(regex).match(head):
                return image_type
    return None


IMAGE = Signature(score_binary=lambda head, _: CERTAIN if get_image_type(head) else NONE)
