"""Valid and unique names for the files of an output directory."""

__lazy_modules__ = ["pathvalidate"]

import os
import re
from collections.abc import Iterator
from itertools import count

from pathvalidate import sanitize_filename


def iter_suffixes(extension: str, first_number: int) -> Iterator[tuple[str, int]]:
    """Yield `.rle`, `-2.rle`, `-3.rle`... from `first_number`, each with its number."""
    for number in count(first_number):
        yield f"-{number}{extension}" if number > 1 else extension, number


def make_native_name(name: str) -> str:
    """Replace only what this platform forbids. Keep non-UTF-8 bytes where it allows them."""
    if os.name != "nt":
        return re.sub("[\0\ud800-\udc7f\udd00-\udfff]", "_", name)
    name = sanitize_filename(name.encode(errors="replace").decode(), "_", platform="windows")
    return name.rstrip(". ") or "_"


def make_portable_name(name: str) -> str:
    """Return a name that is valid on every platform, even with a number and an extension added."""
    name = "".join(character if character.isprintable() else "_" for character in name)
    name = sanitize_filename(name, "_", platform="universal", max_len=200)
    return name.strip(". ") or "pattern"
