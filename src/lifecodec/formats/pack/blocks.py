"""The block framing of a `.lpk` file. Blocks that precede a corrupt one stay readable."""

from collections.abc import Iterator
from typing import NamedTuple

from lifecodec.errors import ParseError, TruncatedError, UnknownFormatError
from lifecodec.formats.pack.checksums import (
    BINARY_CHECKSUMS,
    CHECKSUM_MISMATCH,
    UNSUPPORTED_VERSION,
    select_checksum,
)
from lifecodec.formats.pack.entropy.coder import make_corruption_error


class BlockType(NamedTuple):
    version: int
    is_last: bool
    resets_model: bool = False
    """The model restarts from its prior, as it must after a pattern fails during encoding."""


BLOCK_TYPES = {
    0x81: BlockType(1, True),
    0x82: BlockType(1, False),
    0x83: BlockType(2, True),
    0x84: BlockType(2, False),
    0x85: BlockType(2, True, resets_model=True),
    0x86: BlockType(2, False, resets_model=True),
    0x8B: BlockType(3, True),
    0x8C: BlockType(3, False),
    0x8D: BlockType(3, True, resets_model=True),
    0x8E: BlockType(3, False, resets_model=True),
}
_TAGS = {block_type: tag for tag, block_type in BLOCK_TYPES.items()}


def _compute_checksum(block_type: BlockType, previous_checksum: bytes, codeword: bytes) -> bytes:
    """Checksums are chained, so a missing or reordered block is detected."""
    size, modulus = select_checksum(BINARY_CHECKSUMS, len(codeword), includes_checksum=False)
    prefix = bytes([1 if block_type.version == 1 else _TAGS[block_type]]) + previous_checksum
    return (int.from_bytes(prefix + codeword + bytes(size)) % modulus).to_bytes(size)


def serialize_block(
    block_type: BlockType, previous_checksum: bytes, codeword: bytes
) -> tuple[bytes, bytes]:
    """Return the bytes of the block, and its checksum."""
    checksum = _compute_checksum(block_type, previous_checksum, codeword)
    size = len(codeword) + len(checksum)
    length_field = b"" if block_type.is_last else size.to_bytes(5)
    if length_field and block_type.version > 1:
        length_field = size.to_bytes(2) if size < 0xFFFF else b"\xff\xff" + length_field
    return bytes([_TAGS[block_type]]) + length_field + codeword + checksum, checksum


def read_blocks(chunks: Iterator[bytes]) -> Iterator[tuple[BlockType, bytes]]:
    """Yield the type and codeword of each block, after verifying its checksum."""
    buffer, checksum, version = bytearray(), b"", 1

    def fill_buffer(size: float) -> None:
        while len(buffer) < size and (chunk := next(chunks, None)) is not None:
            buffer.extend(chunk)

    def require_bytes(size: int) -> None:
        fill_buffer(size)
        if len(buffer) < size:
            details = f"expected a block of at least {size:,} bytes, got {len(buffer):,}"
            raise TruncatedError(f"the pack data is corrupt or truncated: {details}")

    while True:
        require_bytes(4)
        block_type = BLOCK_TYPES.get(buffer[0])
        if block_type is None and not checksum:
            message = UNSUPPORTED_VERSION if 0x80 <= buffer[0] < 0x90 else "not a pack file"
            raise ParseError(message)
        if block_type is None or block_type.version < version:
            raise make_corruption_error()
        version = block_type.version
        if block_type.is_last:
            fill_buffer(float("inf"))
            start, end = 1, len(buffer)
        else:
            fill_buffer(8)
            has_escape = buffer[1:3] == b"\xff\xff"
            length_start, start = (1, 6) if version == 1 else (3, 8) if has_escape else (1, 3)
            require_bytes(end := start + int.from_bytes(buffer[length_start:start]))
        checksum_size, _ = select_checksum(BINARY_CHECKSUMS, end - start, includes_checksum=True)
        codeword = bytes(buffer[start : max(start, end - checksum_size)])
        # Until one checksum has matched, the input may not be a pack file at all.
        error_class = ParseError if checksum else UnknownFormatError
        checksum = _compute_checksum(block_type, checksum, codeword)
        if checksum != buffer[start + len(codeword) : end]:
            raise error_class(CHECKSUM_MISMATCH)
        del buffer[:end]
        yield block_type, codeword
        if block_type.is_last:
            return
