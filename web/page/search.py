"""Search a collection by metadata, by identity, or for an object in any phase and orientation."""

import re
from collections.abc import Sequence
from contextlib import suppress

import lifecodec
from lifecodec import Entry, Error, Identity
from page.description import summarize_identity
from page.errors import LIMITS


class SearchIndex:
    def __init__(self, entries: Sequence[Entry], identities: Sequence[Identity]) -> None:
        """`identities` covers a prefix of `entries`, and the caller keeps appending to it."""
        self._entries, self._identities = entries, identities
        self._texts: list[str] = []
        self._indexed_identity_count = 0

    def find_matches(self, query: str) -> list[int]:
        """Return the indices of entries that contain all terms, or equal `query` as an object."""
        self._texts = self._texts or [_get_searchable_text(entry) for entry in self._entries]
        for index in range(self._indexed_identity_count, len(self._identities)):
            identity = self._identities[index]
            self._texts[index] += f" {summarize_identity(identity)} {identity.apgcode or ''}"
        self._indexed_identity_count = len(self._identities)
        matches: Sequence[int] = range(len(self._texts))
        for term in query.casefold().split():
            # `p3` must not match `p30`.
            term_regex = re.compile(re.escape(term) + r"(?!\d)" * term[-1].isdigit())
            matches = [index for index in matches if term_regex.search(self._texts[index])]
        return sorted({*matches, *self._find_equal_objects(query)})

    def _find_equal_objects(self, query: str) -> list[int]:
        with suppress(Error):
            if apgcode := lifecodec.identify(lifecodec.loads(query, limits=LIMITS)).apgcode:
                identities = enumerate(self._identities)
                return [index for index, identity in identities if identity.apgcode == apgcode]
        return []


def _get_searchable_text(entry: Entry) -> str:
    pattern = entry.pattern
    fields = pattern.name, pattern.author, entry.file, pattern.rule, *pattern.comments
    return " ".join(filter(None, fields)).casefold()
