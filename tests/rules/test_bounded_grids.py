"""Bounded grids: their grammar, their joined edges, and the border step around each kernel."""

import random
from itertools import pairwise, product

import pytest
from rules.golly import needs_golly, run_golly

from lifecodec import Error, LimitError, Pattern, dumps, loads
from lifecodec.engines.selection import create_engine
from lifecodec.rules import parse_rule
from lifecodec.rules.compiler import compile_rule
from lifecodec.shapes.lattices import TRIANGULAR, transform_cell
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS

GLIDER = loads("bo$2bo$3o!")
RULES = [
    *("B3/S23", "B2-a3i/S12", "B2/S34H", "B013/S2V", "B0125/S248", "W30", "MAPFh3oVA"),
    *("345/2/4", "/2/3H", "LifeHistory", "B36/S23Super", "LifeInvestigator", "WireWorld"),
    *("R2,C2,S6-11,B7-9", "R3,C4,S5-12,B6-9,NN", "R2,C2,S3-9,B0,4-6,NH", "R1,C2,S2-5,B4-5,NL"),
    *("R2,C3,S8-16,B9-14,NL", "R1,C2,S3-9,B4-7,NW123405210L"),
]
# Its decision diagram has nearly the maximum number of nodes.
LARGE_MAP_RULE = (
    "MAPOcV9R5Uj1loxJJYdXXDfB5x4M4TX3cf2FhA1vsV+iJYHxyWxuHJTCn6/nsrGttmsSQgZ1JuQ9Cdn97QUX89XdA"
)
SUFFIX_TEMPLATES = [
    *("P{w},{h}", "T{w},{h}", "P{w},0", "P0,{h}", "T{w},0", "T0,{h}"),
    *("T{w}{s:+},{h}", "T{w},{h}{s:+}", "K{w}*,{h}", "K{w},{h}*"),
    *("K{w}*{s:+},{h}", "K{w},{h}*{s:+}", "C{w},{h}", "S{w}"),
]


def parse_grid(suffix, rule="B3/S23"):
    return parse_rule(f"{rule}:{suffix}").grid


def get_cells(pattern):
    return {(x, y): state for x, y, state in pattern.cells()}


def make_pattern(cells, rule, generation=0):
    pattern = Pattern.from_cells([(*cell, state) for cell, state in cells.items()], rule=rule)
    return pattern.replace(generation=generation)


def make_soup(rng, rule):
    compiled_rule = compile_rule(rule)
    grid = compiled_rule.grid
    xs, ys = (range(-(size // 2), (size + 1) // 2) or range(-3, 4) for size in grid[1:3])
    states = [0, 0, 1, 1, rng.randrange(compiled_rule.state_count)]
    cells = {cell: state for cell in product(xs, ys) if (state := rng.choice(states))}
    return make_pattern(cells or {(0, 0): 1}, rule, rng.randrange(2))


def iter_soups(seed, rules, max_size):
    rng = random.Random(seed)
    for rule in rules:
        for template in SUFFIX_TEMPLATES[: 2 if rule.startswith("R") else None]:
            width, height = rng.randint(1, max_size), rng.randint(1, max_size)
            yield make_soup(
                rng, f"{rule}:{template.format(w=width, h=height, s=rng.randint(-9, 9))}"
            )


def step_reference(pattern):
    """Copy the joined cells around the grid, step on the unbounded plane, and crop."""
    rule, cells = compile_rule(pattern.rule, pattern.rule_definition), get_cells(pattern)
    grid, radius = rule.grid, rule.neighborhood.radius
    xs = range(grid.left, grid.left + grid.width) or range(-40, 40)
    ys = range(grid.top, grid.top + grid.height) or range(-40, 40)
    offset = (grid.left + grid.top) % 2
    extended_cells = {
        (x + offset, y): state
        for x in range(xs.start - radius, xs.stop + radius)
        for y in range(ys.start - radius, ys.stop + radius)
        if (state := cells.get(grid.find_joined_cell(x, y)))
    }
    unbounded = make_pattern(extended_cells, pattern.rule.partition(":")[0], pattern.generation)
    cells = {(x - offset, y): state for (x, y), state in get_cells(unbounded.advance(1)).items()}
    cells = {(x, y): state for (x, y), state in cells.items() if x in xs and y in ys}
    return make_pattern(cells, pattern.rule, pattern.generation + 1)


def load_engine(pattern):
    rule = compile_rule(pattern.rule, pattern.rule_definition)
    engine = create_engine(rule)
    engine.load_runs(pattern._shape, rule, (*pattern.position, pattern.generation))
    return engine


def assert_matches_golly(pattern, generations):
    populations, expected = run_golly(pattern, generations)
    engine = load_engine(pattern)
    for population in populations:
        engine.step()
        assert engine.population == population, pattern.rule
    actual = get_cells(pattern.advance(generations))
    assert actual == {(x, y): state for x, y, state in expected}, pattern.rule


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("P4,2", "...... .0123. .4567. ......"),
        ("T4,2", "745674 301230 745674 301230"),
        ("T4+1,2", "674567 301230 745674 012301"),
        ("T4,2+1", "345670 701234 345670 701234"),
        ("K4*,2", "476547 301230 745674 032103"),
        ("K4*+1,2", "765476 301230 745674 321032"),  # as Golly runs it; its manual differs
        ("K2,3*", "1450 5014 3232 1450 5014"),
        ("K2,4*+1", "7676 5014 3232 1450 7676 5014"),
        ("C3,3", "08762 80126 53453 26780 62108"),
        ("S3", "00362 00126 13457 26788 62588"),
    ],
)
def test_outside_cells_are_joined_to_the_expected_cells(suffix, expected):
    grid = parse_grid(suffix)
    xs, ys = range(grid.left, grid.left + grid.width), range(grid.top, grid.top + grid.height)
    labels = {(x, y): str(index) for index, (y, x) in enumerate(product(ys, xs))}
    actual = [
        "".join(labels.get(grid.find_joined_cell(x, y), ".") for x in range(xs[0] - 1, xs[-1] + 2))
        for y in range(ys[0] - 1, ys[-1] + 2)
    ]
    assert actual == expected.split()


@pytest.mark.parametrize(
    "suffixes",
    [
        "T20 t20, T20,20 T20+20,20 T20,20+0",
        "T30+25,8 T30-5,8 T30+55,8",
        "K8,6 K8,6* K8,6*+6",
        "K8*+1,6 K8*-3,6 K8*+2,6",
        "K7*+1,6 K7*,6",
        "K2*,6 T2+1,6",
        "K2*+1,6 T2,6",
        "C1,6 K1,6*",
        "S1 C1 T1",
    ],
)
def test_equal_behaviour_gives_equal_grids(suffixes):
    assert len({parse_grid(suffix) for suffix in suffixes.split()}) == 1


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("R3,C2,S2,B3:P0,0", (6, 6)), ("R3,C2,S2,B3:T20,0", (20, 6)), ("R2,C2,S2,B3,NL:T5", (8, 8))],
)
def test_larger_than_life_grid_is_at_least_twice_the_radius(rule, expected):
    assert parse_rule(rule).grid[1:3] == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("B3/S23:S20,30", "a sphere must be square, got width 20 and height 30"),
        ("B3/S23:S0", "width and height of a sphere must be at least 1"),
        ("B3/S23:K20,0*", "width and height of a Klein bottle must be at least 1"),
        ("B3/S23:T20+1,0", "a shift requires a width and a height"),
        ("B3/S23:T20+1,20+2", "only one of the width and the height"),
        ("B3/S23:P20+1,20", "a shift requires a torus .* got a plane"),
        ("B3/S23:T20*,20", "a twist .* requires a Klein bottle"),
        ("B3/S23:K20*,20*", "a Klein bottle has one twist"),
        ("B3/S23:K20*,20+1", "must be on its twisted"),
        ("R2,C2,S2,B3:K20*,20", "a Larger than Life rule requires a plane"),
        ("B3/S23:Q20", "expected P, T, K, C or S"),
        ("B3/S23:T2000000001,20", "exceeds the limit of 2,000,000,000"),
    ],
)
def test_invalid_grid_converts_but_does_not_run(rule, message):
    pattern = GLIDER.replace(rule=rule)
    assert loads(dumps(pattern, "rle")).rule == rule
    with pytest.raises(Error, match=message):
        pattern.advance(1)


def test_cell_outside_the_grid_is_an_error():
    pattern = GLIDER.replace(rule="B3/S23:T20,7", position=(8, 0))
    with pytest.raises(Error, match=r"cell \(10, 1\) .* x from -10 to 9 and y from -3 to 3"):
        pattern.advance(1)


def test_pattern_too_long_for_a_tube_is_refused():
    with pytest.raises(LimitError, match="exceeds the limit of 2,000,000,000"):
        make_pattern({(0, 0): 1, (2**40, 0): 1}, "B3/S23:T0,9").advance(1)


@pytest.mark.parametrize("rule", RULES)
def test_engine_matches_reference(rule):
    for pattern in iter_soups(rule, [rule], 12):
        engine, phases = load_engine(pattern), [pattern]
        flip_count = 0
        for _ in range(4):
            phases.append(step_reference(phases[-1]))
        for before, after in pairwise(map(get_cells, phases)):
            flip_count += len({cell for cell, _ in before.items() ^ after.items()})
            assert engine.step() or before == after
            assert (engine.population, engine.flip_count) == (len(after), flip_count), pattern.rule
        assert get_cells(pattern.advance(4)) == get_cells(phases[-1]), pattern.rule


def test_step_returns_0_for_a_still_life_across_an_edge():
    block = make_pattern(dict.fromkeys(product((-5, 4), (-5, 4)), 1), "B3/S23:T10,10")
    assert not load_engine(block).step()


@pytest.mark.parametrize(
    ("suffix", "start", "expected"),
    [
        ("T1000000,1000000", (499_950, 499_950), (-499_950, -499_950)),
        ("T2000000000+777,2000000000", (0, 999_999_950), (877, -999_999_950)),
        ("T1000000+5000,20", (0, -5), (25_100, -5)),
        ("T0,20", (10**12, -5), (10**12 + 100, -5)),
    ],
)
def test_glider_crosses_the_edges_of_a_huge_grid(suffix, start, expected):
    pattern = GLIDER.replace(rule=f"B3/S23:{suffix}", position=start)
    assert get_cells(pattern.advance(400)) == get_cells(pattern.replace(position=expected))


@pytest.mark.parametrize("suffix", ["T20,20", "T9+4,7", "T8,11-3", "T0,9", "T9,0"])
def test_spaceship_wraps_around_a_torus_in_a_long_advance(suffix):
    pattern = GLIDER.replace(rule=f"B3/S23:{suffix}")
    grid = parse_grid(suffix)
    for distance in range(10**15, 10**15 + 20):
        cells = get_cells(GLIDER.advance(4 * distance + 1))
        expected = {grid.find_joined_cell(*cell): 1 for cell in cells}
        assert get_cells(pattern.advance(4 * distance + 1)) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "B3/S23:T128,129",
        "B0125/S248:T131+70,128",
        "B2/S34H:T128,130-1",
        "B/S:T128",
        "345/2/4:T128",
        f"{LARGE_MAP_RULE}:T128",
    ],
)
def test_dense_torus_matches_the_border_step(rule):
    pattern = make_soup(random.Random(rule), rule)
    engine = load_engine(pattern)
    engine.advance(35)
    runs, dx, dy = engine.to_runs()
    expected = Pattern(runs, pattern.translate(dx, dy).position)
    assert get_cells(pattern.advance(35)) == get_cells(expected)


@pytest.mark.parametrize("rule", RULES)
def test_symmetries_commute_with_advance(rule):
    for pattern in iter_soups(rule, [rule], 9):
        compiled_rule = compile_rule(pattern.rule)
        if compiled_rule.neighborhood.lattice != TRIANGULAR:
            for matrix in compiled_rule.symmetries:
                assert is_commutative(pattern, matrix), (pattern.rule, matrix)


@pytest.mark.parametrize("suffix", ["P8,8", "P9,8", "P8,9", "T9,9", "T10,8", "T9,10"])
def test_triangular_symmetries_are_the_flips_that_commute(suffix):
    rule = f"R1,C2,S2-5,B4-5,NL:{suffix}"
    pattern = make_soup(random.Random(rule), rule)
    flips = [matrix for matrix in SQUARE_TRANSFORMS if matrix[0]]
    expected = [matrix for matrix in flips if is_commutative(pattern, matrix)]
    actual = [
        (1 if x2 > x0 else -1, 0, 0, 1 if y2 > y0 else -1)
        for matrix in compile_rule(rule).symmetries
        for (x0, y0), (x2, y2) in [[transform_cell(TRIANGULAR, matrix, i, i) for i in (0, 2)]]
    ]
    assert sorted(actual) == sorted(expected)


def test_rle_of_a_full_triangular_grid_has_no_margin():
    pattern = make_pattern({(-5, -5): 1, (4, 4): 1}, "R1,C2,S2,B3,NL:P10,10")
    assert dumps(pattern, "rle").startswith("#CXRLE Pos=-5,-5\nx = 10, y = 10,")


@pytest.mark.parametrize("template", SUFFIX_TEMPLATES)
@pytest.mark.parametrize(("width", "height", "shift"), [(8, 8, 4), (7, 7, 1), (8, 6, 1)])
def test_no_symmetry_of_the_grid_is_omitted(template, width, height, shift):
    rule = f"B1357/S1357:{template.format(w=width, h=height, s=shift)}"
    pattern, grid = make_soup(random.Random(rule), rule), parse_rule(rule).grid
    matrices = [m for m in SQUARE_TRANSFORMS if m[0] or grid.width == grid.height]
    expected = [matrix for matrix in matrices if is_commutative(pattern, matrix)]
    assert sorted(compile_rule(rule).symmetries) == sorted(expected)


def is_commutative(pattern, matrix):
    grid = parse_rule(pattern.rule).grid

    def transform_cells(pattern):
        return {grid.transform_cell(matrix, *xy): state for xy, state in get_cells(pattern).items()}

    image = make_pattern(transform_cells(pattern), pattern.rule, pattern.generation)
    return get_cells(image.advance(3)) == transform_cells(pattern.advance(3))


@needs_golly
@pytest.mark.parametrize("rule", RULES)
def test_soups_match_golly(rule):
    for pattern in iter_soups(rule, [rule] * (4 if rule.startswith("R") else 1), 20):
        assert_matches_golly(pattern, 12)


@needs_golly
@pytest.mark.parametrize("template", SUFFIX_TEMPLATES)
def test_gliders_on_a_large_grid_match_golly(template):
    rng = random.Random(template)
    rule = f"B3/S23:{template.format(w=700, h=rng.choice([12, 600]), s=333)}"
    grid, cells = parse_rule(rule).grid, {}
    for matrix in SQUARE_TRANSFORMS[::2]:
        x, y = (rng.randint(3, (size or 99) - 4) - size // 2 for size in grid[1:3])
        a, b, c, d = matrix
        cells |= {(x + a * u + b * v, y + c * u + d * v): 1 for u, v in get_cells(GLIDER)}
    assert_matches_golly(make_pattern(cells, rule), 1500)
