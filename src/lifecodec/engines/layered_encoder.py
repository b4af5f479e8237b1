# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The cells of an apgcode in any rule: one Wechsler code for each bit of the states."""

from functools import lru_cache
from typing import TYPE_CHECKING

import cython

from lifecodec.engines.cells import CellList
from lifecodec.engines.wechsler import WechslerEncoder
from lifecodec.shapes.lattices import TRIANGULAR
from lifecodec.shapes.transforms import IDENTITY, MATRICES, Transform, multiply_matrices

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.engines.wechsler import bound_code_length
if TYPE_CHECKING:
    from lifecodec.rules.model import Rule


@cython.ccall
def encode_state(state: cython.int, generations_state_count: cython.int) -> cython.int:
    """Return the layers of `state` as bits. `generations_state_count` is 0 in other families.

    In a Generations rule, bit 1 marks a dying cell, and the higher bits count down to its death.
    """
    if generations_state_count and state > 1:
        return 4 * (generations_state_count - state) - 2
    return state


@lru_cache(maxsize=64)
def _plan_orientations(
    symmetries: tuple[Transform, ...], lattice: str
) -> tuple[tuple[Transform | None, int], ...]:
    """Factor `symmetries` into matrices, each with a mask of the square transforms that follow it.

    `WechslerEncoder` measures the eight square transforms at once. None is the identity.
    """
    if lattice == TRIANGULAR:
        return tuple([(matrix, 1) for matrix in symmetries])
    plan, remaining = [], list(symmetries)
    while remaining:
        products = [multiply_matrices(matrix, remaining[0]) for matrix in MATRICES]
        mask = sum([1 << i for i in range(8) if products[i] in remaining])
        plan.append((None if remaining[0] == IDENTITY else remaining[0], mask))
        remaining = [matrix for matrix in remaining if matrix not in products]
    return tuple(plan)


class LayeredEncoder:
    """Call `reset`, and `add_phase` for each phase. `best_code` is the shortest, then the least."""

    def __init__(self) -> None:
        if not cython.compiled:
            self._state_codes, self._code_lengths = [0] * 256, [0] * 8
        self._layers: list[CellList] = []
        self._encoders: list[WechslerEncoder] = []
        self._image = CellList()

    def reset(self, rule: Rule, generations_state_count: cython.int) -> cython.int:
        self._lattice, self.best_code = rule.neighborhood.lattice, ""
        self._is_triangular = self._lattice == TRIANGULAR
        self._plan = _plan_orientations(rule.symmetries, self._lattice)
        state: cython.int
        for state in range(rule.state_count):
            self._state_codes[state] = encode_state(state, generations_state_count)
        return 0

    def add_phase(self, cells: CellList) -> cython.int:
        all_bits: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(cells.population):
            all_bits |= self._state_codes[cells.states[i]]
        layer_count: cython.int = 0
        while all_bits >> layer_count:
            layer_count += 1
        for matrix, transform_mask in self._plan:
            image: CellList = cells
            if matrix is not None:
                image = self._image.load_image(cells, matrix, self._lattice)
            if self.best_code and bound_code_length(image) + layer_count - 1 > len(self.best_code):
                continue
            # An empty first column keeps the parity of triangles.
            padding: cython.int = image.left + image.top & self._is_triangular
            self._split_layers(image, layer_count, padding)
            self._add_orientations(layer_count, transform_mask)
        return 0

    def _split_layers(
        self, cells: CellList, layer_count: cython.int, padding: cython.int
    ) -> cython.int:
        """Fill `_layers`, which share the bounding box of `cells`."""
        while len(self._layers) < layer_count:
            self._layers.append(CellList())
            self._encoders.append(WechslerEncoder())
        bit: cython.int
        i: cython.Py_ssize_t
        for bit in range(layer_count):
            layer: CellList = self._layers[bit]
            layer.ensure_capacity(cells.population)
            population: cython.Py_ssize_t = 0
            for i in range(cells.population):
                layer.xs[population], layer.ys[population] = cells.xs[i] + padding, cells.ys[i]
                population += self._state_codes[cells.states[i]] >> bit & 1
            layer.width, layer.height = cells.width + padding, cells.height
            layer.population = population
        return 0

    def _add_orientations(self, layer_count: cython.int, transform_mask: cython.int) -> cython.int:
        """Measure the codes of all layers, and write only the shortest."""
        encoder: WechslerEncoder
        cells: CellList
        layer: cython.int
        i: cython.int
        for i in range(8):
            self._code_lengths[i] = layer_count - 1
        for layer in range(layer_count):
            encoder, cells = self._encoders[layer], self._layers[layer]
            encoder.measure_phase(cells)
            for i in range(8):
                self._code_lengths[i] += encoder.get_trimmed_length(cells, i)
        min_length: cython.longlong = len(self.best_code) or 2**62
        for i in range(8):
            if transform_mask >> i & 1:
                min_length = min(min_length, self._code_lengths[i])
        for i in range(8):
            if transform_mask >> i & 1 and self._code_lengths[i] == min_length:
                codes = []
                for layer in range(layer_count):
                    encoder = self._encoders[layer]
                    codes.append(encoder.get_trimmed_code(self._layers[layer], i))
                code: str = "_".join(codes)
                if len(code) != len(self.best_code) or code < self.best_code:
                    self.best_code = code
        return 0
