"""Shared test utilities: Hypothesis strategies, CLI and Golly runners, and corpus access."""

import csv
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import strategies as st

import lifecodec
from lifecodec import Pattern
from lifecodec.cli import main
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.shapes import runs

ROOT = Path(__file__).parent.parent
SOURCE_DIRECTORY = Path(lifecodec.__file__).parent.parent
COMPILED = not runs.__file__.endswith(".py")
# Public pattern collections are not part of the project. Tests use them where they are present.
DATA_DIRECTORY = Path(os.environ.get("LIFECODEC_DATA", ROOT.parent / "shared"))
CORPUS = DATA_DIRECTORY / "corpus"

NO_CORPUS = "the pattern corpus is absent"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=NO_CORPUS)
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, devices or links")
needs_bgolly = pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")

LOSSLESS_FORMATS = [
    name
    for name in WRITABLE_FORMATS
    if not FORMATS[name].is_bare and not FORMATS[name].is_periodic_only
]

GLIDER_RLE = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
BLOCK_RLE = "x = 2, y = 2, rule = B3/S23\n2o$2o!\n"
GUN_RLE = (
    "x = 36, y = 9, rule = B3/S23\n24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!\n"
)
GUN = lifecodec.loads(GUN_RLE)
OBJECTS = {pattern.name: pattern for pattern in lifecodec.read_all(ROOT / "examples/objects.sof")}
BLOCK = Pattern.from_cells([(0, 0), (1, 0), (0, 1), (1, 1)])
GLIDER = Pattern.from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])


def get_fields(pattern):
    """Return every field that a lossless conversion must preserve."""
    metadata = pattern.name, pattern.author, pattern.comments, pattern.generation
    return list(pattern.cells()), pattern.rule, pattern.rule_definition, *metadata


def read_text(text, name=None, **options):
    """Return all patterns in `text`, read as the content of a file called `name`."""
    file = io.BytesIO(text.encode() if isinstance(text, str) else text)
    file.name = name
    return list(lifecodec.read_all(file, **options))


def read_with_errors(text, **options):
    """Return the patterns in `text`, and each error's position and cause."""
    errors = []
    patterns = read_text(text, on_error=errors.append, **options)
    return patterns, [str(error).removeprefix("<input>, ") for error in errors]


def write_to_string(patterns, format):
    lifecodec.write(file := io.BytesIO(), patterns, format)
    return file.getvalue().decode()


def read_populations(text):
    return [pattern.population for pattern in read_text(text)]


def parse_picture(*rows, **options):
    cells = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell != "."]
    return Pattern.from_cells(cells, **options)


def move_to(pattern, x, y):
    return pattern.bare().replace(position=(x, y))


def merge_patterns(*parts):
    return Pattern.from_cells([cell for part in parts for cell in part.cells()], parts[0].rule)


def get_error_message(function, *arguments, **options):
    """Call `function`, assert that it raises `lifecodec.Error`, and return the message."""
    with pytest.raises(lifecodec.Error) as exception_info:
        function(*arguments, **options)
    return str(exception_info.value)


def run_cli(*arguments, input=None):
    """Run the CLI in this process. An unhandled exception fails the test."""
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


COMMAND = [sys.executable, "-m", "lifecodec"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(SOURCE_DIRECTORY)}


def spawn_cli(*arguments, **options):
    """Run the CLI in a subprocess."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": ENVIRONMENT} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], check=False, **options)


def run_interpreted(code, input=b""):
    """Run `code` against an uncompiled copy of the package, and return its standard output."""
    with tempfile.TemporaryDirectory() as directory:
        ignore = shutil.ignore_patterns("*.so", "*.pyd")
        shutil.copytree(SOURCE_DIRECTORY / "lifecodec", Path(directory, "lifecodec"), ignore=ignore)
        preamble = "from lifecodec.shapes import runs; assert runs.__file__.endswith('.py')\n"
        environment = os.environ | {"PYTHONPATH": directory}
        command = [sys.executable, "-c", preamble + code]
        return subprocess.check_output(command, input=input, env=environment, cwd=directory)


def run_bgolly(data, extension=".rle", *options, output_extension=".rle"):
    """Return bgolly's output file for the input `data`. The default generation count is 0."""
    with tempfile.TemporaryDirectory() as directory:
        input_path = Path(directory, "in" + extension)
        output_path = Path(directory, "out" + output_extension)
        input_path.write_bytes(data.encode() if isinstance(data, str) else data)
        command = ["bgolly", "-q", "-q", "-m", "0", *map(str, options)]
        subprocess.run([*command, "-o", output_path, input_path], capture_output=True, check=True)
        return output_path.read_bytes()


def compute_digest(pattern):
    """Return the checksum of the pattern's runs, as listed in the corpus's expected.tsv."""
    values = iter(pattern._runs.to_table())
    records = zip(values, values, values, values, strict=True)
    text = "".join(f"{y} {x} {length} {state}\n" for x, y, length, state in records)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def load_expected_results():
    """Return a mapping from (archive, file) to (population, width, height, digest)."""
    with open(CORPUS / "expected.tsv", encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
    return {(row[0], row[1]): (*map(int, row[2:5]), row[5]) for row in rows}


@cache
def read_corpus_archive(archive):
    with zipfile.ZipFile(CORPUS / archive) as file:
        return {name: file.read(name) for name in file.namelist() if not name.endswith("/")}


_PUNCTUATION = ["(", ")", "!", "\\", "\\n", " ", "#", "`", ":", "."]
_SPECIAL_TOKENS = [*_PUNCTUATION, "é", "漢", "\u00a0", "x = 1, y = 1"]
_FIELD_TOKENS = ["Name: ", "Author: ", "Rule: B36/S23", "Position: 1,2", "Generation: 4", "@RULE r"]
texts = st.lists(
    st.sampled_from(_SPECIAL_TOKENS + _FIELD_TOKENS)
    | st.text(st.characters(codec="utf-8"), max_size=4),
    max_size=4,
).map("".join)
two_state_rules = st.sampled_from(
    ["B3/S23", "B36/S23", "B2-a/S12", "B2/S34H", "B3/S23:T400,400", "MAPARYXfh/+aA", "My 100% Rule"]
)


@st.composite
def patterns(draw, max_state=1, spread=120, with_metadata=True):
    """Generate clusters and horizontal runs at offsets of up to `spread` cells from the origin."""
    states = st.integers(1, max_state)
    coordinates = st.integers(-3, 3) | st.integers(-spread, spread)
    cells = {}
    for _ in range(draw(st.integers(0, 4))):
        left, top = draw(coordinates), draw(coordinates)
        for x, y in draw(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 4)), max_size=20)):
            cells[left + x, top + y] = draw(states)
        state = draw(states)
        for x in range(draw(st.sampled_from([0, 0, 10, 78, 79, 300]))):
            cells[left + x, top] = state
    rule = draw(two_state_rules if max_state == 1 else st.sampled_from(["/2/256", "LifeHistory"]))
    pattern = Pattern.from_cells([(*position, state) for position, state in cells.items()], rule)
    if not with_metadata:
        return pattern
    return pattern.replace(
        name=draw(st.none() | texts),
        author=draw(st.none() | texts),
        comments=draw(st.lists(texts, max_size=3)),
        generation=draw(st.sampled_from([0, 0, 30, 10**30])),
    )
