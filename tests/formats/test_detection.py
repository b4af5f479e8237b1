import pytest
from support import GLIDER_RLE

from lifecodec import Limits, ParseError
from lifecodec.detection.detect import load_signatures
from lifecodec.detection.signature import Signature
from lifecodec.errors import UnknownFormatError
from lifecodec.formats.registry import FORMATS
from lifecodec.reader.driver import read_records
from lifecodec.text.line_buffer import make_buffer


def detect_format(text, extension=""):
    return next(read_records(make_buffer(text), Limits(), extension=extension)).format


def test_every_format_has_signature():
    signatures = load_signatures()
    assert all(isinstance(signatures[spec.detector.format], Signature) for spec in FORMATS.values())


@pytest.mark.parametrize("extension", ["", ".rle", ".lif", ".l", ".mc", ".cells", ".txt"])
@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("[M2]\n*$\n", "mc"),
        ("#C sent by Ann\n[M2] (golly 4.3)\n*$\n", "mc"),
        ("#MCell 4.00\n#L A\n", "mcl"),
        ("#D first\n#life 1.05\n*\n", "life105"),
        ("#Life 1.06\n", "life106"),
        ("#Life 1.05\nx = 1, y = 1\no!\n", "rle"),
        ("#P 1 1\nx = 1, y = 1\no!\n", "rle"),
        ("#P 1 1\nO.\nO.\n", "xlife"),
        ("#A\n1 1\n", "xlife"),
        ("! a\n1k28h@!\n2.3O\n", "dblife"),
        ("2o$2o!\n", "rle"),
        ("3.\n2-2.\n", "sof"),
        ("xs4_33.\n", "apgcode"),
        ("xq4_153 Glider\n", "apgcode"),
        ("<https://example.org/object?apgcode=xq4_153>\n", "apgcode"),
        ("apgcode,occurrences\nxs4_33,12\n", "apgcode"),
    ],
)
def test_content_takes_precedence_over_extension(text, format, extension):
    assert detect_format(text, extension) == format


def test_extension_resolves_ambiguous_content():
    assert detect_format("OO.\n", ".sof") == "sof"
    assert detect_format("OO.\n", ".cells") == "cells"
    assert detect_format("xs4_33.\n", ".sof") == "sof"
    assert detect_format("!\n2.O\n") == "dblife"
    with pytest.raises(ParseError, match="unexpected character '2'"):
        detect_format("!\n2.O\n", ".cells")


@pytest.mark.parametrize(
    "text",
    ["# Notes\n\nSee the wiki.\n", "1,2\n3,4\n", "@RULE Wire\n@TABLE\n", "-- a script\nlocal g\n"],
)
def test_unrelated_text_raises_unknown_format_error(text):
    with pytest.raises(UnknownFormatError):
        detect_format(text)


@pytest.mark.parametrize(
    ("text", "extension", "name"),
    [
        (",,.oo...\n,,o..o..\n,,.oo.,,\n", "", "program dr"),
        ("Full cycle, period 2\n,,,,,,\n,..1.,\n..oo..\n.o..o.\n..oo..\n", ".txt", "program dr"),
        ("..oo..\n.o..o.\n,.oo.,\n", "", "program dr"),
        ("**!**!\n", "", "gencols"),
        (".*!..*!***!!!....**!....**! 12 4 5\n" * 3, ".col", "gencols"),
        ("# JavaLifeSearch status file\n\n[Properties]\n\ncolumns=4\n", ".txt", "JavaLifeSearch"),
        ("[Properties]\ncolumns=4\n", ".jdf", "JavaLifeSearch"),
        (f"@RULE Wire\n\nTry:\n{GLIDER_RLE}\n@TABLE\nn_states:4\n", ".rule", "Golly rule file"),
        ("# A table\nn_states:4\nneighborhood:Moore\n", ".table", "Golly rule file"),
    ],
)
def test_unsupported_format_is_named(text, extension, name):
    with pytest.raises(UnknownFormatError, match=name):
        detect_format(text, extension)


def test_pattern_beside_unsupported_format_is_read():
    assert detect_format(f"From dr:\n,,.oo...\n,,o..o..\n\n[code]{GLIDER_RLE}[/code]") == "rle"
