"""For random commands, options and failures, no user data disappears from an existing file."""

import gzip
import os
import re
import tempfile
import zipfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st
from support import BLOCK_RLE, COMPILED, GLIDER, GLIDER_RLE, run_cli

import lifecodec


def build_zip():
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr("member.rle", "#N markmember\n" + BLOCK_RLE)
        archive.writestr("readme.txt", "Some markreadme words")
    return buffer.getvalue()


def build_pack():
    entry = lifecodec.Entry(GLIDER.replace(name="markpacked"), "", 1, "rle", "markdirectory/g.rle")
    lifecodec.write(buffer := BytesIO(), entry, "pack")
    return buffer.getvalue()


# Each word that starts with "mark" is user data.
VALID_FILES = {
    "plain.rle": GLIDER_RLE.encode(),
    "named.rle": f"#N markname\n#O markauthor\n#C markcomment\n{GLIDER_RLE}".encode(),
    "sheet.rle": b"#N marksheet\nx = 9, y = 2\n2o4b3o$2o!\n",
    "list.sof": b"3. (markblinker) !marknote\n2-2. (markblock)\n1-1-1. (markcopy)\n",
    "history.rle": b"x = 4, y = 2, rule = LifeHistory\n2A.B$2A!\n",
    "post.rle": f"Look, markprose:\n[code]\n{GLIDER_RLE}[/code]\n".encode(),
    "post.txt": f"[code]{BLOCK_RLE}[/code]\n[code]print(markscript)[/code]\n".encode(),
    "post.txt.gz": gzip.compress(f"Dear markreader,\n```\n{BLOCK_RLE}```\n".encode()),
    "archive.dat": build_zip(),
    "stored.lpk": build_pack(),
}
INVALID_FILES = {
    "cut.rle": b"#C markcut\nx = 3, y = 3\nbo$2b",
    "partial.sof": b"3. (markgood)\n2-2 (markbad\n2-2. (marklast)\n",
    "tail.rle": f"{GLIDER_RLE}#C marktail\nx = 1, y = 1\no?!\n".encode(),
}
FILES = VALID_FILES | INVALID_FILES
FILTERS = [["--period", "999"], ["--period", "4"]]
COMMAND_OPTIONS = {
    "convert": [["--bare"], ["--flatten"], ["--canonical"], ["--sort", "name"], *FILTERS],
    "dedupe": [["--bare"], *FILTERS],
    "split": [["--bare"], ["--count"], *FILTERS],
    "stamp": FILTERS,
}


class Request(NamedTuple):
    arguments: list[str]
    file_names: list[str]
    """The files in the input directory."""
    is_directory_named: bool
    output: str
    read_only_names: list[str]


@st.composite
def requests(draw):
    names = draw(st.lists(st.sampled_from(list(VALID_FILES)), min_size=1, max_size=2, unique=True))
    names += draw(st.sampled_from([[]] * 9 + [[name] for name in INVALID_FILES]))
    command = draw(st.sampled_from(["convert", *COMMAND_OPTIONS]))
    options = draw(st.sampled_from([[]] * 6 + COMMAND_OPTIONS[command]))
    format = draw(st.sampled_from([None, None, "rle", "sof", "pack", "apgcode", "life106"]))
    outputs = [f"in/{name}" for name in names] * 3 + ["backup.rle", "new.rle", "in/", "out/"]
    output, is_directory_named = draw(st.sampled_from(outputs)), draw(st.integers(0, 3)) == 3
    arguments = [command, *options, *(["--to", format] if format else [])]
    arguments += draw(st.sampled_from([["--force"]] * 9 + [[]]))
    read_only_names = draw(st.sampled_from([[]] * 9 + [names]))
    return Request(arguments, names, is_directory_named, output, read_only_names)


def read_files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def describe_content(path):
    """Return the text in which the file's markers must occur, and its population."""
    data = Path(path).read_bytes()
    text = (gzip.decompress(data) if path.endswith(".gz") else data).decode("latin-1")
    entries = list(lifecodec.read_entries(path, on_error=lambda error: None))
    for pattern, _, _, _, stored_path in entries:
        text += f" {stored_path} {pattern.name} {pattern.author} {pattern.comments}"
    return text, sum(entry.pattern.population for entry in entries)


def check_request(request, directory):
    for name in ("in", "out"):
        os.mkdir(name)
    for name in request.file_names:
        Path("in", name).write_bytes(FILES[name])
    for path in ("backup.rle", "out/plain.rle", "out/named.rle"):
        Path(path).write_text(f"#N markbackup\n{BLOCK_RLE}")
    read_only_paths = [f"in/{name}" for name in request.read_only_names]
    for path in read_only_paths:
        os.chmod(path, 0o444)
    old_files = read_files()
    old_contents = {path: describe_content(path) for path in old_files}
    input_paths = [f"in/{name}" for name in request.file_names]
    inputs = ["in"] if request.is_directory_named else input_paths
    if request.is_directory_named and request.output in input_paths:
        input_paths.remove(request.output)  # it is skipped, so --force replaces it

    arguments = request.arguments
    absolute_inputs = [os.path.join(directory, path) for path in inputs]
    result = run_cli(*arguments, *absolute_inputs, "-o", request.output)

    new_files = read_files()
    assert old_files.keys() <= new_files.keys()
    assert not [path for path in new_files if path.endswith(".tmp")]
    has_invalid_input = any(f"in/{name}" in input_paths for name in INVALID_FILES)
    assert result.exit_code or not has_invalid_input
    for path, data in new_files.items():
        if data == old_files.get(path):
            continue
        text, population = describe_content(path)
        assert os.path.basename(directory) not in text
        if path not in old_files:
            continue
        assert ("--force" in arguments, path in read_only_paths) == (True, False)
        assert (has_invalid_input, population > 0) == (False, True)
        assert result.exit_code == 0 or request.output.endswith("/")
        if path in input_paths and not {"--bare", "--period"} & set(arguments):
            old_text, old_population = old_contents[path]
            assert not [
                marker for marker in re.findall("mark[a-z]+", old_text) if marker not in text
            ]
            assert population >= old_population or {"dedupe", "--flatten"} & set(arguments)


@settings(max_examples=200 if COMPILED else 3)
@given(requests())
def test_existing_file_loses_only_requested_data(command_request):
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        check_request(command_request, directory)
