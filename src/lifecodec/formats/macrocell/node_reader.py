# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Parse the node lines of a macrocell file."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.errors import Error, TruncatedError
from lifecodec.shapes.nodes import MAX_LEVEL, NodeTable
from lifecodec.text.line_buffer import LineBuffer


@cython.final
@cython.cclass
class NodeReader:
    """Reads nodes into `table`. The file numbers them from 1 to `node_count`."""

    buffer: LineBuffer
    table = cython.declare(NodeTable, visibility="readonly")
    node_count = cython.declare(cython.Py_ssize_t, visibility="readonly")
    # Two entries per node number: the node's level, and its index in `table`.
    node_map: cython.int[::1]
    max_previous_level: cython.int  # of all nodes except the last
    max_child: cython.longlong  # the highest node number that any node refers to
    fields: cython.int[5]

    def __init__(self, buffer: LineBuffer) -> None:
        if not cython.compiled:
            self.fields = [0] * 5
        self.buffer, self.table = buffer, NodeTable()
        self.node_map = allocate_array("i", 256)
        self.node_count = self.max_previous_level = self.max_child = 0

    def get_node(self, number: cython.Py_ssize_t) -> tuple[int, int]:
        """Return the level and the table index of the file's node `number`."""
        return self.node_map[2 * number], self.node_map[2 * number + 1]

    def is_last_node_root(self, is_post_order: bool) -> bool:
        """In a file that is in post-order, the last child of the root directly precedes it."""
        if is_post_order and self.node_count and self.max_child != max(1, self.node_count - 1):
            return False
        return not 0 < self.node_map[2 * self.node_count] <= self.max_previous_level

    def read_nodes(self) -> bool:
        """Read up to the first line that is not a node. Return False at the end of input."""
        buffer: LineBuffer = self.buffer
        while buffer.pos < len(buffer.data) or buffer.has_data():
            character: cython.uchar = buffer.data[buffer.pos]
            if character in b" \t\n":
                buffer.pos += 1
            elif character in b".*$":
                self.read_leaf()
            elif ord("0") <= character <= ord("9"):
                self.read_node()
            else:
                return True
        return False

    @cython.cfunc
    @cython.exceptval(-1)
    def read_leaf(self) -> cython.int:
        data: bytes = self.buffer.data
        offset: cython.Py_ssize_t = self.buffer.pos
        bits: cython.ulonglong = 0
        x: cython.Py_ssize_t = 0
        y: cython.Py_ssize_t = 0
        # The line's LF terminates the loop, so `offset` stays in bounds.
        while True:
            character: cython.uchar = data[offset]
            if character == ord("$"):
                x = 0
                y += 1
            elif character | 4 == ord("."):  # or "*"
                is_live: cython.ulonglong = character == ord("*")
                if (x | y) > 7 and is_live:
                    message = f"cell ({x}, {y}) is outside the 8 x 8 leaf"
                    raise self.buffer.make_error(message, offset)
                bits |= is_live << ((8 * y + x) & 63)
                x += 1
            else:
                break
            offset += 1
        return self.store_node(offset, 3, self.table.add_bitmap(bits))

    @cython.cfunc
    @cython.exceptval(-1)
    def read_node(self) -> cython.int:
        buffer: LineBuffer = self.buffer
        data: bytes = buffer.data
        offset: cython.Py_ssize_t = buffer.pos
        i: cython.int
        for i in range(5):
            while data[offset] in b" \t":
                offset += 1
            start: cython.Py_ssize_t = offset
            value: cython.longlong = 0
            while ord("0") <= data[offset] <= ord("9") and offset - start < 10:
                value = 10 * value + data[offset] - ord("0")
                offset += 1
            if offset == start:
                if data[offset] != ord("\n"):
                    raise buffer.make_character_error(offset, "in a macrocell node")
                message = f"expected 5 numbers in a node, got {i}; the line may be truncated"
                raise buffer.attach_position(TruncatedError(message), offset)
            if offset - start == 10:
                raise buffer.make_error("a number in a node exceeds the limit of 9 digits", start)
            if i and value and self.fields[0] > 1:
                if value > self.node_count:
                    raise buffer.make_error(f"node {value} is used before it is defined", start)
                if self.node_map[2 * value] != self.fields[0] - 1:
                    message = f"node {value} has level {self.node_map[2 * value]}"
                    raise buffer.make_error(f"{message}, expected {self.fields[0] - 1}", start)
                self.max_child = max(self.max_child, value)
                value = self.node_map[2 * value + 1]
            self.fields[i] = value
        level: cython.int = self.fields[0]
        nw, ne, sw, se = self.fields[1], self.fields[2], self.fields[3], self.fields[4]
        if 1 < level <= MAX_LEVEL:
            return self.store_node(offset, level, self.table.intern_node(level, nw, ne, sw, se))
        try:  # `add_node` validates the states and the level
            node: cython.int = self.table.add_node(level, nw, ne, sw, se)
        except Error as error:
            raise buffer.attach_position(error) from None
        return self.store_node(offset, level, node)

    @cython.cfunc
    @cython.exceptval(-1)
    def store_node(self, end: cython.Py_ssize_t, level: cython.int, node: cython.int) -> cython.int:
        data: bytes = self.buffer.data
        while data[end] in b" \t":
            end += 1
        if data[end] != ord("\n"):
            raise self.buffer.make_character_error(end, "in a macrocell node")
        self.buffer.pos = end + 1
        self.max_previous_level = max(self.max_previous_level, self.node_map[2 * self.node_count])
        self.node_count += 1
        if 2 * self.node_count == len(self.node_map):
            self.node_map = grow_array(self.node_map, 2 * self.node_count)
        self.node_map[2 * self.node_count], self.node_map[2 * self.node_count + 1] = level, node
        return 0
