"""Types of the values exchanged with the user interface. `src/protocol.ts` has the full schema."""

from collections.abc import Callable
from typing import TypedDict

type Payload = dict[str, object]
type ProgressCallback = Callable[[str], None]


class InputFile(TypedDict):
    path: str
    data: bytes


class Source(TypedDict, total=False):
    """Has exactly one of `text`, `link`, `files` and `pickle`."""

    text: bytes
    link: str
    files: list[InputFile]
    pickle: bytes
    format: str
