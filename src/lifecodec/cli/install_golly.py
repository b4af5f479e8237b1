"""`lifecodec install-golly`."""

import os
import sys
from importlib.resources import files
from pathlib import Path

import click

from lifecodec.cli.options import define_command, force_flag
from lifecodec.cli.terminal import escape_controls, print_diagnostic, print_result
from lifecodec.errors import Error
from lifecodec.reader.options import ReadOptions
from lifecodec.rules.tables.search_path import get_golly_data_directory
from lifecodec.writer.policy import WritePolicy


@define_command("install-golly", "", "golly/Scripts/Lua")
@click.argument("directory", required=False, type=click.Path(file_okay=False, path_type=Path))
@force_flag
def install_golly_scripts(directory: Path | None, force: bool) -> None:
    """Install the copy and paste scripts for Golly.

    DIRECTORY defaults to Scripts in Golly's data directory. Run the scripts with File > Run Script,
    or assign shortcuts under Preferences > Keyboard.
    """
    if directory is None:
        directory = Path(get_golly_data_directory(), "Scripts")
    source_directory = files("lifecodec") / "golly"
    preamble = f'local python_path = "{_escape_interpreter_path()}"\n\n'.encode()
    preamble += (source_directory / "convert.lua").read_bytes()
    directory.mkdir(parents=True, exist_ok=True)
    has_error = False
    for name in ("copy.lua", "paste.lua"):
        path = directory / f"lifecodec-{name}"
        script = preamble + b"\n" + (source_directory / name).read_bytes()
        try:
            if not path.is_file() or path.read_bytes() != script:
                with WritePolicy(ReadOptions(), force) as policy:
                    policy.write_file(str(path), [script], None)
        except (Error, OSError) as error:
            has_error = True
            print_diagnostic(error)
        else:
            print_result(escape_controls(str(path)))
    if has_error:
        raise click.exceptions.Exit(1)


def _escape_interpreter_path() -> str:
    """Escape `sys.executable` for a Lua string, in the encoding that C's `system` expects."""
    try:
        path = sys.executable.encode("mbcs") if os.name == "nt" else os.fsencode(sys.executable)
    except UnicodeEncodeError:
        raise Error(
            f"Golly cannot start {sys.executable}: the path has characters outside the system "
            "code page; install lifecodec in a directory without them"
        ) from None
    return "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03}" for byte in path
    )
