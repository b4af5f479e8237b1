"""Fuzz target: for any input, a parser either yields patterns or raises `lifecodec.Error`.

    python tests/fuzz.py FORMAT SECONDS

runs atheris on one parser, or on detection and segmentation if FORMAT is `any`. Use an uncompiled
checkout, where every index is bounds-checked and atheris can measure branch coverage.
lifecodec is imported inside the functions, so that `main` can instrument the import.
"""

import io
import sys
import tempfile
from itertools import chain, product
from pathlib import Path

THIRD_PARTY_SEEDS = {
    "rle": [
        b"#CXRLE Pos=-1,2 Gen=4\n#N a\nx = 4, y = 4, rule = B3/S23:T8,8\n$b2o!\n@RULE r\n",
        b"> [code]x=3,y=1,rule=/2/49\r\n> XpA2.x![/code]\r\n#P 1 2\nx = 1, y = 1\no",
    ],
    "sof": [b"! list\n3+43. (a) !Rule: b36s23\\n\\\\b\n~0~02-.\n"],
    "nyb": [b"x0y0rb3s23/bd4e214$$o3d2d3a217f13c3! (a)\nx3y3/sSw\nRGyE=\n"],
    "mcl": [
        b"#MCell 4.00\n#GAME Generations\n#RULE 345/2/4\n#BOARD 9x9\n#WRAP 1\n#D a\nb\n"
        b"#L 2.aA$\n#L 3B"
    ],
    "dblife": [b"! a\n1k28h@!\n2.3O\n\n.O\n"],
    "life105": [b"#N a\n#P 1 -2\n.*\n**\n", b"#R\n0 1\n-2 3\n"],
    "sss": [b"# a\n5, R2,C2,S,B3,6, 1, 1, 4, xbo$2bo$3o!, a, b\\nc\n9, /2/3, 1, 0, 2, https://a\n"],
    "lexicon": [
        b":block: (p1) A {still life}.\n\t**\n\t**\n  more\n\t.*\n\n:other: See.\n",
        b"<title>Life Lexicon</title>\n<p><a name=a>:</a><b>b</b> c<pre>lexpatt:\nOO$\n</pre>\n",
    ],
    "apgcode": [
        b'"xs4_33","12"\nb36s23/xq4_153 ship\nhttps://example.org/object/xp2_7/b3s23\n',
        b"@ROOT k\n@RULE b2s\n\n@CENSUS TABLE\nxq1_69 9\nov_p2 1\n\n@SAMPLE_SOUPIDS\nxq1_69 1 4\n",
        b"# Rule: B2/S\n2 xp2_7 3 blinker\nxs4_33;xs6_696;0;3,-4\n",
        b"rank,apgcode,count,name\n1,xs4_33,5,Block\n2,b2s/zz_A,1,\n",
    ],
    "gliderdb": [
        b"# a\nA:B, 2020:/2/3:2/23/3:4/2:0:-1:2:2:BA$BA!\n"
        b"a:b::R2,C0,S,B3:T9,9:R2,C0,S,B3:T9,9:1:0:0:1:1:o! #Position%3A 1,2\n"
    ],
    "jsonl": [
        b'[\n {"rle": "#N a\\nx = 1, y = 1\\no!", "a": [{"b": 1.5}], "comments": "c"},\n 3\n]\n',
        b'{"rle":"A!","rule_definition":"@RULE r\\n@TABLE","position":[1,2],"generation":null}\n{}',
    ],
    "mc": [b"[M2] (golly 4.0)\n#R B3/S23\n#C a[M2] (golly 4.0)\n#R B3/S23\n*$\n4 0 0 0 1\n"],
}

_GLIDER = b"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!"
MIXED_TEXT_SEEDS = [
    b"One:[code]%s[/code]\nTwo:[code]!Name: a\nOO\nOO[/code] and lp1zBZS." % _GLIDER,
    b"1. %s\n2. 2o$2o!\n\nCode: Select all\n2-2. (Block)\n* xq4_153\n" % _GLIDER,
    b"See `3o!`:\n> ```text\n> #Life 1.06\n> 0 1\n> ```\n~~~\n[M2]\n*$\n4 0 0 0 1\n~~~\n",
    b"<html><p>a &amp; b<code>#N a<br>x = 1, y = 1<br>\no!</code><textarea>.O\nOO</textarea>",
    b"x = 1, y = 1, rule = r\nA!\n@RULE r\n%s\n@TABLE\nn_states:2\n\n.O\nOO\n" % _GLIDER,
    b"a = [[\n2o$o!]]\nx3y3rb3s23/sRshww is <pre>#MCell 4\n#L A$A</pre>\n",
]


def list_parser_formats():
    """Return one format name per parser."""
    from lifecodec.formats.registry import FORMATS

    return list({spec.load_parser: name for name, spec in reversed(FORMATS.items())}.values())


def build_seeds(format):
    """Return valid inputs for the parser of `format`, or for all parsers if it is None."""
    import lifecodec
    from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS

    if format is None:
        return list(chain(MIXED_TEXT_SEEDS, *map(build_seeds, list_parser_formats())))
    cells = [(i * i % 23, i * 5 % 11) for i in range(40)]
    patterns = [
        lifecodec.loads("#N Glider\n#O Guy\n#C \u00e9\nx = 3, y = 3\nbo$2bo$3o!"),
        lifecodec.Pattern.from_cells([*cells, (200, 90)], "B36/S23", position=(-9, 4)),
        lifecodec.Pattern.from_cells([(x, y, 1 + x * y) for x, y in cells], "/2/256"),
    ]
    seeds = build_image_seeds() if format == "image" else list(THIRD_PARTY_SEEDS.get(format, []))
    for name in WRITABLE_FORMATS:
        for pattern in patterns if FORMATS[name].load_parser == FORMATS[format].load_parser else []:
            try:
                data = lifecodec.dumps(pattern, name)
            except lifecodec.Error:
                continue
            seeds.append(data.encode() if isinstance(data, str) else data)
    return seeds


def build_image_seeds():
    from PIL import Image

    seeds = []
    for image_type, mode in product(("PNG", "BMP", "GIF"), ("1", "P", "RGBA")):
        image = Image.frombytes("L", (3, 2), b"\0\xff\0\xff\0\x80").convert(mode)
        image.save(file := io.BytesIO(), image_type)
        seeds.append(file.getvalue())
    return seeds


def check_round_trip(data, format):
    """Assert that every pattern parsed from `data` survives an RLE round trip."""
    import lifecodec

    limits = lifecodec.Limits(runs=2000, output=10**5, unpacked=10**5)
    errors = []
    on_error = errors.append if len(data) % 2 else None  # also cover error recovery
    try:
        for pattern in lifecodec.read_all(
            io.BytesIO(data), format, limits=limits, on_error=on_error
        ):
            text = lifecodec.dumps(pattern, "rle", limits=limits)
            try:
                reloaded = lifecodec.loads(text)
            except lifecodec.Error as error:
                raise AssertionError(text) from error
            assert reloaded == pattern
    except lifecodec.Error as error:
        errors.append(error)
    assert all(error.cause for error in errors)


def main(format, duration):
    import atheris

    sys.path.insert(0, str(Path(__file__).parent.parent / "src"))
    format = None if format == "any" else format
    with atheris.instrument_imports(include=["lifecodec"]):
        seeds = build_seeds(format)
        for seed in seeds:
            check_round_trip(seed, format)
    with tempfile.TemporaryDirectory() as directory:
        for index, seed in enumerate(seeds):
            Path(directory, str(index)).write_bytes(seed)
        options = [f"-max_total_time={duration}", "-max_len=600", "-timeout=30", "-verbosity=0"]
        arguments = [sys.argv[0], *sys.argv[3:], directory, *options]
        atheris.Setup(arguments, lambda data: check_round_trip(data, format))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:3])
