"""JSON and JSON Lines."""

import json

import pytest
from support import (
    BLOCK,
    GLIDER,
    GLIDER_RLE,
    get_error_message,
    get_fields,
    needs_corpus,
    read_corpus_archive,
    read_text,
    read_with_errors,
    run_cli,
)

from lifecodec import Limits, dumps, loads, read_all

SEED_ENTRY = {"name": "Seed", "rule": "B2/S", "rle": "b2o$o2bo!"}
SEED = loads("#N Seed\nx = 4, y = 2, rule = B2/S\nb2o$o2bo!")
LAYOUTS = {
    "array": lambda lines: f"[{', '.join(lines)}]",
    "array of lines": lambda lines: "[\n  {}\n]\n".format(",\n  ".join(lines)),
    "lines": "\n".join,
}


def load_entry(**entry):
    return loads(json.dumps(entry))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SEED_ENTRY),
        json.dumps([SEED_ENTRY]),
        json.dumps([SEED_ENTRY], indent=0),
        json.dumps(SEED_ENTRY, indent=2),
        json.dumps({key.title(): value for key, value in SEED_ENTRY.items()}),
        json.dumps(SEED_ENTRY | {"rle": "x = 4, y = 2, rule = b2s\nb2o$\r\no2bo!\n"}),
        json.dumps({"rle": dumps(SEED, "rle"), "author": None}),
    ],
)
@pytest.mark.parametrize(
    "template", ["{}", "My patterns\n\n{}\n", "See [code]{}[/code] here", "It is {}, I think"]
)
def test_entry_is_read_in_any_layout_and_surrounding_text(text, template):
    assert get_fields(loads(template.format(text))) == get_fields(SEED)


def test_title_states_rule_of_all_entries_without_one():
    ships = read_text('Ships in B2/S:\n{"rle": "2o!"}\n{"rle": "3o!"}')
    assert [ship.rule for ship in ships] == ["B2/S", "B2/S"]


def test_all_keys_are_read_and_written():
    entry = SEED_ENTRY | {"author": "Zoë", "position": [-1, 2], "generation": 7}
    entry |= {"rule": "Mine", "rle": "A.B!", "comments": ["a", ""], "rule_definition": "@RULE Mine"}
    pattern = load_entry(**entry)
    assert (pattern.position, pattern.rule_definition) == ((-1, 2), "@RULE Mine")
    assert json.loads(dumps(pattern, "json")) == [json.loads(dumps(pattern, "jsonl"))] == [entry]


def test_unknown_keys_and_overridden_fields_become_comments():
    pattern = load_entry(rle="#N Old\n#C b\n" + GLIDER_RLE, name="New", comments="a", tags=["é", 1])
    assert pattern.name == "New"
    assert pattern.comments == ("a", "b", 'tags: ["é", 1]', "name in the RLE: Old")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("index", [0, 1, 2])
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('{"rle": 3}', '"rle" must be a string, got 3'),
        ('{"rle": null}', '"rle" must be a string, got null'),
        ('{"rle": ""}', '"rle" is empty'),
        ('{"rle": "o!", "name": ["a"]}', '"name" must be a string, got ["a"]'),
        ('{"rle": "o!", "name": "\\ud800"}', "is not valid Unicode"),
        ('{"rle": "o!", "position": [1, 2.5]}', '"position" must be an array of two integers'),
        ('{"rle": "o!", "generation": true}', '"generation" must be an integer, got true'),
        ('{"rle": "o!", "comments": [1]}', '"comments" must be a string or an array of strings'),
        ('{"rle": "o!", "rule": "B2/S", "rule_definition": "@RULE A"}', "must start with"),
        ('{"rle": "o!", "rle": "2o!"}', 'two keys for "rle"'),
        ('{"rle": "2o$o?o!"}', "its line 1, column 5: unexpected character '?'"),
        ('{"rle": "x = 1, y = 1\\no!\\nx = 1, y = 1\\no!"}', "expected one pattern"),
        ('{"rule": "B2/S", "rle": "x = 1, y = 1, rule = B3/S23\\no!"}', "but the header"),
        ('{"name": "No cells"}', 'expected an object with an "rle" key'),
        ('{"rle": "o!" "name": "a"}', "invalid JSON: expecting ',' delimiter"),
    ],
)
def test_bad_entry_affects_only_itself(layout, index, entry, message):
    lines = [json.dumps(SEED_ENTRY)] * 2
    lines.insert(index, entry)
    actual, errors = read_with_errors(LAYOUTS[layout](lines))
    assert (actual, len(errors)) == ([SEED, SEED], 1)
    line = {"array": 1, "array of lines": index + 2, "lines": index + 1}[layout]
    assert errors[0].startswith(f"line {line}, column ") and message in errors[0]


def test_error_has_column_of_key():
    errors = read_with_errors('[{"name": "é", "rle": 1}, {"rle": 2}, 3]')[1]
    assert [error.partition(":")[0] for error in errors] == [
        f"line 1, column {column}" for column in (16, 28, 39)
    ]


def test_entries_after_syntax_error_are_read_at_any_indentation():
    line = json.dumps(SEED_ENTRY)
    actual, errors = read_with_errors(f'[\n{{"rle" 1}},\n    {line},\n    {line}\n]')
    assert (actual, len(errors)) == ([SEED, SEED], 1)


def test_truncated_line_affects_only_itself():
    line = json.dumps(SEED_ENTRY | {"position": [0, 0]})
    for length in range(1, len(line)):
        actual, errors = read_with_errors("\n".join([line, line[:length], line]))
        assert (actual, len(errors)) == ([SEED, SEED], 1), length
        assert errors[0].startswith("line 2, ")


@pytest.mark.parametrize("indent", [None, 2])
def test_truncated_array_is_reported(indent):
    text = json.dumps([SEED_ENTRY] * 2, indent=indent)
    for length in range(text.index("}") + 1, len(text)):
        actual, errors = read_with_errors(text[:length])
        assert (actual, len(errors)) == ([SEED] * text[:length].count("}"), 1), length


def test_run_limit_applies_to_each_entry():
    text = '{"rle": "obobo!"}\n{"rle": "o!"}'
    actual, errors = read_with_errors(text, limits=Limits(runs=2))
    assert len(actual) == 1 and errors[0].startswith("line 1, column 1: run count")


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "app", "description": "Try bo$2bo$3o! or [code]2o$2o![/code]"}',
        '{\n  "a": 1, // a comment\n  "example": "bo$2bo$3o!"\n}',
        '["bo$2bo$3o!", "xq4_153"]',
        '{"a": 1}\n{"b": "bo$2bo$3o!"}\n',
        '{"a": ' + "[" * 5000,
        "[]",
    ],
    ids=range(6),
)
def test_json_without_pattern_is_skipped_in_directory_and_refused_if_named(text, tmp_path):
    (tmp_path / "package.json").write_text(text)
    (tmp_path / "seed.json").write_text(json.dumps(SEED_ENTRY))
    skipped = []
    assert list(read_all(tmp_path, on_skip=lambda file, line: skipped.append(file))) == [SEED]
    assert len(skipped) == 1
    assert "the JSON has no pattern" in get_error_message(read_text, text)


def test_output_extension_selects_array_or_lines(tmp_path):
    for name in ("a.json", "a.jsonl"):
        assert run_cli("convert", "bo$2bo$3o! 2o$2o!", "-o", tmp_path / name).exit_code == 0
        assert list(read_all(tmp_path / name)) == [GLIDER, BLOCK]
    lines = (tmp_path / "a.jsonl").read_text().splitlines()
    assert json.loads((tmp_path / "a.json").read_text()) == list(map(json.loads, lines))


def test_entries_span_input_chunks():
    text = json.dumps([SEED_ENTRY | {"comments": ["é"] * 20}] * 2000, indent=1, ensure_ascii=False)
    assert read_text(text) == [SEED] * 2000


@needs_corpus
@pytest.mark.parametrize("name", ["objects.jsonl", "vectors.jsonl"])
def test_corpus_entries_match_their_rle(name):
    data = read_corpus_archive("rules.zip")[name]
    expected = [loads(json.loads(line)["rle"]).bare() for line in data.splitlines()]
    actual = read_text(data)
    assert [(item.rule, item._runs.records) for item in actual] == [
        (item.rule, item._runs.records) for item in expected
    ]


@pytest.mark.parametrize(
    "template",
    [
        '\ufeff[{{"name": "{}",\u00a0"rle": "2o$\u200b2o!"}}]',
        '"xs4_33","1","{}"',
        "\ufeff{}:Ann:B3/S23:B3/S23:1:0:0:2:2:2o$\u200b2o!",
    ],
)
def test_name_field_keeps_typographic_characters(template):
    name = "a\u00a0b\u200dc\u2026"
    pattern = loads(template.format(name))
    assert (pattern.name, pattern.population) == (name, 4)
