"""Check the run count of a huge RLE file in a separate pass, before its runs fill the memory."""

__lazy_modules__ = ["lifecodec.containers.compression", "lifecodec.formats.rle.run_count"]

from collections.abc import Iterator
from functools import partial
from itertools import chain

from lifecodec.containers.compression import decompress_chunks
from lifecodec.containers.documents import Opener
from lifecodec.containers.signatures import COMPRESSION_SIGNATURES
from lifecodec.detection.rle_header import parse_rle_header
from lifecodec.formats.rle.run_count import check_run_count
from lifecodec.limits import CHUNK_SIZE, Limits
from lifecodec.text.scans import skip_comments

# Less text than this takes too little memory to justify a second pass.
_MIN_CHECKED_SIZE = 2**26


def check_size_once(chunks: Iterator[bytes], reopen: Opener, limits: Limits) -> Iterator[bytes]:
    """Yield `chunks`. After `_MIN_CHECKED_SIZE` bytes, check the file's first pattern."""
    size = 0
    for chunk in chunks:
        if size <= _MIN_CHECKED_SIZE < (size := size + len(chunk)):
            _check_first_pattern(reopen, limits)
        yield chunk


def _check_first_pattern(reopen: Opener, limits: Limits) -> None:
    with reopen() as file:
        head = file.read(CHUNK_SIZE)
        chunks: Iterator[bytes] = iter(partial(file.read, CHUNK_SIZE), b"")
        if head.startswith(COMPRESSION_SIGNATURES):
            file.seek(0)
            chunks = decompress_chunks(file, head)
            head = next(chunks)
        text = head.decode("ascii", "ignore").encode() + b"\n"
        if header := parse_rle_header(text, skip_comments(text, 0)):
            check_run_count(chain([text[header.end :]], chunks), limits)
