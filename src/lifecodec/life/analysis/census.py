"""Count the objects in a pattern by their apgcodes."""

from collections import Counter
from collections.abc import Hashable

from lifecodec.errors import Error
from lifecodec.life.identification import Identity, identify
from lifecodec.life.separation.splitting import split
from lifecodec.limits import SimulationLimits
from lifecodec.pattern import Pattern, prepare_simulation


def take_census(pattern: Pattern, limits: SimulationLimits) -> dict[str, int]:
    """Return the counts in descending order. Raise `Error` if a part has no apgcode."""
    pattern, rule = prepare_simulation(pattern)
    parts = split(pattern.replace(name=None, comments=()), **limits)
    if sum(part.population for part in parts) != pattern.population:
        raise Error(f"no apgcode describes the other states of {pattern.rule}")
    identities: dict[Hashable, Identity] = {}
    counts: Counter[str] = Counter()
    for part in parts:
        key = part._runs.records, rule.reduce_position(*part.position)
        if key not in identities:
            identities[key] = identify(part, **limits)
        if (apgcode := identities[key].apgcode) is None:
            raise Error(f"a part has no apgcode: {identities[key].reason}")
        counts[apgcode] += 1
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
