"""Filter and sort patterns by their metadata and their identity."""

__lazy_modules__ = ["lifecodec.life.speeds", "lifecodec.rules.comparison", "unicodedata"]

import unicodedata
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.life.identification import Identity, identify
from lifecodec.life.pattern_cache import cache_by_pattern
from lifecodec.life.speeds import Speed, parse_speed
from lifecodec.limits import MAX_GROWTH, MAX_SIZE, SimulationLimits, make_simulation_limits
from lifecodec.metadata.names import ALIAS_PREFIX, COAUTHOR_PREFIX, list_values
from lifecodec.pattern import (
    Pattern,
    places_cells_by_script,
    require_explicit_cells,
    require_patterns,
)
from lifecodec.rules import normalize_rule
from lifecodec.rules.comparison import compute_rule_key

_KINDS = ("still life", "oscillator", "spaceship", "gun", "puffer", "rake", "unidentified")
_SORT_KEYS = ("population", "period", "name")
_GROUP_KEYS = ("period", "speed")

type _SortValue = tuple[bool, int | str]
type _Strings = str | Iterable[str]


def select(
    patterns: Iterable[Pattern],
    *,
    kind: str | Container[str] | None = None,
    period: int | Container[int] | None = None,
    population: int | Container[int] | None = None,
    speed: _Strings | None = None,
    name: _Strings | None = None,
    author: _Strings | None = None,
    in_rule: _Strings | None = None,
    smallest_per: _Strings | None = None,
    sort: _Strings = (),
    on_undecided: Callable[[Pattern, str], None] | None = None,
    max_generations: int | None = None,
    max_size: int = MAX_SIZE,
    max_growth: int = MAX_GROWTH,
) -> Iterator[Pattern]:
    """Filter `patterns` by their metadata and by `identify`. An object's population is its minimum.

    Each filter is a value or several, such as `range(100)`. `name` and `author` match any part of
    the text, in any case. `smallest_per` is "period" or "speed", and `sort` is "population",
    "period" or "name". `on_undecided(pattern, reason)` is called for a pattern that is excluded
    because a limit or its rule left it unidentified. The `max_*` limits are those of `identify`.
    """
    limits = make_simulation_limits(max_generations, max_size, max_growth)
    patterns = require_patterns(patterns, "patterns")
    kinds, periods, populations = (
        [value] if isinstance(value, str | int) else value for value in (kind, period, population)
    )
    if isinstance(kinds, Iterable):
        kinds = list(map(_normalize_kind, kinds))
    speeds, names, authors, rules = map(_to_tuple, (speed, name, author, in_rule))
    selection = Selection(
        kinds,
        periods,
        populations,
        None if speeds is None else tuple(map(parse_speed, speeds)),
        names,
        authors,
        rules,
        _check_keys("smallest_per", smallest_per, _GROUP_KEYS),
        _check_keys("sort", sort, _SORT_KEYS),
        limits,
        reports_scripts=False,
    )
    pairs = _iter_selected(selection, patterns, on_undecided)
    if selection.group_keys:
        smallest = SmallestPerGroup[Pattern]()
        for rank, pattern in pairs:
            smallest.add_item(rank, pattern)
        pairs = iter(smallest.get_items())
    if selection.sort_keys:
        pairs = iter(sorted(pairs, key=lambda pair: pair[0].sort_key))
    return map(itemgetter(1), pairs)


def _iter_selected(
    selection: Selection,
    patterns: Iterable[Pattern],
    on_undecided: Callable[[Pattern, str], None] | None,
) -> Iterator[tuple[Rank, Pattern]]:
    for pattern in patterns:
        if isinstance(result := selection.rank_pattern(pattern), Rank):
            yield result, pattern
        elif result and on_undecided:
            on_undecided(pattern, result)


def _to_tuple(values: _Strings | None) -> tuple[str, ...] | None:
    if values is None:
        return None
    return (values,) if isinstance(values, str) else tuple(values)


def _check_keys(parameter: str, keys: _Strings | None, choices: tuple[str, ...]) -> tuple[str, ...]:
    for key in (keys := _to_tuple(keys) or ()):
        if key not in choices:
            raise Error(f"{parameter} must be one of {', '.join(choices)}, got {key!r}")
    return keys


def _normalize_kind(kind: object) -> str:
    """Also accept the spelling of `--kind`: hyphens, and any case."""
    if (name := str(kind).lower().replace("-", " ").replace("_", " ")) not in _KINDS:
        raise Error(f"kind must be one of {', '.join(_KINDS)}, got {kind!r}")
    return name


class Rank(NamedTuple):
    """How a selected pattern compares with the others."""

    sort_key: tuple[_SortValue, ...]
    group: Hashable = None
    population: int = 0


class SmallestPerGroup[T]:
    """Keeps the first item of minimum population in each group, in input order."""

    def __init__(self) -> None:
        self._items: dict[Hashable, tuple[Rank, T]] = {}

    def add_item(self, rank: Rank, item: T) -> None:
        if rank.group in self._items and rank.population < self._items[rank.group][0].population:
            del self._items[rank.group]
        self._items.setdefault(rank.group, (rank, item))

    def get_items(self) -> list[tuple[Rank, T]]:
        return list(self._items.values())


class Selection(NamedTuple):
    """A filter that is None accepts every pattern."""

    kinds: Container[object] | None
    periods: Container[object] | None
    populations: Container[object] | None
    speeds: tuple[Speed, ...] | None
    names: tuple[str, ...] | None
    authors: tuple[str, ...] | None
    rules: tuple[str, ...] | None
    group_keys: tuple[str, ...]
    sort_keys: tuple[str, ...]
    limits: SimulationLimits
    reports_scripts: bool = True
    """Whether to raise `Error` instead of excluding a pattern whose script places cells."""

    def rank_pattern(self, pattern: Pattern, default_name: str | None = None) -> Rank | str | None:
        """Return None if the filters exclude `pattern`, or the reason if they cannot decide."""
        if not self._matches_metadata(pattern, default_name):
            return None
        name = pattern.name or ""
        sort_values: dict[str, _SortValue] = {"name": (not name, name.casefold())}
        if self[:4] == (None,) * 4 and not self.group_keys and set(self.sort_keys) <= {"name"}:
            return Rank(tuple(sort_values[key] for key in self.sort_keys))
        if self.populations is not None:
            require_explicit_cells(pattern)
        identity = identify_cached(pattern, self.limits)
        population = identity.least_population or pattern.population
        group = tuple(getattr(identity, key) for key in self.group_keys)
        if None in group or not self._matches_identity(identity, population):
            if self.reports_scripts:
                require_explicit_cells(pattern)
            return identity.reason if _is_undecided(identity) else None
        sort_values["population"] = places_cells_by_script(pattern), population
        sort_values["period"] = identity.period is None, identity.period or 0
        return Rank(tuple(sort_values[key] for key in self.sort_keys), group, population)

    def _matches_metadata(self, pattern: Pattern, default_name: str | None) -> bool:
        name, comments = pattern.name or default_name, pattern.comments
        return (
            (self.names is None or _contains_any(name, ALIAS_PREFIX, comments, self.names))
            and (
                self.authors is None
                or _contains_any(pattern.author, COAUTHOR_PREFIX, comments, self.authors)
            )
            and (self.rules is None or any(_is_in_rule(pattern, rule) for rule in self.rules))
        )

    def _matches_identity(self, identity: Identity, population: int) -> bool:
        values = identity.kind, identity.period, population
        for value, choices in zip(values, self[:3], strict=True):
            if choices is not None and (value is None or value not in choices):
                return False
        if self.speeds is None or identity.speed is None:
            return self.speeds is None
        return any(speed.matches(parse_speed(identity.speed)) for speed in self.speeds)


def _is_undecided(identity: Identity) -> bool:
    """A reason names either the option that raises a limit, or a rule that cannot be run."""
    reason = identity.reason or ""
    return identity.period is None and ("(--max-" in reason or reason.startswith("cannot run"))


def _contains_any(
    value: str | None, prefix: str, comments: tuple[str, ...], queries: tuple[str, ...]
) -> bool:
    texts = list(map(_fold_text, list_values(value, prefix, comments)))
    return any(_fold_text(query) in text for query in queries for text in texts)


def _fold_text(text: str) -> str:
    """Ignore case, accents, and the differences between apostrophes."""
    text = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    return "".join(character for character in text if not unicodedata.combining(character))


def _is_in_rule(pattern: Pattern, rule: str) -> bool:
    """A rule includes its bounded grids and its History variants, as in `find`."""
    if pattern.rule.partition(":")[0].casefold() == rule.strip().casefold():
        return True
    actual = compute_rule_key(pattern.rule, pattern.rule_definition)
    return compute_rule_key(normalize_rule(rule), None).includes(actual)


def identify_cached(pattern: Pattern, limits: SimulationLimits) -> Identity:
    """Cache the identities of small patterns, which recur among the parts of a stamp collection."""
    if pattern.population > 200:
        return identify(pattern, **limits)
    return _identify_small_pattern(pattern, **limits)


_identify_small_pattern = cache_by_pattern(4096)(identify)
