"""Read the members of a pack archive. Damage affects only the blocks that it touches."""

__lazy_modules__ = ["lifecodec.containers.worker_pool"]

import os
from bisect import bisect
from collections import OrderedDict, defaultdict
from collections.abc import Generator, Iterator
from functools import partial
from io import BufferedReader, RawIOBase
from itertools import islice
from operator import attrgetter
from typing import IO, Any, NamedTuple

from lifecodec.containers.members import Member, get_traversal_key
from lifecodec.containers.worker_pool import map_jobs
from lifecodec.errors import Error, ParseError, TruncatedError
from lifecodec.formats.archive.block_decoder import decode_block
from lifecodec.formats.archive.frames import HEADER_SIZE, Frame, iter_frames, read_payload
from lifecodec.formats.archive.index import parse_index
from lifecodec.formats.archive.pieces import Piece, PieceHeader
from lifecodec.limits import Limits

_INDEX_NUMBER = 0
# A traversal alternates between a block of patterns and a block of other files.
_CACHED_BLOCK_COUNT = 3
# Less content is decoded before worker processes have started.
_MIN_PARALLEL_SIZE = 2**18


class _DecodedBlock(NamedTuple):
    pieces: list[Piece]
    error: Error | None
    """Why the remaining pieces are missing."""


class _Location(NamedTuple):
    block_number: int
    piece_index: int
    header: PieceHeader


class PackArchive:
    """`file` must be seekable. Opening a member of a damaged block raises `Error`."""

    def __init__(self, file: IO[bytes], limits: Limits | None = None) -> None:
        """`limits` applies to the size of each member."""
        self.errors: list[Error] = []
        """The damage that no member reports."""
        self._file, self._limits = file, limits
        self._frames = self._find_frames()
        self._cache: OrderedDict[int, _DecodedBlock] = OrderedDict()
        self._prefetched_blocks: Iterator[tuple[int, _DecodedBlock]] = iter(())
        self._prefetched_numbers: set[int] = set()
        self._locations: dict[Member, list[_Location]] = {}
        for locations in self._group_pieces(self._read_index()):
            header, size = locations[0].header, sum(location.header.size for location in locations)
            opener = partial(self._open_member, locations)
            self._locations[Member(header.path, header.mode, header.mtime_ns, size, opener)] = (
                locations
            )
        self.members = list(self._locations)
        """In the order of their blocks."""

    def iter_prefetched(self, members: list[Member], worker_count: int) -> Generator[Member]:
        """Yield `members`, which must be read in order, and decode only what they need."""
        piece_counts, sizes = {}, defaultdict[int, int](int)
        for member in members:
            for number, piece_index, header in self._locations[member]:
                piece_counts[number] = piece_index + 1
                sizes[number] += header.size
        jobs = (((self._read_block(n), piece_counts[n]), sizes[n]) for n in piece_counts)
        worker_count = worker_count if sum(sizes.values()) >= _MIN_PARALLEL_SIZE else 1
        blocks = map_jobs(_decode_pieces, jobs, worker_count)
        self._prefetched_blocks = zip(piece_counts, blocks, strict=False)
        self._prefetched_numbers = set(piece_counts)
        try:
            yield from members
        finally:
            blocks.close()

    def _find_frames(self) -> dict[int, Frame]:
        frames: dict[int, Frame] = {}
        for frame in iter_frames(self._file):
            if frames and frame.number <= next(reversed(frames)):
                break  # another archive follows
            frames[frame.number] = frame
        return frames

    def _read_index(self) -> dict[int, list[PieceHeader]]:
        try:
            blocks = dict(enumerate(parse_index(self._read_frame(_INDEX_NUMBER)), 1))
        except Error as error:
            message = "its index cannot be read, so lost files cannot be named"
            self.errors.append(type(error)(f"{error.cause}; {message}"))
            numbers = [number for number in self._frames if number != _INDEX_NUMBER]
            return {n: [piece.header for piece in self._get_block(n).pieces] for n in numbers}
        frames = [self._frames.get(number) for number in range(len(blocks) + 1)]
        expected_size = sum(HEADER_SIZE + frame.payload_size for frame in frames if frame)
        extra_size = self._file.seek(0, os.SEEK_END) - expected_size
        if all(frames) and extra_size > 0:
            self.errors.append(ParseError(f"{extra_size:,} bytes are not part of the archive"))
        return blocks

    def _group_pieces(self, blocks: dict[int, list[PieceHeader]]) -> Iterator[list[_Location]]:
        """Yield the pieces of each member. Without the index, some may be missing."""
        locations: list[_Location] = []
        for number, headers in blocks.items():
            for piece_index, header in enumerate(headers):
                previous = locations[-1].header if locations else None
                if previous and (
                    previous.is_last or not header.offset or header.path != previous.path
                ):
                    yield locations
                    locations = []
                locations.append(_Location(number, piece_index, header))
        if locations:
            yield locations

    def _read_frame(self, number: int) -> bytes:
        if frame := self._frames.get(number):
            return read_payload(self._file, frame)
        if number > next(reversed(self._frames), -1):
            raise TruncatedError("the archive is corrupt or truncated")
        raise ParseError("the archive is corrupt")

    def _read_block(self, number: int) -> bytes | Error:
        try:
            return self._read_frame(number)
        except Error as error:
            return error

    def _get_block(self, number: int) -> _DecodedBlock:
        while number in self._prefetched_numbers:
            prefetched_number, block = next(self._prefetched_blocks, (number, None))
            self._prefetched_numbers.remove(prefetched_number)
            self._cache.clear()
            if block:
                self._cache[prefetched_number] = block
        if number not in self._cache:
            if len(self._cache) == _CACHED_BLOCK_COUNT:
                self._cache.popitem(last=False)
            self._cache[number] = _decode_pieces((self._read_block(number), None))
        self._cache.move_to_end(number)
        return self._cache[number]

    def _open_member(self, locations: list[_Location]) -> IO[bytes]:
        offset = 0
        for _, _, header in locations:
            offset = offset + header.size if header.offset == offset else -1
        if offset < 0 or not locations[-1].header.is_last:
            raise ParseError("the archive is corrupt or truncated: a part of the file is missing")
        if self._limits:
            self._limits.check_unpacked(offset)
        return BufferedReader(_MemberStream(self, locations, offset))

    def read_piece(self, location: _Location) -> bytes:
        pieces, error = self._get_block(location.block_number)
        if location.piece_index < len(pieces):
            header, content = pieces[location.piece_index]
            if header == location.header:
                return content
        raise type(error)(error.cause) if error else ParseError("a block differs from the index")


class _MemberStream(RawIOBase):
    def __init__(self, archive: PackArchive, locations: list[_Location], size: int) -> None:
        self._archive, self._locations, self._size, self._offset = archive, locations, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = max(0, offset + (0, self._offset, self._size)[whence])
        return self._offset

    def readinto(self, buffer: Any) -> int:
        index = bisect(self._locations, self._offset, key=attrgetter("header.offset")) - 1
        start = self._offset - self._locations[index].header.offset
        chunk = self._archive.read_piece(self._locations[index])[start : start + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._offset += len(chunk)
        return len(chunk)


def _decode_pieces(job: tuple[bytes | Error, int | None]) -> _DecodedBlock:
    """`job` is a block, or the error of reading it, and the number of pieces to decode."""
    block, piece_count = job
    pieces: list[Piece] = []
    if isinstance(block, Error):
        return _DecodedBlock(pieces, block)
    try:
        pieces.extend(islice(decode_block(block), piece_count))
    except Error as error:
        return _DecodedBlock(pieces, error.with_traceback(None))
    return _DecodedBlock(pieces, None)


def iter_pack_members(file: IO[bytes], limits: Limits) -> Iterator[Member]:
    """Yield the members in the order of a directory's traversal, then raise for any damage."""
    archive = PackArchive(file, limits)
    yield from sorted(archive.members, key=get_traversal_key)
    if archive.errors:
        raise archive.errors[0]
