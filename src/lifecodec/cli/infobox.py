"""The output of `identify --infobox`: LifeWiki's template for each kind of pattern."""

import re

from lifecodec.cli.terminal import escape_controls
from lifecodec.life.analysis.summary import Analysis
from lifecodec.pattern import Pattern

_MIN_METHUSELAH_LIFESPAN = 100
# Markup characters, those that are markup if doubled or at the start, and the colon of a URL.
_WIKI_MARKUP = r"[&<>\[\]{}|~=]|(['_])(?=\1)|(?<=['_])['_]|^[-*#:; ]|(?<=[a-z]):(?=\S)"


def format_infobox(pattern: Pattern, analysis: Analysis) -> str:
    """Parameters without a value are omitted."""
    template = analysis.kind.replace(" ", "").replace("rake", "puffer").capitalize()
    if analysis.kind == "unidentified":
        min_lifespan = max(_MIN_METHUSELAH_LIFESPAN, pattern.population)
        template = "Methuselah" if (analysis.lifespan or 0) >= min_lifespan else "Pattern"
    width, height = analysis.max_bounding_box or (pattern.width, pattern.height)
    speed, _, direction = (analysis.speed or "").partition(" ")
    parameters: dict[str, object] = {
        "name": _escape_markup(pattern.name),
        "pname": re.sub(r"[^a-z0-9]", "", (pattern.name or "").lower()),
        "c": analysis.least_population or pattern.population,
        "bx": width,
        "by": height,
    }
    if analysis.kind != "still life":
        parameters |= {
            "dir": direction.capitalize(),
            "p": analysis.period,
            "m": analysis.mod,
            "s": speed,
            "z": speed and _format_unsimplified_speed(speed, analysis.period or 1),
            "h": _format_number(analysis.heat),
            "v": _format_number(analysis.volatility),
            "sv": _format_number(analysis.strict_volatility),
            "l": analysis.lifespan,
            "f": analysis.final_population,
        }
    parameters |= {
        "symmetry": analysis.kinetic_symmetry,
        "discoverer": _escape_markup(pattern.author),
        "rulemin": analysis.min_rule,
        "rulemax": analysis.max_rule,
        "isorulemin": analysis.min_isotropic_rule,
        "isorulemax": analysis.max_isotropic_rule,
        "apgcode": analysis.apgcode,
    }
    lines = [
        f"|{name:<10} = {value}" for name, value in parameters.items() if value not in (None, "")
    ]
    return "\n".join(["{{" + template, *lines, "}}"])


def _escape_markup(text: str | None) -> str:
    return re.sub(_WIKI_MARKUP, lambda match: f"&#{ord(match[0])};", escape_controls(text or ""))


def _format_number(number: float | None) -> str | None:
    return None if number is None else f"{number:.2f}"


def _format_unsimplified_speed(speed: str, period: int) -> str:
    """Convert "c/2" with period 4 to "2c/4"."""
    distance, _, denominator = speed.partition("c")
    factor = period // int(denominator[1:] or 1)
    distance = re.sub(r"\d+", lambda match: str(int(match[0]) * factor), distance or "1")
    return f"{'' if distance == '1' else distance}c{f'/{period}' if period > 1 else ''}"
