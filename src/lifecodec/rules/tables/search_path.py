"""Find the definition of a rule by its name."""

__lazy_modules__ = ["glob", "shutil"]

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from glob import escape, glob
from shutil import which
from typing import NamedTuple

from lifecodec.errors import Error, LimitError
from lifecodec.rules.tables.sections import find_section

RULE_PATH_VARIABLE = "LIFECODEC_RULE_PATH"
MAX_FILE_SIZE = 2**26

# A .table or .tree file has only the body of one section.
_SECTION_LINES = {".rule": "", ".table": "@TABLE\n", ".tree": "@TREE\n"}
_WIREWORLD = """@RULE WireWorld
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
# 1 is an electron's head, 2 its tail, and 3 a conductor.
{variables}
1,any0,any1,any2,any3,any4,any5,any6,any7,2
2,any0,any1,any2,any3,any4,any5,any6,any7,3
3,1,any0,idle0,idle1,idle2,idle3,idle4,idle5,1"""


class RuleSource(NamedTuple):
    definition: str
    path: str | None = None
    first_line: int = 1
    """The line of the file at which `definition` starts."""


def find_rule_definition(rule_string: str) -> str | None:
    """Return the text that defines a named rule, with any `@COLORS` section, if there is one."""
    source = find_rule_source(rule_string)
    return source.definition if source else None


def find_rule_source(rule_string: str) -> RuleSource | None:
    """Search `LIFECODEC_RULE_PATH`, the built-in rules, and Golly's directories, in that order."""
    name = rule_string.partition(":")[0].strip()
    directories = os.environ.get(RULE_PATH_VARIABLE, "").split(os.pathsep)
    if source := _search_directories(name, filter(None, directories)):
        return source
    if name.lower() == "wireworld":
        variables = [f"var any{i}={{0,1,2,3}}\nvar idle{i}={{0,2,3}}" for i in range(8)]
        return RuleSource(_WIREWORLD.format(variables="\n".join(variables)))
    return _search_directories(name, _iter_golly_directories())


@contextmanager
def prepend_rule_path(directories: Iterable[str]) -> Iterator[None]:
    """This changes the environment, so that worker processes inherit `directories`."""
    previous_value = os.environ.get(RULE_PATH_VARIABLE)
    os.environ[RULE_PATH_VARIABLE] = os.pathsep.join([*directories, previous_value or ""])
    try:
        yield
    finally:
        del os.environ[RULE_PATH_VARIABLE]
        if previous_value is not None:
            os.environ[RULE_PATH_VARIABLE] = previous_value


def get_golly_data_directory() -> str:
    """Return the directory of the user's own scripts and rules."""
    if os.name == "nt":
        return os.path.join(os.environ.get("APPDATA") or os.path.expanduser("~"), "Golly")
    is_macos = sys.platform == "darwin"
    return os.path.expanduser("~/Library/Application Support/Golly" if is_macos else "~/.golly")


def _iter_golly_directories() -> Iterator[str]:
    yield os.path.join(get_golly_data_directory(), "Rules")
    if os.name == "nt":
        parents = [os.environ.get(name, "") for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
    else:
        parents = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
        if sys.platform == "darwin":
            parents += os.path.expanduser("~/Applications"), "/Applications"
    yield from _find_installations(tuple(filter(None, parents)), os.environ.get("PATH", ""))


@lru_cache(maxsize=1)
def _find_installations(parents: tuple[str, ...], program_path: str) -> list[str]:
    """Golly's release archives have `Rules` beside the program."""
    program = which("golly", path=program_path)
    directories = [os.path.dirname(os.path.realpath(program))] if program else []
    for parent in parents:
        directories += sorted(glob(os.path.join(escape(parent), "[Gg]olly*")), reverse=True)
    return [os.path.join(directory, "Rules") for directory in directories]


def _search_directories(name: str, directories: Iterator[str]) -> RuleSource | None:
    stem = name.replace("/", "_").replace("\\", "_")  # as in Golly
    for directory in directories:
        for extension, section_line in _SECTION_LINES.items():
            if os.path.isfile(path := os.path.join(directory, stem + extension)):
                try:
                    status = os.stat(path)
                    if status.st_size > MAX_FILE_SIZE:
                        limit = f"the limit of {MAX_FILE_SIZE:,} bytes"
                        raise LimitError(f"the rule file {path} exceeds {limit}")
                    version = status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
                    if source := _read_rule_file(path, section_line, version):
                        return source
                except OSError as error:
                    raise Error(f"cannot read the rule file {path}: {error.strerror}") from None
    return None


@lru_cache(maxsize=16)
def _read_rule_file(path: str, section_line: str, version: tuple[int, ...]) -> RuleSource | None:
    """Return None for a file with only colors or icons. `version` is part of the cache key."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        definition = section_line + file.read()
    return (
        RuleSource(definition, path, 0 if section_line else 1) if find_section(definition) else None
    )
