"""The index of a sheet, the layout of emitters, and the text of other people's sheets."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from life.helpers import needs_compiled
from support import (
    BLOCK,
    GLIDER,
    GUN,
    OBJECTS,
    get_error_message,
    merge_patterns,
    move_to,
    needs_bgolly,
    needs_corpus,
    read_corpus_archive,
    read_text,
    run_bgolly,
)

from lifecodec import dumps, identify, loads, read, split, stamp
from lifecodec.metadata.viewer_scripts import iter_script_tokens

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"
BI_BLOCK = loads("2ob2o$2ob2o!").replace(name="Bi-block", author="Ann", comments=["  50%41", ""])
CREDITED_OBJECTS = [
    BI_BLOCK,
    BLOCK.replace(name="First", author="Bob"),
    BLOCK.replace(name="Second", author="Cy", comments=["[[ ZOOM 4 ]]"]),
    OBJECTS["Toad"].replace(author="Simon Norton"),
    GLIDER.flip("y").replace(name='The "glider"', comments=["Found in 1969"]),
]
PUFFER = loads("3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!")
SPACE_RAKE = loads(
    "11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$"
    "11bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!"
)
TOKENS = ["[[", "]]", "[", " ", "\t", "%", "20", "\\", '"', "é", "\xa0", "LABEL 0 0 8", "[/code]"]
TOKENS += ["Object 1 author: Eve", "Object 2: at 0,0 size 2x2 first 0 cells 00000000", "@RULE r"]
texts = st.lists(st.sampled_from(TOKENS), max_size=6).map("".join)


def get_metadata(patterns):
    return sorted((p.name or "", p.author or "", p.comments, p.population) for p in patterns)


def get_names(patterns):
    return {part.name: part for part in patterns if part.name}


@given(st.lists(st.tuples(texts, texts, st.lists(texts, max_size=3)), min_size=1, max_size=3))
def test_text_survives_white_space_changes_and_is_never_a_script(fields):
    objects = [BI_BLOCK.replace(name=n, author=a, comments=c) for n, a, c in fields]
    sheet = stamp(objects)
    post = re.sub(r"[ \t\xa0]+", "  ", dumps(sheet, "rle")).replace("\n", " \r\n")
    assert get_metadata(split(loads(post))) == get_metadata(objects)
    tokens = [token for _, token in iter_script_tokens(sheet.comments)]
    assert tokens.count("[[") == sum(bool(pattern.name) for pattern in objects)


@needs_bgolly
@needs_compiled
def test_index_describes_cells_that_golly_moved():
    objects = [*CREDITED_OBJECTS, GUN.replace(name="Gun", author="Bill Gosper")]
    sheet = stamp(objects)
    cells = loads(run_bgolly(dumps(sheet, "rle"))).translate(-70, 31)
    assert get_metadata(split(cells.replace(comments=sheet.comments))) == get_metadata(objects)


def test_golden_sheets_split_with_their_metadata():
    parts = split(read(GOLDEN_DIRECTORY / "sheet-index-1.rle"))
    assert get_metadata(parts) == get_metadata(CREDITED_OBJECTS)
    parts = split(read(GOLDEN_DIRECTORY / "sheet-0.2.0.rle"))
    expected = [p.replace(author=None, comments=()) for p in CREDITED_OBJECTS]
    assert get_metadata(parts) == get_metadata(expected)


def test_edited_entry_names_nothing_and_keeps_its_credit():
    sheet = stamp(CREDITED_OBJECTS)
    first = get_names(split(sheet))["First"]
    parts = split(
        sheet - first
        | move_to(loads("2o$obo$bo!"), *first.position)
        | move_to(BLOCK, -90, -90)
        | move_to(BLOCK, -80, -90)
    )
    names = get_names(parts)
    assert sorted(names) == ["Bi-block", "Second", 'The "glider"', "Toad"]
    assert (names["Bi-block"].population, names["Second"].author) == (8, "Cy")
    assert parts[0].comments[1:] == ("Unmatched name: First", "Unmatched author: Bob")


def test_remaining_copy_of_two_equal_objects_gets_no_credit():
    parts = split(BLOCK.replace(comments=stamp(CREDITED_OBJECTS[1:3]).comments))
    assert (parts[0].name, parts[0].author) == (None, None)
    assert {"Unmatched author: Bob", "Unmatched author: Cy"} <= set(parts[0].comments)


def test_moved_rotated_and_advanced_objects_keep_their_metadata():
    sheet = stamp(CREDITED_OBJECTS)
    names = get_names(split(sheet))
    bi_block, toad = names["Bi-block"], names["Toad"]
    edited = sheet - bi_block - toad | bi_block.translate(-50, 9) | toad.rotate().translate(70, 0)
    assert get_metadata(split(edited)) == get_metadata(CREDITED_OBJECTS)
    assert get_metadata(split(sheet.advance(101))) == get_metadata(CREDITED_OBJECTS)


def test_stamp_adds_objects_to_a_sheet():
    sheet = stamp(
        [stamp(CREDITED_OBJECTS[:2]), stamp(CREDITED_OBJECTS[2:3]), *CREDITED_OBJECTS[3:]]
    )
    assert get_metadata(split(sheet)) == get_metadata(CREDITED_OBJECTS)
    parts = split(stamp([read(GOLDEN_DIRECTORY / "sheet-0.2.0.rle"), OBJECTS["Loaf"]]))
    assert set(get_names(parts)) == {"Loaf", *get_names(CREDITED_OBJECTS)}


@needs_compiled
@pytest.mark.parametrize(
    "emitters",
    [[*GUN.orientations(), GUN.advance(100)], [GUN, PUFFER, PUFFER.flip(), SPACE_RAKE, GUN]],
)
def test_output_of_emitters_meets_nothing(emitters):
    objects = [*OBJECTS.values(), *(p.replace(name=f"E{i}") for i, p in enumerate(emitters))]
    sheet = stamp(objects)
    parts = split(sheet)
    assert get_metadata(parts) == get_metadata(objects)
    assert sheet.advance(5000) == merge_patterns(*(part.advance(5000) for part in parts))


@needs_compiled
def test_stamp_refuses_streams_that_must_cross():
    gun = move_to(GUN, 9, 9)
    pair = gun | move_to(gun.flip("x"), -45, 9)
    cross = (pair | move_to(pair.flip("y"), -45, -18)).replace(name="Cross")
    assert len(split(stamp([cross]))) == 1
    assert "the output of this gun would cross" in get_error_message(stamp, [cross, cross])


def test_parts_inherit_author_and_other_text_is_kept_once():
    sheet = loads('#N Sheet\n#O Ann\n#C credits\n#C [[ LABEL 90 90 8 "Title" ]]\n2o4b3o$2o!')
    assert get_metadata(split(sheet)) == [
        ("", "Ann", ("Part of: Sheet",), 3),
        ("", "Ann", ("Part of: Sheet", "Sheet comment: credits", "Sheet label: Title"), 4),
    ]


def test_credit_of_whole_sheet_goes_to_each_part_but_a_numbered_one_does_not():
    cells = loads("2o4b3o$2o!")
    parts = split(cells.replace(comments=["By Ann, 2 Feb 2000"]))
    assert [part.comments for part in parts] == [("Sheet credit: By Ann, 2 Feb 2000",)] * 2
    parts = split(cells.replace(comments=["2.1: By Ann"]))
    assert [part.comments for part in parts] == [("Sheet comment: 2.1: By Ann",), ()]


def test_label_covers_pseudo_object_and_credit_is_no_name():
    comments = ["1.0 Pair [A 1970]", "   Common", "1.1 [B 1971]", "Footer"]
    comments += ['[[ LABEL 2 0 8 "Pair\\n[A 1970]" ]]', '[[ LABEL 12 0 8 "[B 1971]" ]]']
    assert get_metadata(split(loads("2ob2o6b3o$2ob2o!").replace(comments=comments))) == [
        ("", "", ("[B 1971]", "1.1 [B 1971]"), 3),
        ("Pair", "", ("[A 1970]", *comments[:2], "Sheet comment: Footer"), 8),
    ]


@needs_compiled
def test_named_compound_stays_whole():
    collision = (GLIDER | move_to(OBJECTS["Eater 1"], 20, 20)).replace(name="Collision")
    for pattern in (BI_BLOCK, collision, GUN.advance(90).replace(name="Gun")):
        assert get_metadata(split(pattern)) == get_metadata([pattern])
        assert len(split(pattern.bare())) > 1


def test_history_marks_are_kept():
    sheet = loads("x = 0, y = 0, rule = LifeHistory\nCAD6.3A9.2F$2A!")
    parts = split(sheet)
    assert [part.rule for part in parts] == ["LifeHistory", "B3/S23", "LifeHistory"]
    assert sorted(cell for part in parts for cell in part.cells()) == sorted(sheet.cells())


@needs_corpus
@needs_compiled
def test_names_in_published_sheet_cover_their_objects():
    (sheet,) = read_text(read_corpus_archive("stamps.zip")["b3s23osc/oscillators.rle"])
    names = get_names(split(sheet))
    assert not [name for name in names if re.fullmatch(r"\[.*\]", name)]
    assert identify(names["Eater 3"]).least_population == 31
    assert "1.4.7 Eater 3 [DJB 6/22/77]" in names["Eater 3"].comments


@needs_compiled
def test_part_that_reaches_a_limit_stays_whole_and_is_marked():
    loop = merge_patterns(GUN, move_to(OBJECTS["Eater 1"], 40, 26)).advance(300)
    parts = split(loop | move_to(BLOCK, 300, 0), max_generations=10)
    assert parts[1:] == [move_to(BLOCK, 300, 0)]
    assert [bool(part.comments) for part in parts] == [True, False]
    assert parts[0].comments[0].startswith("Undetermined: ")


@needs_bgolly
@needs_compiled
def test_large_spaceship_beside_glider_is_one_part_without_an_index():
    path = Path("/usr/share/golly/Patterns/Life/Spaceships/Cordership-boat-burner.rle")
    assert [part.population for part in split(stamp([read(path), GLIDER]).bare())] == [5, 3211]
