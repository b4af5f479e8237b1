"""Repeated simulation of one shape, for measurements that each take a pass over its phases."""

from typing import Any

import cython

from lifecodec.buffers.pool import ObjectPool
from lifecodec.engines.cells import CellList
from lifecodec.engines.cycle import Workspace
from lifecodec.engines.engine import Engine, Placement
from lifecodec.engines.tile_map import TileMap
from lifecodec.interrupts import allow_interrupts
from lifecodec.rules.model import Rule
from lifecodec.shapes.runs import Runs


class Replay:
    """Holds two engines, and buffers that any pass may overwrite. Get one from `acquire_replay`."""

    def __init__(self) -> None:
        self._workspaces = Workspace(), Workspace()
        self.initial_phase, self.phase, self.tile_map = CellList(), CellList(), TileMap()
        self.rule: Any = None
        self._runs: Any = None
        self._placement: Placement = 0, 0, 0

    def start_engine(self, generation: cython.longlong = 0, index: cython.int = 0) -> Engine:
        """Load the shape into engine 0 or 1, and advance it by `generation` steps."""
        workspace: Workspace = self._workspaces[index]
        engine: Engine = workspace.select_engine(self.rule)
        engine.load_runs(self._runs, self.rule, self._placement)
        step: cython.longlong
        for step in range(generation):
            if step & 15 == 15:
                allow_interrupts()
            engine.step()
        return engine

    def release(self) -> None:
        """Return it to the pool, unless its buffers may be large."""
        if self._runs.population < 1000 and len(self.tile_map.values) <= 64 * 1024:
            _REPLAY_POOL.release(self)


_REPLAY_POOL = cython.declare(ObjectPool, ObjectPool(Replay))


def acquire_replay(runs: Runs, rule: Rule, placement: Placement) -> Replay:
    replay: Replay = _REPLAY_POOL.acquire()
    replay._runs, replay.rule, replay._placement = runs, rule, placement
    return replay
