"""Write large RLE while it is serialized, so that the whole output is never in memory."""

__lazy_modules__ = ["lifecodec.formats.rle.serializer"]

from collections.abc import Iterable, Iterator

from lifecodec.errors import make_memory_error
from lifecodec.formats.rle.serializer import serialize_lazily
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.writer.encoder import Encoder

type LazyBytes = bytes | Iterator[bytes]


def encode_lazily(encoder: Encoder, pattern: Pattern, limits: Limits, bare: bool) -> LazyBytes:
    """Like `encoder.add`, but the result may be an iterator, which is not picklable."""
    try:
        if encoder.format.name == "rle" and (
            chunks := serialize_lazily(pattern.bare() if bare else pattern, limits)
        ):
            return chunks
    except MemoryError:
        raise make_memory_error() from None
    return encoder.add(pattern)


def flatten_chunks(results: Iterable[LazyBytes]) -> Iterator[bytes]:
    for result in results:
        if isinstance(result, bytes):
            yield result
        else:
            yield from result
