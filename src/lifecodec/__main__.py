"""The entry point of the command line."""

__lazy_modules__ = ["lifecodec.cli"]

import atexit
import gc
import os
import sys
from contextlib import suppress

from lifecodec.cli import main as command_group


def main() -> None:
    gc.disable()  # Imports create no garbage. Collection resumes once the command is loaded.
    exit_statuses: list[object] = []
    atexit.register(_skip_finalization, exit_statuses)  # runs after the command's exit handlers
    try:
        command_group(prog_name="lifecodec")
    except SystemExit as system_exit:
        exit_statuses.append(system_exit.code)
        raise


def _skip_finalization(exit_statuses: list[object]) -> None:
    """After a successful command, exit without freeing each module, which takes milliseconds."""
    if exit_statuses == [0]:
        with suppress(OSError, ValueError):  # finalization reports a failed flush
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(0)


if __name__ == "__main__":
    main()
