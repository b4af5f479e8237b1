"""Store members in a pack archive: divide them into blocks, and encode those in parallel."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from tempfile import SpooledTemporaryFile

from lifecodec.containers.file_names import split_file_name
from lifecodec.containers.members import Member, MemberFilter, get_traversal_key
from lifecodec.containers.worker_pool import map_jobs
from lifecodec.errors import Error
from lifecodec.formats.archive.block_encoder import encode_block, is_pattern_path
from lifecodec.formats.archive.frames import serialize_frame
from lifecodec.formats.archive.index import serialize_index
from lifecodec.formats.archive.pieces import (
    MAX_PATH_SIZE,
    MAX_PIECE_COUNT,
    Piece,
    PieceHeader,
    encode_path,
)
from lifecodec.limits import CHUNK_SIZE, Limits
from lifecodec.writer.archive_sources import (
    ArchiveSource,
    ErrorHandler,
    WarningHandler,
    open_members,
)
from lifecodec.writer.policy import WritePolicy

_PIECE_SIZE = 2**22
# Blocks of patterns are smaller in a small archive, so that the cores can share it.
_MIN_BLOCK_SIZE, _MAX_BLOCK_SIZE = 2**18, 2**20
_TARGET_BLOCK_COUNT = 5
_MAX_IN_MEMORY_SIZE = 2**22


class ArchiveWriter:
    """`on_error` gets each member that cannot be read, which is then omitted."""

    def __init__(
        self,
        policy: WritePolicy,
        worker_count: int,
        on_error: ErrorHandler,
        on_warning: WarningHandler,
    ) -> None:
        self.completed_bytes = 0
        self._policy, self._worker_count = policy, worker_count
        self._on_error, self._on_warning = on_error, on_warning
        self._members: list[Member] = []
        self._open_sources = ExitStack()

    def add_sources(
        self, sources: list[ArchiveSource], member_filter: MemberFilter, limits: Limits
    ) -> int:
        """List the members of `sources`, and return their total size. End with `close`."""
        for source in sources:
            arguments = (
                len(sources) > 1,
                self._policy,
                limits,
                self._report_failure,
                self._on_warning,
            )
            for member in self._open_sources.enter_context(open_members(source, *arguments)):
                if not member.path or not member_filter.is_selected(member.path):
                    continue
                if stat.S_IFMT(member.mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
                    self._members.append(member)
                else:
                    self._on_warning(f"skipped {member.path}: it is a device, a pipe or a socket")
        for error in member_filter.get_errors():
            self._report_failure(error)
        # Of two members with one path, tar extracts the later. Here the other one is renamed.
        sizes = {member.path: member.size for member in self._members}
        self._members.reverse()
        self._members.sort(key=lambda member: _get_storage_key(member, sizes[member.path]))
        return sum(member.size for member in self._members)

    def close(self) -> None:
        self._open_sources.close()

    def iter_chunks(self) -> Iterator[bytes]:
        """The index comes first, so that it can name the files that truncation removes."""
        index: list[list[PieceHeader]] = []

        def iter_jobs() -> Iterator[tuple[list[Piece], int]]:
            for pieces in self._iter_blocks():
                index.append([piece.header for piece in pieces])
                yield pieces, sum(header.size for header in index[-1])

        blocks = map_jobs(encode_block, iter_jobs(), self._worker_count)
        with SpooledTemporaryFile(_MAX_IN_MEMORY_SIZE) as frames, closing(blocks):
            for number, block in enumerate(blocks, 1):
                frames.write(serialize_frame(number, block))
                self.completed_bytes += sum(header.size for header in index[number - 1])
            self.close()  # Windows cannot replace an open file
            self._policy.is_result_empty = not index
            yield serialize_frame(0, serialize_index(index))
            frames.seek(0)
            yield from iter(partial(frames.read, CHUNK_SIZE), b"")

    def _report_failure(self, error: Exception) -> None:
        self._policy.failure_count += 1
        self._on_error(error)

    def _iter_blocks(self) -> Iterator[list[Piece]]:
        pattern_bytes = sum(member.size for member in self._members if _get_group(member) == 1)
        target_size = min(
            max(pattern_bytes // _TARGET_BLOCK_COUNT, _MIN_BLOCK_SIZE), _MAX_BLOCK_SIZE
        )
        block: list[Piece] = []
        block_size, previous_stem = 0, ""
        for member in self._members:
            # The files of one pattern, such as `a.cells` and `a.rle`, share a block.
            stem = split_file_name(member.path)[0]
            max_size = target_size if _get_group(member) == 1 else _PIECE_SIZE
            is_full = block_size >= max_size and stem != previous_stem
            previous_stem = stem
            for piece in self._iter_pieces(member):
                is_full |= block_size + piece.header.size > _PIECE_SIZE
                if block and (is_full or len(block) == MAX_PIECE_COUNT):
                    yield block
                    block, block_size = [], 0
                block.append(piece)
                block_size, is_full = block_size + piece.header.size, False
        if block:
            yield block

    def _iter_pieces(self, member: Member) -> Iterator[Piece]:
        """After an error there is no last piece, so the member is never extracted."""
        mode, offset = stat.S_IFMT(member.mode) | member.mode & 0o777, 0
        try:
            if len(encode_path(member.path)) > MAX_PATH_SIZE:
                raise Error(f"the path exceeds {MAX_PATH_SIZE:,} bytes")
            with member.opener() as file:
                while True:
                    size = min(member.size - offset, _PIECE_SIZE)
                    is_last = offset + size == member.size
                    if len(data := file.read(size + is_last)) != size:
                        raise Error("its size changed while it was read")
                    header = PieceHeader(member.path, mode, member.mtime_ns, offset, is_last, size)
                    yield Piece(header, data)
                    if is_last:
                        return
                    offset += size
        except (Error, OSError) as error:
            cause = error.cause if isinstance(error, Error) else error.strerror or error
            self._report_failure(Error(f"not stored: {cause}").attach_location(member.path))


def _get_storage_key(member: Member, size: int) -> tuple[int, str, int]:
    """Of the files with one stem, the smaller is often a part of the larger, so it comes first."""
    stem = get_traversal_key(member._replace(path=split_file_name(member.path)[0]))
    return _get_group(member), stem, size


def _get_group(member: Member) -> int:
    """Directories come first, then pattern files, then other files, then links."""
    if stat.S_ISREG(member.mode):
        return 1 if is_pattern_path(member.path) else 2
    return 0 if stat.S_ISDIR(member.mode) else 3
