from hypothesis import given
from hypothesis import strategies as st
from life.helpers import needs_compiled, object_variants
from support import (
    BLOCK,
    OBJECTS,
    get_error_message,
    merge_patterns,
    needs_bgolly,
    needs_corpus,
    read_corpus_archive,
    read_text,
    run_bgolly,
)

from lifecodec import dumps, identify, loads, split, stamp

names = st.none() | st.sampled_from(['say "hi" ]] now', "a\\nb\\", "é漢", "[[ LABEL 1 1 1"])


def get_apgcodes_and_names(patterns):
    return sorted((identify(pattern).apgcode, pattern.name or "") for pattern in patterns)


@given(st.lists(st.tuples(object_variants, names), min_size=1, max_size=20))
def test_stamp_and_split_round_trip_objects_and_names(pairs):
    objects = [pattern.replace(name=name) for pattern, name in pairs]
    parts = split(loads(dumps(stamp(objects), "rle")))
    assert get_apgcodes_and_names(parts) == get_apgcodes_and_names(objects)


@needs_bgolly
def test_stamped_objects_do_not_collide_in_golly():
    sheet = stamp(image for pattern in OBJECTS.values() for image in pattern.orientations())
    actual = loads(run_bgolly(dumps(sheet, "rle"), ".rle", "-a", "HashLife", "-m", 60_001))
    assert actual.bare() == merge_patterns(*(part.advance(60_001) for part in split(sheet))).bare()


def test_groups_are_ordered_by_descending_speed_then_ascending_period():
    identities = map(identify, split(stamp(reversed(OBJECTS.values()))))
    assert [identity.speed or identity.period for identity in identities] == [
        *("c/2 orthogonal", "c/4 diagonal", "c/10 orthogonal"),
        *(1, 1, 1, 1, 2, 2, 3, 5, 15),
    ]


def test_stamp_rejects_unstable_patterns_and_mixed_rules_and_accepts_empty_input():
    assert "cannot add R to a sheet: " in get_error_message(stamp, [loads("#N R\nb2o$2o$bo!")])
    assert "one rule" in get_error_message(stamp, [BLOCK, BLOCK.replace(rule="B36/S23")])
    assert stamp([]).population == 0


@needs_corpus
@needs_compiled
def test_long_period_oscillator_beside_fleet_is_not_classified_as_puffer():
    oscillators = read_text(read_corpus_archive("stamps.zip")["b3s23osc/oscillators.txt"])
    oscillator = next(pattern for pattern in oscillators if identify(pattern).period == 2700)
    ships = read_text(read_corpus_archive("lists.zip")["5s/b3s23.sss"])
    for start in range(4):
        parts = split(stamp([oscillator, *ships[start::4]]).bare())
        assert identify(oscillator).apgcode in [identify(part).apgcode for part in parts]
