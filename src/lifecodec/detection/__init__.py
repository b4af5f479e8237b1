"""Format detection: each signature scores an input with a `Confidence`. It imports no parser."""

from enum import IntEnum


class Confidence(IntEnum):
    NONE = 0
    MALFORMED = 1
    """If the text is a pattern, this format's parser reads it or gives the best error."""
    POSSIBLE = 2
    """Valid, but so is much other text. It counts only where a pattern is expected."""
    LIKELY = 3
    """Distinctive. It counts in prose and in a directory, even if it has errors."""
    CERTAIN = 4
    """The text names its format."""


NONE, MALFORMED, POSSIBLE, LIKELY, CERTAIN = Confidence
