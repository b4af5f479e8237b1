"""Distinguish a named pattern whose parts belong together from a named sheet."""

from lifecodec.life.separation.classification import GUN
from lifecodec.life.separation.cluster import Cluster
from lifecodec.life.sheets.geometry import merge_parts
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule
from lifecodec.shapes.spatial_index import BoxIndex

_MAX_PART_COUNT, _MAX_POPULATION = 64, 2000
_GENERATIONS = 256


def is_compound(parts: list[Pattern], clusters: list[Cluster], rule: Rule) -> bool:
    """Return whether `parts` form a pseudo-object, a gun with its stream, or one reaction."""
    if len(parts) > _MAX_PART_COUNT or sum(part.population for part in parts) > _MAX_POPULATION:
        return False
    # Spaceships may be output, which never interacts again.
    indices = [i for i, cluster in enumerate(clusters) if not cluster.is_spaceship()]
    if [clusters[i].kind for i in indices] == [GUN]:
        return True
    box_index = BoxIndex([cluster.box for cluster in clusters])

    def collect_neighbors(seed: int) -> list[int]:
        group = [seed]
        for index in group:
            box = clusters[index].box
            group += box_index.find_overlapping(box, 2 * rule.neighborhood.radius) - set(group)
        return group

    if len(collect_neighbors(0)) == len(parts):
        return True
    if all(
        c.is_object_or_gun() and c.kind != GUN and c.has_same_velocity(clusters[0])
        for c in clusters
    ):
        return False
    whole = merge_parts(parts)
    outcome = whole.advance(_GENERATIONS)
    pending = set(indices or range(len(parts)))
    while pending:
        group = collect_neighbors(min(pending))
        cells = merge_parts([parts[index] for index in group])
        if cells.advance(_GENERATIONS) | (whole - cells).advance(_GENERATIONS) == outcome:
            return False
        pending.difference_update(group)
    return True
