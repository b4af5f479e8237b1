"""Encode the patterns of a batch, as one collection or as one file per pattern."""

from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter

from lifecodec.cli.batch import Batch
from lifecodec.cli.edits import PatternEdits
from lifecodec.cli.output_target import OutputFile, write_directory, write_file
from lifecodec.cli.records import PatternRecord
from lifecodec.cli.warnings import TaskResult, attach_warnings
from lifecodec.containers.atomic_write import is_directory_path
from lifecodec.containers.file_names import split_file_name
from lifecodec.pattern import Pattern
from lifecodec.writer.encoder import Encoder, encode_file
from lifecodec.writer.output_format import resolve_output_format
from lifecodec.writer.streaming import LazyBytes, encode_lazily, flatten_chunks

_get_cached_encoder = lru_cache(Encoder)


class Converter:
    """Holds no batch or encoder, so that its bound methods are picklable tasks."""

    def __init__(
        self,
        batch: Batch,
        output: str,
        format: str | None,
        bare: bool,
        edits: PatternEdits | None = None,
        use_origins: bool = False,
    ) -> None:
        """With `use_origins`, paths and formats are stored in a pack and restored from one."""
        self._output, self._limits, self._bare = output, batch.pipeline.limits, bare
        self._edits = edits
        self._is_compressed = bool(split_file_name(output)[2])
        self._simulation_limits = batch.pipeline.simulation_limits
        self._has_multiple_documents = len(batch.documents) > 1
        if is_directory_path(output):
            self._format = resolve_output_format("", format)
            self._use_origins, self._use_stem_as_name = use_origins and not format, False
            return
        extensions = {document.extension for document in batch.documents}
        is_census = extensions == {".csv"} and output.lower().endswith(".csv")
        self._format = resolve_output_format(output, format or ("census" if is_census else None))
        encoder = self.create_encoder()
        self._use_origins = use_origins and encoder.stores_files
        self._use_stem_as_name = not bare and not encoder.format.is_bare

    def create_encoder(self) -> Encoder:
        return Encoder(self._format, self._limits, self._bare)

    def write_output(self, batch: Batch) -> None:
        format = self.create_encoder().format
        if is_directory_path(self._output):
            files = batch.map_records(self.encode_single_file)
            write_directory(self._output, files, format, batch, self._bare)
        else:
            write_file(self._output, self.encode_collection(batch), format, batch)
        batch.warnings.print_warnings(format.name)

    def encode_collection(self, batch: Batch) -> Iterator[bytes]:
        encoder = self.create_encoder()
        results: Iterator[tuple[object, LazyBytes]]
        if encoder.format.is_stateful:
            batch.lists_skipped_inputs = self._use_origins
            patterns = batch.map_records(self._attach_origin)
            results = batch.map_results(lambda item: self.encode_chunk(encoder, *item), patterns)
        else:
            results = batch.map_records(self._encode_record)
        return encode_file(encoder, flatten_chunks(map(itemgetter(1), results)))

    def encode_single_file(self, record: PatternRecord) -> TaskResult[OutputFile]:
        if record.document.is_stored and (origin := self._get_origin(record)):
            return OutputFile((self._prepare_pattern(record), origin))
        encoder, pattern = self.create_encoder(), self._prepare_pattern(record)
        data = encoder.encode_single_file(pattern)
        file = OutputFile(data, record.pattern.name, record.is_only_pattern)
        return attach_warnings(file, encoder, pattern)

    def _encode_record(self, record: PatternRecord) -> TaskResult[LazyBytes]:
        encoder = _get_cached_encoder(self._format, self._limits, self._bare)
        pattern = self._prepare_pattern(record)
        data: LazyBytes
        if self._has_multiple_documents:  # a process pool may pickle the result
            data = encoder.add(pattern)
        else:
            data = encode_lazily(encoder, pattern, self._limits, self._bare)
        return attach_warnings(data, encoder, pattern, self._is_compressed)

    def encode_chunk(
        self, encoder: Encoder, pattern: Pattern, origin: tuple[str, str] | None = None
    ) -> TaskResult[bytes]:
        return attach_warnings(encoder.add(pattern, origin), encoder, pattern, self._is_compressed)

    def _attach_origin(self, record: PatternRecord) -> tuple[Pattern, tuple[str, str] | None]:
        return self._prepare_pattern(record), self._get_origin(record)

    def _get_origin(self, record: PatternRecord) -> tuple[str, str] | None:
        path = record.document.relative_path
        return (path, record.format) if path and self._use_origins else None

    def _prepare_pattern(self, record: PatternRecord) -> Pattern:
        has_multiple_files = self._has_multiple_documents or record.document.is_stored
        needs_name = self._use_stem_as_name and has_multiple_files and not self._get_origin(record)
        pattern = record.get_named_pattern() if needs_name else record.pattern
        return self._edits.apply_to(pattern, self._simulation_limits) if self._edits else pattern
