"""Split the upcoming text of a large RLE body into pieces of complete rows."""

from collections.abc import Iterator
from itertools import chain

from lifecodec import limits
from lifecodec.text.line_buffer import LineBuffer

# Reading ahead ends at a row that is longer than this many pieces.
_MAX_ROW_PIECE_COUNT = 32

type Piece = list[tuple[bytes, int, int]]
"""Consecutive ranges of text, each as a window and its start and end offsets."""


def iter_pieces(buffer: LineBuffer) -> Iterator[Piece]:
    """Yield consecutive text from `pos` on, in pieces that end in `$`. Do not move `pos`."""
    piece_size = limits.PIECE_SIZE
    parts: Piece = []
    size = 0
    start = buffer.pos
    for window in chain([buffer.data], buffer.peek_windows()):
        while start < len(window):
            end = min(start + piece_size, len(window))
            # No input is read beyond what may be the end of the body.
            terminators = [i for byte in b"!#=" if (i := window.find(byte, start, end)) >= 0]
            end = min(terminators, default=end)
            is_complete = terminators or size + end - start >= piece_size
            if is_complete and (row_end := window.rfind(b"$", start, end) + 1):
                yield [*parts, (window, start, row_end)]
                parts, size, start = [], 0, row_end
            if terminators or size > _MAX_ROW_PIECE_COUNT * piece_size:
                return
            parts.append((window, start, end))
            size += end - start
            start = end
        start = 0
