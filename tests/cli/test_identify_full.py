import csv
import json

from support import GLIDER_RLE, GUN_RLE, run_cli

from lifecodec import Analysis

R_PENTOMINO = "b2o$2o$bo!"
HOSTILE_RLE = "#N a|b}} [[c]] ''d'' ~~~ <e>\x1b[2J\n#O =1+2 http://f\n" + GLIDER_RLE


def get_infobox(text):
    first_line, *lines, last_line = run_cli(
        "identify", "-", "--infobox", input=text
    ).stdout.splitlines()
    assert last_line == "}}"
    return first_line, {line[1:].split()[0]: line.partition(" = ")[2] for line in lines}


def test_json_has_every_field_only_with_full():
    fields = json.loads(run_cli("identify", R_PENTOMINO, "--json", "--full").stdout)
    assert set(fields) == {"file", "line", "name", "author", "rule", "objects", *Analysis._fields}
    assert (fields["lifespan"], fields["final_census"]["xs4_33"]) == (1103, 8)
    assert "mod" not in json.loads(run_cli("identify", R_PENTOMINO, "--json").stdout)


def test_csv_has_one_text_cell_per_field():
    def get_row(text, *options):
        output = run_cli("identify", "-", "--csv", *options, input=text).stdout
        return next(csv.DictReader(output.splitlines()))

    row = get_row(HOSTILE_RLE, "--full")
    assert (row["max_bounding_box"], row["mod"], row["lifespan"]) == ("3 x 3", "2", "")
    assert row["author"] == get_row(HOSTILE_RLE)["author"] == "'=1+2 http://f"
    assert get_row(GUN_RLE, "--full")["emissions"] == "xq4_153: 1"


def test_text_lists_the_fields_that_apply():
    output = run_cli("identify", "-", "--full", input=HOSTILE_RLE).stdout
    assert "\n  kinetic symmetry:   n/e\n" in output
    assert "\x1b" not in output
    assert "lifespan" not in output
    output = run_cli("identify", R_PENTOMINO, "--full", "--max-generations", 99).stdout
    assert "final census: pattern does not provably settle within 99 generations" in output


def test_infobox_template_depends_on_the_kind():
    texts = "2o$2o!", "3o!", GLIDER_RLE, GUN_RLE, R_PENTOMINO, "2o$o!"
    names = "Stilllife", "Oscillator", "Spaceship", "Gun", "Methuselah", "Pattern"
    assert [get_infobox(text)[0] for text in texts] == ["{{" + name for name in names]


def test_infobox_parameters():
    expected = {"c": "9", "bx": "5", "by": "4", "dir": "Orthogonal", "p": "4", "m": "2"}
    expected |= {"s": "c/2", "z": "2c/4", "h": "11.00", "rulemax": "B3468/S2378"}
    assert get_infobox("bo2bo$o$o3bo$4o!")[1].items() >= expected.items()
    assert get_infobox(R_PENTOMINO)[1].items() >= {"l": "1103", "f": "116"}.items()


def test_infobox_escapes_wiki_markup():
    parameters = get_infobox(HOSTILE_RLE)[1]
    assert not set(parameters["name"]) & set("|{}[]'~<>\x1b")
    assert parameters["discoverer"] == "&#61;1+2 http&#58;//f"


def test_infobox_excludes_other_formats():
    assert run_cli("identify", "3o!", "--infobox", "--json").exit_code == 2
