"""A rule's definition is attached from the same post, directory or archive."""

import html
import pickle
import shutil

import pytest
from support import get_error_message, read_text, run_cli

from lifecodec import Limits, dumps, loads, read, read_entries
from lifecodec.reader.documents import iter_documents

DEFINITION = "@RULE Flip\n\nIt flips.\n\n@TABLE\nn_states:2\nneighborhood:vonNeumann\n1,0,0,0,0,0"
OTHER_DEFINITION = DEFINITION.replace("1,0,0", "1,1,0")
RLE = "x = 1, y = 1, rule = Flip\nA!"


@pytest.mark.parametrize(
    "template",
    [
        "[code]{0}[/code]\nand\n[code]{1}[/code]",
        "[code]{1}[/code]\nand\n[code]{0}[/code]",
        "{1}\nThe table:\n```\n{0}\n```\nEnjoy.",
        "[code]{0}[/code]\n{1}",
        "```\n{0}\n```\n{1}",
        "{1}\n[code]{0}[/code]\n{1}",
        "My rule:\n{0}\n\nAnd a pattern in it:\n[code]{1}[/code]",
        "[code]{1}[/code]\n{0}\n\nThanks for reading.",
        "<html><pre>{0}</pre><p>and</p><pre>{1}</pre></html>",
        "[code]{1}\n{0}[/code][code]{1}[/code]",
        "[code]{0}[/code][quote][code]{0}[/code][/quote][code]{1}[/code]",
        "[code]{0}[/code]\nIt has a ship:\n[code]A$2A![/code]",
        "{1}\n{0}\n\n{1}",
    ],
)
def test_definition_in_post_is_attached(template):
    skipped_lines = []
    text = template.format(html.escape(DEFINITION), RLE)
    patterns = read_text(text, on_skip=lambda _, line: skipped_lines.append(line))
    assert {(pattern.rule, pattern.rule_definition) for pattern in patterns} == {
        ("Flip", DEFINITION)
    }
    assert not skipped_lines
    assert not any("@TABLE" in pattern.comments for pattern in patterns)


def test_unused_definition_is_reported_as_skipped():
    text = f"[code]{DEFINITION}[/code][code]x = 1, y = 1, rule = Other\nA![/code]"
    assert loads(text).rule_definition is None
    assert "skipped 1 code block" in run_cli("info", "-", input=text).stderr


def test_conflicting_definitions_in_post_are_error():
    text = f"[code]{DEFINITION}[/code][code]{OTHER_DEFINITION}[/code][code]{RLE}[/code]"
    assert "2 definitions of the rule Flip" in get_error_message(loads, text)


def test_definition_takes_precedence_over_alias():
    text = f"[code]{DEFINITION}[/code][code]{RLE}[/code]".replace("Flip", "Maze")
    assert loads(text).rule == "Maze"


@pytest.fixture
def library(tmp_path):
    files = {
        "a/one.rle": RLE,
        "a/Flip.rule": DEFINITION.replace("\n", "\r\n"),
        "b/two.mc": dumps(loads(RLE), "mc"),
        "b/rules/Flip.rule": OTHER_DEFINITION,
        "c/history.rle": RLE.replace("Flip", "LifeHistory"),
        "c/LifeHistory.rule": DEFINITION.replace("Flip", "LifeHistory"),
    }
    for name, text in files.items():
        (path := tmp_path / "library" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return tmp_path / "library"


@pytest.mark.parametrize("archive_format", [None, "zip", "gztar"])
def test_nearest_rule_file_is_attached(library, archive_format):
    source = shutil.make_archive(library, archive_format, library) if archive_format else library
    entries = sorted(read_entries(source), key=lambda entry: entry.path)
    definitions = [entry.pattern.rule_definition for entry in entries]
    assert definitions == [DEFINITION, OTHER_DEFINITION, None]


def test_rule_file_beside_named_file_is_attached(library, monkeypatch):
    monkeypatch.chdir(library / "a")
    assert read("one.rle").rule_definition == DEFINITION
    assert DEFINITION in run_cli("convert", "one.rle").stdout


def test_rule_name_is_not_used_as_path(library):
    (path := library / "b/three.rle").write_text(RLE.replace("Flip", "../a/Flip"))
    assert read(path).rule_definition is None


def test_rule_files_of_archive_are_available_in_worker_process(library):
    documents = list(iter_documents(shutil.make_archive(library, "zip", library), Limits()))
    document = next(document for document in documents if document.stem == "one")
    find_definitions = pickle.loads(pickle.dumps(document.find_definitions))
    assert find_definitions(document.label, "Flip") == [DEFINITION]
