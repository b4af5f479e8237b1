"""Read, write, convert and shrink Game of Life patterns."""

__lazy_modules__ = [
    "lifecodec.api",
    "lifecodec.archive_api",
    "lifecodec.life",
    "lifecodec.life.analysis.summary",
    "lifecodec.life.canonical_form",
    "lifecodec.life.filtering",
    "lifecodec.life.identification",
    "lifecodec.life.metadata_merge",
    "lifecodec.life.search",
    "lifecodec.life.separation.splitting",
    "lifecodec.life.stamp_layout",
    "lifecodec.render.drawing",
]

import lifecodec.life as life  # noqa: F401
from lifecodec.api import Entry, dumps, find, loads, read, read_all, read_entries, write
from lifecodec.archive_api import create_archive, extract_archive
from lifecodec.errors import Error, LimitError, ParseError, TruncatedError
from lifecodec.life.analysis.summary import Analysis, analyze
from lifecodec.life.canonical_form import canonical
from lifecodec.life.filtering import select
from lifecodec.life.identification import Identity, identify, phases
from lifecodec.life.metadata_merge import dedupe
from lifecodec.life.search import Match
from lifecodec.life.separation.splitting import split
from lifecodec.life.stamp_layout import stamp
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.render.drawing import draw

__version__ = "0.2.0"
__all__ = [
    "Analysis",
    "Entry",
    "Error",
    "Identity",
    "LimitError",
    "Limits",
    "Match",
    "ParseError",
    "Pattern",
    "TruncatedError",
    "analyze",
    "canonical",
    "create_archive",
    "dedupe",
    "draw",
    "dumps",
    "extract_archive",
    "find",
    "identify",
    "loads",
    "phases",
    "read",
    "read_all",
    "read_entries",
    "select",
    "split",
    "stamp",
    "write",
]
