import pytest
from support import BLOCK, GLIDER, LOSSLESS_FORMATS, get_error_message, get_fields, run_cli

from lifecodec import Error, dedupe, dumps, find, loads, select, split, stamp
from lifecodec.pattern import places_cells_by_script

SCRIPTED = loads("x = 1, y = 1\nb!\n#C [[ RLE g bo$2bo$3o! PASTE g 0 0 ]]")


@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        ("[[ RLE g bo$2bo$3o! PASTE g 0 0 ]]", True),
        ("[[ ZOOM 4 ]] text [[\nPASTET 10\nPASTE 3o! 0 0\n]]", True),
        ('[[ LABEL 0 0 8 "a ]] b" PASTE 3o! 0 0 ]]', True),
        ("[[ RANDOMIZE ]]", True),
        ("[[ ZOOM 4 ]] PASTE this into Golly", False),
        ('[[ LABEL 0 0 8 "COPY and PASTE it" ]]', False),
        ("[[ PASTEMODE XOR ]]", False),
        ("See [[PASTE]]", False),
        ("", False),
    ],
)
def test_only_script_commands_place_cells(comments, expected):
    assert places_cells_by_script(GLIDER.replace(comments=comments)) is expected


def test_scripted_pattern_is_not_simulated():
    with pytest.raises(Error, match="script places its cells"):
        SCRIPTED.advance(1)


OTHER_SCRIPTED = SCRIPTED.replace(comments="[[ PASTE 3o! 0 0 ]]")
SCRIPTED_BLOCK = BLOCK.replace(comments=SCRIPTED.comments)
scripted_patterns = pytest.mark.parametrize("pattern", [SCRIPTED, SCRIPTED_BLOCK])


@scripted_patterns
@pytest.mark.parametrize(
    "operation",
    [
        lambda pattern: list(find(pattern, BLOCK)),
        lambda pattern: list(find(BLOCK, pattern)),
        lambda pattern: list(find(BLOCK, pattern, whole=True)),
        lambda pattern: list(select([pattern], population=range(9))),
        lambda pattern: stamp([pattern]),
        lambda pattern: dumps(pattern, "apgcode"),
        lambda pattern: dumps(pattern, "sss", bare=True),
        lambda pattern: pattern.translate(1, 0),
        lambda pattern: pattern.rotate(),
        lambda pattern: GLIDER | pattern,
    ],
)
def test_operation_on_stored_cells_is_refused(pattern, operation):
    assert "script places its cells" in get_error_message(operation, pattern)


@scripted_patterns
@pytest.mark.parametrize(
    "arguments",
    [["identify"], ["split"], ["dedupe"], ["stamp"], ["convert", "--kind", "still-life"]],
)
def test_command_reports_script(pattern, arguments):
    assert "script places its cells" in run_cli(*arguments, "-", input=dumps(pattern, "rle")).output


@scripted_patterns
def test_split_returns_scripted_pattern_whole(pattern):
    assert list(map(get_fields, split(pattern))) == [get_fields(pattern)]


def test_scripted_patterns_are_never_merged_or_confused():
    patterns = [SCRIPTED, OTHER_SCRIPTED, BLOCK, SCRIPTED_BLOCK, loads("x = 0, y = 0\n!")]
    assert len(set(patterns)) == len(patterns)
    assert list(map(get_fields, dedupe(patterns))) == list(map(get_fields, patterns))
    assert list(select(patterns[:4], kind="still life")) == [BLOCK]
    assert list(select(patterns[1:4], kind="unidentified")) == [OTHER_SCRIPTED, SCRIPTED_BLOCK]
    assert next(select(patterns[:4], sort="population")) == BLOCK


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
@pytest.mark.parametrize("bare", [False, True])
def test_conversion_keeps_script_and_its_origin(format, bare):
    pattern = loads("#C Text [[ RLE g 3o!\n#C PASTE g 0 0 ]]\nx = 7, y = 4\n2$5b2o$5b2o!")
    text = dumps(loads(dumps(pattern, format, bare=bare)), "rle")
    prefix = "#C " if bare else "#C Text "
    assert text == (
        f"{prefix}[[ RLE g 3o!\n#C PASTE g 0 0 ]]\nx = 7, y = 4, rule = B3/S23\n2$5b2o$5b2o!\n"
    )


@pytest.mark.parametrize(
    ("kept_comments", "expected"),
    [
        (["[[ ZOOM 4 ]]"], ["[[ ZOOM 4 ]]", "Text [ [", "ZOOM 16 ] ]"]),
        (["[[ ZOOM 4"], ["[[ ZOOM 4", "]]", "Text [ [", "ZOOM 16 ] ]"]),
        ([], ["Text [ [", "ZOOM 16 ] ]"]),
        (["Text [[", "ZOOM 16 ]]"], ["Text [[", "ZOOM 16 ]]"]),
    ],
)
def test_dedupe_disables_scripts_of_duplicates(kept_comments, expected):
    duplicate = GLIDER.replace(comments=["Text [[", "ZOOM 16 ]]"])
    (merged,) = dedupe([GLIDER.replace(comments=kept_comments), duplicate, duplicate])
    assert list(merged.comments) == expected


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ('The "big" loaf', "The 'big' loaf"),
        ("Blinker #R2", "Blinker ##R2"),
        ("a\\nb\\", "a/nb/"),
        ("100%5B [[ PASTE 3o! 0 0 ]]", "100%5B [ [ PASTE 3o! 0 0 ] ]"),
    ],
)
def test_stamp_writes_valid_label_and_split_restores_name(name, label):
    sheet = loads(dumps(stamp([BLOCK.replace(name=name), BLOCK.replace(name="B")]), "rle"))
    assert sheet.comments[-2] == f'[[ LABEL 0 0 8 "{label}" ]]'
    assert [part.name for part in split(sheet)] == [name, "B"]


def test_label_may_span_lines_and_use_escapes_of_earlier_sheets():
    (part,) = split(BLOCK.replace(comments=['[[ LABEL 0 0 8 "a \\"b\\"', 'c ##1" ]]']))
    assert (part.name, part.comments[0]) == ('a "b"', "c #1")


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize("prefix", ["", "[[ "])
def test_many_unterminated_labels_do_not_hide_a_later_script(prefix, separator):
    """A quadratic scan of this input would not finish."""
    unterminated_labels = separator.join([prefix + 'LABEL 1 1 8 "x'] * 100_000)
    sheet = BLOCK.replace(comments=[unterminated_labels, '[[ LABEL 0 0 8 "Block" ]]'])
    assert [part.name for part in split(sheet)] == ["Block"]
