"""LifeViewer scripts: the commands between `[[` and `]]` in a pattern's comments."""

import re
from collections.abc import Iterator, Sequence

_CELL_COMMANDS = frozenset(("PASTE", "RANDOMIZE", "RANDCELLS"))
_SCRIPT_START_REGEX = r"(?<!\S)\[\[(?!\S)"
# Authors leave inner quotes unescaped, so only a quote before whitespace terminates a string.
# An unterminated one extends to the next script, so that no text is scanned twice.
_TOKEN_REGEX = r'"(?:[^"\\\n]++|\\.?|"(?=\S)|\n(?!\[\[\s))*+"?|\S+'


def iter_script_tokens(comments: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the words and quoted strings of each script, including `[[` and `]]`.

    Each is preceded by the index of the line in which it starts.
    """
    text = "\n".join(comments)
    find_start, token_regex = re.compile(_SCRIPT_START_REGEX).search, re.compile(_TOKEN_REGEX)
    line_index = token_start = token_end = 0
    while script_start := find_start(text, token_end):
        for token in token_regex.finditer(text, script_start.start()):
            line_index += text.count("\n", token_start, token.start())
            token_start, token_end = token.span()
            yield line_index, token[0]
            if token[0] == "]]":
                break


def has_cell_commands(comments: Sequence[str]) -> bool:
    """Return whether a script in `comments` adds cells to those of the pattern."""
    text = "\n".join(comments)
    if "[[" not in text or not any(command in text for command in _CELL_COMMANDS):
        return False
    return any(token in _CELL_COMMANDS for _, token in iter_script_tokens(comments))


def extract_scripts(comments: Sequence[str]) -> tuple[str, ...]:
    """Return the lines of `comments` without the text outside scripts."""
    lines: dict[int, list[str]] = {}
    for line_index, token in iter_script_tokens(comments):
        lines.setdefault(line_index, []).append(token)
    return tuple(line for tokens in lines.values() for line in " ".join(tokens).split("\n"))


def has_unterminated_script(comments: Sequence[str]) -> bool:
    """Return whether a line appended to `comments` would be read as script commands."""
    scripts = extract_scripts(comments)
    return bool(scripts) and not scripts[-1].endswith("]]")


def disable_scripts(line: str) -> str:
    """Split each script delimiter with a space, so that LifeViewer reads `line` as plain text."""
    return re.sub(r"(?<!\S)([][])\1(?!\S)", r"\1 \1", line)
