"""Finding the definition of a rule by its name."""

import os
import random
from pathlib import Path

import pytest
from rules.multistate import create_soup, get_states, simulate
from support import get_error_message, run_cli

from lifecodec.containers.worker_pool import map_jobs
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.tables import search_path
from lifecodec.rules.tables.search_path import find_rule_definition, prepend_rule_path

TREE = "num_states=3\nnum_neighbors=4\nnum_nodes=5\n1 0 2 1\n2 0 0 0\n3 1 1 1\n4 2 2 2\n5 3 3 3\n"


def format_table(state_count):
    """States 1 and 2 alternate."""
    settings = f"n_states:{state_count}\nneighborhood:oneDimensional\nsymmetries:none\n"
    return settings + "1,0,0,2\n2,0,0,1\n"


def write_rule(directory, state_count, name="Sample"):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / f"{name}.rule").write_text(f"@RULE {name}\n@TABLE\n{format_table(state_count)}")
    return str(directory)


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch, tmp_path):
    for name in ("HOME", "APPDATA", "XDG_DATA_DIRS", "PROGRAMFILES"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LIFECODEC_RULE_PATH", str(tmp_path / "rules"))
    (tmp_path / "rules").mkdir()


def test_directories_are_searched_in_order_on_each_call(tmp_path):
    assert "unknown rule name" in get_error_message(compile_rule, "Sample")
    search_path._find_installations.cache_clear()
    directories = tmp_path / "golly/Rules", Path(search_path.get_golly_data_directory(), "Rules")
    for state_count, directory in enumerate([*directories, tmp_path / "rules"], 3):
        write_rule(directory, state_count)
        assert compile_rule("Sample").state_count == state_count
    with prepend_rule_path([write_rule(tmp_path / "option", 6)]):
        assert compile_rule("Sample:T10,10").state_count == 6
    write_rule(tmp_path / "rules", 10)
    assert compile_rule("Sample").state_count == 10
    assert compile_rule("Sample", "@RULE Sample\n@TREE\n" + TREE).state_count == 3


def test_definition_with_only_colors_uses_transitions_from_the_path(tmp_path):
    colors = "@RULE Sample\n@COLORS\n1 255 0 0"
    write_rule(Path(search_path.get_golly_data_directory(), "Rules"), 4)
    (tmp_path / "rules/Sample.rule").write_text(colors)
    assert compile_rule("Sample").state_count == compile_rule("Sample", colors).state_count == 4


@pytest.mark.parametrize(("extension", "text"), [(".table", format_table(3)), (".tree", TREE)])
def test_legacy_file_is_found_and_its_errors_are_located(tmp_path, extension, text):
    (path := tmp_path / "rules" / f"Sample{extension}").write_text(text)
    assert compile_rule("Sample").state_count == 3
    path.write_text("# comment\nx\n" + text)
    assert f"{path}, line 2, column 1: expected" in get_error_message(compile_rule, "Sample")


def test_rule_name_cannot_leave_the_directory(tmp_path):
    write_rule(tmp_path, 3)
    for name in ("../Sample", "..\\Sample", str(tmp_path / "Sample"), "Sample\0", "x" * 5000):
        assert find_rule_definition(name) is None
    write_rule(tmp_path / "rules", 4, "Sample_2")
    assert compile_rule("Sample/2").state_count == 4


def test_oversized_rule_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(search_path, "MAX_FILE_SIZE", 10)
    write_rule(tmp_path / "rules", 3)
    assert "exceeds the limit of 10 bytes" in get_error_message(compile_rule, "Sample")


def test_wireworld_is_built_in():
    def compute_state(state, neighbors):
        return (0, 2, 3, 1 if neighbors.count(1) in (1, 2) else 3)[state]

    soup = create_soup(random.Random(1), "WireWorld", [0, 1, 2, 3, 3, 3])
    assert get_states(soup.advance(6)) == simulate(soup, compute_state, "Moore", 6)


def test_rule_path_option_applies_to_one_command(tmp_path):
    text, variable = "x = 1, y = 1, rule = Sample\nA!", os.environ["LIFECODEC_RULE_PATH"]
    options = "--rule-path", tmp_path, "--rule-path", write_rule(tmp_path / "option", 3)
    assert "oscillator" in run_cli("identify", "-", *options, input=text).stdout
    assert os.environ["LIFECODEC_RULE_PATH"] == variable
    assert "unknown rule name" in run_cli("identify", "-", input=text).output


def test_rule_path_reaches_worker_processes(tmp_path):
    with prepend_rule_path([write_rule(tmp_path / "option", 3)]):
        definitions = list(map_jobs(find_rule_definition, [("Sample", 0)] * 2, 2))
    assert definitions == [(tmp_path / "option/Sample.rule").read_text()] * 2
