"""The options that all entry points of reading share."""

from typing import NamedTuple

from lifecodec.limits import DEFAULT_LIMITS, Limits


class ReadOptions(NamedTuple):
    format: str | None = None
    """None selects detection."""
    limits: Limits = DEFAULT_LIMITS
    rule: str | None = None
    """The rule of cells whose input states none. None selects Life."""
    encoding: str | None = None
    """The text encoding. None selects UTF-8, a byte-order mark, or else Windows-1252."""
