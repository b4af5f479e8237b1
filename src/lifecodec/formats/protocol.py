"""How a parser communicates with the input driver.

A parser is a generator over a `LineBuffer`. It yields a `Record` for each pattern, and an `Error`
for each failure that it can recover from. At text that is not part of its format it yields a
`Stop`. The driver decides whether another segment starts there, and sends a `Boundary` or None.
The parser returns at the end of the input, or with `pos` at the end of its segment.
"""

from collections.abc import Callable, Generator
from enum import Enum, auto
from typing import NamedTuple

from lifecodec.errors import Error
from lifecodec.formats.records import ParseContext, Record
from lifecodec.text.line_buffer import LineBuffer


class Stop(Enum):
    """Why a parser is suspended at `pos`. Offsets into the window are invalid afterwards."""

    UNRECOGNIZED_TEXT = auto()
    """An unreadable line, or comments after cells. None means that the segment continues."""
    LEADING_TEXT = auto()
    """Free text before the first header. None means that no header follows."""
    TRAILING_TEXT = auto()
    """Free text after a body. The driver always sends a `Boundary`."""


class Boundary(NamedTuple):
    offset: int
    """The end of the text that belongs to the parser."""
    ends_segment: bool = True
    is_page: bool = False
    """Markup follows, so free text before the pattern was prose and not comments."""


type ParserEvents = Generator[Record | Error | Stop, Boundary | None]
type Parser = Callable[[LineBuffer, ParseContext], ParserEvents]
type Suspendable[T] = Generator[Stop, Boundary | None, T]
"""A part of a parser, to be called with `yield from`."""
