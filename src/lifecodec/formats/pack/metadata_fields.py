"""Convert a pattern's metadata to and from the six optional text fields of its header."""

from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.metadata import PatternFields
from lifecodec.pattern import Pattern, Shape
from lifecodec.rules import LIFE


def serialize_fields(pattern: Pattern) -> list[bytes | None]:
    comments = pattern._stored_comments
    fields = (
        pattern.rule if pattern.rule != LIFE else None,
        "{},{}".format(*pattern.position) if pattern.position != (0, 0) else None,
        str(pattern.generation) if pattern.generation else None,
        pattern.name,
        pattern.author,
        "\n".join(comments) if comments else None,
    )
    return [None if field is None else field.encode() for field in fields]


def build_pattern(shape: Shape, fields: list[bytes | None]) -> Pattern:
    if all(field is None for field in fields):
        return Pattern(shape)
    try:
        rule, position, generation, name, author, comments = (
            None if field is None else field.decode() for field in fields
        )
        updates: PatternFields = {
            "position": [int(coordinate) for coordinate in (position or "0,0").split(",")],
            "generation": int(generation or 0),
            "name": name,
            "author": author,
        }
        if comments is not None:
            updates["comments"] = [comments]
        # The caller resolves the rule, whose definition may be in a trailer.
        return Pattern(shape, rule=" ".join((rule or "").split()) or LIFE).replace(**updates)
    except ValueError:
        raise make_corruption_error() from None
