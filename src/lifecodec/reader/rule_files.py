"""Find the `.rule` file that defines a rule: beside a document, or in its directory or archive."""

__lazy_modules__ = ["lifecodec.segments.definitions"]

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property, partial
from io import BytesIO
from itertools import takewhile
from operator import eq

from lifecodec.containers.documents import Document
from lifecodec.errors import Error
from lifecodec.segments.definitions import get_definition_name, split_definitions
from lifecodec.text.normalization import normalize_text

_EXTENSION = ".rule"


class RuleFileIndex:
    """Iterates over the documents of one input, and reads ahead only when a rule is requested."""

    def __init__(self, documents: Iterator[Document]) -> None:
        self._documents = documents
        self._pending_documents: deque[Document] = deque()
        self._rule_files: defaultdict[str, list[Document]] = defaultdict(list)
        self._definitions: dict[Document, list[str]] = {}

    def __iter__(self) -> Iterator[Document]:
        while self._pending_documents or self._read_next_document():
            document = self._pending_documents.popleft()
            document.find_definitions = self.find_definitions
            yield document

    def find_definitions(self, label: str, rule_name: str) -> list[str]:
        """Return the definitions of `rule_name` in the files nearest to the document `label`."""
        while self._read_next_document():
            pass
        files = self._rule_files.get(rule_name.casefold())
        if files is None and os.path.isfile(label) and os.path.basename(rule_name) == rule_name:
            path = os.path.join(os.path.dirname(label), rule_name + _EXTENSION)
            files = [Document(path, partial(open, path, "rb"))] if os.path.isfile(path) else []
            self._rule_files[rule_name.casefold()] = files
        directory = os.path.dirname(label)
        distances = [_get_distance(directory, os.path.dirname(file.label)) for file in files or ()]
        return [
            definition
            for file, distance in zip(files or (), distances, strict=True)
            if distance == min(distances)
            for definition in self._read_definitions(file)
            if get_definition_name(definition).casefold() == rule_name.casefold()
        ]

    def _read_next_document(self) -> bool:
        if document := next(self._documents, None):
            self._pending_documents.append(document)
            if document.extension == _EXTENSION and document.opener:
                self._rule_files[(document.stem or "").casefold()].append(document)
        return document is not None

    def _read_definitions(self, file: Document) -> list[str]:
        if file not in self._definitions:
            assert file.opener
            try:
                with file.opener() as stream:
                    self._definitions[file] = split_definitions(normalize_text(stream.read()))
            except (Error, OSError) as error:
                raise Error(f"cannot read the rule file {file.label}: {error}") from None
        return self._definitions[file]

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process needs only the rule files, and cannot open an archive's members."""
        return _restore_index, (self._picklable_files,)

    @cached_property
    def _picklable_files(self) -> list[Document]:
        copies = []
        for file in (file for files in self._rule_files.values() for file in files):
            opener = file.opener
            if not os.path.isfile(file.label):
                opener = partial(BytesIO, "\n".join(self._read_definitions(file)).encode())
            copies.append(Document(file.label, opener))
        return copies


def _restore_index(files: list[Document]) -> RuleFileIndex:
    return RuleFileIndex(iter(files))


def _get_distance(directory: str, other_directory: str) -> int:
    """Count the path components that the two directories do not share."""
    components = [path.replace(os.sep, "/").split("/") for path in (directory, other_directory)]
    return sum(map(len, components)) - 2 * len(
        list(takewhile(bool, map(eq, *components, strict=False)))
    )
