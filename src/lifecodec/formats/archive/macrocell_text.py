"""Convert between a quadtree and the node lines of macrocell, in depth-first post-order."""

from lifecodec.errors import Error
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.tree import Tree

_BITS_BY_SYMBOL = bytes.maketrans(b".*", b"01")


def scan_nodes(lines: list[bytes]) -> Tree:
    """Each line is a bitmap of `.`, `*` and `$`, or five integers."""
    table, nodes = NodeTable(), [0]
    for line in lines:
        if line.endswith(b"$"):
            digits = b"".join(row.ljust(8, b".")[:8] for row in line.split(b"$")[:8])
            nodes.append(table.add_bitmap(int(digits.translate(_BITS_BY_SYMBOL)[::-1], 2)))
            continue
        level, *children = map(int, line.split())
        if level > 1 and max(children) >= len(nodes):
            raise Error("a child does not precede its parent")
        nodes.append(table.add_node(level, *(nodes[i] if level > 1 else i for i in children)))
    if not nodes[-1]:
        raise Error("the root is empty")
    return Tree(table, nodes[-1])


def render_nodes(tree: Tree, has_bitmaps: bool) -> list[bytes]:
    """With `has_bitmaps`, a node of level 3 is a bitmap, and lower nodes have no line."""
    nodes, line_numbers, stack = tree.nodes, {0: 0}, [tree.root]
    lines: list[bytes] = []
    row_cache: dict[tuple[int, int], list[bytes]] = {}

    def render_rows(level: int, node: int) -> list[bytes]:
        if not level:
            return [b"*" if node else b"."]
        if (level, node) not in row_cache:
            nw, ne, sw, se = (render_rows(level - 1, i) for i in nodes[5 * node + 1 : 5 * node + 5])
            row_cache[level, node] = list(map(bytes.__add__, nw + sw, ne + se, strict=True))
        return row_cache[level, node]

    while stack:
        node = stack.pop()
        if node in line_numbers:
            continue
        level, *children = nodes[5 * node : 5 * node + 5]
        if has_bitmaps and level == 3:
            text = b"$".join([row.rstrip(b".") for row in render_rows(3, node)])
            lines.append(text.rstrip(b"$") + b"$")
        elif level == 1:
            lines.append(b"1 %d %d %d %d" % tuple(children))
        elif new_children := [child for child in children if child not in line_numbers]:
            stack += [node, *reversed(new_children)]
            continue
        else:
            lines.append(b"%d %d %d %d %d" % (level, *map(line_numbers.__getitem__, children)))
        line_numbers[node] = len(lines)
    return lines
