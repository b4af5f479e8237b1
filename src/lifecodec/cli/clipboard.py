"""The system clipboard."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from tempfile import TemporaryFile
from typing import IO

import pyperclip

from lifecodec.errors import Error


def read_clipboard() -> StringIO:
    try:
        text = pyperclip.paste().encode(errors="replace").decode()
    except UnicodeDecodeError as error:  # An X11 selection can contain arbitrary bytes.
        text = error.object.decode(errors="surrogateescape")
    except Exception as error:  # Under WSL, pyperclip raises the base class.
        raise _make_clipboard_error(error) from None
    file = StringIO(text, newline="")
    file.name = "<clipboard>"
    return file


def write_clipboard(text: str) -> None:
    with TemporaryFile() as log_file, _redirect_output(log_file):
        try:
            # Golly's built-in Paste cannot read a selection that xclip owns, so prefer xsel.
            if "xclip" in repr(pyperclip.determine_clipboard()[0]) and shutil.which("xsel"):
                pyperclip.set_clipboard("xsel")
            pyperclip.copy(text)
        except Exception as error:
            raise _make_clipboard_error(error) from None
        # pyperclip ignores the subprocess's exit status. Verify only after an error message,
        # because the subprocess may acquire the selection shortly after it returns.
        log_file.seek(0)
        error_message = log_file.readline().decode(errors="replace").strip()
        if error_message and read_clipboard().read().split() != text.split():
            raise Error(f"cannot write to the clipboard: {error_message}")


def _make_clipboard_error(error: Exception) -> Error:
    if type(error) is pyperclip.PyperclipException:
        return Error("no clipboard is available; Linux needs a display, and xsel or wl-clipboard")
    return Error(f"cannot access the clipboard: {error}")


@contextmanager
def _redirect_output(file: IO[bytes]) -> Iterator[None]:
    """xclip and wl-copy daemonize, and would keep an inherited stdout or stderr pipe open."""
    saved_descriptors = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        for descriptor in saved_descriptors:
            os.dup2(file.fileno(), descriptor)
        yield
    finally:
        for descriptor, saved_descriptor in saved_descriptors.items():
            os.dup2(saved_descriptor, descriptor)
            os.close(saved_descriptor)
