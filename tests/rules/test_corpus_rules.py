"""The simulation vectors and the verified objects of the corpus's rules.zip."""

import json

import pytest
from support import compute_digest, needs_corpus, read_corpus_archive

from lifecodec import identify, loads
from lifecodec.life.advancing import iter_generations

pytestmark = needs_corpus

FAMILIES = (
    "b0 hexagonal von-neumann map wolfram generations generations-map history larger-than-life "
    "hrot hrot-b0 hrot-weighted table tree bounded bounded-hrot"
)


def read_rows(name):
    return list(map(json.loads, read_corpus_archive("rules.zip")[name].splitlines()))


@pytest.mark.parametrize("family", FAMILIES.split())
def test_vectors_match_golly(family):
    vectors = [row for row in read_rows("vectors.jsonl") if row["family"] == family]
    assert len(vectors) == 40
    for vector in vectors:
        pattern, expected = loads(vector["rle"]), vector["populations"]
        _, *successors = iter_generations(pattern, len(expected) + 1)
        assert [successor.population for successor in successors] == expected, vector["rle"]
        actual = pattern.advance(len(expected))
        assert compute_digest(actual) == vector["digest"], vector["rle"]
        assert not actual.population or list(actual.position) == vector["position"], vector["rle"]


def test_objects_have_their_verified_period_and_displacement():
    rows = read_rows("objects.jsonl")
    assert len(rows) == 877
    for row in rows:
        identity = identify(loads(row["rle"]))
        expected = row["period"], tuple(row["displacement"])
        assert (identity.period, identity.displacement) == expected, row["rle"]
