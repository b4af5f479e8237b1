"""CSV rows that a spreadsheet displays as text, and never evaluates as a formula."""

__lazy_modules__ = ["csv"]

import csv
import re
from collections.abc import Iterable
from io import StringIO

_FORMULA_PREFIX = r"'*[-=+@\t\r]"


def format_csv_row(values: Iterable[object], quote_all: bool = False) -> str:
    """Return the row with no line end. Text that starts like a formula gets an apostrophe."""
    output = StringIO()
    csv.writer(output, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(
        f"'{value}" if isinstance(value, str) and re.match(_FORMULA_PREFIX, value) else value
        for value in values
    )
    return output.getvalue().removesuffix("\r\n")


def unescape_formula(value: str) -> str:
    """Remove the apostrophe that `format_csv_row` added."""
    return value[1:] if re.match(f"'{_FORMULA_PREFIX}", value) else value
