"""Frames: numbered and checksummed payloads, each after a marker that no payload contains."""

import os
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple
from zlib import crc32

from lifecodec.containers.signatures import PACK_ARCHIVE_SIGNATURE
from lifecodec.errors import ParseError, TruncatedError
from lifecodec.limits import CHUNK_SIZE

_MARKER = PACK_ARCHIVE_SIGNATURE + b"\3"
_ESCAPED_SIGNATURE = PACK_ARCHIVE_SIGNATURE + b"\0"
# The marker, the frame's number, and the payload's size and checksum. Their checksum follows.
_FIELDS = struct.Struct(f"<{len(_MARKER)}sIII")
HEADER_SIZE = _FIELDS.size + 4


class Frame(NamedTuple):
    number: int
    payload_offset: int
    payload_size: int
    checksum: int


def serialize_frame(number: int, payload: bytes) -> bytes:
    payload = payload.replace(PACK_ARCHIVE_SIGNATURE, _ESCAPED_SIGNATURE)
    fields = _FIELDS.pack(_MARKER, number, len(payload), crc32(payload))
    return fields + crc32(fields).to_bytes(4, "little") + payload


def iter_frames(file: IO[bytes]) -> Iterator[Frame]:
    """Yield each frame whose header is intact. Payloads are read only to search after damage."""
    file_size = file.seek(0, os.SEEK_END)
    offset = search_offset = 0
    while True:
        if frame := _read_header(file, offset):
            yield frame
            offset, search_offset = frame.payload_offset + frame.payload_size, offset + 1
            if offset == file_size:
                return
        elif (offset := _find_marker(file, search_offset)) < 0:
            return
        else:
            search_offset = offset + 1


def read_payload(file: IO[bytes], frame: Frame) -> bytes:
    if frame.payload_offset + frame.payload_size > file.seek(0, os.SEEK_END):
        raise TruncatedError("the archive is truncated")
    file.seek(frame.payload_offset)
    if crc32(payload := file.read(frame.payload_size)) != frame.checksum:
        raise ParseError("checksum mismatch: the archive is corrupt")
    return payload.replace(_ESCAPED_SIGNATURE, PACK_ARCHIVE_SIGNATURE)


def _read_header(file: IO[bytes], offset: int) -> Frame | None:
    file.seek(offset)
    fields, checksum = file.read(_FIELDS.size), file.read(4)
    if (
        not fields.startswith(PACK_ARCHIVE_SIGNATURE)
        or crc32(fields).to_bytes(4, "little") != checksum
    ):
        return None
    marker, number, payload_size, payload_checksum = _FIELDS.unpack(fields)
    if marker != _MARKER:
        raise ParseError(f"archive version {marker[-1]} requires a newer lifecodec")
    return Frame(number, offset + HEADER_SIZE, payload_size, payload_checksum)


def _find_marker(file: IO[bytes], offset: int) -> int:
    """Return the offset of the first marker at or after `offset`, or -1."""
    while True:
        file.seek(offset)
        chunk = file.read(CHUNK_SIZE + len(_MARKER))
        if (index := chunk.find(_MARKER)) >= 0:
            return offset + index
        if len(chunk) <= CHUNK_SIZE:
            return -1
        offset += CHUNK_SIZE
