"""The mod of an object, and the symmetry of its phases taken together."""

__lazy_modules__ = ["lifecodec.life.grid_forms"]

from collections.abc import Iterator

from lifecodec.engines.cells import CellList
from lifecodec.engines.phase_statistics import Isometry, find_isometries
from lifecodec.engines.replay import Replay
from lifecodec.life.grid_forms import compute_grid_form
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import SQUARE
from lifecodec.shapes.transforms import IDENTITY


def find_kinetic_symmetry(replay: Replay, period: int, symmetry: str | None) -> tuple[int, str]:
    """Return the mod and kinetic symmetry on an unbounded grid. `symmetry` is that of a phase."""
    static_group = [(IDENTITY, 0, 0)] if symmetry == "C1" else find_isometries(replay, 0)
    is_square = replay.rule.neighborhood.lattice == SQUARE
    name = _name_square_group(static_group) if is_square else _name_group(static_group, 1)
    for mod in _iter_mod_candidates(replay.rule, period, len(static_group)):
        if coset := find_isometries(replay, mod):
            if is_square:
                return mod, name + _name_square_group(static_group + coset)
            return mod, f"{name} {_name_group(static_group, period // mod, coset)}"
    return period, name


def find_grid_mod(replay: Replay, period: int) -> int:
    """Return the mod under the symmetries of a bounded grid."""

    def compute_form(generation: int) -> object:
        states = replay.start_engine(generation).copy_to(CellList()).to_states()
        return compute_grid_form([states], replay.rule)

    candidates = _iter_mod_candidates(replay.rule, period, 1)
    return next((mod for mod in candidates if compute_form(mod) == compute_form(0)), period)


def _iter_mod_candidates(rule: Rule, period: int, static_order: int) -> Iterator[int]:
    """The period is the mod times the order of a transform, modulo the static symmetry."""
    for order in 6, 4, 3, 2:
        is_subgroup = len(rule.symmetries) % (order * static_order) == 0
        if is_subgroup and period % (order * rule.time_period) == 0:
            yield period // order


def _name_group(group: list[Isometry], index: int, coset: list[Isometry] | None = None) -> str:
    """Name the group that has `group` as a subgroup of `index`, as `Identity.symmetry` does."""
    has_reflection = any(a * d < b * c for (a, b, c, d), _, _ in group + (coset or []))
    return f"{'D' if has_reflection else 'C'}{len(group) * index}"


def _name_square_group(isometries: list[Isometry]) -> str:
    """Return Dean Hickerson's symbol for the group that `isometries` generate.

    Its letter locates the center or the axis: c on a cell, e on an edge and k on a corner.
    """
    offsets = {matrix: (dx, dy) for matrix, dx, dy in isometries}
    has_orthogonal_axis = (-1, 0, 0, 1) in offsets or (1, 0, 0, -1) in offsets
    diagonal_offset = offsets.get((0, 1, 1, 0)) or offsets.get((0, -1, -1, 0))
    if offset := offsets.get((0, -1, 1, 0)) or offsets.get((0, 1, -1, 0)):
        return ("*" if has_orthogonal_axis else "r") + "ck"[sum(offset) % 2]
    if offset := offsets.get((-1, 0, 0, -1)):
        symbol = "+" if has_orthogonal_axis else "x" if diagonal_offset else "."
        return symbol + "cek"[offset[0] % 2 + offset[1] % 2]
    if offset := offsets.get((-1, 0, 0, 1)):
        return "-" + "ce"[offset[0] % 2]
    if offset := offsets.get((1, 0, 0, -1)):
        return "-" + "ce"[offset[1] % 2]
    if diagonal_offset:  # only a glide reflection can have its axis between the cell centers
        return "/e" if sum(diagonal_offset) % 2 else "/"
    return "n"
