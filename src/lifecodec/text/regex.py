"""Regular expressions for bytes, written as str so that f-strings can compose them."""

import re
from functools import lru_cache

AT_LINE_END = r"(?=[ \t]*+\n)"
NEXT_LINE = r"[ \t]*+\n[ \t]*+"


@lru_cache(maxsize=512)
def compile_regex(expression: str) -> re.Pattern[bytes]:
    """Compile on first use, since a well-formed file needs few expressions."""
    return re.compile(expression.encode("latin-1"))


def any_of(*expressions: str) -> str:
    return f"(?:{'|'.join(expressions)})"


def skip_match(expression: str, text: bytes, offset: int) -> int:
    """Return the end of the match at `offset`, or `offset` if there is none."""
    match = compile_regex(expression).match(text, offset)
    return match.end() if match else offset
