# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a pattern's header: its integer parameters, source file and metadata fields."""

from array import array
from collections.abc import Callable

import cython

from lifecodec.errors import LimitError
from lifecodec.formats.pack.entropy.coder import make_corruption_error

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.mixer import FIELD, MODE, TEXT, Mixer, combine_hash

TERMINATOR = 255  # never occurs in UTF-8
MAX_PATH_LENGTH = 65535


def code_parameter(mixer: Mixer, parameter_id: int, value: int, max_value: int) -> int:
    """Code the mode, or another integer in the header."""
    _begin_element(mixer, MODE, parameter_id)
    return mixer.code_unsigned(value, max_value)


def code_fields(
    mixer: Mixer,
    fields: list[bytes | None],
    max_length: int,
    code_rule: Callable[[bytes], bytes | None] | None,
) -> list[bytes | None]:
    """Code optional `fields` of at most `max_length` bytes each. A decoder passes all None.

    `code_rule` codes the first field instead, unless it returns None.
    """
    presence_bits: cython.int = 1
    _begin_element(mixer, FIELD, 0)
    if not mixer.code_flag(fields.count(None) < len(fields)):
        return fields
    result: list[bytes | None] = []
    for text in fields:
        _begin_element(mixer, FIELD, presence_bits)
        is_present: cython.int = mixer.code_flag(text is not None)
        presence_bits = 2 * presence_bits + is_present
        field: cython.int = len(result)
        value = code_rule(text or b"") if is_present and code_rule and not field else None
        if is_present and value is None:
            value = _code_text(mixer, text or b"", field, max_length)
        result.append(value)
    return result


def code_source_file(
    mixer: Mixer, source_file: tuple[bytes, bytes], previous_file: tuple[bytes, bytes]
) -> tuple[bytes, bytes]:
    """Code (path, format), front-coded against `previous_file`. Both are empty if there is none."""
    mixer.begin_element(FIELD)
    mixer.add_context(-1)
    if mixer.code_flag(source_file == previous_file):
        return previous_file
    path, previous_path = source_file[0], previous_file[0]
    max_length, length = len(previous_path), 0  # of the common prefix
    while length < min(len(path), max_length) and path[length] == previous_path[length]:
        length += 1
    length = max_length - code_parameter(mixer, 10, max_length - length, max_length)
    path = previous_path[:length] + _code_text(mixer, path[length:], 6, MAX_PATH_LENGTH)
    if len(path) > MAX_PATH_LENGTH:
        raise make_corruption_error()
    return path, _code_text(mixer, source_file[1], 7, MAX_PATH_LENGTH)


@cython.cfunc
def _begin_element(mixer: Mixer, element: cython.int, context: cython.longlong) -> None:
    mixer.begin_element(element)
    mixer.add_bias(context)
    mixer.add_context(context)


@cython.cfunc
def _code_text(mixer: Mixer, text: bytes, field: cython.int, max_length: int) -> bytes:
    result = array("B")
    history: cython.longlong = 256 - field  # the last seven bytes
    word_hash: cython.int = field
    previous_word_hash: cython.int = 0
    line_hash: cython.int = field
    length_limit: cython.longlong = min(max_length, 1 << 40)
    while True:
        _begin_element(mixer, TEXT, field)
        mixer.add_bias(history & 0xFF)
        mixer.add_bias(word_hash)
        mixer.add_context(history & 0xFF)
        mixer.add_context(history & 0xFFFF)
        mixer.add_context(history & 0xFFFFFF)
        mixer.add_context(combine_hash(history >> 24 & 0xFF, history & 0xFFFFFF))
        mixer.add_context(combine_hash(history >> 24 & 0xFFFFFF, history & 0xFFFFFF))
        mixer.add_context(word_hash)
        mixer.add_context(combine_hash(word_hash, previous_word_hash))
        mixer.add_context(line_hash)
        byte: cython.int = text[len(result)] if len(result) < len(text) else TERMINATOR
        byte = mixer.code_symbol(byte, 8)
        if byte == TERMINATOR:
            return bytes(result)
        if len(result) >= length_limit:
            raise LimitError(
                f"metadata field size of at least {len(result) + 1:,} bytes exceeds "
                f"Limits.unpacked={max_length:,} (--max-unpacked)"
            )
        result.append(byte)
        history = (history - (history >> 48 << 48)) << 8 | byte
        line_hash = field if byte == ord("\n") else combine_hash(line_hash, byte)
        if ord("a") <= byte | 32 <= ord("z"):
            word_hash = combine_hash(word_hash, byte | 32)
        else:
            previous_word_hash = word_hash if word_hash > 511 else previous_word_hash
            word_hash = 256 + byte
