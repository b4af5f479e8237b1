"""The cells that a detected cycle occupies. These functions advance its engine."""

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.cycle import TRANSIENT, Cycle
from lifecodec.engines.engine import Engine
from lifecodec.engines.universe import Universe
from lifecodec.interrupts import allow_interrupts
from lifecodec.shapes.runs import Runs


def measure_envelope(cycle: Cycle) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom of all phases, relative to the initial phase.

    A spaceship's envelope moves at its velocity. No other measurement is valid afterwards.
    """
    engine: Engine = cycle.workspace.engine
    if not cycle.dx and not cycle.dy and isinstance(engine, Universe):
        cython.cast(Universe, engine).fill_envelope()
        cells: CellList = cycle.workspace.initial_phase
        corner = engine.left - cells.left, engine.top - cells.top
        return *corner, corner[0] + engine.width, corner[1] + engine.height
    phase_count: cython.longlong = cycle.period
    if not cycle.dx and not cycle.dy and cycle.outcome == TRANSIENT:
        phase_count = cycle.generation + 1
        _reload_initial_phase(cycle)
    engine.update_bounding_box()
    origin_x: cython.longlong = engine.left
    origin_y: cython.longlong = engine.top
    left: cython.longlong = 0
    top: cython.longlong = 0
    right: cython.longlong = engine.width
    bottom: cython.longlong = engine.height
    period: cython.longlong = max(cycle.period, 1)
    phase: cython.longlong
    for phase in range(1, phase_count):
        allow_interrupts()
        engine.step()
        if not engine.population:
            break
        engine.update_bounding_box()
        x: cython.longlong = engine.left - origin_x - phase * cycle.dx // period
        y: cython.longlong = engine.top - origin_y - phase * cycle.dy // period
        left, right = min(left, x - (cycle.dx != 0)), max(right, x + engine.width)
        top, bottom = min(top, y - (cycle.dy != 0)), max(bottom, y + engine.height)
    return left, top, right, bottom


@cython.cfunc
def _reload_initial_phase(cycle: Cycle) -> None:
    engine: Engine = cycle.workspace.engine
    cells: CellList = cycle.workspace.initial_phase
    assert engine.rule is not None
    engine.reset(engine.rule, cycle.start_generation)
    i: cython.Py_ssize_t
    for i in range(cells.population):
        engine.add_run(cells.left + cells.xs[i], cells.top + cells.ys[i], 1, cells.states[i])
    engine.commit_runs()


def compute_steady_state(cycle: Cycle) -> tuple[Runs, int, int]:
    """Extrapolate the cycle that a transient enters back to generation 0. Return runs, x and y."""
    period_count: cython.longlong = (cycle.generation + cycle.period - 1) // cycle.period
    for _ in range(period_count * cycle.period - cycle.generation):
        cycle.workspace.engine.step()
    runs, left, top = cycle.workspace.engine.to_runs()
    return runs, left - period_count * cycle.dx, top - period_count * cycle.dy
