"""Read and write gzip, xz, bzip2 and zstd streams.

Python may be built without any of the last three, so they are imported in functions: on 3.14,
`__lazy_modules__` has no effect.
"""

__lazy_modules__ = ["xopen"]

from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase, BufferedWriter, BytesIO
from typing import IO, BinaryIO

# Used for gzip only, where it is 2 to 4 times faster than the standard library.
from xopen import xopen

from lifecodec.containers.signatures import CODEC_BY_SIGNATURE, COMPRESSION_SIGNATURES
from lifecodec.errors import Error, ParseError
from lifecodec.limits import CHUNK_SIZE, Limits

# A larger stream is decompressed twice: once to verify it, and once to read it.
_MAX_BUFFERED_SIZE = 2**25


class ErrorTranslator:
    """A context manager that converts the exceptions of each codec library to `Error`."""

    def __init__(self, input_type: str) -> None:
        self._input_type = input_type

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if not isinstance(error, Exception) or isinstance(error, MemoryError | Error):
            return
        prefix = f"cannot decompress {self._input_type}"
        # zipfile has no exception class for a missing compression module.
        if isinstance(error, ImportError | NotImplementedError) or "(missing)" in str(error):
            raise Error(f"{prefix}: not supported by this Python build ({error})") from None
        raise ParseError(f"{prefix}: corrupt, truncated or encrypted input ({error})") from None


def open_compressor(file: BinaryIO, suffix: str) -> BinaryIO:
    """Wrap `file` in the compressor for `suffix`. Closing the result leaves `file` open."""
    if suffix == ".gz":
        return xopen(file, "wb", threads=0, format="gz")
    if suffix == ".zst":
        from compression.zstd import CompressionParameter, ZstdFile

        # Only zstd omits its checksum by default.
        return BufferedWriter(ZstdFile(file, "wb", options={CompressionParameter.checksum_flag: 1}))
    if suffix == ".xz":
        from compression.lzma import LZMAFile as Compressor
    else:
        from compression.bz2 import BZ2File as Compressor  # type: ignore[assignment]
    return BufferedWriter(Compressor(file, "wb"))  # small unbuffered writes are slow


def decompress_verified(data: bytes, limits: Limits) -> Iterator[bytes]:
    """Decompress `data`, and verify its size and checksum before returning any chunk."""
    chunks: list[bytes] = []
    size = 0
    for chunk in decompress_chunks(BytesIO(data), data):
        size += len(chunk)
        limits.check_unpacked(size)
        if size <= _MAX_BUFFERED_SIZE:
            chunks.append(chunk)
    return iter(chunks) if size <= _MAX_BUFFERED_SIZE else decompress_chunks(BytesIO(data), data)


def decompress_chunks(file: IO[bytes], header: bytes) -> Iterator[bytes]:
    """Decompress `file` incrementally. `header` is its first bytes, which select the codec."""
    codec = CODEC_BY_SIGNATURE[next(filter(header.startswith, COMPRESSION_SIGNATURES))]
    with ErrorTranslator(f"{codec} stream"):
        if codec in ("xz", "bzip2"):
            yield from _decompress_concatenated_streams(file, codec)
        else:
            with _open_decompressor(file, codec) as reader:
                yield from iter(partial(reader.read, CHUNK_SIZE), b"")


def _open_decompressor(file: IO[bytes], codec: str) -> BinaryIO | BufferedIOBase:
    if codec == "gzip":
        return xopen(file, "rb", threads=0, format="gz")
    from compression.zstd import DecompressionParameter, ZstdFile

    # The default maximum window size rejects the output of `zstd --long=31`.
    parameter = DecompressionParameter.window_log_max
    return ZstdFile(file, options={parameter: parameter.bounds()[1]})


def _decompress_concatenated_streams(file: IO[bytes], codec: str) -> Iterator[bytes]:
    """`LZMAFile` and `BZ2File` would treat padding or a corrupt later stream as end of file."""
    if codec == "xz":
        from compression.lzma import LZMADecompressor as Decompressor
    else:
        from compression.bz2 import BZ2Decompressor as Decompressor  # type: ignore[assignment]
    decoder: Decompressor | None = None
    data = chunk = b""
    while data or (decoder and not decoder.needs_input) or (data := file.read(CHUNK_SIZE)):
        if decoder is None and not (data := data.lstrip(b"\0")):
            continue
        decoder = decoder or Decompressor()
        chunk, data = chunk + decoder.decompress(data, CHUNK_SIZE - len(chunk)), b""
        if decoder.eof:
            data, decoder = decoder.unused_data, None
        if len(chunk) == CHUNK_SIZE:
            yield chunk
            chunk = b""
    if decoder:
        raise EOFError("input ends before the end-of-stream marker")
    if chunk:
        yield chunk
