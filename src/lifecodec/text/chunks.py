"""Split an input into chunks of complete lines."""

from collections.abc import Iterator
from io import BytesIO

from lifecodec.limits import CHUNK_SIZE
from lifecodec.text.normalization import is_splittable_at_lf


def split_into_chunks(data: str | bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        # Ending at a nearby LF saves the copy that `align_to_lines` would make.
        end = start + CHUNK_SIZE
        if isinstance(data, str):
            end = data.find("\n", end, end + 1000) + 1 or end
            yield data[start:end].encode("utf-8", "replace")
        else:
            end = data.find(b"\n", end, end + 1000) + 1 or end
            yield data[start:end]
        start = end


def align_to_lines(remainder: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield `remainder` and then `chunks`, with each chunk boundary moved to a line end."""
    if not is_splittable_at_lf(remainder):
        yield b"".join([remainder, *chunks])
        return
    accumulator = None
    for chunk in chunks:
        if accumulator is None and remainder.endswith(b"\n"):
            yield remainder
            remainder = chunk
            continue
        if accumulator is None:
            accumulator = BytesIO()
            accumulator.write(remainder)
        # A CR is a line end only once the next byte is known not to be LF.
        line_end = chunk.rfind(b"\n") + 1 or chunk.rstrip(b"\r").rfind(b"\r") + 1
        accumulator.write(memoryview(chunk)[: line_end or None])
        remainder = chunk[line_end:]
        if line_end:
            yield accumulator.getvalue()
            accumulator = None
    if accumulator is not None:
        if not remainder.endswith((b"\n", b"\r")):
            accumulator.write(b"\n")  # `normalize_text` would copy the whole line to append it
        remainder = accumulator.getvalue()
    if remainder:
        yield remainder
