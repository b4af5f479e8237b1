"""Wrap and truncate pattern names for use as captions."""

__lazy_modules__ = ["wcwidth"]

import textwrap

from wcwidth import wcwidth

_MAX_LINES = 2


def get_display_width(text: str) -> int:
    """Return the width in terminal columns: 2 per CJK character, and 0 per combining character."""
    return len(text) if text.isascii() else sum(max(wcwidth(character), 0) for character in text)


def wrap_caption(name: str, max_width: int) -> list[str]:
    """Return at most `_MAX_LINES` lines, each with a display width of at most `max_width`."""
    if get_display_width(name) <= max_width:
        return [name] if name else []
    name = name[: 4 * _MAX_LINES * max_width]
    for max_length in range(max_width, 3, -1):
        lines = textwrap.wrap(name, max_length)
        if len(lines) > _MAX_LINES:
            overflow = " ".join(lines[_MAX_LINES - 1 :])
            lines[_MAX_LINES - 1 :] = [overflow[: max_length - 3].rstrip() + "..."]
        if all(get_display_width(line) <= max_width for line in lines):
            return lines
    return []
