"""Simulate clusters of a pattern together, to find which of them interact."""

from array import array

import cython

from lifecodec.buffers.pool import ObjectPool
from lifecodec.engines.cycle import TRANSIENT
from lifecodec.engines.interactions import BinaryTracker
from lifecodec.engines.selection import get_engine_type
from lifecodec.engines.tracker import InteractionTracker
from lifecodec.engines.universe import Universe
from lifecodec.life.separation.cluster import Cluster
from lifecodec.rules.model import Rule
from lifecodec.rules.notation import Grid
from lifecodec.shapes.islands import Islands, get_adjacent_offsets
from lifecodec.shapes.spatial_index import Box

# With fewer candidates than this, every cluster that is cheap to simulate is loaded.
_PRELOAD_THRESHOLD = 1000
# Constructing a tracker takes longer than simulating a small object.
_TRACKER_POOL = ObjectPool(BinaryTracker)


def create_tracker(rule: Rule) -> InteractionTracker:
    if get_engine_type(rule) is Universe and rule.time_period == 1:
        return _TRACKER_POOL.acquire()
    from lifecodec.engines.generic_interactions import GenericTracker

    return GenericTracker(rule)


@cython.final
@cython.cclass
class JointSimulation:
    """A simulation resumes the previous one if possible, and otherwise starts at generation 0."""

    _islands: Islands
    _tracker: InteractionTracker
    _rule: Rule
    _labels: dict[Cluster, int]
    _generation: cython.longlong
    _rule_phase: cython.longlong

    def __init__(self, islands: Islands, rule: Rule, rule_phase: int, work_budget: int) -> None:
        """`rule_phase` is the pattern's generation, modulo the time period of `rule`."""
        self._islands, self._rule, self._tracker = islands, rule, create_tracker(rule)
        self._tracker.work_budget, self._rule_phase = work_budget, rule_phase
        self._labels, self._generation = {}, 0

    def release_tracker(self) -> None:
        if self._islands.count < 1000 and isinstance(self._tracker, BinaryTracker):
            _TRACKER_POOL.release(self._tracker)

    def is_budget_exhausted(self) -> bool:
        return self._tracker.work_budget <= 0

    def simulate_islands(self, generations: int) -> tuple[list[int], array[int]]:
        """Simulate all islands, and return the resulting clusters as linked lists of runs.

        The result is each cluster's first run, and for each run the next in its cluster, or -1.
        """
        islands: Islands = self._islands
        self._tracker.reset(self._rule, self._rule_phase, islands.count)
        if self._rule.grid:
            self._merge_islands_across_edges(self._rule.grid)
        run: cython.int
        for run in range(islands.count):
            self._add_run(run, islands.island_ids[run])
        self._tracker.work_budget += 2**60  # this simulation must be complete
        self._tracker.run_generations(generations)
        self._tracker.work_budget -= 2**60
        next_runs = array("i", [-1]) * (islands.count + 1)
        next_runs_view: cython.int[::1] = next_runs
        first_runs = []
        for run in range(islands.count - 1, -1, -1):
            root: cython.int = self._tracker.label_sets.find_root(islands.island_ids[run])
            if root == run:
                first_runs.append(run)
            else:
                next_runs_view[run], next_runs_view[root] = next_runs_view[root], run
        return first_runs[::-1], next_runs

    def simulate_clusters(
        self, required: list[Cluster], candidates: list[Cluster], generations: cython.longlong
    ) -> list[tuple[list[Cluster], Box, int]]:
        """Simulate `required`, and possibly more of its superset `candidates`.

        Return each group of interacting clusters, with its envelope and its label.
        """
        cluster: Cluster
        if not self._should_resume(required, candidates, generations):
            if len(candidates) < _PRELOAD_THRESHOLD:
                required = required + [
                    cluster
                    for cluster in candidates
                    if cluster.period == 1 or cluster.kind == TRANSIENT
                ]
            self._load_clusters(list(dict.fromkeys(required)))
        self._tracker.run_generations(generations - self._generation)
        self._generation = generations
        groups: dict[int, list[Cluster]] = {}
        for cluster, label in self._labels.items():
            groups.setdefault(self._tracker.label_sets.find_root(label), []).append(cluster)
        self._labels = {}
        for label, group in groups.items():
            self.assign_label(group[0], label)
        return [(group, self._tracker.get_envelope(root), root) for root, group in groups.items()]

    def assign_label(self, cluster: Cluster, label: cython.int) -> None:
        """Make `cluster` the representative of the group with this label."""
        if cluster.children:
            self._labels.pop(cluster.children[0], None)
        self._labels[cluster], cluster.cost = label, self._tracker.costs[label]

    def invalidate_state(self) -> None:
        """Force the next simulation to start at generation 0."""
        self._generation = 2**62

    @cython.cfunc
    def _merge_islands_across_edges(self, grid: Grid) -> None:
        islands: Islands = self._islands
        left, top, right, bottom = self._rule.get_grid_box()
        lattice, parity = self._rule.neighborhood.lattice, self._rule.get_parity_offset()
        run: cython.int
        for run in range(islands.count):
            start, y = islands.xs[run], islands.ys[run]
            end = start + islands.lengths[run]
            if left + 2 <= start and end <= right - 2 and top < y < bottom - 1:
                continue
            for x in range(start, end):
                for dx, dy in get_adjacent_offsets(lattice, x + y + parity):
                    if cell := grid.find_joined_cell(x + dx, y + dy):
                        neighbor: cython.int = islands.find_run_at(cell[0], cell[1], run)
                        if neighbor >= 0:
                            island_ids = islands.island_ids[run], islands.island_ids[neighbor]
                            self._tracker.label_sets.merge_sets(island_ids[0], island_ids[1])

    @cython.cfunc
    def _should_resume(
        self, required: list[Cluster], candidates: list[Cluster], generations: cython.longlong
    ) -> cython.bint:
        """Resuming halves the generations, so the loaded clusters may cost twice `required`."""
        clusters = self._labels.keys()
        if self._generation >= generations or not set(required) <= clusters <= set(candidates):
            return False
        required_cost = sum([cluster.cost for cluster in required])
        return sum([cluster.cost for cluster in clusters]) <= 2 * required_cost

    @cython.cfunc
    def _load_clusters(self, clusters: list[Cluster]) -> None:
        self._tracker.reset(self._rule, self._rule_phase, len(clusters))
        self._labels, self._generation = {}, 0
        label: cython.int
        run: cython.int
        cluster: Cluster
        for label, cluster in enumerate(clusters):
            self._labels[cluster] = label
            for run in cluster.collect_runs():
                self._add_run(run, label)

    @cython.cfunc
    @cython.inline
    def _add_run(self, run: cython.int, label: cython.int) -> cython.int:
        islands: Islands = self._islands
        return self._tracker.add_run(
            islands.xs[run], islands.ys[run], islands.lengths[run], islands.states[run], label
        )
