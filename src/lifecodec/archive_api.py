"""The public functions that create and extract byte-exact archives."""

__lazy_modules__ = [
    "lifecodec.containers.members",
    "lifecodec.writer.archive_extraction",
    "lifecodec.writer.archive_writer",
]

import os
from collections.abc import Callable, Iterable
from contextlib import closing

from lifecodec.containers.members import MemberFilter
from lifecodec.errors import Error
from lifecodec.limits import DEFAULT_LIMITS, Limits, check_limits
from lifecodec.reader.options import ReadOptions
from lifecodec.writer.archive_extraction import ArchiveExtractor
from lifecodec.writer.archive_sources import ArchiveSource, make_seekable
from lifecodec.writer.archive_writer import ArchiveWriter
from lifecodec.writer.output_format import resolve_output_format
from lifecodec.writer.policy import WritePolicy, raise_error


def create_archive(
    target: ArchiveSource,
    *sources: ArchiveSource,
    members: str | Iterable[str] = (),
    workers: int = 1,
    limits: Limits = DEFAULT_LIMITS,
    on_warning: Callable[[str], None] | None = None,
    on_error: Callable[[Exception], None] | None = None,
) -> None:
    """Store directories, zip, tar or pack archives, and files, byte for byte in `target`.

    `members` are globs that select paths, and `workers` is the number of processes. With
    `on_error(error)`, the files that can be read are stored, unless `target` exists.
    """
    check_limits(limits)
    if not sources:
        raise TypeError("create_archive() requires at least one source after target")
    with WritePolicy(ReadOptions(limits=limits), replace=True) as policy:
        policy.add_output(target)
        format = resolve_output_format(target, "pack")
        writer = ArchiveWriter(policy, workers, on_error or raise_error, on_warning or _ignore)
        with closing(writer):
            seekable_sources = [make_seekable(source) for source in sources]
            writer.add_sources(seekable_sources, MemberFilter(members), limits)
            if isinstance(target, str | os.PathLike):
                policy.write_file(os.fspath(target), writer.iter_chunks(), format)
            else:
                target.writelines(writer.iter_chunks())


def extract_archive(
    source: ArchiveSource,
    directory: str | os.PathLike[str],
    *,
    members: str | Iterable[str] = (),
    replace: bool = False,
    workers: int = 1,
    limits: Limits = DEFAULT_LIMITS,
    on_warning: Callable[[str], None] | None = None,
    on_error: Callable[[Exception], None] | None = None,
) -> None:
    """Restore the files of a pack archive. An existing file is an error unless `replace` is set.

    Every intact file is written before the first error is raised, or each is passed to `on_error`.
    """
    check_limits(limits)
    if not os.fspath(directory):
        raise Error("directory must not be empty")
    errors: list[Exception] = []
    with WritePolicy(ReadOptions(limits=limits), replace) as policy:
        handlers = on_error or errors.append, on_warning or _ignore
        extractor = ArchiveExtractor(os.fspath(directory), policy, workers, *handlers)
        extractor.extract([make_seekable(source)], MemberFilter(members), limits)
    if errors:
        raise errors[0]


def _ignore(message: str) -> None:
    pass
