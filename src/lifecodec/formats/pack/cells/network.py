# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A neural network with one hidden layer, which predicts a cell from its neighbourhood.

Each categorical feature selects a row of 32 weights. The rows are summed and clipped, and an output
row maps the sums to a logit. The prior initializes the weights, and training continues online.
"""

from array import array

import cython

from lifecodec.buffers.arrays import allocate_array

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.table import LazyTable


FEATURE_COUNT = 27


class Network:
    """Set the `FEATURE_COUNT` distinct `rows` before a prediction. The last is the output row."""

    def __init__(self, prior: array[int]) -> None:
        if not cython.compiled:
            self._activations = [0] * 32
        self.weights = LazyTable(len(prior), prior)
        self.rows = allocate_array("i", FEATURE_COUNT)
        self._row_offsets = allocate_array("i", FEATURE_COUNT)
        self.learning_rate = 0

    def _locate_row(self, index: cython.Py_ssize_t) -> cython.int:
        """A row is one block of `weights`."""
        row: cython.int = self.rows[index]
        offset: cython.int = self.weights.block_offsets[row] or self.weights.get_offset(32 * row)
        self._row_offsets[index] = offset
        return offset

    def predict_logit(self) -> cython.int:
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        row: cython.Py_ssize_t
        sums = cython.declare(cython.int[32])  # a local array can stay in vector registers
        for j in range(32):
            sums[j] = 0
        for i in range(FEATURE_COUNT - 1):
            row = self._locate_row(i)
            for j in range(32):
                sums[j] += self.weights.values[row + j]
        row = self._locate_row(FEATURE_COUNT - 1)
        dot_product: cython.int = 0
        for j in range(32):
            activation: cython.short = max(0, min(sums[j] >> 8, 2047))
            weight: cython.short = self.weights.values[row + j] >> 6
            sums[j] = activation
            dot_product += activation * weight
        for j in range(32):
            self._activations[j] = sums[j]
        return max(-2815, min(dot_product >> 10, 2815))

    def update_weights(self, error: cython.int) -> None:
        """Backpropagate `error`: the bit minus its predicted probability, in units of 1/65536."""
        if abs(error) < 256:
            return
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        deltas = cython.declare(cython.int[32])
        gradient: cython.int = error * self.learning_rate >> 10
        row: cython.Py_ssize_t = self._row_offsets[FEATURE_COUNT - 1]
        for j in range(32):
            activation: cython.int = self._activations[j]
            weight: cython.int = self.weights.values[row + j]
            delta: cython.int = (gradient * (weight >> 6) + 2048) >> 12
            deltas[j] = delta & -((activation > 0) & (activation < 2047))
            weight += (gradient * activation + 2048) >> 12
            self.weights.values[row + j] = max(-524272, min(weight, 524272))
        # Clamping is slow without SSE4, and rarely needed. It is skipped if no weight exceeds 2^18.
        high_bits: cython.int = 0
        for i in range(FEATURE_COUNT - 1):
            row = self._row_offsets[i]
            for j in range(32):
                weight = self.weights.values[row + j] + deltas[j]
                self.weights.values[row + j] = weight
                high_bits |= weight + (1 << 18)
        for i in range(FEATURE_COUNT - 1 if high_bits >> 19 else 0):
            row = self._row_offsets[i]
            for j in range(row, row + 32):
                self.weights.values[j] = max(-524272, min(self.weights.values[j], 524272))
