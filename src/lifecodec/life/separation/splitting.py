"""Split a pattern into the smallest parts that evolve the same in isolation as together."""

__lazy_modules__ = [
    "lifecodec.life.separation.compounds",
    "lifecodec.life.separation.recombination",
    "lifecodec.life.sheets.attribution",
    "lifecodec.life.sheets.history_marks",
    "lifecodec.life.sheets.index_matching",
]

from collections.abc import Iterator
from itertools import filterfalse
from operator import attrgetter, sub

from lifecodec.engines.cycle import TRANSIENT, UNRESOLVED
from lifecodec.errors import Error, LimitError
from lifecodec.life.separation.classification import GUN, Classifier
from lifecodec.life.separation.cluster import Cluster
from lifecodec.life.separation.clustering import UNLIMITED_GENERATIONS, Separator
from lifecodec.life.separation.compounds import is_compound
from lifecodec.life.separation.guns import find_gun_period
from lifecodec.life.separation.recombination import Recombiner
from lifecodec.life.separation.undetermined import (
    UNDETERMINED_COMMENT,
    find_undetermined,
    is_mostly_undetermined,
    merge_undetermined,
)
from lifecodec.life.sheets.attribution import SheetText
from lifecodec.life.sheets.history_marks import restore_marks
from lifecodec.life.sheets.index_matching import crop_unedited_sheet
from lifecodec.limits import (
    MAX_GROWTH,
    MAX_SIZE,
    SimulationLimits,
    format_large_count,
    make_simulation_limits,
)
from lifecodec.pattern import (
    Pattern,
    get_live_cells,
    places_cells_by_script,
    prepare_simulation,
    require_pattern,
)
from lifecodec.rules import LIFE, get_variant
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.model import Rule

_MAX_SPLIT_POPULATION = 5_000_000
# An aperiodic cluster eventually reaches everything, so only its merges up to here are retained.
_MAX_MERGE_GENERATION = 64
_MAX_PASSES = 4
_MAX_EXPLOSION_POPULATION = 20_000


def split(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> list[Pattern]:
    """Return the objects in `pattern`, at their original coordinates, in row-major order.

    Each live cell is in exactly one part, which may be aperiodic. The metadata is distributed over
    the parts, and what an index, a label or a name describes as one object stays whole; split
    `pattern.bare()` to prevent that. A pattern that cannot be simulated is returned unsplit. The
    `max_*` limits are those of `identify`.
    """
    require_pattern(pattern, "pattern")
    parts = split_live_cells(pattern, make_simulation_limits(max_generations, max_size, max_growth))
    if has_marks(pattern) and all(part.max_state == 1 for part in parts):
        return restore_marks(parts, pattern)
    return parts


def split_sheet(pattern: Pattern, limits: SimulationLimits) -> list[Pattern] | None:
    """Return the objects of a sheet that has an index or labels, or None for any other pattern."""
    if not pattern.comments or not ((text := SheetText(pattern)).entries or text.labels):
        return None
    parts = split_live_cells(pattern, limits)
    if text.entries and not text.describes_any(parts):
        return None
    has_only_labels = not (pattern.name or pattern.author or text.other_lines)
    is_sheet = text.entries or has_only_labels or sum(bool(part.name) for part in parts) > 1
    return parts if is_sheet else None


def split_live_cells(
    pattern: Pattern, limits: SimulationLimits, merges_parts: bool = True
) -> list[Pattern]:
    """Without `merges_parts`, the metadata has no effect on the partition."""
    try:
        live_cells, compiled_rule = prepare_simulation(flatten_history(pattern))
    except Error:
        return [pattern] if pattern.population or places_cells_by_script(pattern) else []
    if not (population := live_cells.population):
        return []
    if population > _MAX_SPLIT_POPULATION:
        limit = f"the split limit of {_MAX_SPLIT_POPULATION:,} live cells"
        raise LimitError(f"population {format_large_count(population)} exceeds {limit}")
    if not (pattern.name or pattern.author or pattern.comments):
        return _separate_cells(live_cells, compiled_rule, limits)[0]
    text, cells = SheetText(pattern), live_cells.replace(name=None, author=None, comments=())
    if text.entries and merges_parts:
        stamped_cells = get_live_cells(pattern.replace(name=None, author=None, comments=()))
        if parts := crop_unedited_sheet(stamped_cells, text.entries):
            return text.annotate_parts(parts, {index: [index] for index in range(len(parts))})
    is_candidate = merges_parts and bool(pattern.name) and not (text.labels or text.entries)
    parts, clusters = _separate_cells(cells, compiled_rule, limits, is_candidate)
    if not text.entries and (pattern.name or not text.labels):
        if len(parts) == 1:
            return [live_cells.replace(comments=(*live_cells.comments, *parts[0].comments))]
        if is_candidate and is_mostly_undetermined(clusters):
            return [live_cells.replace(comments=(*live_cells.comments, UNDETERMINED_COMMENT))]
        if is_candidate and is_compound(parts, clusters, compiled_rule):
            return [live_cells]
    return text.annotate_parts(parts, text.match_entries(parts, limits), merges_parts)


def _separate_cells(
    live_cells: Pattern,
    compiled_rule: Rule,
    simulation_limits: SimulationLimits,
    has_name: bool = False,
) -> tuple[list[Pattern], list[Cluster]]:
    """Return the parts in row-major order, and the cluster of each."""
    rule, definition, generation = (
        live_cells.rule,
        live_cells.rule_definition,
        live_cells.generation,
    )
    classifier = Classifier(compiled_rule, generation, simulation_limits, find_gun_period)
    separator = Separator(live_cells, classifier)
    clusters = _separate_clusters(separator, compiled_rule, has_name)
    if len(clusters) > 1 and not _is_life(compiled_rule):
        clusters = Recombiner(separator, classifier, clusters).merge_parts()
    elif clusters[0].children and not (
        clusters[0].merge_generation or clusters[0].has_reached_limit or _is_life(compiled_rule)
    ):
        # The pattern is periodic as a whole, but may be several objects with one velocity.
        objects = Recombiner(separator, classifier, list(clusters[0].children)).merge_parts()
        clusters = objects if all(cluster.is_object_or_gun() for cluster in objects) else clusters
    clusters = merge_undetermined(clusters, separator, compiled_rule)
    clusters.sort(key=attrgetter("first_run"))
    x, y = map(sub, live_cells.position, separator.origin, strict=True)
    comments = dict.fromkeys(find_undetermined(clusters), (UNDETERMINED_COMMENT,))
    parts = []
    for cluster in clusters:
        position, lines = (x + cluster.left, y + cluster.top), comments.get(cluster, ())
        parts.append(
            Pattern(cluster.shape, position, rule, None, None, lines, generation, definition)
        )
    return parts, clusters


def get_unsupported_reason(pattern: Pattern) -> str | None:
    """Return the reason why `split` cannot simulate `pattern`, if any."""
    try:
        prepare_simulation(flatten_history(pattern))
    except Error as error:
        return error.cause
    return None


def flatten_history(pattern: Pattern) -> Pattern:
    """In a stamp collection, even state 6 of a History rule only draws separator lines."""
    return pattern.flatten() if _has_history(pattern) else pattern


def has_marks(pattern: Pattern) -> bool:
    """Return whether `split_live_cells` may omit marked states of a History or Super rule."""
    return pattern.max_state > 2 and _has_history(pattern) and not get_unsupported_reason(pattern)


def _has_history(pattern: Pattern) -> bool:
    has_variant = get_variant(pattern.rule, pattern.rule_definition) in ("history", "super")
    return has_variant and pattern.rule_definition is None


def _is_life(rule: Rule) -> bool:
    is_candidate = rule.state_count == 2 and rule.neighborhood.radius == 1
    return is_candidate and rule.fingerprint == compile_rule(LIFE).fingerprint


def _separate_clusters(separator: Separator, rule: Rule, has_name: bool) -> list[Cluster]:
    pending = separator.create_initial_clusters()
    if len(pending) == 1:
        return pending
    parts: list[Cluster] = []
    max_generations = UNLIMITED_GENERATIONS
    for remaining_passes in reversed(range(_MAX_PASSES)):
        roots, pending = separator.run_rounds(pending, max_generations), []
        # If the result is one part in any case, the whole pattern need not be classified.
        if not parts and (has_name or _is_life(rule)) and find_undetermined(roots):
            unions = merge_undetermined(roots, separator, rule)
            if len(unions) == 1 or (has_name and is_mostly_undetermined(unions)):
                whole = unions[0] if len(unions) == 1 else separator.merge_clusters(unions, 0)
                whole.has_reached_limit = True
                return [whole]
        if not parts and _is_single_object(separator, roots):
            return [separator.merge_clusters(roots, 0)]
        if not separator.has_puffer:
            merged_roots = separator.remerge_fragments(roots)
            if len(merged_roots) < len(roots):
                roots = separator.run_rounds(merged_roots, max_generations)
        # Destroyed spaceships are mostly internal to puffers, which never stabilize.
        max_generations = 0 if separator.has_puffer else 4 * _MAX_MERGE_GENERATION
        parts += filter(Cluster.is_object_or_gun, roots)
        for root in filterfalse(Cluster.is_object_or_gun, roots):
            if separator.has_puffer and root.has_reached_limit:
                parts += _undo_merges_of_root(separator, root)
                continue
            # Clusters that a gun or a spaceship collided with are retried in the next pass.
            objects = list(_iter_objects(root, root))
            guns = {cluster for cluster, _ in objects if cluster.kind == GUN}
            colliding_clusters = guns or {
                cluster for cluster, parent in objects if _is_colliding(separator, cluster, parent)
            }
            max_generations = UNLIMITED_GENERATIONS if guns else max_generations
            if colliding_clusters:
                parts += colliding_clusters
                remainder = _exclude_clusters(root, colliding_clusters)
                (pending if remaining_passes else parts).extend(remainder)
            else:
                parts += _undo_merges_of_root(separator, root)
        for cluster in pending:
            cluster.simulated_generations = 0
            cluster.is_aborted = cluster.has_reached_limit = False
        if not pending:
            break
    return parts


def _is_single_object(separator: Separator, clusters: list[Cluster]) -> bool:
    """Return whether the entire pattern is an object although one of its clusters is not."""
    has_fragment = any(
        cluster.kind == UNRESOLVED or (cluster.kind == TRANSIENT and cluster.period)
        for cluster in filterfalse(Cluster.is_object_or_gun, clusters)
    )
    return has_fragment and len(clusters) > 1 and separator.is_periodic()


def _iter_objects(cluster: Cluster, parent: Cluster) -> Iterator[tuple[Cluster, Cluster]]:
    """Yield the maximal objects and guns in the merge tree of `cluster`, with their parents."""
    if cluster.is_object_or_gun():
        yield cluster, parent
    else:
        for child in cluster.children:
            yield from _iter_objects(child, cluster)


def _is_colliding(separator: Separator, ship: Cluster, parent: Cluster) -> bool:
    """Return whether `ship` is a spaceship that is destroyed early, unlike a puffer's escort."""
    if not ship.is_spaceship() or parent.merge_generation > _MAX_MERGE_GENERATION:
        return False
    generations = ship.period * (1 + 2 * _MAX_MERGE_GENERATION // ship.period)
    expected = separator.advance_cluster(ship, generations)
    return (expected - separator.advance_cluster(parent, generations)).population > 0


def _exclude_clusters(cluster: Cluster, excluded: set[Cluster]) -> Iterator[Cluster]:
    """Yield the subtrees of `cluster` that no cluster in `excluded` can have affected."""
    if not any(descendant in excluded for descendant, _ in _iter_objects(cluster, cluster)):
        yield from _undo_late_merges(cluster)
    elif not cluster.is_object_or_gun():
        for child in cluster.children:
            yield from _exclude_clusters(child, excluded)


def _undo_merges_of_root(separator: Separator, root: Cluster) -> list[Cluster]:
    """If `root` reached a limit, the parts inherit that, and one inherits its box."""
    parts = list(_undo_late_merges(root))
    if root.has_reached_limit and not separator.has_puffer and _is_destructive(separator, root):
        root.has_reached_limit = False
    if root.has_reached_limit:
        if (fragment := next((p for p in parts if not p.is_object_or_gun()), None)) is None:
            return [root]
        fragment.box = root.box
        for part in parts:
            part.has_reached_limit = True
    return parts


def _is_destructive(separator: Separator, root: Cluster) -> bool:
    """Unlike an object, an explosion destroys most of the stationary objects that it reaches."""
    objects = [cluster for cluster, _ in _iter_objects(root, root) if not cluster.is_spaceship()]
    if not objects or root.shape.population > _MAX_EXPLOSION_POPULATION:
        return False
    cells = separator.advance_cluster(root, generations := root.merge_generation)
    expected = (separator.advance_cluster(cluster, generations) for cluster in objects)
    return 2 * sum((phase - cells).population > 0 for phase in expected) > len(objects)


def _undo_late_merges(cluster: Cluster) -> Iterator[Cluster]:
    if cluster.is_object_or_gun() or cluster.merge_generation <= _MAX_MERGE_GENERATION:
        yield cluster
    else:
        for child in cluster.children:
            yield from _undo_late_merges(child)
