"""Decode the leading rows of a large nybble RLE body in threads."""

from collections.abc import Iterable, Iterator

from lifecodec.formats.nyb.symbol_decoder import SymbolDecoder
from lifecodec.shapes.pieces import append_pieces
from lifecodec.shapes.runs import Builder


def decode_leading_rows(symbol_blocks: Iterable[bytes], builder: Builder) -> int:
    """Return the number of symbols that were decoded. The next one starts a row."""
    sizes: list[int] = []
    pieces = _iter_pieces(symbol_blocks)
    append_pieces(builder, pieces, _decode_piece, lambda parts: sizes.extend(map(len, parts)))
    return sum(sizes)


def _iter_pieces(symbol_blocks: Iterable[bytes]) -> Iterator[list[memoryview]]:
    """Move each block boundary back to a `b` or `c`, which no item contains."""
    parts: list[memoryview] = []
    for block in symbol_blocks:
        row_start = max(block.rfind(0xB), 0)
        row_start = max(block.rfind(0xC, row_start), row_start)
        if row_start:
            yield [*parts, memoryview(block)[:row_start]]
            parts.clear()
        parts.append(memoryview(block)[row_start:])


def _decode_piece(parts: list[memoryview], builder: Builder) -> bool:
    SymbolDecoder().parse_piece(parts, builder)
    return True
