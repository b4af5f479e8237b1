"""Downsample a pattern of any size to a grid of samples no larger than the image."""

__lazy_modules__ = ["lifecodec.shapes.tree"]

from array import array
from collections.abc import Iterator, Sequence

from lifecodec.buffers.arrays import allocate_array
from lifecodec.pattern import Pattern
from lifecodec.render.downsampling import downsample_nodes, downsample_runs, subdivide_grid
from lifecodec.shapes.runs import Runs
from lifecodec.shapes.tree import Tree


class Raster:
    """Samples in row-major order, each of which covers `zoom` x `zoom` cells."""

    def __init__(self, width: int, height: int, zoom: int) -> None:
        self.width, self.height, self.zoom = width, height, zoom
        self.states = bytearray(width * height)
        """The minimum nonzero state of each sample. In most rules, higher states are decaying."""
        self.populations = allocate_array("d", width * height if zoom != 1 else 0)
        """The live cell count of each sample. Empty if `zoom` is 1."""

    def draw_runs(self, runs: Runs, left: int, top: int) -> None:
        downsample_runs(runs, left, top, self.zoom, self.width, self.states, self.populations)


def get_union_box(frames: Sequence[Pattern]) -> tuple[int, int, int, int]:
    """Return the left, top, width and height of the bounding box of all `frames`."""
    frames = [frame for frame in frames if frame.population] or frames
    left = min(frame.position[0] for frame in frames)
    top = min(frame.position[1] for frame in frames)
    width = max(frame.position[0] + frame.width for frame in frames) - left
    return left, top, width, max(frame.position[1] + frame.height for frame in frames) - top


def rasterize(frames: Sequence[Pattern], max_width: int, max_height: int) -> Iterator[Raster]:
    """Yield a raster of the union box per frame, of at most `max_width` x `max_height` samples."""
    if len(frames) == 1 and (tree := _get_tree(frames[0])) and tree.population:
        bounds = tree.left, tree.top, tree.left + tree.width - 1, tree.top + tree.height - 1
        level = tree.level  # lowered for as long as one sample per node fits
        while level:
            width, height = _get_raster_size(bounds, level - 1)
            if width > max_width or height > max_height:
                break
            level -= 1
        yield _rasterize_tree(tree, bounds, level)
        return
    left, top, width, height = get_union_box(frames)
    zoom = max(1, -(-width // max_width), -(-height // max_height))
    for frame in frames:
        raster = Raster(-(-width // zoom), -(-height // zoom), zoom)
        if frame.population:
            raster.draw_runs(frame._runs, frame.position[0] - left, frame.position[1] - top)
        yield raster


def rasterize_window(
    pattern: Pattern, left: int, top: int, right: int, bottom: int, level: int
) -> tuple[Raster, int, int]:
    """Rasterize a box at a zoom of 2^`level`. Also return the first sample's position, in cells."""
    x, y = pattern.position
    left, right = max(left, x), min(right, x + pattern.width)
    top, bottom = max(top, y), min(bottom, y + pattern.height)
    if left >= right or top >= bottom:
        return Raster(0, 0, 1), 0, 0
    # A tree's samples are its nodes. For runs, they align to (0, 0) and so stay fixed over time.
    tree = _get_tree(pattern)
    origin_x, origin_y = (x - tree.left, y - tree.top) if tree else (0, 0)
    level = min(level, tree.level if tree else 60)
    bounds = left - origin_x, top - origin_y, right - origin_x - 1, bottom - origin_y - 1
    left, top = origin_x + (bounds[0] >> level << level), origin_y + (bounds[1] >> level << level)
    if tree:
        return _rasterize_tree(tree, bounds, level), left, top
    raster = Raster(*_get_raster_size(bounds, level), 1 << level)
    raster.draw_runs(pattern._runs, x - left, y - top)
    return raster, left, top


def _get_tree(pattern: Pattern) -> Tree | None:
    return None if isinstance(pattern._shape, Runs) else pattern._shape


def _get_raster_size(bounds: Sequence[int], level: int) -> tuple[int, int]:
    """`bounds` is left, top, right and bottom in cells, all inclusive."""
    left, top, right, bottom = (bound >> level for bound in bounds)
    return right - left + 1, bottom - top + 1


def _rasterize_tree(tree: Tree, bounds: Sequence[int], level: int) -> Raster:
    """Subdivide the nodes that cover `bounds` down to `level`, where each is one sample."""
    width, height, grid = 1, 1, array("i", [tree.root])
    for child_level in reversed(range(level, tree.level)):
        parent_stride, (width, height) = width, _get_raster_size(bounds, child_level)
        left, top = bounds[0] >> child_level & 1, bounds[1] >> child_level & 1
        grid = subdivide_grid(tree.nodes, grid, parent_stride, left, top, width, height)
    raster = Raster(width, height, 1 << level)
    if level:
        downsample_nodes(tree.nodes, grid, raster.states, raster.populations)
    else:
        raster.states[:] = grid.tolist()
    return raster
