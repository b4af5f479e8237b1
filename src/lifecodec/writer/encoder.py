"""Run a format's serializer, with the checks that all formats share."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lifecodec.containers.file_names import strip_path_root
from lifecodec.errors import Error, make_memory_error
from lifecodec.formats import registry
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import get_variant, parse_rule
from lifecodec.writer.compatibility import get_compatibility_warning


class Encoder:
    """Encodes patterns as the bytes of one file: call `add` for each, then `finish`."""

    def __init__(self, format: str, limits: Limits, bare: bool = False) -> None:
        self.format = spec = registry.get_format(format)
        if not spec.is_writable:
            raise Error(f"format {format} can be read but not written")
        self._serialize = spec.load_serializer() if spec.load_serializer else None
        self._serializer = spec.create_serializer(limits) if spec.create_serializer else None
        self._limits = limits
        self._bare = bare
        self.stores_files = spec.stores_files and not bare

    def add(self, pattern: Pattern, origin: tuple[str, str] | None = None) -> bytes:
        """Return the next chunk of output. `origin` is the source file's path and format."""
        data = self.encode(pattern, origin)
        return data + b"\n" if self.format.is_single_line else data

    def encode(self, pattern: Pattern, origin: tuple[str, str] | None = None) -> bytes:
        """Like `add`, but omit the newline of a single-line format."""
        if pattern.max_state > 1 and not self._can_store_states(pattern):
            message = f"{self.format.name} supports two states, got max_state={pattern.max_state}"
            raise Error(f"{message}; {self._get_multi_state_hint(pattern)}")
        if self._bare and not self.format.is_bare:
            pattern = pattern.bare()
        try:
            if self._serializer:
                path = strip_path_root(origin[0]) if origin and self.stores_files else ""
                return self._serializer.add(pattern, (path, origin[1]) if origin and path else None)
            assert self._serialize
            data = self._serialize(pattern, self._limits)
        except MemoryError:
            raise make_memory_error() from None
        except Error as error:
            # A serializer simulates within the default limits, which these options do not change.
            error.cause = re.sub(r" \(--max-(generations|size|growth)\)", "", error.cause)
            raise
        self._limits.check_output(len(data))
        return data

    def _can_store_states(self, pattern: Pattern) -> bool:
        """An apgcode has every state of an object, and a History object has only live cells."""
        if self.format.is_multi_state or not self.format.is_periodic_only:
            return self.format.is_multi_state
        has_two_states = parse_rule(pattern.rule).state_count == 2
        return not (has_two_states or get_variant(pattern.rule, pattern.rule_definition))

    def _get_multi_state_hint(self, pattern: Pattern) -> str:
        try:
            live_cells = pattern.flatten()
            if self.format.is_periodic_only:
                Encoder(self.format.name, self._limits).encode(live_cells)
        except Error:
            return "rle, mc and pack store every state"
        return "--flatten, or Pattern.flatten(), keeps only the live cells"

    def get_compatibility_warning(
        self, pattern: Pattern, is_compressed: bool = False
    ) -> str | None:
        """Return the reason that other programs cannot read the output for `pattern`, if any."""
        if self._bare and not self.format.is_bare:
            pattern = pattern.bare()
        return get_compatibility_warning(pattern, self.format.name, is_compressed)

    def get_dropped_fields(self, pattern: Pattern) -> list[str]:
        """Return the metadata fields that the format cannot store, unless `bare` is set."""
        if not self.format.is_bare or self._bare:
            return []
        if self.format.strip_stored_metadata:
            pattern = self.format.strip_stored_metadata(pattern)
        fields = {
            "names": pattern.name,
            "authors": pattern.author,
            "comments": pattern.comments,
            "generations": pattern.generation,
            "positions": self.format.is_periodic_only and pattern.position != (0, 0),
        }
        return [field for field, value in fields.items() if value]

    def encode_single_file(self, pattern: Pattern) -> bytes:
        return self.add(pattern) + self.finish()

    def finish(self) -> bytes:
        return self._serializer.finish() if self._serializer else b""


def encode_file(encoder: Encoder, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the `chunks` from `add`, then `finish()`. Excess patterns raise before any output."""
    if not encoder.format.is_collection:
        chunks = list(islice(chunks, 2))
        if len(chunks) > 1:
            raise Error(
                f"{encoder.format.name} stores one pattern, got 2 or more"
                "; write a collection such as rle, or one file per pattern with -o DIR/"
            )
    is_empty = True
    for chunk in chunks:
        is_empty = False
        yield chunk
    if not is_empty:
        yield encoder.finish()
