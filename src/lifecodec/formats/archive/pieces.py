"""A piece: the part of one file, link or directory that is in one block."""

from typing import NamedTuple

from lifecodec.formats.pack.entropy.coder import make_corruption_error

MAX_PIECE_SIZE = 2**23
MAX_BLOCK_SIZE = 2**24
"""Of a block's contents, and of its templates."""
MAX_PIECE_COUNT = 2**12
MAX_PATH_SIZE = 2**16


class PieceHeader(NamedTuple):
    path: str
    mode: int
    """The file type and permissions, as in `st_mode`."""
    mtime_ns: int
    offset: int
    is_last: bool
    size: int


class Piece(NamedTuple):
    header: PieceHeader
    content: bytes


def encode_path(path: str) -> bytes:
    try:
        return path.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # Windows allows any unpaired surrogate
        return path.encode(errors="surrogatepass")


def decode_path(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def format_integers(*values: int) -> bytes:
    """Join `values` with commas. A zero is an empty field, and trailing commas are omitted."""
    return b",".join(b"%d" % value if value else b"" for value in values).rstrip(b",")


def parse_integers(data: bytes, count: int) -> list[int]:
    """The inverse of `format_integers`, for `count` values."""
    fields = data.split(b",")
    try:
        values = [int(field) if field else 0 for field in fields]
    except ValueError:
        raise make_corruption_error() from None
    if len(values) > count:
        raise make_corruption_error()
    return values + [0] * (count - len(values))


def format_attributes(header: PieceHeader, previous_mtime_ns: int) -> bytes:
    mtime_delta = header.mtime_ns - previous_mtime_ns
    return format_integers(header.mode, mtime_delta, header.offset, not header.is_last)


def parse_header(path: bytes, attributes: bytes, previous_mtime_ns: int, size: int) -> PieceHeader:
    mode, mtime_delta, offset, is_continued = parse_integers(attributes, 4)
    if mode & ~0o777 not in (0o040000, 0o100000, 0o120000):
        raise make_corruption_error()
    mtime_ns = previous_mtime_ns + mtime_delta
    return PieceHeader(decode_path(path), mode, mtime_ns, offset, not is_continued, size)
