from pathlib import Path

import pytest
from support import GLIDER, read_text, run_cli

import lifecodec
from lifecodec import Pattern

INPUT_SOF = r"""3-12-0111. (Glider) !Author: Guy\nsmall
3.
21-012-12. (Featherweight) !Author: Conway\nsmall\nfast
1-1-1. (Blinker)
3. !Rule: B36/S23
"""
MERGED_SOF = r"""3-12-0111. (Glider) !Author: Guy\nsmall\nAlso named: Featherweight\n{}\nfast
3. (Blinker)
3. !Rule: B36/S23
""".format("Also credited to: Conway")


@pytest.fixture(autouse=True)
def collection(working_directory):
    Path("all.sof").write_text(INPUT_SOF)


def test_dedupe_merges_metadata_into_first_occurrence():
    result = run_cli("dedupe", "all.sof", "-o", "out.sof")
    assert result.exit_code == 0
    assert Path("out.sof").read_text() == MERGED_SOF
    assert result.stdout.splitlines() == [
        "merged all.sof:3 (Featherweight) into all.sof:1 (Glider)",
        "merged all.sof:4 (Blinker) into all.sof:2",
        "5 patterns: 3 distinct, 2 merged",
    ]


def test_report_goes_to_stderr_when_patterns_go_to_stdout():
    result = run_cli("dedupe", "all.sof", "--to", "sof")
    assert result.stdout == MERGED_SOF
    assert "2 merged" in result.stderr


def test_metadata_merge_is_idempotent():
    run_cli("dedupe", "all.sof", "-o", "out.sof")
    output = run_cli("dedupe", "out.sof", "all.sof", "--to", "sof").stdout
    assert output.splitlines()[:2] == MERGED_SOF.splitlines()[:2]


def test_overwriting_input_requires_force():
    result = run_cli("dedupe", "all.sof", "-o", "all.sof")
    assert (result.exit_code, result.stdout, Path("all.sof").read_text()) == (1, "", INPUT_SOF)
    assert run_cli("dedupe", "all.sof", "-o", "all.sof", "--force").exit_code == 0
    assert Path("all.sof").read_text() == MERGED_SOF


def test_directory_output_has_one_file_per_object():
    run_cli("dedupe", "all.sof", "-o", "out/")
    assert {path.name for path in Path("out").iterdir()} == {"Glider.rle", "Blinker.rle", "all.rle"}


def test_merge_preserves_rule_definition():
    table = ["@RULE Custom", "@TABLE", "0,1", "0,1"]
    copies = [GLIDER.replace(rule="Custom", name=name, comments=[name, *table]) for name in "ab"]
    lifecodec.write("custom.rle", copies)
    pattern = lifecodec.loads(run_cli("dedupe", "custom.rle").stdout)
    assert pattern.comments == ("a", "Also named: b", "b")
    assert pattern.rule_definition == "\n".join(table)


def test_patterns_with_different_rule_tables_are_distinct():
    tables = [f"@RULE Custom\n@TABLE\n0,{state}" for state in (1, 2, 1)]
    patterns = [GLIDER.replace(rule="Custom", rule_definition=table) for table in tables]
    lifecodec.write("custom.rle", patterns)
    distinct_patterns = read_text(run_cli("dedupe", "custom.rle").stdout)
    assert [pattern.rule_definition for pattern in distinct_patterns] == tables[:2]


def test_file_stems_become_names_of_unnamed_patterns():
    for stem in ("ant", "bee"):
        lifecodec.write(f"{stem}.rle", GLIDER)
    pattern = lifecodec.loads(run_cli("dedupe", "ant.rle", "bee.rle").stdout)
    assert (pattern.name, pattern.comments) == ("ant", ("Also named: bee",))
    run_cli("dedupe", "ant.rle", "bee.rle", "-o", "out/")
    assert lifecodec.read("out/ant.rle").name == "bee"


def test_pattern_whose_transform_exceeds_limit_is_retained():
    row_cells = [(x, y) for x in range(9) for y in (0, 8)]
    patterns = [Pattern.from_cells([*row_cells, (x, 4)]) for x in (1, 2)]
    lifecodec.write("bars.rle", patterns)
    result = run_cli("dedupe", "bars.rle", "--max-runs", 5, "-o", "out.rle")
    assert "not deduplicated" in result.stderr
    assert list(lifecodec.read_all("out.rle")) == patterns
