"""Count a tree's cells and tiles without expanding it, to bound the output size in advance."""

from collections import Counter

from lifecodec.shapes.tree import Tree


def count_cells_before(tree: Tree, axis: int, line_count: int) -> int:
    """Count the live cells in the box's first `line_count` columns (axis 0) or rows (axis 1)."""
    if line_count <= 0 or line_count >= (tree.width, tree.height)[axis]:
        return tree.population if line_count > 0 else 0
    boundary = line_count + (tree.left, tree.top)[axis]
    low_half, high_half = ((1, 3), (2, 4)) if axis == 0 else ((1, 2), (3, 4))
    populations, total = tree.get_node_populations(), 0
    # The occurrence count of each node that `boundary` intersects.
    counts = Counter({tree.root: 1})
    for level in range(tree.level, 0, -1):
        in_high_half = boundary >> (level - 1) & 1
        if in_high_half:
            for node, count in _count_children(tree, counts, low_half).items():
                total += count * (populations[node] if level > 1 else 1)
        counts = _count_children(tree, counts, high_half if in_high_half else low_half)
    return total


def find_repeated_tiles(tree: Tree, level: int, max_count: int) -> list[tuple[Tree, int]]:
    """Return the `max_count` most repeated box-aligned squares of `level`, with their counts."""
    tree = Tree.from_shape(tree, 0, 0, level)
    counts = Counter({tree.root: 1})
    for _ in range(tree.level - level):
        counts = _count_children(tree, counts, (1, 2, 3, 4))
    tiles = counts.most_common(max_count)
    return [(Tree(tree.nodes, node, tree.limits), count) for node, count in tiles if count > 1]


def _count_children(tree: Tree, parents: Counter[int], fields: tuple[int, ...]) -> Counter[int]:
    """Count the non-empty children in `fields` (1 to 4: nw, ne, sw, se) of a multiset of nodes."""
    children: Counter[int] = Counter()
    for node, count in parents.items():
        for field in fields:
            children[tree.nodes[5 * node + field]] += count
    del children[0]
    return children
