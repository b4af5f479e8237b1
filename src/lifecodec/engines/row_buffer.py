# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Step a strip of 64 columns in a two-state rule, in loops that the C compiler vectorizes.

A row is a 64-bit word whose bit x is the cell in column x. A step invalidates one more column at
each side, and moves row i + 1 to index i, so that it needs no second buffer. The arrays are members
of one object, which lets the C compiler prove that they do not overlap.
"""

from array import array

import cython

from lifecodec.rules.circuits import build_decision_diagram, find_polynomial

# The arrays have 32 more rows, since `_step_diagram` rounds up.
ROW_CAPACITY = 288

_LIFE = cython.declare(cython.int, 0)
_MOORE = cython.declare(cython.int, 1)
_HEXAGONAL = cython.declare(cython.int, 2)
_VON_NEUMANN = cython.declare(cython.int, 3)
_DIAGRAM = cython.declare(cython.int, 4)
# The cells that each totalistic method counts.
_CELL_MASKS = {_MOORE: 0b111_111_111, _HEXAGONAL: 0b110_101_011, _VON_NEUMANN: 0b010_101_010}
_LIFE_TABLE = bytes([(i & 0b111_101_111).bit_count() | i >> 4 & 1 == 3 for i in range(512)])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _compute_carry(
    a: cython.ulonglong, b: cython.ulonglong, c: cython.ulonglong
) -> cython.ulonglong:
    return a & b | (a ^ b) & c


class Circuit:
    """A transition table, in the form that is fastest to evaluate."""

    def __init__(self, table: bytes) -> None:
        for method, cell_mask in _CELL_MASKS.items():
            if polynomial := find_polynomial(table, cell_mask):
                self.method = _LIFE if table == _LIFE_TABLE else method
                self.coefficients = array("i", polynomial)
                return
        nodes, self.root_node = build_decision_diagram(table)
        self.method, self.nodes = _DIAGRAM, array("i", nodes)


class RowBuffer:
    """Fill in `rows`, and call `step`."""

    def __init__(self) -> None:
        if not cython.compiled:
            self.rows, self._sums, self._carries = [0] * 320, [0] * 320, [0] * 320
            self._center_functions, self._node_values = [0] * 1280, [0] * 4864
            self._coefficient_offsets = [0] * 10
        zero: cython.ulonglong = 0
        i: cython.int
        for i in range(320):
            self._center_functions[3 * 320 + i] = self._node_values[32 + i % 32] = ~zero

    def step(self, circuit: Circuit, row_count: cython.Py_ssize_t) -> cython.void:
        """Compute `row_count` rows from `row_count` + 2 rows."""
        if circuit.method == _DIAGRAM:
            self._step_diagram(circuit, row_count)
            return
        i: cython.Py_ssize_t
        if circuit.method != _LIFE:
            # Loading a coefficient from a row costs less than computing it from the center.
            for i in range(row_count):
                self._center_functions[320 + i] = ~self.rows[i + 1]
                self._center_functions[2 * 320 + i] = self.rows[i + 1]
            for i in range(10):
                self._coefficient_offsets[i] = 320 * circuit.coefficients[i]
        if circuit.method == _HEXAGONAL:
            for i in range(row_count):
                self.rows[i] = self._compute_hexagonal_row(i, True)
        elif circuit.method == _VON_NEUMANN:
            for i in range(row_count):
                self.rows[i] = self._compute_hexagonal_row(i, False)
        else:
            self._step_moore(row_count, circuit.method == _LIFE)

    def _step_moore(self, row_count: cython.Py_ssize_t, is_life: cython.bint) -> cython.void:
        """The count includes the center, so that three cells can share the sum of a row."""
        i: cython.Py_ssize_t
        for i in range(row_count + 2):
            center: cython.ulonglong = self.rows[i]
            self._sums[i] = center << 1 ^ center >> 1 ^ center
            self._carries[i] = _compute_carry(center << 1, center >> 1, center)
        if is_life:
            for i in range(row_count):
                self.rows[i] = self._compute_moore_row(i, True)
        else:
            for i in range(row_count):
                self.rows[i] = self._compute_moore_row(i, False)

    def _compute_moore_row(self, i: cython.Py_ssize_t, is_life: cython.bint) -> cython.ulonglong:
        center: cython.ulonglong = self.rows[i + 1]
        ones: cython.ulonglong = self._sums[i] ^ self._sums[i + 1] ^ self._sums[i + 2]
        carry: cython.ulonglong = _compute_carry(
            self._sums[i], self._sums[i + 1], self._sums[i + 2]
        )
        twos: cython.ulonglong = self._carries[i] ^ self._carries[i + 1] ^ self._carries[i + 2]
        fours: cython.ulonglong = _compute_carry(
            self._carries[i], self._carries[i + 1], self._carries[i + 2]
        )
        eights: cython.ulonglong = fours & twos & carry
        fours ^= twos & carry
        twos ^= carry
        if is_life:  # a count of 3, or of 4 with the center
            return (twos ^ fours) & (ones ^ fours) & (center | twos)
        high_terms: cython.ulonglong = eights & self._evaluate_terms(i, 8, ones)
        return high_terms ^ self._evaluate_polynomial(i, ones, twos, fours)

    def _compute_hexagonal_row(
        self, i: cython.Py_ssize_t, has_corners: cython.bint
    ) -> cython.ulonglong:
        """The von Neumann neighborhood is the hexagonal one without its two corners."""
        n: cython.ulonglong = self.rows[i]
        center: cython.ulonglong = self.rows[i + 1]
        s: cython.ulonglong = self.rows[i + 2]
        nw: cython.ulonglong = n << 1 if has_corners else 0
        se: cython.ulonglong = s >> 1 if has_corners else 0
        west_sum: cython.ulonglong = nw ^ n ^ center << 1
        east_sum: cython.ulonglong = se ^ s ^ center >> 1
        west_carry: cython.ulonglong = _compute_carry(nw, n, center << 1)
        east_carry: cython.ulonglong = _compute_carry(se, s, center >> 1)
        twos: cython.ulonglong = west_carry ^ east_carry ^ west_sum & east_sum
        fours: cython.ulonglong = _compute_carry(west_carry, east_carry, west_sum & east_sum)
        return self._evaluate_polynomial(i, west_sum ^ east_sum, twos, fours)

    def _evaluate_polynomial(
        self,
        i: cython.Py_ssize_t,
        ones: cython.ulonglong,
        twos: cython.ulonglong,
        fours: cython.ulonglong,
    ) -> cython.ulonglong:
        low: cython.ulonglong = self._evaluate_terms(i, 0, ones)
        high: cython.ulonglong = self._evaluate_terms(i, 4, ones)
        low ^= twos & self._evaluate_terms(i, 2, ones)
        high ^= twos & self._evaluate_terms(i, 6, ones)
        return low ^ fours & high

    def _evaluate_terms(
        self, i: cython.Py_ssize_t, term: cython.int, ones: cython.ulonglong
    ) -> cython.ulonglong:
        constant: cython.ulonglong = self._center_functions[self._coefficient_offsets[term] + i]
        return constant ^ ones & self._center_functions[self._coefficient_offsets[term + 1] + i]

    def _step_diagram(self, circuit: Circuit, row_count: cython.Py_ssize_t) -> cython.void:
        """Evaluate each node for 32 rows at a time, so that all values fit in the L1 cache."""
        start: cython.Py_ssize_t
        node: cython.Py_ssize_t
        y: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for start in range(0, row_count, 32):
            for y in range(3):
                for i in range(32):
                    center: cython.ulonglong = self.rows[start + y + i]
                    self._node_values[96 * y + 64 + i] = center << 1
                    self._node_values[96 * y + 96 + i] = center
                    self._node_values[96 * y + 128 + i] = center >> 1
            target: cython.Py_ssize_t = 32 * 11
            for node in range(0, len(circuit.nodes), 3):
                condition: cython.Py_ssize_t = 32 * circuit.nodes[node]
                low: cython.Py_ssize_t = 32 * circuit.nodes[node + 1]
                high: cython.Py_ssize_t = 32 * circuit.nodes[node + 2]
                for i in range(32):
                    value: cython.ulonglong = self._node_values[low + i]
                    difference: cython.ulonglong = value ^ self._node_values[high + i]
                    value ^= difference & self._node_values[condition + i]
                    self._node_values[target + i] = value
                target += 32
            target = 32 * circuit.root_node
            for i in range(32):
                self.rows[start + i] = self._node_values[target + i]
