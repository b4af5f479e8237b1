"""Two-state rules of range 1, as tables indexed by the 3 x 3 neighborhood.

A table has the next state for each of the 512 neighborhoods, whose cell (x, y) is bit 3y + x.
"""

from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.rules.birth_survival import TERM_PATTERN, cache_by_neighborhood, select_letters
from lifecodec.rules.model import MOORE, Neighborhood, Rule
from lifecodec.rules.notation import Notation
from lifecodec.rules.parser import decode_map_table
from lifecodec.rules.symmetry import find_table_symmetries, transform_neighborhood
from lifecodec.shapes.lattices import HEXAGONAL, SQUARE, get_lattice_transforms
from lifecodec.shapes.transforms import Transform

_CENTER_BIT = 16
_INVERSION = bytes.maketrans(b"\0\1", b"\1\0")
NEIGHBORHOODS = {
    "": MOORE,
    "H": Neighborhood(1, (1, 1, 0, 1, 1, 1, 0, 1, 1), HEXAGONAL),
    "V": Neighborhood(1, (0, 1, 0, 1, 1, 1, 0, 1, 0)),
}
# Golly orders the cells of a two-state hexagonal MAP rule from the bottom row to the top row.
_TWO_STATE_HEXAGONAL_MAP_CELLS = (7, 8, 3, 4, 5, 0, 1)

# One configuration per condition. Cells are numbered 1 to 9 in row-major order.
# If over half of the neighbors are alive, the letter describes the dead cells instead.
_CONFIGURATIONS = {
    "": (
        {"": ""},
        {"c": "1", "e": "2"},
        {"a": "12", "c": "13", "e": "24", "i": "28", "k": "29", "n": "19"},
        {"a": "124", "c": "137", "e": "246", "i": "123", "j": "126"}
        | {"k": "249", "n": "127", "q": "129", "r": "128", "y": "279"},
        {"a": "1234", "c": "1379", "e": "2468", "i": "1278", "j": "1268", "k": "1267", "n": "1237"}
        | {"q": "1249", "r": "1248", "t": "1238", "w": "1269", "y": "1279", "z": "1289"},
    ),
    "H": (
        {"": ""},
        {"": "1"},
        {"o": "12", "m": "16", "p": "19"},
        {"o": "126", "m": "129", "p": "168"},
    ),
}


class BinaryTable(NamedTuple):
    """A two-state transition of range 1. Generation g uses `tables[g % len(tables)]`."""

    tables: tuple[bytes, ...]
    lattice: str = SQUARE
    is_isotropic: bool = False
    """True if it is known to have every symmetry of `lattice`."""

    def find_symmetries(self) -> tuple[Transform, ...]:
        transforms = get_lattice_transforms(self.lattice)
        # The second table is derived from the first, and has the same symmetries.
        return (
            transforms if self.is_isotropic else find_table_symmetries(self.tables[0], transforms)
        )

    def compute_fingerprint(self) -> Hashable:
        return self.tables


def lower_range_one(notation: Notation) -> Rule:
    """Lower a birth/survival, MAP or Wolfram rule to two states, without its `grid`."""
    table = build_transition_table(notation)
    if notation.family == "birth/survival":
        return _create_rule(table, NEIGHBORHOODS[notation.neighborhood], True)
    if notation.family == "wolfram":
        return _create_rule(table, _find_neighborhood(table)._replace(lattice=SQUARE), False)
    return lower_table(table)


def lower_table(table: bytes) -> Rule:
    """Return the rule of 512 next states, which may include B0. They determine its lattice."""
    return _create_rule(table, _find_neighborhood(table), False)


def build_transition_table(notation: Notation) -> bytes:
    """Return the table of a birth/survival, MAP or Wolfram rule, without B0 emulation."""
    if notation.family == "birth/survival":
        build_mask = _MASK_BUILDERS[notation.neighborhood]
        birth = sum(map(build_mask, TERM_PATTERN.findall(notation.birth)))
        survival = sum(map(build_mask, TERM_PATTERN.findall(notation.survival)))
        states = birth.to_bytes(128, "little") + survival.to_bytes(128, "little")
        return index_conditions(notation.neighborhood)[1].translate(states)
    if notation.family == "wolfram":  # cells never die, and each row is born from the one above
        number = int(notation.canonical_string.partition(":")[0].lower().lstrip("wolfram"))
        if number > 254 or number % 2:
            raise Error(f"expected an even Wolfram number from 0 to 254, got {number}")
        return bytes((i >> 4 | number >> (i << 2 & 4 | i & 2 | i >> 2 & 1)) & 1 for i in range(512))
    if notation.state_count > 256:
        raise Error(f"expected 2 to 256 states, got {notation.state_count}")
    bits = decode_map_table(notation)
    return bytes(bits[i >> 3] >> (~i & 7) & 1 for i in get_map_bit_indices(notation))


def get_map_bit_indices(notation: Notation) -> list[int]:
    """Return the index of each neighborhood's bit in a MAP rule."""
    if notation.neighborhood == "H" and notation.state_count == 2:
        return _index_map_bits(_TWO_STATE_HEXAGONAL_MAP_CELLS)
    return _index_map_bits(tuple(_get_cells(notation.neighborhood)))


def _build_mask(term: str, neighborhood: str) -> int:
    """Return an integer whose byte i is 1 if `term`, such as "2-a", includes condition i."""
    indices = index_conditions(neighborhood)[0]
    return sum(1 << 8 * indices[term[0] + letter] for letter in select_letters(term, neighborhood))


_MASK_BUILDERS = cache_by_neighborhood(_build_mask)


def _create_rule(table: bytes, neighborhood: Neighborhood, is_isotropic: bool) -> Rule:
    """With B0, the cells are inverted in each generation in which the background is alive."""
    tables: tuple[bytes, ...] = (table,)
    if table[0] and table[511]:
        tables = (table[::-1].translate(_INVERSION),)
    elif table[0]:
        tables = table.translate(_INVERSION), table[::-1]
    transition = BinaryTable(tables, neighborhood.lattice, is_isotropic)
    return Rule(transition, 2, neighborhood, len(tables))


def _find_neighborhood(table: bytes) -> Neighborhood:
    states = int.from_bytes(table, "little")
    differences = (states ^ states >> (8 << cell) for cell in range(9))
    masks = zip(differences, _get_dead_cell_masks(), strict=True)
    weights = [int(difference & mask != 0) for difference, mask in masks]
    return create_neighborhood((*weights[:4], 1, *weights[5:]))


@cache
def _get_dead_cell_masks() -> list[int]:
    """For each cell, return an integer whose byte i is 1 if the cell is dead in neighborhood i."""
    return [int.from_bytes([~i >> cell & 1 for i in range(512)], "little") for cell in range(9)]


def create_neighborhood(weights: tuple[int, ...]) -> Neighborhood:
    """Return the 3 x 3 neighborhood, on the hexagonal lattice if only that diagonal is used."""
    is_hexagonal = (weights[0] or weights[8]) and not (weights[2] or weights[6])
    return Neighborhood(1, weights, HEXAGONAL if is_hexagonal else SQUARE)


def _get_cells(neighborhood_code: str) -> list[int]:
    return [i for i, weight in enumerate(NEIGHBORHOODS[neighborhood_code].weights) if weight]


@cache
def _index_map_bits(cells: tuple[int, ...]) -> list[int]:
    """Return the MAP bit index of each neighborhood. `cells[0]` is the most significant bit."""
    return [sum((i >> cell & 1) << bit for bit, cell in enumerate(cells[::-1])) for i in range(512)]


@cache
def index_conditions(neighborhood_code: str) -> tuple[dict[str, int], bytes]:
    """Return the index of each condition, such as "3q", and that of each neighborhood's condition.

    The latter is 128 higher if the center is alive.
    """
    mask = sum(1 << cell for cell in _get_cells(neighborhood_code)) - _CENTER_BIT
    names = {i & mask: str((i & mask).bit_count()) for i in range(512)}
    for count, configurations in enumerate(_CONFIGURATIONS.get(neighborhood_code, ())):
        for letter, cells in configurations.items():
            base_bits = sum(1 << int(cell) - 1 for cell in cells)
            for transform in get_lattice_transforms(NEIGHBORHOODS[neighborhood_code].lattice):
                bits = transform_neighborhood(base_bits, transform)
                names[bits] = f"{count}{letter}"
                if 2 * count < mask.bit_count():
                    names[bits ^ mask] = f"{mask.bit_count() - count}{letter}"
    indices = {name: index for index, name in enumerate(sorted(set(names.values())))}
    return indices, bytes(indices[names[i & mask]] + 8 * (i & _CENTER_BIT) for i in range(512))
