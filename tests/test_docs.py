"""The README and the manual: examples run as shown, links resolve, and api.md is complete.

The `python` blocks of a page share a namespace. A block preceded by `<!-- needs MODULE -->` runs
in isolation, and is skipped if that module is not installed.
"""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from annotationlib import Format

import pytest
from support import ENVIRONMENT, ROOT

import lifecodec

PAGE_PATHS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGE_TEXTS = {path.name: path.read_text("utf-8") for path in PAGE_PATHS}
OPTIONAL_BLOCK_REGEX = re.compile(r"(?ms)^<!-- needs (\w+) -->\n```python\n(.*?)^```$")
OPTIONAL_BLOCKS = OPTIONAL_BLOCK_REGEX.findall("".join(PAGE_TEXTS.values()))
PUBLIC_API = [(lifecodec, name) for name in lifecodec.__all__]
PUBLIC_API += [(lifecodec.Pattern, name) for name in dir(lifecodec.Pattern) if name[0] != "_"]


def collect_blocks(language):
    for name, text in PAGE_TEXTS.items():
        blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", OPTIONAL_BLOCK_REGEX.sub("", text))
        if blocks:
            yield pytest.param(blocks, id=name)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run_doctest(blocks):
    assert all(block.startswith(">>> ") for block in blocks)
    test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "page", None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed


@pytest.mark.parametrize("blocks", list(collect_blocks("python")))
def test_python_examples_print_documented_output(blocks):
    run_doctest(blocks)


@pytest.mark.parametrize(
    ("module_name", "block"), OPTIONAL_BLOCKS, ids=[name for name, _ in OPTIONAL_BLOCKS]
)
def test_examples_with_optional_dependency_print_documented_output(module_name, block):
    module = pytest.importorskip(module_name)
    if module_name == "lifelib":
        module.load_rules("b3s23")  # The first call compiles the rule and prints progress.
    run_doctest([block])


@pytest.mark.skipif(os.name == "nt", reason="the examples require a POSIX shell")
@pytest.mark.parametrize("blocks", list(collect_blocks("console")))
def test_console_examples_print_documented_output(blocks):
    preamble = f'lifecodec() {{ "{sys.executable}" -m lifecodec "$@"; }}\nexec 2>&1\n'
    for example in re.split(r"(?m)^\$ ", "".join(blocks))[1:]:
        command, _, expected = example.partition("\n")
        result = subprocess.run(
            ["bash", "-c", preamble + command], capture_output=True, env=ENVIRONMENT, check=False
        )
        actual = result.stdout.decode()
        assert doctest.OutputChecker().check_output(expected, actual, doctest.ELLIPSIS), actual
        assert result.returncode == 0 or expected.startswith("lifecodec: "), command


@pytest.mark.parametrize("path", PAGE_PATHS, ids=PAGE_TEXTS)
def test_relative_links_resolve(path):
    for filename, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGE_TEXTS[path.name]):
        target = path.parent / (filename or path.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGE_TEXTS[target.name].lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings]


def format_signature(function):
    """Format as api.md does: without annotations, `self` or the name of `**kwargs`."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    text = str(inspect.Signature(parameters)).replace(repr(lifecodec.Limits()), "Limits()")
    return re.sub(r"\*\*\w+", "**", text).replace("'", '"')


@pytest.mark.parametrize(("namespace", "name"), PUBLIC_API, ids=[name for _, name in PUBLIC_API])
def test_api_page_documents_public_name_with_signature(namespace, name):
    member = getattr(namespace, name)
    is_named_tuple = isinstance(member, type) and issubclass(member, tuple)
    has_signature = is_named_tuple or inspect.isroutine(member)
    expected = name + format_signature(member) if has_signature else name
    assert f"`{expected}`" in re.sub(r"(?<=\*\*)\w+|(?<=`)Pattern\.", "", PAGE_TEXTS["api.md"])
