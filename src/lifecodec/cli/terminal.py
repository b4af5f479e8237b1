"""Terminal output: results, diagnostics, and the progress bar that they must not overwrite."""

__lazy_modules__ = ["tqdm"]

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from typing import BinaryIO, TextIO

import click
from tqdm import tqdm

from lifecodec.errors import Error, make_memory_error

# Control characters, bidirectional formatting characters, and the surrogates of non-UTF-8 paths.
_UNSAFE_CHARACTERS = "[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_PROGRESS_DELAY_SECONDS = 0.5
_progress_bar_started = threading.Event()


def escape_controls(text: str, exclude: str = "") -> str:
    """Escape the characters that a terminal interprets, as in `\\x1b`, unless in `exclude`."""
    if text.isprintable():
        return text
    return re.sub(
        _UNSAFE_CHARACTERS,
        lambda match: match[0] if match[0] in exclude else ascii(match[0])[1:-1],
        text,
    )


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def is_terminal(stream: TextIO | None) -> bool:
    """Also query the size: on Windows, NUL is a TTY but has no size."""
    with suppress(OSError, ValueError):
        if stream is not None and stream.isatty():
            return bool(os.get_terminal_size(stream.fileno()))
    return False


def get_binary_stdout() -> BinaryIO:
    if sys.stdout is None:
        raise Error("standard output is closed")
    return sys.stdout.buffer


def print_result(line: str) -> None:
    """Print `line` on standard output. The caller applies `escape_controls` to untrusted text."""
    if is_terminal(sys.stdout):
        with _suspend_progress_bar():
            encoding = sys.stdout.encoding
            click.echo(line.encode(encoding, "backslashreplace").decode(encoding))
    else:  # Files and pipes receive UTF-8 on every platform.
        get_binary_stdout().write(line.encode() + b"\n")


def print_diagnostic(diagnostic: BaseException | str) -> None:
    """Print an error or a warning on standard error."""
    match diagnostic:
        case MemoryError():
            diagnostic = make_memory_error()
        case OSError(strerror=message, filename=path) if message:
            diagnostic = f"{path}: {message}" if path else message
        case RecursionError():
            diagnostic = "directory nesting exceeds the recursion limit"
    line = f"lifecodec: {escape_controls(str(diagnostic))}"
    # If standard error is closed or broken, only the exit status reports the failure.
    with suppress(OSError), _suspend_progress_bar():
        click.echo(line if is_terminal(sys.stderr) else line.encode(), err=True)


def _suspend_progress_bar() -> AbstractContextManager[None]:
    return tqdm.external_write_mode() if _progress_bar_started.is_set() else nullcontext()


@contextmanager
def show_progress(total_bytes: int | None, get_bytes_read: Callable[[], int]) -> Iterator[None]:
    """Show a progress bar if standard error is a terminal. Short runs never import tqdm."""
    if not is_terminal(sys.stderr):
        yield
        return
    stop_event = threading.Event()

    def draw_progress_bar() -> None:
        if stop_event.wait(_PROGRESS_DELAY_SECONDS):
            return
        _progress_bar_started.set()
        with tqdm(
            total=total_bytes, initial=get_bytes_read(), unit="B", unit_scale=True, leave=False
        ) as progress_bar:
            while not stop_event.wait(0.1):
                progress_bar.n = get_bytes_read()
                progress_bar.refresh()

    thread = threading.Thread(target=draw_progress_bar, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        thread.join()
