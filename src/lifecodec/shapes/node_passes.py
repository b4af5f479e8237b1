# cython: wraparound=False
"""Passes over a quadtree's node table, whose layout `tree.py` describes."""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.limits import Limits
from lifecodec.shapes.nodes import NodeTable


@cython.boundscheck(False)
def prune_nodes(node_array: array[int], root: cython.Py_ssize_t) -> array[int]:
    """Return the nodes that are reachable from `root`. `node_array` is compacted in place."""
    nodes: cython.int[::1] = node_array
    new_indices: cython.int[::1] = allocate_array("i", root + 1)
    new_indices[root] = 1
    node: cython.Py_ssize_t
    i: cython.Py_ssize_t
    unreachable_count: cython.Py_ssize_t = 0
    for node in range(root, 0, -1):
        unreachable_count += new_indices[node] == 0
        if new_indices[node] and nodes[5 * node] > 1:
            new_indices[nodes[5 * node + 1]] = new_indices[nodes[5 * node + 2]] = 1
            new_indices[nodes[5 * node + 3]] = new_indices[nodes[5 * node + 4]] = 1
    if not unreachable_count:
        return node_array
    new_indices[0] = 0
    node_count: cython.Py_ssize_t = 1
    for node in range(1, root + 1):
        if new_indices[node]:
            level: cython.int = nodes[5 * node]
            nodes[5 * node_count], new_indices[node] = level, node_count
            for i in range(1, 5):
                child: cython.int = nodes[5 * node + i]
                nodes[5 * node_count + i] = new_indices[child] if level > 1 else child
            node_count += 1
    return node_array[: 5 * node_count]


def measure_margin(
    nodes: cython.int[::1], field_a: cython.int, field_b: cython.int, inner_offset: cython.int
) -> int:
    """Count the empty rows or columns on the root's side that has children `field_a`, `field_b`.

    Adding `inner_offset` to either field gives the child on the opposite side.
    """
    margin: int = 0
    # queue[start:end] holds the nodes of the current level that touch the bounding box's edge.
    queue: cython.int[::1] = allocate_array("i", 1024)
    visited: cython.uchar[::1] = bytearray(len(nodes) // 5)
    queue[0], visited[0] = len(visited) - 1, True
    start: cython.Py_ssize_t = 0
    end: cython.Py_ssize_t = 1
    level: cython.int
    i: cython.Py_ssize_t
    for level in range(nodes[len(nodes) - 5], 0, -1):
        outer_children: cython.int = 0
        for i in range(start, end):
            node: cython.Py_ssize_t = queue[i]
            outer_children |= nodes[5 * node + field_a] | nodes[5 * node + field_b]
        margin = 2 * margin + (outer_children == 0)
        tail: cython.Py_ssize_t = end
        if len(queue) <= 3 * end - 2 * start:
            queue = grow_array(queue, 3 * end)
        field_offset: cython.int = 0 if outer_children else inner_offset
        for i in range(2 * start, 2 * end if level > 1 else 0):
            node = queue[i >> 1]
            child: cython.int = nodes[5 * node + (field_b if i & 1 else field_a) + field_offset]
            queue[tail] = child
            tail += not visited[child]
            visited[child] = True
        start, end = end, tail
    return margin


@cython.boundscheck(False)
def count_populations(nodes: cython.int[::1]) -> tuple[array[int], dict[int, int], int]:
    """Return the 64-bit populations of nodes below level 32, those above, and the maximum state."""
    result = allocate_array("q", len(nodes) // 5)
    populations: cython.longlong[::1] = result
    large_populations: dict[int, int] = {}
    max_state: cython.int = 0
    node: cython.Py_ssize_t
    i: cython.Py_ssize_t
    for node in range(1, len(populations)):
        for i in range(5 * node + 1, 5 * node + 5):
            child: cython.int = nodes[i]
            if nodes[5 * node] == 1:
                populations[node] += child != 0
                max_state = max(max_state, child)
            elif nodes[5 * node] < 32:
                populations[node] += populations[child]
            else:
                child_population: int = large_populations.get(child) or populations[child]
                large_populations[node] = large_populations.get(node, 0) + child_population
    return result, large_populations, max_state


@cython.boundscheck(False)
def compute_bitmaps(nodes: cython.int[::1]) -> array[int]:
    result = allocate_array("Q", len(nodes) // 5)
    bitmaps: cython.ulonglong[::1] = result
    node: cython.Py_ssize_t
    for node in range(1, len(bitmaps)):
        level: cython.int = nodes[5 * node]
        if level == 1:
            north: cython.ulonglong = (nodes[5 * node + 1] != 0) | (nodes[5 * node + 2] != 0) << 1
            south: cython.ulonglong = (nodes[5 * node + 3] != 0) | (nodes[5 * node + 4] != 0) << 1
            bitmaps[node] = north | south << 8
        elif level <= 3:
            child_size: cython.int = 1 << (level - 1)
            north = bitmaps[nodes[5 * node + 1]] | bitmaps[nodes[5 * node + 2]] << child_size
            south = bitmaps[nodes[5 * node + 3]] | bitmaps[nodes[5 * node + 4]] << child_size
            bitmaps[node] = north | south << 8 * child_size
    return result


def map_states(nodes: cython.int[::1], state_map: bytes, table: NodeTable) -> int:
    """Add the tree to `table` with each live state s as `state_map[s]`, and return its root."""
    new_indices: cython.int[::1] = allocate_array("i", len(nodes) // 5)
    children: cython.int[::1] = array("i", [0] * 4)
    node: cython.Py_ssize_t
    i: cython.int
    for node in range(1, len(new_indices)):
        level: cython.int = nodes[5 * node]
        for i in range(4):
            child: cython.int = nodes[5 * node + 1 + i]
            children[i] = new_indices[child] if level > 1 else child and state_map[child]
        parent = table.intern_node(level, children[0], children[1], children[2], children[3])
        new_indices[node] = parent
    return new_indices[len(new_indices) - 1]


def extract_square(
    nodes: cython.int[::1],
    root_window: list[int],
    root_level: cython.int,
    x: int,
    y: int,
    table: NodeTable,
    limits: Limits,
) -> int:
    """Add to `table` the node of `root_level` at (`x`, `y`), modulo its side, in `root_window`.

    A window is 2 x 2 nodes of one level. Each quadrant of the result lies in a window one level
    down. The distinct windows are enumerated top-down, and their nodes are built bottom-up.
    """
    windows: NodeTable = NodeTable()
    windows.intern_node(root_level, root_window[0], root_window[1], root_window[2], root_window[3])
    link_array = array("i", [0] * 4)
    grid: cython.int[::1] = array("i", [0] * 16)
    level: cython.int = 0
    corner: cython.int = 0
    crosses_x: cython.int = 0
    crosses_y: cython.int = 0
    i: cython.int
    window: cython.Py_ssize_t = 1
    while window < windows.count:
        if windows.fields[5 * window] != level:
            level = windows.fields[5 * window]
            child_size = 1 << cython.cast(object, level - 1)
            corner = bool(x & child_size) + 4 * bool(y & child_size)
            # Along an axis where the square is aligned with the nodes, their neighbors are unused.
            crosses_x, crosses_y = x % child_size != 0, y % child_size != 0
        for i in range(16):
            node: cython.Py_ssize_t = windows.fields[5 * window + 1 + (i >> 1 & 1) + (i >> 2 & 2)]
            grid[i] = nodes[5 * node + 1 + (i & 1) + (i >> 1 & 2)]
        for i in range(4):
            j: cython.int = corner + (i & 1) + 2 * (i & 2)
            link: cython.int = grid[j]
            if level > 1:
                ne: cython.int = grid[j + 1] * crosses_x
                sw: cython.int = grid[j + 4] * crosses_y
                se: cython.int = grid[j + 5] * crosses_x * crosses_y
                link = windows.intern_node(level - 1, link, ne, sw, se)
                # Windows can far outnumber nodes, and each uses the memory of about 32 runs.
                if windows.count & 4095 == 0 and windows.count > 2**20 + len(nodes):
                    limits.check_runs(32.0 * windows.count)
            link_array.append(link)
        window += 1
    # Once a window's node is built, its index replaces the window's first link.
    links: cython.int[::1] = link_array
    for window in range(windows.count - 1, 0, -1):
        level = windows.fields[5 * window]
        for i in range(4):
            grid[i] = links[4 * window + i]
            if level > 1:
                node = grid[i]
                grid[i] = links[4 * node]
        links[4 * window] = table.intern_node(level, grid[0], grid[1], grid[2], grid[3])
    return links[4]
