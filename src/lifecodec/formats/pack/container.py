"""A `.lpk` file: patterns and their source files, coded by one model that adapts to each."""

__lazy_modules__ = ["lifecodec.formats.pack.mode_selection"]

from collections.abc import Iterator
from itertools import chain

from lifecodec.formats.pack.blocks import BlockType, read_blocks, serialize_block
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder, make_corruption_error
from lifecodec.formats.pack.header import code_source_file
from lifecodec.formats.pack.mode_selection import select_mode
from lifecodec.formats.pack.model import Model, acquire_model, release_model
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern

BLOCK_SIZE = 2**12
# The probability, in units of 1/65536, of another pattern in a block after 0, 1 and more patterns.
_CONTINUATION_PROBABILITIES = (65535, 1024, 65024)
_NO_SOURCE_FILE = b"", b""


class Packer:
    """A streaming encoder. A pattern that fails to encode adds nothing to the file."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._model: Model | None = None
        self._source_file = _NO_SOURCE_FILE
        self._pending_output = self._checksum = b""
        # The current block. A file stays in version 1 until it needs a later one.
        self._coder, self._pattern_count = ArithmeticCoder(), 0
        self._block_type = BlockType(1, False)

    def add(self, pattern: Pattern, source_file: tuple[str, str] | None = None) -> bytes:
        """Encode `pattern`, and return the completed blocks. `source_file` is (path, format)."""
        model = self._model or self._restart_model()
        model.limit_memory()
        plan = select_mode(model, pattern, is_first=not (self._pattern_count or self._checksum))
        self._prepare_block(max(plan.version, 2 if source_file else 1))
        coder, version = self._coder.copy(), self._block_type.version
        self._model = None  # a failure below leaves the model out of sync with the decoder's
        _code_continuation(coder, 1, self._pattern_count)
        if version > 1:
            model.attach_coder(coder, version)
            path, format = (text.encode(errors="surrogatepass") for text in source_file or ("", ""))
            self._source_file = code_source_file(model.mixer, (path, format), self._source_file)
        model.encode_pattern(coder, pattern, plan, version)
        self._limits.check_output(coder.byte_count - self._coder.byte_count + 4)
        self._model, self._coder, self._pattern_count = model, coder, self._pattern_count + 1
        output, self._pending_output = self._pending_output, b""
        return output

    def finish(self) -> bytes:
        if self._model:
            release_model(self._model)
            self._model = None
        self._flush_block(self._block_type._replace(is_last=True))
        return self._pending_output

    def _restart_model(self) -> Model:
        if self._pattern_count:
            self._flush_block(self._block_type)
        if self._checksum:
            self._block_type = self._block_type._replace(resets_model=True)
        self._model, self._source_file = acquire_model(), _NO_SOURCE_FILE
        return self._model

    def _prepare_block(self, min_version: int) -> None:
        needs_upgrade = min_version > self._block_type.version
        if self._pattern_count and (self._coder.byte_count >= BLOCK_SIZE or needs_upgrade):
            self._flush_block(self._block_type)
        if min_version > self._block_type.version:
            self._block_type = self._block_type._replace(version=min_version)

    def _flush_block(self, block_type: BlockType) -> None:
        _code_continuation(self._coder, 0, self._pattern_count)
        codeword, _ = self._coder.flush_codeword(8)
        block, self._checksum = serialize_block(block_type, self._checksum, codeword)
        self._pending_output += block
        self._coder, self._pattern_count = ArithmeticCoder(), 0
        self._block_type = BlockType(max(2, block_type.version), False)


def read_container(
    chunks: Iterator[bytes], limits: Limits
) -> Iterator[tuple[tuple[str, str] | None, Pattern]]:
    """Yield the source file, as (path, format) or None, and the pattern of each entry."""
    blocks = read_blocks(chunks)
    first_block = next(blocks)  # invalid input fails before the prior is loaded
    model, source_file = acquire_model(), _NO_SOURCE_FILE
    for block_type, codeword in chain([first_block], blocks):
        if block_type.resets_model:
            model, source_file = acquire_model(), _NO_SOURCE_FILE
        coder, pattern_count = ArithmeticCoder(codeword), 0
        has_next = _code_continuation(coder, 0, 0)
        if not has_next and not (block_type.is_last and coder.flush_codeword(8)[0] == codeword):
            raise make_corruption_error()
        while has_next:
            model.limit_memory()
            if block_type.version > 1:
                model.attach_coder(coder, block_type.version)
                source_file = code_source_file(model.mixer, _NO_SOURCE_FILE, source_file)
            pattern = model.decode_pattern(coder, limits, block_type.version)
            pattern_count += 1
            has_next = _code_continuation(coder, 0, pattern_count)
            if not has_next and coder.flush_codeword(8)[0] != codeword:
                raise make_corruption_error()
            yield _decode_source_file(*source_file), pattern._resolve_rule()
    release_model(model)


def _code_continuation(coder: ArithmeticCoder, has_next: int, pattern_count: int) -> int:
    return coder.code_bit(has_next, _CONTINUATION_PROBABILITIES[min(pattern_count, 2)])


def _decode_source_file(path: bytes, format: bytes) -> tuple[str, str] | None:
    try:
        return (path.decode(errors="surrogatepass"), format.decode()) if path else None
    except UnicodeError:
        raise make_corruption_error() from None
