"""A member of a directory or an archive, with the attributes that an archive preserves."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from io import BytesIO
from typing import NamedTuple

from lifecodec.containers.documents import Opener
from lifecodec.errors import Error


class Member(NamedTuple):
    path: str
    """Relative, with `/` as the separator."""
    mode: int
    """The file type and permissions, as in `st_mode`."""
    mtime_ns: int
    size: int
    opener: Opener
    """The content of a symbolic link is its target. A directory or a special file has none."""


def iter_directory_members(
    root: str,
    is_admitted: Callable[[str, os.stat_result], bool],
    on_error: Callable[[Exception], None],
) -> Iterator[Member]:
    """Yield everything below `root`, without following links."""
    stack = [(root, "")]
    while stack:
        path, relative_path = stack.pop()
        try:
            if relative_path:
                if not is_admitted(path, status := os.lstat(path)):
                    continue
                yield (member := make_member(path, relative_path, status))
                if not stat.S_ISDIR(member.mode):
                    continue
            prefix = relative_path and f"{relative_path}/"
            names = sorted(os.listdir(path), reverse=True)
            stack += [(os.path.join(path, name), prefix + name) for name in names]
        except OSError as error:
            on_error(error)


def make_member(path: str, relative_path: str, status: os.stat_result) -> Member:
    mode, mtime_ns = status.st_mode, status.st_mtime_ns
    if stat.S_ISLNK(mode) or (stat.S_ISDIR(mode) and os.path.isjunction(path)):
        target = os.fsencode(os.readlink(path))
        return Member(relative_path, stat.S_IFLNK, mtime_ns, len(target), partial(BytesIO, target))
    if stat.S_ISREG(mode):
        return Member(relative_path, mode, mtime_ns, status.st_size, partial(open, path, "rb"))
    return Member(relative_path, mode, mtime_ns, 0, BytesIO)


def get_traversal_key(member: Member) -> str:
    """Sort members as a directory is traversed: depth first, and by name."""
    return member.path.replace("/", "\0")


class MemberFilter:
    """Selects the paths that match a glob, or that are in a directory that does."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._globs = [globs] if isinstance(globs, str) else list(globs)
        self._matched_globs: set[str] = set()

    def is_selected(self, path: str) -> bool:
        matching_globs = [glob for glob in self._globs if _matches_glob(path, glob)]
        self._matched_globs.update(matching_globs)
        return bool(matching_globs) or not self._globs

    def get_errors(self) -> Sequence[Error]:
        """Return an error for each glob that has matched nothing."""
        unmatched_globs = [glob for glob in self._globs if glob not in self._matched_globs]
        return [Error(f"no member matches {glob!r}") for glob in unmatched_globs]


def _matches_glob(path: str, glob: str) -> bool:
    """A literal path also matches, since `[` is common in file names."""
    glob = glob.replace(os.sep, "/").removeprefix("./").rstrip("/") + "/"
    path += "/"
    if path.startswith(glob) or fnmatchcase(path, glob + "*"):
        return True
    return "**/" in glob and fnmatchcase(path, glob.replace("**/", "") + "*")
