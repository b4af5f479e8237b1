"""The components of a path, and the extensions of a file name."""

import os
import re

_COMPRESSION_SUFFIXES = (".gz", ".xz", ".bz2", ".zst")


def split_relative_path(path: str) -> list[str]:
    """Return the components of `path`, without those that could leave an output directory."""
    return [name for name in path.split("/") if name not in ("", ".", "..")]


def strip_path_root(path: str) -> str:
    """Remove the drive and the leading separators of any platform, which an archive may store."""
    return re.sub(r"^(?:[A-Za-z]:(?=[/\\])|[/\\])+", "", path)


def split_file_name(file_name: str) -> tuple[str, str, str]:
    """Split `a/b.rle.gz` into `a/b`, `.rle` and `.gz`. Suffixes are lowercase, and may be empty."""
    stem, suffix = os.path.splitext(file_name)
    if suffix.lower() not in _COMPRESSION_SUFFIXES:
        return stem, suffix.lower(), ""
    stem, extension = os.path.splitext(stem)
    return stem, extension.lower(), suffix.lower()
