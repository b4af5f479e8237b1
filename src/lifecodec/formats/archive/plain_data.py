"""The compression of the index, and of the contents that have no template: raw LZMA2.

Python may be built without `lzma`, so it is imported in functions.
"""

from lifecodec.containers.compression import ErrorTranslator
from lifecodec.formats.pack.entropy.coder import make_corruption_error

_DICTIONARY_SIZE = 2**23


def compress_data(data: bytes, is_text: bool = False) -> bytes:
    with ErrorTranslator("archive"):
        import lzma
    # A smaller dictionary is compatible, and takes less time to allocate.
    dictionary_size = max(2**12, min(len(data), _DICTIONARY_SIZE))
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": dictionary_size}]
    if is_text:  # contexts of position do not help, and those of the previous byte help little
        filters[0] |= {"pb": 0, "lc": 2}
    return data and lzma.compress(data, lzma.FORMAT_RAW, filters=filters)


def decompress_data(data: bytes, max_size: int) -> bytes:
    with ErrorTranslator("archive"):
        import lzma

        filters = [{"id": lzma.FILTER_LZMA2, "dict_size": _DICTIONARY_SIZE}]
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=filters)
        result = decompressor.decompress(data, max_size + 1)
    if data and not decompressor.eof:
        raise make_corruption_error()
    return result
