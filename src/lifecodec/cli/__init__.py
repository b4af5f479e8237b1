"""The command line: the only package that prints or exits. Each command is a lazy import."""

__lazy_modules__ = [
    "lifecodec.cli.convert",
    "lifecodec.cli.dedupe",
    "lifecodec.cli.find",
    "lifecodec.cli.identify",
    "lifecodec.cli.info",
    "lifecodec.cli.install_golly",
    "lifecodec.cli.show",
    "lifecodec.cli.split",
    "lifecodec.cli.stamp",
]

import gc
import os
import signal
import sys
from collections.abc import Callable
from threading import Timer
from typing import Any

import click

from lifecodec import __version__
from lifecodec.cli.convert import convert_patterns
from lifecodec.cli.dedupe import deduplicate_patterns
from lifecodec.cli.find import find_pattern
from lifecodec.cli.identify import identify_patterns
from lifecodec.cli.info import print_pattern_info
from lifecodec.cli.install_golly import install_golly_scripts
from lifecodec.cli.show import show_patterns
from lifecodec.cli.split import split_patterns
from lifecodec.cli.stamp import write_stamp_collection
from lifecodec.cli.terminal import is_terminal, print_diagnostic
from lifecodec.errors import Error
from lifecodec.shapes import runs

COMMAND_LOADERS: dict[str, Callable[[], click.Command]] = {
    "convert": lambda: convert_patterns,
    "info": lambda: print_pattern_info,
    "identify": lambda: identify_patterns,
    "split": lambda: split_patterns,
    "find": lambda: find_pattern,
    "dedupe": lambda: deduplicate_patterns,
    "stamp": lambda: write_stamp_collection,
    "show": lambda: show_patterns,
    "install-golly": lambda: install_golly_scripts,
}
_BUILD_MODE = "interpreted" if runs.__file__.endswith(".py") else "compiled"
_COMPILE_HINT_DELAY_SECONDS = 2
_COMPILE_HINT = (
    "running interpreted; a compiled build is much faster: "
    "install a wheel, or reinstall with a C compiler"
)


class _LazyCommandGroup(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            # On Windows click would expand `$` and `~` in pattern text. `inputs.py` expands globs.
            return super().main(*args, **{**kwargs, "windows_expand_args": False})
        except OSError as error:  # from printing --help or --version
            _report_fatal_error(error)
            sys.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_LOADERS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_LOADERS:
            return None
        command = COMMAND_LOADERS[cmd_name]()
        gc.freeze()  # Exclude the loaded modules from every collection, including the one at exit.
        gc.enable()
        return command

    def invoke(self, ctx: click.Context) -> object:
        # Termination signals run the same cleanup as SIGINT, unless ignored, as under nohup.
        for signal_name in ("SIGTERM", "SIGHUP"):
            signal_number = getattr(signal, signal_name, None)
            if signal_number and signal.getsignal(signal_number) != signal.SIG_IGN:
                signal.signal(signal_number, signal.default_int_handler)
        if _BUILD_MODE == "interpreted" and is_terminal(sys.stderr):
            hint_timer = Timer(_COMPILE_HINT_DELAY_SECONDS, print_diagnostic, [_COMPILE_HINT])
            hint_timer.start()
            ctx.call_on_close(hint_timer.cancel)
        try:
            try:
                return super().invoke(ctx)
            finally:
                _flush_stdout()
        except KeyboardInterrupt:
            print_diagnostic("interrupted")
            ctx.exit(130)
        except (Error, OSError, MemoryError, RecursionError) as error:
            _report_fatal_error(error)
            ctx.exit(2 if ctx.invoked_subcommand == "find" else 1)


def _flush_stdout() -> None:
    if sys.stdout is not None:
        sys.stdout.flush()


def _report_fatal_error(error: Exception) -> None:
    if not isinstance(error, BrokenPipeError):
        print_diagnostic(error)
    try:
        _flush_stdout()
    except OSError:  # Python flushes again at exit, and would print that error too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_LazyCommandGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExample:\n  lifecodec convert glider.rle --to sof",
)
@click.version_option(__version__, message=f"lifecodec %(version)s ({_BUILD_MODE})")
def main() -> None:
    """Read, write, convert and compress Game of Life patterns."""
