# cython: boundscheck=False, wraparound=False
"""Write the nodes of a quadtree as macrocell lines."""

import cython

from lifecodec.buffers.arrays import allocate_array
from lifecodec.buffers.sink import ByteSink
from lifecodec.shapes.tree import Tree

# Indexed by the 8 cells of a leaf row: its characters, little-endian, and their count.
_ROW_CHARACTERS = cython.declare(cython.ulonglong[256], [0] * 256)
_ROW_LENGTHS = cython.declare(cython.uchar[256], [0] * 256)
for _row in range(256):
    _ROW_LENGTHS[_row] = _row.bit_length()
    _characters = bytes([b".*"[_row >> x & 1] for x in range(_row.bit_length())])
    _ROW_CHARACTERS[_row] = int.from_bytes(_characters, "little")


def put_nodes(sink: ByteSink, tree: Tree, use_bitmap_leaves: cython.bint) -> cython.int:
    nodes: cython.int[::1] = tree.nodes
    bitmaps: cython.ulonglong[::1] = tree.get_bitmaps()
    node_ids: cython.int[::1] = allocate_array("i", len(bitmaps))  # as numbered in the file
    line_count: cython.int = 0
    offset: cython.Py_ssize_t = 0
    node: cython.Py_ssize_t
    i: cython.Py_ssize_t
    for node in range(1, len(node_ids)):
        level: cython.int = nodes[5 * node]
        if level > 3 or not use_bitmap_leaves:
            offset = sink.put_decimal(offset, level)
            for i in range(5 * node + 1, 5 * node + 5):
                sink.buffer[offset] = ord(" ")
                offset = sink.put_decimal(offset + 1, node_ids[nodes[i]] if level > 1 else nodes[i])
        elif level == 3:
            offset = _put_leaf(sink, offset, bitmaps[node])
        else:
            continue
        sink.buffer[offset] = ord("\n")
        offset = sink.flush(offset + 1) if offset > sink.flush_threshold else offset + 1
        line_count += 1
        node_ids[node] = line_count
    return sink.flush(offset)


@cython.cfunc
@cython.exceptval(check=False)
def _put_leaf(
    sink: ByteSink, offset: cython.Py_ssize_t, bits: cython.ulonglong
) -> cython.Py_ssize_t:
    while bits:
        row: cython.Py_ssize_t = bits & 255
        text: cython.ulonglong = _ROW_CHARACTERS[row]
        # C compilers merge these into one store.
        sink.buffer[offset], sink.buffer[offset + 1] = text & 255, text >> 8 & 255
        sink.buffer[offset + 2], sink.buffer[offset + 3] = text >> 16 & 255, text >> 24 & 255
        sink.buffer[offset + 4], sink.buffer[offset + 5] = text >> 32 & 255, text >> 40 & 255
        sink.buffer[offset + 6], sink.buffer[offset + 7] = text >> 48 & 255, text >> 56
        sink.buffer[offset + _ROW_LENGTHS[row]] = ord("$")
        offset += _ROW_LENGTHS[row] + 1
        bits >>= 8
    return offset
