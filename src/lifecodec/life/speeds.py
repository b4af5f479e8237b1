"""Speeds as people write them, such as `2c/5 orthogonal` and `(2,1)c/6`."""

import re
from fractions import Fraction
from typing import NamedTuple

from lifecodec.errors import Error

_DIRECTIONS = "orthogonal", "diagonal", "oblique"
_SPEED_REGEX = (
    r"(?:(?:\((-?\d{1,30}),(-?\d{1,30})\)|(\d{1,30}))?(c)(?:/(\d{1,30}))?)?"
    r"(o|d|orth|diag|orthogonal|diagonal|oblique)?"
)


class Speed(NamedTuple):
    """In cells per generation. A field that the text does not state is None."""

    major: Fraction | None
    minor: Fraction | None
    direction: str | None

    def matches(self, actual: Speed) -> bool:
        """A speed with one number and no direction is that of either straight direction."""
        if self.major and self.minor is None and actual.minor not in (0, actual.major):
            return False
        return all(field in (None, other) for field, other in zip(self, actual, strict=True))


def parse_speed(text: str) -> Speed:
    """The result is in lowest terms, so `2c/4` equals `c/2`."""
    match = re.fullmatch(_SPEED_REGEX, "".join(text.lower().split()), re.ASCII)
    dx, dy, distance, unit, period, suffix = match.groups() if match else [None] * 6
    direction = suffix and next(name for name in _DIRECTIONS if name.startswith(suffix))
    if direction and not unit:
        return Speed(None, None, direction)
    minor, major = sorted(abs(int(number)) for number in (dx or 0, dy or distance or 1))
    if not unit or not major or not (denominator := int(period or 1)):
        raise Error(f"speed must be like c/5, 2c/5 orthogonal or (2,1)c/6, got {text!r}")
    if dx is None:
        if direction == "oblique":
            raise Error(f"an oblique speed must have two distances, as in (2,1)c/6, got {text!r}")
        if direction is None:
            return Speed(Fraction(major, denominator), None, None)
        minor = major if direction == "diagonal" else 0
    return Speed(Fraction(major, denominator), Fraction(minor, denominator), direction)
