"""A pattern evolves the same at both ends of its rule range, and differently just outside."""

from base64 import b64encode
from itertools import pairwise
from random import Random

import pytest
from support import GUN_RLE

import lifecodec
from lifecodec import Pattern, analyze
from lifecodec.rules import parse_rule
from lifecodec.rules.birth_survival import ALPHABETS
from lifecodec.rules.parser import decode_map_table
from lifecodec.rules.transitions import build_transition_table

LIFE_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)
ISOTROPIC_RULES = "B2-a/S12", "B2o/S2m34H", "2a3/3-k4/3"
RULES = [
    *ISOTROPIC_RULES,
    *("B3/S23", "B2/S34H", "B2/S013V", "B0135/S3", "B01245/S0135678"),
    *("B0123478/S34678", "B013/S2H", "B01/S1V", "23/34/4", "3/2/4H"),
    *(LIFE_MAP, f"{LIFE_MAP}/3", "MAPFgFoF2gXgH5oF4B+gH4A6A", "MAPAAD/6A", "B3/S23History"),
    *("R2,C2,S4,6-9,B7-9", "R2,C3,S3-4,B4,NN", "R2,C0,M1,S5..9,B6..7,NM", "R1,C2,S2-3,B4,NL"),
    *("R2,C2,S1,B0-5,NN", "R2,C2,S0-1,6-12,B0-8,NN", "R1,C2,S4-9,B5-6,NW121222121"),
    *("R1,C2,S7-10,B5-6,NG", "R1,C3,S4-6,B5-6,NW111101111,021", "R1,C2,S1-3,B3,NW191202111"),
    *("B3/S23:T6,5", "B3/S23:P6,6", "B3/S23:K6*,6", "B3/S23:C6,6", "B3/S23:S6", "B3/S23:T0,5"),
    *("B3/S23:T6+1,6", "B0135/S3:P6,6", "R2,C2,S4,6-9,B7-9:T7,7", "R1,C2,S2-3,B4,NL:T10,8"),
]


def list_conditions(rule, is_isotropic):
    """Return whether the rule has each condition, and a function from conditions to a rule."""
    notation = parse_rule(rule)
    code, state_count = notation.neighborhood, notation.state_count
    if notation.family == "map":
        data = decode_map_table(notation)
        bits = f"{int.from_bytes(data):0{8 * len(data)}b}"

        def format_map(indices):
            number = sum(1 << len(bits) - 1 - index for index in indices)
            return f"MAP{b64encode(number.to_bytes(len(data))).decode()}/{state_count}"

        return {index: bit == "1" for index, bit in enumerate(bits)}, format_map

    def format_rule(conditions):
        separator = "," * (notation.family == "range")
        birth, survival = (separator.join(c[1:] for c in conditions if c[0] == s) for s in "BS")
        if separator:
            return f"R{notation.parameters[0]},C{state_count},S{survival},B{birth},N{code or 'M'}"
        return f"B{birth}/S{survival}/C{state_count}{code}"

    if notation.family == "range":
        sides = dict(zip("SB", notation.parameters[2:], strict=True))
        return {
            f"{side}{count}": any(low <= count <= high for low, high in intervals)
            for side, intervals in sides.items()
            for count in range(25)
        }, format_rule
    table, conditions = build_transition_table(notation), {}
    for side in "BS":
        for count, letters in enumerate(ALPHABETS[code]):
            for letter in letters if letters and is_isotropic else [""]:
                name = f"{side}{count}{letter}"
                index = build_transition_table(parse_rule(format_rule([name]))).index(1)
                conditions[name] = bool(table[index])
    return conditions, format_rule


def iter_outside_rules(min_rule, max_rule, is_isotropic):
    """Yield the rules that lack one condition of `min_rule`, or add one to `max_rule`."""
    _, colon, grid = min_rule.partition(":")
    for rule, is_removed in (min_rule, True), (max_rule, False):
        conditions, format_rule = list_conditions(rule, is_isotropic)
        included = {name for name in conditions if conditions[name]}
        for name in conditions:
            if conditions[name] == is_removed and name not in (0, "B0"):
                yield format_rule(sorted(included ^ {name})) + colon + grid


def evolves_the_same(phases, rule):
    for phase, successor in pairwise(phases):
        if list(phase.replace(rule=rule).advance(1).cells()) != list(successor.cells()):
            return False
    return True


@pytest.mark.parametrize("rule", RULES)
def test_range_is_exact(rule):
    random, checked_count = Random(rule), 0
    for _ in range(40):
        cells = [(random.randrange(-3, 3), random.randrange(-2, 2)) for _ in range(14)]
        cells = cells[: random.randrange(3, 15)]
        pattern = Pattern.from_cells(cells, rule, generation=random.randrange(2))
        if pattern.advance(64).population > 40:
            continue
        analysis = analyze(pattern, max_generations=64)
        if analysis.min_rule is None or (analysis.lifespan or 0) > 30:
            continue
        phases = [pattern.flatten() if "History" in rule else pattern]
        for _ in range(100):
            phases.append(phases[-1].advance(1))
        ranges = [(analysis.min_rule, analysis.max_rule, rule in ISOTROPIC_RULES)]
        if analysis.min_isotropic_rule:
            ranges.append((analysis.min_isotropic_rule, analysis.max_isotropic_rule, True))
        for min_rule, max_rule, is_isotropic in ranges:
            assert evolves_the_same(phases, min_rule)
            assert evolves_the_same(phases, max_rule)
            for outside_rule in iter_outside_rules(min_rule, max_rule, is_isotropic):
                try:
                    assert not evolves_the_same(phases, outside_rule), (cells, outside_rule)
                except lifecodec.Error as error:  # the neighborhood has no such count
                    assert "must be from" in str(error)
        if (checked_count := checked_count + 1) == 2:
            break
    assert checked_count


def test_range_of_a_gun_is_exact():
    phases = [lifecodec.loads(GUN_RLE)]
    for _ in range(150):
        phases.append(phases[-1].advance(1))
    analysis = analyze(phases[0])
    rules = analysis.min_isotropic_rule, analysis.max_isotropic_rule
    assert all(evolves_the_same(phases, rule) for rule in rules)
    assert not any(evolves_the_same(phases, rule) for rule in iter_outside_rules(*rules, True))


def test_range_of_the_glider():
    analysis = analyze(lifecodec.loads("bo$2bo$3o!"))
    assert (analysis.min_rule, analysis.max_rule) == ("B3/S23", "B3678/S0235678")
    assert analysis.min_isotropic_rule == "B3aijn/S2ae3jnr"
    assert analysis.max_isotropic_rule == "B2ikn34-r5-n678/S0234-k5678"


def test_rule_table_has_no_range():
    definition = "@RULE Static\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none"
    analysis = analyze(Pattern.from_cells([(0, 0, 2)], "Static", rule_definition=definition))
    assert (analysis.kind, analysis.stator_size) == ("still life", 1)
    assert analysis.min_rule is analysis.max_isotropic_rule is analysis.undecided is None
