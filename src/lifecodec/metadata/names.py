"""The names and authors of a pattern, including those that deduplication moved to its comments."""

import re

ALIAS_PREFIX, COAUTHOR_PREFIX = "Also named: ", "Also credited to: "

_EXTENSION_REGEX = r"(?i)(?<=.)\.(?:rle|cells|life?|mcl?|sof|nybb?|lp[kt]|txt)(?:\.gz)?$"


def strip_file_extension(name: str) -> str:
    """Many files state their own file name, such as `glider.rle`, as the pattern's name."""
    return re.sub(_EXTENSION_REGEX, "", name)


def list_values(value: str | None, prefix: str, comments: tuple[str, ...]) -> list[str]:
    """Return `value`, if any, and the text of each comment with this `prefix`."""
    others = [line.removeprefix(prefix) for line in comments if line.startswith(prefix)]
    return [value, *others] if value else others
