"""Serialize a Catagolue census: apgcodes by descending count. `apgcode/` has the parser."""

from collections import Counter

from lifecodec.formats.apgcode.serializer import get_apgcode
from lifecodec.life.census_counts import parse_count_comments
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.text.csv_rows import format_csv_row


class Census:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._counts: Counter[str] = Counter()
        self._names: dict[str, str] = {}

    def add(self, pattern: Pattern, origin: tuple[str, str] | None = None) -> bytes:
        apgcode = get_apgcode(pattern)
        for label, count in ({None: 1} | parse_count_comments(pattern.comments)[0]).items():
            self.add_occurrences(label or apgcode, count)
        self.set_default_name(apgcode, pattern.name)
        return b""

    def add_occurrences(self, apgcode: str, count: int) -> None:
        self._counts[apgcode] += count

    def set_default_name(self, apgcode: str, name: str | None) -> None:
        if name:
            self._names.setdefault(apgcode, name)

    def encode_csv(self) -> bytes:
        """Return the table, with a name column if any counted object has a name."""
        column_count = 2 if self._names.keys().isdisjoint(self._counts) else 3
        counts = sorted(self._counts.items(), key=lambda item: (-item[1], item[0]))
        rows = [(apgcode, count, self._names.get(apgcode, "")) for apgcode, count in counts]
        table = [("apgcode", "occurrences", "name"), *rows]
        lines = (format_csv_row(row[:column_count], quote_all=True) + "\n" for row in table)
        return "".join(lines).encode()

    def finish(self) -> bytes:
        data = self.encode_csv()
        self._limits.check_output(len(data))
        return data


def strip_stored_metadata(pattern: Pattern) -> Pattern:
    """Remove the name and the count comments, which a census stores."""
    return pattern.replace(name=None, comments=parse_count_comments(pattern.comments)[1])
