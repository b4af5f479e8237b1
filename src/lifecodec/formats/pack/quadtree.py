# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a macrocell quadtree node by node, for patterns that are too large to expand."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.limits import Limits
from lifecodec.shapes.nodes import MAX_LEVEL, NodeTable
from lifecodec.shapes.tree import Tree

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy import mixer as elements
    from lifecodec.formats.pack.entropy.mixer import Mixer, combine_hash
    from lifecodec.formats.pack.entropy.table import LazyTable

EMPTY_CHILD, NEW_CHILD, REFERENCED_CHILD = range(3)


class TreeCoder:
    """A depth-first coder. Each child is empty, a new node, or a reference to an earlier node.

    A node's ID is its 1-based post-order index among the nodes of its level.
    """

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        self._successors = LazyTable(1 << 22)
        # For the current node of each level: the IDs of its children, and how many are coded.
        self._children = allocate_array("i", 4 * MAX_LEVEL + 8)
        self._child_counts = allocate_array("i", MAX_LEVEL + 2)
        self._node_counts = allocate_array("i", MAX_LEVEL + 2)
        self._last_references = allocate_array("i", MAX_LEVEL + 2)
        self._keys = allocate_array("i", 3)
        self._candidates = allocate_array("i", 3)

    def code_tree(self, tree: Tree | None, limits: Limits) -> Tree:
        """Encode a non-empty `tree`, or decode one if `tree` is None."""
        self._mixer.begin_element(elements.NODE)
        root_level: cython.int = tree.level if tree else 1
        root_level = 1 + self._mixer.code_unsigned(root_level - 1, MAX_LEVEL - 1)
        nodes: cython.int[::1] = tree.nodes if tree else allocate_array("i", 5)
        node_ids: cython.int[::1] = allocate_array("i", len(nodes) // 5)
        path: cython.int[::1] = allocate_array("i", root_level + 1)
        path[root_level] = len(node_ids) - 1
        table = NodeTable()
        decoded_nodes = [list(range(256)), *[[0] for _ in range(root_level)]]
        decoded_count: cython.longlong = 0
        level: cython.int = root_level
        while level <= root_level:
            if self._child_counts[level] < 4:
                child: cython.int = nodes[5 * path[level] + 1 + self._child_counts[level]]
                node_id: cython.int = child if level == 1 else node_ids[child] or -(child > 0)
                node_id = self._code_child(level, node_id)
                if node_id < 0:
                    level -= 1
                    path[level] = child
                else:
                    self._append_child(level, node_id)
                continue
            self._node_counts[level] += 1
            if tree:
                node_ids[path[level]] = self._node_counts[level]
            else:
                lower_nodes = decoded_nodes[level - 1]
                children = [lower_nodes[self._children[4 * level + i]] for i in range(4)]
                decoded_nodes[level].append(table.add_node(level, *children))
                decoded_count += 1
                if decoded_count & 0xFFFF == 0:
                    limits.check_runs(8 * decoded_count)  # a node takes the memory of 8 runs
            self._child_counts[level] = 0
            level += 1
            self._compute_keys(level)
            self._append_child(level, self._node_counts[level - 1])
        return tree or Tree(table, decoded_nodes[root_level][1], limits)

    def _compute_keys(self, level: cython.int) -> None:
        """Hash the next child's position with all its siblings, the last, and the second last."""
        quadrant: cython.int = self._child_counts[level]
        position: cython.int = 4 * level + quadrant
        i: cython.int
        # A first child has no earlier siblings, so those of its parent are used.
        level += not quadrant
        count: cython.int = self._child_counts[level] if level < len(self._child_counts) else 0
        self._keys[0] = combine_hash(position, count)
        for i in range(count):
            self._keys[0] = combine_hash(self._keys[0], self._children[4 * level + i])
        last_id: cython.int = self._children[4 * level + count - 1] if count else 0
        second_last_id: cython.int = self._children[4 * level + count - 2] if count > 1 else 0
        self._keys[1] = combine_hash(-position, last_id)
        self._keys[2] = combine_hash(position + (1 << 20), second_last_id)

    def _append_child(self, level: cython.int, node_id: cython.int) -> None:
        i: cython.int
        self._children[4 * level + self._child_counts[level]] = node_id
        self._child_counts[level] += 1
        for i in range(3 if node_id else 0):
            self._successors.set_value(self._keys[i] & 0x3FFFFF, node_id)

    def _code_child(self, level: cython.int, node_id: cython.int) -> cython.int:
        """Code `node_id`, which is 0 if empty, -1 if new, and a cell state at level 1."""
        mixer: Mixer = self._mixer
        i: cython.int
        self._compute_keys(level)
        if level == 1:
            self._begin_element(elements.LEAF, level)
            return mixer.code_unsigned(node_id, 255)
        node_count: cython.int = self._node_counts[level - 1]
        sibling_types: cython.int = 1
        for i in range(self._child_counts[level]):
            sibling_id: cython.int = self._children[4 * level + i]
            sibling_types = 3 * sibling_types + (sibling_id > 0) + (sibling_id == node_count > 0)
        sibling_context: cython.int = combine_hash(level, sibling_types)
        self._begin_element(elements.NODE, level)
        mixer.add_context(sibling_context)
        child_type: cython.int = mixer.code_unsigned(
            REFERENCED_CHILD if node_id > 0 else NEW_CHILD if node_id else EMPTY_CHILD,
            REFERENCED_CHILD if node_count else NEW_CHILD,
        )
        if child_type != REFERENCED_CHILD:
            return -child_type
        for i in range(3):
            self._candidates[i] = self._successors.get_value(self._keys[i] & 0x3FFFFF)
        for i in range(3):
            candidate: cython.int = self._candidates[i]
            if 0 < candidate <= node_count and not (
                i and candidate in (self._candidates[0], self._candidates[i - 1])
            ):
                votes: cython.int = candidate == self._candidates[1]
                votes += 2 * (candidate == self._candidates[2])
                self._begin_element(elements.NODE_PREDICTION, 4 * level + i)
                mixer.add_context(combine_hash(sibling_context, 4 * i + votes))
                mixer.add_context(combine_hash(level, candidate))
                if mixer.code_flag(node_id == candidate):
                    return candidate
        self._begin_element(elements.NODE_REFERENCE, level)
        mixer.add_context(combine_hash(level, self._last_references[level] >> 4))
        self._last_references[level] = 1 + mixer.code_unsigned(node_id - 1, node_count - 1)
        return self._last_references[level]

    def _begin_element(self, element: cython.int, context: cython.int) -> None:
        i: cython.int
        self._mixer.begin_element(element)
        self._mixer.add_context(context)
        for i in range(3):
            self._mixer.add_context(combine_hash(context, self._keys[i]))
