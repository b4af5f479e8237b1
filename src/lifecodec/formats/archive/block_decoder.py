"""Decode a block, which depends on no other."""

__lazy_modules__ = ["lifecodec.formats.archive.templates", "lifecodec.formats.pack.model"]

import struct
from collections.abc import Iterator
from zlib import crc32

from lifecodec.errors import ParseError
from lifecodec.formats.archive import pieces
from lifecodec.formats.archive.pieces import Piece, parse_header, parse_integers
from lifecodec.formats.archive.plain_data import decompress_data
from lifecodec.formats.archive.templates import render_template
from lifecodec.formats.archive.text_coder import TextCoder
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder, make_corruption_error
from lifecodec.formats.pack.model import LATEST_VERSION, Model
from lifecodec.formats.pack.prior import load_prior
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern

# The pattern-coding version, the number of pieces and the size of the codeword.
BLOCK_HEADER = struct.Struct("<BHI")
_LIMITS = Limits(runs=pieces.MAX_PIECE_SIZE, unpacked=pieces.MAX_PATH_SIZE)


def decode_block(block: bytes, transcoder: ArithmeticCoder | None = None) -> Iterator[Piece]:
    """Yield each piece once its checksum has matched. `transcoder` replaces the codeword."""
    try:
        version, piece_count, codeword_size = BLOCK_HEADER.unpack_from(block)
        checksums = struct.unpack_from(f"<{piece_count}I", block, BLOCK_HEADER.size)
    except struct.error:
        raise make_corruption_error() from None
    start = BLOCK_HEADER.size + 4 * piece_count
    coder = transcoder or ArithmeticCoder(block[start : start + codeword_size])
    plain_data = decompress_data(block[start + codeword_size :], pieces.MAX_BLOCK_SIZE)
    text_coder, pattern_decoder = TextCoder(coder), _PatternDecoder(coder, version)
    plain_offset = mtime_ns = total_size = 0
    for checksum in checksums:
        attributes = text_coder.code_string(b"", pieces.MAX_PATH_SIZE)
        path = text_coder.code_string(b"", pieces.MAX_PATH_SIZE)
        attributes, has_plain_size, plain_size = attributes.partition(b";")
        if has_plain_size:
            end = plain_offset + parse_integers(plain_size, 1)[0]
            content, plain_offset = plain_data[plain_offset:end], end
        else:
            template = text_coder.code_string(b"", pieces.MAX_BLOCK_SIZE)
            content = render_template(template, pattern_decoder.get_pattern)
        total_size += len(content)
        if crc32(content) != checksum or total_size > pieces.MAX_BLOCK_SIZE:
            raise ParseError("checksum mismatch in a decoded file")
        header = parse_header(path, attributes, mtime_ns, len(content))
        mtime_ns = header.mtime_ns
        yield Piece(header, content)


class _PatternDecoder:
    def __init__(self, coder: ArithmeticCoder, version: int) -> None:
        self._coder, self._version = coder, version
        self._model: Model | None = None
        self._patterns: list[Pattern] = []

    def get_pattern(self, reference: int) -> Pattern:
        if reference > len(self._patterns):
            raise make_corruption_error()
        if not reference:
            if not 2 <= self._version <= LATEST_VERSION:
                message = f"pattern-coding version {self._version} requires a newer lifecodec"
                raise ParseError(message)
            # Not a pooled model: verification must share no state with the encoder.
            if not self._model:
                self._model = Model(load_prior())
                self._model.flatten_tables()
            self._model.limit_memory()
            pattern = self._model.decode_pattern(self._coder, _LIMITS, self._version)
            self._patterns.append(pattern)
        return self._patterns[-max(reference, 1)]
