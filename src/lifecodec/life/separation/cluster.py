"""A set of interacting islands, with the tree of clusters that were merged to form it."""

from collections.abc import Sequence

import cython

from lifecodec.engines.cycle import PERIODIC, UNRESOLVED
from lifecodec.life.separation.classification import GUN, UNCLASSIFIED, Classification
from lifecodec.shapes.runs import Runs
from lifecodec.shapes.spatial_index import Box


class Cluster:
    """`first_run` is an index into the pattern's `Islands`; `left` and `top` position `shape`.

    `box` bounds every cell observed so far. The cluster was formed by a joint simulation of
    `merge_generation` steps, has had one of `simulated_generations`, and needs one of
    `required_generations`. `catalyst_population` counts the stationary objects merged into it.
    `has_reached_limit` means that a limit on cost or generations left it, or a cluster that
    contained it, unresolved.
    """

    def __init__(
        self, first_run: cython.int, shape: Runs, left: cython.longlong, top: cython.longlong
    ) -> None:
        self.first_run, self.shape, self.left, self.top = first_run, shape, left, top
        self.next_runs: Sequence[int] = ()
        self.children: Sequence[Cluster] = ()
        self.classification = UNCLASSIFIED
        self.box: Box = (left, top, left + shape.width, top + shape.height)
        self.kind = UNRESOLVED
        self.period = self.dx = self.dy = self.cost = self.catalyst_population = 0
        self.merge_generation = self.simulated_generations = self.required_generations = 0
        self.is_aborted = self.has_reached_limit = False

    def collect_runs(self) -> list[int]:
        """Return the sorted run indices. They are not stored, since few clusters need them."""
        run: cython.int = self.first_run
        runs = []
        for child in self.children:
            runs += child.collect_runs()
        while run >= 0 and not self.children:
            runs.append(run)
            run = self.next_runs[run]
        runs.sort()
        return runs

    def set_classification(self, classification: Classification) -> cython.int:
        self.classification = classification
        left: cython.longlong
        top: cython.longlong
        right: cython.longlong
        bottom: cython.longlong
        self.kind, self.period, self.dx, self.dy, envelope = classification[:5]
        has_period_1: cython.bint = self.kind == PERIODIC and self.period == 1
        if envelope is not None and not has_period_1:
            left, top, right, bottom = envelope
            self.box = self.left + left, self.top + top, self.left + right, self.top + bottom
        return 0

    def get_initial_box(self) -> Box:
        return self.left, self.top, self.left + self.shape.width, self.top + self.shape.height

    def measure_growth(self) -> int:
        """Return how much wider or taller `box` is than `shape`."""
        left, top, right, bottom = self.box
        return max(right - left - self.shape.width, bottom - top - self.shape.height)

    def is_spaceship(self) -> cython.bint:
        return self.kind == PERIODIC and (self.dx != 0 or self.dy != 0)

    def is_object_or_gun(self) -> cython.bint:
        return self.kind in (GUN, PERIODIC)

    def get_swept_box(self, generations: cython.longlong) -> Box:
        """Return a box that contains the cluster for `generations` steps."""
        if not self.is_spaceship():
            return self.box
        left, top, right, bottom = self.box
        dx: cython.longlong = self.dx * generations // self.period
        dy: cython.longlong = self.dy * generations // self.period
        return left + min(dx, 0), top + min(dy, 0), right + max(dx + 1, 0), bottom + max(dy + 1, 0)

    def has_same_velocity(self, other: Cluster) -> cython.bint:
        has_same_dy: cython.bint = self.dy * other.period == other.dy * self.period
        return has_same_dy and self.dx * other.period == other.dx * self.period
