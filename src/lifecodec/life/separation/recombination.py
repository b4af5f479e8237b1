"""Reassemble objects that the rounds of joint simulation leave in several parts.

Outside Life, a small spaceship may grow to many times its size, or bounce between still lifes for
hundreds of generations. Nearby parts are therefore merged if their union is periodic.
"""

from collections.abc import Iterator

from lifecodec.engines.cycle import PERIODIC, UNRESOLVED
from lifecodec.engines.grid_index import create_box_index
from lifecodec.life.separation.classification import Classifier
from lifecodec.life.separation.cluster import Cluster
from lifecodec.life.separation.clustering import Separator

# The gaps between parts that are tried, as multiples of the rule's range.
_GAPS = 2, 4, 8, 16, 32, 64, 128, 256
_MAX_PART_COUNT, _MAX_POPULATION = 48, 5000
_CLASSIFICATION_GENERATIONS, _TRANSIT_TIME = 4096, 256
# In the unit of `Classifier.work`. Each object that is found restores the budget.
_WORK_BUDGET, _QUERY_COST = 30_000_000, 1000


class Recombiner:
    def __init__(self, separator: Separator, classifier: Classifier, parts: list[Cluster]) -> None:
        self._separator, self._classifier, self._parts = separator, classifier, parts
        self._radius = classifier.rule.neighborhood.radius
        self._work_limit = classifier.work + _WORK_BUDGET
        self._attempted_groups: set[frozenset[Cluster]] = set()
        self._merged_parts: set[Cluster] = set()
        self._unions: list[Cluster] = []

    def merge_parts(self) -> list[Cluster]:
        """Return the parts, with each group that forms an object replaced by its union."""
        seeds = [part for part in self._parts if not part.is_object_or_gun()]
        for seed in seeds:
            if seed.kind == UNRESOLVED:
                self._classify_cluster(seed)
        seeds = [seed for seed in seeds if not seed.is_object_or_gun()] + self._find_projectiles()
        if seeds:
            self._index = create_box_index(
                list(map(Cluster.get_initial_box, self._parts)), self._classifier.rule
            )
        for seed in seeds:
            for group in self._iter_groups(seed):
                self._try_merge(group)
        if len(self._parts) <= _MAX_PART_COUNT:
            self._try_merge([part for part in self._parts if part not in self._merged_parts])
        return [part for part in self._parts if part not in self._merged_parts] + self._unions

    def _has_budget(self) -> bool:
        return self._classifier.work < self._work_limit

    def _classify_cluster(self, cluster: Cluster) -> bool:
        """Return whether `cluster` is periodic."""
        if self._has_budget() and cluster.shape.population <= _MAX_POPULATION:
            classification = self._classifier.classify_shape(
                cluster.shape, cluster.left, cluster.top, _CLASSIFICATION_GENERATIONS
            )
            if classification.kind == PERIODIC:
                cluster.set_classification(classification)
                self._work_limit = self._classifier.work + _WORK_BUDGET
        return cluster.kind == PERIODIC

    def _find_projectiles(self) -> list[Cluster]:
        """Return the spaceships that may soon hit a stationary part."""
        if not (ships := [part for part in self._parts if part.is_spaceship()]):
            return []
        boxes = [part.box for part in self._parts if not part.is_spaceship()]
        targets = create_box_index(boxes, self._classifier.rule)
        return [
            ship
            for ship in ships
            if targets.find_overlapping(
                ship.get_swept_box(max(ship.period, _TRANSIT_TIME)), 2 * self._radius
            )
        ]

    def _iter_groups(self, seed: Cluster) -> Iterator[list[Cluster]]:
        """Yield the parts that increasing gaps connect to `seed`, until it has been merged."""
        for includes_objects in (True,) if seed.is_spaceship() else (False, True):
            for gap in _GAPS:
                if seed in self._merged_parts or not self._has_budget():
                    return
                if not (group := self._collect_group(seed, gap * self._radius, includes_objects)):
                    break
                yield group

    def _collect_group(self, seed: Cluster, gap: int, includes_objects: bool) -> list[Cluster]:
        """Return no parts if there are too many."""
        group = [seed]
        for part in group:
            self._work_limit -= _QUERY_COST
            for index in sorted(self._index.find_overlapping(part.get_initial_box(), gap)):
                neighbor = self._parts[index]
                is_eligible = includes_objects or not neighbor.is_object_or_gun()
                if is_eligible and neighbor not in self._merged_parts and neighbor not in group:
                    group.append(neighbor)
                    if len(group) > _MAX_PART_COUNT:
                        return []
        return group

    def _try_merge(self, group: list[Cluster]) -> None:
        """Objects that may be independent of the union are left out if possible."""
        if len(group) < 2 or (key := frozenset(group)) in self._attempted_groups:
            return
        self._attempted_groups.add(key)
        population = sum(part.shape.population for part in group)
        if population > _MAX_POPULATION or all(_is_comoving(part, group[0]) for part in group):
            return
        if self._classify_cluster(union := self._separator.merge_clusters(group, 0)):
            remainder = [part for part in group if not self._may_be_independent(part, union)]
            if len(remainder) < len(group):
                self._try_merge(remainder)
            if remainder and self._merged_parts.isdisjoint(group):
                self._merged_parts.update(group)
                self._unions.append(union)

    def _may_be_independent(self, part: Cluster, union: Cluster) -> bool:
        """An independent object moves with `union`, or circles the grid in one of its periods."""
        if part.kind != PERIODIC or not (grid := self._classifier.rule.grid):
            return _is_comoving(part, union)
        dx = abs(part.dx * union.period // part.period - union.dx)
        dy = abs(part.dy * union.period // part.period - union.dy)
        return _is_comoving(part, union) or 0 < grid.width <= dx or 0 < grid.height <= dy


def _is_comoving(part: Cluster, other: Cluster) -> bool:
    return part.kind == other.kind == PERIODIC and part.has_same_velocity(other)
