"""Rebuild the prior of `pack`, byte for byte: `python scripts/pack_prior OUTPUT`.

The optional arguments POOL_SCALE and PATTERN_COUNT train on a smaller data set.
"""

import sys
from array import array
from collections import Counter
from pathlib import Path
from random import Random

from objects import advance_board, canonicalize_shape, get_size, make_board, normalize_cells
from synthetic_metadata import generate_metadata
from synthetic_patterns import PatternGenerator

from lifecodec import Pattern
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.mode_selection import select_version_1_mode
from lifecodec.formats.pack.model import Model
from lifecodec.formats.pack.prior import MIXER_WEIGHT_COUNT, NETWORK_WEIGHT_COUNT, Prior

SEED = 1
POOL_SCALE, PATTERN_COUNT = 1500, 40_000
MAX_DICTIONARY_BYTES = 60_000
CLUSTER_OFFSETS = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if i or j]


def split_clusters(cells):
    unvisited = set(cells)
    while unvisited:
        cluster = [unvisited.pop()]
        for x, y in cluster:
            neighbors = unvisited.intersection([(x + i, y + j) for i, j in CLUSTER_OFFSETS])
            unvisited -= neighbors
            cluster += neighbors
        yield cluster


def build_dictionary(samples):
    """Serialize the shapes that occur in the most `samples`, in order of decreasing frequency."""
    counts = Counter()
    for cells in samples:
        clusters = [cluster for cluster in split_clusters(cells) if len(cluster) < 60]
        counts.update({canonicalize_shape(normalize_cells(cluster)) for cluster in clusters})
    data = b""
    for shape in sorted(counts, key=lambda shape: (-counts[shape], len(shape), sorted(shape))):
        width, height = get_size(shape)
        bitmap = [(x, y) in shape for y in range(height) for x in range(width)]
        entry = bytes([width, height, *bitmap])
        if len(data + entry) > MAX_DICTIONARY_BYTES:
            break
        data += entry
    return data


def add_history_state(cells):
    """Advance `cells` by 12 generations, and give the dead cells of the envelope state 2."""
    board = envelope = make_board(cells)
    for _ in range(12):
        board = advance_board(board)
        envelope |= board
    return [(i & 63, i >> 6, 2 - (board >> i & 1)) for i in range(4096) if envelope >> i & 1]


def build_patterns(random, samples):
    """One pattern in 101 is multi-state, and one in 12 has metadata."""
    patterns = []
    for i, cells in enumerate(samples):
        fields = generate_metadata(random) if i % 12 == 0 else {}
        patterns.append(
            Pattern.from_cells(cells if i % 101 else add_history_state(cells), **fields)
        )
    return patterns


def train_prior(random, patterns, shapes, epoch_count=2, initial_rates=(32, 200, 200)):
    """Encode each pattern with no history but shared weights, at linearly decaying rates."""
    network_weights = array("h", [random.randint(-300, 300) for _ in range(NETWORK_WEIGHT_COUNT)])
    model = Model(Prior(array("h", [0]) * MIXER_WEIGHT_COUNT, network_weights, shapes))
    step_count = epoch_count * len(patterns)
    for step in range(step_count):
        rates = (1 + rate * (step_count - step) // step_count for rate in initial_rates)
        model.set_learning_rates(*rates)
        pattern = patterns[step % len(patterns)]
        model.encode_pattern(ArithmeticCoder(), pattern, select_version_1_mode(model, pattern), 1)
        model.clear_history()
    tables = model.mixer.weights, model.shape_coder.network.weights
    values = (table.get_value(i) for table in tables for i in range(table.size))
    weights = array("h", [(value + 8) >> 4 for value in values])
    if sys.byteorder == "big":
        weights.byteswap()
    return weights.tobytes() + shapes


def build_prior(pool_scale=POOL_SCALE, pattern_count=PATTERN_COUNT):
    random = Random(SEED)
    generator = PatternGenerator(random, pool_scale)
    samples = [generator.generate_pattern() for _ in range(pattern_count)]
    return train_prior(random, build_patterns(random, samples), build_dictionary(samples))


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(build_prior(*map(int, sys.argv[2:])))
