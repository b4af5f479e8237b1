"""The options that change each pattern before it is written."""

__lazy_modules__ = ["lifecodec.life"]

import re
from typing import NamedTuple

import click

from lifecodec.life import canonical
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern

FLIP_AXES = ("x", "y", "diagonal", "antidiagonal")


class PatternEdits(NamedTuple):
    """They are applied in the order of the fields."""

    flatten: bool = False
    generations: int | None = None
    canonicalize: bool = False
    degrees: int | None = None
    flip_axis: str | None = None
    offset: tuple[int, int] | None = None

    def apply_to(self, pattern: Pattern, limits: SimulationLimits) -> Pattern:
        if self.flatten:
            pattern = pattern.flatten()
        if self.generations:
            pattern = pattern.advance(self.generations)
        if self.canonicalize:
            pattern = canonical(pattern, **limits)
        if self.degrees:
            pattern = pattern.rotate(degrees=self.degrees)
        if self.flip_axis:
            pattern = pattern.flip(self.flip_axis)
        return pattern.translate(*self.offset) if self.offset else pattern


def parse_angle(_context: click.Context, _option: click.Parameter, angle: int | None) -> int | None:
    """Return degrees. As in `Pattern.rotate`, a number up to 4 counts quarter turns."""
    if angle is not None and abs(angle) <= 4:
        return 90 * angle
    if angle and angle % 90 and angle % 60:
        raise click.BadParameter(f"expected a multiple of 90 or 60 degrees, got {angle}")
    return angle


def parse_offset(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if (match := re.fullmatch(r"\(? *([-+]?\d{1,30}) *[, ] *([-+]?\d{1,30}) *\)?", text)) is None:
        raise click.BadParameter(f"expected two integers, as in 10,-5, got {text!r}")
    return int(match[1]), int(match[2])
