"""Format the properties of a pattern for the details panel and the cards."""

from lifecodec import Entry, Identity
from page.errors import remove_option_names
from page.protocol import Payload


def describe_entry(entry: Entry) -> list[tuple[str, str]]:
    """Return a (label, value) row for each property that has a value."""
    pattern = entry.pattern
    properties = {
        "Rule": pattern.rule,
        "Size": f"{format_integer(pattern.width)} \u00d7 {format_integer(pattern.height)}",
        "Population": format_integer(pattern.population),
        "Author": pattern.author,
        "File": entry.file and entry.file + (f", line {entry.line}" if entry.line > 1 else ""),
        "Read as": entry.format,
    }
    return [(label, value) for label, value in properties.items() if value]


def describe_identity(identity: Identity) -> Payload:
    properties = {
        "Period": identity.kind != "still life" and identity.period and f"{identity.period:,}",
        "Speed": identity.speed,
        "apgcode": identity.apgcode,
        "Symmetry": identity.symmetry,
        "Heat": identity.heat and f"{round(identity.heat, 2):g}",
    }
    dx, dy = identity.displacement or (0, 0)
    reason = f": {identity.reason}" if identity.kind == "unidentified" else ""
    return {
        "kind": identity.kind.capitalize() + remove_option_names(reason),
        "properties": [(label, value) for label, value in properties.items() if value],
        "velocity": [dx / (identity.period or 1), dy / (identity.period or 1)],
    }


def summarize_identity(identity: Identity) -> str:
    """Return a one-line summary, such as `p4 spaceship, c/4 diagonal`."""
    period = f"p{identity.period} " if identity.period and identity.kind != "still life" else ""
    return period + identity.kind + (f", {identity.speed}" if identity.speed else "")


def format_integer(value: int) -> str:
    """Abbreviate values from 10^18: the width of a quadtree can have thousands of digits."""
    if abs(value) < 10**18:
        return f"{value:,}"
    return f"about {'-' * (value < 0)}2^{value.bit_length() - 1}"
