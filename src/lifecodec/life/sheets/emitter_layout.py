"""Position guns, puffers and rakes so that their output never meets anything."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import ceil, floor
from typing import NamedTuple

from lifecodec.life.emitters.detection import find_emitter
from lifecodec.life.sheets.geometry import get_box, merge_boxes
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule
from lifecodec.shapes.lattices import TRIANGULAR, transform_vector
from lifecodec.shapes.spatial_index import Box
from lifecodec.shapes.transforms import IDENTITY, Transform

type Velocity = tuple[Fraction, Fraction]
type _Segment = tuple[Velocity, Velocity]

_MIN_SAMPLE_INTERVAL, _MAX_SAMPLE_COUNT = 4, 256
_DIRECTIONS = (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1), (0, -1), (1, -1), (-1, -1)


class Output(NamedTuple):
    kind: str
    period: int
    motions: list[tuple[int, int, int]]
    """The dx, dy and period of the engine, and then of each object that leaves it."""
    duration: int
    """After this generation, the engine only repeats."""
    object_size: int
    """The maximum width or height of the envelope of an object that leaves the engine."""


class _Region(NamedTuple):
    """In generation t, each cell is in `box` moved by t times a velocity on one of `segments`."""

    box: Box
    segments: tuple[int, ...]
    """Indices into the layout's list of segments."""


def measure_output(pattern: Pattern, limits: SimulationLimits) -> Output | None:
    """Return None unless `pattern` is proved to be a gun, a puffer or a rake."""
    if (emitter := find_emitter(pattern, limits)) is None:
        return None
    state = emitter.steady_state
    orbits = [trajectory.orbit for trajectory in state.emission + state.residue]
    motions = sorted({(orbit.dx, orbit.dy, len(orbit.phases)) for orbit in orbits})
    envelopes = (orbit.envelope for orbit in orbits)
    size = max(max(right - left, bottom - top) for left, top, right, bottom in envelopes)
    motions.insert(0, (*emitter.displacement, emitter.period))
    duration = state.generation + emitter.period
    return Output(emitter.kind, emitter.period, motions, duration, ceil(size) + 1)


class EmitterLayout:
    """Adds each emitter at the first candidate position whose region meets no other."""

    def __init__(self, rule: Rule, padding: int) -> None:
        self._rule, self._gap = rule, 2 * rule.neighborhood.radius + padding
        self._regions: list[_Region] = []
        self._segments: list[_Segment] = []
        self._hull: Box = 0, 0, 0, 0
        self._row_top = 0
        self._find_axes = lru_cache(maxsize=None)(self._compute_axes)

    def add_obstacle(self, box: Box, velocity: Velocity) -> None:
        self._add_region(_Region(box, (self._intern_segment((velocity, velocity)),)))
        self._row_top = self._hull[3] + self._gap

    def add_emitter(self, pattern: Pattern, output: Output) -> tuple[Pattern, Velocity] | None:
        """Return the oriented and positioned pattern and its velocity, or None if none fits."""
        orientations = {
            tuple(self._transform_motions(output, transform)): transform
            for transform in sorted(self._rule.symmetries, key=lambda matrix: matrix == IDENTITY)
        }
        for velocities in sorted(orientations, key=_rank_orientation):
            image = pattern._apply_transform(orientations[velocities])
            segments = {self._intern_segment((velocities[0], end)) for end in velocities[1:]}
            left, top, right, bottom = box = self._measure_box(image, output, velocities[0])
            for x, y in self._iter_positions(right - left, bottom - top):
                dx, dy = x - left, y - top
                dx += (dx + dy) % 2 if self._rule.neighborhood.lattice == TRIANGULAR else 0
                region = _Region(_translate_box(box, dx, dy), tuple(segments))
                if all(self._are_disjoint(region, other) for other in reversed(self._regions)):
                    self._add_region(region)
                    return image.translate(dx, dy), velocities[0]
        return None

    def _add_region(self, region: _Region) -> None:
        self._regions.append(region)
        self._hull = merge_boxes((self._hull, region.box))

    def _intern_segment(self, segment: _Segment) -> int:
        if segment not in self._segments:
            self._segments.append(segment)
        return self._segments.index(segment)

    def _transform_motions(self, output: Output, transform: Transform) -> Iterator[Velocity]:
        for dx, dy, period in output.motions:
            x, y = transform_vector(self._rule.neighborhood.lattice, transform, dx, dy)
            yield Fraction(x, period), Fraction(y, period)

    def _measure_box(self, pattern: Pattern, output: Output, velocity: Velocity) -> Box:
        """Return a box that contains all cells up to `output.duration`, in the engine's frame."""
        interval = max(_MIN_SAMPLE_INTERVAL, output.duration // _MAX_SAMPLE_COUNT)
        interval += -interval % self._rule.time_period
        boxes = []
        for generation in range(0, output.duration + interval, interval):
            dx, dy = (-floor(generation * component) for component in velocity)
            boxes.append(_translate_box(get_box(pattern), dx, dy))
            pattern = pattern.advance(interval)
        speed = self._rule.neighborhood.radius + max(map(abs, velocity))
        margin = ceil(interval * speed) + 2 * output.object_size
        left, top, right, bottom = merge_boxes(boxes)
        return left - margin, top - margin, right + margin, bottom + margin

    def _iter_positions(self, width: int, height: int) -> Iterator[tuple[int, int]]:
        """Yield top left corners around the sheet, by increasing distance."""
        left, top, right, bottom = self._hull
        distance = self._gap
        while distance < 64 * (right - left + bottom - top + width + height):
            xs = 0, right + distance, left - distance - width
            ys = self._row_top, bottom + distance, top - distance - height
            yield from ((xs[dx], ys[dy]) for dx, dy in _DIRECTIONS)
            distance += max(distance, height // 2)

    def _compute_axes(self, index: int, other_index: int) -> list[tuple[int, int]]:
        """Return the directions in which one segment never advances on the other."""
        (a, b), (c, d) = self._segments[index], self._segments[other_index]
        differences = [(p[0] - q[0], p[1] - q[1]) for p, q in product((a, b), (c, d))]
        edges = [(b[0] - a[0], b[1] - a[1]), (d[0] - c[0], d[1] - c[1]), *differences]
        normals = {(1, 0), (0, 1)} | {
            (y.numerator * x.denominator, -x.numerator * y.denominator) for x, y in edges if x or y
        }
        return [
            (x, y)
            for x, y in normals | {(-x, -y) for x, y in normals}
            if all(dx * x + dy * y <= 0 for dx, dy in differences)
        ]

    def _are_disjoint(self, region: _Region, other: _Region) -> bool:
        """Each pair of segments needs an axis on which the boxes are apart and stay apart."""
        (left, top, right, bottom), box, gap = region.box, other.box, self._gap
        min_dx, max_dx = box[0] - right - gap, box[2] - left + gap
        min_dy, max_dy = box[1] - bottom - gap, box[3] - top + gap
        return all(
            any(
                min(x * min_dx, x * max_dx) + min(y * min_dy, y * max_dy) >= 0
                for x, y in self._find_axes(*indices)
            )
            for indices in product(region.segments, other.segments)
        )


def _rank_orientation(velocities: tuple[Velocity, ...]) -> tuple[Fraction, ...]:
    """Prefer motion to the south, away from the other objects, and then to the east."""
    xs, ys = zip(*velocities, strict=True)
    return -min(ys), -sum(ys, Fraction(0)), -sum(xs, Fraction(0))


def _translate_box(box: Box, dx: int, dy: int) -> Box:
    return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy
