"""Checksums: remainders modulo a prime that grows with the length of the codeword."""

# Maximum codeword length, checksum length and modulus. Lengths are in bytes or characters.
type ChecksumTable = tuple[tuple[int, int, int], ...]
BINARY_CHECKSUMS = ((250, 2, 65521), (2**63, 4, 2**32 - 5))
TEXT_CHECKSUMS = ((8, 2, 4093), (250, 3, 262139), (2**63, 5, 2**30 - 35))

CHECKSUM_MISMATCH = "checksum mismatch: the pack data is corrupt or truncated"
UNSUPPORTED_VERSION = (
    "unsupported pack version (expected 1 to 3): the data is corrupt or requires a newer lifecodec"
)


def select_checksum(table: ChecksumTable, length: int, includes_checksum: bool) -> tuple[int, int]:
    """Return the checksum length and the modulus for `length` digits."""
    return next(row[1:] for row in table if length - includes_checksum * row[1] <= row[0])
