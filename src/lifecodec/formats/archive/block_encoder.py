"""Encode a block by running its decoder, so that verification needs no second run of the models.

1. The encoder converts the pieces to binary decisions, and skips their costly prediction.
2. The decoder reads those decisions and computes their probabilities. It must output the pieces.
3. The decisions are arithmetic-coded with those probabilities, and decoded again from the codeword.

A reader's decoder computes the same probability for each decision, so it outputs the same pieces.
"""

import stat
import struct
from collections.abc import Container, Iterator
from contextlib import suppress
from zlib import crc32

from lifecodec.containers.file_names import split_file_name
from lifecodec.detection.detectors import PATTERN_EXTENSIONS
from lifecodec.errors import Error
from lifecodec.formats.archive.analysis import Analyzer, Template
from lifecodec.formats.archive.block_decoder import BLOCK_HEADER, decode_block
from lifecodec.formats.archive.pieces import Piece, encode_path, format_attributes
from lifecodec.formats.archive.plain_data import compress_data
from lifecodec.formats.archive.templates import DIRECTIVE_DELIMITER
from lifecodec.formats.archive.text_coder import TextCoder
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.mode_selection import select_mode
from lifecodec.formats.pack.model import (
    LATEST_VERSION,
    TREE,
    EncodingPlan,
    acquire_model,
    release_model,
)
from lifecodec.shapes.runs import Runs

# After this many pieces have failed, the entire block is stored as plain data.
_MAX_FAILED_PIECES = 4
# On text with no cells, the text model is a fifth smaller than LZMA but several times slower.
_MAX_TEXT_SIZE = 2**18


class _PieceError(Exception):
    """The piece at index `args[0]` cannot be encoded, or does not decode to the same bytes."""


def encode_block(pieces: list[Piece]) -> bytes:
    """Return a block that has been decoded to `pieces`. A piece that fails loses its template."""
    plain_indices: set[int] = set()
    while True:
        try:
            return _encode_pieces(pieces, plain_indices)
        except _PieceError as error:
            index = error.args[0]
            if len(plain_indices) == len(pieces):
                message = "internal error: the stored file does not match the original"
                raise Error(message).attach_location(pieces[index].header.path) from error
            if index in plain_indices or len(plain_indices) == _MAX_FAILED_PIECES:
                plain_indices.update(range(len(pieces)))
            plain_indices.add(index)


def is_pattern_path(path: str) -> bool:
    _, extension, compression_suffix = split_file_name(path)
    return not compression_suffix and (extension in PATTERN_EXTENSIONS or extension == ".txt")


def _encode_pieces(pieces: list[Piece], plain_indices: Container[int]) -> bytes:
    recorder = ArithmeticCoder()
    recorder.start_recording(is_binarizer=True)
    plain_data = compress_data(_binarize_pieces(pieces, plain_indices, recorder))
    checksums = struct.pack(f"<{len(pieces)}I", *(crc32(piece.content) for piece in pieces))

    def serialize_block(codeword: bytes) -> bytes:
        block_header = BLOCK_HEADER.pack(LATEST_VERSION, len(pieces), len(codeword))
        return block_header + checksums + codeword + plain_data

    recorder.start_transcoding()
    _verify_pieces(decode_block(serialize_block(b""), recorder), pieces)
    encoder = ArithmeticCoder()
    encoder.replay_recording(recorder)
    codeword = encoder.flush_codeword(8)[0]
    with suppress(Error):
        if ArithmeticCoder(codeword).replay_recording(recorder):
            return serialize_block(codeword)
    raise _PieceError(0)


def _binarize_pieces(
    pieces: list[Piece], plain_indices: Container[int], coder: ArithmeticCoder
) -> bytes:
    """Return the joined contents of the plain pieces."""
    analyzer, model = Analyzer(), acquire_model()
    text_coder, plain_contents = TextCoder(coder), []
    mtime_ns = pattern_count = 0
    is_single_file = sum(stat.S_ISREG(header.mode) for header, _ in pieces) == 1
    for index, (header, content) in enumerate(pieces):
        try:
            template = None if index in plain_indices else _create_template(analyzer, pieces[index])
            attributes, mtime_ns = format_attributes(header, mtime_ns), header.mtime_ns
            if template is None:
                attributes += b";%d" % len(content)
                plain_contents.append(content)
            for text in (attributes, encode_path(header.path), *(template or ())[:1]):
                text_coder.code_string(text, len(text))
            for pattern in template.new_patterns if template else ():
                model.limit_memory()
                plan = EncodingPlan(TREE)  # only this mode keeps the nodes of macrocell
                if isinstance(pattern._shape, Runs):
                    is_first = is_single_file and not pattern_count
                    plan = select_mode(model, pattern, is_first=is_first)
                model.encode_pattern(coder, pattern, plan, LATEST_VERSION)
                pattern_count += 1
        except Exception as error:  # plain data avoids any limit or fault of the models
            raise _PieceError(index) from error
    release_model(model)
    return b"".join(plain_contents)


def _create_template(analyzer: Analyzer, piece: Piece) -> Template | None:
    template = analyzer.create_template(piece.content) if stat.S_ISREG(piece.header.mode) else None
    has_body = template and DIRECTIVE_DELIMITER in template.text
    is_small_text = is_pattern_path(piece.header.path) and len(piece.content) <= _MAX_TEXT_SIZE
    return template if has_body or is_small_text else None


def _verify_pieces(decoded_pieces: Iterator[Piece], pieces: list[Piece]) -> None:
    verified_count = 0
    with suppress(Exception):
        for (header, content), expected in zip(decoded_pieces, pieces, strict=True):
            is_same_path = encode_path(header.path) == encode_path(expected.header.path)
            if not is_same_path or (header[1:], content) != (expected.header[1:], expected.content):
                break
            verified_count += 1
    if verified_count < len(pieces):
        raise _PieceError(verified_count)
