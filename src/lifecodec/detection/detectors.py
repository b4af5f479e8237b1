"""The detectable formats in priority order, with their extensions. Signatures load on demand."""

__lazy_modules__ = ["lifecodec.detection"]

from collections.abc import Callable
from typing import NamedTuple

from lifecodec.detection import grids, lists, magic_lines, rle, sof, strings
from lifecodec.detection.signature import Signature


class Detector(NamedTuple):
    format: str
    """`sof`, `nyb`, `apgcode` and `json` also stand for their variants."""
    load_signature: Callable[[], Signature]
    extensions: tuple[str, ...]
    binary_extensions: tuple[str, ...] = ()
    """Those of a text format's binary variant."""
    shares_extensions: bool = False
    """Most files with its extensions are not patterns."""


DETECTORS = (
    RLE := Detector("rle", lambda: rle.RLE, (".rle",)),
    SOF := Detector("sof", lambda: sof.SOF, (".sof",)),
    NYB := Detector("nyb", lambda: strings.NYB, (".nyb",), (".nybb",)),
    PACK := Detector("pack", lambda: strings.PACK, (".lpk",)),
    PACK_TEXT := Detector("pack-text", lambda: strings.PACK_TEXT, (".lpt",)),
    CELLS := Detector("cells", lambda: grids.CELLS, (".cells",)),
    LIFE105 := Detector("life105", lambda: grids.LIFE105, (".lif", ".life")),
    LIFE106 := Detector("life106", lambda: grids.LIFE106, LIFE105.extensions),
    MACROCELL := Detector("mc", lambda: magic_lines.MACROCELL, (".mc",)),
    APGCODE := Detector("apgcode", lambda: strings.APGCODE, (".apg",)),
    SSS := Detector("sss", lambda: lists.SSS, (".sss",)),
    GLIDERDB := Detector("gliderdb", lambda: lists.GLIDERDB, (".db.txt", ".gliderdb")),
    JSON := Detector(
        "json", lambda: lists.JSON, (".json", ".jsonl", ".ndjson"), shares_extensions=True
    ),
    LEXICON := Detector("lexicon", lambda: lists.LEXICON, (".lexicon",)),
    MCELL := Detector("mcl", lambda: magic_lines.MCELL, (".mcl",)),
    DBLIFE := Detector("dblife", lambda: grids.DBLIFE, (".l",)),
    XLIFE := Detector("xlife", lambda: grids.XLIFE, (".xli",)),
    IMAGE := Detector(
        "image", lambda: magic_lines.IMAGE, (".png", ".bmp", ".gif"), shares_extensions=True
    ),
)
PATTERN_EXTENSIONS = frozenset(
    extension
    for detector in DETECTORS
    if not detector.shares_extensions
    for extension in detector.extensions + detector.binary_extensions
)
