"""The table of formats. Each parser and serializer is imported on first use."""

__lazy_modules__ = [
    "lifecodec.formats",
    "lifecodec.formats.apgcode",
    "lifecodec.formats.cells",
    "lifecodec.formats.gliderdb",
    "lifecodec.formats.json",
    "lifecodec.formats.macrocell",
    "lifecodec.formats.nyb",
    "lifecodec.formats.pack",
    "lifecodec.formats.rle",
]

from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple, Protocol

from lifecodec.detection import detectors
from lifecodec.errors import Error
from lifecodec.formats import census, image, lexicon, life105, life106, mcell, sof, sss, xlife
from lifecodec.formats.apgcode import parser as apgcode_parser
from lifecodec.formats.apgcode import serializer as apgcode_serializer
from lifecodec.formats.cells import parser as cells_parser
from lifecodec.formats.cells import serializer as cells_serializer
from lifecodec.formats.gliderdb import parser as gliderdb_parser
from lifecodec.formats.gliderdb import serializer as gliderdb_serializer
from lifecodec.formats.json import parser as json_parser
from lifecodec.formats.json import serializer as json_serializer
from lifecodec.formats.macrocell import parser as macrocell_parser
from lifecodec.formats.macrocell import serializer as macrocell_serializer
from lifecodec.formats.nyb import parser as nyb_parser
from lifecodec.formats.nyb import serializer as nyb_serializer
from lifecodec.formats.pack import container as pack_container
from lifecodec.formats.pack import parser as pack_parser
from lifecodec.formats.pack import text as pack_text
from lifecodec.formats.protocol import Parser
from lifecodec.formats.rle import parser as rle_parser
from lifecodec.formats.rle import serializer as rle_serializer
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern

# These type both the table and the result of `dumps`, so mypy rejects a row that they lack.
type BinaryFormatName = Literal["nyb-bin", "pack"]
type TextFormatName = Literal[
    "rle", "sof", "sof-short", "nyb", "nyb-hex", "pack-text", "cells", "life105", "life106", "mc",
    "apgcode", "census", "sss", "gliderdb", "jsonl", "json", "lexicon", "mcl", "dblife", "xlife",
    "image",
]  # fmt: skip
type Serializer = Callable[[Pattern, Limits], bytes]


class StatefulSerializer(Protocol):
    """Serializes a whole collection. Both methods return the bytes that are complete so far."""

    def add(self, pattern: Pattern, origin: tuple[str, str] | None = None) -> bytes: ...

    def finish(self) -> bytes: ...


class Format(NamedTuple):
    name: BinaryFormatName | TextFormatName
    detector: detectors.Detector
    load_parser: Callable[[], Parser]
    load_serializer: Callable[[], Serializer] | None = None
    create_serializer: Callable[[Limits], StatefulSerializer] | None = None
    is_collection: bool = False
    is_single_line: bool = False
    """Each pattern is one line, which the serializer returns with no line end."""
    is_binary: bool = False
    is_multi_state: bool = False
    is_bare: bool = False
    """Other programs expect no metadata in it, so selecting it implies `bare`."""
    is_periodic_only: bool = False
    """It stores periodic objects, and may select their phase and orientation."""
    stores_files: bool = False
    """Its serializer stores each pattern's `origin`: the path and format of its file."""
    strip_stored_metadata: Callable[[Pattern], Pattern] | None = None
    """Removes the metadata that a bare format does store."""

    @property
    def extensions(self) -> tuple[str, ...]:
        return (self.is_binary and self.detector.binary_extensions) or self.detector.extensions

    @property
    def is_writable(self) -> bool:
        return bool(self.load_serializer or self.create_serializer)

    @property
    def is_stateful(self) -> bool:
        return self.create_serializer is not None

    def shares_parser_with(self, other: Format) -> bool:
        return self.load_parser is other.load_parser


_make_line_format = partial(Format, is_collection=True, is_single_line=True)
_SOF = _make_line_format("sof", detectors.SOF, lambda: sof.parse, lambda: sof.serialize)
_NYB = _make_line_format(
    "nyb", detectors.NYB, lambda: nyb_parser.parse, lambda: nyb_serializer.serialize_base64
)
_APGCODE = _make_line_format(
    "apgcode",
    detectors.APGCODE,
    lambda: apgcode_parser.parse,
    lambda: apgcode_serializer.serialize,
    is_bare=True,
    is_periodic_only=True,
)
_JSON = Format(
    "json",
    detectors.JSON,
    lambda: json_parser.parse,
    create_serializer=lambda limits: json_serializer.ArraySerializer(limits),
    is_collection=True,
    is_multi_state=True,
)
_XLIFE = Format("xlife", detectors.XLIFE, lambda: xlife.parse)

# An extension selects the first row that has it.
_FORMAT_TABLE = (
    Format(
        "rle",
        detectors.RLE,
        lambda: rle_parser.parse,
        lambda: rle_serializer.serialize,
        is_collection=True,
        is_multi_state=True,
    ),
    _SOF,
    _SOF._replace(name="sof-short", load_serializer=lambda: sof.serialize_short),
    _NYB,
    _NYB._replace(name="nyb-hex", load_serializer=lambda: nyb_serializer.serialize_hex),
    Format(
        "nyb-bin",
        detectors.NYB,
        _NYB.load_parser,
        lambda: nyb_serializer.serialize_binary,
        is_binary=True,
    ),
    Format(
        "pack",
        detectors.PACK,
        lambda: pack_parser.parse_binary,
        create_serializer=lambda limits: pack_container.Packer(limits),
        is_collection=True,
        is_binary=True,
        is_multi_state=True,
        stores_files=True,
    ),
    _make_line_format(
        "pack-text",
        detectors.PACK_TEXT,
        lambda: pack_parser.parse_text,
        lambda: pack_text.serialize,
        is_multi_state=True,
    ),
    Format(
        "cells", detectors.CELLS, lambda: cells_parser.parse, lambda: cells_serializer.serialize
    ),
    Format("life105", detectors.LIFE105, _XLIFE.load_parser, lambda: life105.serialize),
    Format(
        "life106",
        detectors.LIFE106,
        _XLIFE.load_parser,
        lambda: life106.serialize,
        is_bare=True,
    ),
    Format(
        "mc",
        detectors.MACROCELL,
        lambda: macrocell_parser.parse,
        lambda: macrocell_serializer.serialize,
        is_multi_state=True,
    ),
    _APGCODE,
    _APGCODE._replace(
        name="census",
        load_serializer=None,
        create_serializer=lambda limits: census.Census(limits),
        is_single_line=False,
        strip_stored_metadata=lambda pattern: census.strip_stored_metadata(pattern),
    ),
    _make_line_format(
        "sss",
        detectors.SSS,
        lambda: sss.parse,
        lambda: sss.serialize,
        is_multi_state=True,
        is_periodic_only=True,
    ),
    _make_line_format(
        "gliderdb",
        detectors.GLIDERDB,
        lambda: gliderdb_parser.parse,
        lambda: gliderdb_serializer.serialize,
        is_multi_state=True,
        is_periodic_only=True,
    ),
    _make_line_format(
        "jsonl",
        detectors.JSON._replace(extensions=(".jsonl", ".ndjson")),
        _JSON.load_parser,
        lambda: json_serializer.serialize_object,
        is_multi_state=True,
    ),
    _JSON,
    Format("lexicon", detectors.LEXICON, lambda: lexicon.parse, is_collection=True),
    Format("mcl", detectors.MCELL, lambda: mcell.parse),
    Format("dblife", detectors.DBLIFE, lambda: cells_parser.parse_dblife),
    _XLIFE,
    Format("image", detectors.IMAGE, lambda: image.parse, is_binary=True),
)
FORMATS: dict[str, Format] = {format.name: format for format in _FORMAT_TABLE}
WRITABLE_FORMATS = [name for name, format in FORMATS.items() if format.is_writable]


def get_format(name: str) -> Format:
    if name not in FORMATS:
        raise Error(f"unknown format {name!r}; the formats are {', '.join(FORMATS)}")
    return FORMATS[name]


@cache
def find_format_by_extension(extension: str) -> Format | None:
    return next((format for format in _FORMAT_TABLE if extension in format.extensions), None)
