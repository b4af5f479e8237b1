"""Comments that store measurements of a pattern, which an operation on it can invalidate."""

PHASE_PREFIXES = ("5S: ", "GliderDB: ")
"""Valid for one phase and orientation of the object."""
OBJECT_PREFIXES = (*PHASE_PREFIXES, "Rule range: ")
"""Every prefix. All are invalid for another object or rule."""


def drop_derived_comments(comments: tuple[str, ...], prefixes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(line for line in comments if not line.startswith(prefixes))
