"""Resource limits for a browser, and the translation of library errors for the page."""

import re

from lifecodec import Error, Limits
from page.protocol import Payload

# WebAssembly addresses 4 GB, and a mobile browser gives a tab far less.
LIMITS = Limits(runs=20_000_000, output=2**26, unpacked=2**28)
MAX_PATTERN_COUNT = 200_000
BROWSER_LIMIT_HINT = "which is too large for a browser; use the lifecodec command"

# The library's hints name options and parameters. The page has controls instead.
_HINT_REPLACEMENTS = {
    r"Limits\.\w+=([\d,]*\d)( \(--[\w-]+\))?": rf"the limit of \1, {BROWSER_LIMIT_HINT}",
    r"--flatten, or Pattern\.flatten\(\),": "“Live cells only”",
    r"as with --from( \w+)?": "under “Read as”",
    r"requires Pillow": "is not supported in a browser; use the lifecodec command",
    r"; write a collection such as .*": "",
}


def serialize_error(error: Error) -> Payload:
    return {"message": translate_message(str(error)), "line": error.line, "column": error.column}


def translate_message(message: str) -> str:
    for regex, replacement in _HINT_REPLACEMENTS.items():
        message = re.sub(regex, replacement, message)
    return remove_option_names(message)


def remove_option_names(message: str) -> str:
    return re.sub(r" \(--[\w-]+\)", "", message)
