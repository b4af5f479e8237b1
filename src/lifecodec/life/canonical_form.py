"""The canonical phase and orientation of an object."""

__lazy_modules__ = ["lifecodec.life.grid_forms"]

from lifecodec.engines.cells import CellList, build_runs
from lifecodec.engines.measurements import iter_canonical_phases, iter_phases
from lifecodec.errors import Error
from lifecodec.life.grid_forms import compute_grid_form
from lifecodec.life.identification import require_cycle
from lifecodec.limits import MAX_GROWTH, MAX_SIZE, make_simulation_limits
from lifecodec.pattern import Pattern, prepare_simulation, require_pattern
from lifecodec.rules import get_variant
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import TRIANGULAR, transform_vector
from lifecodec.shapes.transforms import Transform


def get_canonical_transforms(rule: Rule, dx: int, dy: int) -> list[Transform]:
    """Return the symmetries that point (dx, dy) most to the north, and then to the west."""
    if not dx and not dy:
        return list(rule.symmetries)
    lattice = rule.neighborhood.lattice
    images = {matrix: transform_vector(lattice, matrix, dx, dy)[::-1] for matrix in rule.symmetries}
    direction = min(images.values())
    return [matrix for matrix, image in images.items() if image == direction]


def canonical(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Pattern:
    """Return the object in SOF's canonical phase and orientation, at (0, 0), with its metadata.

    The position differs where the rule depends on it. The keywords are those of `identify`.
    """
    require_pattern(pattern, "pattern")
    limits = make_simulation_limits(max_generations, max_size, max_growth)
    cycle = require_cycle(pattern, "no canonical form", limits)
    if pattern.max_state > 1 and get_variant(pattern.rule, pattern.rule_definition):
        raise Error(
            f"the canonical form in {pattern.rule} has two states, got state {pattern.max_state}; "
            "--flatten, or Pattern.flatten(), keeps only the live cells"
        )
    rule, phases = prepare_simulation(pattern)[1], iter_canonical_phases(cycle)
    if rule.grid:
        form = compute_grid_form(map(CellList.to_states, phases), rule)
        cells = Pattern.from_cells(((x, y, state) for y, x, state in form), "")
        runs, position = cells._runs, cells.position
    else:
        transforms = get_canonical_transforms(rule, cycle.dx, cycle.dy)
        image, lattice = CellList(), rule.neighborhood.lattice
        packed_cells, parity = min(
            (
                image.load_image(cells, transform, lattice).pack_cells(),
                (image.left + image.top) % 2 if lattice == TRIANGULAR else 0,
            )
            for cells in phases
            for transform in transforms
        )
        runs, position = build_runs(packed_cells), (parity, 0)
    cycle.release_workspace()
    result = pattern._with_phase(runs, position)
    result._generation += -result._generation % rule.time_period
    return result


def orient_spaceship(pattern: Pattern) -> tuple[Pattern, tuple[int, int, int, int]]:
    """Return a phase of minimum population, and (population, dx, dy, period).

    It points most to the east, and then to the south. Its generation is even if that matters.
    """
    cycle = require_cycle(pattern, "cannot write sss", {})
    ship, rule = prepare_simulation(pattern)
    population, generations = min(
        (cells.population, offset)
        for offset, cells in enumerate(iter_phases(cycle))
        if not (ship.generation + offset) % rule.time_period or not cells.population
    )
    position, dx, dy = pattern.position, cycle.dx, cycle.dy
    if generations:
        ship = ship.advance(generations)
    if rule.grid:
        position = ship.position
    else:
        lattice = rule.neighborhood.lattice
        transform = max(rule.symmetries, key=lambda m: transform_vector(lattice, m, dx, dy))
        ship = ship._apply_transform(transform)
        dx, dy = transform_vector(lattice, transform, dx, dy)
        position = ship.position if rule.is_position_dependent else position
    ship = pattern._with_shape(ship._shape, position)
    ship._generation += -ship._generation % rule.time_period
    return ship, (population, dx, dy, cycle.period)
