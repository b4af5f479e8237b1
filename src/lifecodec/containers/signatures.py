"""The magic bytes of compressed files and archives."""

from functools import partial

from lifecodec.containers.documents import Opener
from lifecodec.limits import CHUNK_SIZE

# Each signature is long enough to match no SOF line. zstd may start with a skippable frame.
CODEC_BY_SIGNATURE = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    **{b"%c*M\x18" % first_byte: "zstd" for first_byte in range(0x50, 0x60)},
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}
COMPRESSION_SIGNATURES = tuple(CODEC_BY_SIGNATURE)
ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
PACK_ARCHIVE_SIGNATURE = b"\x87LPK\r\n\x1a"
PACK_EXTENSION = ".lpk"


def is_archive(header: bytes) -> bool:
    """Return True if `header` has the signature of a zip, a tar or a pack archive."""
    is_tar = header.startswith((b"ustar\0", b"ustar "), 257)
    return is_tar or header.startswith((*ZIP_SIGNATURES, PACK_ARCHIVE_SIGNATURE))


def is_pack_archive(header: bytes, extension: str, opener: Opener) -> bool:
    """Each frame has the signature, so a `.lpk` file is recognized even if `header` is damaged."""
    if extension != PACK_EXTENSION or is_archive(header):
        return header.startswith(PACK_ARCHIVE_SIGNATURE)
    tail = b""
    with opener() as file:
        for chunk in iter(partial(file.read, CHUNK_SIZE), b""):
            if PACK_ARCHIVE_SIGNATURE in tail + chunk:
                return True
            tail = chunk[-len(PACK_ARCHIVE_SIGNATURE) :]
    return False
