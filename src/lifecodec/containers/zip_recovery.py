"""Verify a zip's central directory, and find the members without it if it is damaged."""

import os
import struct
from collections.abc import Iterator
from io import BytesIO
from typing import IO
from zipfile import BadZipFile, ZipExtFile, ZipInfo

from lifecodec.limits import CHUNK_SIZE

# The signature, flags, method, CRC, both sizes, and the lengths of the name and the extra field.
_LOCAL_HEADER = struct.Struct("<4s2x2H4x3I2H")
_DESCRIPTOR = struct.Struct("<4s3I")  # The signature, CRC and both sizes.
_DESCRIPTOR_SIGNATURE = b"PK\7\x08"
_ENCRYPTED_FLAG, _DESCRIPTOR_FLAG, UTF8_FLAG = 1, 8, 0x800
# The end records, with the longest archive comment.
_MAX_TAIL_SIZE = 2**16 + 128


def verify_directory(file: IO[bytes], members: list[ZipInfo]) -> None:
    """Raise `BadZipFile` at the inconsistencies that `zipfile` ignores, which hide members."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MAX_TAIL_SIZE))
    tail = file.read()
    end = tail.rfind(b"PK\5\6", 0, len(tail) - 18)
    expected_count = int.from_bytes(tail[end + 10 : end + 12], "little")
    if end >= 76 and tail.startswith(b"PK\6\6", end - 76):  # ZIP64
        expected_count = int.from_bytes(tail[end - 44 : end - 36], "little")
    # Without ZIP64, some archivers let the 16-bit count wrap or saturate.
    if expected_count not in (len(members), len(members) & 0xFFFF, min(len(members), 0xFFFF)):
        raise BadZipFile(
            f"the central directory has {len(members):,} entries, "
            f"but its entry count is {expected_count:,}"
        )
    for member in members:
        if member.filename.endswith(("/", "\\")) and member.file_size:
            raise BadZipFile(
                f"the central directory lists the file {member.filename!r} as a directory"
            )


def scan_local_headers(file: IO[bytes]) -> Iterator[tuple[ZipInfo, int]]:
    """Yield each member and the offset of its data, up to the first damaged header."""
    offset = 0
    while True:
        file.seek(offset)
        header = file.read(_LOCAL_HEADER.size)
        if len(header) < _LOCAL_HEADER.size or not header.startswith(b"PK\3\4"):
            return
        _, flags, method, *checks, name_length, extra_length = _LOCAL_HEADER.unpack(header)
        name = file.read(name_length).decode("utf-8" if flags & UTF8_FLAG else "cp437", "replace")
        data_offset = offset + _LOCAL_HEADER.size + name_length + extra_length
        if flags & _DESCRIPTOR_FLAG and not (checks := _find_descriptor(file, data_offset)):
            return
        member = ZipInfo(name)
        member.flag_bits, member.compress_type = flags, method
        member.CRC, member.compress_size, member.file_size = checks
        yield member, data_offset
        offset = data_offset + member.compress_size
        offset += _DESCRIPTOR.size if flags & _DESCRIPTOR_FLAG else 0


def open_scanned_member(file: IO[bytes], member: ZipInfo, data_offset: int) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise BadZipFile("the member is encrypted")
    file.seek(data_offset)
    return ZipExtFile(BytesIO(file.read(member.compress_size)), "r", member)  # type: ignore[return-value]


def _find_descriptor(file: IO[bytes], data_offset: int) -> list[int]:
    """Return the CRC and both sizes, which a streaming archiver writes after the data."""
    offset = data_offset
    while True:
        file.seek(offset)
        chunk = file.read(CHUNK_SIZE)
        last_index, index = len(chunk) - _DESCRIPTOR.size, -1
        while 0 <= (index := chunk.find(_DESCRIPTOR_SIGNATURE, index + 1)) <= last_index:
            _, *checks = _DESCRIPTOR.unpack_from(chunk, index)
            if checks[1] == offset + index - data_offset:
                return checks
        if len(chunk) < CHUNK_SIZE:
            return []
        offset += last_index + 1
