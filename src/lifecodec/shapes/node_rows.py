# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Conversion between runs and quadtree nodes, through node rows.

A node row is one row of the nodes of one level, stored as spans: start, end, node. A span repeats
its node over the columns [start, end), so the cost is proportional to the run count, not the area.
At level 0, a node row is a row of cells, and its spans are runs.
"""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.limits import Limits
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.runs import Builder, Cursor, Runs

_INT64_MAX = cython.declare(cython.longlong, 2**63 - 1)


@cython.cclass
class _RowStack:
    """A stack of node rows, stored contiguously."""

    spans: cython.longlong[::1]

    @cython.cfunc
    @cython.final
    @cython.inline
    @cython.exceptval(-1)
    def put_span(
        self, i: cython.Py_ssize_t, start: cython.longlong, end: cython.longlong, node: cython.int
    ) -> cython.Py_ssize_t:
        if i + 3 > len(self.spans):
            self.grow_spans()
        self.spans[i], self.spans[i + 1], self.spans[i + 2] = start, end, node
        return i + 3

    def grow_spans(self) -> None:
        """A Python method, so that `put_span` stays small enough to be inlined."""
        self.spans = grow_array(self.spans, len(self.spans))


def build_runs(
    nodes: array[int],
    bitmaps: array[int] | None,
    window: list[int],
    level: int,
    left: int,
    top: int,
    limits: Limits,
) -> Runs:
    """Expand `window`, 2 x 2 nodes of `level` whose cells start at (`left`, `top`).

    `bitmaps`, from `Tree.get_bitmaps`, enables the two-state fast path.
    """
    splitter: _RowSplitter = _RowSplitter()
    splitter.spans, splitter.nodes = allocate_array("q", 768), nodes
    splitter.builder, splitter.bitmaps = Builder(limits), bitmaps
    splitter.bitmap_level = 0 if bitmaps is None else 3
    size = 1 << level
    for row in (0, 1):
        end: cython.Py_ssize_t = 0
        for column in (0, 1):
            if node := window[2 * row + column]:
                end = splitter.put_span(end, column * size - left, (column + 1) * size - left, node)
        if end:
            splitter.split_row(0, end, level, row * size - top)
    return splitter.builder.finish()


@cython.final
@cython.cclass
class _RowSplitter(_RowStack):
    """Splits node rows recursively into rows of cells. Its spans are measured in cells."""

    nodes: cython.int[::1]
    builder: Builder
    bitmaps: cython.ulonglong[::1]
    bitmap_level: cython.int

    @cython.cfunc
    @cython.exceptval(-1)
    def split_row(
        self,
        row_start: cython.Py_ssize_t,
        row_end: cython.Py_ssize_t,
        level: cython.int,
        y: cython.longlong,
    ) -> cython.int:
        i: cython.Py_ssize_t
        if level == 0:
            for i in range(row_start, row_end, 3):
                length: cython.longlong = self.spans[i + 1] - self.spans[i]
                self.builder.add_run(self.spans[i], y, length, self.spans[i + 2])
            return 0
        if level == self.bitmap_level and self.emit_bitmaps(row_start, row_end, y):
            return 0
        child_size: cython.longlong = cython.cast(cython.longlong, 1) << (level - 1)
        child_row: cython.int
        for child_row in range(2):
            tail: cython.Py_ssize_t = row_end
            for i in range(row_start, row_end, 3):
                x: cython.longlong = self.spans[i]
                end: cython.longlong = self.spans[i + 1]
                field: cython.Py_ssize_t = 5 * self.spans[i + 2] + 1 + 2 * child_row
                west: cython.int = self.nodes[field]
                east: cython.int = self.nodes[field + 1]
                if west == east:
                    tail = self.put_span(tail, x, end, west) - 3 * (west == 0)
                    continue
                while x < end:
                    # Each child is pushed, and then popped if it is empty, to avoid a branch.
                    tail = self.put_span(tail, x, x + child_size, west) - 3 * (west == 0)
                    x += child_size
                    tail = self.put_span(tail, x, x + child_size, east) - 3 * (east == 0)
                    x += child_size
            if tail > row_end:
                self.split_row(row_end, tail, level - 1, y + child_row * child_size)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def emit_bitmaps(
        self, row_start: cython.Py_ssize_t, row_end: cython.Py_ssize_t, y: cython.longlong
    ) -> cython.bint:
        """Emit a two-state node row of level 3 directly. Return False if a span is too long."""
        bitmap_union: cython.ulonglong = 0
        i: cython.Py_ssize_t
        for i in range(row_start, row_end, 3):
            if self.spans[i + 1] - self.spans[i] > 512:
                return False
            bitmap_union |= self.bitmaps[self.spans[i + 2]]
        row: cython.int
        for row in range(8):
            if not bitmap_union >> 8 * row & 255:
                continue
            start: cython.longlong = self.spans[row_start]
            bits: cython.ulonglong = 0
            for i in range(row_start, row_end, 3):
                byte: cython.ulonglong = self.bitmaps[self.spans[i + 2]] >> 8 * row & 255
                x: cython.longlong = self.spans[i]
                while x < self.spans[i + 1]:
                    if x - start >= 64:
                        self.builder.add_bits(start, y + row, bits)
                        start, bits = x, 0
                    bits |= byte << (x - start)
                    x += 8
            self.builder.add_bits(start, y + row, bits)
        return True


def build_nodes(runs: Runs, table: NodeTable, left: int, top: int, level: int) -> int:
    """Add to `table` a node of `level` (3 to 63) with `runs` at (`left`, `top`), and return it."""
    merger: _RowMerger = _RowMerger()
    merger.spans, merger.table = allocate_array("q", 768), table
    if not cython.compiled:
        merger.depth = merger.end = 0
        merger.starts, merger.levels, merger.rows = [0] * 66, [0] * 66, [0] * 66
    if runs.max_state == 1 and max(runs.width, runs.population) // 64 <= runs.count:
        merger.add_bands(runs, left, top)
    else:
        merger.add_rows(runs, left, top)
    while merger.depth and (merger.depth > 1 or merger.levels[0] < level):
        merger.merge_last_row()
    return merger.spans[2]


@cython.final
@cython.cclass
class _RowMerger(_RowStack):
    """Merges node rows in pairs, like carries in a binary counter. Spans are measured in nodes."""

    table: NodeTable
    depth: cython.int
    end: cython.Py_ssize_t
    starts: cython.Py_ssize_t[66]
    levels: cython.int[66]
    rows: cython.longlong[66]
    # The bitmaps of the current band, and the indices of those that are non-empty.
    bitmaps: cython.ulonglong[::1]
    columns: cython.longlong[::1]

    @cython.cfunc
    def add_rows(self, runs: Runs, left: cython.longlong, top: cython.longlong) -> None:
        cursor: Cursor = Cursor(runs)
        row: cython.longlong = -1
        i: cython.int
        while block_size := cursor.read_block():
            for i in range(block_size):
                if cursor.ys[i] != row:
                    row = cursor.ys[i]
                    self.push_row(0, top + row)
                x: cython.longlong = left + cursor.xs[i]
                self.end = self.put_span(self.end, x, x + cursor.lengths[i], cursor.states[i])

    @cython.cfunc
    def add_bands(self, runs: Runs, left: cython.longlong, top: cython.longlong) -> None:
        """Start at level 3, by rasterizing each band of 8 rows into a row of 8 x 8 bitmaps."""
        bitmap_count: cython.Py_ssize_t = runs.width // 8 + 3
        self.bitmaps, self.columns = allocate_array("Q", bitmap_count), allocate_array("q", 1024)
        bitmaps: cython.ulonglong[::1] = self.bitmaps
        columns: cython.longlong[::1] = self.columns
        column_count: cython.Py_ssize_t = 0
        cursor: Cursor = Cursor(runs)
        band: cython.longlong = top >> 3
        i: cython.int
        while block_size := cursor.read_block():
            for i in range(block_size):
                y: cython.longlong = top + cursor.ys[i]
                if y >> 3 != band:
                    self.flush_band(column_count, left >> 3, band)
                    band, column_count = y >> 3, 0
                x: cython.longlong = (left & 7) + cursor.xs[i]
                end: cython.longlong = x + cursor.lengths[i]
                shift: cython.int = 8 * (y & 7)
                # Write 8 cells into two bitmaps, so most runs need one iteration and no branch.
                while True:
                    if 2 * column_count + 4 > len(columns):
                        columns = self.columns = grow_array(columns, len(columns))
                    column: cython.longlong = x >> 3
                    bits: cython.ulonglong = ((1 << min(end - x, 8)) - 1) << (x & 7)
                    columns[column_count] = column
                    column_count += bitmaps[column] == 0
                    bitmaps[column] |= (bits & 255) << shift
                    columns[column_count] = column + 1
                    column_count += (bitmaps[column + 1] == 0) & (bits > 255)
                    bitmaps[column + 1] |= bits >> 8 << shift
                    x += 8
                    if x >= end:
                        break
        self.flush_band(column_count, left >> 3, band)

    @cython.cfunc
    def flush_band(
        self, column_count: cython.Py_ssize_t, left: cython.longlong, band: cython.longlong
    ) -> None:
        self.push_row(3, band)
        if column_count > 1:
            _sort_columns(self.columns, column_count)
        i: cython.Py_ssize_t
        for i in range(column_count):
            column: cython.longlong = self.columns[i]
            node: cython.int = self.table.add_bitmap(self.bitmaps[column])
            self.bitmaps[column] = 0
            self.end = self.put_span(self.end, left + column, left + column + 1, node)

    @cython.cfunc
    @cython.exceptval(-1)
    def push_row(self, level: cython.int, row: cython.longlong) -> cython.int:
        """Start a node row, after merging until the previous row has a parent that covers `row`."""
        while self.depth:
            last_index: cython.int = self.depth - 1
            if self.rows[last_index] >> 1 == row >> (self.levels[last_index] - level) >> 1:
                break
            self.merge_last_row()
        self.starts[self.depth] = self.end
        self.levels[self.depth], self.rows[self.depth] = level, row
        self.depth += 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def merge_last_row(self) -> cython.int:
        """Replace the last node row, and its sibling if that precedes it, with their parent row."""
        index: cython.int = self.depth - 1
        level: cython.int = self.levels[index]
        row: cython.longlong = self.rows[index]
        # The north row is spans[i:middle], the south row spans[j:end]. The parent row follows them.
        end: cython.Py_ssize_t = self.end
        middle: cython.Py_ssize_t = self.starts[index] if row & 1 else end
        if index and self.levels[index - 1] == level:
            index -= 1
        start: cython.Py_ssize_t = self.starts[index]
        i: cython.Py_ssize_t = start
        j: cython.Py_ssize_t = middle
        tail: cython.Py_ssize_t = end
        x: cython.longlong = 0
        while i < middle or j < end:
            north_x: cython.longlong = self.spans[i] if i < middle else _INT64_MAX
            south_x: cython.longlong = self.spans[j] if j < end else _INT64_MAX
            x = max(x, min(north_x, south_x) & -2)
            nw: cython.int = self.get_span_node(i, north_x <= x)
            sw: cython.int = self.get_span_node(j, south_x <= x)
            # Both node rows are constant over [x, next_x).
            next_x: cython.longlong = min(
                self.spans[i + 1] if nw else north_x, self.spans[j + 1] if sw else south_x
            )
            ne: cython.int = nw
            se: cython.int = sw
            if next_x == x + 1:
                next_x += 1
                i += 3 * (nw != 0 and self.spans[i + 1] == x + 1)
                j += 3 * (sw != 0 and self.spans[j + 1] == x + 1)
                ne = self.get_span_node(i, i < middle and self.spans[i] < next_x)
                se = self.get_span_node(j, j < end and self.spans[j] < next_x)
            next_x &= -2
            parent: cython.int = self.table.intern_node(level + 1, nw, ne, sw, se)
            tail = self.put_span(tail, x >> 1, next_x >> 1, parent)
            x = next_x
            i += 3 * (ne != 0 and self.spans[i + 1] == x)
            j += 3 * (se != 0 and self.spans[j + 1] == x)
        for i in range(tail - end):
            self.spans[start + i] = self.spans[end + i]
        self.depth, self.end = index + 1, start + tail - end
        self.levels[index], self.rows[index] = level + 1, row >> 1
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def get_span_node(self, span: cython.Py_ssize_t, is_inside: cython.bint) -> cython.int:
        return self.spans[span + 2] if is_inside else 0


@cython.cfunc
def _sort_columns(columns: cython.longlong[::1], count: cython.Py_ssize_t) -> None:
    """Merge the few ascending sequences of `columns[:count]`. `columns[count:]` is scratch."""
    start: cython.Py_ssize_t = 0
    while start < count:
        end: cython.Py_ssize_t = start
        while end < count and (end == start or columns[end] > columns[end - 1]):
            columns[count + end - start] = columns[end]
            end += 1
        i: cython.Py_ssize_t = start - 1
        j: cython.Py_ssize_t = end - start - 1
        while i >= 0 and j >= 0:
            is_greater: cython.bint = columns[i] > columns[count + j]
            columns[i + j + 1] = max(columns[i], columns[count + j])
            i -= is_greater
            j -= not is_greater
        for i in range(j + 1):
            columns[i] = columns[count + i]
        start = end
