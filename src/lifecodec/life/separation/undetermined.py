"""Keep together the clusters whose separation a limit interrupted."""

from operator import attrgetter

from lifecodec.engines.grid_index import Index, create_box_index
from lifecodec.life.separation.cluster import Cluster
from lifecodec.life.separation.clustering import Separator
from lifecodec.life.sheets.geometry import merge_boxes
from lifecodec.rules.model import Rule

UNDETERMINED_COMMENT = "Undetermined: split reached a limit, so this may be several objects"

# The gap that links two clusters, and two populations, as multiples of the rule's range.
_MAX_GAP, _MAX_DEBRIS_POPULATION, _MAX_CATALYST_POPULATION = 48, 18, 40
_HULL_MARGIN, _TRANSIT_TIME = 24, 1024


def find_undetermined(clusters: list[Cluster]) -> list[Cluster]:
    candidates = filter(attrgetter("has_reached_limit"), clusters)
    return [cluster for cluster in candidates if not cluster.is_object_or_gun()]


def is_mostly_undetermined(clusters: list[Cluster]) -> bool:
    population = sum(cluster.shape.population for cluster in clusters)
    return 2 * sum(c.shape.population for c in find_undetermined(clusters)) > population


def merge_undetermined(clusters: list[Cluster], separator: Separator, rule: Rule) -> list[Cluster]:
    """Merge each undetermined cluster with those that may belong to the same object."""
    if not (seeds := find_undetermined(clusters)):
        return clusters
    groups = _collect_groups(clusters, seeds, rule, separator.has_puffer)
    unions = [separator.merge_clusters(group, 0) for group in groups]
    for union in unions:
        union.has_reached_limit = True
    members = set().union(*groups)
    return [cluster for cluster in clusters if cluster not in members] + unions


def _collect_groups(
    clusters: list[Cluster], seeds: list[Cluster], rule: Rule, follows_debris: bool
) -> list[list[Cluster]]:
    """Return disjoint groups that contain `seeds`.

    A group has the aperiodic clusters that short gaps link to a seed, and the objects among them.
    With `follows_debris`, small objects are links too, as in the trail of a puffer.
    """
    radius = rule.neighborhood.radius
    box_index = create_box_index([cluster.box for cluster in clusters], rule)
    max_link_population = _MAX_DEBRIS_POPULATION * radius if follows_debris else 0
    margin = _HULL_MARGIN * radius
    claimed: set[Cluster] = set()
    groups = []
    for seed in seeds:
        if seed in claimed:
            continue
        links, reached = [seed], {seed}
        for link in links:
            for index in box_index.find_overlapping(link.box, _MAX_GAP * radius):
                if (neighbor := clusters[index]) not in reached and neighbor not in claimed:
                    reached.add(neighbor)
                    is_debris = neighbor.shape.population <= max_link_population
                    if is_debris or not neighbor.is_object_or_gun():
                        links.append(neighbor)
        fragments = [link for link in links if not link.is_object_or_gun()]
        hull = merge_boxes(fragment.box for fragment in fragments)
        candidates = [clusters[i] for i in sorted(box_index.find_overlapping(hull, margin))]
        members = [cluster for cluster in candidates if cluster in reached]
        boxes = [member.get_initial_box() for member in members if not member.is_spaceship()]
        targets = create_box_index(boxes, rule)
        group = [member for member in members if _may_interact(member, targets, radius)]
        claimed.update(group)
        groups.append(group)
    return groups


def _may_interact(cluster: Cluster, targets: Index, radius: int) -> bool:
    """An object that has met nothing is separate if it is large and stationary, or is leaving."""
    if cluster.has_reached_limit or not cluster.is_object_or_gun():
        return True
    if cluster.is_spaceship():
        return bool(targets.find_overlapping(cluster.get_swept_box(_TRANSIT_TIME), 2 * radius))
    return cluster.shape.population <= _MAX_CATALYST_POPULATION * radius
