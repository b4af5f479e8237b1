"""The header of a grid. It bounds the time and memory of decoding before any cell is decoded."""

from typing import NamedTuple

from lifecodec.formats.pack.entropy.coder import ArithmeticCoder, make_corruption_error
from lifecodec.formats.pack.entropy.mixer import Mixer
from lifecodec.formats.pack.header import code_parameter

MAX_SIDE, MAX_RUNS, MAX_TILES = 2**22, 2**24, 2**22
_FIELD_RANGES = (1, MAX_SIDE), (1, MAX_SIDE), (1, MAX_RUNS), (1, 255), (0, 7)


class GridHeader(NamedTuple):
    width: int = 1
    height: int = 1
    run_count: int = 1
    max_state: int = 1
    effort: int = 0
    """0 uses three contexts and no matches. Each level above 1 doubles the fast path threshold."""
    is_extended: bool = False
    """Version 3's model. Its `run_count` is an upper bound, one less than a power of 2."""

    @property
    def min_run_count(self) -> int:
        return (self.run_count + 1) // 2 if self.is_extended else self.run_count

    @property
    def max_population(self) -> int:
        return 256 * self.run_count + 2**20

    def is_within_limits(self) -> bool:
        """Time and memory also grow with the area, so `run_count` bounds the number of tiles."""
        tile_count = ((self.width + 31) >> 5) * ((self.height + 7) >> 3)
        return (
            max(self.width, self.height) <= MAX_SIDE
            and 0 < self.run_count <= MAX_RUNS
            and tile_count <= min(64 * self.run_count + 4096, MAX_TILES)
        )


def code_grid_header(mixer: Mixer, header: GridHeader) -> GridHeader:
    if header.is_extended:
        header = _code_extended_header(mixer.coder, header)
    else:
        width, height, run_count, max_state, effort = (
            minimum + code_parameter(mixer, 5 + i, header[i] - minimum, maximum - minimum)
            for i, (minimum, maximum) in enumerate(_FIELD_RANGES)
        )
        header = GridHeader(width, height, run_count, max_state, effort)
    if not header.is_within_limits():
        raise make_corruption_error()
    return header


def _code_extended_header(coder: ArithmeticCoder, header: GridHeader) -> GridHeader:
    width, height = (
        _code_positive(coder, header.width, 23),
        _code_positive(coder, header.height, 23),
    )
    run_count = (2 << _code_uniform(coder, header.run_count.bit_length() - 1, 24)) - 1
    max_state = _code_positive(coder, header.max_state, 8)
    effort = 1 + _code_uniform(coder, header.effort - 1, 7)
    return GridHeader(width, height, run_count, max_state, effort, is_extended=True)


def _code_positive(coder: ArithmeticCoder, value: int, max_bit_count: int) -> int:
    """Code the bit length of `value`, then its bits after the leading 1."""
    base = 1 << _code_uniform(coder, value.bit_length() - 1, max_bit_count)
    return base + _code_uniform(coder, value - base, base)


def _code_uniform(coder: ArithmeticCoder, value: int, count: int) -> int:
    """Code 0 <= `value` < `count` by bisection."""
    low = 0
    while count > 1:
        half = count >> 1
        if coder.code_bit(value < low + half, 65536 * half // count):
            count = half
        else:
            low, count = low + half, count - half
    return low
