"""The delimiters that forums, chats, mail and web pages put around code."""

import re

from lifecodec.text.regex import any_of, compile_regex, skip_match

_BBCODE = r"\[(?i:code|pre|tt|icode)(?:[ =][^\]\n]{0,80})?\]"
_BACKTICK_FENCE = "`{3,}+"
_TILDE_FENCE = r"(?<![^\n ])~{3,}+(?=[ \w]*\n)"
_CODE_ELEMENT = r"<(?i:code|pre|textarea)[\s>]"
OPENING_TAG = r"<(?i:code|pre|textarea)\b[^<>]{0,500}>"
_CODE_SPAN = r"(?<![\w.!)])`(?=\S)"
OPENING_DELIMITER = any_of(_BBCODE, _BACKTICK_FENCE, _TILDE_FENCE, _CODE_ELEMENT, _CODE_SPAN)
# A word after a fence names a language, unless it is a pattern.
_FENCE_LANGUAGE = r"[ \t]*(?!lp[123]|x[spq]\d|[Oobx]+\s)[A-Za-z][\w+-]*(?=[ \t]*\n)"

# These prefixes have no closing delimiter. A year on its own line is not an item number.
ITEM_NUMBER = r"\(?" + any_of(r"\d{1,7}[.)](?= +\S)", r"\d{1,3}[.)](?=\s)")
BULLET = r"(?:[-*+]|\xe2\x80\xa2)(?=[ \t])"
SELECT_ALL = r"(?i:Code:\s{0,9}Select all(?:[ /|]*Show in Viewer)?)"
# Headerless cells in a multi-line string have their rule and position elsewhere in the script.
STRING_LITERAL = r"""(?:\[\[|"{3}|'{3})[\dbo$!.*A-Xp-y\s]++(?:\]\]|"{3}|'{3})"""

_HTML_START = r"(?i)\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*+<(?:!doctype\s+html|html)[\s>]"
_HTML_END = r"(?i)</(?:html|body)>\s*\Z"
_NON_HTML_MARKUP = r"(?m)^[ >]*+(?:```|~~~)|\[/(?i:code)\]"
# A <br> inside a code element does not indicate that the surrounding text is HTML.
_LAYOUT_TAG = r"(?i)</(?:p|div|td|li|body)>|\A(?:[^<]++|<(?!code|pre|br))*+<br\b"
# Before a digit and a period, `>` is a run length of SOF.
_QUOTE_PREFIX = r"(?m)^[ \t]*+>(?![-+:-~]*+\d[-+0-~]*+\.(?:\s|\Z))(?:[ \t]*+>(?=[>\s]))*+"


def find_delimited_range(text: bytes, opener: re.Match[bytes]) -> tuple[int, int, int | None]:
    """Return the start and end of the content, and the end of the closing delimiter or None.

    `opener` matched `OPENING_DELIMITER`. An unclosed range ends at the next of its kind. The
    content of an HTML element includes its tags.
    """
    delimiter, start = opener[0].decode(), opener.end()
    tag = re.split(r"\W", delimiter)[1].lower()
    # Group 1 is the closing delimiter.
    if delimiter == "`":
        end_regex = r"(`)|\n[ \t]*\n"
    elif delimiter.startswith("<"):
        start, end_regex = opener.start(), rf"(?i)(</{tag}\s*>)|<{tag}[\s>]"
    elif delimiter.startswith("["):
        end_regex = rf"(?i)(\[/{tag}\])|\[{tag}[\]=]"
    else:
        start = skip_match(_FENCE_LANGUAGE, text, start)
        end_regex = f"({_BACKTICK_FENCE if '`' in delimiter else _TILDE_FENCE})"
    closer = compile_regex(end_regex).search(text, opener.end())
    if closer is None or closer[1] is None:
        return start, closer.start() if closer else len(text), None
    content_end = closer.end() if delimiter.startswith("<") else closer.start()
    return start, content_end, closer.end()


def is_html_page(text: bytes) -> bool:
    """Return False for Markdown or BBCode that has only occasional tags."""
    if b"<" not in text:
        return False
    if compile_regex(_HTML_START).match(text) or compile_regex(_HTML_END).search(text[-100:]):
        return True
    has_layout = compile_regex(_LAYOUT_TAG).search(text)
    return bool(has_layout) and not compile_regex(_NON_HTML_MARKUP).search(text)


def mask_quote_prefixes(text: bytes) -> bytes:
    """Replace the `>` prefixes of a reply with spaces, which preserves offsets."""
    if b">" not in text:
        return text
    return compile_regex(_QUOTE_PREFIX).sub(lambda match: b" " * len(match[0]), text)


def is_fully_quoted(text: bytes) -> bool:
    return b">" in text and not compile_regex(r"(?m)^[ \t]*+[^>\s]").search(text)
