"""Properties of a detected cycle. Most of these functions advance its engine."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.cycle import Cycle, Workspace
from lifecodec.engines.engine import Engine
from lifecodec.engines.layered_encoder import LayeredEncoder
from lifecodec.interrupts import allow_interrupts
from lifecodec.shapes.lattices import SQUARE, TRIANGULAR
from lifecodec.shapes.transforms import MATRICES, SQUARE_TRANSFORMS, Transform

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.shapes.transforms import transform_x, transform_y

# Indexed by the number of orthogonal reflection axes, and then of diagonal ones.
_DIHEDRAL_SYMMETRIES = ("", "D2_x", "D4_x"), ("D2_+",), ("D4_+", "", "D8")
# The last rule that `_has_life_geometry` accepted.
_last_rule = cython.declare(object, None)


def iter_phases(cycle: Cycle, min_population_only: bool = False) -> Iterator[CellList]:
    """Yield the phases of the next period, from the initial one. The `CellList` is reused."""
    engine: Engine = cycle.workspace.engine
    for _ in range(cycle.period):
        if not min_population_only or engine.population == cycle.min_population:
            yield engine.copy_to(cycle.workspace.saved_phase)
        engine.step()


def iter_canonical_phases(cycle: Cycle) -> Iterator[CellList]:
    """Yield the candidates for a canonical form: the phases of minimum population.

    In a rule that alternates, they are instead all phases at an even generation.
    """
    if (time_period := cycle.workspace.time_period) == 1:
        return iter_phases(cycle, True)
    first_phase = -cycle.start_generation % time_period if cycle.min_population else 0
    return islice(iter_phases(cycle), first_phase, None, time_period)


def measure_object(
    cycle: Cycle, generations_state_count: cython.int = 0
) -> tuple[int, int, int, str, int, float, str]:
    """Return the period, dx, dy, apgcode, minimum population, heat and symmetry.

    The grid must be unbounded. `generations_state_count` is that of `encode_state`. The workspace
    is released, which saves the caller a Python-level call.
    """
    if _has_life_geometry(cycle):
        symmetry, code = _classify_square_symmetry(cycle, 255), _encode_phases(cycle, False)
    else:
        symmetry = _classify_symmetry(cycle)
        code = _encode_layers(cycle, False, generations_state_count)
    if cycle.dx or cycle.dy:
        apgcode = f"xq{cycle.period}_{code}"
    elif cycle.period > 1:
        apgcode = f"xp{cycle.period}_{code}"
    else:
        apgcode = f"xs{cycle.min_population}_{code}"
    heat = cython.cast(cython.double, cycle.flip_count) / cycle.period
    cycle.release_workspace()
    return cycle.period, cycle.dx, cycle.dy, apgcode, cycle.min_population, heat, symmetry


def compute_object_key(cycle: Cycle) -> str:
    """Return a key that identifies an object within its rule, in any phase and orientation.

    The grid must be unbounded. The key is cheaper than the apgcode, since it has fewer phases.
    """
    if _has_life_geometry(cycle):
        return _encode_phases(cycle, True)
    return _encode_layers(cycle, cycle.workspace.time_period == 1, 0)


@cython.cfunc
@cython.inline
def _has_life_geometry(cycle: Cycle) -> cython.bint:
    """Return whether the rule has two states, one transition and all symmetries of the square."""
    global _last_rule
    rule: Any = cycle.workspace.engine.rule
    if rule is not _last_rule:
        if rule.state_count > 2 or rule.time_period > 1 or rule.symmetries != SQUARE_TRANSFORMS:
            return False
        _last_rule = rule
    return True


@cython.cfunc
def _encode_phases(cycle: Cycle, min_population_only: cython.bint) -> str:
    workspace: Workspace = cycle.workspace
    if not workspace.initial_phase.population:
        return "0"
    workspace.encoder.reset()
    phase: cython.longlong
    for phase in range(cycle.period):
        cells: CellList = _step_to_phase(cycle, phase, min_population_only)
        if cells is not None:
            workspace.encoder.add_phase(cells)
    return workspace.encoder.get_best_code()


@cython.cfunc
def _encode_layers(
    cycle: Cycle, min_population_only: cython.bint, generations_state_count: cython.int
) -> str:
    workspace: Workspace = cycle.workspace
    if not workspace.initial_phase.population:
        return "0"
    encoder: LayeredEncoder = workspace.layered_encoder
    encoder.reset(cycle.get_rule(), generations_state_count)
    phase: cython.longlong
    for phase in range(cycle.period):
        cells: CellList = _step_to_phase(cycle, phase, min_population_only)
        if cells is not None:
            encoder.add_phase(cells)
    return encoder.best_code


@cython.cfunc
@cython.inline
def _step_to_phase(
    cycle: Cycle, phase: cython.longlong, min_population_only: cython.bint
) -> CellList | None:
    """Return None if `phase` is not encoded. An apgcode stores no generation, so it is even."""
    workspace: Workspace = cycle.workspace
    if phase:
        allow_interrupts()
        workspace.engine.step()
    if min_population_only and workspace.engine.population != cycle.min_population:
        return None
    if workspace.time_period > 1 and (cycle.start_generation + phase) % workspace.time_period:
        return None
    return workspace.engine.copy_to(workspace.saved_phase) if phase else workspace.initial_phase


@cython.cfunc
def _classify_symmetry(cycle: Cycle) -> str:
    """Return the name of the group of the rule's symmetries that leave each phase unchanged."""
    rule: Any = cycle.workspace.engine.rule
    if (lattice := rule.neighborhood.lattice) == SQUARE:
        return _classify_square_symmetry(cycle, _get_transform_mask(rule.symmetries))
    cells: CellList = cycle.workspace.initial_phase
    order: cython.int = 1
    has_reflection: cython.bint = False
    x_sum: cython.longlong = 0
    y_sum: cython.longlong = 0
    i: cython.Py_ssize_t
    for i in range(cells.population):
        x_sum, y_sum = x_sum + cells.xs[i], y_sum + cells.ys[i]
    divisor: cython.longlong = 1 if lattice == TRIANGULAR else max(1, cells.population)
    a: cython.longlong
    b: cython.longlong
    c: cython.longlong
    d: cython.longlong
    for matrix in rule.symmetries[1:]:
        a, b, c, d = matrix
        # A symmetry of hexagons moves their centroid by a whole translation.
        if (a * x_sum + b * y_sum - x_sum) % divisor or (c * x_sum + d * y_sum - y_sum) % divisor:
            continue
        image: CellList = cycle.workspace.image.load_image(cells, matrix, lattice)
        if image.width != cells.width or image.height != cells.height:
            continue
        if lattice == TRIANGULAR and image.left + image.top + cells.left + cells.top & 1:
            continue
        if cycle.workspace.engine.has_cells(image, cells.left + cycle.dx, cells.top + cycle.dy):
            order += 1
            has_reflection |= a * d < b * c
    return f"{'D' if has_reflection else 'C'}{order}"


@lru_cache(maxsize=16)
def _get_transform_mask(symmetries: tuple[Transform, ...]) -> int:
    return sum([1 << MATRICES.index(matrix) for matrix in symmetries])


@cython.cfunc
def _classify_square_symmetry(cycle: Cycle, transform_mask: cython.int) -> str:
    """Return Catagolue's name. `transform_mask` has a bit for each transform index of the rule."""
    cells: CellList = cycle.workspace.initial_phase
    mask: cython.int = transform_mask & (255 if cells.width == cells.height else 15)
    orthogonal_axes: cython.int = _is_invariant(cycle, 1, mask) + _is_invariant(cycle, 2, mask)
    diagonal_axes: cython.int = _is_invariant(cycle, 4, mask) + _is_invariant(cycle, 7, mask)
    if orthogonal_axes or diagonal_axes:
        return _DIHEDRAL_SYMMETRIES[orthogonal_axes][diagonal_axes]
    if _is_invariant(cycle, 5, mask):
        return "C4"
    return "C2" if _is_invariant(cycle, 3, mask) else "C1"


@cython.cfunc
def _is_invariant(cycle: Cycle, transform: cython.int, mask: cython.int) -> cython.int:
    """Return 1 if the index `transform` is in `mask` and maps the initial phase onto itself."""
    if not mask >> transform & 1:
        return 0
    cells: CellList = cycle.workspace.initial_phase
    origin_x: cython.longlong = cells.left + cycle.dx + (cells.width - 1 if transform & 1 else 0)
    origin_y: cython.longlong = cells.top + cycle.dy + (cells.height - 1 if transform & 2 else 0)
    i: cython.Py_ssize_t
    for i in range(cells.population):
        x: cython.longlong = origin_x + transform_x(transform, cells.xs[i], cells.ys[i])
        y: cython.longlong = origin_y + transform_y(transform, cells.xs[i], cells.ys[i])
        if cycle.workspace.engine.get_state(x, y) != cells.states[i]:
            return 0
    return 1
