"""Read the members of a zip or tar archive, which may itself be compressed."""

__lazy_modules__ = [
    "lifecodec.containers.zip_recovery",
    "tarfile",
    "tempfile",
    "weakref",
    "zipfile",
]

import os
import stat
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase, BytesIO
from tarfile import TarFile, TarInfo
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast
from weakref import finalize
from zipfile import BadZipFile, ZipFile, ZipInfo

from lifecodec.containers.compression import ErrorTranslator, decompress_chunks
from lifecodec.containers.documents import Opener
from lifecodec.containers.members import Member
from lifecodec.containers.signatures import COMPRESSION_SIGNATURES, ZIP_SIGNATURES
from lifecodec.containers.zip_recovery import (
    UTF8_FLAG,
    open_scanned_member,
    scan_local_headers,
    verify_directory,
)
from lifecodec.limits import CHUNK_SIZE, Limits

# A larger decompressed archive is stored in a temporary file, and a larger member is read twice.
_MAX_IN_MEMORY_SIZE = 2**25
_ERROR_TRANSLATOR = ErrorTranslator("archive")
_TIMESTAMP_FIELD_ID = 0x5455


def decompress_file(file: IO[bytes], limits: Limits) -> IO[bytes]:
    """Return a seekable copy of `file` if it is compressed, else `file`."""
    header = file.read(512)
    file.seek(0)
    if header.startswith(COMPRESSION_SIGNATURES):
        return spool_chunks(decompress_chunks(file, header), limits)
    return file


def iter_members(file: IO[bytes], limits: Limits) -> Iterator[Member]:
    """`file` must be uncompressed and seekable, and must stay open while any member is in use."""
    is_zip = file.read(4).startswith(ZIP_SIGNATURES)
    file.seek(0)
    with _ERROR_TRANSLATOR:
        yield from (_iter_zip_members if is_zip else _iter_tar_members)(file, limits)


def spool_chunks(chunks: Iterator[bytes], limits: Limits) -> IO[bytes]:
    """Copy `chunks` into a seekable file."""
    file = SpooledTemporaryFile(_MAX_IN_MEMORY_SIZE)  # noqa: SIM115
    for chunk in chunks:
        limits.check_unpacked(file.tell() + len(chunk))
        file.write(chunk)
    file.seek(0)
    finalize(file, file._file.close)
    return file


def _iter_zip_members(file: IO[bytes], limits: Limits) -> Iterator[Member]:
    """If the central directory is damaged, raise after the members that can be found."""
    openers: list[tuple[ZipInfo, Callable[[], IO[bytes]]]] = []
    directory_error = None
    try:
        archive = ZipFile(file)
        openers = [(member, partial(archive.open, member)) for member in archive.infolist()]
        verify_directory(file, archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError) as error:
        directory_error = BadZipFile(error)
        scanned_openers = [
            (member, partial(open_scanned_member, file, member, offset))
            for member, offset in scan_local_headers(file)
        ]
        if len(scanned_openers) >= len(openers):
            openers = list(scanned_openers)
    for member, opener in openers:
        name = member.filename
        if not name.isascii() and not member.flag_bits & UTF8_FLAG:
            with suppress(UnicodeError):  # macOS and Linux write UTF-8 without setting the flag
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/")  # old Windows tools write backslashes
        mode, size = member.external_attr >> 16, member.file_size
        file_type = stat.S_IFLNK if stat.S_ISLNK(mode) else stat.S_IFREG
        if name.endswith("/"):
            file_type, size = stat.S_IFDIR, 0
        mode = file_type | (mode & 0o777 or (0o777 if name.endswith("/") else 0o666))
        member_opener = partial(_VerifiedMemberFile, opener, size, limits)
        yield Member(name, mode, _get_zip_mtime(member) * 10**9, size, member_opener)
    if directory_error:
        raise directory_error


def _get_zip_mtime(member: ZipInfo) -> int:
    """Prefer the extended timestamp, which is in UTC and exact to a second."""
    extra = member.extra
    while len(extra) >= 9:
        field_id, size, flags, mtime = struct.unpack_from("<HHBI", extra)
        if field_id == _TIMESTAMP_FIELD_ID and size >= 5 and flags & 1:
            return mtime
        extra = extra[4 + size :]
    return int(time.mktime((*member.date_time, 0, 0, -1)))


def _iter_tar_members(file: IO[bytes], limits: Limits) -> Iterator[Member]:
    archive = TarFile(fileobj=file, encoding="utf-8")
    link_targets: dict[str, TarInfo] = {}
    for member in archive:
        target = link_targets.get(member.linkname, member) if member.islnk() else member
        link_targets[member.name] = target
        opener: Opener = BytesIO
        # Any other type, such as a hard link with no target, is treated as a device.
        file_type, size = stat.S_IFDIR if target.isdir() else stat.S_IFCHR, 0
        if target.isfile():
            file_type, size = stat.S_IFREG, target.size
            opener = partial(MemberFile, partial(archive.extractfile, target), size, limits)
        elif target.issym():
            content = target.linkname.encode(errors="surrogateescape")
            file_type, size, opener = stat.S_IFLNK, len(content), partial(BytesIO, content)
        mode = file_type | member.mode & 0o777
        yield Member(member.name.removeprefix("./"), mode, _get_tar_mtime_ns(member), size, opener)
    # tarfile treats a corrupt or missing header as the end-of-archive marker, which is all zeros.
    file.seek(archive.offset)
    if not (trailer := file.read(2**20)) or trailer.strip(b"\0"):
        raise EOFError("no end-of-archive marker after the last member")


def _get_tar_mtime_ns(member: TarInfo) -> int:
    """A pax header has nanoseconds, which the float in `member.mtime` rounds."""
    seconds, _, fraction = member.pax_headers.get("mtime", "").partition(".")
    if seconds.isdecimal() and fraction.isdecimal():
        return int(seconds + fraction[:9].ljust(9, "0"))
    return int(member.mtime * 10**9)


class MemberFile(BufferedIOBase):
    """An open archive member, which raises library exceptions as `Error`."""

    def __init__(self, opener: Callable[[], IO[bytes] | None], size: int, limits: Limits) -> None:
        limits.check_unpacked(size)
        with _ERROR_TRANSLATOR:
            self._file = cast(BinaryIO, opener())

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        with _ERROR_TRANSLATOR:
            return self._file.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _ERROR_TRANSLATOR:
            return self._file.seek(offset, whence)


class _VerifiedMemberFile(MemberFile):
    """`zipfile` verifies the CRC at the end of a member, after its patterns have been used."""

    def __init__(self, opener: Callable[[], IO[bytes] | None], size: int, limits: Limits) -> None:
        super().__init__(opener, size, limits)
        self._size = size
        self._is_verified = size <= CHUNK_SIZE  # one read reaches the end

    def read(self, size: int | None = -1) -> bytes:
        # A shorter read only probes the type of the file.
        if not self._is_verified and (size or 0) >= CHUNK_SIZE:
            with _ERROR_TRANSLATOR:
                self._verify_checksum()
        return super().read(size)

    def _verify_checksum(self) -> None:
        offset = self._file.tell()
        self._file.seek(0)
        if self._size <= _MAX_IN_MEMORY_SIZE:
            self._file = BytesIO(self._file.read(self._size + 1))
        else:
            while self._file.read(CHUNK_SIZE):
                pass
        self._file.seek(offset)
        self._is_verified = True
