"""Build or serialize a large pattern in pieces of complete rows, which threads share.

The pieces do not depend on the number of threads, so neither does any result or error.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from lifecodec import limits
from lifecodec.buffers.parallel import map_in_order
from lifecodec.buffers.pool import ObjectPool
from lifecodec.buffers.sink import ByteSink
from lifecodec.errors import Error
from lifecodec.shapes.runs import Builder, Cursor, Runs


def append_pieces[T](
    builder: Builder,
    pieces: Iterable[T],
    scan_piece: Callable[[T, Builder], bool],
    on_append: Callable[[T], object],
) -> None:
    """Append each piece's rows to `builder`, whose last step must have ended a row.

    Stop before the first piece that exceeds a limit, or for which `scan_piece` returns False or
    raises `Error`. The caller then continues sequentially, which reports any error.
    """
    pool = ObjectPool(lambda: _reserve_staging(Builder(builder.limits)))

    def build_piece(piece: T) -> tuple[T, Builder | None]:
        piece_builder: Builder = pool.acquire()
        piece_builder.reset()
        try:
            return piece, piece_builder if scan_piece(piece, piece_builder) else None
        except Error:
            return piece, None

    with closing(map_in_order(pieces, build_piece)) as results:
        for piece, piece_builder in results:
            if piece_builder is None or not builder.append_rows(piece_builder):
                return
            pool.release(piece_builder)
            on_append(piece)


def serialize_pieces[S: ByteSink](
    runs: Runs, create_sink: Callable[[], S], serialize_piece: Callable[[S, Cursor], bytes]
) -> closing[Generator[bytes]]:
    """Return a context manager for the results of `serialize_piece` on each group of rows."""
    pool = ObjectPool(lambda: _reserve_staging(create_sink()))

    def run_serializer(cursor: Cursor) -> bytes:
        sink = pool.acquire()
        data = serialize_piece(sink, cursor)
        pool.release(sink)
        return data

    return closing(map_in_order(runs.split_rows(limits.PIECE_SIZE), run_serializer))


def _reserve_staging[T: (Builder, ByteSink)](output: T) -> T:
    output.reserve_staging(2 * limits.PIECE_SIZE)
    return output
