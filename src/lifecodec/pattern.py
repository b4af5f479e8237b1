"""The model that every format is parsed into and serialized from."""

__lazy_modules__ = [
    "lifecodec.metadata",
    "lifecodec.metadata.derived_comments",
    "lifecodec.rules.periods",
    "lifecodec.rules.comparison",
    "lifecodec.shapes.lattices",
    "lifecodec.shapes.cell_lookup",
    "lifecodec.shapes.transforms",
    "lifecodec.engines.stepping",
    "lifecodec.rules.compiler",
    "lifecodec.rules.history",
    "lifecodec.rules.model",
    "lifecodec.shapes.coordinate_builder",
    "lifecodec.shapes.operations",
    "lifecodec.shapes.tree",
    "lifecodec.metadata.viewer_scripts",
]

import operator
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

from lifecodec import rules
from lifecodec.engines.stepping import advance_shape
from lifecodec.errors import Error
from lifecodec.limits import (
    DEFAULT_LIMITS,
    Limits,
    check_limits,
    format_large_count,
    make_coordinate_limit_error,
)
from lifecodec.metadata import FIELD_NORMALIZERS, MetadataFields, PatternFields
from lifecodec.metadata.derived_comments import (
    OBJECT_PREFIXES,
    PHASE_PREFIXES,
    drop_derived_comments,
)
from lifecodec.metadata.viewer_scripts import extract_scripts, has_cell_commands
from lifecodec.rules.comparison import find_base_rule, get_rule_lattice, get_rule_symmetries
from lifecodec.rules.compiler import compile_rule
from lifecodec.rules.history import ESSENTIAL_STATE_MAPS, LIVE_STATE_MAPS, compile_essential_rule
from lifecodec.rules.model import Rule
from lifecodec.rules.periods import Periods, get_rule_periods
from lifecodec.shapes.cell_lookup import CellIndex
from lifecodec.shapes.coordinate_builder import build_from_table
from lifecodec.shapes.lattices import (
    HEXAGONAL_REFLECTIONS,
    HEXAGONAL_ROTATIONS,
    HEXAGONAL_TRANSFORMS,
    SQUARE,
    TRIANGULAR,
)
from lifecodec.shapes.operations import combine_runs, crop_runs, transform_runs, transform_triangles
from lifecodec.shapes.runs import Runs
from lifecodec.shapes.transforms import IDENTITY, REFLECTIONS, ROTATIONS, Transform
from lifecodec.shapes.tree import Tree

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import ArrayLike, DTypeLike, NDArray

type Shape = Runs | Tree
"""Cells without a position. A macrocell `Tree` expands to `Runs` on demand."""
type _ConstructorArguments = tuple[
    Shape, tuple[int, int], str, str | None, str | None, tuple[str, ...], int, str | None
]

_LOADING_HINT = "loads() creates a Pattern from text, and read() from a path"
_NONZERO_STATE_MAP = bytes([0] + [1] * 255)


class Pattern:
    """Cells at absolute coordinates, with a rule and metadata. Immutable, hashable and picklable.

    Two patterns are equal if their cells and rules are. Create one with `loads`, `read`,
    `from_cells` or `from_numpy`; the constructor is for codecs, and normalizes nothing.
    """

    __slots__ = (
        "_author",
        "_cell_index",
        "_comments",
        "_generation",
        "_name",
        "_position",
        "_rule",
        "_rule_definition",
        "_shape",
    )
    _cell_index: CellIndex  # unset until the first membership test

    def __init__(
        self,
        shape: Shape,
        position: tuple[int, int] = (0, 0),
        rule: str = rules.LIFE,
        name: str | None = None,
        author: str | None = None,
        comments: tuple[str, ...] = (),
        generation: int = 0,
        rule_definition: str | None = None,
    ) -> None:
        if type(shape) is not Runs and not isinstance(shape, Tree):
            raise TypeError(f"Pattern() is private; {_LOADING_HINT}; see also Pattern.from_cells()")
        self._shape = shape
        self._position = position
        self._rule = rule
        self._name = name
        self._author = author
        self._comments = comments
        self._generation = generation
        self._rule_definition = rule_definition

    @classmethod
    def from_cells(
        cls,
        cells: Iterable[Sequence[int]],
        rule: str = rules.LIFE,
        **fields: Unpack[MetadataFields],
    ) -> Self:
        """Build from (x, y) or (x, y, state) in any order. `fields` are those of `replace`.

        A multi-state `rule` must have every state. In a two-state rule, `flatten` accepts any.
        """
        _reject_text(cells, "cells", "an iterable of coordinates")
        table = array("q")
        cell = None
        try:
            for cell in cells:
                x, y, state = (*cell, 1) if len(cell) == 2 else cell
                table.fromlist([x, y, 1, state])
        except OverflowError:
            raise make_coordinate_limit_error() from None
        except TypeError, ValueError:
            raise Error(f"a cell must be integers (x, y) or (x, y, state), got {cell!r}") from None
        runs, left, top = build_from_table(table)
        pattern = cls(runs, (left, top)).replace(rule=rule, **fields)
        pattern._check_max_state("cells", 3, "pass (x, y) for a cell of state 1")
        return pattern

    @classmethod
    def from_numpy(
        cls, grid: ArrayLike, rule: str = rules.LIFE, **fields: Unpack[MetadataFields]
    ) -> Self:
        """Build from a 2-D array of states, where `grid[y, x]` is the cell at (x, y)."""
        from lifecodec.shapes.numpy_conversion import from_grid  # NumPy is optional

        _reject_text(grid, "grid", "a 2-D array")
        runs, left, top = from_grid(grid)
        pattern = cls(runs, (left, top)).replace(rule=rule, **fields)
        pattern._check_max_state("grid", 2, "pass grid > 0 to make every non-zero value live")
        return pattern

    def _check_max_state(self, parameter_name: str, min_state_count: int, hint: str) -> None:
        """Raise `Error` if the rule has at least `min_state_count` states, but not `max_state`."""
        if self.max_state > 1:
            state_count = rules.get_state_count(self._rule, self._rule_definition)
            if min_state_count <= state_count <= self.max_state:
                raise Error(
                    f"rule {self.rule} has {state_count} states, got state {self.max_state} in "
                    f"{parameter_name}; {hint}, or pass a rule with more states"
                )

    def to_numpy(self, *, limits: Limits = DEFAULT_LIMITS) -> NDArray[uint8]:
        """Return the bounding box as an array of states, indexed [y, x]."""
        from lifecodec.shapes.numpy_conversion import to_grid  # NumPy is optional

        check_limits(limits)
        limits.check_output(self.width * self.height, "cells() yields only the live cells")
        return to_grid(self._runs)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise Error("a Pattern stores no array, so copy=False is impossible")
        grid = self.to_numpy()
        return grid if dtype is None else grid.astype(dtype, copy=False)

    def __contains__(self, cell: Sequence[int]) -> bool:
        """Return whether the state at (x, y) is not 0."""
        try:
            x, y = map(operator.index, cell)
        except TypeError, ValueError:
            raise TypeError(f"a cell must be integers (x, y), got {cell!r}") from None
        left, top, width, height = self.bounding_box
        x, y = x - left, y - top
        if not (0 <= x < width and 0 <= y < height):
            return False
        if not isinstance(self._shape, Runs):
            return self._shape.has_cell(x, y)
        if not hasattr(self, "_cell_index"):
            self._cell_index = CellIndex(self._shape)
        return self._cell_index.has_cell(x, y)

    def cells(self) -> Iterator[tuple[int, int, int]]:
        """Yield (x, y, state) for each live cell, in row-major order."""
        left, top = self.position
        for block in self._runs.iter_blocks():
            fields = iter(block)
            for x, y, length, state in zip(fields, fields, fields, fields, strict=True):
                if length == 1:
                    yield left + x, top + y, state
                else:
                    for column in range(left + x, left + x + length):
                        yield column, top + y, state

    @property
    def population(self) -> int:
        """The number of cells whose state is not 0."""
        return self._shape.population

    @property
    def width(self) -> int:
        return self._shape.width

    @property
    def height(self) -> int:
        return self._shape.height

    @property
    def max_state(self) -> int:
        """The maximum cell state: 1 for a two-state pattern."""
        return self._shape.max_state

    @property
    def position(self) -> tuple[int, int]:
        """The top left of the bounding box; (0, 0) for the empty pattern."""
        return self._position if self._shape.width else (0, 0)

    @property
    def bounding_box(self) -> tuple[int, int, int, int]:
        """The x, y, width and height, as `crop` takes them."""
        return *self.position, self._shape.width, self._shape.height

    @property
    def rule(self) -> str:
        return self._rule or rules.LIFE

    @property
    def rule_definition(self) -> str | None:
        """The `@RULE` block that defines the rule, if the pattern includes one."""
        return self._rule_definition

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def author(self) -> str | None:
        return self._author

    @property
    def comments(self) -> tuple[str, ...]:
        """One string per line."""
        return self._comments

    @property
    def generation(self) -> int:
        return self._generation

    @property
    def _stored_comments(self) -> tuple[str, ...]:
        """For codecs: the comments, followed by the lines of the rule definition."""
        if self._rule_definition is None:
            return self._comments
        return *self._comments, *self._rule_definition.split("\n")

    @property
    def _runs(self) -> Runs:
        """For codecs: the cells as runs. A macrocell tree is expanded, subject to its limits."""
        return self._shape.expand()

    @property
    def _placement(self) -> tuple[int, int, int]:
        return *self.position, self._generation

    @property
    def _rule_periods(self) -> Periods:
        return get_rule_periods(self._rule, self._rule_definition)

    @property
    def _rule_phase(self) -> tuple[int, int, int]:
        """The parities of the position and the generation on which the rule depends."""
        return self._rule_periods.get_phase(self.position, self._generation)

    def replace(self, **fields: Unpack[PatternFields]) -> Self:
        """Return a copy with `fields` replaced by their normalized values."""
        copy = type(self)(*self._get_arguments())
        for field, value in fields.items():
            if field not in FIELD_NORMALIZERS:
                raise TypeError(f"Pattern has no field {field!r}")
            setattr(copy, f"_{field}", FIELD_NORMALIZERS[field](value))
        if not fields.keys().isdisjoint(("rule", "rule_definition", "comments")):
            copy._resolve_rule()
            if fields.get("rule_definition") and copy._rule_definition is None:
                name = copy._rule.partition(":")[0]
                raise Error(f"rule_definition must start with '@RULE {name}', and rule be a name")
        may_change_evolution = not fields.keys().isdisjoint(("rule", "position", "generation"))
        if self._comments and may_change_evolution and "comments" not in fields:
            has_same_rule = rules.parse_rule(copy._rule).key == rules.parse_rule(self._rule).key
            if not has_same_rule or copy._rule_phase != self._rule_phase:
                copy._drop_comments(OBJECT_PREFIXES)
        return copy

    def _resolve_rule(self) -> Self:
        """For codecs: normalize the rule and extract its `@RULE` definition, in place."""
        if self._rule_definition is None and (
            not self._rule or rules.is_canonical_rule(self._rule)
        ):
            return self
        comments, definition = rules.split_rule_definition(self._rule, self._stored_comments)
        if definition is not None:  # a defined name is not an alias, even if it is a standard one
            self._rule = rules.parse_rule(self._rule).canonical_string
        else:
            rule, rule_comment = rules.split_rule_comment(self._rule)
            self._rule = rules.normalize_rule(rule, self._shape.max_state)
            comments = (rule_comment, *comments) if rule_comment else comments
        self._comments, self._rule_definition = comments, definition
        return self

    def bare(self) -> Self:
        """Return a copy with only what determines the evolution.

        That is the cells, the rule, the parities on which the rule depends, the position in a
        bounded grid, and a script that places cells, with its position and generation.
        """
        (x, y), generation, script = self._position, self._generation, self._get_cell_script()
        if not script:
            space_period, time_period, _ = self._rule_periods
            generation %= time_period
            if not rules.parse_rule(self._rule).grid:
                x, y = x % space_period, y % space_period
        return type(self)(
            self._shape, (x, y), self._rule, None, None, script, generation, self._rule_definition
        )

    def flatten(self) -> Self:
        """Return the live cells as a two-state pattern."""
        parsed_rule = rules.parse_rule(self._rule)
        if parsed_rule.base_rule and self._rule_definition is None:
            state_map, rule = LIVE_STATE_MAPS[parsed_rule.variant], parsed_rule.base_rule
        elif self.max_state <= 1:
            return self
        elif self._rule == rules.UNSTATED_RULE:
            raise Error(
                f"cannot flatten state {self.max_state}: the input states no rule, so its live "
                "states are undefined; specify the rule with --rule, or rule="
            )
        elif parsed_rule.state_count == 2:
            state_map, rule = _NONZERO_STATE_MAP, self._rule
        else:
            raise Error(f"cannot flatten rule {self._rule}: its live states are undefined")
        shape, dx, dy = self._shape.map_states(state_map)
        position = self._position[0] + dx, self._position[1] + dy
        flattened = type(self)(shape, position, rule, *self._get_arguments()[3:])
        return flattened._drop_comments(OBJECT_PREFIXES)

    def advance(self, generations: int) -> Self:
        """Return the pattern after `generations` steps. Use Golly or lifelib for long runs."""
        if (generations := operator.index(generations)) < 0:
            raise Error(f"generations must be at least 0, got {generations}")
        rule = self._prepare_stepping()
        runs, dx, dy = advance_shape(self._shape, rule, self._placement, generations)
        return self._make_successor(generations, runs, dx, dy)

    def translate(self, dx: int, dy: int) -> Self:
        """Move the cells `dx` to the right and `dy` down."""
        require_explicit_cells(self)
        x, y = self.position
        return self.replace(position=(x + operator.index(dx), y + operator.index(dy)))

    def rotate(self, quarters: int = 1, *, degrees: int | None = None) -> Self:
        """Rotate clockwise by `quarters` times 90 degrees, or by `degrees`.

        On a hexagonal or triangular grid, the angle must be a multiple of 60 degrees. `position` is
        unchanged, except by one cell where that keeps the parity of triangles.
        """
        angle = 90 * operator.index(quarters) if degrees is None else operator.index(degrees)
        lattice = get_rule_lattice(self.rule, self._rule_definition)
        rotations = ROTATIONS if lattice == SQUARE else HEXAGONAL_ROTATIONS
        index, remainder = divmod(angle % 360, step := 360 // len(rotations))
        if remainder:
            raise Error(
                f"the angle must be a multiple of {step} degrees on the {lattice} grid of rule "
                f"{self.rule}, got {angle}"
            )
        return self._apply_transform(rotations[index])

    def flip(self, axis: str = "x") -> Self:
        """Reflect: "x" swaps left and right, "y" top and bottom, and "diagonal" x and y.

        "antidiagonal" reflects in the other diagonal. `position` is unchanged.
        """
        if axis not in REFLECTIONS:
            raise Error(f"axis must be one of {', '.join(REFLECTIONS)}, got {axis!r}")
        is_square = get_rule_lattice(self.rule, self._rule_definition) == SQUARE
        return self._apply_transform((REFLECTIONS if is_square else HEXAGONAL_REFLECTIONS)[axis])

    def orientations(self) -> list[Self]:
        """Return the rotations, and then the reflections, that leave the rule unchanged.

        In a rule that cannot be run, they are all those of its grid.
        """
        transforms = (*ROTATIONS, *REFLECTIONS.values())
        if get_rule_lattice(self.rule, self._rule_definition) != SQUARE:
            transforms = tuple(dict.fromkeys((*HEXAGONAL_ROTATIONS, *HEXAGONAL_TRANSFORMS)))
        if rule := find_base_rule(self.rule, self._rule_definition):
            symmetries = rule.transition.find_symmetries()
            transforms = tuple(matrix for matrix in transforms if matrix in symmetries)
        return list(map(self._apply_transform, transforms))

    def crop(self, x: int, y: int, width: int, height: int) -> Self:
        """Return the cells inside a rectangle, at their original coordinates."""
        left, top = self.position
        x, y = x - left, y - top
        runs, x, y = crop_runs(self._runs, x, y, x + width, y + height)
        return self._with_edited_cells(runs, (left + x, top + y))

    def __or__(self, other: Pattern) -> Self:
        return self._combine_cells(other, "|")

    def __and__(self, other: Pattern) -> Self:
        return self._combine_cells(other, "&")

    def __sub__(self, other: Pattern) -> Self:
        return self._combine_cells(other, "-")

    def __xor__(self, other: Pattern) -> Self:
        return self._combine_cells(other, "^")

    def _with_shape(self, shape: Shape, position: tuple[int, int]) -> Self:
        """For codecs: return a pattern with different cells, and the same rule and metadata."""
        return type(self)(shape, position, *self._get_arguments()[2:])

    def _with_phase(self, runs: Runs, position: tuple[int, int]) -> Self:
        """Return another phase or orientation of the same object, with the same metadata."""
        return self._with_shape(runs, position)._drop_comments(PHASE_PREFIXES)

    def _with_edited_cells(self, runs: Runs, position: tuple[int, int]) -> Self:
        pattern = self._with_shape(runs, position)
        is_unchanged = runs.records == self._runs.records
        return pattern if is_unchanged else pattern._drop_comments(OBJECT_PREFIXES)

    def _drop_comments(self, prefixes: tuple[str, ...]) -> Self:
        """Remove the derived comments with `prefixes`, in place."""
        if self._comments:
            self._comments = drop_derived_comments(self._comments, prefixes)
        return self

    def _get_cell_script(self) -> tuple[str, ...]:
        return extract_scripts(self._comments) if places_cells_by_script(self) else ()

    def _prepare_stepping(self) -> Rule:
        """Return the rule with all its states. Raise `Error` if it cannot run these cells."""
        return _check_cells(self, compile_rule(self.rule, self._rule_definition))

    def _make_successor(self, generation_offset: int, runs: Runs, dx: int, dy: int) -> Self:
        x, y = self.position
        make_pattern = self._with_phase if generation_offset else self._with_shape
        successor = make_pattern(runs, (x + dx, y + dy))
        successor._generation += generation_offset
        return successor

    def _apply_transform(self, transform: Transform) -> Self:
        require_explicit_cells(self)
        if transform == IDENTITY:
            return self
        (x, y), rule = self._position, (self.rule, self._rule_definition)
        if get_rule_lattice(*rule) == TRIANGULAR:
            grid = rules.parse_rule(self._rule).grid
            parity = (x + y + (grid.triangle_parity if grid else 0)) % 2
            runs, new_parity = transform_triangles(self._runs, parity, transform, DEFAULT_LIMITS)
            x += new_parity - parity
        else:
            runs = transform_runs(self._runs, transform, DEFAULT_LIMITS)
        if self._comments and transform in get_rule_symmetries(*rule):
            return self._with_phase(runs, (x, y))
        return self._with_edited_cells(runs, (x, y))

    def _combine_cells(self, other: Pattern, operation: str) -> Self:
        if not isinstance(other, Pattern):
            return NotImplemented
        require_explicit_cells(self)
        require_explicit_cells(other)
        if self._get_rule_key() != other._get_rule_key():
            message = f"cannot combine patterns in rules {self.rule} and {other.rule}"
            raise Error(f"{message}; convert one with replace(rule=...)")
        operands = (self._runs, *self.position), (other._runs, *other.position)
        runs, x, y = combine_runs(*operands, operation)
        return self._with_edited_cells(runs, (x, y))

    def _get_arguments(self) -> _ConstructorArguments:
        metadata = self._name, self._author, self._comments, self._generation
        return self._shape, self._position, self._rule, *metadata, self._rule_definition

    def _get_rule_key(self) -> Hashable:
        return rules.parse_rule(self._rule).key, self._rule_definition

    def _get_signature(self) -> tuple[Hashable, ...]:
        """Return the part of equality that does not require expanding a tree."""
        script = self._get_cell_script() if self._comments else ()
        geometry = self.position, self.width, self.height
        return self._get_rule_key(), script, geometry, self.population, self.max_state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        if self._get_signature() != other._get_signature():
            return False
        if isinstance(self._shape, Runs) or isinstance(other._shape, Runs):
            return self._runs.records == other._runs.records
        return self._shape == other._shape

    def __hash__(self) -> int:
        # A large tree must hash like its runs without expanding, so only small patterns hash cells.
        is_small = self.population <= 100_000 and max(self.width, self.height) < 2**60
        return hash((self._get_signature(), is_small and self._runs.records))

    def __reduce__(self) -> tuple[type[Self], _ConstructorArguments]:
        return type(self), self._get_arguments()

    def __repr__(self) -> str:
        name = f" {self._name!r}" if self._name else ""
        population, width, height = map(
            format_large_count, (self.population, self.width, self.height)
        )
        cell_count = f"{population} cell{'' if self.population == 1 else 's'}"
        size = f"{width} x {height}".replace(",", "")
        return f"<Pattern{name}: {cell_count}, {size}, {self.rule}>"

    def _repr_svg_(self) -> str:
        from lifecodec.render import render_notebook_svg  # circular at module level

        return render_notebook_svg(self)


def require_pattern(value: object, parameter_name: str) -> None:
    """Raise `TypeError` unless `value` is a `Pattern`."""
    if not isinstance(value, Pattern):
        raise _make_type_error(value, parameter_name, "a Pattern")


def require_patterns(values: Iterable[Pattern], parameter_name: str) -> Iterator[Pattern]:
    """Raise `TypeError` at once if `values` is text, and lazily at an item of another type."""
    _reject_text(values, parameter_name, "an iterable of patterns")

    def require_item(value: Pattern) -> Pattern:
        require_pattern(value, item_name)
        return value

    item_name = f"each item of {parameter_name}"
    return map(require_item, values)


def _reject_text(value: object, parameter_name: str, expected: str) -> None:
    if isinstance(value, str | bytes):
        raise _make_type_error(value, parameter_name, expected)


def _make_type_error(value: object, parameter_name: str, expected: str) -> TypeError:
    actual = type(value).__name__
    return TypeError(f"{parameter_name} must be {expected}, got {actual}; {_LOADING_HINT}")


def places_cells_by_script(pattern: Pattern) -> bool:
    """Return whether a LifeViewer script in the comments places cells that `pattern` lacks."""
    return bool(pattern._comments) and has_cell_commands(pattern._comments)


def require_explicit_cells(pattern: Pattern) -> None:
    """Raise `Error` if a script places cells, since an operation would omit them."""
    if places_cells_by_script(pattern):
        raise Error("a LifeViewer script places its cells, and lifecodec does not run scripts")


def fit_into_grid(pattern: Pattern) -> Pattern:
    """In a bounded grid, center cells that do not fit at their position, as Golly does."""
    if (grid := rules.parse_rule(pattern.rule).grid) is None:
        return pattern
    axes = list(zip(pattern.position, (pattern.width, pattern.height), grid[1:3], strict=True))
    if all(
        not size or -(size // 2) <= start <= size - size // 2 - extent
        for start, extent, size in axes
    ):
        return pattern
    return pattern.replace(position=(-(pattern.width // 2), -(pattern.height // 2)))


def get_live_cells[P: Pattern](pattern: P) -> P:
    """Flatten a History, Super or Investigator pattern, but keep states that affect live cells."""
    if not (variant := rules.get_variant(pattern.rule, pattern._rule_definition)):
        return pattern
    shape, dx, dy = pattern._shape.map_states(ESSENTIAL_STATE_MAPS[variant])
    if shape.max_state <= 1:
        return pattern.flatten()
    return pattern._with_shape(shape, (pattern._position[0] + dx, pattern._position[1] + dy))


def compile_analysis_rule(live_cells: Pattern) -> Rule:
    """Return the rule that runs a result of `get_live_cells`."""
    rule, definition = live_cells.rule, live_cells._rule_definition
    if rules.get_variant(rule, definition):
        return compile_essential_rule(rule)
    return compile_rule(rule, definition)


def prepare_simulation[P: Pattern](pattern: P) -> tuple[P, Rule]:
    """Return the live cells and their rule. Raise `Error` if it cannot run them."""
    if (pattern._rule or rules.LIFE) is rules.LIFE:
        return pattern, _check_cells(pattern, compile_rule(rules.LIFE))
    live_cells = get_live_cells(pattern)
    rule = _check_cells(live_cells, compile_analysis_rule(live_cells))
    if live_cells is not pattern and live_cells.max_state == 6 and pattern.max_state >= 8:
        # Next to state 6, some of Super's dead states prevent a birth, in the first step only.
        step = advance_shape(live_cells._shape, rule, live_cells._placement, 1)
        if live_cells._make_successor(1, *step) != get_live_cells(pattern.advance(1)):
            raise Error(f"cannot run rule {pattern.rule} on live cells: a dead state affects them")
    return live_cells, rule


def _check_cells(pattern: Pattern, rule: Rule) -> Rule:
    """Return `rule`. Raise `Error` if it cannot run the cells of `pattern`."""
    if pattern._comments:
        require_explicit_cells(pattern)
    if (max_state := pattern._shape.max_state) >= rule.state_count:
        state_count = "two" if rule.state_count == 2 else rule.state_count
        raise Error(
            f"cannot run rule {pattern.rule}: it has {state_count} states, got state {max_state}"
        )
    return rule
