"""Resolve an INPUT argument: a path, a glob, standard input, or pattern text."""

__lazy_modules__ = ["glob"]

import os
import re
import sys
from collections.abc import Iterable, Iterator
from errno import ENOENT
from glob import glob
from io import StringIO
from typing import BinaryIO, TextIO

from lifecodec.containers.documents import Document
from lifecodec.containers.traversal import File, make_failing_document
from lifecodec.errors import Error, UnknownFormatError
from lifecodec.limits import Limits
from lifecodec.reader.documents import iter_documents, read_bytes


def resolve_input(source: File, format: str | None, limits: Limits) -> Iterable[Document]:
    if source == "-":
        return iter_documents(get_binary_stdin(), limits)
    if not isinstance(source, str) or os.path.lexists(source):
        return iter_documents(source, limits)
    if _is_glob(source):
        return _resolve_glob(source, limits)
    return _resolve_pattern_text(source, format, limits)


def get_binary_stdin() -> BinaryIO:
    if sys.stdin is None:
        raise Error("standard input is closed")
    return sys.stdin.buffer


def expand_glob(argument: str) -> list[str]:
    """Windows shells do not expand globs."""
    if os.path.lexists(argument) or not _is_glob(argument):
        return []
    return sorted(glob(argument.replace("[", "[[]"), recursive=True))


def _is_glob(argument: str) -> bool:
    return bool(set("*?") & set(argument)) and "\n" not in argument and "://" not in argument


def _resolve_glob(argument: str, limits: Limits) -> Iterator[Document]:
    if paths := expand_glob(argument):
        for path in paths:
            yield from iter_documents(path, limits)
    elif re.fullmatch(r"\d[-+0-~]*\.(?: [(!].*)?", argument):  # `?` is a run length in SOF.
        yield from _resolve_pattern_text(argument, "sof", limits)
    else:
        yield make_failing_document(argument, Error("no file matches"))


def _resolve_pattern_text(text: str, format: str | None, limits: Limits) -> Iterable[Document]:
    """Text in no known format is reported as a missing file."""
    try:
        return iter_documents(open_pattern_text(text, format, limits), limits)
    except UnknownFormatError:
        return [make_failing_document(text, FileNotFoundError(ENOENT, os.strerror(ENOENT), text))]
    except Error as error:
        return [make_failing_document(text, error)]


def open_pattern_text(text: str, format: str | None, limits: Limits) -> TextIO:
    """Return `text` as an in-memory file. Raise `Error` unless it starts with a valid pattern."""
    data = os.fsencode(text)
    try:
        if re.fullmatch(r"[^\n!]*\.[A-Za-z]\w*|[\w-]*[/\\]", text):
            raise UnknownFormatError("it has the syntax of a path")
        next(read_bytes(data, format, limits, require_valid_start=True), None)
    except Error as error:
        label = text if len(text) < 200 and "\n" not in text else "<argument>"
        message = f"no such file, and not valid pattern text ({error})"
        raise type(error)(message).attach_location(label) from None
    file = StringIO(text, newline="")
    file.name = "<argument>"
    return file
