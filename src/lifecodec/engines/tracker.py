"""The interface of a joint simulation of labeled cells."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.buffers.union_find import UnionFind
from lifecodec.rules.model import Rule


class InteractionTracker:
    """Merges the labels whose cells evolve differently together than in isolation.

    Call `reset`, `add_run` for each run, and then `run_generations`. `label_sets` then holds the
    merged labels, and `costs` the work charged to each root. The unit of work is one step of an
    active 8 x 8 tile.
    """

    def __init__(self) -> None:
        self.work_budget = 0

    def reset(self, rule: Rule, generation: cython.longlong, label_count: cython.int) -> None:
        self.label_sets = UnionFind(label_count)
        self.costs = allocate_array("q", label_count + 1)

    def add_run(
        self,
        x: cython.longlong,
        y: cython.longlong,
        length: cython.longlong,
        state: cython.int,
        label: cython.int,
    ) -> cython.int:
        raise NotImplementedError

    def run_generations(self, generations: cython.longlong) -> None:
        """Stop early if `work_budget` is exhausted."""
        raise NotImplementedError

    def get_envelope(self, root: cython.int) -> tuple[int, int, int, int]:
        """Return a box that contains every cell that `root` has had."""
        raise NotImplementedError
