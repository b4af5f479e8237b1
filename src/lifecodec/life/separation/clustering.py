"""Cluster a pattern's islands by interaction, in rounds of increasing generation counts.

A round simulates only the clusters that may still be merged, and those within their range. The
cost therefore depends on each object's own period, and not on the longest period in the pattern.
"""

from collections.abc import Hashable, Sequence
from math import lcm

import cython

from lifecodec.engines.cycle import PERIODIC, TRANSIENT, UNRESOLVED
from lifecodec.engines.grid_index import Index, create_box_index
from lifecodec.life.separation.classification import GUN, Classification, Classifier
from lifecodec.life.separation.cluster import Cluster
from lifecodec.life.separation.joint_simulation import JointSimulation
from lifecodec.limits import MAX_SIZE
from lifecodec.pattern import Pattern
from lifecodec.shapes.islands import Islands
from lifecodec.shapes.lattices import HEXAGONAL, TRIANGULAR
from lifecodec.shapes.runs import Builder

UNLIMITED_GENERATIONS = 2**40
_INITIAL_GENERATIONS = 4
# A signal is a small spaceship in a loop. It reaches the next component within the transit time.
# The population limit, like every distance in this module, is multiplied by the rule's range.
_MAX_SIGNAL_POPULATION, _MAX_TRANSIT_TIME = 30, 1024
# The limit on tile steps in all rounds is the base plus an amount per live cell.
_BASE_WORK_BUDGET, _WORK_BUDGET_PER_CELL = 12_000_000, 20
# A cluster that exceeds this many tile steps in a round is assumed to be a puffer or an explosion.
# One with many catalysts may be a large gun or oscillator, and has a higher limit.
_MAX_COST, _MAX_CATALYZED_COST = 10_000, 150_000
_MIN_COST_CHECK_GENERATIONS = 256
_MAX_ATTEMPTS = 5


class Separator:
    """Cluster coordinates put the pattern at `origin`, where it evolves as at its position.

    The patterns that it uses are only sets of cells: their rule is that of the classifier.
    """

    def __init__(self, pattern: Pattern, classifier: Classifier) -> None:
        rule = classifier.rule
        self._shape, self._rule, self._classifier = pattern._runs, rule, classifier
        self._radius = rule.neighborhood.radius
        self.origin, parity = (0, 0), 0
        if rule.is_position_dependent:
            self.origin = rule.reduce_position(*pattern.position)
            parity = (sum(self.origin) + rule.get_parity_offset()) % 2
        lattice = rule.neighborhood.lattice
        self._islands = Islands(self._shape, lattice == HEXAGONAL, lattice == TRIANGULAR, parity)
        if rule.is_position_dependent:
            self._islands.translate_runs(*self.origin)
        self._builder = Builder()
        self._pattern_classification: tuple[Classification, bool] | None = None
        self.has_puffer = False
        self._fleet_cost = 0
        work_budget = _BASE_WORK_BUDGET + _WORK_BUDGET_PER_CELL * pattern.population
        self._simulation = JointSimulation(self._islands, rule, classifier.rule_phase, work_budget)

    def create_initial_clusters(self) -> list[Cluster]:
        """Run the first round, on all islands."""
        first_runs, next_runs = self._simulation.simulate_islands(_INITIAL_GENERATIONS)
        next_runs_view: cython.int[::1] = next_runs
        clusters = []
        run: cython.int
        for run in first_runs:
            runs = []
            while run >= 0:
                runs.append(run)
                run = next_runs_view[run]
            cluster: Cluster = self._create_cluster(runs)
            cluster.merge_generation = cluster.simulated_generations = _INITIAL_GENERATIONS
            cluster.next_runs = next_runs
            clusters.append(cluster)
        if len(clusters) == 1:
            self._simulation.release_tracker()
        return clusters

    def run_rounds(
        self, clusters: list[Cluster], max_generations: cython.longlong
    ) -> list[Cluster]:
        """Merge clusters for as long as a merge may produce an object."""
        generations: cython.longlong = _INITIAL_GENERATIONS
        updated: list[Cluster] = clusters
        while True:
            clusters = self._classify_clusters(clusters, updated, generations)
            if len(clusters) < 2:
                return clusters
            if self._simulation.is_budget_exhausted():
                return _flag_unresolved(clusters)
            # A cluster that moves with a fleet, and is still no spaceship, is a puffer or a rake.
            is_fleet = self._fleet_cost > _MAX_COST and generations >= _MIN_COST_CHECK_GENERATIONS
            if is_fleet and not any(map(_is_possible_loop, updated)) and self._is_unresolved():
                self.has_puffer = True
                return _flag_unresolved(clusters)
            updated = []
            while not updated:
                if generations >= self._classifier.max_generations:
                    return _flag_unresolved(clusters)
                if generations >= max_generations:
                    return clusters
                generations *= 4 if generations < 64 else 2
                active, is_last_round = self._select_active_clusters(clusters, generations)
                if active:
                    clusters, updated = self._run_round(clusters, active, generations)
                elif is_last_round:
                    return clusters

    def remerge_fragments(self, clusters: list[Cluster]) -> list[Cluster]:
        """A spark may inhibit a birth between two islands, which is detectable once they merge."""
        fragments = [cluster for cluster in clusters if not cluster.is_object_or_gun()]
        if len(fragments) < 2:
            return clusters
        self._simulation.invalidate_state()
        clusters = [cluster for cluster in clusters if cluster.is_object_or_gun()]
        generations = 2 * _INITIAL_GENERATIONS
        for group, _, _ in self._simulation.simulate_clusters(fragments, fragments, generations):
            generation = max(cluster.merge_generation for cluster in group)
            clusters.append(group[0] if len(group) == 1 else self.merge_clusters(group, generation))
        return clusters

    def merge_clusters(self, children: list[Cluster], generation: cython.longlong) -> Cluster:
        runs: list[int] = []
        child: Cluster
        for child in children:
            runs += child.collect_runs()
        runs.sort()
        parent: Cluster = self._create_cluster(runs)
        for child in children:
            if child.is_object_or_gun() and not child.is_spaceship():
                parent.catalyst_population += child.shape.population
            else:
                parent.catalyst_population += child.catalyst_population
        parent.children = children
        parent.merge_generation = parent.simulated_generations = generation
        return parent

    def to_pattern(self, cluster: Cluster) -> Pattern:
        return Pattern(cluster.shape, (cluster.left, cluster.top))

    def advance_cluster(self, cluster: Cluster, generations: int) -> Pattern:
        cells = self._classifier.advance_shape(
            cluster.shape, cluster.left, cluster.top, generations
        )
        return cells.translate(cluster.left, cluster.top)

    def _create_cluster(self, runs: Sequence[int]) -> Cluster:
        shape = self._islands.build_runs(runs, self._builder)
        return Cluster(runs[0], shape, self._builder.left, self._builder.top)

    def _classify_clusters(
        self, clusters: list[Cluster], updated: list[Cluster], generations: cython.longlong
    ) -> list[Cluster]:
        """Classify each of `updated` in isolation, and set its `required_generations`."""
        cache: dict[Hashable, Classification] = self._classifier.cache
        spark_owners, cyclic_clusters = [], []
        cluster: Cluster
        for cluster in updated:
            if cluster.kind != UNRESOLVED:
                continue
            shape = cluster.shape
            cluster.set_classification(
                cache.get(shape.records)
                or self._classifier.classify_shape(shape, cluster.left, cluster.top, generations)
            )
            if cluster.kind == UNRESOLVED:
                self._abort_if_diverging(cluster, generations)
            if cluster.classification.steady_state:
                spark_owners.append(cluster)
            if cluster.kind in (TRANSIENT, PERIODIC) and cluster.period:
                is_initial_object = cluster.kind == PERIODIC and generations == _INITIAL_GENERATIONS
                if not is_initial_object or _INITIAL_GENERATIONS % cluster.period:
                    cyclic_clusters.append(cluster)
        if cyclic_clusters or spark_owners:
            box_index = create_box_index([cluster.box for cluster in clusters], self._rule)
            for cluster in cyclic_clusters:
                indices = box_index.find_overlapping(cluster.box, 2 * self._radius)
                _set_required_generations(cluster, [clusters[i] for i in indices])
            clusters, parents = self._merge_sparks(clusters, spark_owners, box_index, generations)
            if parents:
                return self._classify_clusters(clusters, parents, generations)
        return clusters

    def _abort_if_diverging(self, cluster: Cluster, generations: cython.longlong) -> None:
        """A partial object keeps merging, and stays within the pattern or moves as a unit."""
        left, top, right, bottom = cluster.box
        (x, y), shape = self.origin, self._shape
        overhang = max(x - left, y - top, right - x - shape.width, bottom - y - shape.height)
        is_stagnant = generations >= 4 * cluster.merge_generation
        has_escaped = overhang > 48 * self._radius and is_stagnant and generations > 64
        is_catalyzed = 6 * cluster.catalyst_population > cluster.shape.population
        max_cost = _MAX_CATALYZED_COST if is_catalyzed else _MAX_COST
        exceeds_cost = generations >= _MIN_COST_CHECK_GENERATIONS and cluster.cost > max_cost
        exceeds_growth = cluster.measure_growth() > self._classifier.max_growth + 64
        # `identify` rejects a cluster that spans a huge torus, so more rounds cannot resolve it.
        if self._rule.grid and max(cluster.shape.width, cluster.shape.height) > MAX_SIZE:
            exceeds_growth = True
        if exceeds_growth or has_escaped or (exceeds_cost and self._is_unresolved()):
            cluster.is_aborted, cluster.has_reached_limit = True, not has_escaped
            max_period = 8 * cluster.merge_generation if is_catalyzed else 0
            cluster.set_classification(
                self._classifier.classify_gun(cluster.shape, cluster.left, cluster.top, max_period)
            )

    def _classify_pattern(self) -> tuple[Classification, bool]:
        if self._pattern_classification is None:
            result = self._classifier.classify_with_budget(self._shape, *self.origin)
            self._pattern_classification = result
        return self._pattern_classification

    def is_periodic(self) -> bool:
        """Classify the entire pattern. An object of large size or period exceeds the budget."""
        classification, is_budget_exhausted = self._classify_pattern()
        if classification.kind == UNRESOLVED and is_budget_exhausted:
            classification = self._classifier.classify_fully(self._shape, *self.origin)
        return classification.kind == PERIODIC

    def _is_unresolved(self) -> bool:
        return self._classify_pattern()[0].kind == UNRESOLVED

    def _merge_sparks(
        self, clusters: list[Cluster], spark_owners: list[Cluster], index: Index, generation: int
    ) -> tuple[list[Cluster], list[Cluster]]:
        """A spark dies without interacting with its object, which regenerates it in place."""
        children: set[Cluster] = set()
        parents = []
        cluster: Cluster
        for cluster in spark_owners:
            steady_state = cluster.classification.steady_state
            assert steady_state is not None
            x, y = steady_state.position
            steady_state = steady_state.replace(position=(cluster.left + x, cluster.top + y))
            deficit = steady_state - self.to_pattern(cluster)
            x, y = deficit.position
            neighbor_indices = index.find_overlapping((x, y, x + deficit.width, y + deficit.height))
            sparks = [
                neighbor
                for neighbor in map(clusters.__getitem__, neighbor_indices)
                if not (neighbor is cluster or neighbor in children or neighbor.is_object_or_gun())
                and not (self.to_pattern(neighbor) - deficit).population
            ]
            is_complete = sum(spark.shape.population for spark in sparks) == deficit.population
            if cluster not in children and sparks and (cluster.kind == GUN or is_complete):
                children.update([cluster, *sparks])
                parents.append(parent := self.merge_clusters([cluster, *sparks], generation))
                if cluster.kind == GUN:
                    parent.set_classification(cluster.classification._replace(steady_state=None))
                    parent.box = cluster.box
        return [cluster for cluster in clusters if cluster not in children] + parents, parents

    def _select_active_clusters(
        self, clusters: list[Cluster], generations: cython.longlong
    ) -> tuple[list[Cluster], bool]:
        """Return the clusters to simulate for `generations`, and whether none will need more."""
        active: list[Cluster] = []
        signals = []
        reach: cython.longlong = 2 * self._radius
        max_signal_population: cython.longlong = _MAX_SIGNAL_POPULATION * self._radius
        is_last_round: cython.bint = True
        cluster: Cluster
        for cluster in clusters:
            is_last_round = is_last_round and cluster.required_generations <= generations
            if cluster.simulated_generations < cluster.required_generations <= generations:
                active.append(cluster)
            elif cluster.kind == PERIODIC:
                if cluster.is_spaceship() and cluster.shape.population <= max_signal_population:
                    signals.append(cluster)
            elif cluster.kind == GUN:
                if cluster.simulated_generations < max(_MAX_TRANSIT_TIME, cluster.period):
                    active.append(cluster)
            elif cluster.kind == TRANSIENT:
                end = cluster.classification.stabilization_generation
                end = _MAX_TRANSIT_TIME if cluster.dx or cluster.dy else end
                if cluster.simulated_generations < end:
                    active.append(cluster)
            elif not cluster.is_aborted:
                active.append(cluster)
        if signals and generations <= _MAX_TRANSIT_TIME:
            boxes = [cluster.box for cluster in clusters if not cluster.is_spaceship()]
            targets = create_box_index(boxes, self._rule)
            for cluster in signals:
                if targets.find_overlapping(cluster.get_swept_box(_MAX_TRANSIT_TIME), reach):
                    is_last_round = False
                    if targets.find_overlapping(cluster.get_swept_box(generations), reach):
                        active.append(cluster)
        return active, is_last_round

    def _run_round(
        self, clusters: list[Cluster], active: list[Cluster], generations: cython.longlong
    ) -> tuple[list[Cluster], list[Cluster]]:
        """Return all clusters, and the subset that was simulated or merged."""
        cluster: Cluster
        reach, margin = 2 * self._radius, min(8 + generations // 2, 32) * self._radius
        regions = [
            (cluster.get_swept_box(generations), reach if cluster.kind == PERIODIC else margin)
            for cluster in active
        ]
        updated: set[Cluster] = set()
        self._fleet_cost = 0
        for attempt in range(_MAX_ATTEMPTS):
            candidates = [cluster for cluster in clusters if not cluster.is_aborted]
            boxes = [cluster.get_swept_box(generations) for cluster in candidates]
            box_index = create_box_index(boxes, self._rule)
            indices: set[int] = set()
            for box, margin in regions:
                indices |= box_index.find_overlapping(box, margin)
            required = [candidates[i] for i in sorted(indices)]
            results = self._simulation.simulate_clusters(required, candidates, generations)
            participants = {cluster for result in results for cluster in result[0]}
            requested, active, regions, inputs, outputs = set(active), [], [], set(), []
            for group, box, label in results:
                cluster = group[0]
                is_singleton: cython.bint = len(group) == 1
                if is_singleton and cluster.is_spaceship() and cluster.shape.population > 8:
                    self._fleet_cost += cluster.cost
                if is_singleton and cluster not in requested:
                    continue
                is_isolated_object: cython.bint = is_singleton and cluster.kind == PERIODIC
                is_final = is_isolated_object or attempt + 1 == _MAX_ATTEMPTS
                if not is_final and not participants >= {
                    candidates[i] for i in box_index.find_overlapping(box, reach)
                }:
                    # The group reached an omitted cluster, which invalidates its simulation.
                    active += group
                    regions.append((box, 8 * reach << attempt))
                    self._simulation.invalidate_state()
                    continue
                cluster = cluster if is_singleton else self.merge_clusters(group, generations)
                self._simulation.assign_label(cluster, label)
                cluster.simulated_generations = generations
                cluster.box = cluster.box if cluster.classification.envelope else box
                inputs.update(group)
                outputs.append(cluster)
            updated.update(outputs)
            clusters = [cluster for cluster in clusters if cluster not in inputs] + outputs
            if not active or self._simulation.is_budget_exhausted():
                break
        return clusters, [cluster for cluster in clusters if cluster in updated]


def _flag_unresolved(clusters: list[Cluster]) -> list[Cluster]:
    for cluster in clusters:
        cluster.has_reached_limit = cluster.kind == UNRESOLVED
    return clusters


def _is_possible_loop(cluster: Cluster) -> bool:
    """Return whether `cluster` is unresolved, stationary, and consists mostly of catalysts."""
    is_pending = cluster.kind == UNRESOLVED and not cluster.is_aborted
    is_catalyzed = 2 * cluster.catalyst_population > cluster.shape.population
    return is_pending and is_catalyzed and cluster.measure_growth() < 48


def _set_required_generations(cluster: Cluster, neighbors: list[Cluster]) -> None:
    """Adjacent objects may interact in only one generation of their common period."""
    for neighbor in neighbors:
        if neighbor is cluster or neighbor.kind == GUN or not neighbor.period:
            continue
        if cluster.has_same_velocity(neighbor) and cluster.period * neighbor.period > 1:
            start = cluster.classification.stabilization_generation
            start = max(start, neighbor.classification.stabilization_generation)
            end = start + lcm(cluster.period, neighbor.period)
            cluster.required_generations = max(cluster.required_generations, end)
