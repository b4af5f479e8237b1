"""The index: a copy of every piece header, which locates files and names those that are lost."""

from collections.abc import Sequence
from itertools import batched

from lifecodec.formats.archive.pieces import (
    PieceHeader,
    encode_path,
    format_attributes,
    parse_header,
    parse_integers,
)
from lifecodec.formats.archive.plain_data import compress_data, decompress_data
from lifecodec.formats.pack.entropy.coder import make_corruption_error

_MAX_INDEX_SIZE = 2**30


def serialize_index(blocks: Sequence[Sequence[PieceHeader]]) -> bytes:
    paths, attributes, sizes, mtime_ns = [], [], [], 0
    for headers in blocks:
        for header in headers:
            paths.append(encode_path(header.path))
            attributes.append(format_attributes(header, mtime_ns))
            sizes.append(b"%d" % header.size)
            mtime_ns = header.mtime_ns
    piece_counts = b",".join(b"%d" % len(headers) for headers in blocks)
    return compress_data(b"\0".join([piece_counts, *paths, *attributes, *sizes]), is_text=True)


def parse_index(data: bytes) -> list[list[PieceHeader]]:
    """Return the piece headers of each block."""
    count_list, *fields = decompress_data(data, _MAX_INDEX_SIZE).split(b"\0")
    piece_counts = parse_integers(count_list, count_list.count(b",") + 1) if count_list else []
    if len(fields) != 3 * sum(piece_counts) or min(piece_counts, default=1) < 1:
        raise make_corruption_error()
    rows = zip(*batched(fields, len(fields) // 3 or 1, strict=True), strict=True)
    blocks: list[list[PieceHeader]] = []
    mtime_ns = 0
    for piece_count in piece_counts:
        blocks.append([])
        for _, (path, attributes, size) in zip(range(piece_count), rows, strict=False):
            header = parse_header(path, attributes, mtime_ns, parse_integers(size, 1)[0])
            blocks[-1].append(header)
            mtime_ns = header.mtime_ns
    return blocks
