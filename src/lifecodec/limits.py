"""Resource limits for one input."""

from typing import NamedTuple, TypedDict

from lifecodec.errors import Error, LimitError

MAX_SUPPORTED_SIZE = 2**26
"""The upper bound of `max_size` and `max_growth`, since `CellList` packs 27-bit coordinates."""


class Limits(NamedTuple):
    """Exceeding any of these limits raises `LimitError`."""

    runs: int = 250_000_000
    """Maximum number of runs of live cells in one pattern."""
    output: int = 2**30
    """Maximum output size of one pattern, in bytes."""
    unpacked: int = 2**30
    """Maximum decompressed size of one compressed file or zip member, in bytes."""

    def check_runs(self, run_count: float) -> None:
        """Raise if `run_count`, which may be a lower bound or an estimate, exceeds `runs`."""
        if run_count > self.runs:
            raise LimitError(
                f"run count {format_large_count(run_count)} exceeds "
                f"Limits.runs={self.runs:,} (--max-runs)"
            )

    def check_output(self, min_size: float, hint: str = "") -> None:
        """Raise if `min_size` bytes exceed `output`. `hint` suggests a more compact format."""
        if min_size > self.output:
            raise LimitError(
                f"output size of at least {format_large_count(min_size)} bytes exceeds "
                f"Limits.output={self.output:,} (--max-output)" + (f"; {hint}" if hint else "")
            )

    def check_unpacked(self, min_size: int) -> None:
        if min_size > self.unpacked:
            raise LimitError(
                f"decompressed size of at least {min_size:,} bytes exceeds "
                f"Limits.unpacked={self.unpacked:,} (--max-unpacked)"
            )


def format_large_count(count: float) -> str:
    """Abbreviate the counts of a quadtree, which can have thousands of digits or be infinite."""
    return f"{int(count):,}" if count < 2**128 else "2^128+"


class SimulationLimits(TypedDict, total=False):
    """The keyword arguments of `identify`."""

    max_generations: int | None
    max_size: int
    max_growth: int


DEFAULT_LIMITS = Limits()

MAX_GENERATIONS = 200_000
MAX_SIZE = 1_000_000
"""The size of a phase is the maximum of its population, width and height."""
MAX_GROWTH = 256
"""Cells added to the initial width or height. Most non-periodic patterns stop at this limit."""
_MAX_SIMULATION_LIMIT = 2**31 - 1

CHUNK_SIZE = 2**17
"""Bytes read from an input at a time. A chunk fits in the processor's cache."""

PIECE_SIZE = 2**17
"""Bytes of text or of `Runs.records` that one thread processes at a time."""

MAX_EXTENT = 2**62 - 1
"""Maximum count or coordinate in `Runs`. The sum of two fits in a signed 64-bit integer."""


def check_limits(limits: Limits) -> None:
    """Validate the `limits` argument of a public function."""
    if limits is not DEFAULT_LIMITS:
        if not isinstance(limits, Limits):
            raise TypeError(f"limits must be a Limits, got {type(limits).__name__}")
        for field, value in zip(limits._fields, limits, strict=True):
            _check_limit(f"Limits.{field}", value)


def make_simulation_limits(
    max_generations: int | None, max_size: int, max_growth: int
) -> SimulationLimits:
    """Validate the arguments of a public function, and clamp them to what the engines support."""

    def clamp_limit(name: str, value: int) -> int:
        _check_limit(name, value)
        return int(min(value, _MAX_SIMULATION_LIMIT))

    if max_generations is not None:
        max_generations = clamp_limit("max_generations", max_generations)
    return SimulationLimits(
        max_generations=max_generations,
        max_size=clamp_limit("max_size", max_size),
        max_growth=clamp_limit("max_growth", max_growth),
    )


def _check_limit(name: str, value: float) -> None:
    try:
        is_valid = value >= 0
    except TypeError:
        raise TypeError(f"{name} must be a number, got {type(value).__name__}") from None
    if not is_valid:
        raise Error(f"{name} must be at least 0, got {value}")


def make_coordinate_limit_error() -> LimitError:
    return LimitError("count or coordinate exceeds the limit of 2^62 cells")
