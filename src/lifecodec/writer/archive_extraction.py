"""Extract a pack archive. Only complete files are written, and no symbolic link is followed."""

import errno
import os
import stat
from contextlib import closing
from functools import partial
from itertools import chain

from lifecodec.containers.atomic_write import create_directories, set_mtime
from lifecodec.containers.file_names import split_file_name, split_relative_path
from lifecodec.containers.members import Member, MemberFilter
from lifecodec.errors import Error
from lifecodec.limits import CHUNK_SIZE, Limits
from lifecodec.reader.pack_archive import PackArchive
from lifecodec.writer.archive_sources import (
    ArchiveSource,
    ErrorHandler,
    WarningHandler,
    detect_source_type,
    get_label,
    open_archive_file,
)
from lifecodec.writer.output_names import iter_suffixes, make_native_name
from lifecodec.writer.policy import WritePolicy, get_file_id

_MAX_LINK_SIZE = 2**15


class ArchiveExtractor:
    """A member is renamed, with a warning, if its name is invalid here or another member has it."""

    def __init__(
        self,
        directory: str,
        policy: WritePolicy,
        worker_count: int,
        on_error: ErrorHandler,
        on_warning: WarningHandler,
    ) -> None:
        self.completed_bytes = 0
        self._root, self._policy, self._worker_count = directory, policy, worker_count
        self._on_error, self._on_warning = on_error, on_warning
        self._verified_directories: set[str] = set()
        self._used_keys: set[object] = set()
        self._directory_mtimes: dict[str, int] = {}

    def extract(
        self, sources: list[ArchiveSource], member_filter: MemberFilter, limits: Limits
    ) -> None:
        if os.path.lexists(os.path.normpath(self._root)) and not os.path.isdir(self._root):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), self._root)
        for source in sources:
            try:
                is_pack = detect_source_type(source) == "pack"
                with open_archive_file(source, limits) as file:
                    if not is_pack:
                        raise Error("not a pack archive; read_entries() reads any other input")
                    self._extract_archive(PackArchive(file), get_label(source), member_filter)
            except Error as error:
                self._report_failure(error.attach_location(get_label(source)))
        for glob_error in member_filter.get_errors():
            self._on_error(glob_error)
        self._policy.commit_staged_files(self._on_error)
        for path, mtime_ns in self._directory_mtimes.items():
            set_mtime(path, mtime_ns)

    def _extract_archive(
        self, archive: PackArchive, label: str, member_filter: MemberFilter
    ) -> None:
        if not archive.members and not archive.errors:
            self._create_parents([])
        members = [member for member in archive.members if member_filter.is_selected(member.path)]
        with closing(archive.iter_prefetched(members, self._worker_count)) as prefetched_members:
            for member in prefetched_members:
                self._try_extract_member(member, f"{label}/{member.path}")
        if archive.errors:
            raise archive.errors[0]

    def _report_failure(self, error: Error) -> None:
        self._policy.failure_count += 1
        self._on_error(error)

    def _try_extract_member(self, member: Member, label: str) -> None:
        try:
            self._extract_member(member)
        except Error as error:
            if error.file:  # an output error
                self._on_error(error)
            else:
                self._report_failure(
                    type(error)(f"not extracted: {error.cause}").attach_location(label)
                )
        except OSError as error:
            self._on_error(error)
        self.completed_bytes += member.size

    def _extract_member(self, member: Member) -> None:
        names = [make_native_name(name) for name in split_relative_path(member.path) or ["_"]]
        if stat.S_ISDIR(member.mode):
            path = self._create_parents(names, member.mode & 0o777 | 0o700)
            self._directory_mtimes[path] = member.mtime_ns
            return
        if stat.S_ISLNK(member.mode) and member.size > _MAX_LINK_SIZE:
            raise Error(f"the link's target exceeds {_MAX_LINK_SIZE:,} bytes")
        with member.opener() as file:
            first_chunk = file.read(CHUNK_SIZE)  # a lost file creates no directory
            path = self._select_path(self._create_parents(names[:-1]), names[-1])
            chunks = chain([first_chunk], iter(partial(file.read, CHUNK_SIZE), b""))
            self._policy.stage_member(path, chunks, member.mode, member.mtime_ns)
        self._used_keys.add(_get_name_key(path))
        if path != os.path.join(self._root, *member.path.split("/")):
            self._on_warning(f"extracted {member.path} as {path}")

    def _select_path(self, directory: str, name: str) -> str:
        stem = split_file_name(name)[0]
        paths = (
            os.path.join(directory, stem + suffix)
            for suffix, _ in iter_suffixes(name[len(stem) :], 1)
        )
        return next(
            path
            for path in paths
            if not os.path.lexists(path) or _get_name_key(path) not in self._used_keys
        )

    def _create_parents(self, names: list[str], mode: int = 0o777) -> str:
        """Create the directory whose path has `names`. None of them may be a link."""
        if not self._verified_directories:
            create_directories(self._root)
            self._verified_directories.add(self._root)
        path = self._root
        for depth, name in enumerate(names, 1):
            if (path := os.path.join(path, name)) in self._verified_directories:
                continue
            if not os.path.lexists(path):
                os.mkdir(path, mode if depth == len(names) else 0o777)
            if os.path.islink(path) or os.path.isjunction(path):
                raise Error("not followed: it is a symbolic link").attach_location(path)
            if not os.path.isdir(path):
                raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), path)
            self._used_keys.add(_get_name_key(path))
            self._verified_directories.add(path)
        return path


def _get_name_key(path: str) -> object:
    """Equal for `a` and `A` on a case-insensitive file system, but not for hard links."""
    status = os.lstat(path)
    return get_file_id(path, status), status.st_nlink > 1 and path.casefold()
