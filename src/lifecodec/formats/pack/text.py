"""A `pack-text` line: the version, the codeword of one pattern, a checksum and a trailer."""

__lazy_modules__ = ["lifecodec.formats.pack.mode_selection"]

from binascii import a2b_base64, b2a_base64

from lifecodec.formats.pack.checksums import TEXT_CHECKSUMS, select_checksum
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder, make_corruption_error
from lifecodec.formats.pack.mode_selection import select_mode
from lifecodec.formats.pack.model import acquire_model, release_model
from lifecodec.formats.trailer import format_trailer
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern

_TO_URL_SAFE = bytes.maketrans(b"+/", b"-_")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def _compute_checksum(version: int, codeword: bytes, digit_count: int) -> bytes:
    """`codeword` holds `digit_count` digits of 6 bits, padded with zeros."""
    size, modulus = select_checksum(TEXT_CHECKSUMS, digit_count, includes_checksum=False)
    value = int.from_bytes(bytes([version]) + codeword) >> 8 * len(codeword) - 6 * digit_count
    return _encode_base64(((value << 6 * size) % modulus).to_bytes(6), 8)[-size:]


def _encode_base64(data: bytes, digit_count: int) -> bytes:
    return b2a_base64(data)[:digit_count].translate(_TO_URL_SAFE)


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    model, coder = acquire_model(), ArithmeticCoder()
    # The checksum covers the fields that define pattern equality. The trailer holds the others.
    payload = Pattern(pattern._shape, pattern.position, pattern.rule)
    plan = select_mode(model, payload)
    model.encode_pattern(coder, payload, plan, plan.version)
    release_model(model)
    codeword, bit_count = coder.flush_codeword(6)
    line = b"lp%d" % plan.version + _encode_base64(codeword, bit_count // 6)
    line += _compute_checksum(plan.version, codeword, bit_count // 6)
    line += format_trailer(pattern.replace(position=(0, 0)), ("rule",))
    limits.check_output(len(line))
    return line


def verify_string(version: int, text: bytes) -> tuple[bytes, int] | None:
    """Return the codeword in unprefixed `text` and its digit count, or None on a bad checksum."""
    checksum_size, _ = select_checksum(TEXT_CHECKSUMS, len(text), includes_checksum=True)
    digit_count = max(0, len(text) - checksum_size)
    digits = text[:digit_count].translate(_FROM_URL_SAFE)
    codeword = a2b_base64(digits + b"A" * (-digit_count % 4))[: (6 * digit_count + 7) // 8]
    is_valid = _compute_checksum(version, codeword, digit_count) == text[digit_count:]
    return (codeword, digit_count) if is_valid else None


def decode_string(version: int, codeword: bytes, digit_count: int, limits: Limits) -> Pattern:
    """Decode the `codeword` and `digit_count` that `verify_string` returned."""
    model, coder = acquire_model(), ArithmeticCoder(codeword)
    pattern = model.decode_pattern(coder, limits, version)
    if coder.flush_codeword(6) != (codeword, 6 * digit_count):
        raise make_corruption_error()
    release_model(model)
    return pattern
