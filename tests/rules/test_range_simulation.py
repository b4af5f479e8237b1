"""Larger than Life rules, against Golly 5 and a reference implementation."""

import random
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from rules.golly import needs_golly, run_golly
from support import compute_digest, needs_bgolly, run_bgolly, run_interpreted

import lifecodec
from lifecodec import Pattern, dumps, loads
from lifecodec.engines.selection import create_engine
from lifecodec.rules.compiler import compile_rule

GOLLY_PATTERNS = Path("/usr/share/golly/Patterns/Larger-than-Life")
BUG = loads("x = 0, y = 0, rule = R2,C2,S6-10,B7-8,17\n2b2o$b3o$2o2bo$2o$2bo!")

# The weight of the offset (x, y) at range r.
WEIGHT_FUNCTIONS = {
    "M": lambda r, x, y: True,
    "N": lambda r, x, y: abs(x) + abs(y) <= r,
    "C": lambda r, x, y: x * x + y * y < (r + 0.5) ** 2,
    "2": lambda r, x, y: x * x + y * y <= r * r,
    "B": lambda r, x, y: (x + y) % 2,
    "D": lambda r, x, y: (x + y + 1) % 2,
    "+": lambda r, x, y: x * y == 0,
    "X": lambda r, x, y: abs(x) == abs(y),
    "*": lambda r, x, y: x * y == 0 or abs(x) == abs(y),
    "#": lambda r, x, y: 1 in (abs(x), abs(y)),
    "H": lambda r, x, y: abs(x - y) <= r,
    "A": lambda r, x, y: x * y == 0 or x == y,
    "3": lambda r, x, y: (x * y == 0 and x + y < 0) or x == y > 0,
    "L": lambda r, x, y: abs(x) + abs(y) <= 2 * r + (y < 0),
    "G": lambda r, x, y: (r + 1 - abs(x)) * (r + 1 - abs(y)),
}
CODES = [*WEIGHT_FUNCTIONS, "@", "@H", "@L", "W", "WH", "WL"]


class RandomRule:
    """A rule string, and a reference implementation of the rule if it has no B0."""

    def __init__(self, rng, code, radius, has_b0=False):
        self.state_count = 2 if has_b0 else rng.choice([2, 2, 3, 5])
        self.state_weights = [0, 1, *[0] * (self.state_count - 2)]
        self.is_triangular = code.endswith("L")
        suffix = self.choose_weights(rng, code, radius)
        max_count = sum(max(w, 0) for w in self.weights.values()) * max(self.state_weights)
        center = rng.choice([None, None, 0, 1])
        self.birth, self.survival = (
            choose_counts(rng, min_count, max_count, center is None)
            for min_count in (1, center or 0)
        )
        if has_b0:
            self.birth = [0, *self.birth] if center is None else list(range(self.birth[-1] + 1))
            if rng.random() < 0.5:
                end = max_count + rng.randint(0, center or 0)
                self.survival = list(range(self.survival[0], end + 1)) or [end + 1]
        if center is None:
            survival, birth = (",".join(map(str, c)) for c in (self.survival, self.birth))
            conditions = f"S{survival},B{birth}"
        else:
            survival, birth = (f"{c[0]}..{c[-1]}" for c in (self.survival, self.birth))
            conditions = f"M{center},S{survival},B{birth}"
        self.text = f"R{radius},C{self.state_count},{conditions},N{suffix}"
        if center and code[0] != "W":
            self.weights[0, 0] = self.weights.get((0, 0), 0) + 1

    def choose_weights(self, rng, code, radius):
        """Set `weights`, and return the text after N."""
        half_width = 2 * radius if code == "L" else radius
        rows, columns = range(-radius, radius + 1), range(-half_width, half_width + 1)
        offsets = [(x, y) for y in rows for x in columns if x or y or code[0] in "WG"]
        if code in WEIGHT_FUNCTIONS:
            self.weights = {o: int(WEIGHT_FUNCTIONS[code](radius, *o)) for o in offsets}
            return code
        if code[0] == "@":
            self.weights = {offset: rng.randint(0, 1) for offset in offsets} | {offsets[0]: 1}
            bits = "".join(map(str, self.weights.values()))
            return f"@{int(bits, 2):0{len(bits) // 4}x}{code[1:]}"
        digit_count, high = rng.choice([(1, 2), (1, 7), (2, 127)])
        self.weights = {o: rng.randint(-high // 2, high) for o in offsets} | {offsets[0]: 1}
        sign_bit = 1 << 4 * digit_count - 1
        numbers = (sign_bit - w if w < 0 else w for w in self.weights.values())
        digits = "".join(f"{number:0{digit_count}x}" for number in numbers)
        if rng.random() < 0.5:
            self.state_weights = [0, *(rng.randint(1, 15) for _ in self.state_weights[1:])]
            digits += "," + "".join(f"{weight:x}" for weight in self.state_weights)
        return f"W{digits}{code[1:]}"

    def step(self, cells):
        counts = Counter()
        for ((x, y), state), ((dx, dy), weight) in product(cells.items(), self.weights.items()):
            is_flipped = self.is_triangular and (x + dx + y + dy) % 2
            counts[x - dx, y + dy if is_flipped else y - dy] += weight * self.state_weights[state]
        birth, survival = set(self.birth), set(self.survival)
        next_cells = {cell: 1 for cell, count in counts.items() if count in birth}
        for cell, state in cells.items():
            survives = state == 1 and counts[cell] in survival
            next_cells[cell] = 1 if survives else (state + 1) % self.state_count
        return {cell: state for cell, state in next_cells.items() if state}


def choose_counts(rng, min_count, max_count, allows_gaps):
    low = rng.randint(min_count, max(min_count, max_count // 5))
    counts = range(low, min(rng.randint(low, low + max_count // 3), low + 9999, max_count) + 1)
    if allows_gaps:
        return sorted(rng.sample(counts, min(len(counts), rng.randint(1, 80))))
    return list(counts)


def make_soup(rng, rule, side, state_count=2):
    """It straddles tiles, at a position of either parity."""
    left, top = rng.randint(-45, 40), rng.randint(-45, 40)
    states = [0, 0, 1, *range(1, state_count)]
    cells = [(left + x, top + y, rng.choice(states)) for x, y in product(range(side), repeat=2)]
    return Pattern.from_cells([cell for cell in cells if cell[2]], rule)


def to_dict(pattern):
    return {(x, y): state for x, y, state in pattern.cells()}


def assert_matches_golly(pattern, generations):
    _, expected = run_golly(pattern, generations)
    assert list(pattern.advance(generations).cells()) == expected, dumps(pattern, "rle")


@pytest.mark.parametrize("code", CODES)
def test_random_rules_match_reference_implementation(code):
    rng = random.Random(code)
    for radius, side in [(1, 50), (2, 9), (2, 42), (3, 12), (7, 8)]:
        rule = RandomRule(rng, code, radius)
        pattern = make_soup(rng, rule.text, side, rule.state_count)
        expected, generations = to_dict(pattern), 2 if radius * side > 50 else 4
        for _ in range(generations):
            expected = rule.step(expected)
        assert to_dict(pattern.advance(generations)) == expected, rule.text


@needs_golly
@pytest.mark.parametrize("code", CODES)
def test_random_rules_match_golly(code):
    rng = random.Random(code)
    radii = [1, 1, 2, 2, 3, 6, 13] + [40] * (code[0] not in "WG")
    for radius, has_b0 in product(radii, (False, True)):
        rule = RandomRule(rng, code, radius, has_b0)
        if len(rule.text) < 1900:  # Golly's limit is 2,000
            pattern = make_soup(rng, rule.text, rng.choice([12, 70]), rule.state_count)
            generations = 9 if radius < 10 else 2
            assert_matches_golly(pattern.replace(generation=rng.randint(0, 1)), generations)


@needs_golly
@pytest.mark.parametrize("code", CODES)
def test_random_rules_on_bounded_grids_match_golly(code):
    rng = random.Random(code)
    for topology, has_b0 in product("PT", (False, True)):
        rule = RandomRule(rng, code, rng.randint(1, 3), has_b0)
        grid = f":{topology}{rng.randint(12, 90)},{rng.randint(12, 20)}"
        soup = make_soup(rng, rule.text + grid, 10, rule.state_count)
        assert_matches_golly(soup.replace(position=(-5, -5)), 30)


@needs_golly
@pytest.mark.parametrize(
    "rule",
    [
        "R2,C2,S30-36,B31-34,NW1111111111110111111111111,12",
        "R2,C3,S40-45,B41-44,NW1111111111110111111111111,213",
        "R1,C2,S10-14,B11-13,NW111101111,21",
    ],
)
def test_weight_of_dead_cells_matches_golly(rule):
    assert_matches_golly(make_soup(random.Random(rule), rule, 20), 7)


@needs_bgolly
def test_golly_patterns_match_bgolly():
    paths = sorted(GOLLY_PATTERNS.iterdir())
    assert len(paths) > 10
    for path in paths:
        pattern = lifecodec.read(path)
        generations = 3 if pattern.rule.startswith("R500") else 20
        options = "-a", "Larger than Life", "-m", str(generations)
        expected = loads(run_bgolly(dumps(pattern, "rle").encode(), ".rle", *options))
        assert compute_digest(pattern.advance(generations)) == compute_digest(expected), path.name


def test_uncompiled_engine_gives_same_cells():
    rng = random.Random(1)
    cases = [*((code, 2) for code in CODES), ("M", 6), ("N", 12), ("W", 4), ("G", 4)]
    rules = [RandomRule(rng, code, radius, rng.random() < 0.3) for code, radius in cases]
    patterns = [make_soup(rng, rule.text, 7, rule.state_count) for rule in rules]
    code = """if True:
        import sys, lifecodec
        for text in sys.stdin.read().split("\\0"):
            print(list(lifecodec.loads(text).advance(3).cells()))
    """
    output = run_interpreted(code, "\0".join(dumps(p, "rle") for p in patterns).encode())
    assert output.decode().splitlines() == [str(list(p.advance(3).cells())) for p in patterns]


@pytest.mark.parametrize("distance", [61, 10**6, 2**30])
def test_distant_objects_evolve_separately(distance):
    def duplicate(pattern):
        cells = [(x + d, y - d) for x, y, _ in pattern.cells() for d in (0, distance)]
        return Pattern.from_cells(cells, pattern.rule)

    assert duplicate(BUG).advance(900) == duplicate(BUG.translate(-300, -300))


def test_one_engine_serves_many_rules_and_counts_flips():
    rng = random.Random(2)
    engine = create_engine(compile_rule(BUG.rule))
    for code, radius in [("M", 2), ("W", 2), ("+", 33), ("M", 2), ("G", 3), ("L", 1), ("N", 2)]:
        rule = RandomRule(rng, code, radius)
        pattern = make_soup(rng, rule.text, 6, rule.state_count)
        engine.load_runs(pattern._runs, compile_rule(rule.text), (*pattern.position, 0))
        engine.step()
        before, after = to_dict(pattern), rule.step(to_dict(pattern))
        assert engine.population == len(after)
        assert engine.flip_count == sum(before.get(c) != after.get(c) for c in before | after)
        assert engine.to_runs()[0].records == pattern.advance(1)._runs.records
